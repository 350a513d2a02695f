"""Our parts in a pipeline that trains other components, and the licence in a saved one."""

from pathlib import Path

import spacy
import srsly
from helpers import ROOT, SAMPLE
from spacy.cli.train import train
from spacy.tokens import DocBin
from spacy.training import Example

TEXT = "Mr. Lee left the U.S. in May, e.g. by sea."


def entity_examples(nlp):
    texts = [f"Ann{n} left. We saw Bob, too." for n in range(30)]
    return [
        Example.from_dict(nlp.make_doc(text), {"entities": [(0, text.index(" "), "P")]})
        for text in texts
    ]


def words(nlp):
    return [token.text for token in nlp.make_doc(TEXT)]


def test_a_fitted_tokeniser_stays(english):
    nlp = english.to_spacy()
    before, examples = words(nlp), entity_examples(nlp)
    nlp.add_pipe("ner")
    nlp.initialize(lambda: examples)
    assert words(nlp) == before and nlp(TEXT)[2].tag_ == "VBD"


def test_sourced_and_frozen_parts_stay_and_keep_their_licence(cli, english):
    english.to_spacy().to_disk("ours")
    docs = [example.reference for example in entity_examples(spacy.blank("en"))]
    DocBin(docs=docs).to_disk("ner.spacy")
    config = spacy.util.load_config(ROOT / "configs" / "default.cfg")
    config["components"] = {"hmm_tagger": {"source": "ours"}, "ner": {"factory": "ner"}}
    config["nlp"]["pipeline"] = ["hmm_tagger", "ner"]
    config["training"] |= {"frozen_components": ["hmm_tagger"], "score_weights": {}}
    config["corpora"] = dict.fromkeys(
        ("train", "dev"), {"@readers": "spacy.Corpus.v1", "path": "ner.spacy"}
    )
    config.to_disk("ner.cfg")
    train("ner.cfg", "trained")
    assert words(spacy.load("trained/model-last")) == words(english.to_spacy())
    assert "CC BY-SA 4.0" in srsly.read_json("trained/model-last/meta.json")["license"]


def test_the_bundled_models_licence_travels(cli, english):
    assert "CC BY-SA 4.0" in cli("info") and "CC BY-SA 4.0" in english.to_spacy().meta["license"]
    cli("train", SAMPLE / "dev.conllu", "--base", "english", "-o", "mine.hmm")
    for config in ({}, {"model": "mine.hmm"}):
        nlp = spacy.blank("en")
        nlp.add_pipe("hmm_tagger", config=config)
        nlp.meta["license"] = "MIT"
        nlp.to_disk("saved")
        spacy.load("saved").to_disk("again")
        licence = srsly.read_json("again/meta.json")["license"]
        assert licence.startswith("MIT; ") and licence.count("CC BY-SA 4.0") == 1
        assert "Bing Liu" in Path("again/hmm_tagger/LICENSE").read_text("utf-8")
    nlp = english.to_spacy()
    nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("Go"), {"tags": ["VB"]})])
    assert nlp.meta["license"] == ""
