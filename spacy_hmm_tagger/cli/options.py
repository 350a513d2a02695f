"""What several commands share."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from functools import partial
from typing import Annotated, Any

import typer

from ..data.batch import Texts
from ..data.labels import checked_line_breaks
from ..files import standard_output
from ..formats.base import Reading, Source
from ..formats.registry import FORMATS
from ..formats.sources import find_sources, read_all
from ..formats.tabular.layout import READ, SKIPPED, checked_names
from ..imports import on_demand
from ..jobs.models import Opened
from ..segment.segmenter import Segmenter
from ..urls import shown

_LANGUAGE_CODE = re.compile(r"[A-Za-z]{2,3}([_-][A-Za-z0-9_-]+)?")


def _language_code(lang: str | None) -> str | None:
    if lang is not None and not _LANGUAGE_CODE.fullmatch(lang):
        raise ValueError(f"--lang takes a code such as fr or xx; got {lang!r}")
    return lang


Files = Annotated[
    list[str] | None,
    typer.Argument(
        help="Files, folders, URLs or ud:NAME; standard input if none.", show_default=False
    ),
]
ModelPath = Annotated[
    str | None,
    typer.Option(
        "--model",
        "-m",
        help="A model, a saved pipeline, or JSON or YAML tables. [default: English]",
    ),
]
From = Annotated[
    str | None, typer.Option("--from", help=f"The input's format: {', '.join(FORMATS)}.")
]
FromColumns = Annotated[
    str | None,
    typer.Option(
        metavar="NAMES", help="What the input's columns hold, as in word,lemma,tag; _ skips one."
    ),
]
TextColumn = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="The column or key with raw text. [default: text]"),
]


class Tokenizer(str, Enum):
    model = "model"
    spacy = "spacy"


TokenizerChoice = Annotated[
    Tokenizer,
    typer.Option("--tokenizer", help="Split raw text as the model does, or by spaCy's rules."),
]
LineBreaks = Annotated[
    str,
    typer.Option(
        callback=checked_line_breaks,
        metavar="auto|space|sentence",
        help="What a single line break is. auto: a sentence's end, unless the line was wrapped.",
    ),
]
Encoding = Annotated[str, typer.Option(help="The input's encoding.")]
Lexicon = Annotated[
    str | None, typer.Option(help="Your own words, with their tags and lemmas: word<TAB>tag lemma.")
]
Lang = Annotated[
    str | None,
    typer.Option(
        callback=_language_code,
        help="The language's code. [default: the model's, a UD file's, or xx]",
    ),
]
Force = Annotated[
    bool, typer.Option("--force", help="Allow an output that would destroy something.")
]
Exact = Annotated[bool, typer.Option("--exact", help="Do not prune the lattice. Much slower.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Jobs = Annotated[int, typer.Option("--jobs", "-j", min=1, max=1024, help="How many cores to use.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")
]


def sources_of(
    files: Sequence[str] | None,
    source_format: str | None,
    encoding: str,
    from_columns: str | None,
    text_column: str | None = None,
    tagged: bool = False,
    part: str = "train",
    line_breaks: str = "auto",
    keep_columns: Sequence[str] | None = None,
) -> list[Source]:
    names = ",".join(keep_columns or ()).split(",")
    kept = tuple(dict.fromkeys(filter(None, map(str.strip, names))))
    columns = checked_names(from_columns, "--from-columns", (*READ, SKIPPED))
    sources = find_sources(
        files or (),
        source_format,
        Reading(encoding, tagged, columns, text_column, part, line_breaks, kept),
    )
    for source in sources:
        if columns and not source.format.has_columns:
            raise source.error(0, f"{source.format.name} has no columns to name; use --from tsv")
        if kept and not source.format.names_columns:
            raise source.error(0, f"{source.format.name} has no named columns to keep")
    return sources


def names_of(files: Sequence[str] | None) -> str:
    return ", ".join(map(shown, files or ["standard input"]))


def splitting(opened: Opened, lang: str | None, tokenizer: Tokenizer) -> Callable[[], Segmenter]:
    return partial(opened.segmenter, lang, tokenizer is Tokenizer.spacy)


def read_with_progress(sources: Sequence[Source]) -> Iterator[Any]:
    """What `read_all` yields. Progress is shown if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield from read_all(sources)
        return
    with on_demand("tqdm").tqdm(unit=" words", unit_scale=True, leave=False, delay=0.5) as bar:
        for batch in read_all(sources):
            yield batch
            bar.update(batch.strings.data.count(b" ") if isinstance(batch, Texts) else len(batch))


def show(texts: Iterable[str]) -> None:
    """Print results as UTF-8, whatever the locale."""
    with standard_output() as stream:
        for text in texts:
            stream.write(text.encode("utf-8", "backslashreplace"))
            stream.flush()


def fail_on(failures: Sequence[str]) -> None:
    for failure in failures:
        print(f"hmm-tagger: {failure}", file=sys.stderr)
    if failures:
        raise typer.Exit(1)
