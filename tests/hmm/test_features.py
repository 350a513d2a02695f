"""The compiled hashes against Python's integers, since a model must mean the same everywhere."""

from helpers import decoding

from spacy_hmm_tagger.compiled.hashing import BASE, SPREAD
from spacy_hmm_tagger.hmm.unknown import features
from spacy_hmm_tagger.hmm.unknown.model import collect_features
from spacy_hmm_tagger.orthography.utf8 import code_points


def signed(number):
    return (number + 2**63) % 2**64 - 2**63


def hashed(codes):
    return signed(sum(code * BASE**place for place, code in enumerate(reversed(codes))))


def slot(feature_type, value, context):
    key = signed((value * SPREAD + context) * BASE + feature_type)
    return (key ^ key >> 29) * SPREAD % 2**64 >> 64 - features.SLOT_BITS


def test_features_land_in_the_slots_that_arithmetic_gives(english):
    (vocabulary, model, *_), checked = english.model.tagger.tables.kernel_tables, set()
    for word, casing in (("walk", 1), ("Walk", 2), ("Quick", 2), ("cat-fish", 1)):
        tokens = decoding(english, ["The", word, "ended", "."]).tokens[1:2]
        tokens["start"], tokens["end"] = 0, len(word)
        text = code_points(word + "\0")
        _, packed = collect_features(text, tokens, vocabulary, model.endings, model.state_class)
        codes = list(map(ord, word.lower()))
        for feature in packed.tolist():
            name, found = divmod(feature, 2**features.SLOT_BITS)
            k, feature_type = divmod(name, 2**features.TYPE_BITS)
            values = {
                features.BIAS: [0],
                features.LENGTH: [len(word)],
                features.PREFIX: [hashed(codes[:k])],
                features.SHORT_SUFFIX: [hashed(codes[-k:])],
                features.LAST_PART: [k],
                features.OTHER_CASE: [k],
                features.EXTENDED: [hashed([k, top]) for top in range(1, 64)],
            }.get(feature_type)
            if values:
                contexts = (0, casing, 2 * casing, 2 * casing + 1)
                assert found in {slot(feature_type, v, c) for v in values for c in contexts}
                checked.add(feature_type)
    assert len(checked) == 7
