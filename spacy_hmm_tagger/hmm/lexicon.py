"""A user's lexicon: words, the only tags that each may have, and their lemmas."""

import difflib
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from ..data.strings import Strings
from ..orthography.characters import normalised_word
from ..orthography.index import StringIndex
from ..orthography.normalising import normalised

ANY_TAG = "_"
Lemmas = dict[str, str]  # by tag; empty where the model's own lemma stays
Entries = Mapping[str, Mapping[str, str | None] | Iterable[str] | str]


def unknown_tag(tag: str, known: Sequence[str]) -> str:
    """Say that the model lacks a tag, and which of its tags come nearest."""
    by_capitals = {name.upper(): name for name in known}
    nearest = difflib.get_close_matches(str(tag).upper(), by_capitals, n=4, cutoff=0)
    names = ", ".join(by_capitals[name] for name in nearest)
    return f"the model has no tag {tag!r}; the nearest are {names}"


def _lemmas_of(word: object, given: Any, known: Collection[str]) -> Lemmas:
    tags = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
    lemmas = [given[tag] if isinstance(given, Mapping) else None for tag in tags]
    if not isinstance(word, str) or not all(isinstance(lemma, str | None) for lemma in lemmas):
        raise ValueError(
            "a lexicon maps each word to a list of tags, or to a dict from tags to lemmas; "
            f"got {word!r}: {given!r}"
        )
    for tag in tags:
        if not isinstance(tag, str) or tag not in known and tag != ANY_TAG:
            raise ValueError(f"lexicon entry {word!r}: {unknown_tag(tag, sorted(known))}")
    cleaned = [" ".join((lemma or "").split()) for lemma in lemmas]
    return dict(zip(tags, cleaned, strict=True)) or {ANY_TAG: ""}


def _checked(entries: Entries, known: Collection[str]) -> dict[str, Lemmas]:
    checked: dict[str, Lemmas] = {}
    for word, given in entries.items():
        lemmas = _lemmas_of(word, given, known)
        own = checked.setdefault(normalised_word(word), {})
        own |= {tag: lemma or own.get(tag, "") for tag, lemma in lemmas.items()}
    return {word: dict(sorted(checked[word].items())) for word in sorted(checked)}


class Lexicon:
    def __init__(self, entries: Entries, known_tags: Sequence[str]) -> None:
        self.entries = _checked(entries, set(known_tags))
        numbers: dict[tuple[str, ...], int] = {}
        sets = [
            -1 if ANY_TAG in tags else numbers.setdefault(tuple(tags), len(numbers))
            for tags in self.entries.values()
        ]
        self.tag_sets = list(numbers)  # the distinct ones
        self._word_sets = np.array([*sets, -1])
        self._index = StringIndex(Strings.of(list(self.entries))) if self.entries else None
        self._lemmas = list(self.entries.values())
        self._has_lemma = np.array([any(own.values()) for own in self._lemmas] + [False])
        self.has_lemmas = bool(self._has_lemma.any())

    def __len__(self) -> int:
        return len(self.entries)

    def find(self, words: Strings) -> np.ndarray:
        """For each normalised word, the number of its set of tags, or -1."""
        if self._index is None:
            return np.full(len(words), -1)
        return self._word_sets[self._index.find(words)]

    def with_lemmas(
        self, words: Strings, labels: np.ndarray, label_tag_names: np.ndarray, lemmas: Strings
    ) -> Strings:
        """Put the listed lemmas in place of the model's."""
        assert self._index is not None
        listed = self._index.find(normalised(words))
        rows = np.flatnonzero(self._has_lemma[listed])
        pairs, codes = np.unique(
            listed[rows] * len(label_tag_names) + labels[rows], return_inverse=True
        )
        found = []
        for word, label in zip(*np.divmod(pairs, len(label_tag_names)), strict=True):
            own = self._lemmas[word]
            found.append(own.get(label_tag_names[label]) or own.get(ANY_TAG, ""))
        given = Strings.of(found).take(codes)
        kept = np.flatnonzero(given.sizes)
        return lemmas.replaced(rows[kept], given.take(kept))
