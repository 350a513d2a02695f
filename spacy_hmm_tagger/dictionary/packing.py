"""From a dictionary's lines to its compact form. Their order does not matter."""

import re
import unicodedata
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import compress

import numpy as np

from ..compiled.hashing import extend, top_bits
from ..compiled.jit import helper, kernel
from ..data.arrays import spans
from ..data.strings import Strings
from ..orthography.normalising import normalised
from ..orthography.spelling import fold_case, spell
from .forms import KEY_BITS, MAX_GROUPS, MAX_LETTERS, MAX_TAGS, READING, Forms

MAX_LINES = 40_000_000
_MAX_READINGS = 48  # of one word
_MAX_PREFIX = 6  # letters that a lemma may lack at its start
_ACCENTS, _ACCENTED = set("\u0300\u0301\u0302\u0308"), 0x500  # up to the end of Cyrillic
_PART = re.compile(r"[^\s,;:|+.<>\[\]]+")
_COUNT = re.compile(r"\d{3,}")  # a frequency or an id, which is no tag

Lines = tuple[Sequence[str], Sequence[str], Sequence[str]]  # words, lemmas and tags


@helper
def _shared(word: np.ndarray, lemma: np.ndarray) -> int:
    n = 0
    while n < min(len(word), len(lemma)) and word[n] == lemma[n]:
        n += 1
    return n


@kernel
def _compare(
    words: np.ndarray, word_ends: np.ndarray, lemmas: np.ndarray, lemma_ends: np.ndarray
) -> np.ndarray:
    """Rows of each word's key, the letters cut at its start and at its end, and those that stay."""
    found, start, lemma_start = np.zeros((4, len(word_ends)), np.int64), 0, 0
    for i in range(len(word_ends)):
        word, lemma = words[start : word_ends[i]], lemmas[lemma_start : lemma_ends[i]]
        key, cut, kept = 0, 0, _shared(word, lemma)
        for code in word:
            key = extend(key, code)
        for prefix in range(1, min(len(word), _MAX_PREFIX + 1)):
            if _shared(word[prefix:], lemma) > kept + 1:
                cut, kept = prefix, _shared(word[prefix:], lemma)
        found[0, i], found[1, i] = top_bits(key, KEY_BITS), cut
        found[2, i], found[3, i] = len(word) - cut - kept, kept
        start, lemma_start = word_ends[i] + 1, lemma_ends[i] + 1
    return found


@cache
def _without_accents() -> np.ndarray:
    """By code point: what to add to it."""
    letters = (unicodedata.normalize("NFD", chr(code)) for code in range(_ACCENTED))
    shifts = [ord(own[0]) - code if own[1:] in _ACCENTS else 0 for code, own in enumerate(letters)]
    return np.array([*shifts, 0], np.int32)


def _parts(tag: str) -> str:
    """A tag such as "Ncfsn" has one part in each place, too."""
    parts = [part for part in _PART.findall(tag) if not _COUNT.fullmatch(part)]
    if len(parts) == 1 and 1 < len(parts[0]) <= 15:
        parts += [f"{parts[0][0]}#{place}{letter}" for place, letter in enumerate(parts[0])]
    return " ".join(parts)


def _hints(lemma: str, is_word: bool) -> str:
    """In place of a tag: how the lemma ends, and whether it is the word itself."""
    ending = lemma[-1] if "a" <= lemma[-1:] < "\u2000" else ""  # ideographs would be too many
    return f"{'=' if is_word else '≠'} -{ending}"


def has_tags(forms: Forms) -> bool:
    return not all(tag.startswith(("= -", "≠ -")) for tag in forms.tags.tolist())


def _numbered(
    lines: Iterable[Lines],
) -> tuple[np.ndarray, np.ndarray, list[tuple[str, str, int, int]]]:
    """Each line's key and the number of its reading; and the readings.

    A word is also found without its accents, as writers leave them, unless that is another word.
    """
    numbers: dict[tuple[str, str, int, int], int] = {}
    keys, bare_keys, own, n_lines, parts_of = [], [], [], 0, cache(_parts)
    for words, lemmas, tags in lines:
        if (n_lines := n_lines + len(words)) > MAX_LINES:
            raise ValueError(f"a dictionary may have {MAX_LINES:,} lines at most")
        folded = [fold_case(normalised(Strings.of(column))) for column in (words, lemmas)]
        word, lemma = map(spell, folded)
        found = _compare(word.codes, word.ends, lemma.codes, lemma.ends)
        is_short = np.maximum(word.ends - word.starts, lemma.ends - lemma.starts) <= MAX_LETTERS
        rows = zip(tags, folded[1].tolist(), *found[1:].tolist(), strict=True)
        readings = (
            (parts_of(tag) or _hints(text, not end and kept == len(text)), text[kept:], start, end)
            for tag, text, start, end, kept in compress(rows, is_short.tolist())
        )
        keys.append(found[0, is_short])
        bare = word.codes + _without_accents()[np.minimum(word.codes, _ACCENTED)]
        bare_keys.append(_compare(bare, word.ends, lemma.codes, lemma.ends)[0, is_short])
        own.append(np.array([numbers.setdefault(r, len(numbers)) for r in readings], np.int32))
    if not numbers:
        raise ValueError("it lists no words")
    written, bare, all_own = map(np.concatenate, (keys, bare_keys, own))
    further = np.flatnonzero(bare != written)
    further = further[~np.isin(bare[further], written)]
    return np.append(written, bare[further]), np.append(all_own, all_own[further]), list(numbers)


def _distinct(strings: Sequence[str]) -> tuple[Strings, np.ndarray]:
    ordered = sorted(set(strings))
    numbers = {string: number for number, string in enumerate(ordered)}
    return Strings.of(ordered), np.array([numbers[string] for string in strings])


def pack_forms(lines: Iterable[Lines]) -> Forms:
    keys, numbers, listed = _numbered(lines)
    readings = np.empty(len(listed), READING)
    tag_column, put_column, readings["cut_start"], readings["cut_end"] = zip(*listed, strict=True)
    (tags, tag_numbers), (puts, readings["put"]) = _distinct(tag_column), _distinct(put_column)
    if len(tags) > MAX_TAGS or len(listed) > MAX_GROUPS:
        raise ValueError(
            f"it has {len(tags):,} distinct tags and {len(listed):,} readings, and the limits are "
            f"{MAX_TAGS:,} and {MAX_GROUPS:,}; name its columns, with _ for those to leave out"
        )
    readings["tag"] = tag_numbers
    ranked = np.lexsort([readings[name] for name in READING.names or ()])
    readings, numbers = readings[ranked], np.argsort(ranked)[numbers]

    keys, numbers = np.divmod(np.unique(keys * (MAX_GROUPS + 1) + numbers), MAX_GROUPS + 1)
    keys, firsts, sizes = np.unique(keys, return_index=True, return_counts=True)
    tokens = np.random.RandomState(0).randint(2**63, size=len(readings), dtype=np.int64)
    hashes = np.add.reduceat(tokens[numbers], firsts)  # equal for equal sets of readings
    _, examples, groups = np.unique(hashes, return_index=True, return_inverse=True)
    if len(examples) >= MAX_GROUPS:
        raise ValueError(f"its words may have {MAX_GROUPS:,} sets of readings at most")
    sizes = np.minimum(sizes[examples], _MAX_READINGS)
    members = numbers[spans(firsts[examples], sizes)]
    return Forms(keys, groups + 1, np.append(0, sizes), readings[members], tags, puts)
