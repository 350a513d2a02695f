"""The features of a word's spelling, and of the known words that resemble it.

Training and tagging share `find_features`. A feature is packed as detail | type | slot: the slot
finds its weights, and the rest lets an explanation name it.
"""

from typing import NamedTuple

import numpy as np

from ...compiled.hashing import (
    MISSING,
    POWERS,
    SPREAD,
    extend,
    find_or,
    may_hold,
    part_hash,
    prefetch_key,
    top_bits,
)
from ...compiled.instructions import lowest, multiply_add
from ...compiled.jit import helper, int64
from ...dictionary.forms import UNLISTED, group_of
from ...orthography.characters import BIG, NO_LETTER, SMALL, character
from ...orthography.spelling import CAPITALISED, FOLDED_SALT, extend_shape
from ..listings import Listings, listed_classes
from ..relatives import END_CUTS, N_CUTS, relative_key, relative_label
from ..vocabulary import Vocabulary

SLOT_BITS = 20
SLOT_MASK = 2**SLOT_BITS - 1
TYPE_BITS = 5
MAX_FEATURES = 112  # of one word
MAX_LETTERS = 48  # of a longer word, only the two ends are read
MAX_SUFFIX = 5
SUFFIX_KEY_BITS = 31
MIN_STEM = 3
MAX_ENDINGS = 16

_MAX_SHORT_SUFFIX = 3
_MAX_PREFIX = 4
_MAX_LENGTH = 12  # longer words count as this long
_TRIGRAMS_WITHIN = 14  # letters from the start
_MAX_AFFIX = 8  # how many letters may be cut off to find a known word
_LONG_STEM = 6  # longer stems count as this long
_MAX_SHAPE = 8
_HYPHEN, _SPACE = ord("-"), ord(" ")
# Another letter case of the word speaks for a class from the first share on, and firmly from the
# second on.
_MINOR_SHARE, MAJOR_SHARE = 0.02, 0.4
_MAX_OTHER_CASES, _MAX_LISTED = 8, 12

# How a word is written. Most features come twice: as they are, and conjoined with this.
_ANY_CASE, _UNCAPITALISED, _CAPITALISED, _CASELESS = range(4)

# A word's *outline* holds the hash of each prefix, and then these. The last three are sets of the
# lengths cut off, or of the endings added, that may leave a known word.
N_LETTERS, _SHAPE, _HYPHEN_AT, DICTIONARY_GROUP, _STEMS, _TAILS, _EXTENSIONS, OUTLINE_SIZE = range(
    MAX_LETTERS + 1, MAX_LETTERS + 9
)

# The types of feature.
(BIAS, SHAPE, LENGTH, SHORT_SUFFIX, OTHER_CASE, LAST_PART, STEM, TAIL, EXTENDED) = range(9)
# From here on, a feature can single out one word, so the model of new labels does without it.
(LONG_SUFFIX, PREFIX, TRIGRAM, PART, RELATIVE, LISTED) = range(9, 15)


@helper
def suffix_key(prefixes: np.ndarray, length: int, suffix: int) -> int:
    """The key of a word's last `suffix` letters."""
    return top_bits(part_hash(prefixes, length - suffix, length), SUFFIX_KEY_BITS)


@helper
def _feature(feature_type: int, detail: int, value: int, context: int) -> int:
    name = detail << TYPE_BITS | feature_type
    key = extend(multiply_add(value, SPREAD, context), feature_type)
    return name << SLOT_BITS | top_bits(key, SLOT_BITS)


@helper
def _top_class(vocabulary: Vocabulary, hashed: int) -> int:
    """The commonest class of a known case-folded form, or 0."""
    return find_or(vocabulary.top_classes, hashed ^ FOLDED_SALT, 0)


@helper
def _may_be_known(vocabulary: Vocabulary, hashed: int) -> int:
    """If so, this starts to load what `_top_class` will need."""
    may = may_hold(vocabulary.folded_filter, hashed ^ FOLDED_SALT)
    prefetch_key(vocabulary.top_classes, (hashed ^ FOLDED_SALT) * may)
    return may


@helper
def _extended(word: int, endings: np.ndarray, k: int) -> int:
    return multiply_add(word, POWERS[endings[k, 1]], endings[k, 0])


@helper
def entry_span(vocabulary: Vocabulary, token: np.void) -> tuple[int, int]:
    """Where the counts of a word's case-folded form lie among the entries."""
    if token["folded"] == MISSING:
        return 0, 0
    words, folded = vocabulary.words, token["folded"]
    return int64(words[folded]["first_entry"]), int64(words[folded + 1]["first_entry"])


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
        sign = int64(letter["shape"])
        if sign == NO_LETTER:
            sign = code + letter["fold"]
            hyphen = i if (code == _HYPHEN or code == _SPACE) and i < length - 1 else hyphen
        elif sign == BIG and token["caseless"]:
            sign = SMALL
        if shape_length < _MAX_SHAPE:
            (shape, run), previous = extend_shape(shape, run, previous, sign), sign
            shape_length += run < 2
    return length, shape, hyphen


