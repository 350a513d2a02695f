"""The stage that gives the words of a batch their labels."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..data.arrays import owners_of, starts_of
from ..data.batch import BATCH_WORDS, Alternatives, Batch
from ..data.strings import Strings, concatenate
from ..orthography.normalising import normalised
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
    if batch.sentence_starts[-1] <= BATCH_WORDS:
        return batch
    firsts, stops = batch.sentence_starts[:-1], batch.sentence_starts[1:]
    long = np.flatnonzero(stops - firsts > BATCH_WORDS)
    cuts = [np.arange(firsts[s], stops[s], BATCH_WORDS) for s in long]
    starts = np.unique(np.concatenate([batch.sentence_starts, *cuts]))
    return replace(batch, sentence_starts=starts, openings=None)


def best_labels(tagger: Tagger, given: Batch, exact: bool = False) -> np.ndarray:
    """Each word's label on the best path, around those in the batch's columns."""
    if tagger.plain_tables and not exact and not given.columns:
        starts = _in_pieces(given).sentence_starts
        return tagger.plain_tables.best_labels(normalised(given.words), starts)
    parts = decodings(tagger, _within_limits(tagger, given, exact), Search.of(exact))
    return np.concatenate([part.best_labels() for part in parts])


def _within_limits(tagger: Tagger, batch: Batch, exact: bool) -> Batch:
    return batch if exact or tagger.about.variant == "textbook" else _in_pieces(batch)


def _labels_and_details(
    tagger: Tagger, given: Batch, details: Collection[str], exact: bool
) -> tuple[np.ndarray, dict[str, Any]]:
    """With the alternatives in place of the confidence."""
    labels, posteriors, unseen, log_likelihoods = [], [], [], []
    given = _within_limits(tagger, given, exact or "log_likelihood" in details)
    for part in decodings(tagger, given, Search.of(exact)):
        labels.append(part.best_path()[0])
        part = part.widened()
        if "confidence" in details or "alternatives" in details:
            posteriors.append(part.tag_posteriors())
        if "unseen" in details:
            unseen.append(part.tokens["form"] < 0)
        if "log_likelihood" in details:
            log_likelihoods.append(part.log_likelihoods())
    found: dict[str, Any] = {"alternatives": _joined(posteriors)} if posteriors else {}
    if unseen:
        found["unseen"] = np.concatenate(unseen)
    if log_likelihoods:
        found["log_likelihood"] = np.concatenate(log_likelihoods)
    return np.concatenate(labels), found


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
    given, tagged = _constraining(tagger, batch) if keep else batch.bare(), batch.copy()
    if details:
        labels, found = _labels_and_details(tagger, given, details, exact)
    else:
        labels, found = best_labels(tagger, given, exact), {}
    predicted = {
        name: Strings(own.data, own.starts, own.ends, labels)
        for name, own in tagger.label_columns.items()
    }
    if keep:
        predicted = keep_given(batch, predicted)
    if "confidence" in details:
        found["confidence"] = _confidence(found["alternatives"], predicted["tag"])
    if columns is not None:
        predicted = {name: values for name, values in predicted.items() if name in columns}
    tagged.labels, tagged.columns = labels, {**batch.columns, **predicted}
    tagged.details = found and {name: found[name] for name in details}
    return tagged
