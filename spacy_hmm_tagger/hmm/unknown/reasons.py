"""Names the features that decide an unknown word's class."""

from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from ...orthography.utf8 import code_points
from ..relatives import END_CUTS
from ..vocabulary import Vocabulary
from . import features
from .features import SLOT_BITS, TYPE_BITS
from .model import WEIGHT_STEPS, UnknownWordModel, collect_features, weight_rows

_SHOWN = 3


class Reason(NamedTuple):
    description: str
    weight: float  # in nats, for the word's tag against `rival`
    rival: str


def _shape(word: str) -> str:
    return "".join(
        "X" if c.isupper() else "x" if c.isalpha() else "9" if c.isdigit() else c for c in word[:12]
    )


def _describe(name: int, word: str, endings: list[str], class_names: list[str]) -> str:
    k, kind = divmod(name, 2**TYPE_BITS)
    word, shape = word.lower(), _shape(word)
    parts = word.replace(" ", "-").rpartition("-")
    match kind:
        case features.SHAPE:
            return f"has the shape {shape}"
        case features.LENGTH:
            return f"has {len(word)} characters"
        case features.SHORT_SUFFIX | features.LONG_SUFFIX:
            return f"ends in -{word[-k:]}"
        case features.PREFIX:
            return f"starts with {word[:k]}-"
        case features.TRIGRAM:
            return f"contains -{word[k : k + 3]}-"
        case features.OTHER_CASE:
            return f"is {class_names[k]} in another letter case"
        case features.LAST_PART:
            return f"its last part is {class_names[k] or 'unknown'}"
        case features.PART:
            return f"has the part {parts[0] if k else parts[2]}"
        case features.STEM:
            return f"is the known word {word[:-k]} + -{word[-k:]}"
        case features.TAIL:
            return f"ends in the known word {word[k:]}"
        case features.EXTENDED:
            return f"{word}{endings[k]} is a known word"
        case features.LISTED:
            return f"the dictionary has it as {class_names[k]}" if k else "the dictionary lacks it"
        case features.RELATIVE if k < END_CUTS:
            return f"another known word starts with {word[: len(word) - k]}-"
        case features.RELATIVE:
            return f"another known word ends in -{word[k - END_CUTS :]}"
    return "rare words often have this tag"


def deciding_features(
    word: str,
    token: np.void,
    own_classes: Collection[int],
    class_names: list[str],
    endings: list[str],
    vocabulary: Vocabulary,
    model: UnknownWordModel,
) -> list[Reason]:
    """What speaks most for the best of `own_classes`, against the best of the other classes."""
    tokens = np.array([token])
    tokens["start"], tokens["end"] = 0, len(word)
    text = code_points(word + "\0")
    _, found = collect_features(text, tokens, vocabulary, model.endings, model.state_class)
    weights = model.weights[weight_rows(model.slot_rows, found)] / WEIGHT_STEPS

    ranked = (np.argsort(-weights.sum(0)[1 : len(class_names)], kind="stable") + 1).tolist()
    chosen = next(c for c in ranked if c in own_classes)
    rival = next((c for c in ranked if c not in own_classes), chosen)
    support: dict[str, float] = defaultdict(float)
    for feature, row in zip(found.tolist(), weights, strict=True):
        description = _describe(feature >> SLOT_BITS, word, endings, class_names)
        support[description] += float(row[chosen] - row[rival])
    strongest = sorted(support, key=lambda description: -support[description])[:_SHOWN]
    return [
        Reason(name, support[name], class_names[rival]) for name in strongest if support[name] > 0
    ]
