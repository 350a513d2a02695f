"""How time and memory grow with the input."""

import os
import re
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np

from .tools import Bench, race, rate, read, run_command, size_of, table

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


def streaming(bench: Bench) -> str:
    size, rows = size_of(bench.corpus("en_ewt", "test")), []
    run_command("score", bench.file("en_ewt", "dev"))  # compiles
    run_command("tag", bench.file("en_ewt", "dev"))
    for n, repeats in ((40, 1), (400, 1), (400, 10)):
        if repeats == 1:
            path = copies(bench, "test", n)
        else:  # a sentence a line takes a tenth of the disk
            path = bench.scratch / "huge.tok"
            lines = "".join(
                " ".join(t[0] if len(t[0]) < 8 else "\0" + t[0] for t in s) + "\n"
                for s in bench.corpus("en_ewt", "test")
            )
            with open(path, "w", encoding="utf-8") as stream:
                stream.writelines(
                    lines.replace("\0", _prefix(number)) for number in range(n * repeats)
                )
        usage = run_command("tag", path, "-o", os.devnull)
        total = size * n * repeats
        rows.append(
            (
                f"`tag`, {total / 1e6:.0f} million words, {path.suffix}",
                usage.seconds,
                rate(total / usage.seconds),
                round(usage.megabytes),
            )
        )
    path = copies(bench, "test", 400)
    for name in ("score", "evaluate"):
        usage = run_command(name, path)
        rows.append(
            (
                f"`{name}`, 10 million words",
                usage.seconds,
                rate(400 * size / usage.seconds),
                round(usage.megabytes),
            )
        )
    tag = partial(run_command, "tag", path, "-o", os.devnull, "--jobs")

    def side_by_side() -> None:
        with ThreadPoolExecutor() as pool:
            list(pool.map(tag, (1, 1)))

    trials = (lambda: partial(tag, 1), lambda: partial(tag, 2), lambda: side_by_side)
    one, two, both = race(dict(zip("abc", trials, strict=True)), 5).values()
    for name, seconds, n in (("`tag --jobs 2`", two, 1), ("floor: two `tag` at once", both, 2)):
        gain = f"{name}, {n * one / seconds:.2f} times one job"
        rows.append((gain, seconds, rate(400 * n * size / seconds), "-"))
    return table(("command", "seconds", "tokens/s", "peak MB"), rows)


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
