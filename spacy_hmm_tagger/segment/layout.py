"""From decisions about clean characters to a batch of words in the user's own characters."""

from collections.abc import Sequence

import numpy as np

from ..compiled.jit import helper, inlined, int64, unsigned
from ..data.arrays import owners_of, spans
from ..data.batch import DOCUMENT, SENTENCE, Batch, Multiwords, Texts
from ..data.strings import Strings, join
from ..orthography.spaces import line_ends
from .characters import BLANK, EDGE_CODE, ENDS_LINE, Characters
from .context import Tokens
from .dictionary import NO_RULE
from .multiwords import Expander, place_in
from .openings import INSIDE
from .parameters import Rule

# What a kernel has found, in bytes of the texts. A plain tuple is handed to Python sooner.
Layout = tuple[
    np.ndarray,  # (start or end, word); one that does not spell its token has a part of that here
    np.ndarray,  # by word: whether a space follows
    np.ndarray,  # (first word or opening, sentence), and then the number of words
    np.ndarray,  # by text: its first sentence
    np.ndarray,  # (first word, stop, start, end or rule; multiword token)
    bool,  # whether a token has a space inside
    bool,  # whether the words of some multiword token do not spell it
]
HAS_SPACES, _RULE = 5, 4  # places in it, and in its multiword tokens


@helper
def _splits_a_character(
    characters: Characters, expander: Expander, rule: int, start: int, end: int
) -> bool:
    """Whether a rule would cut through what the user wrote as one character, or leave no stem."""
    first = expander.rules[rule]["first_word"]
    for word in expander.words[first : first + expander.rules[rule]["n_words"]]:
        at = place_in(start, end, word["start"])
        if start < at < end and characters.starts[at] == characters.starts[at - 1]:
            return True
        if not word["has_text"] and at >= place_in(start, end, word["end"]):
            return True
    return False


@helper
def drop_unfit_rules(
    characters: Characters,
    tokens: Tokens,
    rules: np.ndarray,
    expander: Expander,
    spelled_only: bool,
) -> None:
    for token in range(len(rules)):
        start, end, rule = tokens.starts[token], tokens.ends[token], rules[token]
        if rule != NO_RULE:
            is_unwanted = spelled_only and not expander.rules[rule]["is_spelled"]
            if is_unwanted or _splits_a_character(characters, expander, rule, start, end):
                rules[token] = NO_RULE


@helper
def _put_word(characters: Characters, start: int, end: int, words: np.ndarray, n: int) -> int:
    word, first = unsigned(n), characters.starts[unsigned(start)]
    words[0, word] = first
    words[1, word] = characters.ends[unsigned(end - 1)] if end > start else first
    return n + 1


@inlined
def lay_out(
    characters: Characters,
    tokens: Tokens,
    rules: np.ndarray,
    openings: np.ndarray,
    expander: Expander,
    first_opening: int,
) -> Layout:
    """`rules` and `openings` are by token."""
    n_words = n_sentences = n_multiwords = n_blanks = 0
    for token in range(len(rules)):
        n_words += 1 if rules[token] == NO_RULE else expander.rules[rules[token]]["n_words"]
        n_sentences += openings[token] != INSIDE
        n_multiwords += rules[token] != NO_RULE
    for at in range(len(characters.codes)):
        n_blanks += characters.codes[at] == BLANK
    words, spaces = np.empty((2, n_words), np.int64), np.zeros(n_words, np.bool_)
    sentences, records = (
        np.empty((2, n_sentences + 1), np.int64),
        np.empty_like(characters.text_starts),
    )
    multiwords, has_unspelled = np.empty((5, n_multiwords), np.int64), False

    n = sentence = multiword = text = 0
    for token in range(len(rules)):
        start, end, rule = tokens.starts[token], tokens.ends[token], rules[token]
        if openings[token] != INSIDE:
            # The edge before a line, unlike that before a paragraph, is marked so.
            opening = (
                SENTENCE if characters.ends[start - 1] == ENDS_LINE else int64(openings[token])
            )
            while characters.text_starts[text] <= start:
                records[text], opening = sentence, DOCUMENT if text else first_opening
                text += 1
            sentences[0, sentence], sentences[1, sentence] = n, opening
            sentence += 1
        if rule == NO_RULE:
            n = _put_word(characters, start, end, words, n)
        else:
            first, size = expander.rules[rule]["first_word"], expander.rules[rule]["n_words"]
            multiwords[0, multiword], multiwords[1, multiword] = n, n + size
            multiwords[2, multiword], multiwords[3, multiword] = (
                characters.starts[start],
                characters.ends[end - 1],
            )
            multiwords[_RULE, multiword], multiword = rule, multiword + 1
            has_unspelled |= not expander.rules[rule]["is_spelled"]
            for word in expander.words[first : first + size]:
                own_start, own_end = (
                    place_in(start, end, word["start"]),
                    place_in(start, end, word["end"]),
                )
                n = _put_word(characters, own_start, own_end, words, n)
        following = characters.codes[unsigned(end)]
        spaces[unsigned(n - 1)], n_blanks = (
            (following == BLANK) | (following == EDGE_CODE),
            n_blanks - (following == BLANK),
        )
    sentences[0, sentence] = n
    for rest in range(text, len(records)):
        records[rest] = sentence
    return words, spaces, sentences, records, multiwords, n_blanks > 0, has_unspelled


