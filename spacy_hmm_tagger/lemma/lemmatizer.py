"""The stage that gives tagged words their lemmas."""

import threading
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..compiled.handles import Handle, handle_of
from ..compiled.hashing import (
    AHEAD,
    BASE,
    MISSING,
    extend,
    find,
    hash_bytes,
    hash_table,
)
from ..compiled.instructions import copy_bytes
from ..compiled.jit import helper, inlined, int64, kernel
from ..compiled.string_memo import LONGEST, new_string_memo, prefetch_string, recall, remember
from ..data.arrays import starts_of
from ..data.labels import Label
from ..data.strings import Strings, between_zeros, concatenate, split_at_zeros
from ..dictionary.forms import MAX_LETTERS, group_of, readings_of
from ..hmm.listings import Listings
from ..learning.backoff import SHARE, SHARE_STEPS, build_backoff
from ..orthography.addresses import is_address
from ..orthography.characters import (
    ALPHABETIC,
    TABLED,
    character,
    character_table,
)
from ..orthography.normalising import normalised
from ..orthography.spelling import FOLDED_SALT, IN_CAPITALS, fold_word, spell
from ..orthography.utf8 import code_points, decode, encode
from .edits import (
    ANY_GROUP,
    EDIT,
    MAX_CONTEXT,
    NOVEL_ODDS,
    SCRAP,
    WORD_END,
    Editor,
    Scratch,
    apply_edits,
    best_edits,
    key_of,
    longest_stem,
)
from .listed import best_reading, write_reading
from .parameters import (
    ANY_CASE,
    BLOCK_BITS,
    BY_POS,
    CAPITALISE,
    KEEP_CASE,
    LOWER_CASE,
    MAX_EDIT,
    MAX_WORD,
    N_BLOCKS,
    Edits,
    KnownLemmas,
    LemmaParameters,
    label_groups,
    lowering,
    script_blocks,
)

_MAX_LEMMA = MAX_WORD + 2 * MAX_EDIT  # characters, of one that is made by edits
_NO_PLACES, _NO_SPANS = np.zeros(0, np.int64), np.zeros((2, 0), np.int64)
_between_zeros = inlined(between_zeros)
_STOP, _AT, _HASH, _BACKSLASH = b".@#\\"
_ENTRY = np.dtype([("start", "i4"), ("size", "i4"), ("group", "u2"), ("case", "u1")], align=True)


class _Tables(NamedTuple):
    characters: np.ndarray
    lowering: np.ndarray
    scripts: np.ndarray  # by block
    groups: np.ndarray  # (label, level)
    casing: np.ndarray
    word_index: np.ndarray  # hash table
    entry_starts: np.ndarray
    entries: np.ndarray  # _ENTRY; its span is in `lemmas`
    lemmas: bytes
    longest_lemma: int
    listings: Listings
    trusts: np.ndarray  # as in LemmaParameters


@helper
def _is_letter(tables: _Tables, code: int) -> bool:
    return character(tables.characters, code)["properties"] & ALPHABETIC > 0


@helper
def _lower(tables: _Tables, code: int) -> int:
    return code + tables.lowering[min(code, TABLED - 1)]


@helper
def _inspect(tables: _Tables, word: np.ndarray) -> tuple[bool, bool]:
    """Whether it is a word at all, and if its script is known.

    Numbers, symbols, addresses, handles and names of files are none.
    """
    has_letter, is_name, is_familiar = False, is_address(word, tables.characters), True
    for i in range(len(word)):
        code = word[i]
        if _is_letter(tables, code):
            has_letter = True
            is_familiar &= tables.scripts[min(code >> BLOCK_BITS, N_BLOCKS - 1)]
            is_name |= i > 2 and word[i - 2] == _STOP and _is_letter(tables, word[i - 1])
        is_name |= code == _AT or code == _HASH or code == _BACKSLASH
    return has_letter and not is_name, is_familiar


@helper
def _find_entry(tables: _Tables, lower: np.ndarray, label: int, case: int) -> int:
    word = find(tables.word_index, key_of(lower))
    if word == MISSING:
        return MISSING
    for group in tables.groups[label]:
        for at in range(tables.entry_starts[word], tables.entry_starts[word + 1]):
            entry = tables.entries[at]
            if entry["group"] == group and (entry["case"] == case or entry["case"] == ANY_CASE):
                return at
    return MISSING


@helper
def _folded_key(tables: _Tables, word: np.ndarray) -> int:
    return fold_word(word, 0, len(word), tables.characters)[0] ^ FOLDED_SALT


@helper
def _write_listed(
    tables: _Tables,
    group: int,
    place: int,
    word: np.ndarray,
    lower: np.ndarray,
    case: int,
    casing: int,
    lemma: np.ndarray,
) -> int:
    reading = readings_of(tables.listings.forms, group)[place]
    keeps_case = casing == KEEP_CASE and (case != IN_CAPITALS or reading["cut_end"] == 0)
    size = write_reading(tables.listings, reading, word if keeps_case else lower, lemma)
    if casing != LOWER_CASE and size and lemma[0] == lower[0]:
        lemma[0] = word[0]
    return size


