"""An invented language, whose nouns show neither their gender nor their lemma in their spelling."""

import gzip
import lzma
import random

import pytest
import spacy
from helpers import write

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.errors import FormatError
from spacy_hmm_tagger.pipeline.reader import Corpus


def _nouns():
    rng = random.Random(0)
    stems = sorted({"".join(rng.choices("bdgklmnprst", k=3)) + "u" for _ in range(500)})
    rng.shuffle(stems)
    genders = [("Masc", "m", "o"), ("Fem", "f", "a")]
    return [
        (stem + "s", stem + ending, *rest)
        for stem in stems
        for *rest, ending in [rng.choice(genders)]
    ]


NOUNS = _nouns()
SEEN, UNSEEN = NOUNS[:300], NOUNS[300:]
TABLE = "".join(f"{word}\t{lemma}\tN;{tag};pl\n" for word, lemma, _, tag in NOUNS)


def treebank(name, nouns, lemma_of=str):
    rows = "1\tvidi\tvidi\tVERB\t_\t_\t_\t_\t_\t_\n2\t{}\t{}\tNOUN\t_\tGender={}\t_\t_\t_\t_\n\n"
    return write(name, "".join(rows.format(w, lemma_of(x), gender) for w, x, gender, _ in nouns))


def right(hmm, change=str):
    """The shares of the unseen nouns that get their gender, and their lemma."""
    sentences = [["vidi", change(word)] for word, *_ in UNSEEN]
    genders = [
        hmm.label(s)[1].morph == f"Gender={n[2]}" for s, n in zip(sentences, UNSEEN, strict=True)
    ]
    lemmas = [hmm.lemmas(s)[1] == n[1] for s, n in zip(sentences, UNSEEN, strict=True)]
    return sum(genders) / len(UNSEEN), sum(lemmas) / len(UNSEEN)


@pytest.fixture
def corpus(cli):
    return treebank("a.conllu", SEEN)


def test_unseen_words_get_labels_and_lemmas(corpus):
    assert max(right(HMM.train(corpus))) < 0.7
    hmm = HMM.train(corpus, dictionary=write("d.tsv", TABLE))
    assert right(hmm) == right(HMM.from_bytes(hmm.to_bytes())) == (1, 1)
    assert hmm.info()["dictionary"] == len(NOUNS)


def test_a_word_is_found_without_its_accents(corpus):
    accented = "".join(line.replace("u", "ü") for line in TABLE.splitlines(True)[len(SEEN) :])
    table = "".join(TABLE.splitlines(True)[: len(SEEN)]) + accented
    assert right(HMM.train(corpus, dictionary=write("d.tsv", table))) == (1, 1)


