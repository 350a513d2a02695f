"""A column of strings with no Python object for each: UTF-8 bytes, and a span for each string."""

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from itertools import accumulate, chain
from typing import Any, NamedTuple

import numpy as np

from ..compiled.hashing import factorize, hash_bytes, leading_bytes
from ..compiled.instructions import copy_bytes
from ..compiled.jit import helper, kernel
from .arrays import starts_of

# Python's strings may hold half of a surrogate pair, as a cut-off post does.
_ERRORS = "surrogatepass"
_BLOCK = 64  # bytes that are copied at once, since a copy of a string's own length would branch
SHORT_BLOCK = 16  # the same for a word
_ZERO, _MINUS = b"0-"
FEW_STRINGS = 64  # strings, among which looking for repeats costs more than it saves
_new_tuple = tuple.__new__  # at half the cost of a named tuple's own constructor
_ONE_START, _NO_CODES = np.zeros(1, np.int64), np.zeros(0, np.int64)


def utf8(text: str) -> bytes:
    return text.encode("utf-8", _ERRORS)


def text_of(data: bytes) -> str:
    return data.decode("utf-8", _ERRORS)


def split_at_zeros(data: np.ndarray) -> list[str]:
    """Of bytes in which a zero follows each string."""
    strings = data.tobytes().decode("utf-8", _ERRORS).split("\0")
    del strings[-1]
    return strings


def as_sentence(words: Iterable[Any]) -> list[Any]:
    if isinstance(words, str):
        raise TypeError("a sentence must be a list of words, not one string; split it first")
    return list(words)


class Spans(NamedTuple):
    """Strings as kernels take them: string i is data[starts[i]:ends[i]]."""

    data: bytes
    starts: np.ndarray
    ends: np.ndarray


