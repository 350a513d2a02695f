"""hmm-tagger evaluate, explain, sample and info"""

import json
from typing import Annotated

import typer

from ..files import write_whole
from ..formats.corpus import FORMATS, WRITABLE, find_sources
from ..formats.raw_text import split_text
from ..formats.sentence import Context, Sentence
from ..jobs.parallel import in_order
from ..jobs.writing import Piece, Target, write
from .options import (
    AsJson,
    Encoding,
    Exact,
    Files,
    From,
    Jobs,
    Lang,
    Lexicon,
    ModelPath,
    blocks_of,
    open_model,
    protect,
    show,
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
    source_format: From = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = 1,
) -> None:
    """Measure accuracy on gold tokens: for all, seen and unseen words."""
    from ..reports.evaluation import Evaluation, Evaluator

    hmm = open_model(model, lexicon, encoding)
    sources = find_sources(files or (), source_format, encoding, tagged=True)
    protect(report, model, lexicon, *(source.path for source in sources))
    result = Evaluation()
    for part in in_order(
        Evaluator(hmm, exact, detailed=report is not None), blocks_of(sources), jobs
    ):
        result.add(part)
    names = ", ".join(files or ["standard input"])
    if not result.summary()["accuracy"]:
        raise ValueError(f"{names}: no word has a gold {' or '.join(hmm.model.about.columns[:2])}")
    if report is not None:
        from ..reports.page import render_page

        write_whole(
            report,
            render_page(result, names, model or "the bundled English model").encode(
                "utf-8", "replace"
            ),
        )
    show([json.dumps(result.summary()) + "\n" if as_json else str(result)])


def explain(
    text: Annotated[str, typer.Argument(help="One sentence.")],
    tags: Annotated[
        str | None, typer.Option(help="Explain these tags, with spaces between them.")
    ] = None,
    model: ModelPath = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="OUT.svg", help="Also draw it.")
    ] = None,
    forward: Annotated[bool, typer.Option("--forward", help="Show the forward table too.")] = False,
    tokens: Annotated[
        bool, typer.Option("--tokens", help="Split the sentence at spaces only.")
    ] = False,
    lexicon: Lexicon = None,
    exact: Exact = False,
    lang: Lang = None,
) -> None:
    """Show why a sentence gets its tags."""
    hmm = open_model(model, lexicon)
    words, given = text.split(), None if tags is None else tags.split()
    if not tokens and (given is None or len(given) != len(words)):
        words = [
            word for sentence in split_text(text, 0, lang or hmm.lang) for word in sentence.words
        ]
    protect(output, model, lexicon)
    explanation = hmm.explain(words, given, forward=forward, exact=exact)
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
    to: Annotated[str, typer.Option(help=f"The output's format: {', '.join(WRITABLE)}.")] = "tsv",
) -> None:
    """Draw tagged sentences from the model."""
    render = FORMATS[to].render if to in WRITABLE else None
    if render is None:
        raise ValueError(f"cannot write the format {to!r}; --to takes {', '.join(WRITABLE)}")
    drawn = open_model(model).sample(n, seed, max_length=max_length)
    sentences = [
        Sentence([word for word, _ in tokens], tags=[tag for _, tag in tokens]) for tokens in drawn
    ]
    context = Context("the sample")
    write(Target(None, to, ()), [Piece.of(render(sentences, context), context)])


def info(
    model: ModelPath = None,
    as_json: AsJson = False,
    tables: Annotated[
        bool, typer.Option("--tables", help="Print a textbook model's π, A and B as JSON.")
    ] = False,
) -> None:
    """Describe a model."""
    hmm = open_model(model)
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
