"""A lexicon's tokens, tags and lemmas; and the lemmas of queries."""

import pickle

import pytest
import spacy
from helpers import split, write

from spacy_hmm_tagger import HMM

LEXICON = {
    "F*x+": [],
    "Zchn.": [],
    "cannot": [],
    "New York": ["NNP"],
    "Gänse": {"NN": "Gans"},
    "data": {"_": "datum"},
}
FILE = "F*x+\nZchn.\ncannot\nNew York\tNNP\nGänse\tNN Gans\ndata\t_ datum\n"
TEXT = "We cannot see (F*x+), Zchn. Berg or New York data on Gänse"
WORDS = "We|cannot|see|(|F*x+|)|,|Zchn.|Berg|or|New York|data|on|Gänse".split("|")


def check(words, tags, lemmas):
    assert words == WORDS
    assert (tags[10], tags[-1], lemmas[11], lemmas[-1]) == ("NNP", "NN", "datum", "Gans")


def test_in_python(any_model, cli):
    for lexicon in (LEXICON, write("lexicon.tsv", FILE)):
        hmm = any_model.with_lexicon(lexicon)
        table = HMM.from_bytes(hmm.to_bytes()).annotate(TEXT)
        check(table["word"], table["tag"], table["lemma"])
        check(WORDS, hmm.tag(WORDS), hmm.lemmas(WORDS))
        assert set(table["sentence"]) == {0}


@pytest.mark.parametrize("tokenizer", ["model", "spacy"])
def test_in_the_command(cli, tokenizer):
    options = "--lexicon", write("lexicon.tsv", FILE), "--tokenizer", tokenizer
    output = cli("tag", write("a.txt", TEXT), *options, "--to-columns", "word,tag,lemma")
    check(*map(list, zip(*(row.split("\t") for row in output.strip().split("\n")), strict=True)))


def test_in_a_pipeline(cli):
    nlp = spacy.blank(
        "en", config={"nlp": {"tokenizer": {"@tokenizers": "hmm_tagger.Tokenizer.v1"}}}
    )
    nlp.add_pipe("hmm_tagger", config={"lexicon": str(write("lexicon.tsv", FILE))})
    nlp.to_disk("saved")
    for own in (nlp, spacy.load("saved"), pickle.loads(pickle.dumps(nlp))):
        check(
            *([getattr(token, name) for token in own(TEXT)] for name in ("text", "tag_", "lemma_"))
        )


def test_listed_words_do_not_cut_others(english):
    text = "I can't see 1.3.5, Acme Inc. or cats at https://a.org/b-c. It is well-known --- yes."
    listed = dict.fromkeys(["can", "3.5", "Inc", "cat", ".", "b-c", "well", "It", "--"], [])
    assert split(english.with_lexicon(listed), text) == split(english, text)


def test_a_lemma_is_for_its_own_tag(english):
    hmm = english.with_lexicon({"saw": {"NN": "SAW", "_": None}})
    assert hmm.lemmas("I saw the saw .".split())[1::2] == ["see", "SAW"]


@pytest.mark.parametrize(
    "query, lemmas",
    [
        *zip(
            "mice wrote ended adds glass said".split(),
            "mouse write end add glass say".split(),
            strict=True,
        ),
        ("apple pie", "apple pie"),
        ("apple strudel", "apple strudel"),
        ("apple pie 2", "apple pie 2"),
        ("500 g flour", "500 g flour"),
        ("25 m long", "25 m long"),
        ("300 K", "300 K"),
        ("f returns b", "f return b"),
        ("shes", "she"),
        ("He finetuned it", "he finetune it"),
        ("john", "John"),
    ],
)
def test_the_lemmas_of_a_query(english, query, lemmas):
    assert english.annotate(query)["lemma"] == english.lemmas(query.split()) == lemmas.split()


def test_a_slip_that_its_tag_gives_away_is_mended(english):
    assert english.lemmas("I think they re late .".split())[3] == "be"


def test_a_word_alone_gets_the_tag_that_it_most_often_has():
    corpus = [[("we", "PRP"), ("mark", "VB"), ("it", "PRP")]] * 9 + [[("mark", "NNP")]] * 3
    posteriors = HMM.train(corpus).posteriors(["mark"])[0]
    assert posteriors["VB"] == pytest.approx(0.75, abs=0.05)
