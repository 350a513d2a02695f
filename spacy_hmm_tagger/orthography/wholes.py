"""Tokens that are whole under any model: addresses, handles, emoticons, markup and names in code.

Each finder is given the place of a mark, and returns a token's span around it, or an empty span.
"""

import numpy as np

from ..compiled.jit import helper, int64
from .addresses import find_address, run_end
from .ascii import (
    ALPHANUMERIC,
    IS_LETTER,
    IS_NAME,
    Codes,
    ascii_at,
    ascii_set,
    packed,
    read_packed,
    skip,
)
from .characters import BIG, SMALL, character

_HANDLE = ascii_set(ALPHANUMERIC + "_")
_OPTION = ascii_set(ALPHANUMERIC + "_-", with_letters=False)
_PATH = ascii_set(ALPHANUMERIC + "._-~/\\")
_ATTRIBUTE = ascii_set(ALPHANUMERIC + "_:-", with_letters=False)
_BARE_VALUE = ascii_set(ALPHANUMERIC + "_:.%#-")
_DIGITS, _BLANKS = ascii_set("0123456789", False), ascii_set(" ", False)
_MAY_OPEN = ascii_set("\0\n ([{\"'`*<>|=", False)  # what may stand right before such a token
_NOSES, _MOUTHS = ascii_set("-'", False), ascii_set(")(dpo/|*", False)
_AT, _HASH, _PLUS, _STOP, _HYPHEN, _TILDE, _SLASH, _BACKSLASH, _UNDERSCORE = b"@#+.-~/\\_"
_LESS, _GREATER, _AMPERSAND, _SEMICOLON, _COLON, _EQUALS, _CARET = b"<>&;:=^"
_DOUBLE_QUOTE, _APOSTROPHE, _SMILE, _THREE, _LINE_FEED = b"\"')3\n"
_MAX_VALUE = 2000  # characters of an attribute
# The elements of HTML that break a line, by their first seven letters.
_BREAKING = np.array(
    [
        packed(name[:7])
        for name in """br hr p div li ul ol dl dt dd h1 h2 h3 h4 h5 h6 table tr td th blockquote
        pre title section article header footer""".split()
    ]
)


@helper
def _attribute_end(text: Codes, at: int, may_be_bare: bool) -> int:
    """Where a space and name="value" end; or `at`, as in "a <b and c> d"."""
    equals = skip(_ATTRIBUTE, text, at + 1)
    if not _BLANKS[ascii_at(text, at)] or equals == at + 1:
        return at
    if ascii_at(text, equals) != _EQUALS:
        return equals if may_be_bare else at
    quote = ascii_at(text, equals + 1)
    if quote != _DOUBLE_QUOTE and quote != _APOSTROPHE:
        return skip(_BARE_VALUE, text, equals + 1)
    for end in range(equals + 2, min(equals + _MAX_VALUE, len(text.codes))):
        if text.codes[end] == quote or text.codes[end] == _LINE_FEED or text.codes[end] == _LESS:
            return end + 1 if text.codes[end] == quote else at
    return at


@helper
def markup_end(text: Codes, i: int) -> int:
    """Of a tag such as <br />, or an entity such as &amp;, that starts at i; or else i."""
    if text.codes[i] == _AMPERSAND:
        name = i + 1 + (ascii_at(text, i + 1) == _HASH)
        end = skip(_OPTION, text, name)
        return end + 1 if 2 <= end - name <= 10 and ascii_at(text, end) == _SEMICOLON else i
    name = i + 1 + (ascii_at(text, i + 1) == _SLASH)
    if text.codes[i] != _LESS or not IS_LETTER[ascii_at(text, name)]:
        return i
    end, before = skip(_ATTRIBUTE, text, name), name
    while end > before:
        before, end = end, _attribute_end(text, end, before > name)
    end += _BLANKS[ascii_at(text, end)]
    end += ascii_at(text, end) == _SLASH
    return end + 1 if ascii_at(text, end) == _GREATER else i


@helper
def breaks_line(text: Codes, i: int) -> bool:
    """Of the tag that starts at i."""
    name = i + 1 + (ascii_at(text, i + 1) == _SLASH)
    own, found = read_packed(text, name, min(skip(_ATTRIBUTE, text, name) - name, 7)), False
    for other in _BREAKING:
        found |= own == other
    return found


