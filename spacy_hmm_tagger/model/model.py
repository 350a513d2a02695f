"""A model, and its file."""

import json
from collections.abc import Mapping
from dataclasses import asdict
from functools import cached_property

from ..data.labels import COLUMNS, VARIANTS, Label, checked_label
from ..data.strings import text_of, utf8
from ..errors import ModelFileError, require_intact
from ..hmm.lexicon import Entries
from ..hmm.saving import pack_parameters, unpack_parameters
from ..hmm.tagger import Description, Tagger
from ..hmm.train.saving import pack_counts, unpack_counts
from ..storage.envelope import pack_file, unpack_file
from ..storage.fields import SectionReader, SectionWriter
from .counts import Counts

_SIZES = ("sentences", "tokens", "unlabelled")


def _read_description(stored: object) -> Description:
    types: dict[str, type] = {"variant": str, "lang": str, "wanted": list, "columns": list}
    types |= dict.fromkeys(_SIZES, float)
    is_whole = isinstance(stored, dict) and {k: type(v) for k, v in stored.items()} == types
    require_intact(is_whole, "its description is incomplete")
    assert isinstance(stored, dict)
    named = all(name in COLUMNS for name in stored["wanted"] + stored["columns"])
    counted = all(0 <= stored[name] < 1e18 for name in _SIZES)
    require_intact(stored["variant"] in VARIANTS and named and counted, "its description is wrong")
    return Description(**stored)


def read_labels(sections: Mapping[str, object]) -> list[Label]:
    labels = SectionReader(sections.get("labels")).labels()
    try:
        valid = all(label.tag and checked_label(*label).pos == label.pos for label in labels)
    except ValueError:
        valid = False
    require_intact(labels and valid, "its labels are wrong")
    return labels


class Model:
    """Immutable. A model that was loaded keeps its file's sections, and unpacks counts on use."""

    def __init__(
        self, tagger: Tagger, counts: Counts | None, sections: Mapping[str, object] | None = None
    ) -> None:
        self.tagger, self._counts, self._sections = tagger, counts, sections

    @cached_property
    def counts(self) -> Counts | None:
        """None for a model that was made from tables."""
        if self._sections is None or self._sections.get("counts") is None:
            return self._counts
        return Counts(unpack_counts(self._sections["counts"]))

    @property
    def trained_columns(self) -> list[str]:
        return self.tagger.about.columns

    @property
    def filled_columns(self) -> list[str]:
        """With those that the trained ones imply: a UPOS stands in for a missing tag."""
        return list(self.tagger.label_columns)

    def with_lexicon(self, entries: Entries) -> "Model":
        return Model(self.tagger.with_lexicon(entries), self._counts, self._sections)

    @classmethod
    def from_bytes(cls, data: bytes) -> "Model":
        sections = unpack_file(data)
        about, labels = _read_description(sections.get("about")), [Label(), *read_labels(sections)]
        parameters = unpack_parameters(sections.get("tables"), about.variant, len(labels))
        model = cls(Tagger(about, labels, parameters), None, sections)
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
            "counts": None if self._counts is None else pack_counts(self._counts.tags),
        }

    def to_bytes(self) -> bytes:
        lexicon = SectionWriter()
        lexicon.text("json", utf8(json.dumps(self.tagger.lexicon.entries)))
        return pack_file({**(self._sections or self._packed()), "lexicon": lexicon.packed})
