"""Cuts a user's own words as the user says, whatever the model would do."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from ..compiled.handles import Handle, handle_of
from ..compiled.hashing import MISSING, extend, find, hash_table
from ..compiled.jit import helper, kernel
from ..data.arrays import starts_of
from ..data.strings import Strings
from ..orthography.characters import normalised_text
from ..orthography.normalising import normalised
from ..orthography.spelling import spell
from ..orthography.symbols import DIGIT, EDGE, IDEOGRAPH, KATAKANA, SPACE, is_alphanumeric
from .draft import Draft
from .text import NO, Text

_APOSTROPHE, _STOP, _COMMA = b"'.,"
_PREFIX = 0  # in `ListedWords.lookup`

SpecialCases = Mapping[str, Sequence[Sequence[str]]]  # each word's pieces, as (text, norm or "")


class ListedWords(NamedTuple):
    lookup: np.ndarray  # hash table from a word to its number from 1, and from each of its prefixes
    cut_starts: np.ndarray  # by word
    cuts: np.ndarray  # places inside the words; a word of a lexicon has none


@kernel
def _prefix_keys(codes: np.ndarray) -> np.ndarray:
    keys, key = np.empty(len(codes), np.int64), 0
    for i in range(len(codes)):
        key = keys[i] = extend(key, codes[i]) * (codes[i] != 0)
    return keys


def listed_words(words: Iterable[str], special_cases: SpecialCases) -> Handle[ListedWords] | None:
    """A single character is left out: it cannot be cut, and must not cut others."""
    cuts: dict[str, list[int]] = {word: [] for word in words}
    for word, pieces in special_cases.items():
        cuts[word] = list(accumulate(len(normalised_text(text)) for text, _ in pieces[:-1]))
    cuts = {" ".join(word.split()): own for word, own in cuts.items() if "\0" not in word}
    cuts = {word: own for word, own in cuts.items() if len(word) > 1}
    if not cuts:
        return None
    spelled = spell(normalised(Strings.of(list(cuts))))
    keys = _prefix_keys(spelled.codes)
    numbers = np.append(np.arange(1, len(cuts) + 1), np.full(len(keys), _PREFIX))
    listed = ListedWords(
        hash_table(np.append(keys[spelled.ends - 1], keys), numbers),
        starts_of(np.array([0, *map(len, cuts.values())])),
        np.array([cut for own in cuts.values() for cut in own], np.int64),
    )
    return handle_of(listed)


@helper
def _is_spaced(symbol: int) -> bool:
    """Whether it is a letter or a digit, of a script that has spaces between its words."""
    return is_alphanumeric(symbol) and not KATAKANA <= symbol <= IDEOGRAPH


@helper
def _is_edge(text: Text, gap: int) -> bool:
    before, after = text.symbols[gap - 1], text.symbols[gap]
    is_inside = (
        _is_spaced(before) and _is_spaced(after) or text.forced[gap] == NO and before != SPACE
    )
    is_run = before > DIGIT and text.folded[gap - 1] == text.folded[gap]  # as in "---"
    return not is_inside and not is_run


@helper
def _goes_on(text: Text, mark: int, step: int) -> bool:
    """Whether a mark beside a word ties it to more, as in "can't" and "1.3.5"."""
    code = text.folded[mark]
    is_tie = code == _APOSTROPHE or code == _STOP or code == _COMMA
    return is_tie and _is_spaced(text.symbols[mark + step])


@helper
def _longest_at(codes: np.ndarray, text: Text, listed: ListedWords, start: int) -> tuple[int, int]:
    """The number and the end of the longest listed word that starts at a place, or 0."""
    key = number = longest = 0
    is_plain, end = True, start
    while text.symbols[end] != EDGE:
        key, is_plain = extend(key, codes[end]), is_plain and _is_spaced(text.symbols[end])
        end += 1
        if _is_edge(text, end):
            found = find(listed.lookup, key)
            if found == MISSING:
                break
            if found != _PREFIX and not (is_plain and _goes_on(text, end, 1)):
                number, longest = found, end
    return number, longest


@kernel
def cut_listed(draft: Handle[Draft], words: Handle[ListedWords]) -> None:
    """Change the cuts in place, and mark where the listed words start."""
    characters, text, cuts, is_listed = draft.value
    codes, listed, start = characters.codes, words.value, 1
    while start < len(codes):
        number = end = 0
        if text.symbols[start] > SPACE and _is_edge(text, start):
            number, end = _longest_at(codes, text, listed, start)
        is_plain = True
        for gap in range(start, end):
            is_plain &= _is_spaced(text.symbols[gap])
            cuts[gap] &= gap == start
        for at in range(listed.cut_starts[number], listed.cut_starts[number + 1]):
            if start + listed.cuts[at] < end:
                cuts[start + listed.cuts[at]] = is_listed[start + listed.cuts[at]] = True
        # Whether "Inc" takes its stop, or "well" its hyphen, is still the model's to say.
        if number and not is_plain:
            cuts[start] |= not _goes_on(text, start - 1, -1)
            is_tied = _goes_on(text, end, 1) and text.folded[end] != _APOSTROPHE
            cuts[end + (text.symbols[end] == SPACE)] |= not is_tied
        is_listed[start] = number > 0 and (not is_plain or cuts[end] or text.symbols[end] <= SPACE)
        start = max(end, start + 1)
