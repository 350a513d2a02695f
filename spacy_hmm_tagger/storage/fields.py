"""A section of a model file: named arrays and texts, compressed on saving, checked on loading."""

import math
import zlib
from collections.abc import Iterable

import numpy as np

from ..data.labels import MAX_LABELS, Label
from ..data.strings import Strings, join, text_of
from ..data.tally import Tally
from ..errors import ModelFileError, require_intact
from .envelope import MAX_BYTES

_TEXT = "text"

Packed = dict[str, list[object]]  # by name: the type, the shape and the compressed bytes


class SectionWriter:
    def __init__(self) -> None:
        self.packed: Packed = {}

    def array(self, name: str, values: np.ndarray, dtype: str) -> None:
        array = np.ascontiguousarray(values, f"<{dtype}")
        # Bytes of equal significance lie together, which compresses better.
        planes = array.reshape(-1).view(np.uint8).reshape(-1, array.itemsize).T
        self.packed[name] = [f"<{dtype}", list(array.shape), zlib.compress(planes.tobytes())]

    def text(self, name: str, data: bytes) -> None:
        self.packed[name] = [_TEXT, [len(data)], zlib.compress(data)]

    def strings(self, name: str, strings: Strings) -> None:
        """Store strings with a zero byte after each. None may hold one."""
        self.text(name, join([strings, "\0"]).data)

    def labels(self, labels: Iterable[Label]) -> None:
        self.strings("labels", Strings.of([value for label in labels for value in label]))

    def counts(self, name: str, counts: np.ndarray) -> None:
        """Store positive numbers as indexes into a list of their few distinct values."""
        values, places = np.unique(counts, return_inverse=True)
        self.array(f"{name}_values", values, "f8")
        self.array(name, places, "u4")

    def tally(self, name: str, tally: Tally) -> None:
        self.strings(name, tally.strings)
        self.counts(f"{name}_counts", tally.counts)

    def rising(self, name: str, keys: np.ndarray) -> None:
        """Store rising numbers as the differences between them."""
        self.array(name, np.diff(keys.astype(np.int64), prepend=0), "i8")


class SectionReader:
    """Gives out an array only once its type, shape and range are known to be safe for kernels."""

    def __init__(self, packed: object) -> None:
        require_intact(isinstance(packed, dict), "a section is missing")
        assert isinstance(packed, dict)
        self._packed, self._room = packed, MAX_BYTES

    def __contains__(self, name: str) -> bool:
        return name in self._packed

    def _unpack(self, name: str, wanted: str, item_size: int) -> tuple[bytes, list[int]]:
        require_intact(name in self, f"{name} is missing")
        try:
            kind, shape, data = self._packed[name]
            shape = [int(length) for length in shape]
            size = math.prod(shape) * item_size
            self._room -= size
            require_intact(kind == wanted, f"{name} has the wrong type")
            require_intact(min(shape) >= 0 and self._room >= 0, f"{name} is too large")
            content = zlib.decompressobj().decompress(data, size + 1)
        except ModelFileError:
            raise
        except (OverflowError, TypeError, ValueError, zlib.error):
            require_intact(False, f"{name} cannot be unpacked")
        require_intact(len(content) == size, f"{name} has the wrong size")
        return content, shape

    def array(
        self,
        name: str,
        dtype: str,
        shape: tuple[int | None, ...] = (None,),
        least: float = 0,
        most: float = 1e15,
    ) -> np.ndarray:
        item = np.dtype(f"<{dtype}")
        content, found = self._unpack(name, f"<{dtype}", item.itemsize)
        fits = all(wanted in (None, size) for wanted, size in zip(shape, found, strict=False))
        require_intact(fits and len(found) == len(shape), f"{name} has the wrong shape")
        items = np.empty((len(content) // item.itemsize, item.itemsize), np.uint8)
        for byte, plane in enumerate(np.frombuffer(content, np.uint8).reshape(item.itemsize, -1)):
            items[:, byte] = plane
        array = items.view(item).reshape(found)
        in_range = array.size == 0 or least <= array.min().item() and array.max().item() <= most
        require_intact(in_range, f"{name} is out of range")
        return array

    def text(self, name: str) -> bytes:
        content, _ = self._unpack(name, _TEXT, 1)
        try:
            text_of(content)
        except UnicodeError:
            require_intact(False, f"{name} is not text")
        return content

    def strings(self, name: str, size: int | None = None) -> Strings:
        data = self.text(name)
        ends = np.flatnonzero(np.frombuffer(data, np.uint8) == 0)
        require_intact(size in (None, len(ends)), f"{name} has the wrong size")
        return Strings(data, np.append(0, ends + 1)[:-1], ends)

    def labels(self) -> list[Label]:
        values = self.strings("labels").tolist()
        whole = len(values) % 3 == 0 and len(values) <= 3 * MAX_LABELS
        require_intact(whole, "its labels are wrong")
        return list(map(Label, values[::3], values[1::3], values[2::3]))

    def counts(self, name: str, size: int) -> np.ndarray:
        values = self.array(f"{name}_values", "f8", least=1e-9)
        return values[self.array(name, "u4", (size,), most=len(values) - 1)]

    def tally(self, name: str) -> Tally:
        """It is empty if the section lacks it."""
        if name not in self:
            return Tally.sum([])
        strings = self.strings(name)
        return Tally(strings, self.counts(f"{name}_counts", len(strings)))

    def rising(self, name: str, below: int) -> np.ndarray:
        keys = np.cumsum(self.array(name, "i8", most=below - 1))
        rising = keys.size == 0 or keys[-1] < below and (keys[1:] > keys[:-1]).all()
        require_intact(rising, f"{name} is out of order")
        return keys
