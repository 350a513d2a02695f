"""From decisions about clean characters to a batch of words in the user's own characters."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..compiled.jit import helper, kernel
from ..data.arrays import owners_of, spans
from ..data.batch import DOCUMENT, SENTENCE, Batch, Multiwords, Texts
from ..data.strings import Strings, join
from ..orthography.spaces import line_ends
from .characters import BLANK, EDGE_CODE, ENDS_LINE, Characters
from .context import Tokens
from .dictionary import NO_RULE, Dictionary
from .hyphens import rejoined
from .multiwords import Expander, place_in
from .openings import INSIDE
from .parameters import Rule


class Words(NamedTuple):
    """Each word's bytes in the text. One that does not spell its token has a part of that here."""

    starts: np.ndarray
    ends: np.ndarray
    token_starts: np.ndarray  # by token: its first word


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


@kernel
def find_words(
    characters: Characters,
    tokens: Tokens,
    rules: np.ndarray,
    expander: Expander,
    spelled_only: bool,
) -> Words:
    """A rule that does not fit its token is taken out of `rules`."""
    token_starts = np.empty(len(rules) + 1, np.int64)
    n = token_starts[0] = 0
    for token in range(len(rules)):
        start, end, rule = tokens.starts[token], tokens.ends[token], rules[token]
        if rule != NO_RULE:
            is_unwanted = spelled_only and not expander.rules[rule]["is_spelled"]
            if is_unwanted or _splits_a_character(characters, expander, rule, start, end):
                rule = rules[token] = NO_RULE
        n += 1 if rule == NO_RULE else expander.rules[rule]["n_words"]
        token_starts[token + 1] = n
    words = Words(np.empty(n, np.int64), np.empty(n, np.int64), token_starts)
    for token in range(len(rules)):
        for n in range(token_starts[token], token_starts[token + 1]):
            start, end = tokens.starts[token], tokens.ends[token]
            if rules[token] != NO_RULE:
                word = expander.words[
                    expander.rules[rules[token]]["first_word"] + n - token_starts[token]
                ]
                start, end = place_in(start, end, word["start"]), place_in(start, end, word["end"])
            words.starts[n] = characters.starts[start]
            words.ends[n] = characters.ends[end - 1] if end > start else words.starts[n]
    return words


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


def _lines(
    raw: Texts, texts: Strings, word_starts: np.ndarray, record_words: np.ndarray
) -> np.ndarray | None:
    if raw.lines is not None:
        return np.repeat(raw.lines, np.diff(record_words))
    if not raw.first_line:
        return None
    line_starts = np.concatenate(
        [[0], word_starts.searchsorted(line_ends(texts.data)), [len(word_starts)]]
    )
    return np.repeat(raw.first_line + np.arange(len(line_starts) - 1), np.diff(line_starts))


class Layout(NamedTuple):
    """All that was decided about some texts."""

    texts: Strings
    characters: Characters
    tokens: Tokens
    rules: np.ndarray  # by token
    words: Words
    has_parted_words: bool

    def batch(
        self,
        raw: Texts,
        openings: np.ndarray,
        expander: Expander,
        rules: Sequence[Rule],
        dictionary: Dictionary,
    ) -> Batch:
        """`openings` is by token."""
        data, characters, tokens = self.texts.data, self.characters, self.tokens
        token_starts = self.words.token_starts
        starts, ends = self.words.starts, self.words.ends
        words = Strings(data, starts, ends)
        following = characters.codes[tokens.ends]
        spaces = np.zeros(len(words), bool)
        spaces[token_starts[1:] - 1] = (following == BLANK) | (following == EDGE_CODE)

        expanded = np.flatnonzero(self.rules != NO_RULE)
        form_starts = characters.starts[tokens.starts[expanded]].astype(np.int64)
        form_ends = characters.ends[tokens.ends[expanded] - 1].astype(np.int64)
        forms = Strings(data, form_starts, form_ends)
        multiwords = Multiwords(token_starts[expanded], token_starts[expanded + 1], forms)
        if len(chosen := np.flatnonzero(~expander.rules["is_spelled"][self.rules[expanded]])):
            unspelled = Multiwords(
                multiwords.firsts[chosen], multiwords.stops[chosen], forms.take(chosen)
            )
            words = _with_fixed_texts(words, unspelled, self.rules[expanded[chosen]], rules)
            sizes = unspelled.stops - unspelled.firsts
            rows, starts, ends = spans(unspelled.firsts, sizes), starts.copy(), ends.copy()
            starts[rows], ends[rows] = (
                form_starts[chosen].repeat(sizes),
                form_ends[chosen].repeat(sizes),
            )
        has_spaces = np.count_nonzero(characters.codes == BLANK) > np.count_nonzero(
            following == BLANK
        )
        if has_spaces or self.has_parted_words:
            words = rejoined(words, dictionary)
            multiwords = multiwords._replace(forms=rejoined(forms, dictionary))

        first_tokens = np.flatnonzero(openings != INSIDE)
        record_starts = tokens.starts[first_tokens].searchsorted(characters.text_starts)
        sentence_openings = openings[first_tokens].astype(np.int64)
        has_words = np.diff(record_starts) > 0
        # The edge before a line, unlike that before a paragraph, is marked so.
        sentence_openings[characters.ends[tokens.starts[first_tokens] - 1] == ENDS_LINE] = SENTENCE
        sentence_openings[record_starts[:-1][has_words]] = DOCUMENT
        if has_words[:1].any():
            sentence_openings[0] = raw.opening
        sentence_starts = np.append(token_starts[first_tokens], len(words))
        return Batch(
            words=words,
            sentence_starts=sentence_starts,
            spaces=spaces,
            multiwords=multiwords,
            openings=sentence_openings,
            record_starts=record_starts,
            texts=raw,
            origin=raw.origin,
            places=Strings(data, starts, ends),
            lines=_lines(raw, self.texts, starts, sentence_starts[record_starts]),
        )
