"""The stage that gives the words of a batch their labels."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..data.arrays import owners_of, starts_of
from ..data.batch import BATCH_WORDS, Alternatives, Batch
from ..data.strings import Strings, concatenate
from .decoding import Search, decodings
from .tagger import Tagger


def _joined(parts: Sequence[Alternatives]) -> Alternatives:
    if len(parts) == 1:
        return parts[0]
    return Alternatives(
        starts_of(np.concatenate([np.diff(part.starts) for part in parts])),
        concatenate([part.tags for part in parts]),
        np.concatenate([part.probabilities for part in parts]),
    )


def _confidence(alternatives: Alternatives, tags: Strings) -> np.ndarray:
    """The probability of the tag that each word has. It is 0 for a tag that the model lacks."""
    words = owners_of(np.diff(alternatives.starts))
    is_chosen = alternatives.tags.equals(tags.take(words))
    return np.bincount(words, alternatives.probabilities * is_chosen, len(tags))


def keep_given(batch: Batch, predicted: Mapping[str, Strings]) -> dict[str, Strings]:
    """The predicted columns, with the batch's own value wherever it has one."""
    columns = dict(predicted)
    for name in predicted.keys() & batch.columns.keys():
        given = batch.columns[name]
        kept = given.filled()
        if name == "morph" and kept.any():  # then a tagged word's "_" says that it has none
            is_tagged = batch.column("tag").filled() | batch.column("pos").filled()
            kept = kept | is_tagged & (given.sizes > 0)
        rows = np.flatnonzero(kept)
        columns[name] = predicted[name].replaced(rows, given.take(rows))
    return columns


def _constraining(tagger: Tagger, batch: Batch) -> Batch:
    """To a model with no XPOS, a tag beside a UPOS is an XPOS, and says nothing."""
    if tagger.xpos or not batch.columns.keys() >= {"tag", "pos"}:
        return batch
    rows = np.flatnonzero(batch.columns["pos"].filled())
    tags = batch.columns["tag"].replaced(rows, Strings.repeated("", len(rows)))
    return batch.with_columns({"tag": tags})


def _in_pieces(batch: Batch) -> Batch:
    """With a boundary after each BATCH_WORDS of one sequence, so that memory stays flat."""
    if len(batch) <= BATCH_WORDS:
        return batch
    firsts, stops = batch.sentence_starts[:-1], batch.sentence_starts[1:]
    long = np.flatnonzero(stops - firsts > BATCH_WORDS)
    cuts = [np.arange(firsts[s], stops[s], BATCH_WORDS) for s in long]
    starts = np.unique(np.concatenate([batch.sentence_starts, *cuts]))
    return replace(batch, sentence_starts=starts, openings=None)


def tag(
    tagger: Tagger,
    batch: Batch,
    columns: Collection[str] | None = None,
    details: Collection[str] = (),
    exact: bool = False,
    keep: bool = False,
) -> Batch:
    """Set the batch's labels and some of its columns, by default all that the labels fill.

    With `keep`, the values that it has stay, and the other words are decoded around them.
    """
    needs_posteriors = "confidence" in details or "alternatives" in details
    labels, posteriors, unseen, log_likelihoods = [], [], [], []
    given = _constraining(tagger, batch) if keep else batch.bare()
    if not exact and "log_likelihood" not in details and tagger.about.variant != "textbook":
        given = _in_pieces(given)
    for part in decodings(tagger, given, Search.of(exact)):
        labels.append(part.best_path()[0] if details else part.best_labels())
        part = part.widened() if details else part
        if needs_posteriors:
            posteriors.append(part.tag_posteriors())
        if "unseen" in details:
            unseen.append(part.tokens["form"] < 0)
        if "log_likelihood" in details:
            log_likelihoods.append(part.log_likelihoods())

    chosen = labels[0] if len(labels) == 1 else np.concatenate(labels)
    predicted = {name: values.take(chosen) for name, values in tagger.label_columns.items()}
    if keep:
        predicted = keep_given(batch, predicted)
    found: dict[str, np.ndarray | Alternatives] = {}
    if needs_posteriors:
        found["alternatives"] = alternatives = _joined(posteriors)
        found["confidence"] = _confidence(alternatives, predicted["tag"])
    if unseen:
        found["unseen"] = np.concatenate(unseen)
    if log_likelihoods:
        found["log_likelihood"] = np.concatenate(log_likelihoods)
    if columns is not None:
        predicted = {name: values for name, values in predicted.items() if name in columns}
    return replace(
        batch,
        labels=chosen,
        columns={**batch.columns, **predicted},
        details={name: found[name] for name in details},
    )
