"""Joins the halves of a word that a line break has parted, with or without their hyphen."""

import re
from collections.abc import Iterable, Sequence

import numpy as np

from ..compiled.hashing import find_all
from ..data.strings import Strings
from ..orthography.characters import WHITESPACE, properties_of
from ..orthography.normalising import normalised
from .dictionary import Dictionary, folded_keys_of
from .lines import AS_NOTHING, KIND, START

_HYPHENS = "-\u2010\xad"
_BREAK = re.compile(rf"([^\W\d_]*)([{_HYPHENS}])\s*[\n\r]\s*(\w*)")
_REACH = 120  # bytes, in which each half lies
_FEW = 2  # sightings of a half, which may be a name or a slip


def _keep_hyphens(halves: Sequence[tuple[str, str, str]], dictionary: Dictionary) -> np.ndarray:
    """ "well-known" keeps it, as two known words do. "labora-tories" and "some-thing" do not."""

    def counts(words: Iterable[str]) -> np.ndarray:
        keys = folded_keys_of(normalised(Strings.of(list(words))))
        entries = dictionary.entries[find_all(dictionary.lookup, keys)]
        return entries["as_word"] + entries["as_token"]

    firsts, hyphens, seconds = zip(*halves, strict=True)
    joined, hyphenated = (counts(a + mark + b for a, _, b in halves) for mark in ("", "-"))
    are_words = np.minimum(counts(firsts), counts(seconds)) > _FEW
    is_plain = np.array(
        [bool(a) and (b[:1].islower() or (a + b).isupper() and b.isalpha()) for a, _, b in halves]
    )
    keeps = (hyphenated > joined) | (joined == 0) & are_words | ~is_plain
    return keeps & (np.array(hyphens) != "\xad")


def with_hyphens(data: bytes, breaks: np.ndarray, dictionary: Dictionary) -> np.ndarray:
    """Each break inside a word takes in the hyphen before it, unless that is the word's own."""
    rows = np.flatnonzero(breaks[:, KIND] == AS_NOTHING)
    halves = []
    for start, end, _ in breaks[rows].tolist():
        before = data[max(start - _REACH, 0) : start].decode(errors="ignore")
        after = data[end : end + _REACH].decode(errors="ignore")
        first, second = (
            re.split(r"[\W\d_]", text, maxsplit=1)[0] for text in (before[-2::-1], after)
        )
        is_path = "/" in before.rsplit(None, 1)[-1]  # whose hyphens are its own
        halves.append(("" if is_path else first[::-1], before[-1], second))
    sizes = np.array([len(hyphen.encode()) for _, hyphen, _ in halves])
    breaks = breaks.copy()
    breaks[rows, START] -= sizes * ~_keep_hyphens(halves, dictionary)
    return breaks


def rejoined(words: Strings, dictionary: Dictionary) -> Strings:
    """Words as they are read: on one line, and with single spaces."""
    rows = np.flatnonzero(properties_of(words) & WHITESPACE)
    rows = rows[words.take(rows).test(re.compile(r"[\n\r\t]|  ").search)]

    def join(match: re.Match[str]) -> str:
        first, hyphen, second = match.groups()
        halves = "" if "/" in match.string[: match.start()] else first, hyphen, second
        return first + hyphen * bool(_keep_hyphens([halves], dictionary)[0]) + second

    return words.replaced(
        rows, words.take(rows).map(lambda w: " ".join(_BREAK.sub(join, w).split()))
    )
