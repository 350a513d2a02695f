"""The speed of each format and each further job, beside what its input alone costs."""

import gc
import io
import json
import os
import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import redirect_stdout
from functools import partial
from pathlib import Path
from typing import Any

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.__main__ import COLLECT_AFTER
from spacy_hmm_tagger.cli import app
from spacy_hmm_tagger.model.opening import english_model

from .raw_text import WARM_UP
from .scale import copies
from .servers import object_store, web_server
from .tools import Bench, Trial, race, rate, size_of, table, words_of

_COPIES = 20
_ECHO = "import sys\nfor line in sys.stdin: print(line, end='', flush=True)"


def _run(*arguments: object) -> None:
    thresholds = gc.get_threshold()
    gc.set_threshold(COLLECT_AFTER)
    with redirect_stdout(io.TextIOWrapper(io.BytesIO())):
        app(list(map(str, arguments)), standalone_mode=False)
    gc.set_threshold(*thresholds)


def _command(*arguments: object) -> Trial:
    """In this process, so that starting is left out; with a model that remembers no words."""

    def prepare() -> partial[None]:
        english_model.cache_clear()
        HMM.english().annotate(WARM_UP)
        return partial(_run, *arguments)

    return prepare


def _split_lines(path: Path) -> None:
    with open(path, "rb") as lines:
        for line in lines:
            b"\t".join(line.split())


def _inputs(bench: Bench) -> dict[str, Path]:
    paths = {"conllu": copies(bench, "test", _COPIES)}
    for ending in ("tsv", "vrt", "csv", "jsonl", "parquet"):
        paths[ending] = bench.scratch / f"features.{ending}"
        _run("convert", paths["conllu"], paths[ending], "--force")
    lines = paths["conllu"].read_text("utf-8").splitlines()
    texts = [line.removeprefix("# text = ") for line in lines if line.startswith("# text = ")]
    paragraphs = [" ".join(texts[first : first + 5]) for first in range(0, len(texts), 5)]
    paths |= {ending: bench.scratch / f"features.{ending}" for ending in ("txt", "xml")}
    paths["txt"].write_text("\n\n".join(paragraphs), "utf-8")
    paths["texts.jsonl"] = bench.scratch / "features.texts.jsonl"
    posts = (json.dumps({"id": n, "text": text}) + "\n" for n, text in enumerate(paragraphs))
    paths["texts.jsonl"].write_text("".join(posts))
    for ending in ("gz", "zst", "xz", "bz2"):
        paths[f"tsv.{ending}"] = bench.scratch / f"features.tsv.{ending}"
        _run("convert", paths["tsv"], paths[f"tsv.{ending}"], "--force")
    escaped = (text.replace("&", "&amp;").replace("<", "&lt;") for text in texts)
    paths["xml"].write_text("<text><p>" + "</p>\n<p>".join(escaped) + "</p></text>", "utf-8")
    return paths


def _commands(bench: Bench, url: str, bucket: str) -> Iterator[tuple[object, ...]]:
    paths, size = _inputs(bench), _COPIES * size_of(bench.corpus("en_ewt", "test"))
    output = ("-o", os.devnull)
    jobs: dict[str, tuple[Any, ...]] = {
        f"`tag`, .{ending}": ("tag", path, *output) for ending, path in paths.items()
    }
    posts, to_parquet = paths["texts.jsonl"], (*output, "--to", "parquet")
    _run("tag", paths["tsv"], "-o", tagged := bench.scratch / "tagged.tsv", "--force")
    _run("convert", paths["tsv"], stored := f"{bucket}/in.tsv")
    to_store = "-o", f"{bucket}/out.tsv", "--force"
    jobs |= {
        "`tag`, .txt to CoNLL-U": ("tag", paths["txt"], *output, "--to", "conllu"),
        "`tag`, .texts.jsonl to parquet": ("tag", posts, *to_parquet),
        "the same, with `--keep-columns id`": ("tag", posts, *to_parquet, "--keep-columns", "id"),
        "`tag`, .tsv from a web server on loopback": ("tag", f"{url}/{paths['tsv'].name}", *output),
        "`tag`, .tsv from and to an object store on loopback": ("tag", stored, *to_store),
        "`tag`, .tsv again onto its output": ("tag", paths["tsv"], "-o", tagged),
        "`tag`, .txt to parquet": ("tag", paths["txt"], *output, "--to", "parquet"),
        "`tag --tokenizer spacy`, .txt": ("tag", paths["txt"], *output, "--tokenizer", "spacy"),
        "`tag --confidence`, .conllu": ("tag", paths["conllu"], *output, "--confidence"),
        "`tag --keep-tags`, .conllu": ("tag", paths["conllu"], *output, "--keep-tags"),
        "`convert`, .conllu to .tsv": ("convert", paths["conllu"], paths["tsv"], "--force"),
        "`evaluate`": ("evaluate", paths["conllu"]),
        "`evaluate --raw`": ("evaluate", paths["conllu"], "--raw"),
    }
    seconds = race({name: _command(*arguments) for name, arguments in jobs.items()}, 5)
    for name, (_, source, *_) in jobs.items():
        is_plain = (
            isinstance(source, Path) and ".tsv" not in source.name and source != paths["parquet"]
        )
        floor = race(
            {"floor": partial(partial, _split_lines, source if is_plain else paths["tsv"])}, 3
        )
        yield name, rate(size / seconds[name]), rate(size / floor["floor"])


def _through_a_pipe(sentences: list[list[str]], *arguments: str) -> float:
    """Words a second, when each sentence waits for the answer to the one before."""
    command = [sys.executable, *arguments]
    options: dict[str, Any] = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen(command, encoding="utf-8", **options) as child:
        seconds = []
        for words in sentences:
            start = time.perf_counter()
            print(*words, file=child.stdin, flush=True)
            child.stdout.readline()
            seconds.append(time.perf_counter() - start)
    return size_of(sentences) / len(sentences) / statistics.median(seconds)


def measure(bench: Bench) -> str:
    sentences = words_of(bench.corpus("en_ewt", "test"))
    tagging = ("-m", "spacy_hmm_tagger", "tag", "--from", "tokens", "--to", "slash")
    speeds = (_through_a_pipe(sentences, *arguments) for arguments in (tagging, ("-c", _ECHO)))
    with web_server(bench.scratch) as url, object_store() as bucket:
        rows = list(_commands(bench, url, bucket))
    rows.append(("`tag`, a sentence at a time through a pipe", *map(rate, speeds)))
    return table(("command", "words/s", "floor, words/s"), rows)
