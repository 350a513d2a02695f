"""Hashes of strings, and a table from hashes to numbers.

`extend` builds a polynomial in a string's code points that wraps at 64 bits, so the hashes of its
prefixes give the hash of any part of it in constant time. `hash_bytes` is quicker on whole strings.
"""

from typing import Any, NamedTuple

import numpy as np

from .instructions import load_int64, multiply_add, prefetch, select
from .jit import helper, int64, kernel, unsigned

BASE = 0x2545F4914F6CDD1D
SPREAD = 0x5851F42D4C957F2D
MISSING = -1
VALUE_BITS = 28
_VALUE = 2**VALUE_BITS - 1
POWERS = np.array([pow(BASE, n, 2**64) for n in range(65)], np.uint64).view(np.int64)
AHEAD = 16  # keys between a prefetch and its use


@helper
def extend(hashed: int, code: int) -> int:
    return multiply_add(hashed, BASE, code)


@helper
def part_hash(prefixes: np.ndarray, start: int, end: int) -> int:
    """The hash of a part of a string, from those of the string's prefixes."""
    shifted, size = prefixes[unsigned(start)], int64(end - start)
    while size >= len(POWERS):
        shifted, size = multiply_add(shifted, POWERS[-1], 0), size - (len(POWERS) - 1)
    return multiply_add(shifted, -POWERS[unsigned(size)], prefixes[unsigned(end)])


def hash_text(text: str) -> int:
    """What `extend` gives for each code point in turn, starting from 0."""
    hashed = sum(ord(character) * BASE**place for place, character in enumerate(reversed(text)))
    return (hashed + 2**63) % 2**64 - 2**63


@helper
def _mixed(key: int) -> int:
    return multiply_add(key ^ (key >> 29), SPREAD, 0)


@helper
def leading_bytes(data: bytes, start: int, end: int) -> int:
    """Up to eight bytes of data[start:end], as one number."""
    size = end - start
    if start + 8 <= len(data):
        return load_int64(data, start) & (-1 if size >= 8 else (1 << 8 * size) - 1)
    number = 0
    for i in range(size):
        number |= int64(data[start + i]) << 8 * i
    return number


@helper
def hash_bytes(data: bytes, start: int, end: int) -> int:
    hashed = _mixed(extend(end - start + 1, leading_bytes(data, start, end)))
    while start + 8 < end:
        start += 8
        hashed = _mixed(extend(hashed, leading_bytes(data, start, end)))
    return hashed


@helper
def top_bits(key: int, bits: int) -> int:
    """Reduce a key to a well-spread number below 2**bits."""
    return (_mixed(key) >> (64 - bits)) & ((1 << bits) - 1)


@helper
def _home(table: np.ndarray, key: int) -> int:
    return unsigned(top_bits(key, 28) & (len(table) - 1))


@helper
def _check(key: int) -> int:
    return _mixed(key) << VALUE_BITS


@helper
def _slot_of(table: np.ndarray, key: int) -> int:
    slot = _home(table, key)
    # Until the slot is the key's, or empty. Two tests would be mispredicted for each missing key.
    while min(unsigned((table[slot] ^ _check(key)) >> VALUE_BITS), unsigned(table[slot])):
        slot = unsigned((slot + 1) & (len(table) - 1))
    return slot


@helper
def find(table: np.ndarray, key: int) -> int:
    """The value of a key, or MISSING."""
    return (table[_slot_of(table, key)] & _VALUE) - 1


@helper
def find_or(table: np.ndarray, key: int, default: int) -> int:
    value = find(table, key)
    return select(value != MISSING, value, int64(default))


@helper
def find_or_insert(table: np.ndarray, key: int, value: int) -> int:
    """A key that is there already keeps its value."""
    slot = _slot_of(table, key)
    if table[slot] == 0:
        table[slot] = _check(key) | (value + 1)
    return (table[slot] & _VALUE) - 1


