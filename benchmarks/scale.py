"""How time and memory grow with the input."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from spacy_hmm_tagger import HMM

from .tools import Bench, race, read, run_command, size_of, table, words_of

_LONG_WORD = re.compile(r"^(\d+\t)(\w{8})", re.MULTILINE)


def _prefix(number: int) -> str:
    return "".join(chr(ord("a") + int(digit)) for digit in str(number)) if number else ""


def copies(bench: Bench, part: str, n: int) -> Path:
    """n copies of a part of en_ewt. Each spells its long words anew, so new words keep coming."""
    path = bench.scratch / f"{part}-{n}.conllu"
    if not path.exists():
        template = _LONG_WORD.sub("\\1\0\\2", bench.file("en_ewt", part).read_text("utf-8"))
        with open(path, "w", encoding="utf-8", newline="") as stream:
            stream.writelines(template.replace("\0", _prefix(number)) for number in range(n))
    return path


def _lines(bench: Bench, n: int, ending: str) -> Path:
    """Like `copies` of the test part, with a sentence a line, which takes a tenth of the disk."""
    path = bench.scratch / f"test-{n}{ending}"
    template = "".join(
        " ".join("\0" * (len(word) >= 8) + word for word in words) + "\n"
        for words in words_of(bench.corpus("en_ewt", "test"))
    )
    with open(path, "w", encoding="utf-8") as stream:
        stream.writelines(template.replace("\0", _prefix(number)) for number in range(n))
    return path


def streaming(bench: Bench) -> str:
    size, rows = size_of(bench.corpus("en_ewt", "test")), []
    for name in ("score", "tag"):
        run_command(name, bench.file("en_ewt", "dev"))  # compiles
    for name, n, path in (
        ("tag", 40, copies(bench, "test", 40)),
        ("tag", 400, copies(bench, "test", 400)),
        ("tag", 4000, _lines(bench, 4000, ".tok")),
        ("tag", 400, _lines(bench, 400, ".txt")),
        ("score", 400, copies(bench, "test", 400)),
        ("evaluate", 400, copies(bench, "test", 400)),
    ):
        usage = run_command(name, path, *(["-o", os.devnull] if name == "tag" else []))
        shown = f"`{name}`, {n * size / 1e6:.0f} million words, {path.suffix}"
        rows.append((shown, round(usage.megabytes)))
    return table(("command", "peak MB"), rows)


def _tag_at_once(path: Path, *n_jobs: int) -> None:
    with ThreadPoolExecutor() as pool:
        list(pool.map(partial(run_command, "tag", path, "-o", os.devnull, "--jobs"), n_jobs))


def two_cores(bench: Bench) -> str:
    rows = []
    for name, path in (
        ("the command, CoNLL-U, 5 million words", copies(bench, "test", 200)),
        ("the command, raw text, 5 million words", _lines(bench, 200, ".txt")),
    ):
        trials = {
            str(n_jobs): partial(partial, _tag_at_once, path, *n_jobs)
            for n_jobs in ([1], [2], [1, 1])
        }
        one, two, both = race(trials, 3).values()
        rows.append((name, one / two, 2 * one / both))
    hmm, sentences = HMM.english(), words_of(bench.corpus("en_ewt", "test")) * 80
    for call, work in ((hmm.annotate, list(map(" ".join, sentences))), (hmm.tag_many, sentences)):
        trials = {str(jobs): partial(partial, call, work, jobs=jobs) for jobs in (1, 2)}
        one, two = race(trials, 3).values()
        rows.append((f"`{call.__name__}`, the test part 80 times", one / two, "-"))
    return table(("tagging", "gain from two jobs", "two commands' gain"), rows)


def _generated(bench: Bench, n_tokens: int, n_labels: int, n_words: int) -> Path:
    """Zipfian words, each with a few labels, in a random order: the worst case for the counts."""
    random = np.random.RandomState(0)
    upos = "ADJ ADP ADV AUX CCONJ DET NOUN NUM PART PRON PROPN PUNCT SCONJ VERB".split()
    labels = [
        f"{upos[i % len(upos)]}\tT{i // 2}\tCase=C{i % 7}|Kind=K{i // 7}" for i in range(n_labels)
    ]
    words = (n_words ** random.random_sample(n_tokens)).astype(int)
    chosen = (words * 31 + random.geometric(0.7, n_tokens)) % n_labels
    path = bench.scratch / "generated.conllu"
    with open(path, "w", encoding="utf-8") as stream:
        for i, (word, label) in enumerate(zip(words.tolist(), chosen.tolist(), strict=True)):
            stream.write(
                f"{i % 15 + 1}\tw{_prefix(word)}\t_\t{labels[label]}\t_\t_\t_\t_\n"
                + "\n" * (i % 15 == 14)
            )
    return path


def growth(bench: Bench) -> str:
    size = size_of(read(bench.file("en_ewt", "train")))
    corpora = {f"en_ewt × {n}": (n * size, copies(bench, "train", n)) for n in (1, 2, 5, 10)}
    corpora["generated, 3,000 labels"] = 3_000_000, _generated(bench, 3_000_000, 3000, 300_000)
    model, rows = bench.scratch / "grown.hmm", []
    run_command("train", bench.file("en_ewt", "dev"), "-o", model)  # compiles
    for name, (n_tokens, path) in corpora.items():
        usage = run_command("train", path, "-o", model)
        rows.append(
            (
                name,
                f"{n_tokens:,}",
                usage.seconds,
                round(usage.megabytes),
                model.stat().st_size / 1e6,
            )
        )
    return table(("`hmm-tagger train` on", "tokens", "seconds", "peak MB", "model, MB"), rows)
