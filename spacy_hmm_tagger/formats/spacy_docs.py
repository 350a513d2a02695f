"""Moves words out of spaCy's Docs into a batch, and a batch's columns into Docs."""

from collections import deque
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain, islice, pairwise
from typing import Any

import numpy as np
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, MorphAnalysis, Token
from spacy.vocab import Vocab

from ..compiled.hashing import factorize
from ..data.arrays import owners_of, spans
from ..data.batch import DOCUMENT, PARAGRAPH, SENTENCE, Batch, Multiwords, Origin
from ..data.labels import DETAILS, cleaned
from ..data.licences import all_licences, are_licences
from ..data.strings import Strings, either, join, join_runs, numerals, scattered
from ..data.surface import spelled_out
from ..orthography.characters import SEPARATOR, VISIBLE, properties_of
from ..orthography.quotes import straight_quotes

# Keys of Doc.user_data, for what a treebank has and a Doc has no place for.
MULTIWORDS = "multiword_tokens"  # the (first, stop, form) of each
OPENS = "opens"  # "paragraph" or "document", if the Doc's first sentence opens one
LICENCES = "data_licences"  # in the first Doc of a treebank
_OPENINGS = {"paragraph": PARAGRAPH, "document": DOCUMENT}

# spaCy's arrays take names sooner than ids.
ATTRIBUTES = {name: name.upper() for name in ("tag", "pos", "morph", "lemma")}
_ORTH, _SENT_START = range(2)
_READ = ["ORTH", "SENT_START", *ATTRIBUTES.values()]
_PLACES = {name: _READ.index(attribute) for name, attribute in ATTRIBUTES.items()}
_OF_WHITESPACE = {"tag": "_SP", "pos": "SPACE", "morph": "_"}
_MANY_WORDS = 500
_MAX_ID_DIGITS = 9
# from_array would parse each token's features again, at several times the cost.
_set_morph: Callable[[Token, MorphAnalysis], None] = vars(Token)["morph"].__set__


