"""A fitted model: its labels and tables, and the counts that they came from."""

import copy
import json
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np

from . import storage
from .arrays import gathered, starts_of
from .constraints import Lexicon, Pins, checked_lexicon
from .counts import Counter, Counts
from .decoding import Decoding
from .emissions import Emissions
from .kernels.one_call import Held, hold
from .labels import COLUMNS, UPOS, VARIANTS, Label, checked_label
from .states import States
from .tagging import Tagging, gather
from .tally import tally
from .text import joined
from .textbook import Textbook, fit_textbook
from .transitions import build_transitions, sketch_of

# Each kernel runs over this many words, with its own tables in the processor's cache.
_BATCH_WORDS = 32_768
_EXACT_BATCH_WORDS = 128
_NOT_A_LIST = "a sentence must be a list of words, not one string; split it first"


@dataclass(frozen=True)
class Description:
    variant: str
    lang: str
    wanted: list[str]  # the columns that training was asked to use
    columns: list[str]  # those of them that the data filled
    sentences: float = 0.0
    tokens: float = 0.0
    unlabelled: float = 0.0

    @classmethod
    def from_file(cls, stored: Any) -> "Description":
        types: dict[str, type] = {"variant": str, "lang": str, "wanted": list, "columns": list}
        types |= dict.fromkeys(("sentences", "tokens", "unlabelled"), float)
        typed = (
            isinstance(stored, dict)
            and {key: type(value) for key, value in stored.items()} == types
        )
        storage.require(typed, "its description is incomplete")
        named = all(name in COLUMNS for name in stored["wanted"] + stored["columns"])
        counted = all(0 <= stored[name] < 1e18 for name in ("sentences", "tokens", "unlabelled"))
        storage.require(
            stored["variant"] in VARIANTS and named and counted, "its description is wrong"
        )
        return cls(**stored)


