"""hmm-tagger train"""

import sys
from typing import Annotated

import typer

from ..api import HMM
from ..data.labels import VARIANTS
from ..formats.base import Reading
from ..formats.dictionary import read_dictionary
from ..formats.treebanks import show_licences
from ..jobs.dask import count_files
from ..jobs.guard import check_file
from ..jobs.training import fit_on, open_base, recipe_for, untagged_sources
from ..model.annotator import Annotator
from ..model.counts import count
from ..model.training import refine
from ..urls import shown
from .options import (
    Encoding,
    Files,
    Force,
    From,
    FromColumns,
    Jobs,
    Lang,
    LineBreaks,
    Scheduler,
    fail_on,
    read_with_progress,
    sources_of,
)


def train(
    output: Annotated[str, typer.Option("--output", "-o", help="Where to save the model.")],
    files: Files = None,
    lang: Lang = None,
    variant: Annotated[
        str | None, typer.Option(help=f"{', '.join(VARIANTS)}. [default: trigram]")
    ] = None,
    labels: Annotated[
        str | None, typer.Option(help="Some of tag,pos,morph,lemma. [default: all that are filled]")
    ] = None,
    smoothing: Annotated[
        float | None, typer.Option(help="What textbook adds to every count. [default: 0.01]")
    ] = None,
    dictionary: Annotated[
        str | None, typer.Option(help="A file of word<TAB>lemma<TAB>tags, for the unseen words.")
    ] = None,
    dictionary_columns: Annotated[
        str | None, typer.Option(help="Another order of its columns, such as lemma,word,tag.")
    ] = None,
    base: Annotated[
        str | None, typer.Option(help="Add to this model's counts; 'english' is the bundled one.")
    ] = None,
    weight: Annotated[float, typer.Option(help="How many times the files count.")] = 1.0,
    untagged: Annotated[
        list[str] | None, typer.Option(help="Refine on this text by Baum-Welch.")
    ] = None,
    rounds: Annotated[int | None, typer.Option(min=0, help="Rounds of Baum-Welch.")] = None,
    anchor: Annotated[
        float, typer.Option(min=0, help="How firmly Baum-Welch keeps to the tagged counts.")
    ] = 1.0,
    source_format: From = None,
    from_columns: FromColumns = None,
    line_breaks: LineBreaks = "auto",
    encoding: Encoding = "utf-8",
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
    force: Force = False,
) -> None:
    """Fit a model on tagged files."""
    base_model = open_base(base)
    has_no_corpus = bool(base and (untagged or dictionary) and not files)
    sources = (
        []
        if has_no_corpus
        else sources_of(files, source_format, encoding, from_columns, tagged=True)
    )
    recipe = recipe_for(base_model, sources, variant, lang, labels, smoothing)
    raw = untagged_sources(
        untagged or (), source_format, Reading(encoding, line_breaks=line_breaks)
    )
    check_file(output, "model", force)
    if base_model is not None and (sources or anchor or dictionary):
        _ = base_model.counts  # if they are missing, say so before the files are read
    show_licences(sources + raw)
    if dictionary is not None:
        recipe = recipe.with_dictionary(
            lambda: read_dictionary(dictionary, dictionary_columns, encoding)
        )
    elif dictionary_columns is not None:
        raise ValueError("--dictionary-columns needs --dictionary")

    failures: list[str] = []
    if scheduler is None:
        counts = count(read_with_progress(sources), recipe.wanted, jobs)
    else:
        check_file(partial := f"{output}.partial", "model", force)
        counts, failures = count_files(scheduler, sources, recipe.wanted)
    if not len(counts):
        fail_on(failures)
    model = fit_on(sources, counts.weighted(weight), base_model, recipe)
    if failures:
        model.save(partial, force)
        advice = f"the other files are in {shown(partial)}; pass it as --base with the mended ones"
        fail_on([*failures, advice])
    if raw:
        batches = list(map(Annotator(model).split, read_with_progress(raw)))
        model = refine(model, batches, rounds, anchor)
    model.save(output, force)
    facts = HMM(model).info()
    print(
        f"{shown(output)}: {facts['tokens']:,} tokens, {facts['words']:,} words, "
        f"{facts['labels']:,} labels "
        f"({', '.join(facts['columns'])}), {facts['unlabelled']:,} unlabelled tokens left out",
        file=sys.stderr,
    )