@helper
def _edit(
    tables: _Tables,
    editor: Editor,
    word: np.ndarray,
    lower: np.ndarray,
    label: int,
    case: int,
    scratch: Scratch,
) -> int:
    """Make an unknown word's lemma in the scratch, and return its length."""
    first, last, odds = best_edits(editor, lower, tables.groups[label], scratch)
    whole, whole_lower, casing = word, lower, tables.casing[label, case]
    if editor.novel_shares[label] * NOVEL_ODDS > odds * SHARE_STEPS:
        stem = longest_stem(editor, lower, tables.groups[label, BY_POS])
        if stem:
            word, lower, first, last = word[:stem], lower[:stem], 0, 0
    if editor.edits[last]["put_size"] and not _is_letter(tables, word[len(word) - 1]):
        last = 0
    group = group_of(tables.listings.forms, _folded_key(tables, whole))
    if group:
        guess = key_of(scratch.lemma[: apply_edits(editor, lower, first, last, scratch.lemma)])
        place, fit = best_reading(tables.listings, group, label, whole_lower, guess, scratch.lemma)
        if tables.trusts[label, fit]:
            return _write_listed(
                tables, group, place, whole, whole_lower, case, casing, scratch.lemma
            )
    if case == IN_CAPITALS and casing == KEEP_CASE and editor.edits[last]["put_size"]:
        casing = CAPITALISE  # what is put there is in lower case
    size = apply_edits(editor, word if casing == KEEP_CASE else lower, first, last, scratch.lemma)
    if casing == CAPITALISE and first == 0:
        scratch.lemma[0] = word[0]
    return size


class _Workspace(NamedTuple):
    """Each thread has its own."""

    tables: _Tables
    editor: Editor
    memo: np.ndarray
    scratch: Scratch
    codes: np.ndarray  # of a word
    lower_codes: np.ndarray


@helper
def _write_lemma(
    own: _Workspace, data: bytes, start: int, end: int, label: int, out: np.ndarray, at: int
) -> int:
    """Of the word data[start:end]. Returns where the lemma ends, or -1 for what is no word."""
    tables, n = own.tables, 0
    end = end if end - start <= MAX_WORD else start
    while start < end:
        code, start = decode(data, start)
        own.codes[n], own.lower_codes[n] = code, _lower(tables, code)
        n += 1
    word, lower = own.codes[:n], own.lower_codes[:n]
    is_word, is_familiar = _inspect(tables, word)
    case = fold_word(word, 0, n, tables.characters)[1]
    entry = _find_entry(tables, lower, label, case) if is_word else MISSING
    if entry != MISSING:
        size = int64(tables.entries[entry]["size"])
        copy_bytes(out, at, tables.lemmas, int64(tables.entries[entry]["start"]), size)
        return at + size
    if not is_word or not is_familiar:
        return -1
    for k in range(_edit(tables, own.editor, word, lower, label, case, own.scratch)):
        at = encode(out, at, int64(own.scratch.lemma[k]))
    return at


@kernel
def _lemmatise(
    handle: Handle[_Workspace],
    data: bytes,
    starts: np.ndarray,
    ends: np.ndarray,
    labels: np.ndarray,
    spans: np.ndarray,
) -> np.ndarray:
    """The lemmas' bytes, each with a zero after it. Any `spans` get their (start or end, word).

    `starts` and `ends` are of the words as written, and then, if any differs, of their normal
    forms. With none, the words are those between zeros.
    """
    own, n = handle.value, len(labels)
    if len(starts) < n:
        starts, ends = _between_zeros(data)
    clean = len(starts) - n
    keys, room = np.empty(n, np.int64), LONGEST
    for i in range(n):
        keys[i] = extend(hash_bytes(data, starts[i], ends[i]), labels[i])
        if i < AHEAD:
            prefetch_string(own.memo, keys[i])
        room += ends[i] - starts[i] + 2 * (ends[clean + i] - starts[clean + i])
    out, at = np.empty(room + n * (own.tables.longest_lemma + 1), np.uint8), 0
    for i in range(n):
        prefetch_string(own.memo, keys[min(i + AHEAD, n - 1)])
        end = at + recall(own.memo, keys[i], out, at)
        if end == at:
            end = _write_lemma(own, data, starts[clean + i], ends[clean + i], labels[i], out, at)
            if end < 0:  # it keeps the user's own characters
                end = at + ends[i] - starts[i]
                copy_bytes(out, at, data, starts[i], end - at)
            remember(own.memo, keys[i], out, at, end - at)
        if spans.size:
            spans[0, i], spans[1, i] = at, end
        out[end], at = 0, end + 1
    return out[:at]


