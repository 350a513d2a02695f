"""Keeps an abbreviation and its full stop together, though a treebank shows few of them."""

from typing import Any, NamedTuple

import numpy as np

from ..compiled.hashing import MISSING, find, hash_table, part_hash
from ..compiled.jit import helper, inlined
from ..data.strings import Strings
from ..imports import on_demand
from ..orthography.symbols import DIGIT, EDGE, LETTER, LOWER, SPACE, UPPER, is_alphanumeric
from .dictionary import Dictionary, entry_of, folded_keys_of
from .spacy_tokenizer import spacy_language
from .text import ASK, NO, YES, Text

# What an abbreviation says about the word after it. spaCy's are of the last kind.
BEFORE_NAME, BEFORE_NUMBER, OFTEN_LAST, OTHER = range(4)
# Of titles, references and measures, as papers in many languages have them.
_EVERYWHERE = {
    BEFORE_NAME: "dr drs prof mr mrs ms capt lt sgt maj hon av bd cf vs viz e.g i.e z.b",
    BEFORE_NUMBER: "fig figs eq eqs ref refs tab sec sect chap ch vol vols no nos nr pp p ed eds "
    "op est max min var hr",
    OFTEN_LAST: "etc jr sr inc ltd co corp lb lbs oz ft hrs mins",
    OTHER: "et_al suppl approx ca ibid cit resp incl esp dept univ avg sp spp st ave pvt mio mrd",
}
_STOP, _HYPHEN, _OPEN_SQUARE, _SLASH = b".-[/"
_MAX_LETTERS = 16
SHORT_WORD = 4  # letters, of a word that may be an abbreviation which no list has
_N_COMMONEST = 150
_LOOK_BACK = 300  # characters


def abbreviations_of(lang: str) -> Strings:
    """From spaCy's exceptions for a language. Training reads them, so that tagging need not."""
    listed: dict[str, Any] = {}
    if lang != "xx":
        language = on_demand("spacy").util.get_lang_class(spacy_language(lang))
        listed = language.Defaults.tokenizer_exceptions or {}
    whole = (text for text, tokens in listed.items() if len(tokens) == 1)
    return Strings.of(
        sorted({t[:-1].lower() for t in whole if t[-1] == "." and t[0].isalpha() and len(t) > 2})
    )


class Abbreviations(NamedTuple):
    lookup: np.ndarray  # hash table from the listed ones, without their stops, to their kinds
    least_common: float  # the count from which a word is one of the commonest


