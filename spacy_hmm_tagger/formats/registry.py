"""The formats, by name and by ending."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from ..data.batch import Batch
from ..errors import FormatError
from ..files import PathLike, compression_of
from ..urls import name_of
from . import conllu, lines, text, xml
from .base import Format, Source, Writer
from .conllu_writer import ConlluWriter
from .jsonl import reader as jsonl
from .jsonl.writer import JsonlWriter
from .tabular import csv, parquet, tsv, vertical


# Importing spaCy takes longer than most commands, so only those that meet a DocBin do it.
def _read_docbin(source: Source) -> Iterator[Batch]:
    from .docbin import read

    return read(source)


def _docbin_writer(columns: Sequence[str] | None) -> Writer:
    from .docbin import DocBinWriter

    return DocBinWriter(columns)


TEXT = Format("text", (".txt",), text.read)
TSV = Format(
    "tsv", (".tsv", ".tt"), tsv.read, True, tsv.TsvWriter, has_columns=True, names_columns=True
)
DOCBIN = Format("spacy", (".spacy",), _read_docbin, True, _docbin_writer)
FORMATS = {
    known.name: known
    for known in (
        TEXT,
        Format("tokens", (".tok",), lines.read_tokens),
        Format("conllu", (".conllu", ".conllup"), conllu.read, True, ConlluWriter),
        TSV,
        Format(
            "vertical",
            (".vrt", ".vert"),
            vertical.read,
            True,
            vertical.VerticalWriter,
            has_columns=True,
        ),
        Format("xml", (".xml",), xml.read, written_as="vertical"),
        Format("conll", (".conll",), tsv.read, True, has_columns=True),
        Format(
            "csv", (".csv",), csv.read, True, csv.CsvWriter, has_columns=True, names_columns=True
        ),
        Format(
            "parquet",
            (".parquet",),
            parquet.read,
            True,
            parquet.ParquetWriter,
            has_columns=True,
            names_columns=True,
        ),
        Format("slash", (".pos",), lines.read_slash, True, lines.SlashWriter),
        Format("jsonl", (".jsonl",), jsonl.read, True, JsonlWriter, names_columns=True),
        DOCBIN,
    )
}
WRITABLE = ", ".join(name for name, known in FORMATS.items() if known.writer)


def ending_of(path: PathLike) -> str:
    return Path(name_of(path).lower().removesuffix(compression_of(path))).suffix


def format_of(path: PathLike) -> Format | None:
    return next((known for known in FORMATS.values() if ending_of(path) in known.endings), None)


def writer_for(name: str, columns: Sequence[str] | None = None) -> Writer:
    known = FORMATS.get(name)
    if known is None or known.writer is None:
        raise FormatError(f"cannot write the format {name!r}; --to takes {WRITABLE}")
    return known.writer(columns)
