"""What Unicode says about characters, as tables for kernels, and the normal form of a word."""

import unicodedata
from collections.abc import Callable
from functools import cache, wraps

import numpy as np

from ..compiled import cache as disk
from ..compiled.instructions import bytes_below
from ..compiled.jit import helper, int64, kernel
from .strings import Strings, join, text_of

TABLED = 0x20000  # beyond lie only ideographs, selectors, and private and unassigned code points

# A character's properties, as bits.
SPACE = 1
SEPARATOR = 2  # a tab or a line end
IRREGULAR = 4  # normalising may change it
SURROGATE = 8
LETTER = 16
VISIBLE = 32
COMBINING = 64  # it belongs to the character before it
NOT_LOWER_CASE = 128  # all but marks, and letters that are lower-case or have no case

_BYTE_ORDER_MARK, _LINE_FEED, _RETURN = 0xFEFF, ord("\n"), ord("\r")
# Soft hyphen, zero-width space, word joiner, byte order mark, and marks of writing direction.
_INVISIBLE = [0xAD, 0x200B, 0x2060, _BYTE_ORDER_MARK, 0x61C, 0x200E, 0x200F]
_INVISIBLE += [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]
# Latin ligatures; full-width digits and letters; the ellipsis.
_COMPATIBLE = [*range(0xFB00, 0xFB07), *range(0xFF10, 0xFF1A), *range(0xFF21, 0xFF3B)]
_COMPATIBLE += [*range(0xFF41, 0xFF5B), ord("…")]
_REPLACEMENTS = {
    **dict.fromkeys(_INVISIBLE, ""),
    **{code: unicodedata.normalize("NFKC", chr(code)) for code in _COMPATIBLE},
    **dict.fromkeys(map(ord, "’ʼ´"), "'"),
    **dict.fromkeys((0x2010, 0x2011, 0x2212), "-"),  # two hyphens, and the minus sign
}
_VOWEL_AND_FINAL_JAMO = slice(0x1160, 0x1200)  # they compose with what precedes, as marks do


def normalised_text(text: str) -> str:
    """Remove what never changes a word: decomposed accents, ligatures, invisible marks."""
    return unicodedata.normalize("NFC", text.translate(_REPLACEMENTS))


def normalised_word(word: str) -> str:
    return normalised_text(word) or word


def table_of_characters(build: Callable[[str], np.ndarray]) -> Callable[[], np.ndarray]:
    """Make a table of one byte for each character. It is kept on disk, for a quicker start."""

    @cache
    @wraps(build)
    def table() -> np.ndarray:
        name = disk.file_name(build, unicodedata.unidata_version)
        content = disk.fetch(name)
        if content is None:
            content = build("".join(map(chr, range(TABLED)))).astype(np.uint8)
            disk.store(name, content.tobytes())
        return content

    return table


@table_of_characters
def properties(characters: str) -> np.ndarray:
    categories = np.array(list(map(unicodedata.category, characters)))
    major = categories.astype("<U1")
    combining = major == "M"
    combining[_VOWEL_AND_FINAL_JAMO] = True
    irregular = np.array([normalised_text(c) != c for c in characters]) | combining
    spaces = np.array(list(map(str.isspace, characters)))
    visible = ~spaces
    visible[_INVISIBLE] = False
    is_plain = combining | np.isin(categories, ("Ll", "Lo", "Lm"))
    table = SPACE * spaces + IRREGULAR * irregular + SURROGATE * (categories == "Cs")
    table += LETTER * (major == "L") + VISIBLE * visible
    table += COMBINING * combining + NOT_LOWER_CASE * ~is_plain
    table[list(b"\t\n\r")] += SEPARATOR
    table[-1] = LETTER + VISIBLE
    return table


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


@helper
def look_up(table: np.ndarray, code: int) -> int:
    return int64(table[min(code, TABLED - 1)])


@helper
def _properties(data: bytes, at: int, end: int, table: np.ndarray) -> int:
    bits = 0
    while at < end:
        code, at = decode(data, at)
        bits |= look_up(table, code)
    return bits