class Strings:
    """Immutable. With `codes`, as in Arrow's dictionary columns, string i has the span codes[i]."""

    __slots__ = ("codes", "data", "ends", "starts")

    def __init__(
        self, data: bytes, starts: np.ndarray, ends: np.ndarray, codes: np.ndarray | None = None
    ) -> None:
        self.data, self.starts, self.ends, self.codes = data, starts, ends, codes

    @classmethod
    def of(cls, strings: Sequence[str]) -> "Strings":
        try:
            data = utf8("\0".join(strings))
        except TypeError:
            kind = next(type(item) for item in strings if not isinstance(item, str))
            raise TypeError(f"a word must be a string, not {kind.__name__}") from None
        if len(strings) == 1:
            return cls.of_one(data)
        starts, ends = between_zeros(data)
        if len(ends) != len(strings):  # there are none, or one holds a zero
            return cls.of_bytes(list(map(utf8, strings)))
        return cls(data, starts, ends)

    @classmethod
    def of_lists(cls, lists: Sequence[Iterable[str]]) -> tuple["Strings", np.ndarray]:
        """The strings of some sentences, and where each starts among them."""
        own: Any = lists
        if not set(map(type, lists)) <= {list}:
            own = list(map(as_sentence, lists))
        starts = np.array([0, *accumulate(map(len, own))])
        with suppress(TypeError):
            data = utf8("\0".join(map("\0".join, filter(None, own))))
            spans = between_zeros(data)
            if len(spans[0]) == starts[-1]:
                return cls(data, *spans), starts
        return cls.of(list(chain.from_iterable(own))), starts  # it deals with what is unusual

    @classmethod
    def of_bytes(cls, strings: Sequence[bytes]) -> "Strings":
        edges = starts_of(np.fromiter(map(len, strings), np.int64, len(strings)))
        return cls(b"".join(strings), edges[:-1], edges[1:])

    @classmethod
    def of_one(cls, data: bytes) -> "Strings":
        return cls(data, _ONE_START, np.array([len(data)]))

    @classmethod
    def repeated(cls, string: str, n: int) -> "Strings":
        return cls.of_one(utf8(string)).take(np.zeros(n, np.int64))

    def __len__(self) -> int:
        return len(self.starts if self.codes is None else self.codes)

    def __getitem__(self, i: int) -> str:
        span = i if self.codes is None else self.codes[i]
        return text_of(self.data[self.starts[span] : self.ends[span]])

    def __repr__(self) -> str:
        return f"Strings({self.tolist()!r})"

    @property
    def values(self) -> "Strings":
        """The strings that the codes refer to."""
        return Strings(self.data, self.starts, self.ends)

    @property
    def spans(self) -> Spans:
        if self.codes is None:
            return _new_tuple(Spans, (self.data, self.starts, self.ends))
        return _new_tuple(
            Spans, (self.data, self.starts.take(self.codes), self.ends.take(self.codes))
        )

    @property
    def sizes(self) -> np.ndarray:
        """In bytes."""
        _, starts, ends = self.spans
        return ends - starts

    def first_bytes(self) -> np.ndarray:
        """The first byte of each string, or 0 for an empty one."""
        data, starts, ends = self.spans
        return np.frombuffer(data or b"\0", np.uint8).take(starts, mode="clip") * (ends > starts)

    def filled(self) -> np.ndarray:
        """Which cells hold a value: neither nothing nor CoNLL's underscore."""
        return self.compute(lambda s: s.sizes > (s.first_bytes() == ord("_")))

    def hashes(self) -> np.ndarray:
        return _hash_all(*self.spans)

    def equals(self, other: "Strings") -> np.ndarray:
        return _compare(*self.spans, *other.spans)

    def contains(self, pattern: bytes) -> np.ndarray:
        return self.last_place_of(pattern) >= 0

    def last_place_of(self, pattern: bytes) -> np.ndarray:
        """Where a pattern last starts in each string, in bytes, or -1."""
        return self.compute(lambda strings: _find_last(*strings.spans, pattern))

    def take(self, rows: np.ndarray) -> "Strings":
        codes = rows.astype(np.int64, copy=False) if self.codes is None else self.codes.take(rows)
        return Strings(self.data, self.starts, self.ends, codes)

    def part(self, first: int, stop: int) -> "Strings":
        if self.codes is None:
            return Strings(self.data, self.starts[first:stop], self.ends[first:stop])
        return Strings(self.data, self.starts, self.ends, self.codes[first:stop])

    def has_few_values(self) -> bool:
        """Whether work is saved by doing it once for each value, and not for each string."""
        return self.codes is not None and len(self.starts) <= len(self.codes)

    def compute(self, function: Callable[["Strings"], np.ndarray]) -> np.ndarray:
        """Apply a function that gives a number for each string."""
        if self.has_few_values():
            return function(self.values)[self.codes]
        return function(Strings(*self.spans))

    def factorized(self) -> tuple["Strings", np.ndarray]:
        """The distinct strings, and the number of each string among them."""
        if self.has_few_values():
            used = np.zeros(len(self.starts), bool)
            used[self.codes] = True
            distinct, codes = Strings(self.data, self.starts[used], self.ends[used]).factorized()
            return distinct, codes[used.cumsum() - 1][self.codes]
        data, starts, ends = self.spans
        firsts, codes = factorize(_hash_all(data, starts, ends))
        return Strings(data, starts[firsts], ends[firsts]), codes

    def distinct(self) -> list[str]:
        return self.factorized()[0].tolist()

    def map(self, function: Callable[[str], str]) -> "Strings":
        """Apply a Python function; among many strings, once for each distinct one."""
        if len(self) <= FEW_STRINGS:
            return Strings.of(list(map(function, self.tolist())))
        distinct, codes = self.factorized()
        return Strings.of(list(map(function, distinct.tolist()))).take(codes)

    def escaped(self, suspects: bytes, function: Callable[[str], str]) -> "Strings":
        """`map`, for a function that changes only strings which have one of some bytes."""
        if self.has_few_values():
            return Strings(*self.values.escaped(suspects, function).spans, self.codes)
        rows = _rows_with_any(*self.spans, suspects)
        return self.replaced(rows, self.take(rows).map(function)) if len(rows) else self

    def test(self, predicate: Callable[[str], object]) -> np.ndarray:
        """Which strings satisfy a Python predicate. It is asked once for each distinct string."""
        distinct, codes = self.factorized()
        return np.fromiter(map(bool, map(predicate, distinct.tolist())), bool, len(distinct))[codes]

    def replaced(self, rows: np.ndarray, strings: "Strings") -> "Strings":
        """The same column, with other strings in some rows."""
        if len(rows) == 0:
            return self
        (data, starts, ends), other = self.spans, strings.spans
        starts, ends = starts.copy(), ends.copy()
        starts[rows], ends[rows] = other.starts + len(data), other.ends + len(data)
        return Strings(data + other.data, starts, ends)

    def packed(self) -> "Strings":
        """The same strings, one right after the other in bytes of their own."""
        return join([self])

    def tolist(self) -> list[str]:
        if len(self.starts) == 0:  # so that importing the package runs no kernel
            return []
        if self.has_few_values():
            values: Any = np.fromiter(self.values.tolist(), object, len(self.starts))
            return values.take(self.codes).tolist()
        codes = _NO_CODES if self.codes is None else self.codes
        strings = split_at_zeros(_with_zeros(self.data, self.starts, self.ends, codes, len(self)))
        if len(strings) == len(self):
            return strings
        return [self[i] for i in range(len(self))]  # a string holds the separator

    def order(self) -> np.ndarray:
        """The rows in the order of their strings, as Python sorts them."""
        strings = self.tolist()
        return np.array(sorted(range(len(strings)), key=strings.__getitem__), np.int64)


