"""From counts to a segmenter's parameters."""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Mapping

import numpy as np

from ...data.strings import Strings
from ...data.tally import Tally
from ...errors import require_intact
from ...learning.choices import Regularisation
from ...orthography.spelling import fold_case
from ..abbreviations import abbreviations_of
from ..dictionary import KNOWN_TOKEN, NO_RULE, build_dictionary
from ..parameters import Learnt, SegmenterParameters
from ..segmenter import Segmenter, build_expander
from ..spacy_tokenizer import SpacyTokenizer
from .counts import ENDS_TOUCHING, TOUCHING, WORD_MARK, SegmentCounts
from .multiwords import derive_rules, rule_choices
from .windows import (
    WindowText,
    fit_sentences,
    fit_tokens,
    fit_weights,
    rival_choices,
    text_of_windows,
)

_FOR_RULES = Regularisation(decay=0.001, dropout=0.25)
_RARELY = 0.002  # as a share of the tokens
_FEW_TOKENS = 1000  # different ones
_PUNCTUATION = re.compile(r"\W+")
_RIVAL_SHARE, _RIVAL_COUNT = 0.03, 2  # from which a token's other reading is considered
_TOKEN = re.compile(r"[^\x00-\x20\x7f-\x9f\s][^\n]*")


def build_segmenter(
    learnt: SegmenterParameters | None, count_words: Callable[[], Tally], lang: str
) -> Segmenter:
    """The learnt one, or else spaCy's rules for a language, corrected by a model's words."""
    if learnt is not None:
        return Segmenter(learnt)
    words = count_words()
    folded = Tally.of(fold_case(words.strings), words.counts)
    entries = np.zeros(len(folded), KNOWN_TOKEN)
    entries["as_token"] = entries["as_word"] = folded.counts
    entries["rule"] = NO_RULE
    parameters = SegmenterParameters(folded.strings, entries, None, abbreviations_of(lang))
    return Segmenter(parameters, SpacyTokenizer(lang))


class _Readings:
    """The counted tokens, by their case-folded forms."""

    def __init__(self, tokens: Tally) -> None:
        self.whole, self.lower_case, self.as_word = Counter[str](), Counter[str](), Counter[str]()
        self.expansions: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
        self.spellings: dict[str, str] = {}  # a form's commonest is not known, so its first
        rows = zip(tokens.strings.tolist(), fold_case(tokens.strings).tolist(), strict=True)
        self.texts: dict[tuple[str, ...], list[str]] = {}
        for (written, folded), count in zip(rows, tokens.counts.tolist(), strict=True):
            token, *words = folded.split(WORD_MARK)
            require_intact(
                _TOKEN.fullmatch(token) and len(words) != 1 and all(words), "a token is cut"
            )
            self.spellings[token] = written.partition(WORD_MARK)[0]  # lower case sorts last
            self.lower_case[token] += count * written[0].islower()
            for word in words or [token]:
                self.as_word[word] += count
            if words:
                self.expansions[token][tuple(words)] += count
                self.texts[tuple(words)] = written.lower().split(WORD_MARK)[1:]
            else:
                self.whole[token] += count


def _records_spacing(examples: WindowText, tokens: Tally) -> bool:
    """A treebank made from lists of words has a space after each token, even before a comma.

    A text may be so too, but then the treebank's worth shows in its tokens with spaces or words
    in them, as in Vietnamese; or it has no punctuation that could touch a word.
    """
    touches = np.isin(examples.following, (TOUCHING, ENDS_TOUCHING))
    is_compound = tokens.strings.contains(b" ") | tokens.strings.contains(WORD_MARK.encode())
    is_mark = tokens.strings.test(_PUNCTUATION.fullmatch)
    return bool(
        np.average(touches, weights=examples.counts * examples.scales) > _RARELY
        or np.average(is_compound, weights=tokens.counts) > _RARELY
        or (np.average(is_mark, weights=tokens.counts) < _RARELY and len(tokens) > _FEW_TOKENS)
    )


def fit_segmenter(
    counts: SegmentCounts, classes: Mapping[str, int], lang: str
) -> SegmenterParameters | None:
    """`classes` has the commonest class of each case-folded word. None for lack of spacing."""
    if not len(counts.windows):
        return None
    examples = text_of_windows(counts.windows)
    if not _records_spacing(examples, counts.tokens):
        return None

    readings = _Readings(counts.tokens)
    commonest = {token: own.most_common(1)[0][0] for token, own in readings.expansions.items()}
    rules, n_general, token_rules = derive_rules(
        {token: (words, readings.texts[words]) for token, words in commonest.items()}
    )
    forms = sorted({*readings.spellings, *readings.as_word})
    entries = np.zeros(len(forms), KNOWN_TOKEN)
    whole = np.array([readings.whole[form] for form in forms], float)
    expanded = np.array(
        [readings.expansions[form].total() if form in commonest else 0 for form in forms], float
    )
    entries["as_token"] = whole + expanded
    entries["in_lower_case"] = [readings.lower_case[form] for form in forms]
    entries["as_word"] = [readings.as_word[form] for form in forms]
    entries["word_class"] = [classes.get(form, 0) for form in forms]
    rarer = np.minimum(whole, expanded)
    entries["has_rival"] = (rarer >= _RIVAL_COUNT) & (rarer >= _RIVAL_SHARE * (whole + expanded))
    has_rule = entries["has_rival"] | (expanded >= whole)
    entries["rule"] = np.where(
        has_rule, [token_rules.get(form, NO_RULE) for form in forms], NO_RULE
    )
    dictionary = build_dictionary(Strings.of(forms), entries)

    tokens = np.flatnonzero(entries["as_token"])
    tokens = tokens[np.lexsort((Strings.of(forms).hashes()[tokens], entries["as_token"][tokens]))]
    unknown = rule_choices(
        [readings.spellings[forms[token]] for token in tokens.tolist()],
        entries["rule"][tokens].astype(np.int64),
        (whole + expanded)[tokens],
        dictionary,
        build_expander(rules, n_general, np.zeros(0, np.int8)),
    )
    learnt = Learnt(
        *fit_tokens(examples, dictionary),
        *fit_sentences(examples, dictionary),
        rules,
        n_general,
        fit_weights(_FOR_RULES, unknown, rival_choices(examples, dictionary)),
    )
    return SegmenterParameters(Strings.of(forms), entries, learnt, abbreviations_of(lang))
