import pickle

import pytest
import spacy
from helpers import python, toy_corpus
from spacy.matcher import Matcher
from spacy.tokens import Doc, DocBin
from spacy.training import Example

from spacy_hmm_tagger import HMM

TEXT = "They bank the light book."
ALL_EXTENSIONS = ["confidence", "alternatives", "unseen", "log_likelihood"]


def pipeline(lang="en", **config):
    nlp = spacy.blank(lang)
    nlp.add_pipe("hmm_tagger", config=config)
    return nlp


def labels(doc):
    return [(token.tag_, token.pos_, str(token.morph)) for token in doc]


def tags(doc):
    return [token.tag_ for token in doc if not token.is_space]


def examples(nlp, corpus):
    for sentence in corpus:
        words, tags, pos, morphs = map(list, zip(*sentence, strict=True))
        reference = Doc(nlp.vocab, words, tags=tags, pos=pos, morphs=morphs)
        yield Example(nlp.make_doc(reference.text), reference)


def test_it_needs_no_import_and_costs_other_users_nothing():
    code = (
        "import sys, spacy; nlp = spacy.blank('en'); assert 'numba' not in sys.modules;"
        "nlp.add_pipe('hmm_tagger'); print(nlp('The buses left.')[1].morph)"
    )
    assert python("-c", code).stdout.strip() == b"Number=Plur"


def test_pipe_call_and_core_agree(english):
    nlp, texts = pipeline(), [TEXT, "", "  \n", "Prices fell."] * 3
    assert [labels(doc) for doc in nlp.pipe(texts, batch_size=5)] == [
        labels(nlp(text)) for text in texts
    ]
    assert tags(nlp(TEXT)) == english.tag([token.text for token in nlp.make_doc(TEXT)])
    assert nlp.get_pipe("hmm_tagger").labels == english.tags


@pytest.mark.parametrize("space", ["  ", "\t", "\n", " \r\n\r\n "])
def test_whitespace_stays_out_of_the_chain(space):
    nlp = pipeline()
    doc = nlp(space + space.join(["They", "park", "here."]))
    assert tags(doc) == tags(nlp("They park here.")) == ["PRP", "VBP", "RB", "."]
    assert labels(doc)[0] == ("_SP", "SPACE", "")


def test_a_sentence_start_on_whitespace_passes_on(english):
    nlp, first, second = pipeline(extensions=["log_likelihood"]), ["I", "will"], ["book", "reviews"]
    doc = nlp(
        Doc(nlp.vocab, [*first, "\n", *second], sent_starts=[True, False, True, False, False])
    )
    assert doc._.hmm_log_likelihood == pytest.approx(
        english.log_likelihood(first) + english.log_likelihood(second)
    )


def test_a_doc_of_the_greatest_length():
    nlp = pipeline()
    doc = nlp(("We book a room and then we read the book . " * 30_000)[: nlp.max_length])
    assert tags(doc[220_000:220_002]) == ["PRP", "VBP"]


def test_another_language_never_gets_english_tags(tmp_path):
    pipeline("de").to_disk(tmp_path)
    for nlp in (pipeline("de"), spacy.load(tmp_path), pipeline(variant="textbook")):
        nlp.initialize()
        with pytest.raises(ValueError, match="hmm-tagger train"):
            nlp("Hallo")


def test_a_saved_pipeline_holds_its_model_and_lexicon(tmp_path):
    model, lexicon = tmp_path / "toy.hmm", tmp_path / "words.tsv"
    HMM.train(toy_corpus()).save(model)
    lexicon.write_text("dog\tV\n")
    nlp = pipeline("xx", model=str(model), lexicon=str(lexicon))
    model.unlink(), lexicon.unlink()
    nlp.to_disk(tmp_path / "saved")
    sourced = spacy.blank("xx")
    sourced.add_pipe("hmm_tagger", source=spacy.load(tmp_path / "saved"))
    copies = [spacy.load(tmp_path / "saved"), pickle.loads(pickle.dumps(nlp)), sourced]
    for copy in [*copies, pipeline("xx").from_bytes(nlp.to_bytes())]:
        assert labels(copy("a dog")) == [("D", "DET", ""), ("V", "VERB", "")]


def test_a_lexicon_of_awkward_words_survives_saving(tmp_path):
    words = ["U.S.", "a=b", "#tag", "C:", "$x", "New York", "[x]", "${y}", "7"]
    nlp = pipeline(lexicon={word: ["FW"] for word in words})
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    assert tags(loaded(Doc(loaded.vocab, words))) == ["FW"] * len(words)


