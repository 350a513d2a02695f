"""Moves words out of spaCy's Docs into a batch, and a batch's columns into Docs."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import accumulate, chain, islice, pairwise, repeat
from typing import Any

import numpy as np
from spacy.attrs import LEMMA, MORPH, ORTH, POS, SENT_START, SPACY, TAG
from spacy.tokens import Doc
from spacy.vocab import Vocab

from ..data.arrays import owners_of, spans, starts_of
from ..data.batch import DOCUMENT, PARAGRAPH, SENTENCE, Batch, Multiwords, Origin
from ..data.labels import DETAILS
from ..data.licences import all_licences, are_licences
from ..data.strings import Strings, join, join_runs, numerals
from ..data.surface import spelled_out
from ..orthography.characters import SEPARATOR, VISIBLE, properties_of
from .spacy_strings import Interner, factorized, texts_of, words_of_ids

# Keys of Doc.user_data, for what a treebank has and a Doc has no place for.
MULTIWORDS = "multiword_tokens"  # the (first, stop, form) of each
OPENS = "opens"  # "paragraph" or "document", if the Doc's first sentence opens one
LICENCES = "data_licences"  # in the first Doc of a treebank
_OPENINGS = {"paragraph": PARAGRAPH, "document": DOCUMENT}

ATTRIBUTES = {"tag": TAG, "pos": POS, "morph": MORPH, "lemma": LEMMA}
_ORTH, _SPACY, _SENT_START = range(3)
_READ = [ORTH, SPACY, SENT_START, *ATTRIBUTES.values()]
_PLACES = {name: _READ.index(attribute) for name, attribute in ATTRIBUTES.items()}
_OF_WHITESPACE = {"tag": "_SP", "pos": "SPACE", "morph": "_"}
_NO_ROWS = np.zeros(0, np.int64)
_AFTER = Strings.of_bytes([b"", b" "])  # by a token's SPACY
_MAX_ID_DIGITS = 9


class DocTable:
    """The tokens of some Docs that share a vocabulary, a row each. Whitespace is not a word."""

    def __init__(self, docs: Sequence[Doc], skip_whitespace: bool = True) -> None:
        self.docs = docs
        self._vocab = docs[0].vocab
        self.rows = self._read(_READ)
        self.doc_starts = [0, *accumulate(map(len, docs))]
        self._tokens = self._words = words_of_ids(self._vocab, self.rows[:, _ORTH])
        properties = properties_of(self._tokens) & VISIBLE + SEPARATOR
        self._is_space = properties < VISIBLE  # a zero-width space is one too
        self.has_parted_words = VISIBLE + SEPARATOR in properties.tobytes()
        self._space_rows = self._is_space.nonzero()[0] if skip_whitespace else _NO_ROWS
        self._has_whitespace, self.word_rows = len(self._space_rows) > 0, np.arange(len(self.rows))
        if self._has_whitespace:
            self.word_rows = (~self._is_space).nonzero()[0]
            self._words = self._tokens.take(self.word_rows)

    def _read(self, attributes: Any) -> np.ndarray:
        arrays = [doc.to_array(attributes) for doc in self.docs]
        return arrays[0] if len(arrays) == 1 else np.concatenate(arrays)

    @property
    def annotations(self) -> np.ndarray:
        """A view of the ids in ATTRIBUTES, as (token, attribute)."""
        return self.rows[:, _SENT_START + 1 :]

    def has_annotations(self) -> bool:
        return bool(np.count_nonzero(self.annotations))

    def batch(self, columns: Collection[str] = ()) -> Batch:
        """The words and sentences, with those of the named columns that any word fills."""
        marked = (self.rows[:, _SENT_START] == 1).nonzero()[0].tolist()
        starts, doc_starts = np.array(sorted({*self.doc_starts, *marked})), self.doc_starts
        if self._has_whitespace:  # which passes a sentence start on to the next word
            starts = np.unique(self.word_rows.searchsorted(starts))
            doc_starts = self.word_rows.searchsorted(doc_starts).tolist()
        ids = {name: self._of_words(self.rows[:, _PLACES[name]]) for name in columns}
        filled = {
            name: texts_of(self._vocab, own) for name, own in ids.items() if np.count_nonzero(own)
        }
        is_spaced = self.rows[:, _SPACY] != 0
        if self._has_whitespace:
            is_spaced[:-1] |= self._is_space[1:]
        spaces, records = self._of_words(is_spaced), starts.searchsorted(doc_starts)
        return Batch(self._words, starts, filled, spaces=spaces, record_starts=records)

    def _of_words(self, by_token: np.ndarray) -> np.ndarray:
        return by_token[self.word_rows] if self._has_whitespace else by_token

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
            spaces=batch.spaces if has_spaces else None,
            multiwords=self._multiwords(batch),
            openings=self._openings(batch),
            origin=Origin(licences=all_licences(filter(are_licences, stated))),
        )

    def as_written(self, batch: Batch) -> tuple[Batch, Strings]:
        """With a sentence after each blank line; and what follows each word."""
        after = _AFTER.take(self._of_words(self.rows[:, _SPACY]))
        if not self._has_whitespace:
            return batch, after
        starts = np.union1d(batch.sentence_starts, self._paragraph_starts())
        records = starts.searchsorted(batch.sentence_starts[batch.record_starts])
        # Only the words before whitespace tokens, and those tokens, need joining.
        words = np.unique(self.word_rows.searchsorted(self._space_rows) - 1)
        words = words[words >= 0]
        firsts = self.word_rows[words]
        sizes = np.append(self.word_rows, len(self.rows))[words + 1] - firsts
        rows = spans(firsts, sizes)
        data, token_starts, token_ends = self._tokens.take(rows).spans
        own = Strings(data, np.where(self._is_space[rows], token_starts, token_ends), token_ends)
        runs = join_runs(join([own, _AFTER.take(self.rows[rows, _SPACY])]), starts_of(sizes))
        batch = replace(batch, sentence_starts=starts, record_starts=records)
        return batch, after.replaced(words, runs)

    def _paragraph_starts(self) -> np.ndarray:
        is_blank_line = self._tokens.take(self._space_rows).test(lambda s: s.count("\n") > 1)
        return self.word_rows.searchsorted(self._space_rows[is_blank_line])

    def has_sentence_marks(self) -> np.ndarray:
        """By word: whether it is known already to start a sentence, or not to."""
        return self._of_words(self.rows[:, _SENT_START]) != 0

    def forget_sentences(self) -> None:
        self.rows[:, _SENT_START] = 0

    def _sentence_marks(self, batch: Batch) -> np.ndarray:
        """SENT_START by token. Whitespace ends a sentence, unless it opens the Doc."""
        marks = np.full(len(self.rows) + 1, -1)
        marks[self.word_rows[batch.sentence_starts[:-1]]] = 1
        if self._has_whitespace:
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
        relations = texts_of(self._vocab, deps[self.word_rows]).map(
            lambda d: "root" if d == "ROOT" else d
        )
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

    def _values(self, name: str, column: Strings, interner: Interner) -> list[Any]:
        """The words' values, spread over all the rows. What whitespace has already stays."""
        values = interner.column(name, column)
        if not self._has_whitespace:
            return values.tolist()
        spread = np.empty(len(self.rows), values.dtype)
        spread[self.word_rows], rows = values, self._space_rows
        if name in _OF_WHITESPACE:
            spread[rows] = interner.column(name, Strings.of([_OF_WHITESPACE[name]]))
        else:
            spread[rows] = self.rows[rows, _ORTH]  # as its lemma
        if name != "morph":
            rows = rows[self.rows[rows, _PLACES[name]] != 0]
            spread[rows] = self.rows[rows, _PLACES[name]]
        return spread.tolist()

    def write(
        self, batch: Batch, names: Collection[str], interner: Interner, sentences: bool = False
    ) -> None:
        """Set some of the batch's columns on the tokens, and its details as their extensions."""
        values = {name: self._values(name, batch.columns[name], interner) for name in names}
        # This is quicker than from_array, which would parse each token's features again.
        tokens, columns = (
            chain.from_iterable(self.docs),
            (values.get(n, repeat(None)) for n in ATTRIBUTES),
        )
        for token, tag, pos, morph, lemma in zip(tokens, *columns, strict=False):
            if tag is not None:
                token.tag = tag
            if pos is not None:
                token.pos = pos
            if morph is not None:
                token.morph = morph
            if lemma is not None:
                token.lemma = lemma
        if sentences:
            marks: Any = self._sentence_marks(batch)
            for doc, (first, stop) in zip(self.docs, pairwise(self.doc_starts), strict=True):
                doc.from_array([SENT_START], marks[first:stop])
        if batch.details:
            self._write_details(batch)

    def _write_details(self, batch: Batch) -> None:
        """Straight into user_data, under the keys that spaCy's extensions read."""
        word_starts = self.word_rows.searchsorted(self.doc_starts).tolist()
        offsets, places = factorized(self._read("IDX")[self.word_rows])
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
