"""What a released version saved opens whole. tests/saved/ has the files and their results."""

import json
import shutil

import pytest
import spacy
from helpers import ROOT, SAMPLE, VARIANTS, read_tagged, words_of

from spacy_hmm_tagger import HMM

SAVED = ROOT / "tests" / "saved" / "format-1"
EXPECTED = json.loads((SAVED / "expected.json").read_text("utf-8"))


def assert_behaves(hmm, expected):
    sentences = words_of(read_tagged(SAMPLE / "test.conllu"))
    assert [" ".join(tags) for tags in hmm.tag_many(sentences)] == expected["tags"]
    total = sum(hmm.log_likelihood(words, exact=True) for words in sentences)
    # Not exactly: the labels of marks are closed to unseen words, in a saved model too.
    assert total == pytest.approx(expected["log_likelihood"], rel=2e-4)
    assert hmm.tag(["the", "dog"])[1] == "VB"  # by its lexicon


@pytest.mark.parametrize("variant", VARIANTS)
def test_a_model_keeps_its_tags_lexicon_and_counts(variant):
    hmm, expected = HMM.load(SAVED / f"{variant}.hmm"), EXPECTED[variant]
    assert hmm.info().items() >= (expected["info"] | {"format": hmm.info()["format"]}).items()
    assert_behaves(hmm, expected["saved"])
    assert_behaves(HMM.from_bytes(hmm.to_bytes()), expected["saved"])
    train, dev = (read_tagged(SAMPLE / f"{part}.conllu") for part in ("train", "dev"))
    both = HMM.train(train + dev, variant).with_lexicon(hmm.model.tagger.lexicon.entries)
    updated, sentences = hmm.updated(dev), words_of(read_tagged(SAMPLE / "test.conllu"))
    assert list(map(updated.nbest, sentences)) == list(map(both.nbest, sentences))


def test_a_model_from_tables():
    hmm = HMM.load(SAVED / "tables.hmm")
    assert (hmm.pi["DT"], hmm.A["DT"]["JJ"], hmm.B["NN"]["book"]) == (0.45, 0.3, 0.003)


def test_every_word_of_a_model_stays_known():
    hmm = HMM.load(SAVED / "spellings.hmm")
    assert hmm.tag_many([["ﬁne", "donʼt"], ["..."]]) == [["A", "X"], ["STOPS"]]
    assert not any(column.unseen for column in hmm.explain(["ﬁne", "donʼt", "…"]).trace.columns)


def test_a_pipeline_with_a_dollar_in_its_settings(tmp_path):
    shutil.unpack_archive(SAVED / "pipeline.zip", tmp_path)
    nlp = spacy.load(tmp_path)
    assert [token.tag_ for token in nlp("his dog")] == ["PRP$", "VB"]
    assert_behaves(nlp.get_pipe("hmm_tagger").hmm, EXPECTED["trigram"]["saved"])


@pytest.mark.parametrize("name", [*VARIANTS, "pipeline"])
def test_format_2_keeps_its_lemmas_splitting_and_counts(name, tmp_path):
    folder = SAVED.with_name("format-2")
    expected = json.loads((folder / "expected.json").read_text("utf-8"))
    text, expected = expected["text"], expected.get(name, expected["trigram"])
    if name == "pipeline":
        shutil.unpack_archive(folder / "pipeline.zip", tmp_path)
        nlp = spacy.load(tmp_path)
        assert " ".join(token.text for token in nlp(text)) == expected["words"]
        opened = nlp.get_pipe("hmm_tagger").hmm
    else:
        opened = HMM.load(folder / f"{name}.hmm")
    opened.save(tmp_path / "new.hmm")
    sentences = words_of(read_tagged(SAMPLE / "test.conllu"))
    for hmm in (opened, HMM.load(tmp_path / "new.hmm")):
        assert hmm.info().items() >= (expected["info"] | {"format": hmm.info()["format"]}).items()
        assert_behaves(hmm, expected["saved"])
        lemmas = [" ".join(hmm.lemmas(words)) for words in sentences]
        assert lemmas == [line.replace(" kin of", " kind of") for line in expected["lemmas"]]
        table = hmm.annotate(text)
        assert " ".join(table["word"]) == expected["words"]
        assert table["sentence"][-1] + 1 == expected["sentences"]
        updated = hmm.updated(read_tagged(SAMPLE / "dev.conllu"))
        assert updated.info().items() >= expected["updated"].items()
