"""What the segmenter's kernels hand each other."""

from typing import NamedTuple

import numpy as np

from ..compiled.handles import Handle
from ..compiled.jit import kernel
from .characters import Characters
from .text import Text


class Draft(NamedTuple):
    """Some texts and their cuts, which rules and a user's own words may still change."""

    characters: Characters
    text: Text
    cuts: np.ndarray  # by character: whether a token starts there
    is_listed: np.ndarray  # the same, for a user's word


@kernel
def codes_and_cuts(draft: Handle[Draft]) -> tuple[np.ndarray, np.ndarray]:
    return draft.value.characters.codes, draft.value.cuts
