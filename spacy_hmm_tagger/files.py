"""Where models lie, and how files are written whole or not at all."""

import gzip
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, cast

PathLike = str | os.PathLike[str]

ENGLISH = Path(__file__).with_name("english") / "en.hmm"
PIPELINE_MODEL = "model.hmm"  # in the component's folder of a saved pipeline


@contextmanager
def replacing(path: PathLike, scratch: Path | None = None) -> Iterator[IO[bytes]]:
    """Write beside `path`, or in the folder `scratch`, and take its place only on success."""
    if Path(path).exists() and not Path(path).is_file():  # a device or a pipe; a folder raises
        with open(path, "wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    for folder in (target.parent, scratch or target.parent):
        folder.mkdir(parents=True, exist_ok=True)
    draft = (scratch or target.parent) / f".hmm-tagger-{uuid.uuid4().hex}.tmp"
    try:
        with open(draft, "xb") as stream:
            if target.exists():
                shutil.copymode(target, draft)
            yield stream
            stream.flush()
            os.fsync(stream.fileno())
        os.replace(draft, target)
    except OSError as error:
        if error.filename in (None, str(draft)):
            error.filename, error.filename2 = os.fspath(path), None
        raise
    finally:
        draft.unlink(missing_ok=True)


@contextmanager
def replacing_maybe_compressed(path: PathLike, scratch: Path | None = None) -> Iterator[IO[bytes]]:
    with replacing(path, scratch) as stream:
        if Path(path).suffix.lower() != ".gz":
            yield stream
        else:
            # With no name or time in its header, the same text gives the same bytes.
            with gzip.GzipFile("", "wb", 3, stream, mtime=0) as compressed:
                yield cast(IO[bytes], compressed)


def write_whole(path: PathLike, data: bytes) -> None:
    with replacing(path) as stream:
        stream.write(data)
