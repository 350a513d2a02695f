"""The one rule for every output: what an existing file may be replaced by.

A file is replaced only by one of its own kind, with every kind of content that it has. A corpus
that is being read is replaced only if no filled cell changes.
"""

import filecmp
import os
from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NoReturn

import numpy as np

from ..data.batch import Batch
from ..data.characters import stripped
from ..data.labels import DETAILS
from ..data.strings import Strings
from ..errors import FormatError, shortened
from ..files import PathLike, descriptor_of, refuse_url
from ..formats.base import STANDARD_INPUT, Reading, Source, Writer
from ..formats.registry import FORMATS
from ..reports import page, picture
from ..storage.envelope import looks_like_model
from .targets import Identity, Target, identity, source_identity

MULTIWORDS = "multiword tokens"
_PLACES = ("doc", "sentence", "start", "end")  # a writer with room for them always has them
_FEW_ROWS = 3
_HEAD_BYTES = 1024
_RECOGNISERS: dict[str, Callable[[bytes], bool]] = {
    "model": looks_like_model,
    "report": lambda head: head.startswith(b"<!DOCTYPE html>") and page.MARK in head,
    "picture of a trellis": lambda head: head.startswith(b"<svg") and picture.MARK in head,
}
_IN_WORDS = {
    "tag": "tags",
    "pos": "UPOS",
    "morph": "features",
    "lemma": "lemmas",
    "head": "trees",
    "deprel": "trees",
}


def _refuse(path: PathLike | None, cause: str) -> NoReturn:
    name = "standard output" if path is None else path
    raise ValueError(f"{name}: {cause}; choose another output, or pass --force")


def _refuse_loss(path: str, kinds: Iterable[str]) -> NoReturn:
    names = ", ".join(sorted({_IN_WORDS.get(kind, kind) for kind in kinds}))
    _refuse(path, f"it has content that the output lacks, which would be lost ({names})")


def _kinds_read(batch: Batch) -> set[str]:
    kinds = {name for name, column in batch.columns.items() if column.filled().any()}
    kinds |= {MULTIWORDS} if len(batch.multiwords.firsts) else set()
    return kinds | (batch.original.extras() if batch.original else set())


def _could_be_tags(cells: Strings) -> bool:
    """Any table of two columns reads as a corpus, even one of ages or of translations."""
    values = cells.take(np.flatnonzero(cells.filled())).distinct()
    n_numbers = sum(not any(map(str.isalpha, v)) and any(map(str.isdigit, v)) for v in values)
    are_words = len(values) == len(cells) > _FEW_ROWS and any(map(str.islower, values))
    return 2 * n_numbers <= len(values) and not are_words


def _kinds_written(batch: Batch, writer: Writer) -> set[str]:
    cells = replace(batch, columns=writer.cells(batch))
    if writer.can_rewrite(batch):
        return _kinds_read(cells) | set(batch.details)
    kinds = _kinds_read(replace(cells, original=None)) | set(batch.details)
    return kinds & writer.holds | writer.adds


@dataclass
class Replacement:
    """What is left to check while the output is made."""

    path: str
    writer: Writer
    missing: set[str]  # kinds of content that the old file has, and the output has yet to show
    in_place: bool
    must_stay: bool  # whether only the very same bytes may replace it

    def check(self, before: Batch, after: Batch) -> None:
        if self.missing:
            self.missing -= _kinds_written(after, self.writer)
        if not self.in_place:
            return
        for name, new in self.writer.cells(after).items():
            old = before.columns.get(name)
            if old is None or old is new:
                continue
            changed = np.flatnonzero(stripped(old).filled() & ~stripped(old).equals(stripped(new)))
            for word in changed[:1]:
                line = "" if before.lines is None else f" in line {before.lines[word]}"
                change = f"{shortened(old[word])}{line} would become {shortened(new[word])}"
                _refuse(
                    self.path, f"it is an input, and its {_IN_WORDS[name]} would be lost: {change}"
                )

    def approve(self, draft: Path) -> None:
        if self.missing:
            _refuse_loss(self.path, self.missing)
        if self.must_stay and not filecmp.cmp(self.path, draft, shallow=False):
            _refuse(
                self.path, "it is not what this command writes, and what it holds would be lost"
            )


