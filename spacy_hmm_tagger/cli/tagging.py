"""hmm-tagger tag, score, nbest and convert"""

from dataclasses import replace
from typing import Annotated

import typer

from ..core.labels import DETAILS
from ..formats.corpus import WRITABLE, ending_of, find_sources, format_of
from ..jobs.parallel import in_order
from ..jobs.tagging import Tagger, convert_block
from ..jobs.writing import is_folder, plan, write_all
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
    Scheduler,
    blocks_of,
    fail_on,
    open_model,
    protect,
    show,
)

To = Annotated[str | None, typer.Option(help=f"The output's format: {', '.join(WRITABLE)}.")]


def tag(
    files: Files = None,
    model: ModelPath = None,
    to: To = None,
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
    lang: Lang = None,
    source_format: From = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Tag raw text, tokens or a corpus."""
    hmm = open_model(model, lexicon, encoding)
    sources = find_sources(files or (), source_format, encoding, lang or hmm.lang)
    details = [
        name
        for name, wanted in zip(DETAILS, (confidence, alternatives, unseen), strict=True)
        if wanted
    ]
    folder = is_folder(output, sources) or scheduler is not None and not ending_of(output or "")
    targets = plan(sources, output, to, folder)
    if details and any(target.format == "slash" for target in targets):
        raise ValueError(f"slash has no room for --{details[0]}; add --to tsv, conllu or jsonl")
    protect(output, model, lexicon)
    tagger = Tagger(hmm, keep_tags, details, exact)
    if scheduler is None:
        write_all(tagger, targets, blocks_of, jobs)
        return
    if output is None or not folder and len(sources) > 1:
        raise ValueError("with --scheduler, each input gets its own output; name a folder with -o")
    from ..cluster import tag_files

    fail_on(tag_files(scheduler, tagger, targets))


def convert(
    file: Annotated[str, typer.Argument(help="A file or a folder; - is standard input.")],
    out: Annotated[str, typer.Argument(help="A file or a folder; - is standard output.")],
    to: To = None,
    lang: Annotated[str, typer.Option(help="The language of raw text.")] = "xx",
    source_format: From = None,
    encoding: Encoding = "utf-8",
) -> None:
    """Write a corpus in another format."""
    sources = find_sources([file], source_format, encoding, lang)
    folder = is_folder(out, sources)
    if to is None and not folder and out != "-" and format_of(out) not in WRITABLE:
        raise ValueError(
            f"{out}: cannot write the ending {ending_of(out)!r}; --to takes {', '.join(WRITABLE)}"
        )
    targets = [replace(target, encoding="utf-8") for target in plan(sources, out, to, folder)]
    write_all(convert_block, targets, blocks_of, 1)


def score(
    files: Files = None,
    model: ModelPath = None,
    as_json: AsJson = False,
    lexicon: Lexicon = None,
    exact: Exact = False,
    lang: Lang = None,
    source_format: From = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = 1,
) -> None:
    """Print each sentence's log-likelihood, perplexity and words."""
    from ..jobs.scoring import Scorer

    hmm = open_model(model, lexicon, encoding)
    sources = find_sources(files or (), source_format, encoding, lang or hmm.lang)
    show(in_order(Scorer(hmm, as_json, exact), blocks_of(sources), jobs))


def nbest(
    files: Files = None,
    n: Annotated[int, typer.Option("-n", min=1, help="How many at most.")] = 5,
    model: ModelPath = None,
    as_json: AsJson = False,
    lexicon: Lexicon = None,
    exact: Exact = False,
    lang: Lang = None,
    source_format: From = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = 1,
) -> None:
    """Print each sentence's best sequences of tags, with their log scores."""
    from ..jobs.scoring import Ranker

    hmm = open_model(model, lexicon, encoding)
    sources = find_sources(files or (), source_format, encoding, lang or hmm.lang)
    show(in_order(Ranker(hmm, n, as_json, exact), blocks_of(sources), jobs))
