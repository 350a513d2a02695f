"""Finds the members of lines of JSON, and the items of their lists of strings.

It checks only those lists. Python's `json` checks the rest, and decodes every escape.
"""

import numpy as np

from ...compiled.instructions import MASK_BYTES, bytes_below, bytes_equal, lowest
from ...compiled.jit import helper, kernel, unsigned

MEMBER = np.dtype(
    [
        ("line", "i8"),
        ("name_start", "i8"),  # with the quotes
        ("name_end", "i8"),
        ("start", "i8"),  # of the value
        ("end", "i8"),
        ("first_item", "i8"),
        ("n_items", "i8"),  # -1, unless the value is a list of only strings and nulls
    ]
)
_QUOTE, _BACKSLASH, _COMMA, _BLANK, _TAB, _OPEN, _CLOSE = b'"\\, \t[]'
_CURLY = 0x20  # the bit by which a brace differs from its square bracket
_NULL = np.frombuffer(b"null", np.uint8)


@helper
def _skip(data: bytes, at: int, end: int) -> int:
    while at < end and (data[unsigned(at)] == _BLANK or data[unsigned(at)] == _TAB):
        at += 1
    return at


@helper
def _string_end(data: bytes, at: int, end: int) -> tuple[int, bool]:
    """The place after the string that opens here; and whether it has only plain characters."""
    at, is_plain = at + 1, True
    while at < end and at + MASK_BYTES <= len(data):  # up to the first byte that is not plain
        odd = bytes_equal(data, at, _QUOTE) | bytes_equal(data, at, _BACKSLASH)
        odd |= bytes_below(data, at, _BLANK)
        at += lowest(odd)
        if odd:
            break
    while at < end and data[at] != _QUOTE:
        is_plain &= data[at] >= _BLANK
        if data[at] == _BACKSLASH:
            at, is_plain = at + 1, False
        at += 1
    return min(at + 1, end), is_plain


@helper
def _is_null(data: bytes, at: int, end: int) -> bool:
    is_null = at + len(_NULL) <= end
    for k in range(len(_NULL)):
        is_null = is_null and data[at + k] == _NULL[k]
    return is_null


@helper
def _read_list(data: bytes, end: int, member: np.void, items: np.ndarray) -> bool:
    """Whether the value is a list of only strings and nulls. If so, its items are noted."""
    at, n = member["start"], member["first_item"]
    if at == end or data[at] != _OPEN:
        return False
    at = _skip(data, at + 1, end)
    has_more = at < end and data[at] != _CLOSE
    while has_more:
        if at < end and data[at] == _QUOTE:
            stop, is_plain = _string_end(data, at, end)
            items[0, n], items[1, n], items[2, n] = at + 1, stop - 1, is_plain
        elif _is_null(data, at, end):
            stop, items[0, n], items[1, n], items[2, n] = at + len(_NULL), 0, 0, True
        else:
            return False
        at, n = _skip(data, stop, end), n + 1
        has_more = at < end and data[at] == _COMMA
        at = _skip(data, at + has_more, end)
    member["end"], member["n_items"] = at + 1, n - member["first_item"]
    return at < end and data[at] == _CLOSE


@helper
def _value_end(data: bytes, at: int, end: int) -> int:
    """Of any value: where the last thing before the next member ends."""
    depth, last = 0, at
    while at < end and (depth > 0 or data[at] != _COMMA and data[at] != _CLOSE | _CURLY):
        depth += (data[at] & ~_CURLY == _OPEN) - (data[at] & ~_CURLY == _CLOSE)
        last = _string_end(data, at, end)[0] if data[at] == _QUOTE else at + 1
        at = _skip(data, last, end)
    return last


@kernel
def find_members(
    data: bytes, starts: np.ndarray, ends: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """With the items, as (start, end or whether it is plain; item). A null ends at 0."""
    most = len(data) // 3 + len(starts)  # each takes two quotes and a mark
    members, items = np.empty(most, MEMBER), np.empty((3, most), np.int64)
    n = n_items = 0
    for line in range(len(starts)):
        end = ends[line]
        at = _skip(data, starts[line] + 1, end)
        while at < end and data[at] == _QUOTE:
            member, name_end = members[n], _string_end(data, at, end)[0]
            member["line"], member["name_start"], member["name_end"] = line, at, name_end
            start = _skip(data, min(_skip(data, name_end, end) + 1, end), end)
            member["start"], member["first_item"] = start, n_items
            if _read_list(data, end, member, items):
                n_items += member["n_items"]
            else:
                member["end"], member["n_items"] = _value_end(data, start, end), -1
            at, n = _skip(data, _skip(data, member["end"], end) + 1, end), n + 1
    return members[:n].copy(), items[:, :n_items]
