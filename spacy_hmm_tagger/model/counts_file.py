"""The file beside a model that holds its counts, from which its corpus could be pieced together."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from ..files import PathLike, read_file
from ..storage.envelope import COUNTS, unpack_file
from ..urls import is_url, shown
from .counts import Counts

ENDING = ".counts"


def counts_path(model_path: PathLike) -> str:
    """Beside the file that a link leads to, unless the link has counts beside itself."""
    beside = f"{model_path}{ENDING}"
    if not is_url(model_path) and Path(model_path).is_symlink() and not Path(beside).exists():
        return f"{Path(model_path).resolve()}{ENDING}"
    return beside


def digest_of(data: bytes) -> bytes:
    """By which a model knows its own counts."""
    return hashlib.sha256(data).digest()


@dataclass(eq=False)
class CountsFile:
    """It is read with its model, since either may be replaced before the counts are needed."""

    data: bytes = b""
    problem: str = "this model was opened without them"  # if it turns out not to be the model's

    @classmethod
    def beside(cls, model_path: PathLike) -> "CountsFile":
        path = counts_path(model_path)
        try:
            return cls(read_file(path), f"{shown(path)} is another model's, or is damaged")
        except OSError as error:
            return cls(b"", f"{shown(path)}: {error.strerror}")

    def counts(self, digest: object) -> Counts:
        if digest_of(self.data) != digest:
            raise ValueError(
                f"this needs the model's counts ({self.problem}). `train` and `save` write them "
                f"beside the model, as MODEL{ENDING}; a pipeline and `to_bytes` leave them out. "
                "Load the model with that file beside it, or train again from the corpus"
            )
        return Counts.unpack(unpack_file(self.data, COUNTS).get("counts"))


NO_COUNTS_FILE = CountsFile()
