"""hmm-tagger evaluate, explain, sample and info"""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Annotated

import typer

from ..api import HMM
from ..data.batch import Batch, Texts
from ..data.strings import Strings
from ..data.tuples import tagged_batches
from ..files import write_whole
from ..formats.base import Source
from ..formats.registry import WRITABLE, writer_for
from ..jobs.guard import check_file
from ..jobs.models import open_model
from ..jobs.targets import Target
from ..jobs.writing import write
from ..model.annotator import Annotator
from ..parallel import in_order
from ..reports.evaluation import Evaluation, Evaluator
from ..reports.page import render_page
from ..reports.raw_evaluation import evaluate_raw
from ..urls import shown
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
    ModelPath,
    Tokenizer,
    TokenizerChoice,
    names_of,
    read_with_progress,
    show,
    sources_of,
    splitting,
)


def evaluate(
    files: Files = None,
    model: ModelPath = None,
    as_json: AsJson = False,
    report: Annotated[
        str | None, typer.Option(metavar="OUT.html", help="Also write a full report.")
    ] = None,
    lexicon: Lexicon = None,
    exact: Exact = False,
    raw: Annotated[
        bool,
        typer.Option("--raw", help="Score from the running text: F1 of words, sentences and tags."),
    ] = False,
    tokenizer: TokenizerChoice = Tokenizer.model,
    lang: Lang = None,
    source_format: From = None,
    from_columns: FromColumns = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = 1,
    force: Force = False,
) -> None:
    """Measure accuracy on gold tokens: for all, seen and unseen words. Or from raw text."""
    sources = sources_of(files, source_format, encoding, from_columns, tagged=True, part="test")
    opened = open_model(model, lexicon)
    if report is not None:
        check_file(report, "report", force)
    names, result, from_text = names_of(files), Evaluation(), None
    evaluator = Evaluator(opened.model, exact, detailed=report is not None)

    def read(source: Source) -> Iterator[Batch]:
        """The input may be a pipe, so a report's figures come from the same reading."""
        for batch in read_with_progress([source]):
            if report is not None:
                result.add(evaluator(batch))
            yield batch

    if raw:
        annotator = Annotator(opened.model, splitting(opened, lang, tokenizer), exact=exact)
        from_text = evaluate_raw(annotator, map(read, sources), jobs)
        if not from_text.f1():
            raise ValueError(f"{names}: there are no words to score")
    else:
        for part in in_order(evaluator, read_with_progress(sources), jobs):
            result.add(part)
    if (report or not raw) and not result.summary()["accuracy"]:
        wanted = " or ".join(opened.model.trained_columns[:2])
        raise ValueError(f"{names}: no word has a gold {wanted}")
    if report is not None:
        page = render_page(result, from_text, names, shown(model or "the bundled English model"))
        write_whole(report, page.encode("utf-8", "replace"))
    scores = from_text or result
    show([json.dumps(scores.summary()) + "\n" if as_json else str(scores)])


def explain(
    text: Annotated[str, typer.Argument(help="One sentence.")],
    tags: Annotated[
        str | None, typer.Option(help="Explain these tags, with spaces between them.")
    ] = None,
    model: ModelPath = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="OUT.svg", help="Also draw it.")
    ] = None,
    forward: Annotated[
        bool,
        typer.Option("--forward", "--backward", help="Show the forward and backward tables too."),
    ] = False,
    tokens: Annotated[
        bool, typer.Option("--tokens", help="Split the sentence at spaces only.")
    ] = False,
    lexicon: Lexicon = None,
    exact: Exact = False,
    tokenizer: TokenizerChoice = Tokenizer.model,
    lang: Lang = None,
    force: Force = False,
) -> None:
    """Show why a sentence gets its tags."""
    opened = open_model(model, lexicon)
    if output is not None:
        check_file(output, "picture of a trellis", force)
    words, given = text.split(), None if tags is None else tags.split()
    if not tokens and (given is None or len(given) != len(words)):
        raw = Texts(Strings.of([text]), line_breaks="space")
        words = (
            Annotator(opened.model, splitting(opened, lang, tokenizer)).split(raw).words.tolist()
        )
    explanation = HMM(opened.model).explain(words, given, forward=forward, exact=exact)
    if output is not None:
        explanation.save(output)
    show([f"{explanation}\n"])


def sample(
    n: Annotated[int, typer.Option("-n", min=0, help="How many sentences.")] = 5,
    model: ModelPath = None,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same sentences.")] = 0,
    max_length: Annotated[
        int | None, typer.Option(min=1, help="Cut sentences off at this length.")
    ] = None,
    to: Annotated[str, typer.Option(help=f"The output's format: {WRITABLE}.")] = "tsv",
) -> None:
    """Draw tagged sentences from the model."""
    target = Target(None, writer_for(to), ())
    drawn = HMM(open_model(model).model).sample(n, seed, max_length=max_length)
    batches = (
        replace(batch, columns={"tag": batch.columns["tag"]}) for batch in tagged_batches(drawn)
    )
    write(target, map(target.writer.render, batches))


def info(
    model: ModelPath = None,
    as_json: AsJson = False,
    tables: Annotated[
        bool, typer.Option("--tables", help="Print a textbook model's π, A and B as JSON.")
    ] = False,
) -> None:
    """Describe a model."""
    hmm = HMM(open_model(model).model)
    if tables and hmm.variant != "textbook":
        raise ValueError(
            "only a textbook model has the tables π, A and B; train one with --variant textbook"
        )
    facts = hmm.tables() if tables else hmm.info()
    if as_json or tables:
        show([json.dumps(facts, ensure_ascii=False, indent=1 if tables else None) + "\n"])
    else:
        show(
            f"{name:<12}{' '.join(value) if isinstance(value, list) else value}\n"
            for name, value in facts.items()
        )
