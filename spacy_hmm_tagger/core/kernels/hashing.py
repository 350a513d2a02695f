"""Hashes of strings, and a table from hashes to numbers.

A string's hash is a polynomial in its code points that wraps at 64 bits, so the hashes of its
prefixes give the hash of any part of it in constant time.
"""

from typing import Any

import numpy as np

from .instructions import multiply_add, prefetch
from .jit import helper, kernel

BASE = 0x2545F4914F6CDD1D
SPREAD = 0x5851F42D4C957F2D
MISSING = -1
VALUE_BITS = 28
_VALUE = 2**VALUE_BITS - 1


@helper
def extend(hashed: int, code: int) -> int:
    return multiply_add(hashed, BASE, code)


@helper
def _mixed(key: int) -> int:
    return multiply_add(key ^ (key >> 29), SPREAD, 0)


@helper
def top_bits(key: int, bits: int) -> int:
    """Reduce a key to a well-spread number below 2**bits."""
    return (_mixed(key) >> (64 - bits)) & ((1 << bits) - 1)


@helper
def _home(table: np.ndarray, key: int) -> int:
    return top_bits(key, 28) & (len(table) - 1)


@helper
def _check(key: int) -> int:
    return _mixed(key) << VALUE_BITS


@helper
def _slot_of(table: np.ndarray, key: int) -> int:
    slot = _home(table, key)
    while (table[slot] & ~_VALUE) != _check(key) and table[slot] != 0:
        slot = (slot + 1) & (len(table) - 1)
    return slot


@helper
def find(table: np.ndarray, key: int) -> int:
    """The value of a key, or MISSING."""
    return (table[_slot_of(table, key)] & _VALUE) - 1


@helper
def expect(table: np.ndarray, key: int) -> None:
    """Say that a key will soon be looked for."""
    prefetch(table, _home(table, key))


@helper
def _sieve_bit(key: Any, n_bits: int) -> Any:
    """Of one key in a kernel, or of an array of keys in numpy."""
    return (key ^ key >> 32) & n_bits - 1


@helper
def may_hold(sieve: np.ndarray, key: int) -> int:
    """1 for each key of a sieve, and 0 for nearly all others."""
    bit = _sieve_bit(key, 8 * len(sieve))
    return sieve[bit >> 3] >> (bit & 7) & 1


def sieve_of(keys: np.ndarray) -> np.ndarray:
    """A bit for each key. Far smaller than a table, it spares most vain look-ups their wait."""
    bits = np.zeros(16 << len(keys).bit_length(), bool)
    bits[_sieve_bit(keys, len(bits))] = True
    return np.packbits(bits, bitorder="little")


@kernel
def _fill(table: np.ndarray, keys: np.ndarray, values: np.ndarray) -> None:
    for i in range(len(keys)):
        expect(table, keys[min(i + 16, len(keys) - 1)])
        slot = _slot_of(table, keys[i])
        if table[slot] == 0:
            table[slot] = _check(keys[i]) | (values[i] + 1)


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
