"""An explanation of one sentence, as text. It also draws itself."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

from ..core.trace import Cell, Trace
from ..files import PathLike, write_whole

CELLS_SHOWN = 6


def probability(log_value: float) -> str:
    """exp(log_value) to three digits, even where a float would be 0."""
    if log_value == -math.inf or abs(log_value) < 700:
        return f"{math.exp(log_value):.3g}"
    exponent, fraction = divmod(log_value / math.log(10), 1)
    return f"{10**fraction:.3g}e{exponent:+.0f}"


def printable(text: str) -> str:
    """Control characters are spelled out, so a word cannot steer the terminal."""
    return "".join(c if c.isprintable() else repr(c)[1:-1] for c in text)


def _table(rows: list[list[str]]) -> Iterator[str]:
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return ("  " + "  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)


@dataclass(frozen=True, repr=False)
class Explanation:
    """Print it, show it in a notebook, or `save` it as SVG. `trace` has the figures."""

    trace: Trace
    forward: bool = False

    @property
    def log_path(self) -> float:
        return sum(factor.log_value for factor in self.trace.factors)

    def shown_cells(self, i: int) -> list[Cell]:
        """A word's likeliest tags, and those that the two paths take."""
        trace = self.trace
        taken = {trace.tags[i], *([trace.rival[0][i]] if trace.rival else [])}
        return [
            cell
            for k, cell in enumerate(trace.columns[i].cells)
            if k < CELLS_SHOWN or cell.tag in taken
        ]

    def totals(self) -> list[list[str]]:
        trace = self.trace
        emitted = sum(factor.log_value for factor in trace.factors if factor.is_emission)
        moved = sum(factor.log_value for factor in trace.factors if not factor.is_emission)
        rows = [
            ("P(W | T)", emitted, "the words given the tags: the product of the emissions"),
            ("P(T)", moved, "the tags alone: the product of the transitions"),
            ("P(W, T)", emitted + moved, "the joint probability: the product of all factors"),
        ]
        if trace.log_joint > emitted + moved + 1e-3:
            rows[-1] = (
                "P(W, path)",
                emitted + moved,
                "the best hidden path with these tags: all the factors",
            )
            rows.append(
                (
                    "P(W, T)",
                    trace.log_joint,
                    "the joint probability: all hidden paths with these tags",
                )
            )
        rows.append(
            (
                "P(W)",
                trace.log_likelihood,
                "the likelihood of the words: the sum over all T (forward)",
            )
        )
        if trace.log_likelihood > -math.inf:
            rows.append(
                ("P(T | W)", trace.log_joint - trace.log_likelihood, "the tags given the words")
            )
        return [[name, f"= {probability(value)}", meaning] for name, value, meaning in rows]

    def rivalry(self) -> str:
        if self.trace.rival is None:
            return "Runner-up: none; no other tags are in the lattice."
        tags, log_score = self.trace.rival
        margin = self.log_path - log_score
        words = (column.word for column in self.trace.columns)
        changes = ", ".join(
            f"{w}/{new}"
            for w, old, new in zip(words, self.trace.tags, tags, strict=True)
            if old != new
        )
        if margin == -math.inf:
            return f"Best tags: {changes}; the given ones are impossible."
        title, side = ("Runner-up", "less") if margin >= 0 else ("Best tags", "more")
        ratio = f"{probability(abs(margin))} times {side} likely"
        return f"{title}: {changes}; margin {abs(margin):.2f} nats ({ratio})."

    def notes(self) -> Iterator[str]:
        columns = self.trace.columns
        if any(factor.is_emission and factor.name.endswith("])") for factor in self.trace.factors):
            yield "A frequent word has states of its own (TAG[word]), which emit only that word."
        for mode in dict.fromkeys(column.letter_case for column in columns if column.letter_case):
            yield f"Written in {mode}, so letter case is ignored."
        for column, tag in zip(columns, self.trace.tags, strict=True):
            if column.clues:
                clues = "; ".join(
                    f"{clue.description} (+{clue.weight:.1f})" for clue in column.clues
                )
                rival = column.clues[0].rival
                yield f"{column.word} is unseen. For {tag} against {rival}: {clues}."
            elif column.unseen and not column.letter_case:
                yield f"{column.word} is unseen, and its neighbours decided."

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
        from .picture import draw

        return draw(self)

    _repr_svg_ = svg

    def save(self, path: PathLike) -> None:
        if Path(path).suffix.lower() not in (".svg", ""):
            raise ValueError(f"{path}: the picture is SVG, so its name must end in .svg")
        write_whole(path, self.svg().encode())
