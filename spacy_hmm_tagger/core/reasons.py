"""Names the clues behind the guess for an unseen word."""

from collections import defaultdict
from typing import NamedTuple

import numpy as np

from . import storage
from .emissions import Emissions
from .kernels import features
from .kernels.features import MAX_CLUES, SLOT_BITS, TYPE_BITS
from .kernels.fitting import collect_clues, weight_rows
from .kernels.guess import WEIGHT_STEPS
from .model import Model
from .text import code_points, words_of

_SHOWN = 3


class Clue(NamedTuple):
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
    return "rare words often have this tag"


def deciding_clues(model: Model, text: str, token: np.void, tag: str) -> list[Clue]:
    """The clues that speak most for a tag, against the guess's best class without that tag."""
    emissions = model.emissions
    assert isinstance(emissions, Emissions)
    guess = emissions.guess
    starts, clues = np.zeros(2, np.int64), np.empty(MAX_CLUES, np.int64)
    tokens = np.array([token])
    collect_clues(
        code_points(text),
        tokens,
        emissions.vocabulary,
        guess.endings,
        guess.state_class,
        starts,
        clues,
    )
    clues = clues[: starts[1]]
    weights = guess.weights[weight_rows(guess.slot_rows, clues)] / WEIGHT_STEPS

    class_names = [""] * guess.n_classes
    for state in np.argsort(emissions.listing.log_mass[0, 1:]) + 1:  # the commonest comes last
        class_names[guess.state_class[state]] = model.tags[model.state_tag[state]]
    own = set(guess.state_class[1:][model.state_tag[1:] == model.tags.index(tag)].tolist())
    ranked = (np.argsort(-weights.sum(0)[1 : len(class_names)], kind="stable") + 1).tolist()
    chosen = next(c for c in ranked if c in own)
    rival = next((c for c in ranked if c not in own), chosen)

    word = text[token["start"] : token["end"]]
    endings = words_of(storage.take_text(model.fields, "endings"))
    support: dict[str, float] = defaultdict(float)
    for clue, row in zip(clues.tolist(), weights, strict=True):
        support[_describe(clue >> SLOT_BITS, word, endings, class_names)] += float(
            row[chosen] - row[rival]
        )
    strongest = sorted(support, key=lambda description: -support[description])[:_SHOWN]
    return [
        Clue(name, support[name], class_names[rival]) for name in strongest if support[name] > 0
    ]