class Guard:
    """Knows a command's inputs, and refuses outputs that would destroy something."""

    def __init__(
        self, sources: Sequence[Source], other_inputs: Iterable[PathLike | None], force: bool
    ) -> None:
        self._force = force
        self._readers: dict[Identity | None, list[Source]] = defaultdict(list)
        for source in sources:
            self._readers[source_identity(source)].append(source)
        self._others = {identity(path) for path in other_inputs if path}

    def _is_at_risk(self, path: str | None, found: Identity | None, is_stream: bool) -> bool:
        """Whether writing replaces a file that holds something."""
        if self._force or found is None:
            return False
        if found in self._others or is_stream and found in self._readers:
            _refuse(path, "it is an input, which would be lost under the output")
        return not is_stream and os.path.getsize(str(path)) > 0

    def check_file(self, path: str, kind: str) -> None:
        """For a model, a report or a picture."""
        refuse_url(path)
        if Path(path).is_dir():
            raise ValueError(f"{path}: this is a folder; name a file for the {kind}")
        if self._is_at_risk(path, identity(path), descriptor_of(path) is not None):
            with open(path, "rb") as stream:
                if not _RECOGNISERS[kind](stream.read(_HEAD_BYTES)):
                    _refuse(path, f"it is not a {kind}, and would be lost under one")

    def check_corpus(
        self, target: Target, promised: Collection[str], prepare: Callable[[Batch], Batch]
    ) -> Replacement | None:
        """`promised` is what the job will add, and `prepare` what it does with the input's own."""
        if not self._is_at_risk(target.path, target.identity, target.is_stream):
            return None
        path, writer, readers = str(target.path), target.writer, self._readers.get(target.identity)
        if readers and (readers != list(target.sources) or len(readers) > 1):
            _refuse(path, "it is one of several inputs, and would be lost under the output")
        if readers and readers[0].format.name != writer.format:
            _refuse(path, f"it is an input, and would be lost under {writer.format}")

        old, is_ours = self._survey(target, readers[0].reading if readers else None)
        missing = old - ({*promised, *_PLACES} & writer.holds)
        if all(
            source.path != STANDARD_INPUT and identity(source.path) for source in target.sources
        ):
            lost = missing = self._lacking(missing, target, prepare)
        else:  # what can be read only once shows its content as it is tagged
            lost = set() if writer.rewrites else missing - writer.holds
        if lost and writer.columns and not readers:  # with no header, only its bytes can tell
            return Replacement(path, writer, set(), in_place=False, must_stay=True)
        if lost:
            _refuse_loss(path, lost)
        redoes_details = bool(readers) and not old.isdisjoint(set(promised) & set(DETAILS))
        must_stay = target.among_inputs or redoes_details or not (is_ours or readers)
        return Replacement(path, writer, missing, bool(readers), must_stay)

    @staticmethod
    def _survey(target: Target, as_input: Reading | None) -> tuple[set[str], bool]:
        """The kinds of content that the old file has, and whether it is a corpus."""
        known = FORMATS[target.writer.format]
        old = Source(str(target.path), known, as_input or Reading(target.encoding, tagged=True))
        kinds, has_words = set[str](), False
        try:
            for batch in old.batches():
                kinds |= _kinds_read(batch)
                has_words |= len(batch) > 0 and _could_be_tags(batch.column("tag"))
        except FormatError:
            if as_input:
                raise
            if target.writer.columns:
                return set(), False
            _refuse(target.path, f"it is not tagged {known.name}, and would be lost under that")
        return kinds, has_words

    @staticmethod
    def _lacking(kinds: set[str], target: Target, prepare: Callable[[Batch], Batch]) -> set[str]:
        """Those of some kinds of content that the inputs will not bring to the output."""
        writer = target.writer
        if not writer.rewrites and kinds - writer.holds:
            return kinds - writer.holds
        batches = (batch for source in target.sources for batch in source.batches())
        while kinds and (batch := next(batches, None)) is not None:
            kinds = kinds - _kinds_written(prepare(batch), writer)
        return kinds
