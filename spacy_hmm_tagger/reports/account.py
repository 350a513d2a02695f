"""Puts the decoding of one sentence into figures and words, for the text and the picture alike."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

from ..hmm.trace import Cell, Trace

CELLS_SHOWN = 6


def probability(log_value: float) -> str:
    """exp(log_value) to three digits, even where a float would be 0."""
    if log_value == -math.inf or abs(log_value) < 700:
        return f"{math.exp(log_value):.3g}"
    exponent, fraction = divmod(log_value / math.log(10), 1)
    return f"{10**fraction:.3g}e{exponent:+.0f}"


@dataclass(frozen=True, repr=False)
class Account:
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
        # Several hidden paths may have the same tags, and the factors are those of one.
        has_others = trace.log_joint > emitted + moved + 1e-3
        name, noun = ("path", "the path") if has_others else ("T", "the tags")
        rows = [
            (f"P(W | {name})", emitted, f"the words given {noun}: the product of the emissions"),
            (f"P({name})", moved, f"{noun} alone: the product of the transitions"),
        ]
        joint = "the product of all factors"
        if has_others:
            best = "the best hidden path with these tags: all the factors"
            rows.append(("P(W, path)", emitted + moved, best))
            joint = "all hidden paths with these tags"
        log_joint = trace.log_joint if has_others else emitted + moved
        rows.append(("P(W, T)", log_joint, f"the joint probability: {joint}"))
        meaning = "the likelihood of the words: the sum over all T (forward)"
        rows.append(("P(W)", trace.log_likelihood, meaning))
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
            if column.reasons:
                reasons = "; ".join(
                    f"{reason.description} (+{reason.weight:.1f})" for reason in column.reasons
                )
                rival = column.reasons[0].rival
                yield f"{column.word} is unseen. For {tag} against {rival}: {reasons}."
            elif column.unseen and not column.letter_case:
                yield f"{column.word} is unseen, and its neighbours decided."
