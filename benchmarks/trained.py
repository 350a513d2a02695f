"""Trains each tagger once for all the sections that need it."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from .taggers import RUSTLING, TAGGERS, Tag
from .tools import Bench, run_python, score, words_of

EVERYTHING = 10**9


class Trained(NamedTuple):
    name: str
    path: Path
    seconds: float
    megabytes: float

    def load(self) -> Tag:
        return TAGGERS[self.name].load(self.path)


@cache
def trained(bench: Bench, name: str, treebank: str, column: int, size: int) -> Trained:
    path = (
        bench.scratch / f"{list(TAGGERS).index(name)}-{treebank}-{column}-{size}.fb.zst"
    )  # as rustling wants
    if TAGGERS[name].train is None:
        return Trained(name, path, 0, 0)
    usage = run_python(
        "-m", "benchmarks.taggers", "train", name, bench.file(treebank, "train"), column, size, path
    )
    return Trained(name, path, float(usage.output), usage.megabytes)


@cache
def accuracy_of(bench: Bench, name: str, treebank: str, column: int, size: int) -> float:
    test = bench.corpus(treebank, "test")
    tagged = trained(bench, name, treebank, column, size).load()(words_of(test))
    if name == RUSTLING:
        tags = sorted(
            {
                token[column]
                for sentence in bench.corpus(treebank, "train")[:size]
                for token in sentence
            }
        )
        tagged = [[tags[state] for state in states] for states in tagged]
    return score(tagged, test, column)
