"""The tagger as programs use it without spaCy."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict
from functools import cache, cached_property
from itertools import pairwise
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from .core.constraints import Pins
from .core.counts import Counter, Token
from .core.labels import COLUMNS, Label, checked_columns, checked_lang, checked_variant
from .core.model import Description, Model
from .core.storage import MAX_BYTES, VERSION, ModelFileError
from .core.text import words_of
from .core.textbook import UNSEEN, Row, Textbook, given_tables
from .files import ENGLISH, PathLike, write_whole

if TYPE_CHECKING:
    from .reports.explanation import Explanation

Words = Sequence[str]
Tagged = Iterable[Iterable[Token]]


def _pins(words: Words, tags: Sequence[str | None] | None) -> Pins:
    if isinstance(tags, str):
        raise TypeError("tags must be a list with one tag for each word, not one string")
    if tags is not None and len(tags) != len(words) and not isinstance(words, str):
        raise ValueError(f"got {len(tags)} tags for {len(words)} words")
    return () if tags is None else [Label(tag) if tag else None for tag in tags]


@cache
def _english() -> Model:
    return HMM.load(ENGLISH).model


class HMM:
    """A hidden Markov model tagger. It never changes, so threads may share it."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self._label_tags = model.label_columns[0]

    @classmethod
    def train(
        cls,
        sentences: Tagged,
        variant: str = "trigram",
        *,
        labels: Iterable[str] | None = None,
        lang: str = "xx",
    ) -> "HMM":
        """Fit a model on sentences of (word, tag) or (word, tag, pos, morph), read once."""
        variant, lang, wanted = (
            checked_variant(variant),
            checked_lang(lang),
            checked_columns(labels),
        )
        return cls(
            Model.fit(Counter(wanted).add_sentences(sentences).counts(), variant, lang, wanted)
        )

    @classmethod
    def from_tables(
        cls,
        start: Row,
        transitions: Mapping[str, Row],
        emissions: Mapping[str, Row],
        end: Row | None = None,
    ) -> "HMM":
        """A textbook model from π, A and B. A missing entry is 0, and no row is rescaled."""
        labels, fields = given_tables(start, transitions, emissions, end)
        return cls(
            Model(
                Description("textbook", "xx", list(COLUMNS), ["pos" if labels[1].pos else "tag"]),
                labels,
                fields,
            )
        )

    @classmethod
    def english(cls) -> "HMM":
        """The bundled English model."""
        return cls(_english())

    @classmethod
    def load(cls, path: PathLike) -> "HMM":
        if Path(path).stat().st_size > MAX_BYTES:
            raise ModelFileError(f"{path}: a model file has {MAX_BYTES:,} bytes at most")
        return cls.from_bytes(Path(path).read_bytes(), str(path))

    @classmethod
    def from_bytes(cls, data: bytes, name: str | None = None) -> "HMM":
        """`name` says in an error where the bytes came from."""
        try:
            return cls(Model.from_bytes(data))
        except ModelFileError as error:
            raise ModelFileError(f"{name}: {error}" if name else str(error)) from None

    def to_bytes(self) -> bytes:
        return self.model.to_bytes()

    def save(self, path: PathLike) -> None:
        write_whole(path, self.to_bytes())

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self).from_bytes, (self.to_bytes(),)

    def __repr__(self) -> str:
        return f"<HMM {self.variant}, {self.lang}, {len(self.tags)} tags>"

    def tag(
        self, words: Words, *, given: Sequence[str | None] | None = None, exact: bool = False
    ) -> list[str]:
        """The tags of the likeliest path. `given` fixes the tags of some words; None is free."""
        pins = () if given is None else _pins(words, given)
        labels = self.model.decode_one(words, pins, exact).best_labels()
        tags: list[str] = self._label_tags.take(labels).tolist()
        return (
            tags
            if given is None
            else [fixed or tag for fixed, tag in zip(given, tags, strict=False)]
        )

    def tag_many(self, sentences: Iterable[Words], *, exact: bool = False) -> list[list[str]]:
        """`tag` for each sentence, at a fraction of the cost."""
        tagged: list[list[str]] = []
        for part in self.model.decode(
            sentences if isinstance(sentences, list) else list(sentences), (), exact
        ):
            tags = self._label_tags.take(part.best_labels()).tolist()
            tagged += [tags[first:stop] for first, stop in pairwise(part.bounds.tolist())]
        return tagged

    def label(self, words: Words, *, exact: bool = False) -> list[Label]:
        """Like `tag`, but each word gets its whole (tag, pos, morph)."""
        labels = self.model.decode_one(words, (), exact).best_labels()
        return [self.model.labels[label] for label in labels.tolist()]

    def log_likelihood(self, words: Words, *, exact: bool = False) -> float:
        """ln P(words), by the forward algorithm."""
        return float(self.model.decode_one(words, (), exact).log_likelihoods()[0])

    def log_joint(self, words: Words, tags: Sequence[str]) -> float:
        """ln P(words, tags), over all the hidden paths that have these tags."""
        pins = _pins(words, tags)
        if not set(tags) <= set(self.tags):
            return -np.inf
        return float(
            self.model.decode_one(words, pins, exact=True, joint=True).log_likelihoods()[0]
        )

    def posteriors(self, words: Words, *, exact: bool = False) -> list[dict[str, float]]:
        """For each word, P(tag | all the words), likeliest first; by forward-backward."""
        return self.model.decode_one(words, (), exact).tag_posteriors()

    def nbest(
        self, words: Words, n: int = 5, *, exact: bool = False
    ) -> list[tuple[list[str], float]]:
        """Up to n distinct sequences of tags, best first, each with ln P of its best path."""
        return self.model.decode_one(words, (), exact).n_best(n)

    def explain(
        self,
        words: Words,
        tags: Sequence[str] | None = None,
        *,
        forward: bool = False,
        exact: bool = False,
    ) -> "Explanation":
        """Why the words get their tags, or what the given tags are worth. Print it, or save it."""
        from .core.trace import trace
        from .reports.explanation import Explanation

        _pins(words, tags)
        return Explanation(trace(self.model, words, tags, exact), forward)

    def sample(
        self, n: int = 1, seed: int | None = 0, *, max_length: int | None = None
    ) -> list[list[tuple[str, str]]]:
        """Draw n sentences of (word, tag), from known words."""
        from .core.sampling import sample

        return sample(self.model, n, seed, max_length)

    def with_lexicon(self, lexicon: Mapping[str, Iterable[str] | str] | PathLike) -> "HMM":
        """A model that gives the listed words only their listed tags, and has no other lexicon."""
        if not isinstance(lexicon, Mapping):
            from .formats.lexicon import read_lexicon

            lexicon = read_lexicon(lexicon, self.tags)
        return type(self)(self.model.with_lexicon(lexicon))

    def updated(self, sentences: Tagged, weight: float = 1.0) -> "HMM":
        """A new model, as if trained on this one's data and on `weight` copies of the sentences."""
        wanted = self.model.about.wanted
        counts = Counter(wanted).add_sentences(sentences).counts().weighted(weight)
        return type(self)(self.model.with_counts(counts, self.variant, self.lang, wanted))

    def refined(
        self, sentences: Iterable[Words], *, rounds: int | None = None, anchor: float = 1.0
    ) -> "HMM":
        """A new model, by Baum-Welch on untagged sentences.

        A larger `anchor` holds it closer to the tagged counts. 0 is the classic algorithm, which
        only `textbook` has.
        """
        from .core.baum_welch import ROUNDS, refine

        return type(self)(
            refine(self.model, list(sentences), ROUNDS if rounds is None else rounds, anchor)
        )

    @property
    def variant(self) -> str:
        return self.model.about.variant

    @property
    def lang(self) -> str:
        return self.model.about.lang

    @property
    def tags(self) -> tuple[str, ...]:
        return self.model.tags

    def info(self) -> dict[str, Any]:
        about = asdict(self.model.about)
        return {
            "format": VERSION,
            **{name: about[name] for name in ("variant", "lang", "columns")},
            **{name: round(about[name]) for name in ("sentences", "tokens", "unlabelled")},
            "words": len(words_of(self.model.emissions.text)),
            "labels": len(self.model.labels) - 1,
            "states": len(self.model.state_tag) - 1,
            "lexicon": len(self.model.lexicon),
            "tags": list(self.tags),
        }

    def tables(self) -> dict[str, Any]:
        """A textbook model's tables, as `from_tables` takes them."""
        tables, names = self._textbook()
        end = (
            {}
            if tables.end is None
            else {"end": dict(zip(names, tables.end.tolist(), strict=True))}
        )
        return {"start": self.pi, "transitions": self.A, "emissions": self.B, **end}

    def _textbook(self) -> tuple[Textbook, list[str]]:
        """The textbook's tables, and the names of its states."""
        if not isinstance(self.model.emissions, Textbook):
            raise AttributeError("only the textbook variant has the tables A, B and pi")
        labels = self.model.labels[1:]
        plain = len(labels) == len(self.tags)
        return self.model.emissions, [
            label.tag if plain else "/".join(filter(None, label)) for label in labels
        ]

    @cached_property
    def pi(self) -> dict[str, float]:
        """π: pi[tag] is P(a sentence starts with the tag)."""
        tables, names = self._textbook()
        return dict(zip(names, tables.start.tolist(), strict=True))

    @cached_property
    def A(self) -> dict[str, dict[str, float]]:
        """A[tag][next] is P(next | tag)."""
        tables, names = self._textbook()
        return {
            name: dict(zip(names, row, strict=True))
            for name, row in zip(names, tables.steps.tolist(), strict=True)
        }

    @cached_property
    def B(self) -> dict[str, dict[str, float]]:
        """B[tag][word] is P(word | tag). All unseen words share the column "<unseen>"."""
        tables, names = self._textbook()
        words = [*words_of(tables.text), UNSEEN]
        rows = tables.columns(np.arange(len(words))).T.tolist()
        return {
            name: dict(zip(words, row, strict=True)) for name, row in zip(names, rows, strict=True)
        }
