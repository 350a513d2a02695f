"""Baum-Welch: re-estimates a model from untagged sentences."""

from collections.abc import Sequence

import numpy as np

from . import storage
from .arrays import count_table, owners_of, spans
from .counts import BOUNDARY, Counter, Counts, quantised
from .decoding import Decoding
from .labels import BARE, Label
from .model import Model
from .text import words_of
from .textbook import Textbook, emission_fields

ROUNDS = 3
# An untagged word counts for MAX_WEIGHT of a tagged one, and less where tagged data is plentiful.
MAX_WEIGHT = 0.05
FEW_TOKENS = 10_000
_NEGLIGIBLE = 0.01
_INERTIA = 1e-6


def _counted_labels(model: Model, counts: Counts) -> list[Label]:
    """The model's labels as the counts spell them, so that both fill the same columns."""
    bare_tags = {label.tag for label in counts.labels if label.pos == BARE}
    all_bare = all(label.pos == BARE for label in counts.labels)
    columns = model.about.columns
    return [
        Label(tag, BARE)
        if all_bare or tag in bare_tags and "pos" in columns and not pos
        else Label(tag if "tag" in columns else "", pos if "pos" in columns else "", morph)
        for tag, pos, morph in model.labels
    ]


def _add_expected(counter: Counter, part: Decoding, labels: list[Label], weight: float) -> None:
    """The E step: add each window, weighted by its posterior probability.

    A window's probability is that of its first pair, times that of its last state given the
    middle one.
    """
    lattice = part.lattice
    posteriors, pairs = part.pair_posteriors()
    first, second, probabilities = (array[pairs.probabilities >= _NEGLIGIBLE] for array in pairs)
    candidate_labels = part.model.transitions.state_label[lattice.states[: len(posteriors)]]
    positions, words = owners_of(np.diff(lattice.starts)), words_of(part.text)
    entries = np.full(len(posteriors) + 1, BOUNDARY)  # -1 finds the boundary
    label_numbers = entries.copy()
    for candidate in np.union1d(first[first >= 0], second).tolist():
        label = labels[candidate_labels[candidate]]
        entries[candidate] = counter.entry(words[positions[candidate]], label)
        label_numbers[candidate] = counter.label(label)

    # What follows a candidate: the pairs that it opens, and the boundary with the rest.
    inner = first >= 0
    ending = posteriors - np.bincount(pairs.first + 1, pairs.probabilities, len(entries))[1:]
    last = np.flatnonzero(ending >= _NEGLIGIBLE)
    opener = np.append(first[inner], last)
    order = np.argsort(opener, kind="stable")
    follower = np.append(second[inner], np.full(len(last), -1))[order]
    joint = np.append(probabilities[inner], ending[last])
    given = (joint / np.bincount(opener, joint)[opener])[order]
    sizes = np.bincount(opener, minlength=len(posteriors))[second]
    pair, then = owners_of(sizes), spans(opener[order].searchsorted(second), sizes)
    expected = probabilities[pair] * given[then]
    counts = quantised(weight * expected * (expected >= _NEGLIGIBLE))
    counter.add_windows(
        entries[first[pair]], entries[second[pair]], label_numbers[follower[then]], counts
    )


def anchored(model: Model, sentences: Sequence[Sequence[str]], rounds: int, anchor: float) -> Model:
    """Each round refits on the tagged counts plus this round's expected counts."""
    tagged, about = model.counts, model.about
    assert tagged is not None
    n_words = sum(map(len, sentences))
    weight = MAX_WEIGHT * min(FEW_TOKENS / about.tokens, 1)
    weight = min(weight, about.tokens / max(n_words, 1)) / anchor  # they never outweigh the anchor
    for _ in range(rounds if n_words else 0):
        counter, labels = Counter().add_counts(tagged), _counted_labels(model, tagged)
        for part in model.decode(sentences):
            _add_expected(counter, part, labels, weight)
        model = Model.fit(counter.counts(), about.variant, about.lang, about.wanted).with_lexicon(
            model.lexicon
        )
    return model


def _reestimated(old: np.ndarray, expected: np.ndarray) -> np.ndarray:
    """The M step. A trace of the old rows keeps everything possible that was.

    The expected log-likelihood is concave, so a point between the old and the best is no worse.
    """
    totals = expected.sum(-1, keepdims=True)
    best = np.divide(expected, totals, out=old.copy(), where=totals > 0)
    return np.minimum((1 - _INERTIA) * best + _INERTIA * old, 1)


def classic(model: Model, sentences: Sequence[Sequence[str]]) -> Model:
    """One round of the textbook algorithm. The vocabulary stays as it is."""
    tables = model.emissions
    assert isinstance(tables, Textbook)
    n, n_columns = tables.width, len(tables.sizes)
    steps, emitted = np.zeros((n + 1, n + 1)), np.zeros((n_columns, n))
    for part in model.decode(sentences):
        lattice = part.lattice
        posteriors, pairs = part.pair_posteriors()
        states = np.append(lattice.states[: len(posteriors)], BOUNDARY).astype(np.int64)
        steps += count_table(
            states[pairs.first], states[pairs.second], pairs.probabilities, steps.shape
        )
        positions = owners_of(np.diff(lattice.starts))
        np.add.at(emitted, (part.tokens["form"][positions], states[:-1] - 1), posteriors)
        if tables.end is not None:
            is_last = np.isin(positions + 1, lattice.bounds)
            steps[:, BOUNDARY] += np.bincount(states[:-1], posteriors * is_last, n + 1)

    end = np.zeros(n) if tables.end is None else tables.end
    rows = _reestimated(np.column_stack([end, tables.steps]), steps[1:])
    fields: storage.Fields = {"words": tables.text, "steps": rows[:, 1:].copy()}
    fields["start"] = _reestimated(tables.start, steps[BOUNDARY, 1:])
    fields |= emission_fields(_reestimated(tables.columns(np.arange(n_columns)).T, emitted.T).T)
    if tables.end is not None:
        fields["end"] = rows[:, BOUNDARY].copy()
    return Model(model.about, model.labels, fields).with_lexicon(model.lexicon)


def refine(model: Model, sentences: Sequence[Sequence[str]], rounds: int, anchor: float) -> Model:
    if rounds < 0 or not 0 <= anchor < np.inf:
        raise ValueError(f"rounds and anchor must not be negative; got {rounds} and {anchor}")
    if anchor > 0 and model.counts is not None:
        return anchored(model, sentences, rounds, anchor)
    if not isinstance(model.emissions, Textbook):
        raise ValueError("only the textbook variant can be refined without an anchor")
    for _ in range(rounds):
        model = classic(model, sentences)
    return model
