"""Puts new lists into lines of JSON, and leaves every other byte of them as it is."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any, NamedTuple

import numpy as np

from ...data.arrays import owners_of
from ...data.batch import Batch
from ...data.strings import Strings, concatenate, join, numerals
from .lines import Lines
from .writer import ENDS, KEYS, items_of, lists_of, with_escaped_halves

_LIST, _NULL = b"[n"  # by their first bytes
_PREFIX = "input_"


class _Edit(NamedTuple):
    """Some spans of the lines' bytes, and what takes the place of each."""

    starts: np.ndarray
    ends: np.ndarray
    strings: Strings


def _free_prefix(outline: Mapping[str, Any], keys: Collection[str]) -> str:
    prefix = _PREFIX
    while any(prefix + key in outline for key in keys if key in outline):
        prefix += _PREFIX
    return prefix


def _list(opening: str, items: Strings, starts: np.ndarray, ends: np.ndarray) -> Iterator[_Edit]:
    """As three edits at one place, since joining them would copy every item once more."""
    if len(items):
        yield _Edit(starts, starts, Strings.repeated(opening, len(items)))
        yield _Edit(starts, starts, items)
        yield _Edit(starts, ends, Strings.repeated("]", len(items)))


def _edits(lines: Lines, new: Mapping[str, Strings], has_words: bool) -> Iterator[_Edit]:
    """A key of ours gets its new value. A post's own "tags", say, become "input_tags"."""
    keys, (data, starts, ends) = dict.fromkeys([*new, *KEYS.values()]), lines.written.spans
    is_ours, braces = (
        lines.compute(lambda own: has_words or ENDS in own and "words" in own),
        ends - 1,
    )
    for key in keys:
        rows, members = lines.with_key(key)
        kinds = np.frombuffer(data, np.uint8)[members["start"]]
        is_replaced = ((kinds == _NULL) | is_ours[rows] & (kinds == _LIST)) & (key in new)
        is_renamed = (kinds != _NULL) & ~is_replaced & (~is_ours[rows] | (key in new))
        outlines = (lines.outlines[code] for code in lines.codes[rows[is_renamed]].tolist())
        places = members["name_start"][is_renamed] + 1
        yield _Edit(places, places, Strings.of([_free_prefix(own, keys) for own in outlines]))
        if key in new:
            rows, members = rows[is_replaced], members[is_replaced]
            yield from _list("[", new[key].take(rows), members["start"], members["end"])
            rows = np.delete(np.arange(len(lines)), rows)
            yield from _list(f', "{key}": [', new[key].take(rows), braces[rows], braces[rows])
    yield _Edit(braces, np.append(starts[1:], ends[-1]), Strings.repeated("}\n", len(lines)))


def rewrite(lines: Lines, read: Mapping[str, Strings], batch: Batch, _: object) -> bytes:
    assert batch.record_starts is not None
    starts, has_words = batch.sentence_starts[batch.record_starts], batch.texts is None
    new = lists_of(batch, starts, {"word": batch.words, **read} if has_words else {})
    if not has_words:
        ends = batch.sentence_starts[1:] - starts[owners_of(np.diff(batch.record_starts))]
        new[ENDS] = items_of(numerals(ends), batch.record_starts, quote="")
    edits, (data, line_starts, _) = list(_edits(lines, new, has_words)), lines.written.spans
    cuts, resumes = (np.concatenate([edit[side] for edit in edits]) for side in (0, 1))
    order = np.argsort(cuts, kind="stable")
    unchanged = Strings(data, np.append(line_starts[0], resumes[order[:-1]]), cuts[order])
    put = concatenate([edit.strings for edit in edits]).take(order)
    return with_escaped_halves(join([unchanged, put]).data)
