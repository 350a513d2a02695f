"""The raw counts that all of a tagger's parameters are estimated from.

An *entry* is a word with a label. A *window* is (previous entry, entry, next label).
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from ...data.arrays import starts_of, sum_by_key
from ...data.batch import Batch
from ...data.counting import quantised
from ...data.labels import BARE, MAX_LABELS, Label
from ...data.strings import Strings, concatenate
from ...data.surface import spelled_out
from ...orthography.normalising import normalised
from ..states import BOUNDARY

# In a window, the numbers of entries and of labels both start with BOUNDARY and this.
UNLABELLED = 1
RESERVED = 2
ENTRY_BITS, LABEL_BITS = 24, 14
MAX_ENTRIES = 2**ENTRY_BITS - RESERVED
SPLITTABLE_WEIGHT = 0.125  # of a contraction such as "don't", which tokenisers mostly split

NO_ITEM = -1


class Windows(NamedTuple):
    previous: np.ndarray
    current: np.ndarray
    following: np.ndarray

    def keys(self) -> np.ndarray:
        """One number for each window."""
        middle = self.current.astype(np.int64) << LABEL_BITS | self.following
        return middle << ENTRY_BITS | self.previous

    @classmethod
    def of_keys(cls, keys: np.ndarray) -> "Windows":
        rest = keys >> ENTRY_BITS
        return cls(keys & (2**ENTRY_BITS - 1), rest >> LABEL_BITS, rest & (2**LABEL_BITS - 1))

    def renumbered(self, entries: np.ndarray, labels: np.ndarray) -> "Windows":
        """With new numbers, from 0, for the entries and labels that are not reserved."""
        entries = np.append(np.arange(RESERVED), entries + RESERVED)
        labels = np.append(np.arange(RESERVED), labels + RESERVED)
        return Windows(entries[self.previous], entries[self.current], labels[self.following])


def as_counted(words: Strings) -> tuple[Strings, np.ndarray]:
    """The distinct normalised words, in bytes of their own, and each word's number among them."""
    distinct, codes = normalised(words).factorized()
    distinct = distinct.packed()
    if b"\0" in distinct.data:  # which ends a word in a model file
        return as_counted(distinct.map(lambda word: word.replace("\0", "\ufffd")).take(codes))
    return distinct, codes


def _numbered(labels: Sequence[Label]) -> tuple[list[Label], np.ndarray]:
    """The distinct labels in order, and the number of each of the given ones."""
    distinct = sorted(set(labels))
    if len(distinct) > MAX_LABELS:
        raise ValueError(
            f"more than {MAX_LABELS:,} different labels, such as {distinct[-1].tag!r}; "
            "are the word and tag columns swapped?"
        )
    numbers = {label: number for number, label in enumerate(distinct)}
    return distinct, np.array([numbers[label] for label in labels], np.int64)


