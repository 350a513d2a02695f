"""hmm-tagger train"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from ..core.labels import VARIANTS, checked_columns, checked_lang, checked_variant
from ..formats.corpus import find_sources, format_of
from ..formats.streams import display_name
from .options import Encoding, Files, From, Jobs, Scheduler, blocks_of, fail_on, open_model, protect


def train(
    output: Annotated[str, typer.Option("--output", "-o", help="Where to save the model.")],
    files: Files = None,
    lang: Annotated[
        str | None, typer.Option(help="Picks the tokeniser for raw text. [default: xx]")
    ] = None,
    variant: Annotated[
        str | None, typer.Option(help=f"{', '.join(VARIANTS)}. [default: trigram]")
    ] = None,
    labels: Annotated[
        str | None, typer.Option(help="Some of tag,pos,morph. [default: all that are filled]")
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
    encoding: Encoding = "utf-8",
    jobs: Jobs = 1,
    scheduler: Scheduler = None,
) -> None:
    """Fit a model on tagged files."""
    from ..core.counts import Counter
    from ..core.model import Model
    from ..hmm import HMM
    from ..jobs.counting import count

    hmm = (
        None
        if base is None
        else open_model(None if base == "english" and not Path(base).exists() else base)
    )
    lang = checked_lang(lang or (hmm.lang if hmm else "xx"))
    if len(lang) > 3 and lang.isalpha():
        raise ValueError(f"--lang takes a code such as fr or xx; got {lang!r}")
    variant = checked_variant(variant or (hmm.variant if hmm else "trigram"))
    wanted = checked_columns(labels or (hmm.model.about.wanted if hmm else None))
    only_refine = bool(hmm and untagged and not files)
    sources = [] if only_refine else find_sources(files or (), source_format, encoding, tagged=True)
    raw = [
        source
        for path in untagged or ()
        for source in find_sources(
            [path],
            None if format_of(path) or Path(path).is_dir() else source_format,
            encoding,
            lang,
        )
    ]
    protect(output, *(source.path for source in sources + raw))

    failures: list[str] = []
    if scheduler is None:
        counts = count(blocks_of(sources), wanted, jobs) if sources else Counter().counts()
    else:
        from ..cluster import count_files

        counts, failures = count_files(scheduler, sources, wanted)
    if failures and not counts.entries:
        fail_on(failures)
    counts = counts.weighted(weight)
    try:
        if hmm is None:
            hmm = HMM(Model.fit(counts, variant, lang, wanted))
        elif sources or (variant, lang, list(wanted)) != (
            hmm.variant,
            hmm.lang,
            hmm.model.about.wanted,
        ):
            hmm = HMM(hmm.model.with_counts(counts, variant, lang, wanted))
    except ValueError as error:
        names = ", ".join(display_name(source.path) for source in sources[:3]) + ", ..." * (
            len(sources) > 3
        )
        raise ValueError(f"{names or base}: {error}") from None
    if failures:
        hmm.save(f"{output}.partial")
        advice = f"the other files are in {output}.partial; pass it as --base with the mended ones"
        fail_on([*failures, advice])
    if raw:
        sentences = [sentence.words for block in blocks_of(raw) for sentence in block.sentences()]
        hmm = hmm.refined(sentences, rounds=rounds, anchor=anchor)
    hmm.save(output)
    facts = hmm.info()
    print(
        f"{output}: {facts['tokens']:,} tokens, {facts['words']:,} words, "
        f"{facts['labels']:,} labels "
        f"({', '.join(facts['columns'])}), {facts['unlabelled']:,} unlabelled tokens left out",
        file=sys.stderr,
    )