@helper
def prefetch_key(table: np.ndarray, key: int) -> None:
    """Start to load the slot of a key that will soon be looked for."""
    prefetch(table, _home(table, key))


@helper
def _bloom_bit(key: Any, n_bits: int) -> Any:
    """Of one key in a kernel, or of an array of keys in numpy."""
    return (key ^ key >> 32) & n_bits - 1


@helper
def may_hold(bloom: np.ndarray, key: int) -> int:
    """1 for each key of a Bloom filter, and 0 for nearly all others."""
    bit = _bloom_bit(key, 8 * len(bloom))
    return bloom[unsigned(bit >> 3)] >> (bit & 7) & 1


def bloom_filter(keys: np.ndarray) -> np.ndarray:
    """A Bloom filter with one hash. It is small, so it answers most vain look-ups from cache."""
    bits = np.zeros(16 << len(keys).bit_length(), bool)
    bits[_bloom_bit(keys, len(bits))] = True
    return np.packbits(bits, bitorder="little")


@kernel
def _fill(table: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    for i in range(len(keys)):
        prefetch_key(table, keys[min(i + AHEAD, len(keys) - 1)])
        find_or_insert(table, keys[i], values[i])


def hash_table(keys: np.ndarray, values: np.ndarray | None = None) -> np.ndarray:
    """An open-addressing table. A slot holds 36 bits of a key, and its value plus 1.

    The first of equal keys wins.
    """
    values = np.arange(len(keys)) if values is None else values
    if values.max(initial=0) >= _VALUE:
        raise ValueError(f"the model is too large: a table may have {_VALUE:,} rows at most")
    table = np.zeros(1 << (2 * len(keys)).bit_length(), np.int64)
    _fill(table, keys.astype(np.int64), values.astype(np.int64))
    return table


@kernel
def find_all(table: np.ndarray, keys: np.ndarray) -> np.ndarray:
    values = np.empty(len(keys), np.int64)
    for i in range(len(keys)):
        prefetch_key(table, keys[min(i + AHEAD, len(keys) - 1)])
        values[i] = find(table, keys[i])
    return values


@kernel
def factorize(keys: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The row in which each distinct key first stands, and each row's number among those."""
    size = 1
    while size <= 2 * len(keys):
        size *= 2
    table, firsts = np.zeros(size, np.int64), np.empty(len(keys), np.int64)
    codes, n = np.empty(len(keys), np.int64), 0
    for i in range(len(keys)):
        key = keys[i]
        codes[i] = find_or_insert(table, key, n)
        while codes[i] < n and keys[firsts[codes[i]]] != keys[i]:  # a slot holds only some bits
            key = extend(key, 1)
            codes[i] = find_or_insert(table, key, n)
        firsts[n] = i
        n += codes[i] == n
    return firsts[:n], codes


class Memo(NamedTuple):
    """Numbers the keys that a thread has met, for as long as there is room."""

    table: np.ndarray
    size: np.ndarray  # one item: how many


def resident_zeros(n: int) -> np.ndarray:
    """They start a cache line. With np.zeros, each page would fault when read and when written."""
    zeros = np.full(n + 7, 0, np.int64)
    return zeros[-zeros.ctypes.data % 64 // 8 :][:n]


def new_memo(room: int) -> Memo:
    return Memo(resident_zeros(1 << (2 * room - 1).bit_length()), np.zeros(1, np.int64))


@helper
def make_room(memo: Memo, n_keys: int, room: int) -> None:
    """If so many more keys might not fit, it starts afresh."""
    if memo.size[0] + n_keys > room:
        memo.table[:] = 0
        memo.size[0] = 0


@helper
def enter(memo: Memo, key: int) -> tuple[int, bool]:
    """A key's number, and whether it is new."""
    number = find_or_insert(memo.table, key, memo.size[0])
    is_new = number == memo.size[0]
    memo.size[0] += is_new
    return number, is_new