def build_abbreviations(listed: Strings, entries: np.ndarray) -> Abbreviations:
    counts = np.sort(entries["as_word"])[-min(_N_COMMONEST, len(entries) // 20 + 1) :]
    kinds = dict.fromkeys(listed.tolist(), OTHER)
    kinds |= {w.replace("_", " "): kind for kind, own in _EVERYWHERE.items() for w in own.split()}
    lookup = hash_table(folded_keys_of(Strings.of(list(kinds))), np.array(list(kinds.values())))
    return Abbreviations(lookup, float(max(counts.min(initial=np.inf), 3)))


@helper
def is_common_word(
    text: Text, dictionary: Dictionary, known: Abbreviations, start: int, end: int
) -> bool:
    """Whether it is a word such as "he", whose capital can only open a sentence."""
    entry = entry_of(dictionary, part_hash(text.hashes, start, end))
    is_name = 0 < 3 * entry["in_lower_case"] < entry["as_token"]
    is_name |= end - start < 2 and text.symbols[end] != SPACE  # an initial
    is_name |= text.symbols[start + 1] == UPPER
    return entry["as_word"] >= known.least_common and not is_name


@helper
def _is_letter(symbol: int) -> bool:
    return LOWER <= symbol <= LETTER


@helper
def _word_before(text: Text, stop: int) -> tuple[int, bool]:
    """Where the letters and stops before a stop start, and whether they are such as in "z.B."."""
    start, run, longest = stop, 0, 0
    while stop - start < _MAX_LETTERS:
        if _is_letter(text.symbols[start - 1]):
            run += 1
        elif text.folded[start - 1] == _STOP and run and _is_letter(text.symbols[start - 2]):
            run = 0
        else:
            break
        start, longest = start - 1, max(longest, run)
    return start, longest <= 2 and stop - start > longest


@helper
def kind_of(text: Text, known: Abbreviations, start: int, stop: int) -> int:
    """MISSING, if it is not listed."""
    return find(known.lookup, part_hash(text.hashes, start, stop))


@helper
def is_abbreviation(text: Text, known: Abbreviations, start: int, stop: int) -> bool:
    return kind_of(text, known, start, stop) != MISSING


@helper
def _uses_capitals(text: Text, at: int) -> bool:
    """Whether a word before this place in its paragraph has a capital."""
    for i in range(at - 1, max(at - _LOOK_BACK, 0), -1):
        if text.symbols[i] == UPPER or text.symbols[i] == EDGE:
            return text.symbols[i] == UPPER
    return False


@helper
def follows_number(text: Text, start: int) -> bool:
    """As a unit does, which may well end its sentence: "5 min."."""
    return text.symbols[start - 1] == SPACE and text.symbols[start - 2] == DIGIT


@helper
def is_usually_lower(text: Text, dictionary: Dictionary, start: int, end: int) -> bool:
    entry = entry_of(dictionary, part_hash(text.hashes, start, end))
    return 2 * entry["in_lower_case"] > entry["as_token"]


@helper
def _settle_stop(text: Text, dictionary: Dictionary, known: Abbreviations, stop: int) -> None:
    """Of a full stop right after a letter, with no letter, digit or stop after it."""
    start, is_dotted = _word_before(text, stop)
    is_own_word = not is_alphanumeric(text.symbols[start - 1]) and text.forced[start] != NO
    if is_dotted and text.symbols[start - 1] == DIGIT:  # as in "11p.m."
        is_own_word, text.forced[start] = True, YES
    bare = entry_of(dictionary, part_hash(text.hashes, start, stop))["as_token"]
    whole = entry_of(dictionary, part_hash(text.hashes, start, stop + 1))["as_token"]
    is_phrase = text.symbols[start - 1] == SPACE and is_abbreviation(text, known, start - 3, stop)
    is_phrase = is_phrase and not is_alphanumeric(text.symbols[start - 4])
    is_listed = is_own_word and (
        is_dotted or is_phrase or is_abbreviation(text, known, start, stop)
    )
    # The treebank has it as an ordinary word, or cuts off its stop.
    is_word = bare > 2 + 3 * whole and not is_phrase
    is_dotted = is_dotted and is_own_word and not is_word
    for inner in range(start + 1, stop if is_dotted else 0):
        text.forced[inner] = NO

    first = end = stop + 1 + (text.symbols[stop + 1] == SPACE)
    following, kind = text.symbols[first], kind_of(text, known, start, stop)
    while _is_letter(text.symbols[end]) and end - first < _MAX_LETTERS:
        end += 1
    if following == EDGE:
        is_whole = is_listed and not is_word and (is_dotted or text.symbols[start - 1] == EDGE)
        text.forced[stop] = NO if is_whole else YES
    elif following == UPPER and kind == BEFORE_NAME and is_listed:
        is_whole = not is_word or text.symbols[start] == UPPER and whole > 0
    elif following == UPPER and kind == BEFORE_NUMBER and text.symbols[start] == LOWER:
        is_whole, text.forced[stop] = False, YES  # as in "Open a tab. Click it."
    elif following == UPPER and is_common_word(text, dictionary, known, first, end):
        is_whole = is_dotted or is_listed and bare == 0
    elif following == UPPER and is_listed and follows_number(text, start):
        is_whole = not is_word and not is_usually_lower(text, dictionary, first, end)
        text.forced[stop] = YES
    elif is_listed:
        is_common = is_common_word(text, dictionary, known, start, stop) and not whole
        is_reference = following == DIGIT and (not is_common or text.symbols[start] == UPPER)
        is_whole = not is_word or is_reference
    else:
        is_short = is_own_word and bare == 0 and stop - start <= SHORT_WORD
        goes_on = following == LOWER or following == DIGIT and text.symbols[start] == LOWER
        is_whole = is_short and goes_on and _uses_capitals(text, start)
    is_plain_word = stop - start > 2 * SHORT_WORD or bare > 2 and stop - start > 1
    is_plain_word |= (
        text.folded[start - 1] == _SLASH or first == stop + 1 and text.forced[first] == YES
    )
    is_in_code = text.folded[start - 1] == _SLASH or first == stop + 1 and text.forced[first] == YES
    if is_whole:
        text.forced[stop], text.forced[first] = NO, YES
    elif not is_listed and (is_plain_word and whole == 0 or is_in_code):
        text.forced[stop] = YES


@helper
def _keep_file_ending(text: Text, dictionary: Dictionary, known: Abbreviations, stop: int) -> None:
    """As in "main.py", where a space is not merely missing as in "done.then"."""
    end = stop + 1
    while text.symbols[end] == LOWER:
        end += 1
    entry = entry_of(dictionary, part_hash(text.hashes, stop + 1, end))
    if 1 < end - stop - 1 <= SHORT_WORD and entry["as_word"] < known.least_common / 4:
        text.forced[stop] = text.forced[stop + 1] = NO


@inlined
def settle_stops(text: Text, dictionary: Dictionary, known: Abbreviations) -> None:
    """Force the gaps before those full stops that need no classifier."""
    for i in text.marks:
        if text.folded[i] == _STOP and text.forced[i] == ASK and text.folded[i + 1] != _STOP:
            if text.folded[i + 1] == _OPEN_SQUARE:  # a note's mark
                text.forced[i + 1] = text.forced[i + 2] = YES
            goes_on = is_alphanumeric(text.symbols[i + 1 + (text.folded[i + 1] == _HYPHEN)])
            if _is_letter(text.symbols[i - 1]) and not goes_on:
                _settle_stop(text, dictionary, known, i)
            elif _is_letter(text.symbols[i - 1]) and text.symbols[i + 1] == LOWER:
                _keep_file_ending(text, dictionary, known, i)
            elif text.symbols[i - 1] == DIGIT and text.symbols[i + 1] == EDGE:
                text.forced[i] = YES
