"""The clues in a word's spelling and in the known words that resemble it.

Training and tagging share this one function. A clue is packed as slot | type | detail: the slot
finds its weights, and the rest lets an explanation name it.
"""

import numpy as np

from .hashing import BASE, MISSING, SPREAD, expect, extend, find, may_hold, top_bits
from .instructions import multiply_add
from .jit import helper, int64
from .spelling import BIG, CAPITALISED, FAMILY_SALT, SMALL, SYMBOL, Vocabulary, character

SLOT_BITS = 20
SLOT_MASK = 2**SLOT_BITS - 1
TYPE_BITS = 5
MAX_CLUES = 96
MAX_LETTERS = 48  # of a longer word, only the two ends are read
MAX_SUFFIX = 5
SUFFIX_KEY_BITS = 31
MAX_RELATIVES = 8
MIN_STEM = 3

(BIAS, SHAPE, LENGTH, SHORT_SUFFIX, OTHER_CASE, LAST_PART, STEM, TAIL, EXTENDED) = range(9)
# From here on, a clue can single out one word, so the model of new labels does without it.
(LONG_SUFFIX, PREFIX, TRIGRAM, PART) = range(9, 13)

POWERS = np.array([pow(BASE, n, 2**64) for n in range(MAX_LETTERS + 1)], np.uint64).view(np.int64)


@helper
def part_hash(prefixes: np.ndarray, start: int, end: int) -> int:
    return multiply_add(prefixes[start], -POWERS[end - start], prefixes[end])


@helper
def suffix_key(prefixes: np.ndarray, length: int, suffix: int) -> int:
    """The key of a word's last `suffix` letters."""
    return top_bits(part_hash(prefixes, length - suffix, length), SUFFIX_KEY_BITS)


@helper
def _clue(clue_type: int, detail: int, value: int, context: int) -> int:
    name = detail << TYPE_BITS | clue_type
    key = extend(multiply_add(value, SPREAD, context), clue_type)
    return name << SLOT_BITS | top_bits(key, SLOT_BITS)


@helper
def _top_class(vocabulary: Vocabulary, hashed: int) -> int:
    """The commonest class of a known family, or 0."""
    if not may_hold(vocabulary.family_sieve, hashed ^ FAMILY_SALT):
        return 0
    return int64(vocabulary.top_classes[find(vocabulary.lookup, hashed ^ FAMILY_SALT)])


@helper
def _expect_family(vocabulary: Vocabulary, hashed: int) -> None:
    key = hashed ^ FAMILY_SALT
    expect(vocabulary.lookup, key * may_hold(vocabulary.family_sieve, key))


@helper
def _extended(word: int, endings: np.ndarray, k: int) -> int:
    return multiply_add(word, POWERS[endings[k, 1]], endings[k, 0])


@helper
def entry_span(vocabulary: Vocabulary, token: np.void) -> tuple[int, int]:
    """Where the counts of a word's family lie among the entries."""
    if token["family"] == MISSING:
        return 0, 0
    words, family = vocabulary.words, token["family"]
    return int64(words[family]["first_entry"]), int64(words[family + 1]["first_entry"])


@helper
def hash_prefixes(
    text: np.ndarray, token: np.void, characters: np.ndarray, prefixes: np.ndarray
) -> tuple[int, int, int]:
    """Hash each prefix of a word in lower case. Return its length, shape and last hyphen."""
    length = min(token["end"] - token["start"], MAX_LETTERS)
    shape = shape_length = run = hyphen = prefixes[0] = 0
    previous = -1
    for i in range(length):
        code = text[token["start"] + i if 2 * i < MAX_LETTERS else token["end"] - length + i]
        letter = character(characters, code)
        prefixes[i + 1] = extend(prefixes[i], code + letter["fold"])
        sign = int64(letter["category"])
        if sign == SYMBOL:
            sign = code + letter["fold"]
            hyphen = i if (code == 0x2D or code == 0x20) and i < length - 1 else hyphen
        elif sign == BIG and token["caseless"]:
            sign = SMALL
        run = run + 1 if sign == previous else 0
        previous = sign
        if run < 2 and shape_length < 8:
            shape = extend(shape, sign)
            shape_length += 1
    return length, shape, hyphen


