"""Floors under the accuracy on dev data. The figures themselves come from the benchmark."""

import itertools

import numpy as np
import pytest
import spacy
from helpers import accuracy, words_of

from spacy_hmm_tagger import HMM


@pytest.fixture(scope="module")
def ewt(treebank):
    return HMM.train(treebank("en_ewt", "train"))


def test_english(ewt, english, treebank):
    dev = treebank("en_ewt", "dev")
    assert 94.8 < accuracy(ewt, dev) <= accuracy(english, dev)
    assert ewt.tag(["We", "will", "process", "the", "forms", "."])[2] == "VB"


def test_pruning_rarely_changes_a_tag_or_the_likelihood(ewt, treebank):
    sentences = [words for words in words_of(treebank("en_ewt", "dev")) if len(words) < 12]
    pruned, exact = (
        np.concatenate(ewt.tag_many(sentences, exact=exact)) for exact in (False, True)
    )
    assert len(exact) > 6000
    assert (pruned == exact).mean() > 0.995
    gaps = [
        ewt.log_likelihood(words, exact=True) - ewt.log_likelihood(words) for words in sentences
    ]
    assert min(gaps) > -1e-9
    assert sum(gaps) / len(exact) < 0.02


def test_untidy_text_costs_little(ewt, treebank):
    dev = treebank("en_ewt", "dev")
    tidy = accuracy(ewt, dev)
    for change in (str.lower, str.upper, str.title, str.capitalize):
        assert accuracy(ewt, dev, change) > tidy - 1.0
    assert accuracy(ewt, [list(itertools.chain(*dev))]) > tidy - 0.5


def test_calibration(ewt, treebank):
    dev = treebank("en_ewt", "dev")
    top = [next(iter(row.items())) for words in words_of(dev) for row in ewt.posteriors(words)]
    right = [tag == token[1] for (tag, _), token in zip(top, itertools.chain(*dev), strict=True)]
    confidence = np.array([probability for _, probability in top])
    gaps = np.bincount(np.minimum(confidence * 10, 9).astype(int), confidence - right)
    assert np.abs(gaps).sum() / len(top) < 0.025


@pytest.mark.parametrize(
    "name, floor",
    [
        ("fr_sequoia", 97.7),
        ("tr_imst", 92.7),
        ("hu_szeged", 94.6),
        ("vi_vtb", 86.0),
        ("cy_ccg", 94.4),
        ("mt_mudt", 94.4),
    ],
)
def test_other_languages_and_baum_welch(treebank, name, floor):
    train, dev = treebank(name, "train"), treebank(name, "dev")
    assert accuracy(HMM.train(train, labels=["pos"]), dev, column=2) > floor
    small = HMM.train(train[:100], labels=["pos"])
    assert accuracy(small.refined(words_of(train[100:])), dev, column=2) > accuracy(
        small, dev, column=2
    )


def test_french_contractions_arrive_whole(cli, treebank_file):
    cli("train", treebank_file("fr_sequoia", "train"), "-o", "fr.hmm")
    nlp = spacy.blank("fr")
    nlp.add_pipe("hmm_tagger").hmm = HMM.load("fr.hmm")
    tags = {token.text: token.pos_ for token in nlp("L'homme du village parle aux enfants.")}
    assert nlp("Il parle du projet.")[2].pos_ == "ADP"
    assert (tags["L'"], tags["du"], tags["aux"]) == ("DET", "ADP", "ADP")