NO_STRINGS = Strings(b"", np.zeros(0, np.int64), np.zeros(0, np.int64))


def concatenate(columns: Sequence[Strings]) -> Strings:
    """The strings of one column after those of the other."""
    parts = [column.spans for column in columns] or [NO_STRINGS.spans]
    offsets = starts_of(np.array([len(part.data) for part in parts]))[:-1]
    return Strings(
        b"".join(part.data for part in parts),
        np.concatenate([part.starts + offset for part, offset in zip(parts, offsets, strict=True)]),
        np.concatenate([part.ends + offset for part, offset in zip(parts, offsets, strict=True)]),
    )


def scattered(n: int, rows: np.ndarray, strings: Strings) -> Strings:
    """A column of n strings that is empty outside the given rows."""
    starts, ends = np.zeros(n, np.int64), np.zeros(n, np.int64)
    data, starts[rows], ends[rows] = strings.spans
    return Strings(data, starts, ends)


def either(condition: np.ndarray, if_true: str, if_false: str) -> Strings:
    return Strings.of_bytes([utf8(if_false), utf8(if_true)]).take(condition)


def _merged(parts: Sequence[Strings | str]) -> list[Strings | str]:
    """Join neighbours that share their codes, and constants beside them, once for each value."""
    runs: list[list[Strings | str]] = [[]]
    leader = None  # the column of the last run
    for part in parts:
        if isinstance(part, Strings):
            is_alike = leader is None or (
                part.codes is leader.codes and len(part.starts) == len(leader.starts)
            )
            if not (is_alike and part.has_few_values()):
                runs.append([])
            leader = part if part.has_few_values() else None
        runs[-1].append(part)
        if isinstance(part, Strings) and leader is None:
            runs.append([])
    return [_joined_run(run) for run in runs if run]


def _joined_run(run: Sequence[Strings | str]) -> Strings | str:
    columns = [part for part in run if isinstance(part, Strings)]
    if len(run) == 1 or not columns:
        return run[0] if columns else "".join(map(str, run))
    parts = [part if isinstance(part, str) else part.values for part in run]
    values = _join(parts, len(columns[0].starts))
    return Strings(values.data, values.starts, values.ends, columns[0].codes)