def _factorized(numbers: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    firsts, codes = factorize(numbers.astype(np.int64))
    return numbers[firsts], codes


class Interner:
    """Turns columns into what a vocabulary holds: ids, or for features MorphAnalysis objects.

    It remembers the result for `constants`, the values that a model's columns refer to.
    """

    def __init__(self, vocab: Vocab, constants: Mapping[str, Strings] | None = None) -> None:
        self.vocab: Any = vocab
        self._constants = constants or {}
        self._kept: dict[str, np.ndarray] = {}

    def values(self, name: str, values: Sequence[str]) -> np.ndarray:
        if name == "lemma":
            return np.fromiter(map(self.vocab.strings.add, values), np.uint64, len(values))
        values = list(map(cleaned, values))
        if name == "morph":
            analyses = {value: MorphAnalysis(self.vocab, value or "_") for value in set(values)}
            return np.fromiter(map(analyses.__getitem__, values), object, len(values))
        if name == "pos":
            return np.array([IDS[value.upper()] for value in values], np.uint64)
        ids = (self.vocab.strings.add(tag, allow_transient=False) if tag else 0 for tag in values)
        return np.fromiter(ids, np.uint64, len(values))

    def column(self, name: str, column: Strings) -> np.ndarray:
        is_constant = name in self._constants and column.starts is self._constants[name].starts
        # In a memory zone, a tag such as "," may be there already as a transient word.
        if is_constant and name not in self._kept and not self.vocab.in_memory_zone:
            self._kept[name] = self.values(name, column.values.tolist())
        if is_constant and name in self._kept:
            return self._kept[name][column.codes]
        distinct, codes = column.factorized()
        return self.values(name, distinct.tolist())[codes]


class DocTable:
    """The tokens of some Docs that share a vocabulary, a row each. Whitespace is not a word."""

    def __init__(self, docs: Sequence[Doc], skip_whitespace: bool = True) -> None:
        self.docs = docs
        self._strings: Any = docs[0].vocab.strings
        self.rows = self._read(_READ)
        self.doc_starts = [0, *accumulate(map(len, docs))]
        self._words, self.word_rows = self._texts(self.rows[:, _ORTH]), np.arange(len(self.rows))
        properties = properties_of(self._words)
        self._is_space = properties & VISIBLE == 0  # a zero-width space is one too
        self.has_parted_words = bool(
            (properties & (VISIBLE | SEPARATOR) == VISIBLE | SEPARATOR).any()
        )
        self._has_whitespace = skip_whitespace and np.count_nonzero(self._is_space) > 0
        if self._has_whitespace:
            self.word_rows = np.flatnonzero(~self._is_space)
            self._words = self._words.take(self.word_rows)

    def _read(self, attributes: Any) -> np.ndarray:
        arrays = [doc.to_array(attributes) for doc in self.docs]
        return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)

    def _texts(self, ids: np.ndarray) -> Strings:
        """spaCy decodes a string anew for each look-up, so among many each is asked for once."""
        if len(ids) < _MANY_WORDS:
            return Strings.of(list(map(self._strings.__getitem__, ids.tolist())))
        distinct, places = _factorized(ids)
        return Strings.of(list(map(self._strings.__getitem__, distinct.tolist()))).take(places)

    @property
    def annotations(self) -> np.ndarray:
        """A view of the ids in ATTRIBUTES, as (token, attribute)."""
        return self.rows[:, _SENT_START + 1 :]

    def has_annotations(self) -> bool:
        return bool(np.count_nonzero(self.annotations))

    def batch(self, columns: Collection[str] = ()) -> Batch:
        """The words and sentences, with those of the named columns that any word fills."""
        rows = self.rows[self.word_rows] if self._has_whitespace else self.rows
        marked = (self.rows[:, _SENT_START] == 1).nonzero()[0].tolist()
        starts, doc_starts = np.array(sorted({*self.doc_starts, *marked})), self.doc_starts
        if self._has_whitespace:  # which passes a sentence start on to the next word
            starts = np.unique(self.word_rows.searchsorted(starts))
            doc_starts = self.word_rows.searchsorted(doc_starts).tolist()
        filled = [name for name in columns if np.count_nonzero(rows[:, _PLACES[name]])]
        return Batch(
            self._words,
            starts,
            {name: self._texts(rows[:, _PLACES[name]]) for name in filled},
            record_starts=starts.searchsorted(doc_starts),
        )

    def corpus(self) -> Batch:
        """`batch`, with all else that a treebank would have: trees, spacing and paragraphs."""
        batch = self.batch(ATTRIBUTES)
        rows = self._read(["HEAD", "DEP"])
        columns = {"tag": batch.column("tag"), "pos": batch.column("pos"), **batch.columns}
        if np.count_nonzero(rows[:, 1]):
            columns |= self._tree(batch, rows[:, 0].view(np.int64), rows[:, 1])
        stated = (doc.user_data.get(LICENCES, {}) for doc in self.docs)
        has_spaces = not any(doc.has_unknown_spaces for doc in self.docs if len(doc))
        return replace(
            batch,
            columns=columns,
            spaces=self._spaces() if has_spaces else None,
            multiwords=self._multiwords(batch),
            openings=self._openings(batch),
            origin=Origin(licences=all_licences(filter(are_licences, stated))),
        )

    def _spaces(self) -> np.ndarray:
        return self._word_spaces(self._read("SPACY") != 0)

    def _word_spaces(self, is_spaced: np.ndarray) -> np.ndarray:
        """From each token's own trailing space, and the whitespace tokens."""
        return (is_spaced | np.append(self._is_space[1:], False))[self.word_rows]

    def with_spacing_of_quotes(self, batch: Batch) -> Batch:
        """Spacing is slow to read, so it is right only in the Docs that have a quotation mark."""
        rows = self.word_rows[straight_quotes(batch.words)]
        if len(rows) == 0:
            return batch
        is_spaced = np.ones(len(self.rows), bool)
        for doc in set((np.searchsorted(self.doc_starts, rows, "right") - 1).tolist()):
            is_spaced[slice(*self.doc_starts[doc : doc + 2])] = self.docs[doc].to_array(["SPACY"])
        return replace(batch, spaces=self._word_spaces(is_spaced))

    def as_written(self, batch: Batch) -> tuple[Batch, Strings]:
        """With its spacing, and a sentence after each blank line; and what follows each word."""
        starts = np.union1d(batch.sentence_starts, self._paragraph_starts())
        records = starts.searchsorted(batch.sentence_starts[batch.record_starts])
        is_spaced = self._read("SPACY") != 0
        after = either(is_spaced, " ", "")
        if self._has_whitespace:
            spaces = np.flatnonzero(self._is_space)
            own = scattered(len(self.rows), spaces, self._texts(self.rows[spaces, _ORTH]))
            after = join_runs(join([own, after]), np.append(self.word_rows, len(self.rows)))
        spaced = self._word_spaces(is_spaced)
        return replace(batch, sentence_starts=starts, record_starts=records, spaces=spaced), after

    def _paragraph_starts(self) -> np.ndarray:
        if not self._has_whitespace:
            return np.zeros(0, np.int64)
        spaces = np.flatnonzero(self._is_space)
        is_blank_line = self._texts(self.rows[spaces, _ORTH]).test(lambda s: s.count("\n") > 1)
        return self.word_rows.searchsorted(spaces[is_blank_line])

    def has_sentence_marks(self) -> np.ndarray:
        """By word: whether it is known already to start a sentence, or not to."""
        return self.rows[self.word_rows, _SENT_START] != 0

    def forget_sentences(self) -> None:
        self.rows[:, _SENT_START] = 0

    def _sentence_marks(self, batch: Batch) -> np.ndarray:
        """SENT_START by token. Whitespace ends a sentence, unless it opens the Doc."""
        marks = np.full(len(self.rows) + 1, -1)
        marks[np.append(self.word_rows, -1)[batch.sentence_starts]] = 1
        marks[np.append(self.word_rows, -1)[self.word_rows.searchsorted(self.doc_starts)]] = -1
        marks[self.doc_starts] = 1
        return marks[:-1].view(np.uint64)

    def _tree(self, batch: Batch, offsets: np.ndarray, deps: np.ndarray) -> dict[str, Strings]:
        parents = np.arange(len(offsets)) + offsets
        is_space = self._is_space
        heads = parents[self.word_rows]
        for _ in range(np.count_nonzero(is_space)):  # climb past whitespace
            if not (climbing := is_space[heads] & (parents[heads] != heads)).any():
                break
            heads = np.where(climbing, parents[heads], heads)
        firsts = batch.sentence_starts[owners_of(np.diff(batch.sentence_starts))]
        is_root = (heads == self.word_rows) | is_space[heads]
        numbers = np.where(is_root, 0, self.word_rows.searchsorted(heads) - firsts + 1)
        relations = self._texts(deps[self.word_rows]).map(lambda d: "root" if d == "ROOT" else d)
        unparsed = np.flatnonzero(deps[self.word_rows] == 0)
        no_heads = Strings.repeated("", len(unparsed))
        return {"head": numerals(numbers).replaced(unparsed, no_heads), "deprel": relations}

    def _multiwords(self, batch: Batch) -> Multiwords:
        found = [
            (start + first, start + stop, form)
            for doc, start in zip(self.docs, self.doc_starts, strict=False)
            for first, stop, form in doc.user_data.get(MULTIWORDS, ())
        ]
        firsts, stops = (self.word_rows.searchsorted([item[k] for item in found]) for k in (0, 1))
        forms = Strings.of([form for _, _, form in found])
        return Multiwords(firsts, stops, forms).within(batch.sentence_starts)[0]

    def _openings(self, batch: Batch) -> np.ndarray:
        openings = np.full(batch.n_sentences + 1, SENTENCE)
        openings[np.isin(batch.sentence_starts, self._paragraph_starts())] = PARAGRAPH
        marks = [_OPENINGS.get(doc.user_data.get(OPENS, ""), SENTENCE) for doc in self.docs]
        assert batch.record_starts is not None
        np.maximum.at(openings, batch.record_starts[:-1], marks)
        return openings[:-1]

    def _with_whitespace(self, name: str, values: np.ndarray, interner: Interner) -> np.ndarray:
        """Spread the words' values over all the rows."""
        if not self._has_whitespace:
            return values
        spread = self.rows[:, _ORTH].astype(values.dtype)  # as its lemma
        if name in _OF_WHITESPACE:
            spread = interner.values(name, [_OF_WHITESPACE[name]]).repeat(len(self.rows))
        if name != "morph":  # what whitespace has already stays
            spread = np.where(self.rows[:, _PLACES[name]] != 0, self.rows[:, _PLACES[name]], spread)
        spread[self.word_rows] = values
        return spread

    def write(
        self, batch: Batch, names: Collection[str], interner: Interner, sentences: bool = False
    ) -> None:
        """Set some of the batch's columns on the tokens, and its details as their extensions."""
        values = {
            name: self._with_whitespace(name, interner.column(name, batch.columns[name]), interner)
            for name in names
        }
        if sentences:
            values["sent_start"] = self._sentence_marks(batch)
        morphs = values.pop("morph").tolist() if "morph" in values else None
        written: list[int | str] = [name.upper() for name in values]
        ids: Any = np.empty((len(self.rows), len(values)), np.uint64)
        for place, column in enumerate(values.values()):
            ids[:, place] = column
        if written:
            for doc, (first, stop) in zip(self.docs, pairwise(self.doc_starts), strict=True):
                doc.from_array(written, ids[first:stop])
        if morphs:
            deque(map(_set_morph, chain.from_iterable(self.docs), morphs), 0)
        if batch.details:
            self._write_details(batch)

    def _write_details(self, batch: Batch) -> None:
        """Straight into user_data, under the keys that spaCy's extensions read."""
        word_starts = self.word_rows.searchsorted(self.doc_starts).tolist()
        offsets, places = _factorized(self._read("IDX")[self.word_rows])
        for name in batch.details.keys() & set(DETAILS):
            # The Docs share their keys, which spares the garbage collector a tuple a token.
            shared = [("._.", f"hmm_{name}", offset, None) for offset in offsets.tolist()]
            keys = list(map(shared.__getitem__, places.tolist()))
            items = zip(keys, batch.details[name].tolist(), strict=True)
            for doc, (first, stop) in zip(self.docs, pairwise(word_starts), strict=True):
                doc.user_data.update(islice(items, stop - first))  # type: ignore[arg-type]
        if "log_likelihood" in batch.details:
            scores = np.asarray(batch.details["log_likelihood"]).tolist()
            firsts = batch.sentence_starts.searchsorted(word_starts).tolist()
            for doc, (first, stop) in zip(self.docs, pairwise(firsts), strict=True):
                doc._.hmm_log_likelihood = float(sum(scores[first:stop]))


