"""The model file: one msgpack map with a version and a checksum. See docs/model.md."""

import hashlib
from collections.abc import Mapping

from ..errors import ModelFileError, require_intact
from ..imports import on_demand

MODEL, COUNTS = "spacy-hmm-tagger", "hmm-tagger-counts"  # the two kinds of file
VERSION = 3  # versions differ only in their sections, so one reader opens all
MAX_BYTES = 2**31  # of a file, and of one unpacked section
HEAD_BYTES = 128  # a file's checksum lies within so many


def is_of_kind(data: bytes, kind: str = MODEL) -> bool:
    """Whether a file starts with a small map whose first entry is this format."""
    return data[1:].startswith(b"\xa6format%c%s" % (0xA0 + len(kind), kind.encode()))  # in msgpack


def _unpacked_map(data: bytes) -> dict[str, object]:
    # srsly.msgpack_loads would leave the garbage collector off after an error.
    msgpack = on_demand("srsly.msgpack")
    try:
        value = msgpack.unpackb(data, raw=False)
    except Exception:  # what msgpack raises for foreign bytes is not specified
        value = None
    require_intact(isinstance(value, dict), "it is cut short or altered")
    return dict(value)


def pack_file(sections: Mapping[str, object], kind: str = MODEL) -> bytes:
    msgpack = on_demand("srsly.msgpack")
    content = msgpack.packb(sections, use_bin_type=True)
    checksum = hashlib.sha256(content).digest()
    file = {"format": kind, "version": VERSION, "sha256": checksum, "body": content}
    return bytes(msgpack.packb(file, use_bin_type=True))


def unpack_file(data: bytes, kind: str = MODEL) -> dict[str, object]:
    """A file's sections."""
    if kind == MODEL and is_of_kind(data[:HEAD_BYTES], COUNTS):
        raise ModelFileError("this file holds a model's counts; name the model beside it")
    if not is_of_kind(data[:HEAD_BYTES], kind):
        raise ModelFileError("not a model file of hmm-tagger; `hmm-tagger train` writes one")
    file = _unpacked_map(data)
    version, content = file.get("version"), file.get("body")
    if isinstance(version, int) and version > VERSION:
        raise ModelFileError(
            f"the model has format version {version}, and this release reads up to {VERSION}; "
            "upgrade spacy-hmm-tagger"
        )
    require_intact(type(version) is int and version >= 1, "its version is unknown")
    intact = isinstance(content, bytes) and hashlib.sha256(content).digest() == file.get("sha256")
    require_intact(intact, "its checksum does not match")
    assert isinstance(content, bytes)
    return _unpacked_map(content)
