"""Symbols: the classes of characters that decisions go by, and what to do without evidence."""

import string
import unicodedata
from functools import cache

import numpy as np

from ..data.characters import COMBINING, properties, table_of_characters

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

_TERMINALS = "。！？｡؟۔।॥።፧։။។‼⁇⁈⁉‽"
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


def symbol_of(mark: str) -> int:
    return _FIRST_ASCII + _MARKS.index(mark)


def _category(character: str) -> int:
    return _BY_CATEGORY.get(unicodedata.category(character), PICTURE)


@table_of_characters
def symbol_table(characters: str) -> np.ndarray:
    table = np.array([SPACE if c.isspace() else _category(c) for c in characters])
    for first, stop, symbol in _SCRIPTS:
        table[first:stop][table[first:stop] == LETTER] = symbol
    table[properties() & COMBINING > 0] = table[_JOINERS] = table[_SKIN_TONES] = MARK
    table[list(map(ord, _TERMINALS))] = TERMINAL
    table[list(map(ord, _MARKS))] = list(map(symbol_of, _MARKS))
    table[-1] = IDEOGRAPH
    return table


def _marked(*symbols: int, marks: str = "", shift: int = 0) -> np.ndarray:
    return np.isin(np.arange(N_SYMBOLS), [*symbols, *(symbol_of(mark) + shift for mark in marks)])


IS_TERMINAL = _marked(TERMINAL, marks=".!?")
IS_CLOSER = _marked(CLOSING, QUOTE, marks=")]}\"'")
IS_OPENER = _marked(OPENING, marks="([{")


@cache
def groups() -> np.ndarray:
    """By symbol: its Unicode category, whose evidence stands in where the symbol has none."""
    grouped = np.arange(N_SYMBOLS)
    grouped[_FIRST_ASCII : _FIRST_ASCII + len(_MARKS)] = list(map(_category, _MARKS))
    grouped[IS_TERMINAL] = TERMINAL
    grouped[_marked(marks=",;:")] = symbol_of(",")  # "25%" says nothing about "25,"
    return grouped


@cache
def token_prior() -> np.ndarray:
    """Whether a token ends, by (a space stands between, left symbol, right symbol)."""
    joins = _marked(LOWER, UPPER, LETTER, DIGIT)
    joins |= _marked(marks=".,:", shift=IN_NUMBER) | _marked(marks=".'_&", shift=IN_WORD)
    ends = ~np.outer(joins, joins)
    repeats = np.flatnonzero(_marked(KATAKANA, HIRAGANA, UNSPACED, marks=".-!?*=_~"))
    ends[repeats, repeats] = False
    return np.stack([ends, np.ones_like(ends)])


@cache
def sentence_prior() -> np.ndarray:
    """Whether a sentence ends, by (a space stands between, left symbol, right symbol)."""
    continues = IS_TERMINAL | _marked(CLOSING, marks=")]},;:")
    spaced = np.outer(IS_TERMINAL | _marked(CLOSED_TERMINAL), ~continues)
    unspaced = np.outer(_marked(TERMINAL), ~continues & ~IS_CLOSER)
    unspaced[CLOSED_TERMINAL, [IDEOGRAPH, HIRAGANA, KATAKANA]] = True
    return np.stack([unspaced, spaced])
