"""The two plots of the docs."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any


@contextmanager
def _axes(path: Path, x_label: str) -> Iterator[Any]:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    figure = Figure((7.5, 4.2), layout="constrained")
    axes = figure.subplots()
    axes.set(xscale="log", xlabel=x_label, ylabel="XPOS accuracy on en_ewt test (%)")
    axes.grid(alpha=0.3)
    yield axes
    path.parent.mkdir(exist_ok=True)
    with rc_context({"svg.fonttype": "none", "svg.hashsalt": ""}):
        figure.savefig(path, metadata={"Date": None})


def accuracy_against_speed(path: Path, points: Mapping[str, tuple[float, float]]) -> None:
    with _axes(path, "tokens a second, one core") as axes:
        axes.margins(x=0.15, y=0.1)
        for name, point in points.items():
            axes.scatter(*point, color="#1769b5" if name.startswith("hmm_tagger") else "#777")
            below = name in ("hmm_tagger, bigram", "en_core_web_sm")
            axes.annotate(
                name,
                point,
                (0, -14 if below else 7),
                textcoords="offset points",
                ha="center",
                fontsize=9,
            )


def curves(path: Path, sizes: Sequence[int], lines: Mapping[str, Sequence[float]]) -> None:
    with _axes(path, "training sentences") as axes:
        for name, values in lines.items():
            axes.plot(sizes, values, "o-", label=name)
        axes.legend()
