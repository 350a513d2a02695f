import json
from pathlib import Path

import pytest
import spacy
from helpers import SAMPLE, command, read, write
from spacy.tokens import Doc

from spacy_hmm_tagger import HMM

PAST = {"walked": "walk", "jumped": "jump", "talked": "talk", "asked": "ask", "saw": "see"}


def trained_on(lemmas):
    write("a.tsv", "".join(f"{word}\tV\t{lemma}\n\n" for word, lemma in lemmas.items()))
    command("train", "a.tsv", "--from-columns", "word,tag,lemma", "-o", "a.hmm")
    return HMM.load("a.hmm")


def test_a_rule_needs_two_words(cli):
    hmm = trained_on(PAST)
    assert hmm.lemmas(["saw", "barked", "bylaw"]) == ["see", "bark", "bylaw"]


@pytest.mark.parametrize("placeholder", ["_", "<unknown>", "X"])
def test_placeholders_are_no_lemmas(cli, placeholder):
    hmm = trained_on(dict.fromkeys(PAST, placeholder))
    assert "lemma" not in hmm.annotate("walked") and "lemma" not in hmm.info()["columns"]
    with pytest.raises(ValueError, match="lemmas"):
        hmm.lemmas(["walked"])


@pytest.mark.parametrize(
    "sentence, lemmas",
    [
        ("The geese left", "the goose leave"),
        ("A cola at the opera", "a cola at the opera"),
        ("She was happier than the oxen", "she be happy than the ox"),
        (
            "They found the leaves",
            "they find the leaf",
        ),
        ("Maria is zorbling the bylaws", "Maria be zorble the bylaw"),
    ],
)
def test_english(english, sentence, lemmas):
    assert english.lemmas(sentence.split()) == lemmas.split()


@pytest.mark.parametrize(
    "word",
    ["1,000.50", "http://a.org/Dogs", "Anns@b.org", "%%", "👍", "κάποιες", "Москвы", "x" * 999],
)
def test_what_is_no_word_of_the_language_stays(english, word):
    assert english.lemmas(["We", "saw", word])[2] == word


def test_lemmas_come_from_any_format(cli, lemma_corpus):
    words = ["The", "ferries", "blew"]
    for name, more in [("a.spacy", []), ("a.jsonl", []), ("a.vrt", []), ("a.parquet", [])]:
        cli("convert", lemma_corpus, name, *more)
        assert HMM.train(name).lemmas(words) == HMM.train(lemma_corpus).lemmas(words)
    assert HMM.train(lemma_corpus).lemmas(words)[::2] == ["the", "blow"]


def test_labels_can_leave_lemmas_out(cli, lemma_corpus):
    cli("train", lemma_corpus, "--labels", "tag,pos", "-o", "a.hmm")
    assert "\tleaves\t_\t" in cli("tag", "-m", "a.hmm", SAMPLE / "train.conllu")
    nlp = spacy.blank("en")
    nlp.add_pipe("hmm_tagger", config={"labels": ["tag", "pos"]})
    assert not nlp("The geese left").has_annotation("LEMMA")


def test_given_lemmas_are_kept(cli):
    write("a.conllu", "1\tmice\tMAUS" + "\t_" * 7 + "\n2\tleft" + "\t_" * 8 + "\n\n")
    for more, first in (["--keep-tags"], "MAUS"), ([], "mouse"):
        cli("tag", "a.conllu", *more, "-o", "b.conllu", "--force")
        assert read("b.conllu", "lemma") == [[("mice", first), ("left", "leave")]]
    for overwrite, first in (False, "MAUS"), (True, "mouse"):
        nlp = spacy.blank("en")
        nlp.add_pipe("hmm_tagger", config={"overwrite": overwrite})
        doc = nlp(Doc(nlp.vocab, ["mice", "left"], lemmas=["MAUS", ""]))
        assert [token.lemma_ for token in doc] == [first, "leave"]


def test_evaluate_scores_lemmas(cli):
    rows = [("The", "the", "DT"), ("geese", "GANS", "NNS"), ("flew", "fly", "VBD"), (".", ".", ".")]
    lines = (
        f"{n}\t{w}\t{lemma}\t_\t{tag}" + "\t_" * 5 for n, (w, lemma, tag) in enumerate(rows, 1)
    )
    write("a.conllu", "\n".join(lines) + "\n")
    found = json.loads(cli("evaluate", "a.conllu", "--json", "--report", "r.html"))
    assert found["accuracy"]["lemma"]["all"] == 0.75
    assert "lemma" in Path("r.html").read_text("utf-8")


def test_an_ending_never_met_is_cut_back_to_a_known_lemma(cli):
    """As in Turkish, where most chains of suffixes are seen once."""
    stems, endings = ["bul", "gel", "yap", "tut"], ["du", "mus", "acak", "iyor", "sa", "meli"]
    forms = {stem + ending * (k + 1): stem for k, stem in enumerate(stems) for ending in endings}
    assert trained_on(forms).lemmas(["bulursaniz", "kalirsaniz"]) == ["bul", "kalirsaniz"]


def test_turkish_has_two_letters_i(cli):
    stems = [f"{a}ı{b}ı{c}" for a in "kstb" for b in "lmr" for c in "kz"]
    rows = [(f"{stem}lar", stem, "NOUN") for stem in stems] + [("İki", "iki", "NUM")]
    rows += [(word.capitalize(), lemma, pos) for word, lemma, pos in rows[:-1]]
    lines = (f"1\t{word}\t{lemma}\t{pos}" + "\t_" * 6 + "\n\n" for word, lemma, pos in rows * 2)
    hmm = HMM.train(write("tr.conllu", "".join(lines)))
    words = ["Işıklar", "İnciklar", "KILIKLAR", "İKİ", "iki"]
    assert [hmm.lemmas([word])[0] for word in words] == ["ışık", "incik", "kılık", "iki", "iki"]
    assert hmm.tag_many([["İKİ"], ["iki"], ["KILIKLAR"]]) == [["NUM"], ["NUM"], ["NOUN"]]
