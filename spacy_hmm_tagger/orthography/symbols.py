"""Symbols: the classes of characters that decisions go by."""

import string
import unicodedata

import numpy as np

from ..compiled.jit import helper

# EDGE stands between paragraphs. The next six are letters.
(EDGE, SPACE, LOWER, UPPER, LETTER, KATAKANA, HIRAGANA, UNSPACED, IDEOGRAPH, DIGIT) = range(10)
(OPENING, CLOSING, QUOTE, DASH, TERMINAL, PUNCTUATION, CURRENCY, MATH, PICTURE) = range(10, 19)
MARK = 19  # only in the table; in a text, a mark has the symbol of the character before it
# For sentences, what ends a token: "Mr.", and a quote or bracket that follows a terminal mark.
ABBREVIATION, CLOSED_TERMINAL = 20, 21

# Each ASCII mark is a symbol of its own. Some are another between digits, and a third in a word.
_FIRST_ASCII = 22
_CONNECTORS = ".,:'-_/&"
_MARKS = _CONNECTORS + "".join(c for c in string.punctuation if c not in _CONNECTORS)
FIRST_CONNECTOR, N_CONNECTORS = _FIRST_ASCII, len(_CONNECTORS)
IN_NUMBER = len(_MARKS)  # what is added to a connector's symbol
IN_WORD = IN_NUMBER + N_CONNECTORS
N_SYMBOLS = _FIRST_ASCII + IN_WORD + N_CONNECTORS

TERMINALS = ".!?。！？｡؟۔।॥።፧։။។‼⁇⁈⁉‽"
_BY_CATEGORY = {
    **{"Ll": LOWER, "Lu": UPPER, "Lt": UPPER, "Lo": LETTER, "Lm": LETTER},
    **{"Nd": DIGIT, "Nl": DIGIT, "No": DIGIT, "Sc": CURRENCY, "Sm": MATH},
    **{"Ps": OPENING, "Pe": CLOSING, "Pi": QUOTE, "Pf": QUOTE, "Pd": DASH},
    **{"Po": PUNCTUATION, "Pc": PUNCTUATION, "Cc": SPACE},
}
_SCRIPTS = (  # whose words have no spaces between them
    (0x0E00, 0x0F00, UNSPACED),  # Thai, Lao
    (0x1000, 0x10A0, UNSPACED),  # Myanmar
    (0x1780, 0x1800, UNSPACED),  # Khmer
    (0x3040, 0x30A0, HIRAGANA),
    (0x30A0, 0x3100, KATAKANA),
    (0x3400, 0xA000, IDEOGRAPH),
    (0xF900, 0xFB00, IDEOGRAPH),
)
_JOINERS, _SKIN_TONES = slice(0x200C, 0x200E), slice(0x1F3FB, 0x1F400)


@helper
def is_alphanumeric(symbol: int) -> bool:
    return LOWER <= symbol <= DIGIT


def symbol_of(mark: str) -> int:
    return _FIRST_ASCII + _MARKS.index(mark)


def _category(character: str) -> int:
    return _BY_CATEGORY.get(unicodedata.category(character), PICTURE)


def symbols_of(characters: str, is_combining: np.ndarray) -> np.ndarray:
    """For all the code points from 0 on."""
    table = np.array([SPACE if c.isspace() else _category(c) for c in characters])
    for first, stop, symbol in _SCRIPTS:
        table[first:stop][table[first:stop] == LETTER] = symbol
    table[is_combining] = table[_JOINERS] = table[_SKIN_TONES] = MARK
    table[list(map(ord, TERMINALS))] = TERMINAL
    table[list(map(ord, _MARKS))] = list(map(symbol_of, _MARKS))
    table[-1] = IDEOGRAPH
    return table


def marked(*symbols: int, marks: str = "", shift: int = 0) -> np.ndarray:
    return np.isin(np.arange(N_SYMBOLS), [*symbols, *(symbol_of(mark) + shift for mark in marks)])


COMMA, COLON = symbol_of(","), symbol_of(":")
IS_TERMINAL = marked(TERMINAL, marks=".!?")
IS_CLOSER = marked(CLOSING, QUOTE, marks=")]}\"'")
IS_OPENER = marked(OPENING, marks="([{")


def categories() -> np.ndarray:
    """By symbol: its Unicode category. That matters for the ASCII marks."""
    grouped = np.arange(N_SYMBOLS)
    grouped[_FIRST_ASCII : _FIRST_ASCII + len(_MARKS)] = list(map(_category, _MARKS))
    grouped[IS_TERMINAL] = TERMINAL
    return grouped
