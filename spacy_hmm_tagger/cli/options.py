"""What several commands share."""

import sys
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from ..files import PIPELINE_MODEL
from ..formats.corpus import FORMATS, Block, Source

if TYPE_CHECKING:
    from ..hmm import HMM

Files = Annotated[
    list[str] | None,
    typer.Argument(help="Files or folders; standard input if none.", show_default=False),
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
Encoding = Annotated[str, typer.Option(help="The input's encoding.")]
Lexicon = Annotated[
    str | None, typer.Option(help="A file of word<TAB>tag... lines that limits those words.")
]
Lang = Annotated[str | None, typer.Option(help="The language of raw text. [default: the model's]")]
Exact = Annotated[bool, typer.Option("--exact", help="Do not prune the lattice. Much slower.")]
AsJson = Annotated[bool, typer.Option("--json", help="Print JSON.")]
Jobs = Annotated[int, typer.Option("--jobs", "-j", min=1, max=1024, help="How many cores to use.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler.")
]


def open_model(path: str | None, lexicon: str | None = None, encoding: str = "utf-8") -> "HMM":
    from ..formats.lexicon import read_lexicon
    from ..formats.tables import TABLE_ENDINGS, read_tables
    from ..hmm import HMM

    if path is None:
        hmm = HMM.english()
    elif Path(path).is_dir():
        saved = sorted(Path(path).glob(f"*/{PIPELINE_MODEL}")) or sorted(
            Path(path).glob(PIPELINE_MODEL)
        )
        if len(saved) != 1:
            raise ValueError(
                f"{path}: a pipeline needs one fitted hmm_tagger, and this has {len(saved)}; "
                "after `spacy train`, name the folder model-best"
            )
        hmm = HMM.load(saved[0])
    elif path.lower().endswith(TABLE_ENDINGS):
        tables = read_tables(path)
        try:
            hmm = HMM.from_tables(**tables)
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
    else:
        hmm = HMM.load(path)
    if lexicon is None:
        return hmm
    return hmm.with_lexicon({**hmm.model.lexicon, **read_lexicon(lexicon, hmm.tags, encoding)})


def blocks_of(sources: Sequence[Source]) -> Iterator[Block]:
    """All blocks of the sources, with progress if standard error is a terminal."""
    blocks = (block for source in sources for block in source.blocks())
    if not sys.stderr.isatty():
        yield from blocks
        return
    from tqdm import tqdm

    plain = all(
        Path(s.path).is_file() and s.format != "csv" and not s.path.lower().endswith(".gz")
        for s in sources
    )
    total = sum(Path(source.path).stat().st_size for source in sources) if plain else None
    with tqdm(
        total=total, unit="B", unit_scale=True, leave=False, delay=0.2, desc="reading"
    ) as bar:
        for block in blocks:
            yield block
            bar.update(len(block.content))


def protect(output: str | None, *inputs: str | None) -> None:
    """Refuse to write over an input that the output could not stand in for."""
    existing = [path for path in inputs if path and Path(path).is_file()]
    if output and Path(output).is_file() and any(map(Path(output).samefile, existing)):
        raise ValueError(
            f"{output}: this input would be lost under the output; choose another name"
        )


def show(texts: Iterable[str]) -> None:
    """Print results as UTF-8, whatever the locale."""
    for text in texts:
        sys.stdout.buffer.write(text.encode("utf-8", "backslashreplace"))
    sys.stdout.buffer.flush()


def fail_on(failures: Sequence[str]) -> None:
    for failure in failures:
        print(f"hmm-tagger: {failure}", file=sys.stderr)
    if failures:
        raise typer.Exit(1)