def _fixed_text(token: str, text: str, is_first: bool) -> str:
    """A rule's own text, in the letter case of the token: "Du" is "De", "le"."""
    if token.isupper() and len(token) > 1:
        return text.upper()
    return text[:1].upper() + text[1:] if is_first and token[:1].isupper() else text


def _with_fixed_texts(
    words: Strings, multiwords: Multiwords, numbers: np.ndarray, rules: Sequence[Rule]
) -> Strings:
    """Complete the words of multiword tokens that do not spell them. `numbers` are their rules."""
    firsts, stops, forms = multiwords
    distinct, codes = forms.factorized()
    pairs, pair_of = np.unique(codes * len(rules) + numbers, return_inverse=True)
    tokens = distinct.tolist()
    befores: list[str] = []
    afters, starts = [], []
    for code, number in zip(*np.divmod(pairs, len(rules)), strict=True):
        starts.append(len(befores))
        for k, word in enumerate(rules[number].words):
            befores.append(_fixed_text(tokens[code], word.before, k == 0))
            afters.append(_fixed_text(tokens[code], word.after, False))
    owners = owners_of(stops - firsts)
    places = np.arange(len(owners)) - np.append(0, np.cumsum(stops - firsts))[owners]
    rows, texts = firsts[owners] + places, np.array(starts)[pair_of][owners] + places
    parts = [Strings.of(befores).take(texts), words.take(rows), Strings.of(afters).take(texts)]
    return words.replaced(rows, join(parts))


def _lines(raw: Texts, word_starts: np.ndarray, record_words: np.ndarray) -> np.ndarray:
    if raw.lines is not None:
        return np.repeat(raw.lines, np.diff(record_words))
    line_starts = np.concatenate(
        [[0], word_starts.searchsorted(line_ends(raw.strings.data)), [len(word_starts)]]
    )
    return np.repeat(raw.first_line + np.arange(len(line_starts) - 1), np.diff(line_starts))


def _spell_out(
    batch: Batch, numbers: np.ndarray, expander: Expander, rules: Sequence[Rule]
) -> None:
    """Give words such as "de", "le" their texts, and the place of their token."""
    chosen = np.flatnonzero(~expander.rules["is_spelled"][numbers])
    firsts, stops, forms = batch.multiwords
    unspelled = Multiwords(firsts[chosen], stops[chosen], forms.take(chosen))
    (data, starts, ends), sizes = batch.words.spans, unspelled.stops - unspelled.firsts
    batch.words = _with_fixed_texts(batch.words, unspelled, numbers[chosen], rules)
    rows, starts, ends = spans(unspelled.firsts, sizes), starts.copy(), ends.copy()
    starts[rows], ends[rows] = forms.starts[chosen].repeat(sizes), forms.ends[chosen].repeat(sizes)
    batch.places = Strings(data, starts, ends)


def batch_of(raw: Texts, layout: Layout, expander: Expander, rules: Sequence[Rule]) -> Batch:
    spans, spaces, sentences, records, found, _, has_unspelled = layout
    data = raw.strings.data
    batch = Batch(Strings(data, spans[0], spans[1]), sentences[0])
    batch.places, batch.spaces, batch.openings = batch.words, spaces, sentences[1, :-1]
    batch.record_starts, batch.texts, batch.origin = records, raw, raw.origin
    if raw.lines is not None or raw.first_line:
        batch.lines = _lines(raw, spans[0], batch.sentence_starts[records])
    if found.size:
        batch.multiwords = Multiwords(found[0], found[1], Strings(data, found[2], found[3]))
    if has_unspelled:
        _spell_out(batch, found[_RULE], expander, rules)
    return batch