LAYOUTS = {
    "shuffled": ("".join(sorted(TABLE.splitlines(True) * 2)), None),
    "as Excel saves it": ("\ufeffword\tlemma\ttag\r\n" + TABLE.replace("\n", "\t\r\n"), None),
    "a header": (
        "form\tpos\tlemma\n" + "".join(f"{w}\tN;{t};pl\t{x}\n" for w, x, _, t in NOUNS),
        None,
    ),
    "columns of tags": (TABLE.replace(";", "\t"), None),
    "UniMorph": ("".join(f"{x}\t{w}\tN;{t};pl\n\n" for w, x, _, t in NOUNS), "lemma,word,tag"),
    "TreeTagger": ("".join(f"{w}\tN:{t}:pl {x}\n" for w, x, _, t in NOUNS), None),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_each_layout_gives_the_same_model(corpus, layout):
    content, columns = LAYOUTS[layout]
    found = HMM.train(corpus, dictionary=write("e.tsv", content), dictionary_columns=columns)
    assert found.to_bytes() == HMM.train(corpus, dictionary=write("d.tsv", TABLE)).to_bytes()


def test_opencorporas_paradigms(corpus):
    blocks = (
        f"{i}\n{x.upper()}\tN,{t} sg\n{w.upper()}\tN,{t} pl\n\n"
        for i, (w, x, _, t) in enumerate(NOUNS)
    )
    assert right(HMM.train(corpus, dictionary=write("d.txt", "".join(blocks)))) == (1, 1)


def test_lemmas_alone_leave_the_tags_as_they_were(corpus):
    table = "".join(f"{word}\t{lemma}\n" for word, lemma, *_ in NOUNS)
    found = right(HMM.train(corpus, dictionary=write("d.tsv", table)))
    assert found == (right(HMM.train(corpus))[0], 1)


def test_another_language_changes_nothing(corpus):
    table = "".join(f"x{line}" for line in TABLE.splitlines(True))
    assert right(HMM.train(corpus, dictionary=write("d.tsv", table))) == right(HMM.train(corpus))


def test_the_corpuss_own_words_change_nothing(corpus):
    table = "".join(TABLE.splitlines(True)[: len(SEEN)])
    assert right(HMM.train(corpus, dictionary=write("d.tsv", table))) == right(HMM.train(corpus))


def test_other_conventions_for_lemmas_are_not_taken(cli):
    corpus = treebank("a.conllu", SEEN, lambda lemma: lemma[:-1])
    hmm = HMM.train(corpus, dictionary=write("d.tsv", TABLE))
    assert all(hmm.lemmas(["vidi", word])[1] == word[:-1] for word, *_ in UNSEEN)


def test_every_way_of_training_gives_one_model(cli):
    first, second = treebank("b.conllu", SEEN[:100]), treebank("c.conllu", SEEN[100:])
    expected = HMM.train([first, second], dictionary=write("d.tsv", TABLE)).to_bytes()
    packed = (
        write("d.gz", gzip.compress(TABLE.encode())),
        write("d.xz", lzma.compress(TABLE.encode())),
    )
    cli("train", first, second, "--dictionary", packed[0], "--jobs", "2", "-o", "jobs.hmm")
    cli("train", first, "--dictionary", packed[1], "-o", "half.hmm")
    cli("train", second, "--base", "half.hmm", "-o", "updated.hmm")
    cli("train", first, second, "-o", "plain.hmm")
    cli("train", "--base", "plain.hmm", "--dictionary", "d.tsv", "-o", "added.hmm")
    for name in ("jobs", "updated", "added"):
        assert HMM.load(f"{name}.hmm").to_bytes() == expected
    assert HMM.load("half.hmm").updated(second).to_bytes() == expected
    assert right(HMM.load("jobs.hmm").refined([["vidi", "xyzus"]])) == (1, 1)


def test_the_components_setting(corpus, tmp_path):
    nlp = spacy.blank("xx")
    nlp.add_pipe("hmm_tagger", config={"dictionary": str(write("d.tsv", TABLE))})
    nlp.initialize(lambda: Corpus(corpus, None, "utf-8", False, None)(nlp))
    nlp.to_disk("saved")
    (tmp_path / "d.tsv").unlink()
    assert right(spacy.load("saved").get_pipe("hmm_tagger").hmm) == (1, 1)


@pytest.mark.parametrize(
    "content, message",
    [
        ("a\tb\tN\n\nlonely\n", "d.tsv, line 3: .* needs a word and a lemma"),
        ("a\tN b\nc\tN d\ne\tN\n", "d.tsv, line 3: .* a tag and a lemma"),
        ("a,b,N\n", "d.tsv, line 1: .* with a tab between"),
        ("\n", "d.tsv: it lists no words"),
    ],
)
def test_a_malformed_file(corpus, content, message):
    with pytest.raises(FormatError, match=message):
        HMM.train(corpus, dictionary=write("d.tsv", content))


def test_wrong_settings(corpus):
    with pytest.raises(ValueError, match="one word, one lemma"):
        HMM.train(corpus, dictionary=write("d.tsv", TABLE), dictionary_columns="word,tag")
    with pytest.raises(ValueError, match="textbook takes no dictionary"):
        HMM.train(corpus, "textbook", dictionary="d.tsv")
