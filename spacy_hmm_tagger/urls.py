"""Files behind URLs, through fsspec. Its drivers find their own credentials and settings."""

import errno
import io
import os
import re
import tempfile
import uuid
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any
from urllib.parse import unquote

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]+://")  # one letter would be a Windows drive
_LOCAL = re.compile(r"file://(localhost)?(/(?=[A-Za-z]:/)|(?=/))")
_WEB = ("http://", "https://")
# There an upload shows only once it is whole, and a rename would be a second copy.
_OBJECT_STORES = ("s3://", "s3a://", "gs://", "gcs://", "az://", "abfs://", "abfss://")
_PASSWORD = re.compile(r"(?<=://)[^/@\s]*:[^/\s]*@")
_QUERY = re.compile(r"(https?://[^?\s]*)\?\S*")
_VERSION_FIELDS = ("size", "etag", "mtime", "modify", "lastmodified", "last_modified", "updated")
_CHAIN = "::"  # as in zip://a.txt::s3://bucket/a.zip
_SILENCE = 300  # seconds, after which a web server is given up on
_BUFFER = 2**20


def is_url(path: str | os.PathLike[str]) -> bool:
    return bool(_URL.match(os.fspath(path)))


def as_local(path: str) -> str:
    """The path that a file:// URL stands for. Any other stays as it is."""
    match = _LOCAL.match(path)
    return unquote(path[match.end() :]) if match else path


def shown(text: str | os.PathLike[str]) -> str:
    """Without the passwords and signed queries of the URLs in it."""
    return _QUERY.sub(r"\1", _PASSWORD.sub("", os.fspath(text)))


def name_of(path: str | os.PathLike[str]) -> str:
    """The last part of a path or a URL."""
    return Path(shown(path).partition(_CHAIN)[0] if is_url(path) else path).name


def below(folder: str, relative: str) -> str:
    """The path or URL of a file in a folder."""
    if not is_url(folder):
        return str(Path(folder, relative))
    inner, chain, outer = folder.partition(_CHAIN)
    return f"{inner.removesuffix('/')}/{relative}{chain}{outer}"


@contextmanager
def _naming(url: str, what: str = "") -> Iterator[None]:
    """Each driver has its own kinds of error. All become an OSError that names the URL."""
    try:
        yield
    except ImportError as error:
        raise ImportError(f"{shown(url)}: {error}") from None
    except Exception as error:
        # The web's driver says "not found" whatever has gone wrong.
        cause = error.__cause__ or error if url.startswith(_WEB) else error
        if isinstance(cause, FileNotFoundError):
            raise FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), shown(url)) from None
        message = " ".join(shown(str(cause) or type(cause).__name__).split())
        raise OSError(errno.EIO, what + message, shown(url)) from None


def _resolve(url: str) -> tuple[Any, str]:
    """Its file system, and its path there."""
    import fsspec

    fsspec.get_filesystem_class(url.partition(":")[0])  # its error names a missing driver
    if not url.startswith(_WEB):
        return fsspec.url_to_fs(url)
    from aiohttp import ClientTimeout

    # By default a whole download would have five minutes, and would need a server with ranges.
    timeout = ClientTimeout(total=None, connect=_SILENCE, sock_read=_SILENCE)
    # A server may call a .gz file gzip-encoded, and the client would then unpack it.
    client = {"auto_decompress": not name_of(url).lower().endswith(".gz")}
    options = {"headers": {"Accept-Encoding": "identity"}, "client_kwargs": client}
    return fsspec.url_to_fs(url, block_size=0, timeout=timeout, **options)


def facts_of(url: str) -> dict[str, Any]:
    """What is there now, as fsspec's `info` describes it."""
    with _naming(url):
        system, path = _resolve(url)
        system.invalidate_cache(path)
        return dict(system.info(path))


def kind_of(url: str) -> str | None:
    """ "file", "directory", or None if nothing is there."""
    try:
        return str(facts_of(url)["type"])
    except FileNotFoundError:
        return None


def version_of(url: str) -> object:
    """Something that changes whenever the file is written."""
    return {name: fact for name, fact in facts_of(url).items() if name.lower() in _VERSION_FIELDS}


def files_below(url: str) -> list[str]:
    """Their names from that folder on, in the order of a walk."""
    with _naming(url):
        system, path = _resolve(url)
        names = [name.removeprefix(path).removeprefix("/") for name in system.find(path)]
    return sorted((name for name in names if name.rpartition("/")[2]), key=lambda n: n.split("/"))


class _Download(io.RawIOBase):
    """A driver's file, which may not end before its stated size."""

    def __init__(self, url: str) -> None:
        self._url, self._size, self._file = url, None, io.BytesIO()
        self._size = facts_of(url).get("size")
        with _naming(url):
            self._system, path = _resolve(url)  # an archive closes once nothing holds it
            self._file = self._system.open(path, "rb")

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return not self._url.startswith(_WEB) and self._file.seekable()

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        with _naming(self._url):
            self._file.seek(offset, whence)
            return self._file.tell()

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        with _naming(self._url, "the download broke off: "):
            data = self._file.read(len(buffer))
            if not data and self._file.tell() < (self._size or 0):
                raise EOFError(f"only {self._file.tell():,} of its {self._size:,} bytes came")
        buffer[: len(data)] = data
        return len(data)

    def close(self) -> None:
        self._file.close()
        super().close()


def open_url(url: str) -> io.BufferedReader:
    return io.BufferedReader(_Download(url), _BUFFER)


def require_writable(url: str) -> None:
    if url.startswith(_WEB) or is_url(url) and _CHAIN in url:
        raise ValueError(f"{shown(url)}: such a URL can only be read; name a file or a store")


def _upload(draft: Path, url: str) -> None:
    system, path = _resolve(url)
    if url.startswith(_OBJECT_STORES):
        system.put_file(str(draft), path)
        return
    folder = path.rpartition("/")[0]
    hidden = f"{folder}/.hmm-tagger-{uuid.uuid4().hex}.tmp"
    system.makedirs(folder or "/", exist_ok=True)
    try:
        system.put_file(str(draft), hidden)
        system.mv(hidden, path)
    except BaseException:
        with suppress(Exception):
            system.rm_file(hidden)
        raise


@contextmanager
def uploading(url: str, approve: Callable[[Path], None] | None) -> Iterator[IO[bytes]]:
    """Write a draft in a private temporary folder, and send it on success."""
    require_writable(url)
    with tempfile.TemporaryDirectory(prefix="hmm-tagger-") as folder:
        draft = Path(folder, "draft")
        with open(draft, "wb") as stream:
            yield stream
        if approve:
            approve(draft)
        with _naming(url):
            _upload(draft, url)
