"""Lays out the trellis of an explanation."""

import textwrap
from itertools import pairwise
from typing import NamedTuple

from ..hmm.trace import Cell
from .account import Account, probability
from .rendering import render

MARK = b"<title>The trellis of a hidden Markov model"  # near the top of each picture

_MARGIN, _TOP, _ROW, _GAP, _LINE = 24, 64, 66, 62, 20
_CHARACTER = 7.6  # the width of one, roughly
_LONGEST_WORD = 24


class Node(NamedTuple):
    x: float
    y: float
    width: float
    cell: Cell
    on_path: bool


def _clipped(word: str) -> str:
    return word if len(word) <= _LONGEST_WORD else word[: _LONGEST_WORD - 1] + "…"


def draw(account: Account) -> str:
    trace = account.trace
    columns: list[dict[str, Node]] = []
    heads = []
    x = float(_MARGIN + _GAP)
    for i, column in enumerate(trace.columns):
        cells = account.shown_cells(i)
        if trace.tags[i] not in {cell.tag for cell in cells}:  # a given tag that the lattice lacks
            emission = next(f.log_value for f in trace.factors if f.is_emission and f.position == i)
            cells.append(Cell(trace.tags[i], 0.0, emission, float("-inf"), float("-inf")))
        width = _CHARACTER * max(
            12, len(_clipped(column.word)), *(len(cell.tag) + 7 for cell in cells)
        )
        nodes = (
            Node(x, _TOP + _ROW * k, width, cell, cell.tag == trace.tags[i])
            for k, cell in enumerate(cells)
        )
        columns.append({node.cell.tag: node for node in nodes})
        heads.append((x + width / 2, _clipped(column.word), column.unseen))
        x += width + _GAP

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
    bottom = _TOP + _ROW * max(map(len, columns), default=0) + 16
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
        steps=list(map(probability, steps)),
        ends=any(factor.position == len(columns) for factor in trace.factors),
        rival=list(pairwise(stops(trace.rival[0]))) if trace.rival else [],
        totals=totals,
        notes=notes,
        forward=account.forward,
        probability=probability,
    )
