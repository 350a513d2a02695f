"""A dictionary as a model holds it. A word is only a hash, and its lemma is an edit of it."""

from typing import NamedTuple

import numpy as np

from ..compiled.hashing import top_bits
from ..compiled.jit import helper, inlined, int64, kernel
from ..data.arrays import starts_of
from ..data.strings import NO_STRINGS, Strings
from ..errors import require_intact
from ..orthography.utf8 import code_points
from ..storage.fields import SectionReader, SectionWriter

KEY_BITS, _GROUP_BITS = 39, 24
MAX_GROUPS, MAX_TAGS = 2**_GROUP_BITS - 1, 50_000
MAX_LETTERS = 48  # of a word or a lemma; longer ones are left out
UNLISTED = 0  # the group with no readings

# A lemma is its word, less some letters at each end, and then puts[put].
READING = np.dtype([("put", "i4"), ("tag", "u2"), ("cut_start", "u1"), ("cut_end", "u1")])
_FIELDS = {"put": "i4", "tag": "u2", "cut_start": "u1", "cut_end": "u1"}


class Forms(NamedTuple):
    """Words that have the same readings share a group."""

    keys: np.ndarray  # of the case-folded words, in order
    groups: np.ndarray  # by word
    sizes: np.ndarray  # by group
    readings: np.ndarray  # READING, group after group
    tags: Strings  # each with spaces between its parts
    puts: Strings


class FormTables(NamedTuple):
    cells: np.ndarray  # key << _GROUP_BITS | group, in order
    bucket_starts: np.ndarray  # by a cell's highest bits
    shift: int
    group_starts: np.ndarray
    readings: np.ndarray
    put_starts: np.ndarray
    put_codes: np.ndarray


def build_form_tables(forms: Forms) -> FormTables:
    bits = max(len(forms.keys) // 4, 1).bit_length()
    buckets = np.bincount(forms.keys >> KEY_BITS - bits, minlength=2**bits)
    puts = forms.puts.tolist()
    return FormTables(
        forms.keys << _GROUP_BITS | forms.groups,
        starts_of(buckets).astype(np.int32),
        KEY_BITS - bits,
        starts_of(forms.sizes),
        forms.readings,
        starts_of(np.array(list(map(len, puts)), np.int64)),
        code_points("".join(puts)).copy(),
    )


_NONE = np.zeros(0, np.int64)
NO_FORMS = Forms(_NONE, _NONE, np.zeros(1, np.int64), np.zeros(0, READING), NO_STRINGS, NO_STRINGS)


@helper
def group_of(tables: FormTables, hashed: int) -> int:
    """Of a case-folded word, by the hash of its code points."""
    key, group = top_bits(hashed, KEY_BITS), UNLISTED
    bucket = key >> tables.shift
    for at in range(int64(tables.bucket_starts[bucket]), int64(tables.bucket_starts[bucket + 1])):
        group |= (tables.cells[at] & MAX_GROUPS) * (tables.cells[at] >> _GROUP_BITS == key)
    return group


@inlined
def readings_of(tables: FormTables, group: int) -> np.ndarray:
    return tables.readings[tables.group_starts[group] : tables.group_starts[group + 1]]


@kernel
def groups_of(tables: FormTables, hashes: np.ndarray) -> np.ndarray:
    groups = np.empty(len(hashes), np.int64)
    for i in range(len(hashes)):
        groups[i] = group_of(tables, hashes[i])
    return groups


def write_forms(section: SectionWriter, forms: Forms) -> None:
    section.rising("form_keys", forms.keys)
    section.array("form_groups", forms.groups, "u4")
    section.array("form_group_sizes", forms.sizes, "u1")
    for name, dtype in _FIELDS.items():
        section.array(f"reading_{name}", forms.readings[name], dtype)
    section.strings("form_tags", forms.tags)
    section.strings("form_puts", forms.puts)


def read_forms(section: SectionReader) -> Forms:
    keys, sizes = section.rising("form_keys", 2**KEY_BITS), section.array("form_group_sizes", "u1")
    tags, puts = section.strings("form_tags"), section.strings("form_puts")
    are_short = all(len(put) <= MAX_LETTERS for put in puts.tolist())
    are_few = 0 < len(sizes) <= MAX_GROUPS + 1 and len(tags) <= MAX_TAGS
    require_intact(are_short and are_few, "its dictionary is wrong")
    groups = section.array("form_groups", "u4", keys.shape, most=len(sizes) - 1)
    readings = np.empty(int(sizes.sum()), READING)
    limits = len(puts) - 1, len(tags) - 1, MAX_LETTERS, MAX_LETTERS
    for (name, dtype), most in zip(_FIELDS.items(), limits, strict=True):
        readings[name] = section.array(f"reading_{name}", dtype, readings.shape, most=most)
    return Forms(keys, groups, sizes.astype(np.int64), readings, tags, puts)
