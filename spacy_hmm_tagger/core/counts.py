"""The raw counts that every table is derived from. They add up, exactly and in any order."""

import math
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from . import storage
from .arrays import sum_by_key
from .labels import BARE, COLUMNS, MAX_LABELS, Label, checked_label, cleaned
from .text import END, normalised_word, words_of

# An entry is a word with a label. Entries and labels both start with these two.
BOUNDARY, UNLABELLED = 0, 1
RESERVED = 2
ENTRY_BITS, LABEL_BITS = 24, 14
MAX_ENTRIES = 2**ENTRY_BITS - RESERVED
QUANTUM = 2.0**-16  # counts are multiples of this, so their sums are not rounded
SPLITTABLE_WEIGHT = 0.125  # of a contraction such as "don't", which tokenisers mostly split
_TOKENS_AT_ONCE = 100_000

Token = Sequence[Any]  # (word, tag) or (word, tag, pos, morph)


class TaggedSentence(list[Token]):
    """Tokens, with the (first, stop, form) of each run that is written as one word: de le, du."""

    multiwords: Sequence[tuple[int, int, str]] = ()


def window_keys(previous: np.ndarray, entries: np.ndarray, next_labels: np.ndarray) -> np.ndarray:
    return (entries.astype(np.int64) << LABEL_BITS | next_labels) << ENTRY_BITS | previous


