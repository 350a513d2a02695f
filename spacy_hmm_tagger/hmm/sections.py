"""A whole tagger, to and from the sections of a model file."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from ..data.labels import ALL_COLUMNS, VARIANTS, Label, checked_label
from ..errors import require_intact
from ..storage.fields import SectionReader, SectionWriter
from .recipe import SMOOTHING
from .saving import pack_parameters, unpack_parameters
from .tagger import Description, Tagger

_SIZES = ("sentences", "tokens", "unlabelled")


def _read_description(stored: object) -> Description:
    types: dict[str, type] = {"variant": str, "lang": str, "wanted": list, "columns": list}
    types |= {**dict.fromkeys(_SIZES, float), "smoothing": float}
    require_intact(isinstance(stored, dict), "its description is missing")
    assert isinstance(stored, dict)
    facts: dict[str, Any] = {"smoothing": SMOOTHING, **stored}  # not in version 1
    facts.pop("licence", None)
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


def unpack_tagger(sections: Any) -> Tagger:
    require_intact(isinstance(sections, Mapping), "a section is missing")
    about, labels = _read_description(sections.get("about")), [Label(), *read_labels(sections)]
    parameters = unpack_parameters(sections.get("tables"), about.variant, len(labels))
    return Tagger(about, labels, parameters)


def pack_tagger(tagger: Tagger) -> dict[str, object]:
    """Without its lexicon."""
    labels = SectionWriter()
    labels.labels(tagger.labels[1:])
    tables = pack_parameters(tagger.tables.parameters)
    return {"about": asdict(tagger.about), "labels": labels.packed, "tables": tables}