def test_a_lexicon_that_no_config_can_hold_is_refused_on_saving(tmp_path):
    with pytest.raises(ValueError, match="put the lexicon in a file"):
        pipeline(lexicon={"a=b": ["FW"], "a=c": ["FW"]}).to_disk(tmp_path)


def test_settings_given_to_load_win(tmp_path, sample_model):
    pipeline(lexicon={"book": ["FW"]}).to_disk(tmp_path)

    def loaded(**settings):
        return spacy.load(tmp_path, config={"components": {"hmm_tagger": settings}})

    assert tags(loaded()("the book")) == ["DT", "FW"]
    assert tags(loaded(lexicon={"book": ["VB"]})("the book"))[1] == "VB"
    assert loaded(overwrite=True).get_pipe("hmm_tagger").overwrite
    other = loaded(model=str(sample_model), lexicon={"book": ["VB"]})
    assert other.get_pipe("hmm_tagger").labels == HMM.load(sample_model).tags


def test_initialize_fits_from_gold_tokens_and_keeps_nothing_bundled():
    nlp, corpus = pipeline(), [*toy_corpus(), [("can't-split", "N", "NOUN", "Number=Sing")]]
    nlp.initialize(lambda: examples(nlp, corpus))
    expected = HMM.train(corpus, lang="en").to_bytes()
    assert nlp.get_pipe("hmm_tagger").hmm.to_bytes() == expected
    nlp.initialize()
    assert nlp.get_pipe("hmm_tagger").hmm.to_bytes() == expected
    with pytest.raises(ValueError, match="no tag or pos"):
        nlp.initialize(lambda: [Example.from_dict(nlp.make_doc("No tags here"), {})])


def test_scores_come_from_predictions():
    nlp = pipeline()
    right = [
        ("The", "DT", "DET", "Definite=Def|PronType=Art"),
        ("dog", "NN", "NOUN", "Number=Sing"),
    ]
    scores = nlp.evaluate(
        list(examples(nlp, [right, [right[0], ("dog", "FW", "NOUN", "Foreign=Yes")]]))
    )
    assert (scores["tag_acc"], scores["pos_acc"], scores["morph_acc"]) == (0.75, 1.0, 0.75)


def test_rules_before_the_tagger():
    nlp = pipeline(lexicon={"can": ["MD"]})
    assert tags(nlp("They can fish."))[1:3] == ["MD", "VB"]
    ruler = nlp.add_pipe("attribute_ruler", first=True)
    ruler.add([[{"LOWER": "can"}]], {"TAG": "VBP"})
    ruler.add([[{"LOWER": "light"}]], {"POS": "ADV"})
    ruler.add([[{"LOWER": "old"}]], {"TAG": "MINE"})
    doc = nlp("They can fish.")
    assert (tags(doc)[1:3], doc[1].pos_, doc[1].morph.get("Tense")) == (
        ["VBP", "NN"],
        "VERB",
        ["Pres"],
    )
    assert labels(nlp("We saw the light."))[3][:2] == ("RB", "ADV")
    assert tags(nlp("The old dog")) == ["DT", "MINE", "NN"]
    nlp.get_pipe("hmm_tagger").overwrite = True
    assert tags(nlp("The old dog")) == ["DT", "JJ", "NN"]


def test_beside_the_lemmatizer_and_the_matcher():
    pytest.importorskip("spacy_lookups_data")
    nlp = pipeline()
    nlp.add_pipe("sentencizer", first=True)
    nlp.add_pipe("lemmatizer", config={"mode": "rule"})
    nlp.initialize()
    doc = nlp("The bus was late. Anna Smith saw two geese.")
    assert [doc[i].lemma_ for i in (1, 7, 9)] == ["bus", "see", "goose"]
    matcher = Matcher(nlp.vocab)
    matcher.add("NAME", [[{"POS": "PROPN"}, {"POS": "PROPN"}]])
    assert [span.text for span in matcher(doc, as_spans=True)] == ["Anna Smith"]


def test_in_place_of_the_tagger_of_en_core_web_sm():
    nlp = pytest.importorskip("en_core_web_sm").load()
    nlp.replace_pipe("tagger", "hmm_tagger")
    doc = nlp("The geese were booking flights.")
    assert [(t.tag_, t.lemma_) for t in doc[1:4]] == [
        ("NNS", "goose"),
        ("VBD", "be"),
        ("VBG", "book"),
    ]