def join(parts: Sequence[Strings | str]) -> Strings:
    """Join columns and constants row by row. The result's `data` is all its rows in order."""
    return _join(_merged(parts), next(len(part) for part in parts if isinstance(part, Strings)))


def side_by_side(parts: Sequence[Strings | str]) -> Strings:
    """The rows of `join`. Columns that share their codes are joined just once for each value."""
    first, *others = merged = _merged(parts)
    return first if isinstance(first, Strings) and not others else join(merged)


def _join(parts: Sequence[Strings | str], n_rows: int) -> Strings:
    if n_rows == 0:
        return NO_STRINGS
    columns = [Strings.of_one(utf8(part)) if isinstance(part, str) else part for part in parts]
    data = b"".join([*(column.data for column in columns), bytes(_BLOCK)])
    pieces = np.empty((len(parts), n_rows, 2), np.uint32 if len(data) < 2**32 else np.int64)
    offset = size = 0
    for own, column in zip(pieces, columns, strict=True):
        codes = _NO_CODES if column.codes is None else column.codes
        size += _place(own, offset, column.starts, column.ends, codes)
        offset += len(column.data)
    joined, edges = _gather(data, pieces, size)
    return Strings(joined.tobytes(), edges[:-1], edges[1:])


def join_runs(strings: Strings, run_starts: np.ndarray, separator: str = "") -> Strings:
    """One string for each run of strings. Run i is run_starts[i]:run_starts[i + 1]."""
    return runs_of_joined(join([strings, separator]), run_starts, len(separator))


def runs_of_joined(joined: Strings, run_starts: np.ndarray, n_left_off: int = 0) -> Strings:
    """The same for a result of `join`, less the last few bytes of each run."""
    edges = np.append(0, joined.ends)[run_starts]
    return Strings(joined.data, edges[:-1], np.maximum(edges[1:] - n_left_off, edges[:-1]))


@kernel
def between_zeros(data: bytes) -> tuple[np.ndarray, np.ndarray]:
    """The spans that zero bytes separate."""
    ends, n = np.empty(len(data) + 1, np.int64), 0
    for at in range(len(data)):
        ends[n] = at
        n += data[at] == 0
    ends[n], starts = len(data), np.zeros(n + 1, np.int64)
    for i in range(n):
        starts[i + 1] = ends[i] + 1
    return starts, ends[: n + 1].copy()


@kernel
def _with_zeros(
    data: bytes, starts: np.ndarray, ends: np.ndarray, codes: np.ndarray, n: int
) -> np.ndarray:
    """The n strings' bytes, each with a zero after it."""
    size = n
    for i in range(n):
        span = codes[i] if len(codes) else i
        size += ends[span] - starts[span]
    joined, at = np.empty(size + SHORT_BLOCK, np.uint8), 0
    for i in range(n):
        span = codes[i] if len(codes) else i
        at = put_bytes(joined, at, data, starts[span], ends[span]) + 1
        joined[at - 1] = 0
    return joined[:size]


@helper
def put_bytes(target: np.ndarray, at: int, data: Any, start: int, end: int) -> int:
    """Copy a span, and return where it ends. The target needs SHORT_BLOCK spare bytes."""
    if end - start <= SHORT_BLOCK <= len(data) - start:
        copy_bytes(target, at, data, start, SHORT_BLOCK)
    else:
        copy_bytes(target, at, data, start, end - start)
    return at + end - start


@helper
def same_bytes(data: bytes, start: int, other: bytes, other_start: int, size: int) -> bool:
    for at in range(0, size, 8):
        mine = leading_bytes(data, start + at, start + size)
        if mine != leading_bytes(other, other_start + at, other_start + size):
            return False
    return True


@kernel
def _compare(
    data: bytes,
    starts: np.ndarray,
    ends: np.ndarray,
    other: bytes,
    other_starts: np.ndarray,
    other_ends: np.ndarray,
) -> np.ndarray:
    same = np.empty(len(starts), np.bool_)
    for i in range(len(starts)):
        size = ends[i] - starts[i]
        same[i] = size == other_ends[i] - other_starts[i] and same_bytes(
            data, starts[i], other, other_starts[i], size
        )
    return same