def _tree_arguments(heads: list[str], relations: list[str]) -> dict[str, Any]:
    """A sentence's tree as a Doc takes it; or, if it has none that is whole, just its start."""
    n = len(heads)
    numbers = [int(h) if h.isdecimal() and len(h) <= _MAX_ID_DIGITS else n + 1 for h in heads]
    if numbers.count(0) != 1 or max(numbers) > n:
        return {"sent_starts": [i == 0 for i in range(n)]}
    return {
        "heads": [head - 1 if head else i for i, head in enumerate(numbers)],
        "deps": [dep if head else "ROOT" for dep, head in zip(relations, numbers, strict=True)],
    }


def sentence_docs(batch: Batch, vocab: Vocab) -> list[Doc]:
    """A new Doc for each sentence that has words, with the batch's columns."""
    if len(empty := np.flatnonzero(batch.words.sizes == 0)):
        raise batch.error(empty[0], "a Doc cannot hold an empty word")
    firsts, stops, forms = batch.multiwords
    spaces = np.ones(len(batch), bool) if batch.spaces is None else batch.spaces.copy()
    # Words that do not spell their token, as "de le" for "du", get spaces between them.
    spaces[spans(firsts, stops - firsts - 1)] = np.repeat(~spelled_out(batch), stops - firsts - 1)
    words, heads, relations = (
        column.tolist() for column in (batch.words, batch.column("head"), batch.column("deprel"))
    )
    multiwords = list(zip(firsts.tolist(), stops.tolist(), forms.tolist(), strict=True))
    multiword_starts = firsts.searchsorted(batch.sentence_starts).tolist()
    opening_names = {opening: name for name, opening in _OPENINGS.items()}

    docs = []
    for sentence, (first, stop) in enumerate(pairwise(batch.sentence_starts.tolist())):
        if first == stop:
            continue
        tree = _tree_arguments(heads[first:stop], relations[first:stop])
        own_spaces = None if batch.spaces is None else spaces[first:stop].tolist()
        docs.append(Doc(vocab, words[first:stop], own_spaces, **tree))
        if own := multiwords[multiword_starts[sentence] : multiword_starts[sentence + 1]]:
            docs[-1].user_data[MULTIWORDS] = [(a - first, b - first, form) for a, b, form in own]
        if batch.openings is not None and batch.openings[sentence] != SENTENCE:
            docs[-1].user_data[OPENS] = opening_names[batch.openings[sentence]]
    if docs and batch.origin.licences:
        docs[0].user_data[LICENCES] = dict(batch.origin.licences)
    if docs:
        _write_columns(docs, batch, [name for name in ATTRIBUTES if name in batch.columns], vocab)
    return docs


def _write_columns(docs: list[Doc], batch: Batch, names: list[str], vocab: Vocab) -> None:
    if "lemma" in names:  # "_" is a lemma only of itself
        lemmas = batch.columns["lemma"]
        missing = np.flatnonzero(~lemmas.filled() & ~lemmas.equals(batch.words))
        no_lemmas = Strings.repeated("", len(missing))
        batch = batch.with_columns({"lemma": lemmas.replaced(missing, no_lemmas)})
    table = DocTable(docs, skip_whitespace=False)
    table.write(batch, names, Interner(vocab))
    if "morph" in names:  # a word with no label at all has unknown features, not empty ones
        is_labelled = np.any([batch.column(name).filled() for name in ("tag", "pos", "morph")], 0)
        owners = owners_of(np.diff(table.doc_starts))
        for row in np.flatnonzero(~is_labelled).tolist():
            docs[owners[row]][row - table.doc_starts[owners[row]]].set_morph(None)
