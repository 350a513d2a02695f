"""What a URL or an e-mail address is. It is one token, a kind of sign, and its own lemma."""

import string
from typing import NamedTuple

import numpy as np

from ..compiled.jit import helper, int64
from .characters import COMBINING, character
from .symbols import LETTER, LOWER

_OTHER_LETTER = 128


def _ascii_set(members: str, with_letters: bool = True) -> np.ndarray:
    return np.append(np.isin(np.arange(_OTHER_LETTER), list(members.encode())), with_letters)


def _packed(text: str) -> int:
    return int.from_bytes(text.encode(), "big")


_ALPHANUMERIC = string.ascii_lowercase + string.digits
_SCHEME, _NAME = _ascii_set(string.ascii_lowercase), _ascii_set(_ALPHANUMERIC)
_HOST = _ascii_set(_ALPHANUMERIC + ".-")
_MAILBOX = _ascii_set(_ALPHANUMERIC + "._%+-")
_URL = _ascii_set(_ALPHANUMERIC + "-._~:/?#[]@!$&'()*+,;=%|^")
_NEVER_LAST = _ascii_set(".,;:!?'*([-", with_letters=False)
_STOP, _COLON, _AT, _SLASH, _OPEN, _CLOSE, _OPEN_SQUARE, _CLOSE_SQUARE = b".:@/()[]"
_WWW, _MAILTO = _packed("www"), _packed("mailto:")
_IRISH = _packed("o'")  # any other apostrophe is likelier to end an article, as in French
_DOMAINS = tuple(map(_packed, ("com", "org", "net", "edu", "gov")))
_MAX_NAME = 256  # of a host or a mailbox; it keeps the search linear


class _Codes(NamedTuple):
    codes: np.ndarray
    characters: np.ndarray


@helper
def _at(text: _Codes, i: int) -> int:
    """ASCII in lower case, _OTHER_LETTER, or 0 for anything else and beyond the ends."""
    if i < 0 or i >= len(text.codes):
        return 0
    code, own = int64(text.codes[i]), character(text.characters, text.codes[i])
    if code < _OTHER_LETTER:
        return code + own["fold"]
    return _OTHER_LETTER * (LOWER <= own["symbol"] <= LETTER or own["properties"] & COMBINING > 0)


@helper
def _read(text: _Codes, start: int, size: int) -> int:
    packed = 0
    for i in range(start, start + size):
        packed = packed << 8 | _at(text, i)
    return packed


@helper
def _name_start(members: np.ndarray, text: _Codes, end: int, floor: int) -> int:
    """Where the run of members that ends at `end` starts, less any marks in front."""
    start = end
    while start > max(floor, end - _MAX_NAME) and members[_at(text, start - 1)]:
        start -= 1
        if _at(text, start) == _STOP and _at(text, start - 1) == _STOP:  # an ellipsis
            break
    while start < end and not _NAME[_at(text, start)]:
        start += 1
    return start


@helper
def _run_end(members: np.ndarray, text: _Codes, start: int) -> int:
    """Where a run of members ends, less the punctuation of the sentence around it."""
    at, end, depth = start, start, 0
    while members[_at(text, at)]:
        code = _at(text, at)
        depth += (code == _OPEN or code == _OPEN_SQUARE) - (code == _CLOSE or code == _CLOSE_SQUARE)
        if depth < 0 or at - end > _MAX_NAME:
            break
        at += 1
        end = end if _NEVER_LAST[code] else at
    return end


@helper
def _find_mailbox(text: _Codes, i: int, floor: int) -> tuple[int, int]:
    start, end = _name_start(_MAILBOX, text, i, floor), i
    if start - 2 >= floor and _read(text, start - 2, 2) == _IRISH:
        start = _name_start(_MAILBOX, text, start - 1, floor)
    host_end = _run_end(_HOST, text, i + 1)
    for at in range(i + 2, host_end):
        end = host_end if text.codes[at] == _STOP else end
    if start == i or end == i:
        return i, i
    has_scheme = start - 7 >= floor and _read(text, start - 7, 7) == _MAILTO
    return start - 7 * has_scheme, end


@helper
def find_address(codes: np.ndarray, characters: np.ndarray, i: int, floor: int) -> tuple[int, int]:
    """The span, from `floor` on, of the address that codes[i] marks as one; or an empty span."""
    text = _Codes(codes, characters)
    if codes[i] == _AT:
        return _find_mailbox(text, i, floor)
    if codes[i] == _COLON:
        members, is_url = _SCHEME, _at(text, i + 1) == _SLASH and _at(text, i + 2) == _SLASH
    elif codes[i] == _STOP and _NAME[_at(text, i + 1)]:
        has_domain = _read(text, i + 1, 3) in _DOMAINS and not _NAME[_at(text, i + 4)]
        members, is_url = _HOST, has_domain or _read(text, i - 3, 3) == _WWW
    else:
        return i, i
    start = _name_start(members, text, i, floor) if is_url else i
    end = i + 1 if codes[i] == _COLON or start == i else _run_end(_HOST, text, i + 1)
    if start == i or _at(text, end) == _AT:  # of a mailbox, the "@" will find it
        return i, i
    has_path = _at(text, end) == _SLASH or _at(text, end) == _COLON and _NAME[_at(text, end + 1)]
    return start, _run_end(_URL, text, end) if has_path else end


@helper
def is_address(word: np.ndarray, characters: np.ndarray) -> bool:
    """Whether a word is one, or holds one."""
    for i in range(1, len(word)):
        start, end = find_address(word, characters, i, 0)
        if start < end:
            return True
    return False
