"""A model, and its file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..data.labels import ALL_COLUMNS, VARIANTS, Label, checked_label
from ..data.strings import text_of, utf8
from ..data.tally import Tally
from ..errors import ModelFileError, require_intact
from ..hmm.lexicon import Entries
from ..hmm.recipe import SMOOTHING
from ..hmm.saving import pack_parameters, unpack_parameters
from ..hmm.tagger import Description, Tagger
from ..lemma.lemmatizer import Lemmatizer
from ..lemma.parameters import LemmaParameters, pack_lemmatizer, unpack_lemmatizer
from ..segment.parameters import SegmenterParameters, pack_segmenter, unpack_segmenter
from ..segment.segmenter import Segmenter
from ..segment.train.estimation import build_segmenter
from ..storage.envelope import pack_file, unpack_file
from ..storage.fields import SectionReader, SectionWriter
from .counts import Counts

_SIZES = ("sentences", "tokens", "unlabelled")


def _read_description(stored: object) -> Description:
    types: dict[str, type] = {"variant": str, "lang": str, "wanted": list, "columns": list}
    types |= {**dict.fromkeys(_SIZES, float), "smoothing": float, "licence": str}
    require_intact(isinstance(stored, dict), "its description is missing")
    assert isinstance(stored, dict)
    facts: dict[str, Any] = {"smoothing": SMOOTHING, "licence": "", **stored}  # not in version 1
    require_intact({k: type(v) for k, v in facts.items()} == types, "its description is incomplete")
    named = all(name in ALL_COLUMNS for name in facts["wanted"] + facts["columns"])
    counted = all(0 <= facts[name] < 1e18 for name in (*_SIZES, "smoothing"))
    require_intact(facts["variant"] in VARIANTS and named and counted, "its description is wrong")
    return Description(**facts)


def read_labels(sections: Mapping[str, object]) -> list[Label]:
    labels = SectionReader(sections.get("labels")).labels()
    try:
        valid = all(label.tag and checked_label(*label).pos == label.pos for label in labels)
    except ValueError:
        valid = False
    require_intact(labels and valid, "its labels are wrong")
    return labels


@dataclass(frozen=True, eq=False)
class Model:
    """A loaded model keeps its file's sections, and unpacks all but the tagger on first use."""

    tagger: Tagger
    fitted_counts: Counts | None = None
    fitted_segmenter: SegmenterParameters | None = None
    fitted_lemmatizer: LemmaParameters | None = None
    sections: Mapping[str, object] = field(default_factory=dict)

    @cached_property
    def counts(self) -> Counts | None:
        """None for a model that was made from tables."""
        packed = self.sections.get("counts")
        return self.fitted_counts if packed is None else Counts.unpack(packed)

    @cached_property
    def learnt_segmenter(self) -> SegmenterParameters | None:
        packed = None if self.fitted_segmenter else self.sections.get("segmenter")
        return self.fitted_segmenter if packed is None else unpack_segmenter(packed)

    @cached_property
    def learnt_lemmatizer(self) -> LemmaParameters | None:
        packed = None if self.fitted_lemmatizer else self.sections.get("lemmatizer")
        if packed is None:
            return self.fitted_lemmatizer
        return unpack_lemmatizer(packed, len(self.tagger.labels))

    @cached_property
    def lemmatizer(self) -> Lemmatizer:
        if self.learnt_lemmatizer is None:
            raise ValueError("this model has no lemmas; train one on a corpus that has them")
        return Lemmatizer(self.learnt_lemmatizer, self.tagger.labels)

    @cached_property
    def segmenter(self) -> Segmenter:
        return self.segmenter_for(self.tagger.about.lang)

    def segmenter_for(self, lang: str) -> Segmenter:
        """`lang` matters only if the model has not learnt to split."""
        return build_segmenter(self.learnt_segmenter, self._count_words, lang)

    def _count_words(self) -> Tally:
        forms, _, weights = self.tagger.tables.seen_pairs()
        words = self.tagger.tables.forms
        return Tally(words, np.bincount(forms, weights, len(words)))

    @property
    def has_lemmas(self) -> bool:
        return self.fitted_lemmatizer is not None or self.sections.get("lemmatizer") is not None

    @property
    def trained_columns(self) -> list[str]:
        return self.tagger.about.columns + ["lemma"] * self.has_lemmas

    @property
    def filled_columns(self) -> list[str]:
        """With those that the trained ones imply: a UPOS stands in for a missing tag."""
        return list(self.tagger.label_columns) + ["lemma"] * self.has_lemmas

    def with_lexicon(self, entries: Entries) -> "Model":
        return replace(self, tagger=self.tagger.with_lexicon(entries))

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        sections = unpack_file(data)
        about, labels = _read_description(sections.get("about")), [Label(), *read_labels(sections)]
        parameters = unpack_parameters(sections.get("tables"), about.variant, len(labels))
        model = cls(Tagger(about, labels, parameters), sections=sections)
        lexicon = text_of(SectionReader(sections.get("lexicon")).text("json"))
        try:
            return model.with_lexicon(json.loads(lexicon))
        except (AttributeError, RecursionError, ValueError) as error:
            raise ModelFileError(f"the model is damaged ({error})") from None

    def __reduce__(self) -> tuple[object, ...]:
        return Model.from_bytes, (self.to_bytes(),)

    def _packed(self) -> Mapping[str, object]:
        labels = SectionWriter()
        labels.labels(self.tagger.labels[1:])
        return {
            "about": asdict(self.tagger.about),
            "labels": labels.packed,
            "tables": pack_parameters(self.tagger.tables.parameters),
            "counts": None if self.counts is None else self.counts.pack(),
            "segmenter": self.fitted_segmenter and pack_segmenter(self.fitted_segmenter),
            "lemmatizer": self.fitted_lemmatizer and pack_lemmatizer(self.fitted_lemmatizer),
        }

    def to_bytes(self) -> bytes:
        lexicon = SectionWriter()
        lexicon.text("json", utf8(json.dumps(self.tagger.lexicon.entries)))
        return pack_file({**(self.sections or self._packed()), "lexicon": lexicon.packed})
