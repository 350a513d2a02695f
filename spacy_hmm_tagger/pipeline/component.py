"""The `hmm_tagger` component."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from pathlib import Path
from typing import Any, NamedTuple

from spacy.language import Language
from spacy.pipeline import Pipe
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from ..api import HMM
from ..data.batch import Batch
from ..data.labels import COLUMNS, DETAILS, checked_columns, checked_variant
from ..formats.docs import DocTable, Interner
from ..model.annotator import Annotator
from ..model.counts import count
from ..model.model import Model
from ..model.training import Recipe, fit
from .model_slot import ModelSlot
from .tokenizer_tags import TokenizerTags

EXTENSIONS = (*DETAILS, "log_likelihood")
_DOCS_AT_ONCE = 5000  # in training
_STREAMED_SAMPLE = 100  # what `initialize` gets under max_epochs = -1


class Prediction(NamedTuple):
    table: DocTable
    batch: Batch
    columns: list[str]  # those to write


def _tables(docs: Iterable[Doc]) -> Iterator[DocTable]:
    return (DocTable(list(group)) for _, group in groupby(docs, lambda doc: id(doc.vocab)))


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
        make_doc: Callable[[str], Doc] | None = None,
    ) -> None:
        self.name, self.scorer, self.overwrite = name, scorer, overwrite
        self.variant, self.wanted = checked_variant(variant), checked_columns(labels)
        self.extensions = tuple(extensions)
        if not set(self.extensions) <= set(EXTENSIONS):
            raise ValueError(
                f"extensions may list {', '.join(EXTENSIONS)}; got {list(self.extensions)}"
            )
        self._slot = ModelSlot(lang, model, lexicon, bundled=variant == "trigram")
        self._tokenizer_tags = TokenizerTags(make_doc)
        self._interner: tuple[Model, Interner] | None = None

    @property
    def hmm(self) -> HMM:
        return self._slot.get()

    @hmm.setter
    def hmm(self, hmm: HMM) -> None:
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
        return [self._predict(table) for table in _tables(docs)]

    def _predict(self, table: DocTable) -> Prediction:
        model = self.hmm.model
        columns = [name for name in model.filled_columns if name == "tag" or name in self.wanted]
        keep = not self.overwrite and table.has_annotations()
        if keep:
            self._tokenizer_tags.remove_from(table)
        batch = table.batch(COLUMNS if keep else ())
        annotator = Annotator(model, keep=bool(batch.columns), details=self.extensions)
        return Prediction(table, annotator(batch, columns), columns)

    def set_annotations(self, docs: Iterable[Doc], predictions: list[Prediction]) -> None:
        model = self.hmm.model
        for table, batch, columns in predictions:
            vocab, kept = table.docs[0].vocab, self._interner
            if kept is None or kept[0] is not model or kept[1].vocab is not vocab:
                kept = self._interner = model, Interner(vocab, model.tagger.label_columns)
            table.write(batch, columns, kept[1])

    def initialize(
        self, get_examples: Callable[[], Iterable[Example]], *, nlp: Language | None = None
    ) -> None:
        """Fit a new model on the examples' gold tokens."""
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
        tables = chain.from_iterable(map(_tables, minibatch(references, _DOCS_AT_ONCE)))
        recipe = Recipe.checked(self.variant, self._slot.lang, self.wanted)
        self.hmm = HMM(fit(count((table.corpus() for table in tables), recipe.wanted), recipe))

    def score(self, examples: Iterable[Example], **kwargs: Any) -> dict[str, Any]:
        return super().score(examples, **{"columns": self.hmm.model.trained_columns, **kwargs})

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
