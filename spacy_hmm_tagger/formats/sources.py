"""Finds the input files that some paths stand for, and their formats."""

import logging
import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from pathlib import Path

from ..data.batch import Batch, Input
from ..errors import FormatError
from ..files import PathLike
from ..urls import as_local, below, facts_of, files_below, is_url, name_of, shown
from .base import STANDARD_INPUT, Format, Reading, Source
from .registry import FORMATS, TEXT, ending_of, format_of
from .streams import checked_encoding
from .treebanks import fetch_treebank, names_treebank

_NOTE = re.compile(r"(readme|licen[cs]e)(\.(txt|md|rst))?", re.IGNORECASE)
_NAMED = 3


def report_passed_over(paths: Sequence[PathLike], why: str) -> None:
    if paths:
        count = "1 file" if len(paths) == 1 else f"{len(paths):,} files"
        names = ", ".join(map(shown, paths[:_NAMED])) + (", ..." if len(paths) > _NAMED else "")
        logging.getLogger(__name__).warning(
            "hmm-tagger: passed over %s (%s): %s", count, why, names
        )


def _walk(folder: Path, visited: set[Path]) -> Iterator[Path]:
    """The files below a folder, through links too, but never one folder twice."""
    visited.add(folder.resolve())
    for path in sorted(folder.iterdir()):
        if not path.is_dir() or path.name.startswith("."):
            yield path
        elif path.resolve() not in visited:
            yield from _walk(path, visited)


def _names_below(folder: str) -> dict[str, bool]:
    """What lies below a folder, and whether each is a regular file."""
    if is_url(folder):
        return dict.fromkeys(files_below(folder), True)
    return {str(path.relative_to(folder)): path.is_file() for path in _walk(Path(folder), set())}


def _is_corpus(name: str) -> bool:
    """In an object store, a name such as "/etc/x" could lead out of the output's folder."""
    path = Path(name)
    is_hidden = path.anchor or any(part.startswith(".") for part in path.parts)
    return not is_hidden and not _NOTE.fullmatch(path.name)


def _search(folder: str, wanted: Format | None, tagged: bool) -> list[str]:
    """The names of the corpus files below a folder."""
    everything = _names_below(folder)
    files = [name for name, is_file in everything.items() if is_file and _is_corpus(name)]
    if wanted:
        found = [name for name in files if format_of(name) is wanted] or files
    else:
        found = [n for n in files if (known := format_of(n)) and (known.has_tags or not tagged)]
    if not found:
        cause = "no file here has a known ending; name their format with --from"
        raise FormatError.at(shown(folder), 0, cause)
    others = [below(folder, name) for name in sorted(everything.keys() - found)]
    report_passed_over(others, "hidden, a README or licence, or of another format")
    return found


def _is_folder(path: str) -> bool:
    """It raises for a missing file, so that this is named before any work is done."""
    if is_url(path):
        return bool(facts_of(path)["type"] == "directory")
    return stat.S_ISDIR(os.stat(path).st_mode)


def find_sources(
    paths: Iterable[PathLike], format_name: str | None = None, reading: Reading | None = None
) -> list[Source]:
    """Standard input stands in if there are no paths."""
    reading = reading or Reading()
    reading = replace(reading, encoding=checked_encoding(reading.encoding))
    usable = ", ".join(name for name, f in FORMATS.items() if f.has_tags or not reading.tagged)
    if format_name is not None and format_name not in FORMATS:
        raise FormatError(f"there is no format {format_name!r}; --from takes {usable}")
    wanted = FORMATS.get(format_name or "")

    def source_of(path: str, relative: str, folder: str | None = None) -> Source:
        known = wanted or (TEXT if path == STANDARD_INPUT else format_of(path))
        if known is None:
            cause = f"the ending {ending_of(path)!r} names no format"
            raise FormatError.at(shown(path), 0, f"{cause}; give one with --from ({usable})")
        source = Source(path, known, reading, relative, folder)
        if reading.tagged and not known.has_tags:
            cause = f"tags are needed, and the format {known.name} has none"
            raise source.error(0, f"{cause}; use --from ({usable})")
        return source

    sources = []
    for given in [as_local(os.fspath(path)) for path in paths] or [STANDARD_INPUT]:
        if given == STANDARD_INPUT:
            sources.append(source_of(given, "stdin"))
        elif names_treebank(given):
            treebank = fetch_treebank(given)
            sources.extend(
                Source(str(p), FORMATS["conllu"], reading, p.name, licences=treebank.licences)
                for p in treebank.files(reading.part)
            )
        elif _is_folder(given):
            names = _search(given, wanted, reading.tagged)
            sources.extend(source_of(below(given, name), name, given) for name in names)
        else:
            sources.append(source_of(given, name_of(given)))
    return sources


def read_all(sources: Iterable[Source]) -> Iterator[Input]:
    return (read for source in sources for read in source.inputs())


def read_tagged(sources: Iterable[Source]) -> Iterator[Batch]:
    return (batch for source in sources for batch in source.batches())