@kernel
def _find_properties(
    data: bytes, starts: np.ndarray, ends: np.ndarray, table: np.ndarray
) -> np.ndarray:
    found = np.empty(len(starts), np.uint8)
    for i in range(len(starts)):
        found[i] = _properties(data, starts[i], ends[i], table)
    return found


def properties_of(strings: Strings) -> np.ndarray:
    """For each string, the properties that any of its characters has."""
    return strings.compute(lambda values: _find_properties(*values.spans, properties()))


@kernel
def _strip(
    data: bytes, starts: np.ndarray, ends: np.ndarray, table: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    new_starts, new_ends = np.empty(len(starts), np.int64), np.empty(len(starts), np.int64)
    for i in range(len(starts)):
        start, end = starts[i], ends[i]
        while start < end:
            code, following = decode(data, start)
            if not look_up(table, code) & SPACE and code != _BYTE_ORDER_MARK:
                break
            start = following
        while start < end:
            last = end - 1
            while data[last] & 0xC0 == 0x80:
                last -= 1
            if not look_up(table, decode(data, last)[0]) & SPACE:
                break
            end = last
        new_starts[i], new_ends[i] = start, end
    return new_starts, new_ends


def stripped(strings: Strings) -> Strings:
    """Without the spaces at either end, or a byte order mark in front."""
    return Strings(strings.data, *_strip(*strings.spans, properties()))


@kernel
def _split_at_spaces(data: bytes, table: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    starts, ends = np.empty(len(data) // 2 + 2, np.int64), np.empty(len(data) // 2 + 2, np.int64)
    at = n = 0
    inside = False
    while at < len(data):
        code, following = decode(data, at)
        opens_line = at == 0 or data[at - 1] == _LINE_FEED or data[at - 1] == _RETURN
        is_space = look_up(table, code) & SPACE != 0 or code == _BYTE_ORDER_MARK and opens_line
        if inside and is_space:
            ends[n] = at
            n += 1
        elif not inside:
            starts[n] = at
        inside, at = not is_space, following
    ends[n] = len(data)
    return starts[: n + inside], ends[: n + inside]


def split_at_spaces(data: bytes) -> Strings:
    """As `str.split` does. A byte order mark at the start of a line is a space too."""
    return Strings(data, *_split_at_spaces(data, properties()))


def line_ends(data: bytes) -> np.ndarray:
    """Where lines end, whether with LF, CR LF or CR."""
    array = np.frombuffer(data, np.uint8)
    is_end = array == _LINE_FEED
    if b"\r" in data:
        is_end |= (array == _RETURN) & ~np.append(is_end[1:], False)
    return np.flatnonzero(is_end)


@helper
def is_irregular(data: bytes, start: int, end: int, table: np.ndarray) -> bool:
    """Whether normalising may change a text."""
    size = end - start
    if size < 64 and start + 64 <= len(data):
        beyond_ascii = ~bytes_below(data, start, 0x80) & ~(-1 << size)
        if beyond_ascii == 0:
            return False
    return _properties(data, start, end, table) & IRREGULAR != 0


@kernel
def _irregular_rows(
    data: bytes, starts: np.ndarray, ends: np.ndarray, table: np.ndarray
) -> np.ndarray:
    rows, n = np.empty(len(starts), np.int64), 0
    for i in range(len(starts)):
        rows[n] = i
        n += is_irregular(data, starts[i], ends[i], table)
    return rows[:n]


def normalised(words: Strings) -> Strings:
    """`normalised_word` for a column. Python sees only the distinct words that may change."""
    if words.data.isascii():
        return words
    rows = _irregular_rows(*words.spans, properties())
    return words.replaced(rows, words.take(rows).map(normalised_word)) if len(rows) else words


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")


def recased(words: Strings, shifts: np.ndarray) -> Strings:
    """Add to each code point its shift. No word may hold a zero."""
    codes = code_points(text_of(join([words, "\0"]).data))
    changed = codes + shifts[np.minimum(codes, TABLED - 1)]
    return Strings.of(changed.tobytes().decode("utf-32-le", "surrogatepass").split("\0")[:-1])
