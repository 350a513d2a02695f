"""What Unicode says about each character, as one table for the kernels."""

import unicodedata
from functools import cache

import numpy as np

from ..compiled.jit import helper, kernel, unsigned
from ..compiled.snapshots import kept
from ..data.strings import Strings
from .symbols import symbols_of
from .utf8 import code_points, decode

TABLED = 0x20000  # beyond lie only ideographs, selectors, and private and unassigned code points
CHARACTER = np.dtype(
    [
        ("fold", "i4"),  # what case folding adds to the code point
        ("properties", "u1"),
        ("shape", "u1"),
        ("sign", "u1"),
        ("symbol", "u1"),  # by which text is split
    ]
)

# Its properties, as bits.
WHITESPACE = 1
SEPARATOR = 2  # a tab or a line end
IRREGULAR = 4  # normalising may change it
SURROGATE = 8
ALPHABETIC = 16
VISIBLE = 32
COMBINING = 64  # it belongs to the character before it
NOT_LOWER_CASE = 128  # all but marks, and letters that are lower-case or have no case

# Its part in a word's shape.
NO_LETTER, SMALL, BIG, NUMERAL, CASELESS_LETTER = range(5)

# The kind of sign that it is, and that a word of such characters is.
NO_SIGN, CURRENCY_SIGN, SYMBOL_SIGN, DASH_SIGN, OPENING_SIGN, CLOSING_SIGN = range(6)
PUNCTUATION_SIGN, ADDRESS, N_SIGNS = range(6, 9)
ANY_SIGN = N_SIGNS  # it goes with any other, as a skin tone or U+FE0F does

_SIGNS = {
    **{"Sc": CURRENCY_SIGN, "So": SYMBOL_SIGN, "Sm": SYMBOL_SIGN, "Pd": DASH_SIGN},
    **{
        "Ps": OPENING_SIGN,
        "Pe": CLOSING_SIGN,
        **dict.fromkeys(("Po", "Pi", "Pf", "Pc"), PUNCTUATION_SIGN),
    },
    **dict.fromkeys(("Sk", "Mn", "Me", "Cf"), ANY_SIGN),
}
# Upper case merges these letters; the quotation marks differ only in looks.
_FOLDS = {"ı": "i", "ς": "σ", "“": '"', "”": '"', "„": '"', "‘": "'"}

BYTE_ORDER_MARK = 0xFEFF
# Soft hyphen, zero-width space, word joiner, byte order mark, and marks of writing direction.
_INVISIBLE = [0xAD, 0x200B, 0x2060, BYTE_ORDER_MARK, 0x61C, 0x200E, 0x200F]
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


def _properties_of_each(characters: str, categories: np.ndarray) -> np.ndarray:
    major = categories.astype("<U1")
    combining = major == "M"
    combining[_VOWEL_AND_FINAL_JAMO] = True
    irregular = np.array([normalised_text(c) != c for c in characters]) | combining
    spaces = np.array(list(map(str.isspace, characters)))
    visible = ~spaces
    visible[_INVISIBLE] = False
    is_plain = combining | np.isin(categories, ("Ll", "Lo", "Lm"))
    bits = WHITESPACE * spaces + IRREGULAR * irregular + SURROGATE * (categories == "Cs")
    bits += ALPHABETIC * (major == "L") + VISIBLE * visible
    bits += COMBINING * combining + NOT_LOWER_CASE * ~is_plain
    bits[list(b"\t\n\r")] += SEPARATOR
    bits[-1] = ALPHABETIC + VISIBLE
    return bits


@kept
def _build_character_table() -> np.ndarray:
    characters, table = "".join(map(chr, range(TABLED))), np.zeros(TABLED, CHARACTER)
    codes, categories = code_points(characters), list(map(unicodedata.category, characters))
    table["properties"] = _properties_of_each(characters, np.array(categories))
    table["symbol"] = symbols_of(characters, table["properties"] & COMBINING > 0)

    folded = code_points(characters.replace("İ", "i").lower()).copy()  # İ alone would become two
    tests = [
        test(codes.view("<U1")) for test in (np.char.islower, np.char.isdigit, np.char.isalpha)
    ]
    table["shape"] = np.select([folded != codes, *tests], [BIG, SMALL, NUMERAL, CASELESS_LETTER])
    table["shape"][-1] = CASELESS_LETTER
    folded[list(map(ord, _FOLDS))] = list(map(ord, _FOLDS.values()))
    table["fold"] = folded - codes

    table["sign"] = [_SIGNS.get(category, NO_SIGN) for category in categories]
    table["sign"][list(b"<>|`")] = PUNCTUATION_SIGN  # typists use them as brackets and rules
    table["sign"][0x1F900:0x1FB00] = SYMBOL_SIGN  # emoji that are newer than this Python's Unicode
    return table


@cache
def character_table() -> np.ndarray:
    """CHARACTER by code point. The last stands for all higher ones."""
    return _build_character_table(unicodedata.unidata_version)


@helper
def character(characters: np.ndarray, code: int) -> np.void:
    return characters[unsigned(min(code, TABLED - 1))]


@helper
def properties_in(data: bytes, at: int, end: int, table: np.ndarray) -> int:
    bits = 0
    while at < end:
        code, at = decode(data, at)
        bits |= character(table, code)["properties"]
    return bits


@kernel
def _find_properties(
    data: bytes, starts: np.ndarray, ends: np.ndarray, table: np.ndarray
) -> np.ndarray:
    found = np.empty(len(starts), np.uint8)
    for i in range(len(starts)):
        found[i] = properties_in(data, starts[i], ends[i], table)
    return found


def properties_of(strings: Strings) -> np.ndarray:
    """For each string, the properties that any of its characters has."""
    return strings.compute(lambda values: _find_properties(*values.spans, character_table()))


def with_separators(strings: Strings) -> np.ndarray:
    """Which strings have a tab or a line end."""
    if not any(separator in strings.data for separator in b"\t\n\r"):  # a far quicker search
        return np.zeros(len(strings), bool)
    return properties_of(strings) & SEPARATOR > 0