@helper
def _count_cuts(vocabulary: Vocabulary) -> int:
    return N_CUTS if len(vocabulary.relatives.rows) > 1 else 0


@helper
def outline_word(
    text: np.ndarray,
    token: np.void,
    vocabulary: Vocabulary,
    endings: np.ndarray,
    outline: np.ndarray,
) -> None:
    """Fill an outline, and start to load the known words that it points to."""
    length, outline[_SHAPE], outline[_HYPHEN_AT] = hash_prefixes(
        text, token, vocabulary.characters, outline
    )
    listings, outline[DICTIONARY_GROUP] = vocabulary.listings, UNLISTED
    if listings.informs_tags:
        outline[DICTIONARY_GROUP] = group_of(listings.forms, outline[length])
    stems = tails = extensions = 0
    for k in range(1, min(length - MIN_STEM, _MAX_AFFIX) + 1):
        stems |= _may_be_known(vocabulary, outline[length - k]) << k
        tails |= _may_be_known(vocabulary, part_hash(outline, k, length)) << k
    for k in range(len(endings) * (length >= MIN_STEM)):
        extensions |= _may_be_known(vocabulary, _extended(outline[length], endings, k)) << k
    for cut in range(_count_cuts(vocabulary)):
        prefetch_key(vocabulary.relatives.lookup, relative_key(outline, 0, length, cut))
    outline[N_LETTERS], outline[_STEMS], outline[_EXTENSIONS] = length, stems, extensions
    outline[_TAILS] = tails & ~(1 << max(min(length - MIN_STEM, _MAX_AFFIX), 0))


class _Word(NamedTuple):
    prefixes: np.ndarray  # the outline
    length: int
    writing: int


# Each of the next seven appends to features[:n], and returns the new n.


@helper
def _add_affixes(word: _Word, features: np.ndarray, n: int) -> int:
    """E.g. "walking" ends in -g, -ng and -ing, starts with w- and wa-, and contains -alk-."""
    prefixes, length, writing = word
    for k in range(1, min(length, MAX_SUFFIX) + 1):
        suffix, is_short = part_hash(prefixes, length - k, length), k <= _MAX_SHORT_SUFFIX
        features[n] = _feature(SHORT_SUFFIX if is_short else LONG_SUFFIX, k, suffix, _ANY_CASE)
        features[n + 1] = _feature(SHORT_SUFFIX, k, suffix, writing)
        n += 1 + is_short
    for k in range(1, min(length, _MAX_PREFIX) + 1):
        features[n] = _feature(PREFIX, k, prefixes[k], _ANY_CASE)
        n += 1
    for k in range(1, min(length, _TRIGRAMS_WITHIN) - 3):
        features[n] = _feature(TRIGRAM, k, part_hash(prefixes, k, k + 3), _ANY_CASE)
        n += 1
    return n


@helper
def _add_parts(
    word: _Word, hyphen: int, vocabulary: Vocabulary, features: np.ndarray, n: int
) -> int:
    """E.g. "cat-like" has the parts "cat" and "like", and its last part is a known adjective."""
    last_part = part_hash(word.prefixes, hyphen + 1, word.length)
    top = _top_class(vocabulary, last_part)
    features[n] = _feature(LAST_PART, top, top, _ANY_CASE)
    features[n + 1] = _feature(LAST_PART, top, top, word.writing)
    features[n + 2] = _feature(PART, 0, last_part, 0)
    features[n + 3] = _feature(PART, 1, word.prefixes[hyphen], 1)
    return n + 4


@helper
def _add_stems(word: _Word, vocabulary: Vocabulary, features: np.ndarray, n: int) -> int:
    """E.g. "rewalked" is the known verb "rewalk" + -ed, and ends in the known verb "walked"."""
    prefixes, length, writing = word
    stems, tails, stem_found = prefixes[_STEMS], prefixes[_TAILS], False
    while stems:
        k = lowest(stems)
        stems ^= 1 << k
        top = _top_class(vocabulary, prefixes[length - k])
        if top:
            removed = extend(part_hash(prefixes, length - k, length), top)
            features[n] = _feature(STEM, k, removed, _ANY_CASE)
            features[n + 1] = _feature(STEM, k, removed, writing)
            # The longest stem also counts by its length. After it, only short endings are tried.
            features[n + 2] = _feature(STEM, k, top, _CASELESS + 1 + min(length - k, _LONG_STEM))
            n += 3 - stem_found
            stems, stem_found = stems & (2 << _MAX_SHORT_SUFFIX) - 1, True
    while tails:
        k = lowest(tails)
        tails ^= 1 << k
        top = _top_class(vocabulary, part_hash(prefixes, k, length))
        if top:
            features[n] = _feature(TAIL, k, top, 2 * min(length - k, _LONG_STEM) + (k == 1))
            return n + 1
    return n


