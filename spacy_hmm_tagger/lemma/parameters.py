"""What a lemmatizer is made of, and its section of the model file."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ..data.labels import Label
from ..data.strings import Strings
from ..errors import require_intact
from ..learning.backoff import Shares, read_shares, write_shares
from ..orthography.characters import BIG, character_table
from ..storage.fields import Packed, SectionReader, SectionWriter

N_CASES = 6  # as `orthography.spelling` has them
ANY_CASE = N_CASES
KEEP_CASE, LOWER_CASE, CAPITALISE = range(3)  # what an unknown word's lemma does with its case
BY_LABEL, BY_TAG, BY_POS = range(3)
_SHARE_FIELDS = ("contexts", "context_sizes", "edits", "shares")
CONTEXT_BITS = 40
MAX_WORD = 128  # bytes; a longer word is its own lemma
MAX_EDIT = 32  # characters
BLOCK_BITS = 7  # code points that agree beyond so many bits are of one script
_LATIN_BLOCKS = [0, 1, 2, 3, 4, 0x3C, 0x3D]
N_BLOCKS = 1024


class KnownLemmas(NamedTuple):
    """Each lower-cased word has some entries. The first that fits its label and case applies."""

    words: Strings
    sizes: np.ndarray
    groups: np.ndarray  # of labels
    cases: np.ndarray
    lemma_numbers: np.ndarray
    lemmas: Strings


class Edits(NamedTuple):
    """Edit e cuts cuts[e] from one end of a word, and puts puts[e] there. Edit 0 does nothing.

    A context is a hash of an end, a group of labels and the word's letters at that end.
    """

    cuts: Strings
    puts: Strings
    shares: Shares
    novel_shares: np.ndarray  # by label: of the words that lose an ending which no edit has


class LemmaParameters(NamedTuple):
    known: KnownLemmas
    edits: Edits
    casing: np.ndarray  # (label, the word's case)
    scripts: np.ndarray  # by block of code points: whether training met it
    has_dotless_i: bool  # then "I" is the capital of "ı", as in Turkish
    trusts: np.ndarray  # (label, whether the tag clashes with it): whether to take a listed lemma


def label_groups(labels: Sequence[Label]) -> np.ndarray:
    """For each label the numbers of three groups: itself, those with its tag, with its UPOS."""
    keys = [(label, label[:2], label.pos or label.tag) for label in labels]
    members: dict[tuple[int, object], list[int]] = {}
    for number, own in enumerate(keys):
        for level, key in enumerate(own):
            members.setdefault((level, key), []).append(number)
    numbers: dict[tuple[int, ...], int] = {}  # groups with the same members are one
    groups = {key: numbers.setdefault(tuple(own), len(numbers)) for key, own in members.items()}
    return np.array([[groups[level, key] for level, key in enumerate(own)] for own in keys])


@cache
def lowering(has_dotless_i: bool) -> np.ndarray:
    """By code point: what lower-casing adds to it."""
    table = character_table()
    shifts = np.where(table["shape"] == BIG, table["fold"], 0).astype(np.int32)
    shifts[ord("I")] = ord("ı" if has_dotless_i else "i") - ord("I")
    return shifts


def script_blocks(codes: np.ndarray) -> np.ndarray:
    blocks = np.minimum(codes >> BLOCK_BITS, N_BLOCKS - 1)
    return np.where(np.isin(blocks, _LATIN_BLOCKS), 0, blocks)


def pack_lemmatizer(parameters: LemmaParameters) -> Packed:
    section, (known, edits, casing, scripts, has_dotless_i, trusts) = SectionWriter(), parameters
    section.strings("words", known.words)
    section.array("sizes", known.sizes, "u2")
    section.array("groups", known.groups, "u2")
    section.array("cases", known.cases, "u1")
    differences = np.diff(known.lemma_numbers, prepend=0)  # small, since both lists are sorted
    section.array("lemma_steps", 2 * np.abs(differences) + (differences < 0), "u4")
    section.strings("lemmas", known.lemmas)
    section.strings("cuts", edits.cuts)
    section.strings("puts", edits.puts)
    write_shares(section, _SHARE_FIELDS, edits.shares)
    section.array("novel_shares", edits.novel_shares, "u2")
    section.array("casing", casing, "u1")
    section.array("scripts", scripts, "u1")
    section.array("has_dotless_i", np.array([has_dotless_i]), "u1")
    if trusts.any():
        section.array("trusts", trusts, "u1")
    return section.packed


def _read_known(section: SectionReader, n_labels: int) -> KnownLemmas:
    words, lemmas = section.strings("words"), section.strings("lemmas")
    sizes = section.array("sizes", "u2", (len(words),))
    groups = section.array("groups", "u2", (int(sizes.sum()),), most=3 * n_labels - 1)
    steps = section.array("lemma_steps", "u4", groups.shape).astype(np.int64)
    numbers = np.cumsum(np.where(steps % 2, -1, 1) * (steps // 2))
    in_range = ((numbers >= 0) & (numbers < len(lemmas))).all() and lemmas.sizes.all()
    require_intact(in_range, "a lemma is missing")
    cases = section.array("cases", "u1", groups.shape, most=ANY_CASE)
    return KnownLemmas(words, sizes, groups, cases, numbers, lemmas)


def _read_edits(section: SectionReader, n_labels: int) -> Edits:
    cuts = section.strings("cuts")
    puts = section.strings("puts", len(cuts))
    is_short = all(len(text) <= MAX_EDIT for text in puts.tolist())
    require_intact(len(cuts) and is_short and cuts[0] == puts[0] == "", "its edits are wrong")
    shares = read_shares(section, _SHARE_FIELDS, CONTEXT_BITS, range(len(cuts)))
    return Edits(cuts, puts, shares, section.array("novel_shares", "u2", (n_labels,)))


def unpack_lemmatizer(packed: object, n_labels: int) -> LemmaParameters:
    section = SectionReader(packed)
    trusts = np.zeros((n_labels, 2), bool)
    if "trusts" in section:
        trusts = section.array("trusts", "u1", trusts.shape, most=1).astype(bool)
    return LemmaParameters(
        _read_known(section, n_labels),
        _read_edits(section, n_labels),
        section.array("casing", "u1", (n_labels, N_CASES), most=CAPITALISE),
        section.array("scripts", "u1", (N_BLOCKS,), most=1).astype(bool),
        bool(section.array("has_dotless_i", "u1", (1,), most=1)[0]),
        trusts,
    )
