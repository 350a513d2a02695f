"""The bundled model on real sentences."""

import numba
import pytest
import spacy
from helpers import SAMPLE, read_tagged, words_of

from spacy_hmm_tagger.files import ENGLISH


@pytest.mark.parametrize(
    "sentence",
    [
        "The process/NN was easy/JJ .",
        "We will process/VB the forms .",
        "The bank/NN was closed .",
        "We will bank/VB the money .",
        "I read the book/NN .",
        "Please book/VB a table .",
        "We took an early/JJ train .",
        "We arrived early/RB .",
        pytest.param(
            "Take it easy/RB .",
            marks=pytest.mark.xfail(strict=True, reason="the idiom spans three words"),
        ),
        "We/PRP zorbled/VBD the/DT old/JJ gate/NN and/CC then/RB went/VBD home/RB ./.",
        "She/PRP did/VBD n’t/RB say/VB “/`` no ”/'' ./.",
        "WE/PRP WILL/MD BOOK/VB THE/DT ROOM/NN",
        "Police Arrest Two/CD Men/NNS After/IN A/DT Long/JJ Chase",
        pytest.param(
            "Police/NNS Arrest Two Men",
            marks=pytest.mark.xfail(strict=True, reason="it takes the word for a singular"),
        ),
        "Time/NN flies",
        "Book/VB a table for two .",
        "2/CD",
        "i/PRP met/VBD john/NNP in/IN london/NNP",
    ],
)
def test_known_readings(english, sentence):
    words, _, expected = zip(*(token.partition("/") for token in sentence.split()), strict=True)
    assert [
        tag if wanted else "" for tag, wanted in zip(english.tag(words), expected, strict=True)
    ] == list(expected)


def test_curly_quotes_tag_like_straight_ones(english):
    curly = ["She", "did", "n’t", "say", "“", "no", "”", "."]
    assert english.tag(curly) == english.tag(["She", "did", "n't", "say", '"', "no", '"', "."])


@pytest.mark.parametrize(
    "text, sides",
    [
        ('They make things "appear" clean.', "`` ''"),
        ('A 5" nail, "a" (or "b"), ends." He left.', "'' `` '' `` '' ''"),
    ],
)
def test_spacing_tells_which_way_a_quotation_mark_faces(english, text, sides):
    table, blank = english.annotate(text), spacy.blank("en")
    blank.add_pipe("hmm_tagger")
    found = [[(t.text, t.tag_) for t in nlp(text)] for nlp in (blank, english.to_spacy())]
    for pairs in (zip(table["word"], table["tag"], strict=True), *found):
        assert [tag for word, tag in pairs if word == '"'] == sides.split()


def test_a_headline_inside_unsplit_text(english):
    before, after = "The match ended late .".split(), "They were not amused by it .".split()
    headline = "CITY FANS STORM THE PITCH AFTER A LATE GOAL".split()
    tags = english.tag(before + headline + after)
    assert tags[:5] == english.tag(before)
    assert tags[8:14] == ["DT", "NN", "IN", "DT", "JJ", "NN"]
    assert tags[14:] == english.tag(after)


def test_huge_and_odd_words(english):
    words = ["The", "x" * 100_000, "\ud83d", "a\0b", "", "\U0002070e", "fell"]
    assert english.tag(words)[0] == "DT"
    assert len(english.posteriors(words)) == len(words)


def test_the_file_is_small_and_credited():
    assert ENGLISH.stat().st_size < 13_000_000
    assert "CC BY-SA 4.0" in ENGLISH.with_name("LICENSE.md").read_text("utf-8")


def test_tags_are_those_of_the_lattice_that_explains_them(english):
    sentences = words_of(read_tagged(SAMPLE / "dev.conllu"))
    assert english.tag_many(sentences) == [english.nbest(words, 1)[0][0] for words in sentences]


def test_pruning_keeps_the_exact_best_tags(english):
    sentences = words_of(read_tagged(SAMPLE / "dev.conllu"))
    assert english.tag_many(sentences) == english.tag_many(sentences, exact=True)


def test_other_code_still_compiles_with_numba(english):
    namespace = {}
    exec("def double(x): return 2 * x", namespace)  # such a function has no module
    assert numba.njit(namespace["double"])(2) == 4
