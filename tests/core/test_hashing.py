"""The compiled hashes against Python's integers, since a model must mean the same everywhere."""

import numpy as np

from spacy_hmm_tagger.core.kernels import features
from spacy_hmm_tagger.core.kernels.fitting import collect_clues
from spacy_hmm_tagger.core.kernels.hashing import BASE, SPREAD
from spacy_hmm_tagger.core.text import code_points


def signed(number):
    return (number + 2**63) % 2**64 - 2**63


def hashed(codes):
    return signed(sum(code * BASE**place for place, code in enumerate(reversed(codes))))


def slot(clue_type, value, context):
    key = signed((value * SPREAD + context) * BASE + clue_type)
    return (key ^ key >> 29) * SPREAD % 2**64 >> 64 - features.SLOT_BITS


def test_clues_land_in_the_slots_that_arithmetic_gives(english):
    tables, checked = english.model.emissions, set()
    for word, casing in (("walk", 1), ("Walk", 2), ("Quick", 2), ("cat-fish", 1)):
        part = english.model.decode_one(["The", word, "ended", "."])
        starts, clues = np.zeros(2, np.int64), np.empty(features.MAX_CLUES, np.int64)
        known = tables.vocabulary, tables.guess.endings, tables.guess.state_class
        collect_clues(code_points(part.text), part.tokens[1:2], *known, starts, clues)
        codes = list(map(ord, word.lower()))
        for clue in clues[: starts[1]].tolist():
            name, found = divmod(clue, 2**features.SLOT_BITS)
            k, clue_type = divmod(name, 2**features.TYPE_BITS)
            values = {
                features.BIAS: [0],
                features.LENGTH: [len(word)],
                features.PREFIX: [hashed(codes[:k])],
                features.SHORT_SUFFIX: [hashed(codes[-k:])],
                features.LAST_PART: [k],
                features.OTHER_CASE: [k],
                features.EXTENDED: [hashed([k, top]) for top in range(1, 64)],
            }.get(clue_type)
            if values:
                contexts = (0, casing, 2 * casing, 2 * casing + 1)
                assert found in {slot(clue_type, v, c) for v in values for c in contexts}
                checked.add(clue_type)
    assert len(checked) == 7