class Model:
    """Immutable, so one model serves any number of threads."""

    def __init__(
        self, about: Description, labels: list[Label], fields: storage.Fields, counts: Any = None
    ) -> None:
        """`counts` is a Counts, or its packed fields, or None for a model that has none."""
        self.about, self.labels, self.fields, self._counts = about, labels, fields, counts
        self.lexicon: Lexicon = {}
        self._packed_tables: Any = None
        self.always_exact = about.variant == "textbook"
        self.emissions: Textbook | Emissions
        if self.always_exact:
            self.emissions = Textbook(fields, len(labels))
            self.transitions, log_mass = self.emissions.transitions, np.zeros((2, len(labels)))
        else:
            states = States.from_fields(fields, len(labels))
            self.emissions = Emissions(fields, states)
            log_mass = self.emissions.listing.log_mass
            self.transitions = build_transitions(fields, states, np.exp(log_mass[0]))
        self.sketch = sketch_of(self.transitions, log_mass)
        if isinstance(self.emissions, Emissions):
            own = self.emissions
            tables = gathered(own.vocabulary, own.guess, own.listing, self.transitions, self.sketch)
            own.vocabulary, own.guess, own.listing, self.transitions, self.sketch = tables
        self.label_columns = np.array(labels, object).T.copy()
        self.filled = [
            name for name, column in zip(COLUMNS, self.label_columns, strict=True) if any(column)
        ]
        self.tags = tuple(sorted({label.tag for label in labels[1:]}))
        self.tag_array = np.array(self.tags, object)
        self.label_tag = np.searchsorted(self.tag_array, self.label_columns[0])
        self.state_tag = self.label_tag[self.transitions.state_label]

    @classmethod
    def fit(cls, counts: Counts, variant: str, lang: str, wanted: Sequence[str]) -> "Model":
        from .fit import fit_tables  # tagging has no need of it

        found = tally(counts, wanted)
        fields = (
            fit_textbook(found)
            if variant == "textbook"
            else fit_tables(found, variant == "trigram")
        )
        about = Description(
            variant,
            lang,
            list(wanted),
            list(found.columns),
            sentences=float(found.counts[found.previous == 0].sum()),
            tokens=float(found.counts.sum()),
            unlabelled=found.n_unlabelled,
        )
        return cls(about, found.labels, fields, counts)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        body = storage.unpack_file(data)
        fields = storage.unpack_fields(body.get("tables"))
        labels = storage.take_labels(storage.unpack_fields(body.get("labels")))
        storage.require(labels and all(label.tag for label in labels), "its labels are wrong")
        about = Description.from_file(body.get("about"))
        lexicon = storage.unpack_fields(body.get("lexicon"))
        model = cls(about, [Label(), *labels], fields, body.get("counts"))
        model._packed_tables = body["tables"]
        try:
            if any(checked_label(*label).pos != label.pos for label in labels):
                raise ValueError("a UPOS is misspelt")
            return model.with_lexicon(json.loads(storage.take_text(lexicon, "json")))
        except (AttributeError, RecursionError, ValueError) as error:
            raise storage.ModelFileError(f"the model is damaged ({error})") from None

    def to_bytes(self) -> bytes:
        counts = self._counts
        return storage.pack_file(
            {
                "about": asdict(self.about),
                "labels": storage.pack_fields(storage.label_fields(self.labels[1:])),
                "tables": self._packed_tables or storage.pack_fields(self.fields),
                "lexicon": storage.pack_fields({"json": json.dumps(self.lexicon)}),
                "counts": storage.pack_fields(counts.to_fields())
                if isinstance(counts, Counts)
                else counts,
            }
        )

    @cached_property
    def held(self) -> Held:
        own = self.emissions
        assert isinstance(own, Emissions)
        return hold((own.vocabulary, own.guess, own.listing, self.sketch, self.transitions))

    @cached_property
    def counts(self) -> Counts | None:
        if self._counts is None or isinstance(self._counts, Counts):
            return self._counts
        return Counts.from_fields(storage.unpack_fields(self._counts))

    def with_lexicon(self, lexicon: Mapping[str, Iterable[str] | str]) -> "Model":
        model = copy.copy(self)
        model.lexicon = checked_lexicon(lexicon, self.tags)
        return model

    def with_counts(self, more: Counts, variant: str, lang: str, wanted: Sequence[str]) -> "Model":
        """The model that this one's counts and further ones give together."""
        if self.counts is None:
            raise ValueError(
                "this model was made from tables, not from counts, so it cannot be updated"
            )
        if left_out := set(wanted) - set(self.about.wanted):
            raise ValueError(
                f"the base model was trained without {min(left_out)}, so it has no counts of it"
            )
        model = Model.fit(
            Counter().add_counts(self.counts).add_counts(more).counts(), variant, lang, wanted
        )
        if "pos" in wanted and "pos" in self.filled and "pos" not in model.filled:
            tag = min(set(model.tags) - UPOS)
            raise ValueError(f"the tag {tag!r} is not a UPOS value, as the model's tags are")
        # One side must not leave all of the other unlabelled, by filling a column that it lacks.
        added = more.tagged_tokens() or more.counts.sum()
        if added and model.about.tokens <= max(self.about.tokens, added) + 0.001 * min(
            self.about.tokens, added
        ):
            raise ValueError(
                "the new sentences must fill the model's columns "
                f"({', '.join(self.about.columns)}) "
                "and no others, or be pairs of word and tag, as in a .tsv file"
            )
        return model.with_lexicon(self.lexicon)

    def tag(
        self,
        sentences: Sequence[Sequence[str]],
        pins: Pins = (),
        details: Collection[str] = (),
        exact: bool = False,
    ) -> Tagging:
        return gather(self.decode(sentences, pins, exact), details)

    def tag_run(
        self, words: list[str], bounds: np.ndarray, pins: Pins = (), details: Collection[str] = ()
    ) -> Tagging:
        """`tag`, where sentence s is words[bounds[s]:bounds[s + 1]]."""
        return gather(
            self._batches(
                lambda first, stop: [words[bounds[first] : bounds[stop]]], bounds, pins, False
            ),
            details,
        )

    def decode_one(
        self, words: Sequence[str], pins: Pins = (), exact: bool = False, joint: bool = False
    ) -> Decoding:
        if isinstance(words, str):
            raise TypeError(_NOT_A_LIST)
        n = len(words)
        return Decoding(self, joined((words,), n), np.array((0, n)), pins, exact, joint)

    def decode(
        self, sentences: Sequence[Sequence[str]], pins: Pins = (), exact: bool = False
    ) -> Iterator[Decoding]:
        """Decode sentences in batches. `pins` is empty, or has an item for every word."""
        if any(issubclass(kind, str) for kind in set(map(type, sentences))):
            raise TypeError(_NOT_A_LIST)
        bounds = starts_of(np.fromiter(map(len, sentences), np.int64, len(sentences)))
        return self._batches(lambda first, stop: sentences[first:stop], bounds, pins, exact)

    def _batches(
        self,
        words_of: Callable[[int, int], Sequence[Sequence[str]]],
        bounds: np.ndarray,
        pins: Pins,
        exact: bool,
    ) -> Iterator[Decoding]:
        size = _EXACT_BATCH_WORDS if exact or self.always_exact else _BATCH_WORDS
        n_sentences, n_words = len(bounds) - 1, int(bounds[-1])
        cuts = bounds.searchsorted(range(size, n_words, size)).tolist() if n_words > size else []
        for first, stop in pairwise(dict.fromkeys([0, *cuts, n_sentences])):
            offset, end = int(bounds[first]), int(bounds[stop])
            own_bounds = bounds[first : stop + 1] - offset if cuts else bounds
            text = joined(words_of(first, stop), end - offset)
            yield Decoding(self, text, own_bounds, pins[offset:end], exact)
