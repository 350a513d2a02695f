"""Lays out the trellis of an explanation."""

import textwrap
from collections.abc import Mapping
from itertools import pairwise
from typing import NamedTuple

from ..hmm.trace import START, Cell
from .account import Account, probability
from .rendering import render

PICTURE_MARK = b"<title>The trellis of a hidden Markov model"  # near the top of each picture

_MARGIN, _TOP, _ROW, _GAP, _LINE = 24, 64, 66, 62, 20
_CHARACTER = 7.6  # the width of one, roughly
_LONGEST_WORD = 24
_SMALL = (
    6  # tags, up to which a textbook model's trellis has all its cells and a number on each edge
)
_LABELLED_GAP, _LABELLED_ROW = 170, 84
_LABEL_PLACE = 0.84  # along an edge
_BEST_OF_EACH = 2  # tags of each word that get a row in a larger one


class Node(NamedTuple):
    x: float
    y: float
    width: float
    cell: Cell
    on_path: bool


def _clipped(word: str) -> str:
    return word if len(word) <= _LONGEST_WORD else word[: _LONGEST_WORD - 1] + "…"


def _rows_of_tags(account: Account) -> list[str]:
    """For a textbook model, where each tag keeps one row."""
    trace = account.trace
    every = [cell.tag for column in trace.columns for cell in column.cells]
    if len({*every, *trace.tags}) > _SMALL:
        every = [cell.tag for column in trace.columns for cell in column.cells[:_BEST_OF_EACH]]
    return sorted({*every, *trace.tags, *(trace.rival[0] if trace.rival else ())})


def _edge_labels(
    columns: list[dict[str, Node]], log_steps: Mapping[tuple[str, str], float]
) -> list[tuple[float, float, str]]:
    """Each lies near its edge's end, where the edges into different cells have parted."""
    labels = [
        (node.x - _GAP / 2, node.y + 19, probability(log_steps[START, tag]))
        for column in columns[:1]
        for tag, node in column.items()
    ]
    for left, right in pairwise(columns):
        for a in left.values():
            for b in right.values():
                x, y = (
                    a.x + a.width + _LABEL_PLACE * _LABELLED_GAP,
                    a.y + _LABEL_PLACE * (b.y - a.y) + 29,
                )
                labels.append((x, y, probability(log_steps[a.cell.tag, b.cell.tag])))
    return labels


def draw(account: Account) -> str:
    trace = account.trace
    columns: list[dict[str, Node]] = []
    heads = []
    x = float(_MARGIN + _GAP)
    rows = _rows_of_tags(account) if trace.is_textbook else []
    is_whole = all(cell.tag in rows for column in trace.columns for cell in column.cells)
    log_steps = trace.log_steps if is_whole and len(rows) <= _SMALL else None
    gap, row_height = (_LABELLED_GAP, _LABELLED_ROW) if log_steps else (_GAP, _ROW)
    for i, column in enumerate(trace.columns):
        cells = [c for c in column.cells if c.tag in rows] if rows else account.shown_cells(i)
        if trace.tags[i] not in {cell.tag for cell in cells}:  # a given tag that the lattice lacks
            emission = next(f.log_value for f in trace.factors if f.is_emission and f.position == i)
            cells.append(Cell(trace.tags[i], 0.0, emission, float("-inf"), float("-inf")))
        width = _CHARACTER * max(
            12, len(_clipped(column.word)), *(len(cell.tag) + 7 for cell in cells)
        )
        nodes = (
            Node(
                x,
                _TOP + row_height * (rows.index(cell.tag) if rows else k),
                width,
                cell,
                cell.tag == trace.tags[i],
            )
            for k, cell in enumerate(cells)
        )
        columns.append({node.cell.tag: node for node in nodes})
        heads.append((x + width / 2, _clipped(column.word), column.unseen))
        x += width + (gap if i + 1 < len(trace.columns) else _GAP)

    def stops(tags: list[str]) -> list[Node]:
        return [column[tag] for column, tag in zip(columns, tags, strict=True) if tag in column]

    steps = [0.0] * (len(columns) + 1)
    for factor in trace.factors:
        steps[factor.position] += 0 if factor.is_emission else factor.log_value
    path = stops(trace.tags)
    width = max(x + _MARGIN, 680)
    sentences = [account.rivalry(), *account.notes()]
    notes = [
        line
        for text in sentences
        for line in textwrap.wrap(text, int((width - 2 * _MARGIN) / _CHARACTER))
    ]
    totals = account.totals()
    bottom = _TOP + row_height * max([len(rows), *map(len, columns)]) + 16
    return render(
        "trellis.svg",
        width=round(width),
        height=bottom + _LINE * (len(totals) + len(notes) + 2),
        margin=_MARGIN,
        gap=_GAP,
        line=_LINE,
        bottom=bottom,
        heads=heads,
        nodes=[node for column in columns for node in column.values()],
        links=[
            (a, b)
            for left, right in pairwise(columns)
            for a in left.values()
            for b in right.values()
        ],
        path=path,
        edge_labels=_edge_labels(columns, log_steps) if log_steps else [],
        openings=list(columns[0].values()) if log_steps and columns else [],
        steps=list(map(probability, steps)),
        ends=any(factor.position == len(columns) for factor in trace.factors),
        rival=list(pairwise(stops(trace.rival[0]))) if trace.rival else [],
        totals=totals,
        notes=notes,
        forward=account.forward,
        probability=probability,
    )
