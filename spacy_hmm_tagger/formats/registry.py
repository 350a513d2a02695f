"""The formats, by name and by ending."""

from collections.abc import Iterator
from pathlib import Path

from ..data.batch import Batch
from ..errors import FormatError
from ..files import PathLike
from . import conllu, csv, jsonl, lines, text, tsv
from .base import Format, Source, Writer
from .conllu_writer import ConlluWriter


# Importing spaCy takes longer than most commands, so only those that meet a DocBin do it.
def _read_docbin(source: Source) -> Iterator[Batch]:
    from .docbin import read

    return read(source)


def _docbin_writer() -> Writer:
    from .docbin import DocBinWriter

    return DocBinWriter()


_TAGS = frozenset({"tag"})
TEXT = Format("text", (".txt",), text.read)
TSV = Format("tsv", (".tsv", ".tt", ".vrt"), tsv.read, _TAGS, tsv.TsvWriter)
DOCBIN = Format("spacy", (".spacy",), _read_docbin, conllu.COLUMNS, _docbin_writer)
FORMATS = {
    known.name: known
    for known in (
        TEXT,
        Format("tokens", (".tok",), lines.read_tokens),
        Format("conllu", (".conllu",), conllu.read, conllu.COLUMNS, ConlluWriter),
        TSV,
        Format("csv", (".csv",), csv.read, _TAGS),
        Format("slash", (".pos",), lines.read_slash, _TAGS, lines.SlashWriter),
        Format("jsonl", (".jsonl",), jsonl.read, frozenset(jsonl.KEYS), jsonl.JsonlWriter),
        DOCBIN,
    )
}
WRITABLE = ", ".join(name for name, known in FORMATS.items() if known.writer)


def ending_of(path: PathLike) -> str:
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def format_of(path: PathLike) -> Format | None:
    return next((known for known in FORMATS.values() if ending_of(path) in known.endings), None)


def writer_for(name: str) -> Writer:
    known = FORMATS.get(name)
    if known is None or known.writer is None:
        raise FormatError(f"cannot write the format {name!r}; --to takes {WRITABLE}")
    return known.writer()
