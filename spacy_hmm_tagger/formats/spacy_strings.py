"""Turns strings into what a spaCy vocabulary holds."""

import threading
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from spacy.parts_of_speech import IDS
from spacy.tokens import MorphAnalysis
from spacy.vocab import Vocab

from ..compiled.hashing import hash_bytes, leading_bytes, resident_zeros, top_bits
from ..compiled.instructions import prefetch
from ..compiled.jit import kernel
from ..data.labels import cleaned
from ..data.strings import Strings

MANY_WORDS = 500  # from which it pays to look for repeats
_BITS = 16  # of a row's number
_KEY_PARTS, _LONGEST = 3, 23  # a key is a string's bytes and its size, as three numbers
_ID, _ROW, _STRING = range(_KEY_PARTS, _KEY_PARTS + 3)


@kernel
def _recall(
    memo: np.ndarray, data: bytes, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Each string's id. For one that the memo lacks: its key, its row, and its own number."""
    ids, missing, n = (
        np.empty(len(starts), np.int64),
        np.empty((len(starts), _STRING + 1), np.int64),
        0,
    )
    for i in range(len(ids)):
        ids[i] = top_bits(hash_bytes(data, starts[i], ends[i]), _BITS)
        prefetch(memo, (_ID + 1) * ids[i])
    for i in range(len(ids)):
        row, size, key = ids[i], ends[i] - starts[i], missing[n]
        for part in range(_KEY_PARTS):
            key[part] = leading_bytes(data, min(starts[i] + 8 * part, ends[i]), ends[i])
        key[_KEY_PARTS - 1] = key[_KEY_PARTS - 1] << 8 | min(size, _LONGEST + 1)
        is_known = size <= _LONGEST
        for part in range(_KEY_PARTS):
            is_known &= key[part] == memo[row, part]
        ids[i], key[_ROW], key[_STRING] = memo[row, _ID], row, i
        n += not is_known
    return ids.view(np.uint64), missing[:n]


class StringIds:
    """Remembers the ids of strings, since spaCy would encode and hash each one again."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab: Any = vocab
        self._threads = threading.local()

    def __reduce__(self) -> tuple[object, ...]:
        return StringIds, (self.vocab,)

    def _add(self, strings: Strings) -> np.ndarray:
        distinct, codes = (
            strings.factorized() if len(strings) > MANY_WORDS else (strings, slice(None))
        )
        return np.fromiter(map(self.vocab.strings.add, distinct.tolist()), np.uint64)[codes]

    def of(self, strings: Strings) -> np.ndarray:
        memo = getattr(self._threads, "memo", None)
        if memo is None:
            memo = self._threads.memo = resident_zeros(_ID + 1 << _BITS).reshape(-1, _ID + 1)
        data, starts, ends = strings.spans
        ids, missing = _recall(memo, data, starts, ends)
        if len(missing):
            found = self._add(strings.take(missing[:, _STRING].copy()))
            ids[missing[:, _STRING]], missing[:, _ID] = found, found.view(np.int64)
            if not self.vocab.in_memory_zone:  # whose strings go when it ends
                memo[missing[:, _ROW]] = missing[:, :_ROW]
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
