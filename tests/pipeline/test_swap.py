"""What code that was written for en_core_web_sm expects."""

import pickle

import pytest
import spacy
from helpers import python, write
from spacy.attrs import ORTH

from spacy_hmm_tagger import HMM

TEXT = "The wind turbines failed. Engineers won't repair the wind turbines."


def test_loading_by_name(english):
    def read(nlp):
        return [(t.text, t.tag_, t.lemma_, t.is_sent_start) for t in nlp(TEXT)]

    assert read(spacy.load("spacy_hmm_tagger", disable=["ner"])) == read(english.to_spacy())
    for options in ({"exclude": ["hmm_tagger"]}, {"disable": "hmm_tagger"}):
        doc = spacy.load("spacy_hmm_tagger", **options)("We won't")
        assert [(t.text, t.tag_) for t in doc] == [("We", ""), ("wo", ""), ("n't", "")]
    lexicon = {"wind": ["NNP"]}
    for config in (
        {"components.hmm_tagger.lexicon": lexicon},
        {"components": {"hmm_tagger": {"lexicon": lexicon}}},
    ):
        assert spacy.load("spacy_hmm_tagger", config=config)(TEXT)[1].tag_ == "NNP"


def test_spacys_commands_take_the_name(cli):
    write("texts/a.txt", TEXT)
    python("-m", "spacy", "apply", "spacy_hmm_tagger", "texts", "a.spacy")
    scores = python("-m", "spacy", "evaluate", "spacy_hmm_tagger", "a.spacy").stdout.decode()
    assert "TAG 100.00" in " ".join(scores.split())


def test_real_clients():
    textacy, _ = pytest.importorskip("textacy"), pytest.importorskip("pytextrank")
    doc = textacy.make_spacy_doc(TEXT, lang="spacy_hmm_tagger")
    chunks = textacy.extract.noun_chunks(doc)
    assert [span.text for span in chunks] == ["wind turbines", "Engineers", "wind turbines"]
    nlp = spacy.load("spacy_hmm_tagger")
    nlp.add_pipe("textrank")
    phrases = {phrase.text.lower() for phrase in nlp(TEXT)._.phrases}
    assert phrases == {"the wind turbines", "engineers"}


def test_norms_are_spacys(english):
    text = "I won't go, and they’re gonna say it's Mr. Lee's n't in Jan. now"
    ours, theirs = (
        [(t.text, t.norm_) for t in nlp(text)] for nlp in (english.to_spacy(), spacy.blank("en"))
    )
    assert ours == theirs and ("wo", "will") in ours


def test_special_cases_are_saved(english, cli):
    nlp = english.with_lexicon({"F*x": []}).to_spacy()
    nlp("warm")
    nlp.tokenizer.add_special_case("gimme", [{ORTH: "gim", "NORM": "give"}, {"ORTH": "me"}])
    nlp.tokenizer.add_special_case("can't", [{ORTH: "can't"}])
    nlp.to_disk("saved")
    text, norms = "(gimme) F*x, can't", ["(", "give", "me", ")", "f*x", ",", "can't"]
    for own in (nlp, spacy.load("saved"), pickle.loads(pickle.dumps(nlp))):
        assert [token.norm_ for token in own(text)] == norms
    output = cli("tag", write("a.txt", text), "-m", "saved", "--to-columns", "word")
    assert output.split() == [token.text for token in nlp(text)]
    assert len(english.to_spacy()("gimme2 can't")) == 3
    with pytest.raises(ValueError, match="must spell it"):
        nlp.tokenizer.add_special_case("ab", [{ORTH: "a"}])


@pytest.mark.parametrize("name", ["infix_finditer", "token_match", "prefix_search", "rules"])
def test_a_rule_cannot_be_assigned(english, name):
    with pytest.raises(AttributeError, match="add_special_case"):
        setattr(english.to_spacy().tokenizer, name, None)


def test_a_token_of_several_words(cli):
    rows = [
        "1 pain pain NOUN",
        "2-3 du _ _",
        "2 de de ADP",
        "3 le le DET",
        "4 jour jour NOUN SpaceAfter=No",
        "5 . . PUNCT",
    ]
    lines = ([*row.split()[:4], *"_____", (row.split() + ["_"])[4]] for row in rows)
    HMM.train(
        write("a.conllu", ("".join("\t".join(line) + "\n" for line in lines) + "\n") * 9)
    ).save("a.hmm")
    nlp = spacy.blank("fr")
    nlp.add_pipe("hmm_tagger", config={"model": "a.hmm", "extensions": ["words"]})
    bread, du, *_ = nlp("pain du jour.")
    assert (du.lemma_, du.pos_) == ("de", "ADP")
    assert du._.hmm_words == [("de", "de", "ADP", "ADP", ""), ("le", "le", "DET", "DET", "")]
    assert bread._.hmm_words == [("pain", "pain", "NOUN", "NOUN", "")]


def test_extras_and_columns_of_texts(english):
    arrow, polars = pytest.importorskip("pyarrow"), pytest.importorskip("polars")
    texts, extras = ["We book", None, "Zorbs"], ["confidence", "alternatives", "unseen"]
    table = english.annotate(texts, extras=extras)
    assert table["alternatives"][:2] == english.posteriors(["We", "book"])
    assert table["confidence"] == [
        row[tag] for row, tag in zip(table["alternatives"], table["tag"], strict=True)
    ]
    assert table.to_arrow()["unseen"].to_pylist() == list(table.to_pandas().unseen) == [0, 0, 1]
    for column in (
        arrow.array(texts),
        arrow.chunked_array([texts[:1], texts[1:]]),
        polars.Series(texts),
    ):
        assert dict(english.annotate(column, extras=extras)) == dict(table)
    with pytest.raises(ValueError, match="noun_chunk"):
        english.annotate("Go", extras=["chunks"])


def test_remembered_ids_never_change_a_text(english):
    nlp = english.to_spacy()
    stem = "donaudampfschifffahrtsgesellschaft"
    words = [stem[:size] + last for size in range(len(stem)) for last in ("a", "b", "\0")]
    words += [start + "a" * 143 for start in ("54A400sB", "Z9xzAczz")]  # their hashes are the same
    for vocab in (nlp.vocab, nlp.vocab, spacy.blank("en").vocab):
        nlp.tokenizer.vocab = vocab
        with vocab.memory_zone():
            assert [nlp.tokenizer(word).text for word in words] == words
        assert [nlp.tokenizer(word).text for word in words] == words
