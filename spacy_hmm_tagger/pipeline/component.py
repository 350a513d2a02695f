"""The `hmm_tagger` component."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from ..core.labels import checked_columns, checked_variant
from .annotations import EXTENSIONS, Batch, Interned, write_details, write_labels
from .model_slot import ModelSlot

if TYPE_CHECKING:
    from ..core.tagging import Tagging
    from ..hmm import HMM

Prediction = tuple[Batch, "Tagging"]
_STREAMED_SAMPLE = 100  # what `initialize` gets under max_epochs = -1


def _is_placeholder(examples: Sequence[Example]) -> bool:
    """Whether this is the document that spaCy makes up when it is given no corpus."""
    if len(examples) != 1:
        return False
    tokens = [(token.text, token.tag or token.pos) for token in examples[0].reference]
    return tokens == [("x", 0), ("y", 0), ("z", 0)]


class HMMTagger(Pipe):
    """Sets tag, pos and morph from one hidden Markov chain. It is fitted by `initialize`."""

    def __init__(
        self,
        name: str = "hmm_tagger",
        *,
        lang: str = "xx",
        model: str | None = None,
        variant: str = "trigram",
        labels: Iterable[str] | None = None,
        overwrite: bool = False,
        lexicon: dict[str, Any] | str | None = None,
        extensions: Iterable[str] = (),
        scorer: Callable[..., dict[str, Any]] | None = None,
    ) -> None:
        self.name, self.scorer, self.overwrite = name, scorer, overwrite
        self.variant, self.wanted = checked_variant(variant), checked_columns(labels)
        self.extensions = tuple(extensions)
        if not set(self.extensions) <= set(EXTENSIONS):
            raise ValueError(
                f"extensions may list {', '.join(EXTENSIONS)}; got {list(self.extensions)}"
            )
        self._slot = ModelSlot(lang, model, lexicon, bundled=variant == "trigram")
        self._interned: tuple[Any, Any, Interned] | None = None

    @property
    def hmm(self) -> "HMM":
        return self._slot.get()

    @hmm.setter
    def hmm(self, hmm: "HMM") -> None:
        self._slot.put(hmm)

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
        model = self.hmm.model
        batches = [
            Batch(list(group), self.overwrite)
            for _, group in groupby(docs, lambda doc: id(doc.vocab))
        ]
        return [
            (batch, model.tag_run(batch.words, batch.bounds, batch.pins(), self.extensions))
            for batch in batches
        ]

    def set_annotations(self, docs: Iterable[Doc], predictions: list[Prediction]) -> None:
        model = self.hmm.model
        columns = [name for name in self.wanted if name in model.filled]
        for batch, tagging in predictions:
            labels = np.zeros(batch.doc_starts[-1], np.int64)
            labels[batch.is_word] = tagging.labels
            vocab: Any = batch.docs[0].vocab
            cached = self._interned
            if cached and cached[0] is vocab and cached[1] is model:
                interned = cached[2]
            elif vocab.in_memory_zone:
                # A tag such as "," may be here already as a transient word, so nothing is kept.
                used, labels = np.unique(labels, return_inverse=True)
                interned = Interned.of([model.labels[label] for label in used.tolist()], vocab)
            else:
                interned = Interned.of(model.labels, vocab)
                self._interned = (vocab, model, interned)
            write_labels(batch, labels, interned, columns)
            if self.extensions:
                write_details(batch, tagging, self.extensions)

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Fit a new model on the examples' gold tokens."""
        from ..formats.docbin import sentences_of
        from ..formats.training import tagged_tokens
        from ..hmm import HMM

        examples = iter(get_examples())
        head = list(islice(examples, _STREAMED_SAMPLE + 1))
        if _is_placeholder(head):
            return
        if (
            nlp is not None
            and nlp.config["training"].get("max_epochs") == -1
            and len(head) == _STREAMED_SAMPLE
        ):
            raise ValueError(
                "with max_epochs = -1, spaCy shows hmm_tagger only the first 100 examples; set "
                "max_epochs = 0, or fit it with `hmm-tagger train`, "
                "name that file as `model` and freeze it"
            )
        references = (example.reference for example in chain(head, examples))
        sentences = chain.from_iterable(tagged_tokens(sentences_of(doc)) for doc in references)
        self.hmm = HMM.train(sentences, self.variant, labels=self.wanted, lang=self._slot.lang)

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return super().score(examples, **{"columns": self.hmm.model.about.columns, **kwargs})

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return self._slot.to_bytes()

    def from_bytes(self, data: bytes, *, exclude: Iterable[str] = ()) -> "HMMTagger":
        self._slot.from_bytes(data)
        self._interned = None
        return self

    def to_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> None:
        self._slot.to_disk(Path(path))

    def from_disk(self, path: str | Path, *, exclude: Iterable[str] = ()) -> "HMMTagger":
        self._slot.from_disk(Path(path))
        self._interned = None
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        return HMMTagger, (), {**vars(self), "name": self.name, "_interned": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        for name, value in state.items():
            setattr(self, name, value)
