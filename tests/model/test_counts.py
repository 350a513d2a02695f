"""A model is no copy of its corpus. Its counts lie in a file of their own."""

import copy
import pickle
import stat
from pathlib import Path

import pytest
import spacy
from helpers import ROOT, SAMPLE

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.storage.envelope import COUNTS, unpack_file

MORE = [[("Zebras", "NNS"), ("graze", "VBP")]]


@pytest.mark.parametrize("saved", [None, "format-1", "format-2"])
def test_what_is_handed_on_holds_no_counts(cli, sample_model, saved):
    path = ROOT / "tests" / "saved" / saved / "trigram.hmm" if saved else sample_model
    hmm, nlp = HMM.load(path), spacy.blank("en")
    nlp.add_pipe("hmm_tagger", config={"model": str(path)})
    pickled = pickle.dumps(nlp)
    hmm.save("a.hmm"), nlp.to_disk("named"), hmm.to_spacy().to_disk("whole")
    counts = unpack_file(Path("a.hmm.counts").read_bytes(), COUNTS)["counts"]
    files = [p for p in Path().rglob("*") if p.is_file() and p.suffix != ".counts"]
    handed = [
        hmm.to_bytes(),
        pickle.dumps(hmm),
        nlp.to_bytes(),
        pickled,
        *map(Path.read_bytes, files),
    ]
    for name in {"previous", "token_windows"} & counts.keys():
        assert not any(counts[name][2] in content for content in handed)
    expected = hmm.updated(MORE).to_bytes()
    for found in (HMM.load("a.hmm"), nlp.get_pipe("hmm_tagger").hmm, copy.deepcopy(hmm)):
        assert found.updated(MORE).to_bytes() == expected


def test_missing_or_foreign_counts_are_named(cli, sample_model):
    Path("a.hmm").write_bytes(sample_model.read_bytes())
    for cause in ("No such file", "another model's"):
        hmm = HMM.load("a.hmm")
        for call in (
            lambda hmm=hmm: hmm.updated(MORE),
            lambda hmm=hmm: hmm.refined([["Go"]]),
            lambda: cli("train", SAMPLE / "dev.conllu", "--base", "a.hmm", "-o", "b.hmm"),
        ):
            with pytest.raises(
                ValueError, match=f"needs the model's counts .a.hmm.counts.*{cause}"
            ):
                call()
        HMM.train(MORE).save("c.hmm")
        Path("c.hmm.counts").replace("a.hmm.counts")
    with pytest.raises(ValueError, match="name the model beside it"):
        HMM.load("a.hmm.counts")


def test_counts_outlive_changes_to_their_file(cli, sample_model):
    HMM.load(sample_model).save("a.hmm")
    base = HMM.load("a.hmm")
    base.updated(MORE).save("a.hmm")
    assert base.updated(MORE).to_bytes() == Path("a.hmm").read_bytes()
    HMM.from_bytes(Path("a.hmm").read_bytes()).with_lexicon({"a": ["DT"]}).save("a.hmm")
    Path("link.hmm").symlink_to("a.hmm")
    assert HMM.load("link.hmm").updated(MORE).info()["tokens"] == base.info()["tokens"] + 4


def test_counts_are_as_private_as_their_model(cli):
    Path("a.hmm").touch(0o600)
    HMM.train(MORE).save("a.hmm")
    assert stat.S_IMODE(Path("a.hmm.counts").stat().st_mode) == 0o600


@pytest.mark.parametrize("name", ["a.hmm", "a.hmm.counts"])
def test_another_file_is_not_lost_under_a_model_or_its_counts(cli, name):
    Path(name).write_text("mine")
    with pytest.raises(ValueError, match=f"{name}: it would be lost"):
        HMM.train(MORE).save("a.hmm")
    assert list(Path().iterdir()) == [Path(name)]
