"""Raw text. It is read in chunks that a later stage splits into sentences and words."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..data.batch import DOCUMENT, PARAGRAPH, SENTENCE, Batch
from ..data.strings import Strings
from .base import Source
from .streams import AFTER_BLANK_LINE, after_last, chunks

_SHRINK = 12
# A paragraph that is longer than so many bytes is cut at a place of this kind, if it has one.
_CUTS = (
    (0, AFTER_BLANK_LINE),
    (
        2**18,
        after_last(rb"(?:[a-z\x80-\xbf]{5}[.!?]\s+(?=[A-Z\xc3-\xf4])|\xe3\x80\x82(?=[\xe4-\xe9]))"),
    ),
    (2**19, after_last(rb"[.!?]\s+(?=\S)")),
    (2**20, after_last(rb"[ \t\n](?=\S)")),
    (2**22, after_last(rb"(?s).(?=[^\x80-\xbf])")),
)


def cut_text(data: bytes) -> int:
    return next((end for size, cut in _CUTS if len(data) > size and (end := cut(data))), 0)


def read(source: Source) -> Iterator[Batch]:
    opening = DOCUMENT
    for data, first_line in chunks(source, cut_text, _SHRINK):
        batch = Batch.of_texts(Strings.of_bytes([data]))
        yield replace(
            batch,
            openings=np.array([opening]),
            record_starts=None,
            source=source.name,
            first_line=first_line,
        )
        if not data.isspace():
            opening = SENTENCE
        if AFTER_BLANK_LINE(data) == len(data):
            opening = max(opening, PARAGRAPH)
