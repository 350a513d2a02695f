"""Noun chunks: from trees, through the chunker, to each interface."""

import json
import pickle

import pytest
import spacy
from helpers import SAMPLE, batches, write
from spacy.tokens import Doc, DocBin

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.chunk.chunker import chunk_spans
from spacy_hmm_tagger.chunk.trees import chunks_of_trees

TEXT = "The old ferry carries steel pipes to  New York. It is late."
CHUNKS = ["The old ferry", "steel pipes", "New York", "It"]
TREES = {
    "The/DET/4/det very/ADV/3/advmod old/ADJ/4/amod ferry/NOUN/5/nsubj sank/VERB/0/root": [
        "The very old ferry"
    ],
    "Ann/PROPN/4/nmod:poss Lee/PROPN/1/flat:name 's/PART/1/case dog/NOUN/0/root of/ADP/6/case "
    "wood/NOUN/4/nmod": ["Ann Lee 's dog", "wood"],
    "to/ADP/2/case Ann/PROPN/0/root Lee/PROPN/2/flat and/CCONJ/5/cc me/PRON/2/conj": [
        "Ann Lee",
        "me",
    ],
    "a/DET/4/det year/NOUN/3/obl old/ADJ/4/amod car/NOUN/0/root": ["a year old car"],
}


def rows(tree):
    words = (word.split("/") for word in tree.split())
    lines = (f"{i}\t{w}\t_\t{p}\t_\t_\t{h}\t{r}\t_\t_\n" for i, (w, p, h, r) in enumerate(words, 1))
    return "".join(lines) + "\n"


def texts_of(doc):
    return [span.text for span in doc.noun_chunks]


@pytest.mark.parametrize("tree", TREES)
def test_the_chunks_of_a_tree(cli, tree):
    (batch,) = batches(write("a.conllu", rows(tree)))
    spans = zip(*chunk_spans(chunks_of_trees(batch)[0]), strict=True)
    assert [" ".join(batch.words.tolist()[a:b]) for a, b in spans] == TREES[tree]


def test_a_cycle_or_a_missing_head_does_no_harm(cli):
    broken = rows("a/DET/2/det b/NOUN/1/amod") + rows("a/DET/9/det b/NOUN/_/_")
    (batch,) = batches(write("a.conllu", broken))
    assert chunks_of_trees(batch)[1].tolist() == [True, True, False, False]


def test_a_corpus_with_trees_teaches_chunks_as_counts(cli):
    parts = [write(f"{i}.conllu", rows(tree) * 20) for i, tree in enumerate(TREES)]
    whole = HMM.train(parts)
    assert HMM.train(parts[:2]).updated(parts[2:]).to_bytes() == whole.to_bytes()
    whole.save("a.hmm")
    scores = json.loads(cli("evaluate", *parts, "-m", "a.hmm", "--json"))["noun_chunks"]
    assert scores == {"precision": 1, "recall": 1, "f1": 1}
    wrong = write("b.conllu", rows("a/DET/0/root year/NOUN/1/obl old/ADJ/1/x car/NOUN/1/obl"))
    assert json.loads(cli("evaluate", wrong, "-m", "a.hmm", "--json"))["noun_chunks"]["f1"] == 0


def test_as_a_column(english, cli):
    expected = [0, 0, 0, -1, 1, 1, -1, 2, 2, -1, 3, -1, -1, -1]
    table = english.annotate([TEXT, None, TEXT], extras=["noun_chunk"])
    assert table["noun_chunk"] == expected * 2
    output = cli("tag", write("a.txt", TEXT), "--to", "csv", "--to-columns", "word,noun_chunk")
    assert [int(line.split(",")[1]) for line in output.splitlines()[1:]] == expected


def test_a_long_text_numbers_its_chunks_through(english):
    numbers = english.annotate(f"{TEXT}\n\n" * 9000, extras=["noun_chunk"])["noun_chunk"]
    assert list(dict.fromkeys(n for n in numbers if n >= 0)) == list(range(4 * 9000))


def test_in_docs_however_they_came(english, tmp_path):
    nlp = english.to_spacy()
    nlp.to_disk(tmp_path)
    loaded, doc = spacy.load(tmp_path), nlp(TEXT)
    assert len(pickled := pickle.dumps(doc)) < 1_000_000
    docs = [
        doc,
        loaded(TEXT),
        pickle.loads(pickled),
        pickle.loads(pickle.dumps(nlp))(TEXT),
        *nlp.pipe([TEXT] * 2, n_process=2),
        *DocBin(docs=[doc]).get_docs(spacy.load(tmp_path).vocab),
    ]
    assert [texts_of(own) for own in docs] == [CHUNKS] * len(docs)
    assert texts_of(list(doc.sents)[1]) == ["It"] and texts_of(nlp("")) == []
    other = spacy.blank("xx")
    other.add_pipe("hmm_tagger", source=loaded)
    assert texts_of(other(TEXT)) == CHUNKS


def test_a_parse_keeps_spacys_own_chunks(english):
    nlp = english.to_spacy()
    doc = Doc(nlp.vocab, ["The", "ferry", "sank"], heads=[2, 2, 2], deps=["dep", "nsubj", "ROOT"])
    assert texts_of(nlp(doc)) == ["ferry"]


def test_a_model_without_chunks_says_how_to_get_them():
    hmm = HMM.train(SAMPLE / "train.conllu")
    with pytest.raises(ValueError, match="corpus with trees"):
        texts_of(hmm.to_spacy()(TEXT))
    with pytest.raises(ValueError, match="corpus with trees"):
        hmm.annotate(TEXT, extras=["noun_chunk"])