@kernel
def _lower_case_keys(
    data: bytes, starts: np.ndarray, ends: np.ndarray, shifts: np.ndarray
) -> np.ndarray:
    keys = np.empty(len(starts), np.int64)
    for i in range(len(starts)):
        at, key = starts[i], 0
        while at < ends[i]:
            code, at = decode(data, at)
            key = extend(key, code + shifts[min(code, TABLED - 1)])
        keys[i] = key
    return keys


def _build_editor(
    edits: Edits, known: KnownLemmas, word_keys: np.ndarray, groups: np.ndarray, shifts: np.ndarray
) -> Editor:
    texts = [
        text for pair in zip(edits.cuts.tolist(), edits.puts.tolist(), strict=True) for text in pair
    ]
    sizes = np.array(list(map(len, texts)))
    rows = np.column_stack([starts_of(sizes)[:-1], sizes]).astype(np.int32)
    pos_of_group = np.zeros(3 * len(groups), np.int64)
    pos_of_group[groups] = groups[:, [BY_POS]]
    lemma_keys = _lower_case_keys(*known.lemmas.spans, shifts)[known.lemma_numbers]
    # So short a lemma may be a mere string of letters, unless the corpus inflects it.
    spelled, own = spell(known.lemmas), known.lemma_numbers
    is_inflected = np.bincount(own, lemma_keys != word_keys.repeat(known.sizes)) > 0
    counts = ((spelled.ends - spelled.starts)[own] > SCRAP) | is_inflected[own]
    keys = (lemma_keys * BASE + group for group in (pos_of_group[known.groups], ANY_GROUP))
    return Editor(
        edits=rows.reshape(-1).view(EDIT),
        codes=code_points("".join(texts)),
        context_index=hash_table(edits.shares.contexts),
        context_edits=build_backoff(edits.shares),
        novel_shares=edits.novel_shares.astype(np.uint16),
        lemma_index=hash_table(np.concatenate([own[counts] for own in keys])),
    )


class Lemmatizer:
    def __init__(
        self, parameters: LemmaParameters, labels: Sequence[Label], listings: Listings
    ) -> None:
        known, edits, casing, scripts, has_dotless_i, trusts = parameters
        groups, shifts = label_groups(labels), lowering(has_dotless_i)
        entries, lemmas = (
            np.empty(len(known.groups), _ENTRY),
            known.lemmas.take(known.lemma_numbers),
        )
        entries["start"], entries["size"] = lemmas.spans.starts, lemmas.sizes
        entries["group"], entries["case"] = known.groups, known.cases
        longest = max(
            known.lemmas.sizes.max(initial=0),
            2 * edits.puts.sizes.max(),
            4 * MAX_LETTERS * trusts.any(),
        )
        word_keys = _lower_case_keys(*known.words.spans, shifts)
        self._tables = _Tables(
            characters=character_table(),
            lowering=shifts,
            scripts=scripts[script_blocks(np.arange(N_BLOCKS) << BLOCK_BITS)],
            groups=groups,
            casing=casing.astype(np.uint8),
            word_index=hash_table(word_keys),
            entry_starts=starts_of(known.sizes).astype(np.int32),
            entries=entries,
            lemmas=known.lemmas.data,
            longest_lemma=int(longest),
            listings=listings,
            trusts=trusts,
        )
        self._editor = _build_editor(edits, known, word_keys, groups, shifts)
        self._threads = threading.local()

    def _workspace(self) -> Handle[_Workspace]:
        own = self._threads.__dict__
        if not own:
            n_edits = len(self._editor.edits)
            scratch = Scratch(
                np.empty((2, n_edits + 1), np.int64),
                np.zeros((2, n_edits), np.float64),
                np.empty(MAX_CONTEXT[WORD_END] + 1, np.int64),
                np.empty(256, SHARE),  # a byte counts them
                np.empty(_MAX_LEMMA, np.int32),
            )
            codes = np.empty(MAX_WORD, np.int32), np.empty(MAX_WORD, np.int32)
            workspace = _Workspace(self._tables, self._editor, new_string_memo(), scratch, *codes)
            own["handle"] = handle_of(workspace)
        return own["handle"]

    def __call__(self, words: Strings, labels: np.ndarray) -> Strings:
        clean = normalised(words)
        data, starts, ends = (words if clean is words else concatenate([words, clean])).spans
        spans = np.empty((2, len(labels)), np.int64)
        lemmas = _lemmatise(self._workspace(), data, starts, ends, labels, spans)
        return Strings(lemmas.tobytes(), spans[0], spans[1])

    def of_sentence(self, data: bytes, labels: np.ndarray) -> list[str]:
        """Of the words between zeros, which are in their normal forms."""
        lemmas = _lemmatise(self._workspace(), data, _NO_PLACES, _NO_PLACES, labels, _NO_SPANS)
        return split_at_zeros(lemmas)
