"""Fits a model on counts, adds counts to one, and refines one on untagged text."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from ..data.batch import Batch
from ..data.labels import UPOS, checked_columns, checked_lang, checked_variant
from ..hmm.tagger import Tagger
from ..hmm.train import baum_welch
from ..hmm.train.estimation import estimate
from .counts import Counts
from .model import Model

# If a merged model has no more tokens than its larger side and this share of the smaller, the
# smaller side was left out as unlabelled.
_LEAST_KEPT = 0.001


class Recipe(NamedTuple):
    """The settings of training."""

    variant: str
    lang: str
    wanted: tuple[str, ...]  # the columns to learn

    @classmethod
    def checked(cls, variant: str, lang: str, labels: Iterable[str] | str | None) -> "Recipe":
        return cls(checked_variant(variant), checked_lang(lang), checked_columns(labels))

    @classmethod
    def of(cls, model: Model) -> "Recipe":
        about = model.tagger.about
        return cls(about.variant, about.lang, tuple(about.wanted))


def fit(counts: Counts, recipe: Recipe) -> Model:
    counts = counts.in_order()
    return Model(estimate(counts.tags, *recipe), counts)


def _check_both_sides_count(base: Tagger, more: Counts, merged: Tagger) -> None:
    """One side must not leave all of the other unlabelled, by filling a column that it lacks."""
    added = more.tags.tagged_tokens() or more.tags.counts.sum()
    smaller, larger = sorted([base.about.tokens, added])
    if added and merged.about.tokens <= larger + _LEAST_KEPT * smaller:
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
    if left_out := set(recipe.wanted) - set(base.tagger.about.wanted):
        raise ValueError(
            f"the base model was trained without {min(left_out)}, so it has no counts of it"
        )
    model = fit(Counts.sum([base.counts, more]), recipe)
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
    if anchor == 0 or model.counts is None:
        return Model(baum_welch.classic(model.tagger, untagged, rounds), None)
    tagger, counts = baum_welch.anchored(model.tagger, model.counts.tags, untagged, rounds, anchor)
    return Model(tagger, replace(model.counts, tags=counts))
