"""The tagger as programs use it without spaCy."""

import os
from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict
from functools import cached_property, partial
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

import numpy as np

from .data.batch import BATCH_WORDS, Batch, Texts, sentence_batches
from .data.labels import COLUMNS, DETAILS, EXTRAS, Label, checked_line_breaks
from .data.licences import licence_line
from .data.strings import Strings, utf8
from .data.table import Table
from .data.tuples import Token, tagged_batches
from .errors import whole_number
from .files import PathLike
from .formats.text import text_batches, texts_in
from .hmm.decoding import Decoding, Search, decoding_of
from .hmm.lexicon import Entries
from .hmm.recipe import Recipe
from .hmm.sampling import sample
from .hmm.tagger import Description, Tagger
from .hmm.tagging import best_labels, tag
from .hmm.textbook.given import UNSEEN, Row, given_tables
from .hmm.textbook.tables import TextbookTables
from .hmm.trace import trace
from .imports import on_demand
from .model.annotator import Annotator
from .model.counts import Counts, count
from .model.model import Model
from .model.opening import english_model, load_model, model_of_bytes
from .model.training import fit, refine, update
from .parallel import in_order
from .reports.explanation import Explanation
from .segment.spacy_tokenizer import spacy_language
from .storage.envelope import VERSION

if TYPE_CHECKING:
    from spacy.language import Language

Words = Sequence[str]
Given = Sequence[str | None]
Tagged = Iterable[Iterable[Token]] | PathLike | Iterable[PathLike]


def _counted(corpus: Tagged, columns: Sequence[str]) -> tuple[Counts, str]:
    """With the language that the names of its files give."""
    items: Iterator[Any] = iter([corpus] if isinstance(corpus, str | os.PathLike) else corpus)
    first: Any = next(items, [])
    if not isinstance(first, str | os.PathLike):
        return count(tagged_batches(chain([first], items)), columns), "xx"
    from .formats.base import Reading
    from .formats.sources import find_sources, read_tagged
    from .formats.treebanks import language_of, show_licences

    sources = find_sources([first, *items], reading=Reading(tagged=True))
    show_licences(sources)
    return count(read_tagged(sources), columns), language_of(sources)


def _with_tags(batch: Batch, given: Sequence[Given]) -> Batch:
    if any(isinstance(tags, str) for tags in given):
        raise TypeError("tags must be a list with a string or None for each word, not one string")
    column, starts = Strings.of_lists(
        [["" if tag is None else tag for tag in tags] for tags in given]
    )
    n_tags, n_words = np.diff(starts), np.diff(batch.sentence_starts)
    if len(uneven := np.flatnonzero(n_tags != n_words)):
        raise ValueError(f"got {n_tags[uneven[0]]} tags for {n_words[uneven[0]]} words")
    return batch.with_columns({"tag": column})


def _all_with_tags(batches: Iterable[Batch], given: Iterator[Given]) -> Iterator[Batch]:
    uneven = ValueError("given must have one list of tags for each sentence")
    for batch in batches:
        own = [
            tags if isinstance(tags, str) else list(tags)
            for tags in islice(given, batch.n_sentences)
        ]
        if len(own) < batch.n_sentences:
            raise uneven
        yield _with_tags(batch, own)
    if list(islice(given, 1)):
        raise uneven


