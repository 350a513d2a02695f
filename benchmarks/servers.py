"""Servers on loopback, which stand in for the web and for an object store."""

import os
import tarfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from unittest.mock import patch

import fsspec
from moto.server import ThreadedMotoServer

from spacy_hmm_tagger.formats.treebanks import RELEASE

_NO_OTHER_CREDENTIALS = {
    "AWS_EC2_METADATA_DISABLED": "true",
    "AWS_CONFIG_FILE": os.devnull,
    "AWS_SHARED_CREDENTIALS_FILE": os.devnull,
    "AWS_DEFAULT_REGION": "us-east-1",
}


class _QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_: object) -> None:
        pass


@contextmanager
def web_server(folder: Path) -> Iterator[str]:
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(_QuietHandler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        with patch.dict(os.environ, no_proxy="127.0.0.1"):
            yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def add_to_mirror(folder: Path, name: str, corpus: Path) -> None:
    """Pack a part of a treebank where `ud:` looks for it."""
    path = folder / f"UD_{name}" / "archive" / "refs" / "tags" / f"{RELEASE}.tar.gz"
    path.parent.mkdir(parents=True)
    with tarfile.open(path, "w:gz", dereference=True) as archive:
        archive.add(corpus, f"UD_{name}/{corpus.name}")


@contextmanager
def object_store() -> Iterator[str]:
    """The URL of an empty bucket."""
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    endpoint = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    options = {"endpoint_url": endpoint, "key": "made-up", "secret": "made-up"}
    with (
        patch.dict(os.environ, _NO_OTHER_CREDENTIALS, no_proxy="127.0.0.1"),
        patch.dict(fsspec.config.conf, s3=options),
    ):
        fsspec.filesystem("s3").mkdir("bucket")
        yield "s3://bucket"
    server.stop()
