"""A tagger's counts, to and from a section of the model file."""

import numpy as np

from ...data.arrays import sum_by_key
from ...errors import require_intact
from ...storage.fields import SectionReader, SectionWriter
from .counts import RESERVED, TagCounts, Windows


def _starts_group(windows: Windows) -> np.ndarray:
    """Marks each window that differs from the one before in more than its previous entry."""
    is_new = np.diff(windows.current, prepend=-1) != 0
    return is_new | (np.diff(windows.following, prepend=-1) != 0)


def write_counts(section: SectionWriter, counts: TagCounts) -> None:
    """Numbers are stored as small differences where they can be, since those compress best."""
    section.strings("words", counts.words)
    section.labels(counts.labels)
    section.array("new_word", np.diff(counts.entry_words, prepend=-1), "u1")
    section.array("entry_labels", counts.entry_labels, "u2")

    # As previous entries, the frequent ones get the small numbers.
    previous, current, following = counts.windows
    uses = np.bincount(previous, minlength=len(counts.entry_words) + RESERVED)
    by_use = np.argsort(-uses, kind="stable")
    section.array("by_use", np.diff(by_use, prepend=0), "i8")
    keys = Windows(np.argsort(by_use)[previous], current, following).keys()
    order = np.argsort(keys)
    windows = Windows.of_keys(keys[order])

    section.array("entry_steps", np.diff(windows.current, prepend=0), "u4")
    section.array("next_labels", windows.following, "u2")
    differences = np.diff(windows.previous, prepend=0)
    section.array("previous", np.where(_starts_group(windows), windows.previous, differences), "u4")
    section.counts("counts", counts.counts[order])


def read_counts(section: SectionReader) -> TagCounts:
    words, labels = section.strings("words"), section.labels()
    entry_words = np.cumsum(section.array("new_word", "u1", most=1), dtype=np.int64) - 1
    require_intact(((entry_words >= 0) & (entry_words < len(words))).all(), "a word is missing")
    entry_labels = section.array("entry_labels", "u2", entry_words.shape, most=len(labels) - 1)

    n_entries = len(entry_words) + RESERVED
    by_use = np.cumsum(section.array("by_use", "i8", (n_entries,), least=-n_entries))
    current = np.cumsum(section.array("entry_steps", "u4"), dtype=np.int64)
    following = section.array("next_labels", "u2", current.shape, most=len(labels) + 1)
    differences = section.array("previous", "u4", current.shape).astype(np.int64)
    totals = np.cumsum(differences)
    is_first = _starts_group(Windows(differences, current, following.astype(np.int64)))
    ranks = totals - np.maximum.accumulate(np.where(is_first, totals - differences, 0))
    for numbers in (by_use, current, ranks):
        require_intact(((numbers >= 0) & (numbers < n_entries)).all(), "a count has no word")

    keys = Windows(by_use[ranks], current, following).keys()
    summed = sum_by_key(keys, section.counts("counts", len(keys)))
    return TagCounts(words, labels, entry_words, entry_labels.astype(np.int64), *summed)
