"""Between UTF-8 and code points."""

import numpy as np

from ..compiled.jit import helper, int64


@helper
def decode(data: bytes, at: int) -> tuple[int, int]:
    """The code point that starts at a byte of valid UTF-8, and where the next one starts."""
    lead = int64(data[at])
    if lead < 0x80:
        return lead, at + 1
    size = 2 + (lead >= 0xE0) + (lead >= 0xF0)
    code = lead & (0x7F >> size)
    for i in range(1, size):
        code = code << 6 | data[at + i] & 0x3F
    return code, at + size


@helper
def encode(data: np.ndarray, at: int, code: int) -> int:
    """Write a code point as UTF-8, and return where the next one starts."""
    if code < 0x80:
        data[at] = code
        return at + 1
    size = 2 + (code >= 0x800) + (code >= 0x10000)
    for i in range(size - 1, 0, -1):
        data[at + i] = 0x80 | code & 0x3F
        code >>= 6
    data[at] = 0xFF00 >> size & 0xFF | code
    return at + size


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")