@helper
def expect_clues(
    text: np.ndarray,
    token: np.void,
    vocabulary: Vocabulary,
    endings: np.ndarray,
    prefixes: np.ndarray,
) -> None:
    """Start to load what `find_clues` will look up."""
    length, _, _ = hash_prefixes(text, token, vocabulary.characters, prefixes)
    for k in range(1, min(length - MIN_STEM + 1, 8)):
        _expect_family(vocabulary, prefixes[length - k])
        _expect_family(vocabulary, part_hash(prefixes, k, length))
    for k in range(len(endings)):
        _expect_family(vocabulary, _extended(prefixes[length], endings, k))


@helper
def find_clues(
    text: np.ndarray,
    token: np.void,
    vocabulary: Vocabulary,
    endings: np.ndarray,
    state_class: np.ndarray,
    prefixes: np.ndarray,
    clues: np.ndarray,
) -> tuple[int, int]:
    """Fill `clues` and `prefixes`; return the number of clues and of letters.

    Nothing here depends on the word's own counts, so a known word looks as it would unseen.
    """
    length, shape, hyphen = hash_prefixes(text, token, vocabulary.characters, prefixes)
    casing = 3 if token["caseless"] else 2 if token["kind"] == CAPITALISED else 1
    clues[0] = _clue(BIAS, 0, 0, 0)
    clues[1] = _clue(SHAPE, 0, shape, casing)
    clues[2] = _clue(SHAPE, 0, 0 if token["caseless"] else token["case"] + 1, 0)
    clues[3] = _clue(LENGTH, 0, min(length, 12), 0)
    clues[4] = _clue(LENGTH, 0, min(length, 12), casing)
    n = 5
    for k in range(1, min(length, MAX_SUFFIX) + 1):
        suffix = part_hash(prefixes, length - k, length)
        clues[n] = _clue(SHORT_SUFFIX if k <= 3 else LONG_SUFFIX, k, suffix, 0)
        clues[n + 1] = _clue(SHORT_SUFFIX, k, suffix, casing)
        n += 1 + (k <= 3)
    for k in range(1, min(length, 4) + 1):
        clues[n] = _clue(PREFIX, k, prefixes[k], 0)
        n += 1
    for k in range(1, min(length, 14) - 3):
        clues[n] = _clue(TRIGRAM, k, part_hash(prefixes, k, k + 3), 0)
        n += 1

    if hyphen:
        last_part = part_hash(prefixes, hyphen + 1, length)
        top = _top_class(vocabulary, last_part)
        clues[n] = _clue(LAST_PART, top, top, 0)
        clues[n + 1] = _clue(LAST_PART, top, top, casing)
        clues[n + 2] = _clue(PART, 0, last_part, 0)
        clues[n + 3] = _clue(PART, 1, prefixes[hyphen], 1)
        n += 4
    stem_found = False
    for k in range(1, min(length - MIN_STEM, 8) + 1):
        top = _top_class(vocabulary, prefixes[length - k])
        if top:
            removed = extend(part_hash(prefixes, length - k, length), top)
            clues[n] = _clue(STEM, k, removed, 0)
            clues[n + 1] = _clue(STEM, k, removed, casing)
            clues[n + 2] = _clue(STEM, k, top, 4 + min(length - k, 6))
            n += 2 + (not stem_found)
            stem_found = True
        if stem_found and k >= 3:
            break
    for k in range(1, min(length - MIN_STEM, 8)):
        top = _top_class(vocabulary, part_hash(prefixes, k, length))
        if top:
            clues[n] = _clue(TAIL, k, top, 2 * min(length - k, 6) + (k == 1))
            n += 1
            break
    for k in range(len(endings) if length >= MIN_STEM else 0):
        top = _top_class(vocabulary, _extended(prefixes[length], endings, k))
        if top:
            clues[n] = _clue(EXTENDED, k, extend(k, top), 0)
            clues[n + 1] = _clue(EXTENDED, k, extend(k, top), casing)
            n += 2

    first, stop = entry_span(vocabulary, token)
    if stop > first and not token["caseless"]:
        total = 0.0
        for e in range(first, stop):
            total += vocabulary.entries[e]["count"] * (
                vocabulary.entries[e]["form"] != token["form"]
            )
        limit = n + MAX_RELATIVES
        for e in range(first, stop):
            entry = vocabulary.entries[e]
            if entry["form"] != token["form"] and entry["count"] > 0.02 * total and n < limit:
                top = int64(state_class[entry["state"]])
                clues[n] = _clue(OTHER_CASE, top, top, 2 * casing + (entry["count"] > 0.4 * total))
                n += 1
    return n, length
