import math
import unicodedata
from collections import Counter

import numpy as np
import pytest
from helpers import SAMPLE, VARIANTS, decoding, pairs, read_tagged, toy_corpus, words_of

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.hmm.sampling import next_state_probabilities


def test_the_textbook_tables_by_hand():
    hmm = HMM.train([[("a", "X"), ("b", "Y")], [("a", "X"), ("a", "X")]], "textbook")
    assert hmm.pi == pytest.approx({"X": 2.01 / 2.02, "Y": 0.01 / 2.02})
    assert hmm.A["X"] == pytest.approx({"X": 0.5, "Y": 0.5})
    assert hmm.A["Y"] == pytest.approx({"X": 0.5, "Y": 0.5})  # Y only ever ends a sentence
    assert hmm.B["X"] == pytest.approx(
        {"a": 3.01 / 3.03, "b": 0.01 / 3.03, "<unseen>": 0.01 / 3.03}
    )
    assert hmm.B["Y"] == pytest.approx(
        {"a": 0.01 / 2.03, "b": 1.01 / 2.03, "<unseen>": 1.01 / 2.03}
    )
    assert HMM.from_tables(**hmm.tables()).log_likelihood(["a", "new"]) == pytest.approx(
        hmm.log_likelihood(["a", "new"])
    )


@pytest.mark.parametrize("variant", ["bigram", "trigram"])
def test_transition_rows_sum_to_1(variant):
    model = HMM.train(toy_corpus(), variant).model.tagger
    n = len(model.state_tag)
    contexts = [(0, 0)] + [(previous, state) for previous in range(n) for state in range(1, n)]
    sums = [next_state_probabilities(model, *context).sum() for context in contexts]
    assert sums == pytest.approx([1] * len(sums), abs=1e-5)


def test_emission_rows_sum_to_1():
    corpus = read_tagged(SAMPLE / "train.conllu")
    hmm = HMM.train(corpus)
    model = hmm.model.tagger
    counts = Counter(word for words in words_of(corpus) for word in words)
    known = np.zeros(len(model.state_tag))
    for word in counts:
        words = ["The", "dog", "barks", word]  # ordinary writing
        found = decoding(hmm, words, exact=True).lattice
        own = slice(found.starts[3], found.starts[4])
        known[found.states[own]] += np.exp(found.log_emissions[own]) / (
            1 - 9e-4
        )  # less the mode's share
    n_generic = 1 + 3 * (len(model.labels) - 1)
    assert known[n_generic:] == pytest.approx(1, abs=1e-6)
    # What the known words leave over is the mass of the unseen ones: the words seen once, plus 1.
    left = (1 - known[1:n_generic]) * np.exp(model.tables.log_mass[0, 1:n_generic])
    assert (left > 0).all()
    assert left.sum() == pytest.approx(list(counts.values()).count(1) + 1, rel=1e-6)


def test_gibberish_scores_below_a_rare_word(english):
    rare, gibberish = (
        english.log_likelihood(["A", word, "fell"]) for word in ("walrus", "xqzjvkw")
    )
    assert gibberish < rare - 5


@pytest.mark.parametrize("variant", VARIANTS)
def test_the_same_data_gives_the_same_bytes(variant):
    corpus = toy_corpus() + [[("café", "N", "NOUN", "Number=Sing"), ("isn't", "V", "VERB", "")]]
    respelt = [
        [
            (unicodedata.normalize("NFD", w).replace("'", "’"), t, p.lower(), m or "_")
            for w, t, p, m in s
        ]
        for s in corpus
    ]
    expected = HMM.train(corpus, variant).to_bytes()
    for other in (corpus[::-1], [[], *corpus, []], (map(list, s) for s in corpus), respelt):
        assert HMM.train(other, variant).to_bytes() == expected


def test_updating_is_training_on_both(toy, tmp_path):
    more = toy_corpus(20, seed=3) + [[("zebras", "N"), ("graze", "V"), ("oh", "UH")]]
    toy.save(tmp_path / "toy.hmm")
    reloaded = HMM.load(tmp_path / "toy.hmm")
    assert (
        reloaded.updated(more).to_bytes() == HMM.train(toy_corpus() + more, toy.variant).to_bytes()
    )
    assert (
        reloaded.updated(more, weight=3).to_bytes()
        == HMM.train(toy_corpus() + more * 3, toy.variant).to_bytes()
    )


def test_a_bare_tag_is_spread_over_its_labels():
    hmm = HMM.train(toy_corpus()).updated([[("the", "D"), ("emu", "N")]] * 8)
    assert hmm.model.tagger.labels == HMM.train(toy_corpus()).model.tagger.labels
    forms, states, counts = hmm.model.tagger.tables.seen_pairs()
    shares = counts[forms == hmm.model.tagger.tables.forms.tolist().index("emu")]
    assert len(shares) == 2
    assert shares.sum() == pytest.approx(8)


def test_an_update_may_not_silently_drop_either_side():
    only_pos = [[(w, "", p, "") for w, _, p, _ in s] for s in toy_corpus(5)]
    for base, more in ((toy_corpus(), only_pos), (only_pos, toy_corpus())):
        with pytest.raises(ValueError, match="must fill the model's columns"):
            HMM.train(base).updated(more)