class HMM:
    """A hidden Markov model tagger. It never changes, so threads may share it."""

    def __init__(self, model: Model) -> None:
        self.model, self._tagger, self._annotator = model, model.tagger, Annotator(model)

    @classmethod
    def train(
        cls,
        sentences: Tagged,
        variant: str = "trigram",
        *,
        labels: Iterable[str] | None = None,
        lang: str | None = None,
        smoothing: float | None = None,
        dictionary: PathLike | None = None,
        dictionary_columns: Iterable[str] | str | None = None,
    ) -> "HMM":
        """Fit a model on a file or several, or on sentences of tuples such as (word, tag)."""
        recipe = Recipe.checked(variant, "xx" if lang is None else lang, labels, smoothing)
        if dictionary is not None:
            from .formats.dictionary import read_dictionary

            recipe = recipe.with_dictionary(
                partial(read_dictionary, dictionary, dictionary_columns)
            )
        elif dictionary_columns is not None:
            raise ValueError("dictionary_columns needs a dictionary")
        counts, named = _counted(sentences, recipe.wanted)
        return cls(fit(counts, recipe._replace(lang=lang or named)))

    @classmethod
    def from_tables(
        cls,
        start: Row,
        transitions: Mapping[str, Row],
        emissions: Mapping[str, Row],
        end: Row | None = None,
    ) -> "HMM":
        """A textbook model from π, A and B. A missing entry is 0, and no row is rescaled."""
        labels, parameters = given_tables(start, transitions, emissions, end)
        about = Description("textbook", "xx", list(COLUMNS), ["pos" if labels[1].pos else "tag"])
        return cls(Model(Tagger(about, labels, parameters), None))

    @classmethod
    def english(cls) -> "HMM":
        """The bundled English model."""
        return cls(english_model())

    @classmethod
    def load(cls, path: PathLike) -> "HMM":
        """From a file; or a treebank's model, as in "ud:fr"."""
        from .formats.treebanks import names_treebank
        from .treebank_models import treebank_model

        return cls(treebank_model(path) if names_treebank(path) else load_model(path))

    @classmethod
    def from_bytes(cls, data: bytes, name: str | None = None) -> "HMM":
        """`name` says in an error where the bytes came from."""
        return cls(model_of_bytes(data, name))

    def to_bytes(self) -> bytes:
        """The model without its counts."""
        return self.model.to_bytes()

    def save(self, path: PathLike) -> None:
        """Write the model, and its counts beside it as `path`.counts."""
        self.model.save(path)

    def __reduce__(self) -> tuple[object, ...]:
        return type(self).from_bytes, (self.to_bytes(),)

    def __deepcopy__(self, memo: object = None) -> "HMM":
        return self  # a pickle would lose the counts

    __copy__ = __deepcopy__

    def __repr__(self) -> str:
        return f"<HMM {self.variant}, {self.lang}, {len(self.tags)} tags>"

    def annotate(
        self,
        texts: str | Iterable[str | None] | None,
        *,
        extras: Iterable[str] = (),
        line_breaks: str = "auto",
        jobs: int = 1,
    ) -> Table:
        """Split, tag and lemmatise raw text, on `jobs` cores. The table has a row for each word."""
        annotator = self._annotator if type(extras) is tuple and not extras else self._with(extras)
        batches = text_batches(texts_in(texts), checked_line_breaks(line_breaks))
        return Table(list(in_order(annotator, batches, jobs)) or [annotator(Texts(Strings.of([])))])

    def _with(self, extras: Iterable[str]) -> Annotator:
        extras = [extras] if isinstance(extras, str) else list(extras)
        if not set(extras) <= set(EXTRAS):
            raise ValueError(f"extras may list {', '.join(EXTRAS)}; got {extras}")
        details = [name for name in DETAILS if name in extras]
        return Annotator(self.model, details=details, chunks="noun_chunk" in extras)

    def _plain_labels(self, words: Words) -> tuple[bytes, np.ndarray] | None:
        """A list's words between zeros, and their labels; unless the words need more care."""
        tables = self._tagger.plain_tables
        if tables is None or type(words) is not list or len(words) > BATCH_WORDS:
            return None
        try:
            data = utf8("\0".join(words))
        except TypeError:  # a batch names the fault
            return None
        labels = tables.sentence_labels(data)
        return (data, labels) if len(labels) == len(words) else None

    def lemmas(self, words: Words) -> list[str]:
        """Each word's lemma, under the label that it gets in this sentence."""
        if not self._tagger.lexicon.has_lemmas and (found := self._plain_labels(words)):
            return self.model.lemmatizer.of_sentence(*found)
        batch = Batch.of_sentence(words)
        return self.model.lemmas(batch.words, best_labels(self._tagger, batch)).tolist()

    def to_spacy(self) -> "Language":
        """A pipeline that splits, tags and lemmatises with this model."""
        config = {"nlp": {"tokenizer": {"@tokenizers": "hmm_tagger.Tokenizer.v1"}}}
        nlp: Any = on_demand("spacy").blank(spacy_language(self.lang), config=config)
        nlp.add_pipe("hmm_tagger", config={"sentences": True, "variant": self.variant}).hmm = self
        nlp.meta["license"] = licence_line(self.model.licences)
        return nlp

    def tag(self, words: Words, *, given: Given | None = None, exact: bool = False) -> list[str]:
        """The tags of the likeliest path. `given` fixes the tags of some words; None is free."""
        if given is None and not exact and (found := self._plain_labels(words)):
            return self._tagger.label_tag_names.take(found[1]).tolist()
        batch = Batch.of_sentence(words)
        return next(self._tags(batch if given is None else _with_tags(batch, [given]), exact))

    def tag_many(
        self,
        sentences: Iterable[Words],
        *,
        given: Iterable[Given] | None = None,
        exact: bool = False,
        jobs: int = 1,
    ) -> list[list[str]]:
        """`tag` for each sentence, at a fraction of the cost, on `jobs` cores."""
        batches = sentence_batches(sentences)
        if given is not None:
            batches = _all_with_tags(batches, iter(given))
        tags = chain.from_iterable(in_order(partial(self._tags, exact=exact), batches, jobs))
        # New lists set off the garbage collector, which is far quicker while they are empty.
        lists: list[list[str]] = [[] for _ in sentences] if isinstance(sentences, list) else []
        deque(map(list.extend, lists, tags), 0)
        lists.extend(tags)
        return lists

    def _tags(self, batch: Batch, exact: bool) -> Iterator[list[str]]:
        if batch.columns:
            tagged = tag(self._tagger, batch, ["tag"], exact=exact, keep=True)
            return batch.by_sentence(tagged.columns["tag"].tolist())
        tags = self._tagger.label_tag_names.take(best_labels(self._tagger, batch, exact))
        return batch.by_sentence(tags.tolist())

    def label(self, words: Words, *, exact: bool = False) -> list[Label]:
        """Like `tag`, but each word gets its whole (tag, pos, morph)."""
        labels = best_labels(self._tagger, Batch.of_sentence(words), exact)
        return [self._tagger.labels[label] for label in labels.tolist()]

    def _decoding(self, words: Words, exact: bool) -> Decoding:
        return decoding_of(self._tagger, Batch.of_sentence(words), Search.of(exact))

    def log_likelihood(self, words: Words, *, exact: bool = False) -> float:
        """ln P(words), by the forward algorithm."""
        return float(self._decoding(words, exact).widened().log_likelihoods()[0])

    def log_joint(self, words: Words, tags: Sequence[str]) -> float:
        """ln P(words, tags), over all the hidden paths that have these tags."""
        batch = _with_tags(Batch.of_sentence(words), [tags])
        if not set(batch.columns["tag"].tolist()) <= set(self.tags):
            return -np.inf
        return float(decoding_of(self._tagger, batch, Search.JOINT).log_likelihoods()[0])

    def posteriors(self, words: Words, *, exact: bool = False) -> list[dict[str, float]]:
        """For each word, P(tag | all the words), likeliest first; by forward-backward."""
        return self._decoding(words, exact).widened().tag_posteriors().tolist()

    def nbest(
        self, words: Words, n: int = 5, *, exact: bool = False
    ) -> list[tuple[list[str], float]]:
        """Up to n distinct sequences of tags, best first, each with ln P of its best path."""
        return self._decoding(words, exact).n_best(n)

    def explain(
        self,
        words: Words,
        tags: Sequence[str] | None = None,
        *,
        forward: bool = False,
        exact: bool = False,
    ) -> Explanation:
        """Why the words get their tags, or what the given tags are worth. Print it, or save it."""
        batch = Batch.of_sentence(words)
        if tags is not None:
            tags = _with_tags(batch, [tags]).columns["tag"].tolist()
        return Explanation(trace(self._tagger, batch.words.tolist(), tags, exact), forward)

    def sample(
        self, n: int = 1, seed: int | None = 0, *, max_length: int | None = None
    ) -> list[list[tuple[str, str]]]:
        """Draw n sentences of (word, tag), from known words."""
        return sample(self._tagger, whole_number(n, "n", 0), seed, max_length)

    def with_lexicon(self, lexicon: Entries | PathLike) -> "HMM":
        """A model that keeps these words whole, with their tags and lemmas. It has no others."""
        if not isinstance(lexicon, Mapping):
            from .formats.lexicon import read_lexicon

            lexicon = read_lexicon(lexicon, self.tags)
        return type(self)(self.model.with_lexicon(lexicon))

    def updated(self, sentences: Tagged, weight: float = 1.0) -> "HMM":
        """A new model, as if trained on this one's data and on `weight` copies of the sentences."""
        recipe = self._tagger.recipe
        counts, _ = _counted(sentences, recipe.wanted)
        return type(self)(update(self.model, counts.weighted(weight), recipe))

    def refined(
        self, sentences: Iterable[Words], *, rounds: int | None = None, anchor: float = 1.0
    ) -> "HMM":
        """A new model, by Baum-Welch on untagged sentences.

        A larger `anchor` holds it closer to the tagged counts. 0 is the classic algorithm, which
        only `textbook` has.
        """
        return type(self)(refine(self.model, list(sentence_batches(sentences)), rounds, anchor))

    @property
    def variant(self) -> str:
        return self._tagger.about.variant

    @property
    def lang(self) -> str:
        return self._tagger.about.lang

    @property
    def tags(self) -> tuple[str, ...]:
        return self._tagger.tags

    def info(self) -> dict[str, Any]:
        about = asdict(self._tagger.about)
        return {
            "format": VERSION,
            **{name: about[name] for name in ("variant", "lang")},
            **({"licence": licence_line(self.model.licences)} if self.model.licences else {}),
            "columns": self.model.trained_columns,
            "tokenizer": "spacy" if self.model.learnt_segmenter is None else "learnt",
            **{name: round(about[name]) for name in ("sentences", "tokens", "unlabelled")},
            "words": len(self._tagger.tables.forms),
            "labels": len(self._tagger.labels) - 1,
            "states": len(self._tagger.state_tag) - 1,
            "lexicon": len(self._tagger.lexicon),
            **(
                {"dictionary": listed} if (listed := len(self._tagger.listings.forms.cells)) else {}
            ),
            "tags": list(self.tags),
        }

    def tables(self) -> dict[str, Any]:
        """A textbook model's tables, as `from_tables` takes them."""
        tables, names = self._textbook()
        found = {"start": self.pi, "transitions": self.A, "emissions": self.B}
        if tables.parameters.end is None:
            return found
        return {**found, "end": dict(zip(names, tables.parameters.end.tolist(), strict=True))}

    def _textbook(self) -> tuple[TextbookTables, list[str]]:
        """The textbook's tables, and the names of its states."""
        tables, labels = self._tagger.tables, self._tagger.labels[1:]
        if not isinstance(tables, TextbookTables):
            raise AttributeError("only the textbook variant has the tables A, B and pi")
        if len(labels) == len(self.tags):
            return tables, [label.tag for label in labels]
        return tables, ["/".join(filter(None, label)) for label in labels]

    @cached_property
    def pi(self) -> dict[str, float]:
        """π: pi[tag] is P(a sentence starts with the tag)."""
        tables, names = self._textbook()
        return dict(zip(names, tables.parameters.start.tolist(), strict=True))

    @cached_property
    def A(self) -> dict[str, dict[str, float]]:
        """A[tag][next] is P(next | tag)."""
        tables, names = self._textbook()
        return {
            name: dict(zip(names, row, strict=True))
            for name, row in zip(names, tables.parameters.transitions.tolist(), strict=True)
        }

    @cached_property
    def B(self) -> dict[str, dict[str, float]]:
        """B[tag][word] is P(word | tag). All unseen words share the column "<unseen>"."""
        tables, names = self._textbook()
        words = [*tables.forms.tolist(), UNSEEN]
        rows = tables.emission_columns().T.tolist()
        return {
            name: dict(zip(words, row, strict=True)) for name, row in zip(names, rows, strict=True)
        }
