"""Data, clocks and tables."""

import gc
import statistics
import subprocess
import sys
import time
from collections import deque
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import chain
from pathlib import Path
from typing import Any, NamedTuple

ROUNDS = 7
SMALL_TREEBANKS = ("fr_sequoia", "tr_imst", "hu_szeged", "vi_vtb", "cy_ccg", "mt_mudt")
XPOS, UPOS = 1, 2

Corpus = Sequence[Sequence[Any]]
Trial = Callable[[], Callable[[], object]]  # prepares, off the clock, the call that is timed


@cache
def read(path: Path) -> Corpus:
    """A treebank's words as (word, XPOS, UPOS, features). A peer's process needs none of ours."""
    blocks = path.read_text("utf-8").strip().split("\n\n")
    rows = ([line.split("\t") for line in block.split("\n")] for block in blocks)
    return [[(r[1], r[4], r[3], r[5]) for r in sentence if r[0].isdigit()] for sentence in rows]


@dataclass(frozen=True)
class Bench:
    treebanks: Path
    scratch: Path
    images: Path | None
    prose: Path | None

    def file(self, name: str, part: str) -> Path:
        return self.treebanks / name / f"{name}-ud-{part}.conllu"

    def corpus(self, name: str, part: str) -> Corpus:
        return read(self.file(name, part))

    def small_treebanks(self) -> list[str]:
        for name in SMALL_TREEBANKS:
            if not self.file(name, "train").exists():
                print(f"skipped: {name} is not in {self.treebanks}")
        return [name for name in SMALL_TREEBANKS if self.file(name, "train").exists()]


def words_of(corpus: Corpus) -> list[list[str]]:
    """New strings, as a tokeniser would hand them over: nothing about them is cached."""
    return ["\t".join(token[0] for token in sentence).split("\t") for sentence in corpus]


def size_of(sentences: Iterable[Sequence[Any]]) -> int:
    return sum(map(len, sentences))


def score(tagged: Iterable[Sequence[str]], corpus: Corpus, column: int) -> float:
    return 100 * statistics.fmean(
        tag == token[column] for tag, token in zip(chain(*tagged), chain(*corpus), strict=True)
    )


def each(call: Callable[[Any], object], items: Iterable[Any]) -> None:
    deque(map(call, items), 0)


def race(trials: Mapping[str, Trial], rounds: int = ROUNDS) -> dict[str, float]:
    """The median seconds of each trial, where the trials take turns."""
    times: dict[str, list[float]] = {name: [] for name in trials}
    for _ in range(rounds):
        for name, trial in trials.items():
            call = trial()
            gc.collect()
            gc.freeze()  # the corpora and the other taggers are not this one's garbage to scan
            start = time.perf_counter()
            call()
            times[name].append(time.perf_counter() - start)
            gc.unfreeze()
    return {name: statistics.median(seconds) for name, seconds in times.items()}


class Usage(NamedTuple):
    seconds: float
    megabytes: float  # the peak resident size
    output: str


# A small process does the starting, since a child's peak begins at the size of its parent.
_WATCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
code = subprocess.call(sys.argv[1:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print("\\n", time.perf_counter() - start, peak / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(code)
"""


def run_python(*arguments: object, **options: Any) -> Usage:
    line = [sys.executable, "-c", _WATCHER, sys.executable, *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True, **options)
    if done.returncode:
        raise RuntimeError(done.stderr)
    output, seconds, megabytes = f". {done.stdout}".rsplit(None, 2)
    return Usage(float(seconds), float(megabytes), output[2:])


def run_command(*arguments: object, **options: Any) -> Usage:
    return run_python("-m", "spacy_hmm_tagger", *arguments, **options)


def rate(per_second: float) -> str:
    return f"{float(f'{per_second:.3g}'):,.0f}"


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    rule = ["---", *["---:"] * (len(header) - 1)]
    lines = (
        [f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row]
        for row in (header, rule, *rows)
    )
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)
