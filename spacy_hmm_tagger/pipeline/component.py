"""The `hmm_tagger` component."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch
from spacy.vocab import Vocab

from ..api import HMM
from ..data.batch import Batch
from ..data.labels import ALL_COLUMNS, DETAILS, checked_line_breaks
from ..formats.dictionary import read_dictionary
from ..formats.spacy_docs import DocTable
from ..formats.spacy_strings import Interner
from ..hmm.recipe import Recipe
from ..model.annotator import Annotator
from ..model.model import Model
from ..model.training import fit
from .examples import count_examples, tables_of
from .licences import without
from .model_slot import ModelSlot
from .noun_chunks import NounChunks
from .tokenizer_tags import TokenizerTags
from .words import set_words

EXTENSIONS = (*DETAILS, "log_likelihood", "words")


class Prediction(NamedTuple):
    table: DocTable
    batch: Batch
    columns: list[str]  # those to write
    sets_sentences: bool


def _is_parsed(doc: Doc) -> bool:
    return len(doc) > 0 and doc.has_annotation("DEP")  # an empty Doc claims every annotation


class HMMTagger(Pipe):
    """Sets tag, pos, morph and lemma from one hidden Markov chain, fitted by `initialize`."""

    def __init__(
        self,
        name: str = "hmm_tagger",
        *,
        lang: str = "xx",
        model: str | None = None,
        variant: str = "trigram",
        labels: Iterable[str] | None = None,
        smoothing: float | None = None,
        overwrite: bool = False,
        lexicon: dict[str, Any] | str | None = None,
        dictionary: str | Path | None = None,
        dictionary_columns: list[str] | str | None = None,
        extensions: Iterable[str] = (),
        sentences: bool = False,
        line_breaks: str = "auto",
        scorer: Callable[..., dict[str, Any]] | None = None,
        make_doc: Callable[[str], Doc] | None = None,
        vocab: Vocab | None = None,
    ) -> None:
        self.name, self.scorer, self.overwrite = name, scorer, overwrite
        self._recipe = Recipe.checked(variant, lang, labels, smoothing)
        self._dictionary = dictionary and partial(read_dictionary, dictionary, dictionary_columns)
        self.variant, self.wanted = variant, self._recipe.wanted
        self.extensions, self.sentences = tuple(extensions), sentences
        self.line_breaks = checked_line_breaks(line_breaks)
        if not set(self.extensions) <= set(EXTENSIONS):
            raise ValueError(
                f"extensions may list {', '.join(EXTENSIONS)}; got {list(self.extensions)}"
            )
        self._slot = ModelSlot(lang, model, lexicon, bundled=variant == "trigram")
        self._tokenizer_tags = TokenizerTags(make_doc)
        self._interner: tuple[Model, Interner] | None = None
        self._chunks = None if vocab is None else NounChunks.install(vocab, self._slot)

    @property
    def hmm(self) -> HMM:
        return self._slot.get()

    @hmm.setter
    def hmm(self, hmm: HMM) -> None:
        self._slot.put(hmm)

    @property
    def has_model(self) -> bool:
        return self._slot.is_filled

    @property
    def has_chosen_model(self) -> bool:
        return self._slot.is_chosen

    @property
    def labels(self) -> tuple[str, ...]:
        return self._slot.tags()

    def __call__(self, doc: Doc) -> Doc:
        self.set_annotations([doc], self.predict([doc]))
        return doc

    def pipe(self, stream: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        handle_error = self.get_error_handler()
        for docs in minibatch(stream, batch_size):
            try:
                self.set_annotations(docs, self.predict(docs))
            except Exception:
                for doc in docs:  # one at a time, so that only the faulty ones are lost
                    try:
                        self(doc)
                    except Exception as error:
                        handle_error(self.name, self, [doc], error)
                    else:
                        yield doc
            else:
                yield from docs

    def predict(self, docs: Iterable[Doc]) -> list[Prediction]:
        """Decode the Docs without changing them."""
        groups = groupby(docs, _is_parsed) if self.sentences else [(False, iter(docs))]
        return [
            self._predict(table, self.sentences and not is_parsed)  # a parse fixes its sentences
            for is_parsed, group in groups
            for table in tables_of(group)
        ]

    def _predict(self, table: DocTable, sets_sentences: bool) -> Prediction:
        model = self.hmm.model
        columns = [name for name in model.filled_columns if name == "tag" or name in self.wanted]
        keep = not self.overwrite and table.has_annotations()
        if keep:
            self._tokenizer_tags.remove_from(table)
        if sets_sentences and self.overwrite:
            table.forget_sentences()
        batch = table.batch(ALL_COLUMNS if keep else ())
        if sets_sentences:
            written, is_settled = table.as_written(batch), table.has_sentence_marks()
            batch = model.segmenter.split_sentences(*written, is_settled, self.line_breaks)
        if table.has_parted_words:
            batch = replace(batch, words=model.segmenter.rejoined(batch.words))
        details = [name for name in self.extensions if name != "words"]
        annotator = Annotator(model, keep=bool(batch.columns), details=details, is_spaced=True)
        return Prediction(table, annotator(batch, columns), columns, sets_sentences)

    def set_annotations(self, docs: Iterable[Doc], predictions: list[Prediction]) -> None:
        model = self.hmm.model
        for table, batch, columns, sets_sentences in predictions:
            vocab, kept = table.docs[0].vocab, self._interner
            if kept is None or kept[0] is not model or kept[1].vocab is not vocab:
                kept = self._interner = model, Interner(vocab, model.tagger.label_columns)
                self._chunks = NounChunks.install(vocab, self._slot)  # it may have been sourced
            table.write(batch, columns, kept[1], sets_sentences)
            for doc in table.docs:
                doc.noun_chunks_iterator = self._chunks  # type: ignore[attr-defined]
            for doc in table.docs if "words" in self.extensions else ():
                set_words(doc, model, self.line_breaks)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Fit a new model on the examples' gold tokens."""
        counts = count_examples(get_examples, self.wanted, nlp)
        # A corpus with no tags may be meant for another component, such as a new entity recogniser.
        has_others = nlp and any(getattr(pipe, "is_trainable", False) for _, pipe in nlp.pipeline)
        if counts is None or not counts.tags.labels and self.has_chosen_model and has_others:
            return
        if nlp and self._slot.is_open and "license" in nlp.meta:
            nlp.meta["license"] = without(nlp.meta["license"], self.hmm.model.licences)
        recipe = (
            self._recipe.with_dictionary(self._dictionary) if self._dictionary else self._recipe
        )
        self.hmm = HMM(fit(counts, recipe))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        trained = self.hmm.model.trained_columns
        columns = [name for name in trained if name != "lemma" or name in self.wanted]
        return super().score(
            examples, **{"columns": columns, "sentences": self.sentences, **kwargs}
        )

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self._slot.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "HMMTagger":
        self._slot.from_bytes(data)
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self._slot.to_disk(Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "HMMTagger":
        self._slot.from_disk(Path(path))
        return self

    def __reduce__(self) -> tuple[object, ...]:
        return HMMTagger, (), {**vars(self), "name": self.name, "_interner": None}

    def __setstate__(self, state: dict[str, object]) -> None:
        for name, value in state.items():
            setattr(self, name, value)
        if self._chunks:
            self._chunks.source = self._slot