def test_extensions_survive_processes_and_docbin(english):
    nlp, words = pipeline(extensions=ALL_EXTENSIONS), ["We", "zorbled", "light", "."]
    docs = list(nlp.pipe(["", "We  zorbled light."] * 3, n_process=2, batch_size=2))
    stored = DocBin(docs=docs, store_user_data=True).to_bytes()
    *_, doc = DocBin(store_user_data=True).from_bytes(stored).get_docs(nlp.vocab)
    tokens = [token for token in doc if not token.is_space]
    assert [token._.hmm_unseen for token in tokens] == [False, True, False, False]
    assert [token._.hmm_alternatives for token in tokens] == english.posteriors(words)
    assert all(token._.hmm_confidence == token._.hmm_alternatives[token.tag_] for token in tokens)
    assert doc._.hmm_log_likelihood == english.log_likelihood(words)
    assert pipeline()(TEXT).user_data == {}


def test_inside_a_memory_zone():
    nlp = pipeline("xx")
    nlp.get_pipe("hmm_tagger").hmm = HMM.train([[("up", "MYTAG")]])
    with nlp.memory_zone():
        assert tags(nlp("MYTAG")) == ["MYTAG"]  # here the tag's string is a transient word
    with nlp.memory_zone():
        assert tags(nlp("down")) == ["MYTAG"]
    assert tags(nlp("left")) == ["MYTAG"]


def test_pipe_loses_only_the_faulty_doc():
    nlp, failed = pipeline("xx"), []
    nlp.get_pipe("hmm_tagger").hmm = HMM.from_tables({"X": 1}, {}, {"X": {"a": 1}})
    nlp.set_error_handler(lambda name, component, docs, error: failed.extend(docs))
    assert [tags(doc) for doc in nlp.pipe(["a", "b", "a"])] == [["X"], ["X"]]
    assert [doc.text for doc in failed] == ["b"]


def test_empty_features_limit_nothing():
    nlp, words = pipeline(), ["They", "walked", "home"]
    assert labels(nlp(Doc(nlp.vocab, words, morphs=[""] * 3))) == labels(nlp(Doc(nlp.vocab, words)))


def test_a_loaded_lexicon_outlives_retraining(tmp_path):
    nlp = pipeline("xx", lexicon={"dog": ["V"]})
    nlp.initialize(lambda: examples(nlp, toy_corpus()))
    nlp.to_disk(tmp_path)
    loaded = spacy.load(tmp_path)
    loaded.initialize(lambda: examples(loaded, toy_corpus(seed=1)))
    assert tags(loaded("a dog")) == ["D", "V"]


def test_confidence_is_in_the_tag_that_the_token_has():
    nlp = pipeline(extensions=["confidence"])
    doc = nlp(Doc(nlp.vocab, ["the", "dog"], tags=["DT", "MINE"]))
    assert [token._.hmm_confidence for token in doc] == [1, 0]


def test_a_large_batch_tags_as_single_docs_do():
    nlp = pipeline()
    texts = [f"They  book room {n} for Zorb{n}ing.\n" for n in range(200)]
    assert list(map(labels, nlp.pipe(texts))) == [labels(nlp(text)) for text in texts]


def test_a_dollar_in_the_settings_survives_saving_again_and_again(tmp_path, sample_model):
    model = tmp_path / "US$ 1.hmm"
    model.write_bytes(sample_model.read_bytes())
    nlp = pipeline(model=str(model), lexicon={"dog": ["PRP$"], "her": ["PRP$", "PRP"]})
    model.unlink()
    for _ in range(3):
        nlp.to_disk(tmp_path / "saved")
        nlp = spacy.load(tmp_path / "saved")
        assert tags(nlp("her dog"))[1] == "PRP$"
    changed = {"components": {"hmm_tagger": {"lexicon": {"her": ["VB"]}}}}
    assert tags(spacy.load(tmp_path / "saved", config=changed)("her dog")) == ["VB", "PRP$"]


def test_a_tokenisers_tags_yield_to_the_model_and_a_users_rule_does_not():
    nlp = pipeline()

    def tagging_tokenizer(text):
        words = text.split()
        return Doc(nlp.vocab, words, tags=["名詞"] * len(words), pos=["X"] * len(words))

    expected = labels(nlp("They can fish"))
    nlp = pipeline()
    nlp.tokenizer = tagging_tokenizer
    assert labels(nlp("They can fish")) == expected
    nlp.add_pipe("attribute_ruler", first=True).add([[{"LOWER": "can"}]], {"TAG": "VBP"})
    _, can, fish = nlp("They can fish")
    assert (can.tag_, can.pos_, fish.pos_) == ("VBP", "VERB", "NOUN")
