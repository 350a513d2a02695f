"""Opens model files."""

from functools import cache
from pathlib import Path

from ..errors import ModelFileError
from ..files import ENGLISH, PathLike, refuse_url
from ..storage.envelope import MAX_BYTES
from .model import Model


def model_of_bytes(data: bytes, name: str | None = None) -> Model:
    """`name` says in an error where the bytes came from."""
    try:
        return Model.from_bytes(data)
    except ModelFileError as error:
        raise ModelFileError(f"{name}: {error}" if name else str(error)) from None


def load_model(path: PathLike) -> Model:
    refuse_url(path)
    if Path(path).stat().st_size > MAX_BYTES:
        raise ModelFileError(f"{path}: a model file has {MAX_BYTES:,} bytes at most")
    return model_of_bytes(Path(path).read_bytes(), str(path))


@cache
def english_model() -> Model:
    return load_model(ENGLISH)
