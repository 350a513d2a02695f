"""Finds URLs and e-mail addresses, which stay whole whatever a treebank has shown."""

import string

import numpy as np

from ..compiled.jit import helper
from .symbols import LETTER, LOWER


def _ascii_set(characters: str) -> np.ndarray:
    return np.isin(np.arange(129), list(characters.encode()))  # 128 stands for all other codes


def _packed(text: str) -> int:
    return int.from_bytes(text.encode(), "big")


_ALPHANUMERIC = string.ascii_lowercase + string.digits
_SCHEME, _NAME = _ascii_set(string.ascii_lowercase), _ascii_set(_ALPHANUMERIC)
_HOST = _ascii_set(_ALPHANUMERIC + ".-")
_MAILBOX = _ascii_set(_ALPHANUMERIC + "._%+-")
_URL = _ascii_set(_ALPHANUMERIC + "-._~:/?#[]@!$&'()*+,;=%|^")
_NEVER_LAST = _ascii_set(".,;:!?'*([-")
_STOP, _COLON, _AT, _SLASH, _OPEN, _CLOSE, _OPEN_SQUARE, _CLOSE_SQUARE = b".:@/()[]"
_WWW, _MAILTO = _packed("www"), _packed("mailto:")
_IRISH = _packed("o'")  # any other apostrophe is likelier to end an article, as in French
_DOMAINS = tuple(map(_packed, ("com", "org", "net", "edu", "gov")))
_MAX_NAME = 256  # of a host or a mailbox; it keeps the search linear


@helper
def _is_in(members: np.ndarray, codes: np.ndarray, symbols: np.ndarray, i: int) -> bool:
    return members[min(codes[i], 128)] or codes[i] > 128 and LOWER <= symbols[i] <= LETTER


@helper
def _read(codes: np.ndarray, start: int, size: int) -> int:
    packed = 0
    for i in range(max(start, 0), start + size):
        packed = packed << 8 | min(codes[i], 128)
    return packed


@helper
def _name_start(
    members: np.ndarray, codes: np.ndarray, symbols: np.ndarray, end: int, floor: int
) -> int:
    """Where the run of members that ends at `end` starts, less any marks in front."""
    start = end
    while start > max(floor, end - _MAX_NAME) and _is_in(members, codes, symbols, start - 1):
        start -= 1
        if codes[start] == _STOP and codes[start - 1] == _STOP:  # an ellipsis
            break
    while start < end and not _is_in(_NAME, codes, symbols, start):
        start += 1
    return start


@helper
def _run_end(members: np.ndarray, codes: np.ndarray, symbols: np.ndarray, start: int) -> int:
    """Where a run of members ends, less the punctuation of the sentence around it."""
    at, end, depth = start, start, 0
    while _is_in(members, codes, symbols, at):
        depth += codes[at] == _OPEN or codes[at] == _OPEN_SQUARE
        depth -= codes[at] == _CLOSE or codes[at] == _CLOSE_SQUARE
        if depth < 0 or at - end > _MAX_NAME:
            break
        at += 1
        end = end if _NEVER_LAST[min(codes[at - 1], 128)] else at
    return end


@helper
def find_address(codes: np.ndarray, symbols: np.ndarray, i: int, floor: int) -> tuple[int, int]:
    """The span of the address that a ".", ":" or "@" is part of, or an empty one."""
    if codes[i] == _AT:
        start, end = _name_start(_MAILBOX, codes, symbols, i, floor), i
        if start - 2 >= floor and _read(codes, start - 2, 2) == _IRISH:
            start = _name_start(_MAILBOX, codes, symbols, start - 1, floor)
        host_end = _run_end(_HOST, codes, symbols, i + 1)
        for at in range(i + 2, host_end):
            end = host_end if codes[at] == _STOP else end
        if start == i or end == i:
            return i, i
        has_scheme = start - 7 >= floor and _read(codes, start - 7, 7) == _MAILTO
        return start - 7 * has_scheme, end

    if codes[i] == _COLON:
        members, is_url = _SCHEME, codes[i + 1] == _SLASH and codes[i + 2] == _SLASH
    else:
        if not _is_in(_NAME, codes, symbols, i + 1):
            return i, i
        has_domain = _read(codes, i + 1, 3) in _DOMAINS and not _is_in(_NAME, codes, symbols, i + 4)
        members, is_url = _HOST, has_domain or _read(codes, i - 3, 3) == _WWW
    start = _name_start(members, codes, symbols, i, floor) if is_url else i
    if start == i:
        return i, i
    end = i + 1 if codes[i] == _COLON else _run_end(_HOST, codes, symbols, i + 1)
    if codes[end] == _AT:  # it is a mailbox, and the "@" will find it
        return i, i
    has_path = codes[end] == _SLASH or codes[end] == _COLON and _NAME[min(codes[end + 1], 128)]
    return start, _run_end(_URL, codes, symbols, end) if has_path else end
