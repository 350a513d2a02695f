"""Raw counts, settled: which columns are in use, and what a bare or partial label stands for."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ...data.arrays import owners_of, spans, starts_of, sum_by_key
from ...data.labels import BARE, COLUMNS, UPOS, Label, are_upos
from ...data.strings import Strings
from ..states import BOUNDARY
from .counts import RESERVED, TagCounts, Windows

UNKNOWN = -1  # an unlabelled neighbour
_LEAST_SHARE = 0.02  # a bare tag is not spread to labels rarer than this, against the commonest
# More labels than both of these suggest that the columns are swapped.
_FEW_LABELS, _LABELS_PER_WORD = 100, 4
_STRAY_SHARE = 0.01
_NAMES = {"tag": "XPOS", "pos": "UPOS"}


@dataclass(frozen=True)
class Corpus:
    """The counts under the labels that the tagger will have. Label 0 and entry 0 are boundaries."""

    columns: tuple[str, ...]
    labels: list[Label]
    words: Strings
    n_unlabelled: float
    # One item for each pair of word and label, in order, after the boundary's.
    entry_words: np.ndarray
    entry_labels: np.ndarray
    entry_counts: np.ndarray
    windows: Windows
    counts: np.ndarray  # by window


def _stray_columns(raw_labels: Sequence[Label], totals: np.ndarray) -> set[str]:
    """The XPOS or UPOS, if hardly any token has it: a slip must not make the rest unlabelled."""
    full = [(label, n) for label, n in zip(raw_labels, totals, strict=True) if label.pos != BARE]
    counts = {name: sum(n for label, n in full if getattr(label, name)) for name in _NAMES}
    stray = {name for name, n in counts.items() if 0 < n < _STRAY_SHARE * max(counts.values())}
    for name in stray:
        logging.getLogger(__name__).warning(
            "hmm-tagger: only %s of %s tokens have %s, so that column is not learnt",
            *(f"{counts[name]:,.0f}", f"{totals.sum():,.0f}", _NAMES[name]),
        )
    return stray


def columns_in_use(
    raw_labels: Sequence[Label], totals: np.ndarray, wanted: Sequence[str]
) -> tuple[str, ...]:
    full = [label for label in raw_labels if label.pos != BARE]
    if not full:
        filled = {"pos"} if are_upos(label.tag for label in raw_labels) else {"tag"}
    else:
        filled = {name for name in COLUMNS if any(getattr(label, name) for label in full)}
        filled -= _stray_columns(raw_labels, totals) if {"tag", "pos"} <= set(wanted) else set()
    in_use = filled & set(wanted)
    if "tag" in wanted and "tag" not in filled:
        in_use |= filled & {"pos"}  # with no XPOS, the tag is the UPOS
    if not raw_labels or not in_use - {"morph"}:
        raise ValueError(
            f"the training data has no {' or '.join(wanted[:2])} to learn from: give sentences of "
            "(word, tag), a CoNLL-U file with UPOS or XPOS, or Docs with tag_ or pos_"
        )
    return tuple(name for name in COLUMNS if name in in_use)


def _settled(raw: Label, columns: Sequence[str]) -> Label | None:
    """The label under the columns in use, or None if it leaves one of them empty."""
    tag = raw.tag if "tag" in columns else raw.pos
    pos = raw.pos if "pos" in columns else ""
    if not tag or "pos" in columns and not pos:
        return None
    return Label(tag, pos, raw.morph if "morph" in columns else "")


def meanings_of(raw_labels: Sequence[Label], columns: Sequence[str]) -> list[list[Label]]:
    """For each raw label, the labels that it may stand for: none, one, or for a bare tag many."""
    settled = {raw: _settled(raw, columns) for raw in raw_labels if raw.pos != BARE}
    by_tag, by_pos = defaultdict(list), defaultdict(list)
    for label in sorted(set(filter(None, settled.values()))):
        by_tag[label.tag].append(label)
        by_pos[label.pos].append(label)
    meanings = []
    for raw in raw_labels:
        if raw.pos == BARE:
            if "tag" not in columns and raw.tag not in UPOS:
                raise ValueError(f"the tag {raw.tag!r} is not a UPOS value, as the other tags are")
            new = Label(raw.tag, raw.tag if raw.tag in UPOS and "pos" in columns else "")
            meanings.append(by_tag.get(raw.tag) or by_pos.get(raw.tag) or [new])
        else:
            meanings.append(list(filter(None, [settled[raw]])))
    return meanings


def settled_labels(meanings: Sequence[Sequence[Label]]) -> list[Label]:
    """In the order in which the tagger numbers them."""
    return [Label(), *sorted({label for meaning in meanings for label in meaning})]


def _check_coverage(
    labels: Sequence[Label], totals: np.ndarray, usable: np.ndarray, columns: Sequence[str]
) -> None:
    """Refuse to drop most of a corpus because a few of its tokens fill another column."""
    if totals[~usable].sum() > totals[usable].sum():
        dropped = labels[int(np.argmax(totals * ~usable))]
        empty = "pos" if dropped.tag and "pos" in columns else "tag"
        other = "tag" if empty == "pos" else "pos"
        raise ValueError(
            f"{totals[~usable].sum():,.0f} of {totals.sum():,.0f} tagged tokens in all have no "
            f"{_NAMES[empty]}, which others have; fill it in, or use --labels {other}"
        )


class _Shares(NamedTuple):
    """A raw entry's counts go to one or more labels. Its greatest share comes first."""

    raw_entries: np.ndarray
    labels: np.ndarray
    shares: np.ndarray


