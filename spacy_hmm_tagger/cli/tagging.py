"""hmm-tagger tag, score, nbest and convert"""

from dataclasses import replace
from typing import Annotated

import typer

from ..data.labels import DETAILS
from ..formats.base import STANDARD_INPUT
from ..formats.registry import WRITABLE, ending_of, format_of
from ..formats.streams import pause_watcher
from ..formats.tabular.layout import WRITTEN, checked_names
from ..jobs.dask import tag_files
from ..jobs.guard import check_streams
from ..jobs.models import open_model
from ..jobs.scoring import Ranker, Scorer
from ..jobs.tagging import Converting, Tagging
from ..jobs.targets import Wanted, names_folder, plan
from ..jobs.writing import write_all
from ..model.annotator import Annotator
from ..parallel import in_order
from ..segment.segmenter import by_priors
from ..segment.spacy_tokenizer import SpacyTokenizer
from .options import (
    AsJson,
    Encoding,
    Exact,
    Files,
    Force,
    From,
    FromColumns,
    Jobs,
    Lang,
    Lexicon,
    LineBreaks,
    ModelPath,
    Scheduler,
    TextColumn,
    Tokenizer,
    TokenizerChoice,
    fail_on,
    read_with_progress,
    show,
    sources_of,
    splitting,
)

To = Annotated[str | None, typer.Option(help=f"The output's format: {WRITABLE}.")]
ToColumns = Annotated[
    str | None, typer.Option(metavar="NAMES", help="Which columns to write, as in word,pos,lemma.")
]
KeepColumns = Annotated[
    list[str] | None,
    typer.Option(metavar="NAMES", help="Copy these columns or keys of each row to its words."),
]


def _wanted(to: str | None, to_columns: str | None, force: bool) -> Wanted:
    return Wanted(to, checked_names(to_columns, "--to-columns", (*WRITTEN, "file")), force)


def tag(
    files: Files = None,
    model: ModelPath = None,
    to: To = None,
    to_columns: ToColumns = None,
    keep_columns: KeepColumns = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", help="A file, or a folder for one file each.")
    ] = None,
    lexicon: Lexicon = None,
    keep_tags: Annotated[
        bool, typer.Option("--keep-tags", help="Keep the input's tags, and fill in the rest.")
    ] = False,
    confidence: Annotated[
        bool, typer.Option("--confidence", help="Add each tag's probability.")
    ] = False,
    alternatives: Annotated[
        bool, typer.Option("--alternatives", help="Add each word's likely tags.")
    ] = False,
    unseen: Annotated[
        bool, typer.Option("--unseen", help="Add whether each word is new to the model.")
    ] = False,
    exact: Exact = False,
    tokenizer: TokenizerChoice = Tokenizer.model,
    lang: Lang = None,
    source_format: From = None,
    from_columns: FromColumns = None,
    text_column: TextColumn = None,
    line_breaks: LineBreaks = "auto",
    encoding: Encoding = "utf-8",
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    force: Force = False,
) -> None:
    """Tag raw text, tokens or a corpus."""
    sources = sources_of(
        files,
        source_format,
        encoding,
        from_columns,
        text_column,
        line_breaks=line_breaks,
        keep_columns=keep_columns,
    )
    folder = names_folder(output, sources) or scheduler is not None and not ending_of(output or "")
    targets = plan(sources, output, _wanted(to, to_columns, force), folder)
    asked = dict(zip(DETAILS, (confidence, alternatives, unseen), strict=True))
    details = [name for name in DETAILS if asked[name]]
    for target in targets:
        for name in set(details) - target.writer.holds:
            advice = "add --to tsv, conllu or jsonl"
            raise ValueError(f"{target.writer.format} has no room for --{name}; {advice}")

    opened = open_model(model, lexicon)
    annotator = Annotator(
        opened.model, splitting(opened, lang, tokenizer), keep_tags, details, exact
    )
    chunks = any("noun_chunk" in (target.writer.columns or ()) for target in targets)
    job = Tagging(replace(annotator, chunks=chunks))
    check_streams(targets, opened.files)
    if scheduler is None:
        write_all(job, targets, read_with_progress, jobs)
    else:
        fail_on(tag_files(scheduler, job, targets))


def convert(
    file: Annotated[str, typer.Argument(help="A file or a folder; - is standard input.")],
    out: Annotated[str, typer.Argument(help="A file or a folder; - is standard output.")],
    to: To = None,
    to_columns: ToColumns = None,
    keep_columns: KeepColumns = None,
    lang: Lang = None,
    source_format: From = None,
    from_columns: FromColumns = None,
    text_column: TextColumn = None,
    line_breaks: LineBreaks = "auto",
    encoding: Encoding = "utf-8",
    force: Force = False,
) -> None:
    """Write a corpus in another format."""
    sources = sources_of(
        [file],
        source_format,
        encoding,
        from_columns,
        text_column,
        line_breaks=line_breaks,
        keep_columns=keep_columns,
    )
    folder, known = names_folder(out, sources), format_of(out)
    if to is None and not folder and out != STANDARD_INPUT and not (known and known.writer):
        raise ValueError(
            f"{out}: cannot write the ending {ending_of(out)!r}; --to takes {WRITABLE}"
        )
    targets = [
        replace(target, recodes=True)
        for target in plan(sources, out, _wanted(to, to_columns, force), folder)
    ]
    job = Converting(by_priors(SpacyTokenizer(lang or "xx")))
    check_streams(targets)
    write_all(job, targets, read_with_progress)


def score(
    files: Files = None,
    model: ModelPath = None,
    as_json: AsJson = False,
    lexicon: Lexicon = None,
    exact: Exact = False,
    tokenizer: TokenizerChoice = Tokenizer.model,
    lang: Lang = None,
    source_format: From = None,
    from_columns: FromColumns = None,
    text_column: TextColumn = None,
    line_breaks: LineBreaks = "auto",
    encoding: Encoding = "utf-8",
    jobs: Jobs = 1,
) -> None:
    """Print each sentence's log-likelihood, perplexity and words."""
    sources = sources_of(
        files, source_format, encoding, from_columns, text_column, line_breaks=line_breaks
    )
    opened = open_model(model, lexicon)
    annotator = Annotator(opened.model, splitting(opened, lang, tokenizer), exact=exact)
    show(
        in_order(
            Scorer(annotator, as_json), read_with_progress(sources), jobs, pause_watcher(sources)
        )
    )


def nbest(
    files: Files = None,
    n: Annotated[int, typer.Option("-n", min=1, help="How many at most.")] = 5,
    model: ModelPath = None,
    as_json: AsJson = False,
    lexicon: Lexicon = None,
    exact: Exact = False,
    tokenizer: TokenizerChoice = Tokenizer.model,
    lang: Lang = None,
    source_format: From = None,
    from_columns: FromColumns = None,
    text_column: TextColumn = None,
    line_breaks: LineBreaks = "auto",
    encoding: Encoding = "utf-8",
    jobs: Jobs = 1,
) -> None:
    """Print each sentence's best sequences of tags, with their log scores."""
    sources = sources_of(
        files, source_format, encoding, from_columns, text_column, line_breaks=line_breaks
    )
    opened = open_model(model, lexicon)
    annotator = Annotator(opened.model, splitting(opened, lang, tokenizer), exact=exact)
    show(
        in_order(
            Ranker(annotator, n, as_json), read_with_progress(sources), jobs, pause_watcher(sources)
        )
    )
