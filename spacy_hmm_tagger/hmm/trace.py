"""Takes the decoding of one sentence apart, so that it can be explained."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..data.arrays import log
from ..data.batch import Batch
from ..data.strings import Strings
from .casing import MODE_NAMES
from .decoding import Decoding, Search, decoding_of
from .lexicon import unknown_tag
from .states import BOUNDARY, MAX_CLASSES
from .tagger import Tagger
from .transitions import Transitions, log_class_row, log_state_row
from .unknown.reasons import Reason

MAX_WORDS = 1000
START, END = "<s>", "</s>"


@dataclass(frozen=True)
class Cell:
    """One tag at one word. Each figure sums, or takes the best of, the states behind the tag."""

    tag: str
    posterior: float
    log_emission: float
    log_viterbi: float  # δ: the best path up to here
    log_forward: float  # α: all paths up to here
    log_backward: float | None = None  # β: all paths from here on; None where none leads here


@dataclass(frozen=True)
class Factor:
    name: str
    log_value: float
    is_emission: bool
    position: int  # of the word that it leads to; one past the last for the end


@dataclass(frozen=True)
class Column:
    word: str
    cells: list[Cell]  # likeliest first
    unseen: bool
    letter_case: str  # how the word's surroundings are written, where that is not ordinary
    reasons: list[Reason]


@dataclass(frozen=True)
class Trace:
    columns: list[Column]
    tags: list[str]
    given: bool  # whether the tags were given, or chosen
    factors: list[Factor]  # of the best path that has these tags
    log_joint: float  # of all paths that have these tags
    log_likelihood: float
    rival: tuple[list[str], float] | None  # the best other tags, and the score of their best path
    is_textbook: bool
    # Where each tag is one state: ln A by pair of tags, and ln π under START.
    log_steps: Mapping[tuple[str, str], float] | None


def _log_arrival(
    transitions: Transitions, previous: int, states: np.ndarray, log_continue: float
) -> np.ndarray:
    """ln P(states | previous), less the choice of class that a node has already made."""
    row = log_state_row(transitions, previous, states)
    if previous == BOUNDARY:
        row += (
            log_continue
            + log_class_row(transitions, BOUNDARY, BOUNDARY)[transitions.state_class[states]]
        )
    return row


def _table(part: Decoding, combine: np.ufunc) -> list[np.ndarray]:
    """α by np.logaddexp, or δ by np.maximum, for each word's candidates."""
    lattice, transitions = part.lattice, part.tagger.tables.transitions
    log_nodes, node_starts = part.forward(best_only=combine is np.maximum)[1], lattice.node_starts
    table = []
    before = lattice.states[:0]
    for i in range(len(part.words)):
        owned = slice(lattice.starts[i], lattice.starts[i + 1])
        states = lattice.states[owned]
        ways = [_log_arrival(transitions, BOUNDARY, states, 0.0)] if i == 0 else []
        if i > 0:
            classes = [c for c in range(MAX_CLASSES) if lattice.next_classes[i - 1] >> c & 1]
            nodes = log_nodes[node_starts[i - 1] : node_starts[i]].reshape(len(before), -1)
            places = np.searchsorted(classes, transitions.state_class[states])
            for previous, row in zip(before.tolist(), nodes, strict=True):
                ways.append(row[places] + _log_arrival(transitions, previous, states, 0.0))
                if classes[0] == BOUNDARY:
                    ways.append(
                        row[0]
                        + _log_arrival(transitions, BOUNDARY, states, transitions.log_continue)
                    )
        table.append(combine.reduce(ways) + lattice.log_emissions[owned])
        before = states
    return table


def _cells(part: Decoding, wide: Decoding, possible: bool) -> list[list[Cell]]:
    lattice, tagger = part.lattice, part.tagger
    posteriors = wide.tag_posteriors().tolist() if possible else [{}] * len(part.words)
    in_lattice = part.tag_posteriors().tolist() if possible else posteriors
    log_total = float(part.log_likelihoods()[0])
    columns = []
    for i, (delta, alpha) in enumerate(
        zip(_table(part, np.maximum), _table(part, np.logaddexp), strict=True)
    ):
        owned = slice(lattice.starts[i], lattice.starts[i + 1])
        tags, emissions = tagger.state_tag[lattice.states[owned]], lattice.log_emissions[owned]
        cells = []
        for tag in np.unique(tags[emissions > -np.inf]).tolist():
            own = np.flatnonzero(tags == tag)
            best = own[np.argmax(delta[own])]
            figures = emissions[best], delta[best], np.logaddexp.reduce(alpha[own])
            cell = Cell(
                tagger.tags[tag], posteriors[i].get(tagger.tags[tag], 0.0), *map(float, figures)
            )
            if possible and cell.log_forward > -np.inf:  # since α · β = posterior · P(W)
                log_backward = (
                    float(log(np.array(in_lattice[i].get(cell.tag, 0.0))))
                    + log_total
                    - cell.log_forward
                )
                cell = replace(cell, log_backward=log_backward)
            cells.append(cell)
        columns.append(sorted(cells, key=lambda cell: (-cell.posterior, -cell.log_emission)))
    return columns