def _spread_bare_tags(
    counts: TagCounts,
    totals: np.ndarray,
    options: list[np.ndarray],
    sure: _Shares,
    bare: np.ndarray,
    label_totals: np.ndarray,
) -> list[_Shares]:
    """Spread each bare entry over its labels: as its word has them, or else as the corpus does."""
    n_labels = len(label_totals)
    sure_pairs = counts.entry_words[sure.raw_entries] * n_labels + sure.labels
    pairs, pair_totals = sum_by_key(sure_pairs, totals[sure.raw_entries])
    seen = dict(zip(pairs.tolist(), pair_totals.tolist(), strict=True))
    spread = []
    for entry in bare.tolist():
        labels = options[counts.entry_labels[entry]]
        own_pairs = counts.entry_words[entry] * n_labels + labels
        weights = np.array([seen.get(pair, 0.0) for pair in own_pairs.tolist()])
        if not weights.any():
            weights = label_totals[labels] / label_totals[labels].sum()
        n_kept = np.count_nonzero(weights >= _LEAST_SHARE * weights.max())
        kept = np.argsort(-weights, kind="stable")[:n_kept]
        shares = weights[kept] / weights[kept].sum()
        spread.append(_Shares(np.full(n_kept, entry), labels[kept], shares))
    return spread


def _share_out(
    counts: TagCounts, totals: np.ndarray, options: list[np.ndarray], n_labels: int
) -> tuple[_Shares, np.ndarray]:
    """The shares in the order of the raw entries, and each raw label's likeliest meaning."""
    n_options = np.array(list(map(len, options)))[counts.entry_labels] * (totals > 0)
    first_options = np.array([labels[0] if len(labels) else UNKNOWN for labels in options])
    entries = np.flatnonzero(n_options == 1)
    parts = [_Shares(entries, first_options[counts.entry_labels[entries]], np.ones(len(entries)))]
    label_totals = np.bincount(parts[0].labels, totals[entries], n_labels) + 1e-9
    if len(bare := np.flatnonzero(n_options > 1)):
        parts += _spread_bare_tags(counts, totals, options, parts[0], bare, label_totals)
    merged = _Shares(*map(np.concatenate, zip(*parts, strict=True)))
    order = np.argsort(merged.raw_entries, kind="stable")
    likeliest = [max(labels, key=label_totals.__getitem__, default=UNKNOWN) for labels in options]
    return _Shares(*(field[order] for field in merged)), np.array(likeliest)


def settle(counts: TagCounts, wanted: Sequence[str]) -> Corpus:
    raw = counts.windows
    totals = np.bincount(raw.current, counts.counts, len(counts.entry_words) + RESERVED)
    raw_label_totals = np.bincount(counts.entry_labels, totals[RESERVED:], len(counts.labels))
    columns = columns_in_use(counts.labels, raw_label_totals, wanted)
    meanings = meanings_of(counts.labels, columns)
    labels = settled_labels(meanings)
    numbers = {label: number for number, label in enumerate(labels)}
    options = [np.array([numbers[label] for label in meaning], np.int64) for meaning in meanings]
    _check_coverage(counts.labels, raw_label_totals, np.array(list(map(bool, meanings))), columns)
    shared, likeliest = _share_out(counts, totals[RESERVED:], options, len(labels))

    used_words, words = np.unique(counts.entry_words[shared.raw_entries], return_inverse=True)
    if len(labels) - 1 > max(_FEW_LABELS, _LABELS_PER_WORD * len(used_words)):
        raise ValueError(
            f"{len(labels) - 1:,} different labels for only {len(used_words):,} different words; "
            "are the word and tag columns swapped?"
        )
    pairs, share_entries = np.unique(words * len(labels) + shared.labels, return_inverse=True)
    share_entries += 1  # after the boundary's

    # A window is repeated for each share of its middle entry. A neighbour has just its greatest.
    n_shares = np.bincount(shared.raw_entries + RESERVED, minlength=len(totals))
    first_shares = starts_of(n_shares)[:-1]
    as_neighbour = np.where(n_shares > 0, np.append(share_entries, 0)[first_shares], UNKNOWN)
    as_neighbour[BOUNDARY] = BOUNDARY
    as_following = np.concatenate([[BOUNDARY, UNKNOWN], likeliest])
    raw_windows = owners_of(n_shares[raw.current])
    window_shares = spans(first_shares[raw.current], n_shares[raw.current])
    windows = Windows(
        as_neighbour[raw.previous[raw_windows]],
        share_entries[window_shares],
        as_following[raw.following[raw_windows]],
    )
    window_counts = counts.counts[raw_windows] * shared.shares[window_shares]

    if "pos" not in columns and are_upos(label.tag for label in labels):
        labels = [label._replace(pos=label.tag) for label in labels]
    return Corpus(
        columns=columns,
        labels=labels,
        words=counts.words.take(used_words).packed(),
        n_unlabelled=float(totals[n_shares == 0].sum()),
        entry_words=np.append(UNKNOWN, pairs // len(labels)),
        entry_labels=np.append(BOUNDARY, pairs % len(labels)),
        entry_counts=np.bincount(windows.current, window_counts, len(pairs) + 1),
        windows=windows,
        counts=window_counts,
    )