@kernel
def _hash_all(data: bytes, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    hashes = np.empty(len(starts), np.int64)
    for i in range(len(starts)):
        hashes[i] = hash_bytes(data, starts[i], ends[i])
    return hashes


@kernel
def _place(
    pieces: np.ndarray, offset: int, starts: np.ndarray, ends: np.ndarray, codes: np.ndarray
) -> int:
    """Note each row's start and size, and sum the sizes. With no codes, one span may serve all."""
    total = 0
    for row in range(len(pieces)):
        span = codes[row] if len(codes) else min(row, len(starts) - 1)
        pieces[row, 0], pieces[row, 1] = offset + starts[span], ends[span] - starts[span]
        total += ends[span] - starts[span]
    return total


@kernel
def _gather(data: bytes, pieces: np.ndarray, total: int) -> tuple[np.ndarray, np.ndarray]:
    """Each row's pieces, one after the other, and the rows' edges. `data` ends in a spare block."""
    n_parts, n_rows, _ = pieces.shape
    joined, edges = np.empty(total + _BLOCK, np.uint8), np.empty(n_rows + 1, np.int64)
    at = edges[0] = 0
    for row in range(n_rows):
        for part in range(n_parts):
            start, size = pieces[part, row, 0], pieces[part, row, 1]
            copy_bytes(joined, at, data, start, _BLOCK)
            if size > _BLOCK:
                copy_bytes(joined, at, data, start, size)
            at += size
        edges[row + 1] = at
    return joined[:total], edges


@kernel
def _find_last(data: bytes, starts: np.ndarray, ends: np.ndarray, pattern: bytes) -> np.ndarray:
    places = np.empty(len(starts), np.int64)
    for i in range(len(starts)):
        at = ends[i] - len(pattern)
        while at >= starts[i]:
            if data[at] == pattern[0] and same_bytes(data, at, pattern, 0, len(pattern)):
                break
            at -= 1
        places[i] = max(at - starts[i], -1)
    return places


@kernel
def _rows_with_any(data: bytes, starts: np.ndarray, ends: np.ndarray, wanted: bytes) -> np.ndarray:
    is_wanted, rows, n = np.zeros(256, np.bool_), np.empty(len(starts), np.int64), 0
    for at in range(len(wanted)):
        is_wanted[wanted[at]] = True
    for i in range(len(starts)):
        has_one = False
        for at in range(starts[i], ends[i]):
            has_one |= is_wanted[data[at]]
        rows[n] = i
        n += has_one
    return rows[:n]


@kernel
def _print_numbers(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Each is written backwards from the end of a field of one width."""
    most = 0
    for number in numbers:
        most = max(most, abs(number))
    width = 2
    while most >= 10:
        most, width = most // 10, width + 1
    data = np.zeros(len(numbers) * width, np.uint8)
    starts, ends = np.empty(len(numbers), np.int64), np.empty(len(numbers), np.int64)
    for i in range(len(numbers)):
        at, rest = (i + 1) * width, abs(numbers[i])
        ends[i] = at
        while rest or at == ends[i]:
            at -= 1
            data[at], rest = _ZERO + rest % 10, rest // 10
        data[at - 1], starts[i] = _MINUS, at - (numbers[i] < 0)
    return data, starts, ends


def numerals(numbers: np.ndarray) -> Strings:
    """Whole numbers as text."""
    least, most = (int(numbers.min()), int(numbers.max())) if len(numbers) else (0, 0)
    are_close = most - least < len(numbers)
    printed = np.arange(least, most + 1) if are_close else numbers.astype(np.int64)
    data, starts, ends = _print_numbers(printed)
    strings = Strings(data.tobytes(), starts, ends)
    return strings.take(numbers - least) if are_close else strings