def test_the_bundled_model_learns_a_domain(english):
    sentence = [
        ("We", "PRP"),
        ("need", "VBP"),
        ("a", "DT"),
        ("merge", "NN"),
        ("behind", "NN"),
        (".", "."),
    ]
    words, tags = map(list, zip(*sentence, strict=True))
    assert english.tag(words) != tags
    updated = english.updated([sentence] * 10, weight=5)
    assert updated.tag(words) == tags
    assert updated.label(words)[3] == ("NN", "NOUN", "Number=Sing")


def test_a_token_with_an_empty_column_is_unlabelled():
    gap = [("the", "D", "DET", ""), ("huh", "N", "_", ""), (".", ".", "PUNCT", "")]
    hmm = HMM.train([gap, [("dog", "N", "NOUN", ""), ("dog", "N", "NOUN", "")]], "textbook")
    assert hmm.tags == (".", "D", "N")
    assert hmm.info()["unlabelled"] == 1
    assert list(hmm.A["D"].values()) == pytest.approx([1 / 3] * 3)  # nothing is counted across it


def test_columns():
    corpus = toy_corpus()
    assert HMM.train(corpus).label(["the", "dogs"])[1] == ("N", "NOUN", "Number=Plur")
    assert HMM.train(corpus, labels=["tag"]).label(["the"]) == [("D", "", "")]
    assert HMM.train(corpus, labels=["pos"]).label(["the"]) == [("DET", "DET", "")]
    assert HMM.train([[(w, p) for w, _, p, _ in s] for s in corpus]).label(["the"]) == [
        ("DET", "DET", "")
    ]


@pytest.mark.parametrize(
    "corpus, error, cause",
    [
        ([], ValueError, "no tag or pos"),
        ([[("a", "_"), ("b", None)]], ValueError, "no tag or pos"),
        ([[("a", "N", "nom", "")]], ValueError, "'NOM' is not a UPOS"),
        ([[("a", "N", "NOUN", "Plural")]], ValueError, "Name=Value"),
        ([[("NN", f"w{i}")] for i in range(20_000)], ValueError, "swapped"),
        ([[("NN", f"w{i}")] for i in range(500)], ValueError, "swapped"),
        ([[("a", "", "NOUN", "")] * 9, [("b", "N", "NOUN", "")]], ValueError, "--labels pos"),
        ([("at", "IN"), ("it", "PRP")], TypeError, "a token must be"),
        ([[("a", "", "NOUN", ""), ("b", "NN")]], ValueError, "'NN' is not a UPOS"),
        ([[("a", 3)]], TypeError, "strings"),
    ],
)
def test_bad_data_is_refused(corpus, error, cause):
    with pytest.raises(error, match=cause):
        HMM.train(corpus)


@pytest.mark.parametrize("variant", VARIANTS)
@pytest.mark.parametrize(
    "corpus", [[[("a", "X")]], [[("", "X"), ("\0", "Y")]], [[("我", "r"), ("来", "v")]] * 3]
)
def test_the_smallest_corpora(corpus, variant):
    hmm = HMM.from_bytes(HMM.train(corpus, variant).to_bytes())
    assert hmm.tag(words_of(corpus)[0]) == [tag for _, tag in corpus[0]]
    assert math.isfinite(hmm.log_likelihood(["Z", "9", "a", "a"]))


def test_a_tagset_with_more_tags_than_classes():
    corpus = [
        [(f"w{(i + k) % 300}", f"{chr(0x400 + (i + k) % 300 // 3)}{(i + k) % 3}") for k in range(4)]
        for i in range(900)
    ]
    assert HMM.train(corpus).tag_many(words_of(corpus)) == [[tag for _, tag in s] for s in corpus]


def test_samples_follow_the_model():
    hmm = HMM.from_tables(
        {"A": 0.8, "B": 0.2},
        {"A": {"B": 0.5}},
        {"A": {"x": 1}, "B": {"y": 0.25, "z": 0.75}},
        {"A": 0.5, "B": 1},
    )
    drawn = Counter(" ".join(word for word, _ in sentence) for sentence in hmm.sample(4000, seed=1))
    expected = {"x": 0.4, "x y": 0.1, "x z": 0.3, "y": 0.05, "z": 0.15}
    assert {text: n / 4000 for text, n in drawn.items()} == pytest.approx(expected, abs=0.025)


def test_samples_are_seeded_and_use_known_words(toy):
    drawn = toy.sample(20, seed=5)
    assert drawn == toy.sample(20, seed=5) != toy.sample(20, seed=6)
    assert all(drawn)
    assert {token for sentence in drawn for token in sentence} <= {
        t for s in pairs(toy_corpus()) for t in s
    }


def test_a_generator_may_reuse_its_list():
    def reusing():
        tokens = []
        for sentence in toy_corpus():
            tokens[:] = sentence
            yield tokens

    assert HMM.train(reusing()).to_bytes() == HMM.train(toy_corpus()).to_bytes()


def test_an_update_may_not_cost_the_model_its_upos():
    with pytest.raises(ValueError, match="'GREET' is not a UPOS"):
        HMM.train([[("the", "DET"), ("dog", "NOUN")]]).updated([[("hi", "GREET")]])
