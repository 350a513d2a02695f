"""What a URL or an e-mail address is. It is one token, a kind of sign, and its own lemma."""

import string

import numpy as np

from ..compiled.jit import helper
from .ascii import ALPHANUMERIC, IS_NAME, Codes, ascii_at, ascii_set, packed, read_packed

_SCHEME = ascii_set(string.ascii_lowercase)
_HOST = ascii_set(ALPHANUMERIC + ".-")
_MAILBOX = ascii_set(ALPHANUMERIC + "._%+-")
_URL = ascii_set(ALPHANUMERIC + "-._~:/?#[]@!$&'()*+,;=%|^")
_NEVER_LAST = ascii_set(".,;:!?'*([-", with_letters=False)
_STOP, _COLON, _AT, _SLASH, _OPEN, _CLOSE, _OPEN_SQUARE, _CLOSE_SQUARE = b".:@/()[]"
_WWW, _MAILTO = packed("www"), packed("mailto:")
_IRISH = packed("o'")  # any other apostrophe is likelier to end an article, as in French
_DOMAINS = tuple(map(packed, ("com", "org", "net", "edu", "gov")))
_MAX_NAME = 256  # of a host or a mailbox; it keeps the search linear


@helper
def _name_start(members: np.ndarray, text: Codes, end: int, floor: int) -> int:
    """Where the run of members that ends at `end` starts, less any marks in front."""
    start = end
    while start > max(floor, end - _MAX_NAME) and members[ascii_at(text, start - 1)]:
        start -= 1
        # An ellipsis ends it, except right before the @, where it hides the rest of a name.
        if ascii_at(text, start) == _STOP == ascii_at(text, start - 1) and start < end - 3:
            break
    while start < end and not IS_NAME[ascii_at(text, start)]:
        start += 1
    return start


@helper
def run_end(members: np.ndarray, text: Codes, start: int) -> int:
    """Where a run of members ends, less the punctuation of the sentence around it."""
    at, end, depth = start, start, 0
    while members[ascii_at(text, at)]:
        code = ascii_at(text, at)
        depth += (code == _OPEN or code == _OPEN_SQUARE) - (code == _CLOSE or code == _CLOSE_SQUARE)
        if depth < 0 or at - end > _MAX_NAME:
            break
        at += 1
        end = end if _NEVER_LAST[code] else at
    return end


@helper
def _find_mailbox(text: Codes, i: int, floor: int) -> tuple[int, int]:
    start, end = _name_start(_MAILBOX, text, i, floor), i
    if start - 2 >= floor and read_packed(text, start - 2, 2) == _IRISH:
        start = _name_start(_MAILBOX, text, start - 1, floor)
    host_end = run_end(_HOST, text, i + 1)
    for at in range(i + 2, host_end):
        end = host_end if text.codes[at] == _STOP else end
    if start == i or end == i:
        return i, i
    has_scheme = start - 7 >= floor and read_packed(text, start - 7, 7) == _MAILTO
    return start - 7 * has_scheme, end


@helper
def find_address(text: Codes, i: int, floor: int) -> tuple[int, int]:
    """The span, from `floor` on, of the address that codes[i] marks as one; or an empty span."""
    codes = text.codes
    if codes[i] == _AT:
        return _find_mailbox(text, i, floor)
    if codes[i] == _COLON:
        members, is_url = (
            _SCHEME,
            ascii_at(text, i + 1) == _SLASH and ascii_at(text, i + 2) == _SLASH,
        )
    elif codes[i] == _STOP and IS_NAME[ascii_at(text, i + 1)]:
        has_domain = read_packed(text, i + 1, 3) in _DOMAINS and not IS_NAME[ascii_at(text, i + 4)]
        members, is_url = _HOST, has_domain or read_packed(text, i - 3, 3) == _WWW
    else:
        return i, i
    start = _name_start(members, text, i, floor) if is_url else i
    end = i + 1 if codes[i] == _COLON or start == i else run_end(_HOST, text, i + 1)
    if start == i or ascii_at(text, end) == _AT:  # of a mailbox, the "@" will find it
        return i, i
    has_path = (
        ascii_at(text, end) == _SLASH
        or ascii_at(text, end) == _COLON
        and IS_NAME[ascii_at(text, end + 1)]
    )
    return start, run_end(_URL, text, end) if has_path else end


@helper
def is_address(word: np.ndarray, characters: np.ndarray) -> bool:
    """Whether a word is one, or holds one."""
    for i in range(1, len(word)):
        start, end = find_address(Codes(word, characters), i, 0)
        if start < end:
            return True
    return False
