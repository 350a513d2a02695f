"""What an unseen word's spelling says about its features, and Unicode about its signs."""

import itertools
import random

import pytest
from helpers import toy_corpus

from spacy_hmm_tagger import HMM


def test_values_are_learnt_apart_from_their_labels():
    """A prefix shows the number and a suffix the case, so no suffix alone shows the label."""
    numbers, cases = {"ki": "Sing", "vi": "Plur"}, {"da": "Loc", "ne": "Dat"}
    *stems, new = map("".join, itertools.product("bdglmprst", "aeou", "kmt"))

    def forms(stem):
        return [
            (prefix + stem + suffix, "N", "NOUN", f"Case={case}|Number={number}")
            for (prefix, number), (suffix, case) in itertools.product(
                numbers.items(), cases.items()
            )
        ]

    rng = random.Random(0)
    hmm = HMM.train([[rng.choice(forms(stem))] for stem in stems])
    for model in (hmm, HMM.from_bytes(hmm.to_bytes())):
        assert [model.label([word])[0].morph for word, *_ in forms(new)] == [
            morph for *_, morph in forms(new)
        ]


@pytest.mark.parametrize(
    "sign, tag",
    [("₹", "CUR"), ("👍🏽", "MATH"), ("❤\ufe0f", "MATH"), ("•", "."), ("a@b.cc", "ADD")],
)
def test_an_unseen_sign_is_tagged_as_the_known_ones_of_its_kind(sign, tag):
    signs = [("$", "CUR", "SYM", ""), ("+", "MATH", "SYM", ""), ("http://x.y", "ADD", "X", "")]
    assert HMM.train([*toy_corpus(), signs]).tag(["the", sign, "walks"])[1] == tag


@pytest.mark.parametrize(
    "text, tags",
    [
        ("Great job 👍 love it ❤️ 😂", {"👍": "SYM", "❤️": "SYM", "😂": "SYM"}),
        ("₹20, 3 × 4 → fine ✓", {"₹": "$", "×": "SYM", "→": "SYM", "✓": "SYM"}),
        ("Write to me@x.org today.", {"me@x.org": "ADD"}),
    ],
)
def test_signs_in_english(english, text, tags):
    table = english.annotate(text)
    assert dict(zip(table["word"], table["tag"], strict=True)).items() >= tags.items()


def test_other_hyphens_are_the_ascii_one(english):
    found, plain = map(english.annotate, ["a well‐known ‑ too − 5", "a well-known - too - 5"])
    assert found["tag"] == plain["tag"]
