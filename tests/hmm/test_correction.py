"""Lexicons, given tags and Baum-Welch."""

import itertools
import math

import pytest
from helpers import WORKED_EXAMPLE, toy_corpus, words_of

from spacy_hmm_tagger import HMM


def test_a_lexicon_limits_every_decoder(toy):
    limited, words = toy.with_lexicon({"dog": ["V", "D"]}), ["the", "dog", "walks"]
    assert toy.tag(words)[1] == "N"
    assert limited.tag(words)[1] in "VD"
    assert set(limited.posteriors(words, exact=True)[1]) == {"V", "D"}
    allowed = itertools.product(toy.tags, "VD", toy.tags)
    total = sum(math.exp(toy.log_joint(words, list(tags))) for tags in allowed)
    assert limited.log_likelihood(words, exact=True) == pytest.approx(math.log(total))
    assert HMM.from_bytes(limited.to_bytes()).tag_many([words]) == [limited.tag(words)]
    assert limited.updated(toy_corpus(2)).tag(words)[1] in "VD"


def test_an_allowed_tag_can_always_emit_the_word():
    hmm = HMM.from_tables(**WORKED_EXAMPLE).with_lexicon({"heavy": "JJ"})
    assert hmm.tag(["the", "heavy", "book"]) == ["DT", "JJ", "NN"]


def test_an_unknown_tag_lists_the_nearest(english):
    with pytest.raises(ValueError, match="'Slack'.*no tag 'nnp'; the nearest are NNP"):
        english.with_lexicon({"Slack": ["nnp"]})


def test_neighbours_are_decoded_around_a_given_tag(toy):
    words = ["the", "light", "book", "walks"]
    for tag in toy.tags:
        best = next(tags for tags, _ in toy.nbest(words, 256, exact=True) if tags[1] == tag)
        assert toy.tag(words, given=[None, tag, None, None], exact=True) == best


def test_a_given_tag_beats_the_lexicon_and_a_foreign_one_limits_nothing(toy):
    words = ["the", "dog", "walks"]
    assert toy.with_lexicon({"dog": "V"}).tag(words, given=[None, "N", None])[1] == "N"
    assert toy.tag(words, given=[None, "MINE", None]) == ["D", "MINE", toy.tag(words)[2]]


def test_there_must_be_a_given_tag_for_each_word(toy):
    with pytest.raises(ValueError, match="0 tags for 2 words"):
        toy.tag(["a", "dog"], given=[])


def test_one_round_of_baum_welch_by_enumeration():
    start, steps = {"A": 0.6, "B": 0.4}, {"A": {"A": 0.7, "B": 0.3}, "B": {"A": 0.4, "B": 0.6}}
    hmm = HMM.from_tables(start, steps, {"A": {"x": 0.9, "y": 0.1}, "B": {"x": 0.2, "y": 0.8}})
    words = ["x", "y", "y", "x"]
    weights = {
        tags: math.exp(hmm.log_joint(words, list(tags)))
        for tags in itertools.product("AB", repeat=4)
    }

    def expected(count):
        return sum(weight * count(tags) for tags, weight in weights.items())

    refined = hmm.refined([words], rounds=1)
    assert refined.pi["A"] == pytest.approx(
        expected(lambda t: t[0] == "A") / sum(weights.values()), abs=1e-5
    )
    a_then_b = expected(lambda t: list(itertools.pairwise(t)).count(("A", "B")))
    assert refined.A["A"]["B"] == pytest.approx(
        a_then_b / expected(lambda t: t[:-1].count("A")), abs=1e-5
    )
    b_emits_y = expected(lambda t: t[1:3].count("B"))
    assert refined.B["B"]["y"] == pytest.approx(
        b_emits_y / expected(lambda t: t.count("B")), abs=1e-5
    )


def test_with_no_anchor_the_likelihood_never_falls():
    untagged = words_of(toy_corpus(50, seed=4)) + [["the", "unseen", "novelty"], []]
    hmm = HMM.train(toy_corpus(4), "textbook")
    scores = []
    for _ in range(12):
        scores.append(sum(map(hmm.log_likelihood, untagged)))
        hmm = hmm.refined(untagged, rounds=1, anchor=0)
    assert all(after >= before - 1e-9 for before, after in itertools.pairwise(scores))
    assert scores[-1] > scores[0] + 10


def test_anchored_refinement_learns_a_word_from_its_contexts(toy):
    refined = toy.refined([["the", "blick", "sees", "a", "blick", "."]] * 50 + [[]])
    assert refined.model.tagger.labels == toy.model.tagger.labels
    assert (
        refined.posteriors(["dogs", "blick"], exact=True)[1]["N"]
        > toy.posteriors(["dogs", "blick"], exact=True)[1]["N"]
    )
    assert HMM.from_bytes(refined.to_bytes()).tag(["a", "blick"]) == ["D", "N"]