def _factors(part: Decoding, words: Sequence[str]) -> list[Factor]:
    """The factors of the best path, in the order of the product."""
    lattice, tagger = part.lattice, part.tagger
    transitions, nodes = tagger.tables.transitions, part.best_path()[1]
    factors = []
    previous = state = BOUNDARY
    names = [START]

    def history() -> str:
        return ", ".join(names[-2:] if tagger.about.variant == "trigram" else names[-1:])

    def add_end(position: int, log_then: float, name: str) -> None:
        log_end = log_class_row(transitions, previous, state)[BOUNDARY] + log_then
        factors.append(Factor(f"P({name} | {history()})", float(log_end), False, position))

    for i, word in enumerate(words):
        classes = int(lattice.next_classes[i]) % 2**64
        place, next_class = divmod(int(nodes[i]), classes.bit_count())
        candidate = lattice.starts[i] + place
        chosen = lattice.states[candidate : candidate + 1]
        tag = tagger.tags[tagger.state_tag[chosen[0]]]
        if chosen[0] >= tagger.tables.n_generic:
            tag += f"[{word.lower()}]"  # a state that belongs to this word
        step = log_class_row(transitions, previous, state)[transitions.state_class[chosen[0]]]
        step += log_state_row(transitions, state, chosen)[0]
        factors.append(Factor(f"P({tag} | {history()})", float(step), False, i))
        factors.append(
            Factor(f"P({word} | {tag})", float(lattice.log_emissions[candidate]), True, i)
        )
        previous, state = state, int(chosen[0])
        names.append(tag)
        if i + 1 < len(words) and classes >> BOUNDARY & 1 and next_class == 0:
            add_end(i + 1, transitions.log_continue, f"{END} {START}")
            previous = state = BOUNDARY
            names = [START]
    if words and tagger.tables.has_end:
        add_end(len(words), transitions.log_stop, END)
    return factors


def _log_steps(tagger: Tagger) -> dict[tuple[str, str], float] | None:
    if tagger.about.variant != "textbook" or len(tagger.labels) != len(tagger.tags) + 1:
        return None
    names = [START, *tagger.label_tag_names[1:]]
    rows = zip(names, tagger.tables.transitions.log_label_transitions.tolist(), strict=True)
    return {(tag, after): step for tag, row in rows for after, step in zip(names, row, strict=True)}


def trace(tagger: Tagger, words: Sequence[str], tags: Sequence[str] | None, exact: bool) -> Trace:
    if len(words) > MAX_WORDS:
        raise ValueError(f"an explanation covers {MAX_WORDS:,} words at most; got {len(words):,}")
    for tag in tags or ():
        if tag not in tagger.tags:
            raise ValueError(unknown_tag(tag, tagger.tags))
    batch, given = Batch.of_sentence(words), tags is not None
    part = decoding_of(tagger, batch, Search.of(exact))
    wide = part.widened()
    _ = part.lattice, wide.lattice  # before other tokens are read
    tags = list(
        [tagger.label_tag_names[label] for label in part.best_path()[0]] if tags is None else tags
    )
    joint = decoding_of(tagger, batch.with_columns({"tag": Strings.of(tags)}), Search.JOINT)
    # Given tags may lie outside the pruned lattice, whose P(W) could be below their P(W, T).
    whole = decoding_of(tagger, batch, Search.EXACT)
    total = float(whole.log_likelihoods()[0])
    possible = total > -np.inf
    rivals = [rival for rival in part.n_best(2) if rival[0] != tags] if possible else []

    table = _cells(part, wide, possible)
    if given:  # the given path may have been pruned, and the paths into it too
        shown = [{tag, *(cell.tag for cell in own)} for tag, own in zip(tags, table, strict=True)]
        every = zip(_cells(whole, whole, possible), shown, strict=True)
        table = [[cell for cell in own if cell.tag in names] for own, names in every]
    state_tags = [tagger.tags[tag] for tag in tagger.state_tag]
    columns = []
    for i, (cells, token) in enumerate(zip(table, part.tokens, strict=True)):
        mode = MODE_NAMES[token["mode"]] if token["caseless"] else ""
        reasons = tagger.tables.reasons(part.words[i], token, tags[i], state_tags)
        columns.append(Column(words[i], cells, bool(token["form"] < 0), mode, reasons))
    return Trace(
        columns=columns,
        tags=tags,
        given=given,
        factors=_factors(joint if given else part, words),
        log_joint=float(joint.log_likelihoods()[0]),
        log_likelihood=total,
        rival=rivals[0] if rivals else None,
        log_steps=_log_steps(tagger),
        is_textbook=tagger.about.variant == "textbook",
    )