@helper
def _add_extensions(
    word: _Word, vocabulary: Vocabulary, endings: np.ndarray, features: np.ndarray, n: int
) -> int:
    """E.g. "zorb" + -ing is a known verb."""
    extensions = word.prefixes[_EXTENSIONS]
    while extensions:
        k = lowest(extensions)
        extensions ^= 1 << k
        top = _top_class(vocabulary, _extended(word.prefixes[word.length], endings, k))
        if top:
            features[n] = _feature(EXTENDED, k, extend(k, top), _ANY_CASE)
            features[n + 1] = _feature(EXTENDED, k, extend(k, top), word.writing)
            n += 2
    return n


@helper
def _add_relatives(
    word: _Word, token: np.void, vocabulary: Vocabulary, features: np.ndarray, n: int
) -> int:
    """The labels of the known words that share the most with its start, and with its end."""
    cut = 0
    while cut < _count_cuts(vocabulary):
        key = relative_key(word.prefixes, 0, word.length, cut)
        label = relative_label(vocabulary.relatives, key, int64(token["folded"]))
        if label:
            features[n] = _feature(RELATIVE, cut, label, 1 + (cut >= END_CUTS))
            n, cut = n + 1, END_CUTS if cut < END_CUTS else N_CUTS
        else:
            cut += 1
    return n


@helper
def _add_other_cases(
    word: _Word,
    token: np.void,
    vocabulary: Vocabulary,
    state_class: np.ndarray,
    features: np.ndarray,
    n: int,
) -> int:
    """E.g. "Walrus" is a noun when it is written "walrus"."""
    first, stop = entry_span(vocabulary, token)
    total = 0.0
    for at in range(first, stop):
        entry = vocabulary.entries[at]
        total += entry["count"] * (entry["form"] != token["form"])
    limit = n + _MAX_OTHER_CASES
    for at in range(first, stop):
        entry = vocabulary.entries[at]
        if entry["form"] != token["form"] and entry["count"] > _MINOR_SHARE * total and n < limit:
            top, is_major = int64(state_class[entry["state"]]), entry["count"] > MAJOR_SHARE * total
            features[n] = _feature(OTHER_CASE, top, top, 2 * word.writing + is_major)
            n += 1
    return n


@helper
def _add_listed(word: _Word, listings: Listings, features: np.ndarray, n: int) -> int:
    """E.g. the dictionary has "zorbs" as a noun and as a verb. That it lacks a word counts too."""
    classes = listed_classes(listings, word.prefixes[DICTIONARY_GROUP])
    first, limit = lowest(classes) if classes else 0, n + _MAX_LISTED
    features[n] = _feature(LISTED, first, classes, _ANY_CASE)
    features[n + 1] = _feature(LISTED, first, classes, word.writing)
    n += 2
    while classes and n < limit:
        own = lowest(classes)
        classes ^= 1 << own
        features[n] = _feature(LISTED, own, own, _CASELESS + 1)
        features[n + 1] = _feature(LISTED, own, own, _CASELESS + 1 + word.writing)
        n += 2
    return n


@helper
def find_features(
    token: np.void,
    outline: np.ndarray,
    vocabulary: Vocabulary,
    endings: np.ndarray,
    state_class: np.ndarray,
    features: np.ndarray,
) -> int:
    """Fill `features`, and return how many there are.

    Nothing here depends on the word's own counts, so a known word looks as it would unseen.
    """
    length, shape, hyphen = outline[N_LETTERS], outline[_SHAPE], outline[_HYPHEN_AT]
    writing = _CAPITALISED if token["kind"] == CAPITALISED else _UNCAPITALISED
    word = _Word(outline, length, _CASELESS if token["caseless"] else writing)
    features[0] = _feature(BIAS, 0, 0, _ANY_CASE)
    features[1] = _feature(SHAPE, 0, shape, word.writing)
    features[2] = _feature(SHAPE, 0, 0 if token["caseless"] else token["case"] + 1, _ANY_CASE)
    features[3] = _feature(LENGTH, 0, min(length, _MAX_LENGTH), _ANY_CASE)
    features[4] = _feature(LENGTH, 0, min(length, _MAX_LENGTH), word.writing)
    n = _add_affixes(word, features, 5)
    if hyphen:
        n = _add_parts(word, hyphen, vocabulary, features, n)
    n = _add_stems(word, vocabulary, features, n)
    n = _add_extensions(word, vocabulary, endings, features, n)
    n = _add_relatives(word, token, vocabulary, features, n)
    if vocabulary.listings.informs_tags:
        n = _add_listed(word, vocabulary.listings, features, n)
    if not token["caseless"]:
        n = _add_other_cases(word, token, vocabulary, state_class, features, n)
    return n
