"""The model file: one msgpack map with a version and a checksum. See docs/model.md."""

import hashlib
from collections.abc import Mapping

from ..errors import ModelFileError, require_intact
from ..imports import on_demand

FORMAT = "spacy-hmm-tagger"
VERSION = 2  # it adds sections to version 1, so one reader opens both
MAX_BYTES = 2**31  # of a file, and of one unpacked section
HEAD_BYTES = 128  # a file's checksum lies within so many
_FIRST_ENTRY = b"\xa6format\xb0" + FORMAT.encode()  # two short strings, in msgpack


def looks_like_model(data: bytes) -> bool:
    """Whether a file starts as a model does: with a small map whose first entry is the format."""
    return data[1:].startswith(_FIRST_ENTRY)


def _unpacked_map(data: bytes) -> dict[str, object]:
    # srsly.msgpack_loads would leave the garbage collector off after an error.
    msgpack = on_demand("srsly.msgpack")
    try:
        value = msgpack.unpackb(data, raw=False)
    except Exception:  # what msgpack raises for foreign bytes is not specified
        value = None
    require_intact(isinstance(value, dict), "it is cut short or altered")
    return dict(value)


def pack_file(sections: Mapping[str, object]) -> bytes:
    msgpack = on_demand("srsly.msgpack")
    content = msgpack.packb(sections, use_bin_type=True)
    checksum = hashlib.sha256(content).digest()
    file = {"format": FORMAT, "version": VERSION, "sha256": checksum, "body": content}
    return bytes(msgpack.packb(file, use_bin_type=True))


def unpack_file(data: bytes) -> dict[str, object]:
    """A file's sections."""
    if not looks_like_model(data[:64]):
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