@dataclass(frozen=True)
class TagCounts:
    """How often each window occurred. Labels are in order; entries by word number, then label."""

    words: Strings
    labels: list[Label]
    entry_words: np.ndarray
    entry_labels: np.ndarray
    keys: np.ndarray  # of the windows
    counts: np.ndarray

    def __len__(self) -> int:
        return len(self.keys)

    @property
    def windows(self) -> Windows:
        return Windows.of_keys(self.keys)

    @classmethod
    def of_items(
        cls,
        words: Strings,
        labels: Sequence[Label],
        item_labels: np.ndarray,
        windows: Windows,
        counts: np.ndarray,
    ) -> "TagCounts":
        """Item i is words[i] with labels[item_labels[i]]. A window names three items or NO_ITEM."""
        is_tagged = np.array([bool(tag or pos not in ("", BARE)) for tag, pos, _ in labels], bool)
        previous, current, following = (items[counts > 0] for items in windows)
        is_used = np.zeros(len(words) + 1, bool)
        is_used[previous] = is_used[current] = is_used[following] = True
        tagged = np.flatnonzero(is_tagged[item_labels] & is_used[:-1])
        used, places = np.unique(item_labels[tagged], return_inverse=True)
        distinct_labels, numbers = _numbered([labels[number] for number in used.tolist()])
        distinct_words, codes = as_counted(words.take(tagged))
        pairs, entries = np.unique(codes << LABEL_BITS | numbers[places], return_inverse=True)

        entry_of = np.append(np.full(len(words), UNLABELLED), BOUNDARY)  # NO_ITEM is the last
        label_of = entry_of.copy()
        entry_of[tagged], label_of[tagged] = entries + RESERVED, numbers[places] + RESERVED
        keys = Windows(entry_of[previous], entry_of[current], label_of[following]).keys()
        entry_words, entry_labels = np.divmod(pairs, 2**LABEL_BITS)
        return cls(
            distinct_words, distinct_labels, entry_words, entry_labels, keys, counts[counts > 0]
        )

    @classmethod
    def of_batch(
        cls, batch: Batch, labels: Sequence[Label], word_labels: np.ndarray
    ) -> "TagCounts":
        words, is_last = np.arange(len(batch)), batch.ends_sentence()
        previous = np.where(np.roll(is_last, 1), NO_ITEM, words - 1)
        following = np.where(is_last, NO_ITEM, words + 1)

        # A multiword token may arrive unsplit, so its spelling learns its first word's label.
        firsts, stops, forms = batch.multiwords
        is_tagged = batch.column("tag").take(firsts).filled()
        is_tagged |= batch.column("pos").take(firsts).filled()
        weights = np.where(spelled_out(batch), SPLITTABLE_WEIGHT, 1.0) * is_tagged
        return cls.of_items(
            concatenate([batch.words, forms]) if len(forms) else batch.words,
            labels,
            np.append(word_labels, word_labels[firsts]),
            Windows(
                np.append(previous, previous[firsts]),
                np.arange(len(words) + len(forms)),
                np.append(following, following[stops - 1]),
            ),
            np.append(np.ones(len(words)), weights),
        )

    @classmethod
    def sum(cls, parts: Sequence["TagCounts"]) -> "TagCounts":
        labels, label_numbers = _numbered([label for part in parts for label in part.labels])
        words, word_numbers = as_counted(concatenate([part.words for part in parts]))
        word_starts = starts_of(np.array([len(part.words) for part in parts], np.int64))
        label_starts = starts_of(np.array([len(part.labels) for part in parts], np.int64))
        pairs = [
            word_numbers[first_word + part.entry_words] << LABEL_BITS
            | label_numbers[first_label + part.entry_labels]
            for part, first_word, first_label in zip(parts, word_starts, label_starts, strict=False)
        ]
        entries = np.unique(np.concatenate([np.zeros(0, np.int64), *pairs]))
        if len(entries) > MAX_ENTRIES:
            raise ValueError(f"more than {MAX_ENTRIES:,} different pairs of word and label")

        keys, counts = [np.zeros(0, np.int64)], [np.zeros(0)]
        for part, own, first_label in zip(parts, pairs, label_starts, strict=False):
            renumbered = part.windows.renumbered(
                entries.searchsorted(own), label_numbers[first_label:]
            )
            keys.append(renumbered.keys())
            counts.append(part.counts)
        summed = sum_by_key(np.concatenate(keys), np.concatenate(counts))
        return cls(words, labels, *np.divmod(entries, 2**LABEL_BITS), *summed)

    def in_order(self) -> "TagCounts":
        """With the words sorted, which leaves no trace of the order in which they came."""
        order = self.words.order()
        ranks = np.argsort(order)[self.entry_words]
        return TagCounts.sum([replace(self, words=self.words.take(order), entry_words=ranks)])

    def weighted(self, weight: float) -> "TagCounts":
        return replace(self, counts=quantised(self.counts * weight))

    def entry_totals(self) -> np.ndarray:
        return np.bincount(self.windows.current, self.counts, len(self.entry_words) + RESERVED)[
            RESERVED:
        ]

    def tagged_tokens(self) -> float:
        return float(self.counts[self.windows.current != UNLABELLED].sum())
