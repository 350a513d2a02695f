"""Turns strings into what a spaCy vocabulary holds."""

from collections.abc import Iterable, Mapping
from functools import cached_property
from typing import Any

import numpy as np
from spacy.parts_of_speech import IDS
from spacy.tokens import MorphAnalysis
from spacy.vocab import Vocab

from ..compiled.hashing import hash_bytes, resident_zeros, top_bits
from ..compiled.instructions import prefetch
from ..compiled.jit import kernel
from ..data.labels import cleaned
from ..data.strings import Strings

_BITS = 17  # of a row's number


@kernel
def _recall(
    memo: np.ndarray, data: bytes, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each string's id; and for those that the memo lacks, (its number, row or key; string)."""
    ids, missing, n = np.empty(len(starts), np.int64), np.empty((3, len(starts)), np.int64), 0
    for i in range(len(ids)):
        ids[i] = hash_bytes(data, starts[i], ends[i])
        prefetch(memo, 2 * top_bits(ids[i], _BITS))
    for i in range(len(ids)):
        key, row = ids[i], top_bits(ids[i], _BITS)
        ids[i], missing[0, n], missing[1, n], missing[2, n] = memo[row, 0], i, row, key
        n += ids[i] ^ memo[row, 1] != key
    return ids.view(np.uint64), missing[:, :n]


class StringIds:
    """Remembers the ids of strings, since spaCy would encode and hash each one again.

    A row holds an id and its XOR with the key, so one that a thread has half written fits no key.
    """

    def __init__(self, vocab: Vocab) -> None:
        self._vocab: Any = vocab

    @cached_property
    def _memo(self) -> np.ndarray:
        return resident_zeros(2 << _BITS).reshape(-1, 2)

    def __reduce__(self) -> tuple[object, ...]:
        return StringIds, (self._vocab,)

    def of(self, strings: Strings) -> np.ndarray:
        data, starts, ends = strings.spans
        ids, missing = _recall(self._memo, data, starts, ends)
        if missing.size:
            new = strings.take(missing[0]).tolist()
            found = np.fromiter(map(self._vocab.strings.add, new), np.uint64, len(new))
            ids[missing[0]], signed = found, found.view(np.int64)
            if not self._vocab.in_memory_zone:  # whose strings go when it ends
                self._memo[missing[1], 0], self._memo[missing[1], 1] = signed, signed ^ missing[2]
        return ids


class Interner:
    """Turns columns into ids, or for features into MorphAnalysis objects.

    It remembers the result for `constants`, the values that a model's columns refer to.
    """

    def __init__(self, vocab: Vocab, constants: Mapping[str, Strings] | None = None) -> None:
        self.vocab: Any = vocab
        self._constants, self._lemma_ids = constants or {}, StringIds(vocab)
        self._kept: dict[str, np.ndarray] = {}

    def _values(self, name: str, column: Strings) -> np.ndarray:
        values = list(map(cleaned, column.tolist()))
        found: Iterable[object]
        if name == "morph":
            analyses = {value: MorphAnalysis(self.vocab, value or "_") for value in set(values)}
            found = map(analyses.__getitem__, values)
        elif name == "pos":
            found = (int(IDS[value.upper()]) for value in values)
        else:
            found = (self.vocab.strings.add(tag, allow_transient=False) for tag in values)
        return np.fromiter(found, object, len(values))

    def column(self, name: str, column: Strings) -> np.ndarray:
        if name == "lemma":
            return self._lemma_ids.of(column)
        is_constant = name in self._constants and column.starts is self._constants[name].starts
        # In a memory zone, a tag such as "," may be there already as a transient word.
        if is_constant and name not in self._kept and not self.vocab.in_memory_zone:
            self._kept[name] = self._values(name, column.values)
        if is_constant and name in self._kept:
            return self._kept[name][column.codes]
        distinct, codes = column.factorized()
        return self._values(name, distinct)[codes]
