"""Fits a model on counts, adds counts to one, and refines one on untagged text."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..chunk.chunker import Chunker
from ..data.arrays import sum_by_key
from ..data.batch import Batch
from ..data.labels import BARE, UPOS
from ..data.licences import all_licences
from ..hmm.recipe import Recipe
from ..hmm.tagger import Tagger
from ..hmm.train import baum_welch
from ..hmm.train.corpus import meanings_of, settled_labels
from ..hmm.train.counts import TagCounts
from ..hmm.train.estimation import estimate
from ..lemma.counts import sightings
from ..lemma.estimation import fit_lemmatizer
from ..lemma.parameters import LemmaParameters
from ..orthography.spelling import fold_case
from ..segment.parameters import SegmenterParameters
from ..segment.train.counts import WORD_MARK
from ..segment.train.estimation import fit_segmenter
from .counts import Counts
from .model import Model

# If a merged model has no more tokens than its larger side and this share of the smaller, the
# smaller side was left out as unlabelled.
_LEAST_KEPT = 0.001
_N_CLASSES = 255  # that a byte can number


def _word_classes(counts: TagCounts) -> dict[str, int]:
    """Each case-folded word's commonest UPOS, or tag where there is none, as a number from 1."""
    names = [label.tag if label.pos in ("", BARE) else label.pos for label in counts.labels]
    classes = np.unique(names, return_inverse=True)[1] % _N_CLASSES
    folded, codes = fold_case(counts.words).factorized()
    keys = codes[counts.entry_words] * _N_CLASSES + classes[counts.entry_labels]
    pairs, totals = sum_by_key(keys, counts.entry_totals())
    words, found = np.divmod(pairs[np.argsort(totals, kind="stable")], _N_CLASSES)
    return dict(zip(folded.take(words).tolist(), (found + 1).tolist(), strict=True))  # last wins


def learn_to_split(counts: Counts, lang: str) -> SegmenterParameters | None:
    """`counts` must be in order."""
    if not len(counts.segments):
        return None
    return fit_segmenter(counts.segments, _word_classes(counts.tags), lang)


def _learn_lemmas(counts: Counts, tagger: Tagger) -> LemmaParameters | None:
    raw = counts.tags.labels
    meanings = meanings_of(raw, tagger.about.columns)
    numbers = {label: number for number, label in enumerate(settled_labels(meanings))}
    options = {r: [numbers[label] for label in own] for r, own in zip(raw, meanings, strict=True)}
    tokens = counts.segments.tokens.strings
    expansions = (row.split(WORD_MARK) for row in tokens.tolist() if WORD_MARK in row)
    first_words = {token: first for token, first, *_ in expansions}
    return fit_lemmatizer(
        sightings(counts.lemmas),
        first_words,
        tagger.labels,
        options,
        len(tagger.tables.forms),
        tagger.listings,
    )


def fit(counts: Counts, recipe: Recipe) -> Model:
    counts = counts.in_order()
    tagger = estimate(counts.tags, recipe)
    lemmatizer = _learn_lemmas(counts, tagger) if "lemma" in recipe.wanted else None
    parts = learn_to_split(counts, recipe.lang), lemmatizer, counts.licences
    return Model(tagger, counts, *parts, fitted_chunker=Chunker.fit(counts.chunks))


def _check_both_sides_count(base: Tagger, more: Counts, merged: Tagger) -> None:
    """One side must not leave all of the other unlabelled, by filling a column that it lacks."""
    added = more.tags.tagged_tokens() or more.tags.counts.sum()
    smaller, larger = sorted([base.about.tokens, added])
    lost_columns = set(base.about.columns) & set(merged.about.wanted) - set(merged.about.columns)
    if lost_columns or added and merged.about.tokens <= larger + _LEAST_KEPT * smaller:
        raise ValueError(
            f"the new sentences must fill the model's columns ({', '.join(base.about.columns)}) "
            "and no others, or be pairs of word and tag, as in a .tsv file"
        )


def update(base: Model, more: Counts, recipe: Recipe) -> Model:
    """The model that the base's counts and further ones give together."""
    if base.counts is None:
        raise ValueError(
            "this model was made from tables, not from counts, so it cannot be updated"
        )
    if left_out := set(recipe.wanted) - {*base.tagger.about.wanted, "lemma"}:
        raise ValueError(
            f"the base model was trained without {min(left_out)}, so it has no counts of it"
        )
    model = fit(Counts.sum([replace(base.counts, licences=base.licences), more]), recipe)
    had_pos = "pos" in recipe.wanted and "pos" in base.tagger.label_columns
    if had_pos and "pos" not in model.tagger.label_columns:
        tag = min(set(model.tagger.tags) - UPOS)
        raise ValueError(f"the tag {tag!r} is not a UPOS value, as the model's tags are")
    _check_both_sides_count(base.tagger, more, model.tagger)
    return model.with_lexicon(base.tagger.lexicon.entries)


def refine(model: Model, untagged: Sequence[Batch], rounds: int | None, anchor: float) -> Model:
    rounds = baum_welch.ROUNDS if rounds is None else rounds
    if rounds < 0 or not 0 <= anchor < np.inf:
        raise ValueError(f"rounds and anchor must not be negative; got {rounds} and {anchor}")
    if rounds == 0:
        return model
    counts = None
    if anchor == 0 or model.counts is None:
        tagger = baum_welch.classic(model.tagger, untagged, rounds)
    else:
        tagger, tags = baum_welch.anchored(
            model.tagger, model.counts.tags, untagged, rounds, anchor
        )
        counts = replace(model.counts, tags=tags)
    lemmatizer = model.learnt_lemmatizer
    if lemmatizer and counts and tagger.labels != model.tagger.labels:
        lemmatizer = _learn_lemmas(counts, tagger)
    licences = all_licences([model.licences, *(batch.origin.licences for batch in untagged)])
    parts = model.learnt_segmenter, lemmatizer, licences
    return Model(tagger, counts, *parts, fitted_chunker=model.chunker)