@helper
def emoticon_end(text: Codes, i: int) -> int:
    """Of one such as :-) or <3 that starts at i; or else i."""
    eyes, second = text.codes[i], ascii_at(text, i + 1)
    is_free, end = not IS_NAME[ascii_at(text, i - 1)], i
    if eyes == _COLON or eyes == _SEMICOLON or eyes == _EQUALS:
        at = i + 1 + _NOSES[second]
        mouth = ascii_at(text, at)
        # Right after a word, only a smile is likelier than punctuation.
        if _MOUTHS[mouth] and (is_free or mouth == _SMILE and eyes == _COLON or at > i + 1):
            end = at + 1
            while ascii_at(text, end) == mouth and end < at + 8:
                end += 1
    elif eyes == _LESS and second == _THREE and is_free:
        end = i + 2 if not _DIGITS[ascii_at(text, i + 3)] else i
    elif (eyes == _CARET or eyes == _HYPHEN) and second == _UNDERSCORE:
        at = i + 2 + (ascii_at(text, i + 2) == _UNDERSCORE)
        end = at + 1 if ascii_at(text, at) == eyes else i
    following = ascii_at(text, end)
    return i if IS_NAME[following] or following == _SLASH else end


@helper
def _find_handle(text: Codes, i: int) -> tuple[int, int]:
    """@jane_doe and #day_one, but not #1."""
    end = skip(_HANDLE, text, i + 1)
    is_handle = not _HANDLE[ascii_at(text, i - 1)] and skip(_DIGITS, text, i + 1) < end
    return i, end if is_handle else i


@helper
def _find_language(text: Codes, i: int) -> tuple[int, int]:
    """C# and C++."""
    start, end = skip(IS_NAME, text, i - 1, -1) + 1, i
    if text.codes[i] == _HASH and start == i - 1:
        end = i + 1
    elif text.codes[i] == _PLUS == ascii_at(text, i + 1) and start < i:
        end = skip(_DIGITS, text, i + 2)
    following = ascii_at(text, end)
    is_name = end > i and IS_LETTER[ascii_at(text, start)]
    return (start, end) if is_name and not IS_NAME[following] and following != _PLUS else (i, i)


@helper
def _has_one_case(text: Codes, start: int, end: int) -> bool:
    n_capitals = n_small = 0
    for at in range(start, end):
        shape = character(text.characters, text.codes[at])["shape"]
        n_capitals, n_small = n_capitals + (shape == BIG), n_small + (shape == SMALL)
    return (n_capitals > 0) != (n_small > 0)


@helper
def _find_in_code(text: Codes, i: int) -> tuple[int, int]:
    """--force, .NET, ~/.cache/pip and C:\\Users."""
    mark, second = text.codes[i], ascii_at(text, i + 1)
    start = i - (mark == _COLON and second == _BACKSLASH and IS_LETTER[ascii_at(text, i - 1)])
    before = ascii_at(text, start - 1)
    if not _MAY_OPEN[before] and not (mark == _STOP and before == _SLASH):
        return i, i
    if mark == _HYPHEN:
        name = i + 1 + (second == _HYPHEN)
        end = run_end(_OPTION, text, name)
        is_option = IS_LETTER[ascii_at(text, name)] and (name > i + 1 or end == name + 1)
        is_option = (
            is_option and not IS_NAME[ascii_at(text, end)] and ascii_at(text, end) != _APOSTROPHE
        )
        return i, end if is_option and (end == name + 1 or _has_one_case(text, name, end)) else i
    end, n_slashes = run_end(_PATH, text, i + 1), int64(mark == _SLASH)
    for at in range(i + 1, end - 1):
        n_slashes += text.codes[at] == _SLASH or text.codes[at] == _BACKSLASH
    has_name = end > i + 2 and IS_NAME[ascii_at(text, end - 1 - (text.codes[end - 1] == _SLASH))]
    if mark == _STOP and IS_LETTER[second]:
        return i, end if has_name and _has_one_case(text, i, end) else i
    is_rooted = second == _SLASH and mark != _COLON or start < i or second == _STOP == mark
    is_path = n_slashes >= 1 and is_rooted or n_slashes >= 2 and mark == _SLASH
    return (start, end) if has_name and is_path else (i, i)


@helper
def find_whole(text: Codes, i: int, floor: int) -> tuple[int, int]:
    """Of whichever kind the mark at i belongs to. It starts no earlier than `floor`."""
    mark, start, end = text.codes[i], i, i
    if mark == _STOP or mark == _COLON or mark == _AT:
        start, end = find_address(text, i, floor)
    if start == end and (mark == _LESS or mark == _AMPERSAND):
        end = markup_end(text, i)
    if start == end:
        end = emoticon_end(text, i)
    if start == end and (mark == _AT or mark == _HASH):
        start, end = _find_handle(text, i)
    if start == end and (mark == _HASH or mark == _PLUS):
        start, end = _find_language(text, i)
    if start == end and (
        mark == _HYPHEN or mark == _STOP or mark == _TILDE or mark == _SLASH or mark == _COLON
    ):
        start, end = _find_in_code(text, i)
    return (start, end) if start >= floor else (i, i)
