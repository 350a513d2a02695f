"""Fetches a treebank of Universal Dependencies, named as in ud:French-Sequoia, once."""

import difflib
import gzip
import logging
import os
import re
import shutil
import tarfile
import tempfile
import zlib
from collections.abc import Iterable
from pathlib import Path, PurePosixPath
from typing import NamedTuple

import platformdirs

from ..compiled.cache import make_private_folder
from ..data.licences import Licences
from ..errors import FormatError
from ..files import PathLike
from ..imports import on_demand
from ..urls import name_of
from .base import Source
from .languages import USUAL

UD_PREFIX = "ud:"
RELEASE = "r2.16"
MIRROR_VARIABLE = "HMM_TAGGER_UD_MIRROR"
_HOST = "https://github.com/UniversalDependencies"
_NAME = re.compile(r"(?:UD_)?([A-Za-z][A-Za-z_]*-[A-Za-z0-9]+)")
_PART = re.compile(r"([a-z]{2,3})(?:_\w+)?-ud-(train|dev|test)[\w-]*\.conllu")
_NOTES = re.compile(r"(README|LICENSE)(\.md|\.txt)?")
_LICENCE = re.compile(r"^Licen[sc]e:[ \t]*(\S.*)", re.MULTILINE)
_FORM = re.compile(rb"^\d+\t([^\t]*)", re.MULTILINE)
_SAMPLE_BYTES = 2**18
_NOT_FOUND = 404


class Treebank(NamedTuple):
    name: str
    folder: Path

    def _parts(self) -> list[re.Match[str]]:
        return list(filter(None, map(_PART.fullmatch, sorted(os.listdir(self.folder)))))

    @property
    def licences(self) -> Licences:
        """The README names the licence, the contributors and the copyright."""
        paths = [*self.folder.glob("README*"), *self.folder.glob("LICENSE*")]
        text = "\n\n".join(path.read_text("utf-8", "replace") for path in paths)
        stated = _LICENCE.search(text)
        name = stated[1].strip() if stated else "none is stated"
        return {f"UD_{self.name} {RELEASE}: {name}": text}

    def files(self, part: str) -> list[Path]:
        files = [self.folder / match[0] for match in self._parts() if match[2] == part]
        if not files:
            cause = f"this treebank has no {part} part; its other files are in {self.folder}"
            raise FormatError.at(UD_PREFIX + self.name, 0, cause)
        with open(files[0], "rb") as stream:
            forms = _FORM.findall(stream.read(_SAMPLE_BYTES))
        if 2 * forms.count(b"_") > len(forms):
            cause = f"its words are withheld; the README in {self.folder} says how to get them"
            raise FormatError.at(UD_PREFIX + self.name, 0, cause)
        return files


def names_treebank(path: PathLike) -> bool:
    return os.fspath(path).startswith(UD_PREFIX) and not os.path.exists(path)


def _no_such(what: str, name: str) -> str:
    by_name = {own.lower(): code for code, own in USUAL.items()}
    by_name |= {own.partition("-")[0]: code for own, code in by_name.items()}
    by_name |= {code: code for code in USUAL}
    near = difflib.get_close_matches(name.lower(), by_name, n=4, cutoff=0.5)
    near = [code for code in re.split("[_-]", name.lower())[:1] if code in by_name] + near
    shown = ", ".join(
        f"ud:{code} ({USUAL[code]})" for code in dict.fromkeys(map(by_name.__getitem__, near))
    )
    advice = f"near it are {shown}; " * bool(near) + "one is named as in ud:French-Sequoia"
    return f"release {RELEASE} has no {what}; {advice}, and universaldependencies.org lists them"


def treebank_name(given: PathLike) -> str:
    name = os.fspath(given).removeprefix(UD_PREFIX)
    match = _NAME.fullmatch(USUAL.get(name.lower(), name))
    if match is None:
        raise FormatError.at(os.fspath(given), 0, _no_such("usual treebank for this code", name))
    return match[1]


def cache_folder() -> Path:
    return Path(platformdirs.user_cache_dir("spacy-hmm-tagger"), "ud", RELEASE)


def _download(name: str, path: Path) -> None:
    host = os.environ.get(MIRROR_VARIABLE, _HOST).rstrip("/")
    url = f"{host}/UD_{name}/archive/refs/tags/{RELEASE}.tar.gz"
    try:
        on_demand("pooch").HTTPDownloader()(url, str(path), None)
    except OSError as error:  # all errors of requests are
        cause = f"could not download {url} ({type(error).__name__}); check the network, "
        cause += f"or name a mirror in {MIRROR_VARIABLE}"
        if getattr(getattr(error, "response", None), "status_code", 0) == _NOT_FOUND:
            cause = _no_such("treebank of this name", name)
        raise FormatError.at(UD_PREFIX + name, 0, cause) from None


def _unpack(archive_path: Path, folder: Path) -> None:
    """Only the parts and the notes, and by their bare names."""
    with tarfile.open(archive_path, "r:gz") as archive:
        for member in archive:
            _, *names = PurePosixPath(member.name).parts or ("",)
            name = "/".join(names)
            is_needed = member.isfile() and (_PART.fullmatch(name) or _NOTES.fullmatch(name))
            if is_needed and (content := archive.extractfile(member)):
                with open(folder / name, "wb") as stream:
                    shutil.copyfileobj(content, stream)
        while archive.fileobj.read(2**20):  # gzip's checksum is at the very end
            pass


def fetch_treebank(given: PathLike) -> Treebank:
    name, cache = treebank_name(given), cache_folder()
    treebank = Treebank(name, cache / f"UD_{name}")
    if treebank.folder.is_dir():
        return treebank
    make_private_folder(cache)
    with tempfile.TemporaryDirectory(prefix=".", dir=cache) as scratch:
        archive, draft = Path(scratch, "archive"), Path(scratch, "draft")
        _download(treebank.name, archive)
        draft.mkdir()
        try:
            _unpack(archive, draft)
        except (tarfile.TarError, EOFError, zlib.error, gzip.BadGzipFile):
            cause = "the download is cut short or damaged; try again"
            raise FormatError.at(os.fspath(given), 0, cause) from None
        if not any(draft.glob("*.conllu")):
            raise FormatError.at(os.fspath(given), 0, "its archive has no CoNLL-U files")
        try:
            draft.rename(treebank.folder)
        except OSError:
            if not treebank.folder.is_dir():  # or else another process has fetched it meanwhile
                raise
    return treebank


def show_licences(sources: Iterable[Source]) -> None:
    for name in sorted({name for source in sources for name in source.licences}):
        logging.getLogger(__name__).warning("hmm-tagger: the licence of %s", name)


def language_of(sources: Iterable[Source]) -> str:
    """The one that all the names of UD's files give, as fr_sequoia-ud-train.conllu does; or xx."""
    matches = (_PART.match(name_of(source.path)) for source in sources)
    langs = {match[1] for match in matches if match}
    return langs.pop() if len(langs) == 1 else "xx"
