"""Raw counts, settled: which columns are in use, and what a bare or partial label stands for."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .arrays import spans, starts_of, sum_by_key
from .counts import BOUNDARY, RESERVED, Counts, split_keys
from .labels import BARE, COLUMNS, UPOS, Label

UNKNOWN = -1
_LEAST_SHARE = 0.02
_NAMES = {"tag": "XPOS", "pos": "UPOS"}


@dataclass(frozen=True)
class Tally:
    """Label 0 and entry 0 are the boundary; UNKNOWN is an unlabelled neighbour."""

    columns: tuple[str, ...]
    labels: list[Label]
    words: list[str]
    n_unlabelled: float
    # One item for each pair of word and label, in order, after the boundary's.
    entry_words: np.ndarray
    entry_labels: np.ndarray
    entry_counts: np.ndarray
    # One item for each window.
    previous: np.ndarray
    entries: np.ndarray
    next_labels: np.ndarray
    counts: np.ndarray


def columns_in_use(raw_labels: Sequence[Label], wanted: Sequence[str]) -> tuple[str, ...]:
    full = [label for label in raw_labels if label.pos != BARE]
    if not full:
        all_upos = all(label.tag in UPOS for label in raw_labels)
        filled = {"pos"} if all_upos else {"tag"}
    else:
        filled = {name for name in COLUMNS if any(getattr(label, name) for label in full)}
    in_use = filled & set(wanted)
    if "tag" in wanted and "tag" not in filled:
        in_use |= filled & {"pos"}  # with no XPOS, the tag is the UPOS
    if not raw_labels or not in_use - {"morph"}:
        raise ValueError(
            f"the training data has no {' or '.join(wanted[:2])} to learn from: give sentences of "
            "(word, tag), a CoNLL-U file with UPOS or XPOS, or Docs with tag_ or pos_"
        )
    return tuple(name for name in COLUMNS if name in in_use)


def settled_label(raw: Label, columns: Sequence[str]) -> Label | None:
    """The label under the columns in use, or None if it leaves one of them empty."""
    tag = raw.tag if "tag" in columns else raw.pos
    pos = raw.pos if "pos" in columns else ""
    if not tag or "pos" in columns and not pos:
        return None
    return Label(tag, pos, raw.morph if "morph" in columns else "")


def _meanings(raw_labels: Sequence[Label], columns: Sequence[str]) -> list[list[Label]]:
    """For each raw label, the labels that it may stand for."""
    settled = {raw: settled_label(raw, columns) for raw in raw_labels if raw.pos != BARE}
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


def _check_coverage(
    counts: Counts, totals: np.ndarray, usable: np.ndarray, columns: Sequence[str]
) -> None:
    """Refuse to drop most of a corpus because a few of its tokens fill another column."""
    if totals[~usable].sum() > totals[usable].sum():
        dropped = counts.labels[int(np.argmax(totals * ~usable))]
        empty = "pos" if dropped.tag and "pos" in columns else "tag"
        other = "tag" if empty == "pos" else "pos"
        raise ValueError(
            f"{totals[~usable].sum():,.0f} of {totals.sum():,.0f} tagged tokens in all have no "
            f"{_NAMES[empty]}, which others have; fill it in, or use --labels {other}"
        )


def tally(counts: Counts, wanted: Sequence[str]) -> Tally:
    columns = columns_in_use(counts.labels, wanted)
    meanings = _meanings(counts.labels, columns)
    distinct = sorted({label for meaning in meanings for label in meaning})
    numbers = {label: number for number, label in enumerate(distinct, 1)}
    options = [[numbers[label] for label in meaning] for meaning in meanings]
    n_labels = len(distinct) + 1

    raw_numbers = {label: number for number, label in enumerate(counts.labels)}
    raw_of_entry = np.array([raw_numbers[label] for _, label in counts.entries])
    previous, current, next_raw = split_keys(counts.keys)
    totals = np.bincount(current, counts.counts, len(counts.entries) + RESERVED)
    n_options = np.array(list(map(len, options)))
    raw_totals = np.bincount(raw_of_entry, totals[RESERVED:], len(options))
    _check_coverage(counts, raw_totals, n_options > 0, columns)

    used = np.flatnonzero((n_options[raw_of_entry] > 0) & (totals[RESERVED:] > 0))
    word_numbers: dict[str, int] = {}
    used_words = np.array(
        [word_numbers.setdefault(counts.entries[e][0], len(word_numbers)) for e in used.tolist()]
    )
    if len(distinct) > max(100, 4 * len(word_numbers)):
        raise ValueError(
            f"{len(distinct):,} different labels for only {len(word_numbers):,} different words; "
            "are the word and tag columns swapped?"
        )

    # A raw entry has one or more parts, each a settled entry with a share of its counts.
    first_option = np.array([option[0] if option else UNKNOWN for option in options])
    sure = n_options[raw_of_entry[used]] == 1
    owners = used[sure]
    keys = used_words[sure] * n_labels + first_option[raw_of_entry[owners]]
    label_totals = np.bincount(keys % n_labels, totals[owners + RESERVED], n_labels) + 1e-9
    parts = [(owners, keys, np.ones(len(keys)))]
    if not sure.all():
        seen = dict(
            zip(*map(np.ndarray.tolist, sum_by_key(keys, totals[owners + RESERVED])), strict=True)
        )
        for entry, word in zip(used[~sure].tolist(), used_words[~sure].tolist(), strict=True):
            option = np.array(options[raw_of_entry[entry]])
            shares = np.array([seen.get(key, 0.0) for key in (word * n_labels + option).tolist()])
            shares += label_totals[option] / label_totals[option].sum() * (not shares.any())
            kept = np.argsort(-shares, kind="stable")[
                : (shares >= _LEAST_SHARE * shares.max()).sum()
            ]
            parts.append(
                (
                    np.full(len(kept), entry),
                    word * n_labels + option[kept],
                    shares[kept] / shares[kept].sum(),
                )
            )
    owners, keys, shares = map(np.concatenate, zip(*parts, strict=True))
    order = np.argsort(owners, kind="stable")
    entry_keys, part_entries = np.unique(keys[order], return_inverse=True)
    n_parts = np.bincount(owners + RESERVED, minlength=len(totals))
    first_parts = starts_of(n_parts)[:-1]

    # As a neighbour, a bare tag stands for its likeliest label alone.
    as_neighbour = np.where(n_parts > 0, np.append(part_entries, 0)[first_parts] + 1, UNKNOWN)
    as_neighbour[BOUNDARY] = BOUNDARY
    likeliest = [max(option, key=label_totals.__getitem__, default=UNKNOWN) for option in options]
    windows = np.repeat(np.arange(len(current)), n_parts[current])
    window_parts = spans(first_parts[current], n_parts[current])
    entries = part_entries[window_parts] + 1
    window_counts = counts.counts[windows] * shares[order][window_parts]

    if "pos" not in columns and all(label.tag in UPOS for label in distinct):
        distinct = [label._replace(pos=label.tag) for label in distinct]
    return Tally(
        columns=columns,
        labels=[Label(), *distinct],
        words=list(word_numbers),
        n_unlabelled=float(totals[n_parts == 0].sum()),
        entry_words=np.append(UNKNOWN, entry_keys // n_labels),
        entry_labels=np.append(BOUNDARY, entry_keys % n_labels),
        entry_counts=np.bincount(entries, window_counts, len(entry_keys) + 1),
        previous=as_neighbour[previous[windows]],
        entries=entries,
        next_labels=np.array([BOUNDARY, UNKNOWN, *likeliest])[next_raw[windows]],
        counts=window_counts,
    )