def split_keys(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    rest = keys >> ENTRY_BITS
    return keys & (2**ENTRY_BITS - 1), rest >> LABEL_BITS, rest & (2**LABEL_BITS - 1)


def quantised(counts: np.ndarray) -> np.ndarray:
    return np.round(counts / QUANTUM) * QUANTUM


@dataclass(frozen=True)
class Counts:
    """How often each window (previous entry, entry, next label) occurred. All in sorted order."""

    entries: list[tuple[str, Label]]
    labels: list[Label]
    keys: np.ndarray
    counts: np.ndarray

    def weighted(self, weight: float) -> "Counts":
        if not (math.isfinite(weight) and 1e-3 <= weight <= 1e6):
            raise ValueError(f"the weight must lie between 0.001 and 1,000,000; got {weight}")
        return Counts(self.entries, self.labels, self.keys, quantised(self.counts * weight))

    def tagged_tokens(self) -> float:
        return float(self.counts[split_keys(self.keys)[1] != UNLABELLED].sum())

    def to_fields(self) -> storage.Fields:
        previous, entries, next_labels = split_keys(self.keys)
        numbers = {label: number for number, label in enumerate(self.labels)}
        words = [word for word, _ in self.entries]
        new_word = [word != before for word, before in zip(words, [None, *words], strict=False)]
        # Frequent entries get small numbers, which compress better.
        by_use = np.argsort(-np.bincount(previous, minlength=len(words) + RESERVED), kind="stable")
        ranks = np.argsort(by_use)[previous]
        order = np.argsort(window_keys(ranks, entries, next_labels))
        heads = (self.keys >> ENTRY_BITS)[order]
        steps = np.diff(ranks[order], prepend=0)
        fields: storage.Fields = {
            "words": "".join(word + END for word in dict.fromkeys(words)),
            **storage.label_fields(self.labels),
            "new_word": np.array(new_word, np.uint8),
            "entry_labels": np.array([numbers[label] for _, label in self.entries], np.uint16),
            "by_use": np.diff(by_use, prepend=0),
            "entry_steps": np.diff(entries[order], prepend=0).astype(np.uint32),
            "next_labels": next_labels[order].astype(np.uint16),
            "previous": np.where(np.diff(heads, prepend=-1), ranks[order], steps).astype(np.uint32),
        }
        storage.put_counts(fields, "counts", self.counts[order])
        return fields

    @classmethod
    def from_fields(cls, fields: storage.Fields) -> "Counts":
        words = words_of(storage.take_text(fields, "words"))
        labels = storage.take_labels(fields)
        entry_words = np.cumsum(storage.take(fields, "new_word", "u1", most=1), dtype=np.int64) - 1
        n_entries = len(entry_words) + RESERVED
        storage.require(np.isin(entry_words, np.arange(len(words))).all(), "a word is missing")
        entry_labels = storage.take(
            fields, "entry_labels", "u2", entry_words.shape, most=len(labels) - 1
        )
        by_use = np.cumsum(storage.take(fields, "by_use", "i8", (n_entries,), least=-n_entries))
        entries = np.cumsum(storage.take(fields, "entry_steps", "u4"), dtype=np.int64)
        next_labels = storage.take(fields, "next_labels", "u2", entries.shape, most=len(labels) + 1)
        steps = storage.take(fields, "previous", "u4", entries.shape).astype(np.int64)
        totals = np.cumsum(steps)
        is_head = np.diff(entries << LABEL_BITS | next_labels, prepend=-1) != 0
        ranks = totals - np.maximum.accumulate(np.where(is_head, totals - steps, 0))
        for numbers in (by_use, entries, ranks):
            storage.require(((numbers >= 0) & (numbers < n_entries)).all(), "a count has no word")
        counts = storage.take_counts(fields, "counts", len(entries))
        pairs = zip(entry_words.tolist(), entry_labels.tolist(), strict=True)
        return cls(
            [(words[word], labels[label]) for word, label in pairs],
            labels,
            *sum_by_key(window_keys(by_use[ranks], entries, next_labels), counts),
        )


class TooManyLabels(ValueError):
    pass


def _chunks(sentences: Iterable[Iterable[Token]]) -> Iterator[list[TaggedSentence]]:
    chunk, size = [], 0
    for sentence in sentences:
        chunk.append(TaggedSentence(sentence))  # a copy, since a generator may reuse its list
        if multiwords := getattr(sentence, "multiwords", ()):
            chunk[-1].multiwords = multiwords
        size += len(chunk[-1]) + 1
        if size >= _TOKENS_AT_ONCE:
            yield chunk
            chunk, size = [], 0
    if chunk:
        yield chunk


class Counter(dict[Token, int]):
    """Gathers counts in memory that follows the distinct windows. Maps a token to its entry."""

    def __init__(self, columns: Sequence[str] = COLUMNS) -> None:
        self._columns = columns
        self._entries: dict[tuple[str, Label], int] = {}
        self._labels: dict[Label, int] = {}
        self._checked: dict[Token, Label] = {}
        self._entry_labels = array("q", [BOUNDARY, UNLABELLED])
        self._tables = [(np.empty(0, np.int64), np.empty(0))]

    def __missing__(self, token: Token) -> int:
        if (
            not isinstance(token, tuple)
            or len(token) not in (2, 4)
            or not isinstance(token[0], str)
        ):
            raise TypeError(
                f"a token must be (word, tag) or (word, tag, pos, morph), and a sentence a list "
                f"of tokens; got the token {token!r}"
            )
        label = self._checked.get(token[1:])
        if label is None:
            label = self._checked[token[1:]] = self._label_of(token)
        tagged = label.tag or label.pos not in ("", BARE)
        self[token] = entry = self.entry(normalised_word(token[0]), label) if tagged else UNLABELLED
        return entry

    def _label_of(self, token: Token) -> Label:
        if not all(
            value is None or isinstance(value, str) and END not in value for value in token[1:]
        ):
            raise TypeError(f"tags must be strings, or None where there is none; got {token!r}")
        if len(token) == 2:
            return Label(cleaned(token[1]), BARE)
        return checked_label(token[1], token[2], token[3], self._columns)

    def label(self, label: Label) -> int:
        if label not in self._labels:
            if len(self._labels) == MAX_LABELS:
                raise TooManyLabels(
                    f"more than {MAX_LABELS:,} different labels, such as {label.tag!r}; "
                    "are the word and tag columns swapped?"
                )
            self._labels[label] = len(self._labels) + RESERVED
        return self._labels[label]

    def entry(self, word: str, label: Label) -> int:
        entry = self._entries.get((word, label))
        if entry is None:
            if len(self._entries) == MAX_ENTRIES:
                raise ValueError(f"more than {MAX_ENTRIES:,} different pairs of word and label")
            entry = self._entries[word, label] = len(self._entry_labels)
            self._entry_labels.append(self.label(label))
        return entry

    def _look_up(self, tokens: list[Token]) -> np.ndarray:
        try:
            return np.fromiter(map(self.__getitem__, tokens), np.int64, len(tokens))
        except TypeError:  # lists cannot be keys
            tokens = [tuple(token) if isinstance(token, list) else token for token in tokens]
            return np.fromiter(map(self.__getitem__, tokens), np.int64, len(tokens))

    def add_sentences(self, sentences: Iterable[Iterable[Token]]) -> "Counter":
        for chunk in _chunks(sentences):
            sizes = np.array(list(map(len, chunk)))
            firsts = np.cumsum(sizes + 1) - sizes
            places = np.arange(sizes.sum()) + np.repeat(np.arange(1, len(chunk) + 1), sizes)
            stream = np.full(len(places) + len(chunk) + 1, BOUNDARY)
            stream[places] = self._look_up(list(chain.from_iterable(chunk)))

            # A contraction may arrive unsplit, so its spelling learns its first word's label.
            surfaces, weights = [], []
            for first, sentence in zip(firsts.tolist(), chunk, strict=True):
                for start, stop, form in sentence.multiwords:
                    entry = self[(form, *sentence[start][1:])]
                    surfaces.append((first + start, first + stop, entry))
                    splits = form == "".join(token[0] for token in sentence[start:stop])
                    weights.append((entry != UNLABELLED) * (SPLITTABLE_WEIGHT if splits else 1.0))
            labels = np.frombuffer(self._entry_labels, np.int64)[stream]
            self.add_windows(stream[places - 1], stream[places], labels[places + 1], 1.0)
            starts, stops, entries = np.array(surfaces, np.int64).reshape(-1, 3).T
            self.add_windows(stream[starts - 1], entries, labels[stops], np.array(weights))
        return self

    def add_windows(
        self, previous: np.ndarray, entries: np.ndarray, next_labels: np.ndarray, counts: Any
    ) -> None:
        counts = np.broadcast_to(counts, entries.shape)
        keys = window_keys(previous, entries, next_labels)
        self._tables.append((keys[counts > 0], counts[counts > 0]))
        # Merging only when the backlog rivals the table keeps the total time near linear.
        if sum(len(keys) for keys, _ in self._tables[1:]) > max(len(self._tables[0][0]), 2**19):
            self._merge()

    def add_counts(self, other: Counts) -> "Counter":
        entries = np.array([BOUNDARY, UNLABELLED, *(self.entry(*entry) for entry in other.entries)])
        labels = np.array([BOUNDARY, UNLABELLED, *map(self.label, other.labels)])
        previous, current, next_labels = split_keys(other.keys)
        self.add_windows(entries[previous], entries[current], labels[next_labels], other.counts)
        return self

    def _merge(self) -> None:
        self._tables = [sum_by_key(*map(np.concatenate, zip(*self._tables, strict=True)))]

    def counts(self) -> Counts:
        entries, labels = sorted(self._entries), sorted(self._labels)
        entry_places = np.argsort([BOUNDARY, UNLABELLED, *map(self._entries.__getitem__, entries)])
        label_places = np.argsort([BOUNDARY, UNLABELLED, *map(self._labels.__getitem__, labels)])
        keys, counts = map(np.concatenate, zip(*self._tables, strict=True))
        previous, current, next_labels = split_keys(keys)
        keys = window_keys(entry_places[previous], entry_places[current], label_places[next_labels])
        return Counts(entries, labels, *sum_by_key(keys, counts))
