"""An explanation of one sentence, as text. It also draws itself."""

from collections.abc import Callable, Iterator
from pathlib import Path

from ..files import PathLike, write_whole
from ..hmm.trace import Cell
from ..urls import name_of, shown
from .account import Account, probability
from .picture import draw


def printable(text: str) -> str:
    """Control characters are spelled out, so a word cannot steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _table(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


class Explanation(Account):
    """Print it, show it in a notebook, or `save` it as SVG. `trace` has the figures."""

    def _lines(self) -> Iterator[str]:
        trace = self.trace
        yield " ".join(
            f"{column.word}/{tag}" for column, tag in zip(trace.columns, trace.tags, strict=True)
        )
        yield ""
        yield f"Trellis (* marks the {'given' if trace.given else 'chosen'} tags)"
        figures: dict[str, Callable[[Cell], str]] = {
            "P(tag | W)": lambda cell: f"{cell.posterior:.3f}",
            "P(word | state)": lambda cell: probability(cell.log_emission),
            "Viterbi": lambda cell: probability(cell.log_viterbi),
        }
        if self.forward:
            figures["forward"] = lambda cell: probability(cell.log_forward)
            figures["backward"] = lambda cell: (
                "-" if cell.log_backward is None else probability(cell.log_backward)
            )
        rows = [["word", "tag", *figures]]
        for i, column in enumerate(trace.columns):
            cells = column.cells if self.forward else self.shown_cells(i)
            for k, cell in enumerate(cells):
                name = cell.tag + " *" * (cell.tag == trace.tags[i])
                rows.append(
                    [column.word * (k == 0), name, *(figure(cell) for figure in figures.values())]
                )
            if len(cells) < len(column.cells) or not cells:
                rest = f"{len(column.cells) - len(cells)} more" if cells else "none"
                rows.append([column.word * (not cells), rest, *[""] * len(figures)])
        yield from _table(rows)
        yield from ("", "Factors")
        marks = (" " if k == 0 else "×" for k in range(len(trace.factors)))
        yield from _table(
            [
                [f"{m} {f.name}", f"= {probability(f.log_value)}"]
                for m, f in zip(marks, trace.factors, strict=True)
            ]
        )
        yield ""
        yield from _table(self.totals())
        yield from ("", self.rivalry(), *self.notes())

    def __str__(self) -> str:
        return "\n".join(map(printable, self._lines()))

    __repr__ = __str__

    def svg(self) -> str:
        return draw(self)

    _repr_svg_ = svg

    def save(self, path: PathLike) -> None:
        if Path(name_of(path)).suffix.lower() not in (".svg", ""):
            raise ValueError(f"{shown(path)}: the picture is SVG, so its name must end in .svg")
        write_whole(path, self.svg().encode())
