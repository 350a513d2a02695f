"""The model file: one msgpack map with a version and a checksum. See docs/model.md."""

import hashlib
import math
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
from srsly import msgpack

from .labels import MAX_LABELS, Label
from .text import END, words_of

FORMAT = "spacy-hmm-tagger"
VERSION = 1
MAX_BYTES = 2**31  # of a file, and of one unpacked section
_TYPES = ("<u1", "<i1", "<u2", "<u4", "<i8", "<f8")

Fields = dict[str, np.ndarray | str]


class ModelFileError(ValueError):
    """The bytes are not a whole model that this release can read."""


def require(condition: object, what: str) -> None:
    if not condition:
        raise ModelFileError(f"the model is damaged ({what}); fetch or train it again")


def _unpacked(data: bytes) -> Any:
    # srsly.msgpack_loads would leave the garbage collector off after an error.
    try:
        return msgpack.unpackb(data, raw=False)
    except Exception:  # what msgpack raises for foreign bytes is not specified
        return None


def pack_file(body: Mapping[str, Any]) -> bytes:
    content = msgpack.packb(body, use_bin_type=True)
    checksum = hashlib.sha256(content).digest()
    file = {"format": FORMAT, "version": VERSION, "sha256": checksum, "body": content}
    return bytes(msgpack.packb(file, use_bin_type=True))


def unpack_file(data: bytes) -> dict[str, Any]:
    if FORMAT.encode() not in data[:64]:
        raise ModelFileError("not a model file of hmm-tagger; `hmm-tagger train` writes one")
    file = _unpacked(data)
    require(isinstance(file, dict) and file.get("format") == FORMAT, "it is cut short or altered")
    version, content = file.get("version"), file.get("body")
    if isinstance(version, int) and version > VERSION:
        raise ModelFileError(
            f"the model has format version {version}, and this release reads up to {VERSION}; "
            "upgrade spacy-hmm-tagger"
        )
    require(type(version) is int and version == VERSION, "its version is unknown")
    intact = isinstance(content, bytes) and hashlib.sha256(content).digest() == file.get("sha256")
    require(intact, "its checksum does not match")
    body = _unpacked(content)
    require(isinstance(body, dict), "it has no body")
    return dict(body)


def pack_fields(fields: Fields) -> dict[str, Any]:
    """Compress each field. Bytes of equal significance lie together, which compresses better."""
    packed = {}
    for name, value in fields.items():
        if isinstance(value, str):
            kind, array = "text", np.frombuffer(value.encode("utf-8", "surrogatepass"), np.uint8)
        else:
            kind = f"<{value.dtype.kind}{value.itemsize}"
            array = np.ascontiguousarray(value, kind)
        planes = array.reshape(-1).view(np.uint8).reshape(-1, array.itemsize).T
        packed[name] = [kind, list(array.shape), zlib.compress(planes.tobytes())]
    return packed


def unpack_fields(packed: Any) -> Fields:
    fields: Fields = {}
    room = MAX_BYTES
    try:
        for name, (kind, shape, data) in packed.items():
            dtype = np.dtype("u1" if kind == "text" else _TYPES[_TYPES.index(kind)])
            size = math.prod(map(int, shape)) * dtype.itemsize
            room -= size
            require(size >= 0 and room >= 0, f"{name} is too large")
            planes = np.frombuffer(zlib.decompressobj().decompress(data, size + 1), np.uint8)
            require(len(planes) == size, f"{name} has the wrong size")
            items = np.empty((size // dtype.itemsize, dtype.itemsize), np.uint8)
            for byte, plane in enumerate(planes.reshape(dtype.itemsize, -1)):
                items[:, byte] = plane
            if kind == "text":
                fields[name] = items.tobytes().decode("utf-8", "surrogatepass")
            else:
                fields[name] = items.view(dtype).reshape(shape)
    except ModelFileError:
        raise
    except (AttributeError, OverflowError, TypeError, ValueError, zlib.error):
        require(False, "a table cannot be unpacked")
    return fields


def take_text(fields: Fields, name: str) -> str:
    value = fields.get(name)
    require(isinstance(value, str), f"{name} is missing")
    return str(value)


def take(
    fields: Fields,
    name: str,
    dtype: str,
    shape: tuple[int | None, ...] = (None,),
    least: float = 0,
    most: float = 1e15,
) -> np.ndarray:
    """A stored array, once its type, shape and range are known to be safe for the kernels."""
    array = fields.get(name)
    require(isinstance(array, np.ndarray) and array.dtype == dtype, f"{name} is missing")
    assert isinstance(array, np.ndarray)
    fits = all(wanted in (None, size) for wanted, size in zip(shape, array.shape, strict=False))
    require(fits and array.ndim == len(shape), f"{name} has the wrong shape")
    in_range = array.size == 0 or least <= array.min().item() and array.max().item() <= most
    require(in_range, f"{name} is out of range")
    return array


def put_counts(fields: Fields, name: str, counts: np.ndarray) -> None:
    """Store counts as numbers into a list of their few distinct values."""
    fields[f"{name}_values"], places = np.unique(counts, return_inverse=True)
    fields[name] = places.astype(np.uint32)


def take_counts(fields: Fields, name: str, size: int) -> np.ndarray:
    values = take(fields, f"{name}_values", "f8", least=1e-9)
    return values[take(fields, name, "u4", (size,), most=len(values) - 1)]


def put_sorted(fields: Fields, name: str, keys: np.ndarray) -> None:
    """Store rising numbers as the steps between them."""
    fields[name] = np.diff(keys.astype(np.int64), prepend=0)


def take_sorted(fields: Fields, name: str, below: int) -> np.ndarray:
    keys = np.cumsum(take(fields, name, "i8", most=below - 1))
    rising = keys.size == 0 or keys[-1] < below and (keys[1:] > keys[:-1]).all()
    require(rising, f"{name} is out of order")
    return keys


def label_fields(labels: Iterable[Label]) -> Fields:
    return {"labels": "".join(value + END for label in labels for value in label)}


def take_labels(fields: Fields) -> list[Label]:
    values = words_of(take_text(fields, "labels"))
    require(len(values) % 3 == 0 and len(values) <= 3 * MAX_LABELS, "its labels are wrong")
    return list(map(Label, values[::3], values[1::3], values[2::3]))


def peek_tags(data: bytes) -> tuple[str, ...]:
    """A model's tags, without building its tables."""
    labels = take_labels(unpack_fields(unpack_file(data).get("labels")))
    return tuple(sorted({label.tag for label in labels}))
