"""Turns strings into what a spaCy vocabulary holds, and back."""

import threading
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from spacy.parts_of_speech import IDS
from spacy.tokens import MorphAnalysis
from spacy.vocab import Vocab

from ..compiled.hashing import AHEAD, factorize, hash_bytes, leading_bytes, resident_zeros, top_bits
from ..compiled.instructions import prefetch
from ..compiled.jit import indexes, kernel, unsigned
from ..compiled.string_memo import LONGEST, new_string_memo, prefetch_string, recall, remember
from ..data.labels import cleaned
from ..data.strings import FEW_STRINGS, Strings

_threads = threading.local()
_BITS = 17  # of a row's number
_PROBES = 8  # rows that a string may have; if all are taken, it pushes out the last
_KEY_PARTS = 3  # a key is a string's bytes and its size, as three numbers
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
        size, key = ends[i] - starts[i], missing[unsigned(n)]
        for part in range(_KEY_PARTS):
            key[part] = leading_bytes(data, min(starts[i] + 8 * part, ends[i]), ends[i])
        key[_KEY_PARTS - 1] = key[_KEY_PARTS - 1] << 8 | min(size, LONGEST + 1)
        for row in indexes(ids[i], ids[i] + _PROBES):
            is_known = size <= LONGEST
            for part in range(_KEY_PARTS):
                is_known &= key[part] == memo[row, part]
            if is_known or memo[row, _ID] == 0:  # an empty row, which also answers for ""
                break
        ids[i], key[_ROW], key[_STRING] = memo[row, _ID], row, i
        n += not is_known
    return ids.view(np.uint64), missing[:n]


@kernel
def _recall_words(memo: np.ndarray, ids: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Their bytes, the edges between them, and the rows of those that the memo lacks."""
    data, edges = np.empty(len(ids) * LONGEST, np.uint8), np.zeros(len(ids) + 1, np.int64)
    missing, n = np.empty(len(ids), np.int64), 0
    for i in range(len(ids)):
        prefetch_string(memo, ids[min(i + AHEAD, len(ids) - 1)])
        size = recall(memo, ids[i], data, edges[i])
        edges[i + 1], missing[n] = edges[i] + size, i
        n += size == 0
    return data[: edges[-1]], edges, missing[:n]


@kernel
def _remember_words(
    memo: np.ndarray, ids: np.ndarray, data: bytes, starts: np.ndarray, ends: np.ndarray
) -> None:
    for i in range(len(ids)):
        remember(memo, ids[i], data, starts[i], ends[i] - starts[i])


def factorized(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    firsts, codes = factorize(numbers.astype(np.int64))
    return numbers[firsts], codes


def texts_of(vocab: Vocab, ids: np.ndarray) -> Strings:
    """spaCy decodes a string anew for each look-up, so among many each is asked for once."""
    if len(ids) <= FEW_STRINGS:
        return Strings.of(list(map(vocab.strings.__getitem__, ids.tolist())))
    distinct, codes = factorized(ids)
    return Strings.of(list(map(vocab.strings.__getitem__, distinct.tolist()))).take(codes)


def words_of_ids(vocab: Vocab, ids: np.ndarray) -> Strings:
    """`texts_of`, with a memo. An id is its string's hash, so one memo serves all vocabularies."""
    if not hasattr(_threads, "memo"):
        _threads.memo = new_string_memo()
    keys = ids.astype(np.int64)
    data, edges, rows = _recall_words(_threads.memo, keys)
    words = Strings(data.tobytes(), edges[:-1], edges[1:])
    if len(rows) == 0:
        return words
    found = texts_of(vocab, ids[rows])
    _remember_words(_threads.memo, keys[rows], *found.spans)
    return words.replaced(rows, found)


class StringIds:
    """Remembers the ids of strings, since spaCy would encode and hash each one again."""

    def __init__(self, vocab: Vocab) -> None:
        self.vocab: Any = vocab
        self._threads = threading.local()

    def __reduce__(self) -> tuple[object, ...]:
        return StringIds, (self.vocab,)

    def _add(self, strings: Strings) -> np.ndarray:
        distinct, codes = (
            strings.factorized() if len(strings) > FEW_STRINGS else (strings, slice(None))
        )
        return np.fromiter(map(self.vocab.strings.add, distinct.tolist()), np.uint64)[codes]

    def of(self, strings: Strings) -> np.ndarray:
        memo = getattr(self._threads, "memo", None)
        if memo is None:
            memo = resident_zeros((2**_BITS + _PROBES) * (_ID + 1)).reshape(-1, _ID + 1)
            self._threads.memo = memo
        data, starts, ends = strings.spans
        ids, missing = _recall(memo, data, starts, ends)
        if len(missing):
            found = self._add(strings.take(missing[:, _STRING].copy()))
            ids[missing[:, _STRING]], missing[:, _ID] = found, found.view(np.int64)
            if not self.vocab.in_memory_zone:  # whose strings go when it ends
                missing = missing[(ends - starts)[missing[:, _STRING]] <= LONGEST]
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
