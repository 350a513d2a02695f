"""Learns what a dictionary's tags say about the labels, from the words that both have.

Which of a word's tags a label goes with is hidden, so the model sums over them:

    P(label | word) ∝ prior(label) · Σ exp(score(tag, label))
"""

from collections.abc import Sequence

import numpy as np

from ...compiled.instructions import padded
from ...compiled.jit import kernel
from ...data.labels import Label
from ...dictionary.forms import Forms, FormTables, build_form_tables, groups_of, readings_of
from ...dictionary.packing import has_tags
from ...learning.adagrad import in_steps, shuffled
from ...learning.softmax import FIRST_SQUARE, Examples, descend, sum_some_rows
from ...orthography.spelling import FOLDED_SALT, Spelling
from ..listings import SCORE_STEPS, parts_of, type_counts, values_of
from ..parameters import DictionaryWeights, KnownWords
from ..states import States

_PASSES, _MOST_STEPS = 6, 60_000
_LEAST_COVERAGE = 0.2  # of the corpus's words
_LEAST_NEWS, _SMALL, _MOST_HIDDEN = 0.25, 1.5, 0.6
_DROPOUT = 0.1
_MAX_TAGS = 16  # of one word


@kernel
def _fit(
    tables: FormTables,
    parts: Examples,
    values: Examples,
    groups: np.ndarray,
    answers: np.ndarray,
    importances: np.ndarray,
    priors: np.ndarray,
    weights: np.ndarray,
) -> None:
    """At step i, a word of groups[i] has the label answers[i]."""
    squares, noise = np.full(weights.shape, FIRST_SQUARE, np.float32), 1
    logits, odds = np.empty(weights.shape[1], np.float32), np.empty((_MAX_TAGS, len(priors)))
    kept, n_kept = np.empty((_MAX_TAGS, len(weights)), np.int64), np.empty(_MAX_TAGS, np.int64)
    for i in range(len(groups)):
        tags = readings_of(tables, groups[i])["tag"][:_MAX_TAGS]
        for k, tag in enumerate(tags):
            n_kept[k], noise = sum_some_rows(parts, tag, weights, _DROPOUT, noise, kept[k], logits)
            for label in range(len(priors)):
                score = 0.0
                for at in range(values.starts[label], values.starts[label + 1]):
                    score += logits[values.features[at]]
                odds[k, label] = priors[label] * np.exp(min(max(score, -50.0), 50.0))
        total, right = odds[: len(tags)].sum(), odds[: len(tags), answers[i]].sum()
        for k in range(len(tags)):
            logits[:] = 0  # now the gradient
            for label in range(len(priors)):
                error = odds[k, label] * (1 / total - (label == answers[i]) / right)
                for at in range(values.starts[label], values.starts[label + 1]):
                    logits[values.features[at]] += importances[i] * error
            descend(weights, squares, kept[k, : n_kept[k]], logits)


def _news(forms: Forms, known: KnownWords, spelled: Spelling) -> float:
    """How many other words a dictionary has for each word of the corpus."""
    groups = groups_of(build_form_tables(forms), np.unique(spelled.folded_keys) ^ FOLDED_SALT)
    return (len(forms.keys) - int(np.count_nonzero(groups))) / len(known.top_classes)


def thinned(forms: Forms, known: KnownWords, spelled: Spelling) -> Forms:
    """To learn from. A small dictionary lacks more of the unseen words than of the corpus's."""
    share = min(_SMALL / _news(forms, known, spelled), _MOST_HIDDEN)
    groups = forms.groups * (forms.keys % 100 >= 100 * share)
    return forms._replace(groups=groups)


def fit_listings(
    forms: Forms, known: KnownWords, spelled: Spelling, labels: Sequence[Label], states: States
) -> DictionaryWeights:
    tables, (parts, n_parts), (values, n_values) = (
        build_form_tables(forms),
        parts_of(forms),
        values_of(labels),
    )
    groups = groups_of(tables, spelled.folded_keys ^ FOLDED_SALT)[known.entry_forms]
    shares, types = type_counts(known, states)
    passes = [shuffled(np.flatnonzero(groups), seed) for seed in range(_PASSES)]
    order = np.concatenate(passes)[:_MOST_STEPS]
    answers = states.state_label[known.entry_states[order]].astype(np.int64)
    weights = np.zeros((n_parts, padded(n_values)), np.float32)
    _fit(tables, parts, values, groups[order], answers, shares[order], types, weights)
    # With no tags, in another language, or with no words but the corpus's, it would only mislead.
    is_kindred = shares[groups > 0].sum() >= _LEAST_COVERAGE * shares.sum()
    informs_tags = has_tags(forms) and is_kindred and _news(forms, known, spelled) >= _LEAST_NEWS
    return DictionaryWeights(
        forms, in_steps(weights[:, :n_values], SCORE_STEPS), bool(informs_tags)
    )
