"""Opens model files."""

import os
from collections.abc import Iterator, Mapping
from functools import cache, cached_property
from pathlib import Path

from ..compiled.snapshots import kept
from ..errors import ModelFileError
from ..files import ENGLISH, PathLike, read_file
from ..storage.envelope import HEAD_BYTES, MAX_BYTES, unpack_file
from ..urls import facts_of, is_url, shown
from .counts_file import NO_COUNTS_FILE, CountsFile, counts_path
from .model import Model


def model_of_bytes(
    data: bytes, name: str | None = None, counts: CountsFile = NO_COUNTS_FILE
) -> Model:
    """`name` says in an error where the bytes came from."""
    try:
        return Model.from_bytes(data, counts)
    except ModelFileError as error:
        raise ModelFileError(f"{name}: {error}" if name else str(error)) from None


def load_model(path: PathLike) -> Model:
    size = facts_of(os.fspath(path))["size"] if is_url(path) else Path(path).stat().st_size
    if (size or 0) > MAX_BYTES:
        raise ModelFileError(f"{shown(path)}: a model file has {MAX_BYTES:,} bytes at most")
    return model_of_bytes(read_file(path), shown(path), CountsFile.beside(path))


class _BundledSections(Mapping[str, object]):
    """The bundled file's sections, which only saving and updating need."""

    @cached_property
    def _sections(self) -> dict[str, object]:
        return unpack_file(ENGLISH.read_bytes())

    def __getitem__(self, name: str) -> object:
        return self._sections[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._sections)

    def __len__(self) -> int:
        return len(self._sections)


class _BundledCounts(CountsFile):
    def __init__(self) -> None:
        self.problem = f"{counts_path(ENGLISH)} is missing or damaged"

    @cached_property
    def data(self) -> bytes:  # type: ignore[override]
        return CountsFile.beside(ENGLISH).data


@kept
def _ready_english() -> Model:
    loaded = Model.from_bytes(ENGLISH.read_bytes())
    del loaded.tagger.tables.parameters  # only saving needs them, and it has the file's sections
    parts = None, loaded.learnt_segmenter, loaded.learnt_lemmatizer, loaded.licences
    model = Model(loaded.tagger, *parts, _BundledSections(), _BundledCounts())
    vars(model).update(segmenter=loaded.segmenter, lemmatizer=loaded.lemmatizer)
    return model


@cache
def english_model() -> Model:
    """Deriving its tables takes longer than all else in a new process, so they are kept on disk.

    Users' models are not: they hold their users' words, and others may read the cache.
    """
    with open(ENGLISH, "rb") as stream:
        return _ready_english(stream.read(HEAD_BYTES))
