"""A user's lexicon: words, and the only tags that each may have."""

import difflib
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ..data.strings import Strings
from ..orthography.characters import normalised_word
from ..orthography.index import StringIndex

Entries = Mapping[str, Iterable[str] | str]


def unknown_tag(tag: str, known: Sequence[str]) -> str:
    """Say that the model lacks a tag, and which of its tags come nearest."""
    by_capitals = {name.upper(): name for name in known}
    nearest = difflib.get_close_matches(str(tag).upper(), by_capitals, n=4, cutoff=0)
    names = ", ".join(by_capitals[name] for name in nearest)
    return f"the model has no tag {tag!r}; the nearest are {names}"


def _checked(entries: Entries, known: Sequence[str]) -> dict[str, tuple[str, ...]]:
    checked: dict[str, tuple[str, ...]] = {}
    allowed = set(known)
    for word, given in entries.items():
        tags = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
        if not isinstance(word, str) or not tags:
            raise ValueError(
                f"a lexicon maps each word to one or more tags; got {word!r}: {given!r}"
            )
        for tag in tags:
            if not isinstance(tag, str) or tag not in allowed:
                raise ValueError(f"lexicon entry {word!r}: {unknown_tag(tag, known)}")
        word = normalised_word(word)
        checked[word] = tuple(sorted({*checked.get(word, ()), *tags}))
    return dict(sorted(checked.items()))


class Lexicon:
    def __init__(self, entries: Entries, known_tags: Sequence[str]) -> None:
        self.entries = _checked(entries, known_tags)
        numbers: dict[tuple[str, ...], int] = {}
        sets = [numbers.setdefault(tags, len(numbers)) for tags in self.entries.values()]
        self.tag_sets = list(numbers)  # the distinct ones
        self._word_sets = np.array([*sets, -1])
        self._index = StringIndex(Strings.of(list(self.entries))) if self.entries else None

    def __len__(self) -> int:
        return len(self.entries)

    def find(self, words: Strings) -> np.ndarray:
        """For each normalised word, the number of its set of tags, or -1."""
        if self._index is None:
            return np.full(len(words), -1)
        return self._word_sets[self._index.find(words)]
