"""Corpora with other columns and separators."""

import subprocess
import sys

import official
import pytest
from helpers import SAMPLE, batches, command, conllu, read, write

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.data.batch import DOCUMENT, SENTENCE

EXPECTED = [[("Dogs", "NNS"), ("bark", "VBP")], [("Go", "VB")]]
CONLL_X = "{}\t{}\t{}\t{}\t{}\t_\t0\tROOT\t_\t_\n"
LAYOUTS = [
    (
        "a.csv",
        "Sentence #,Word,POS,Tag\nSentence: 1,Dogs,NNS,B-ani\n,bark,VBP,O\nSentence: 2,Go,VB,O\n",
    ),
    ("a.csv", "doc_id,sentence_id,word,tag\n1,1,Dogs,NNS\n1,1,bark,VBP\n2,1,Go,VB\n"),
    ("a.tsv", "tag\tword\nNNS\tDogs\nVBP\tbark\n\nVB\tGo\n"),
    ("a.tsv", "sentence\tword\ttag\n1\tDogs\tNNS\n1\tbark\tVBP\n2\tGo\tVB\n"),
    ("a.tsv", "My corpus\n# Exported today\nword\ttag\nDogs\tNNS\nbark\tVBP\n\nGo\tVB\n"),
    ("a.csv", "My corpus, 2020\nword,tag\nDogs,NNS\nbark,VBP\n\nGo,VB\n"),
    ("a.tsv", "word,tag\nDogs,NNS\nbark,VBP\n\nGo,VB\n"),
    ("a.tsv", "Dogs;NNS\nbark;VBP\n\nGo;VB\n"),
    ("a.conll", "-DOCSTART- -X- O\n\nDogs NNS B-NP\nbark VBP B-VP\n\nGo VB B-VP\n"),
    (
        "a.conll",
        CONLL_X.format(1, "Dogs", "dog", "N", "NNS")
        + CONLL_X.format(2, "bark", "bark", "V", "VBP")
        + "\n"
        + CONLL_X.format(1, "Go", "go", "V", "VB"),
    ),
    ("a.conllu", "# global.columns = ID XPOS FORM\n1\tNNS\tDogs\n2\tVBP\tbark\n\n1\tVB\tGo\n"),
    ("a.tsv", "# sent_id = 1\nDogs\tNNS\nbark\tVBP\n\n# sent_id = 2\nGo\tVB\n"),
    ("a.csv", "file,sent,word,tag\na,1,Dogs,NNS\na,1,bark,VBP\nb,1,Go,VB\n"),
    ("a.csv", "doc,paragraph,sent,word,tag\n1,1,1,Dogs,NNS\n1,1,1,bark,VBP\n1,2,1,Go,VB\n"),
    ("a.pos", "Dogs_NNS bark_VBP\nGo_VB\n"),
    ("a.pos", "======\n\n[ Dogs/NNS ]\nbark/VBP\n\n======\n\nGo/VB\n"),
]


@pytest.mark.parametrize("name, content", LAYOUTS)
def test_layouts(cli, name, content):
    assert read(write(name, content), "tag", tagged=True) == EXPECTED
    assert set(HMM.train(name).tags) == {"NNS", "VBP", "VB"}


def test_lemmas_are_not_taken_for_tags(cli, refused):
    write("a.tsv", "Dogs\tdog\tNNS\nbark\tbark\tVBP\n\nGo\tgo\tVB\n")
    assert "--from-columns" in refused("train", "a.tsv", "-o", "a.hmm")
    cli("train", "a.tsv", "--from-columns", "word,lemma,tag", "-o", "a.hmm")
    assert HMM.load("a.hmm").lemmas(["Dogs"]) == ["dog"]


def test_conllu_plus_keeps_its_other_columns(cli):
    header = "# global.columns = ID FORM HEAD DEPREL UPOS\n"
    tagged = cli("tag", write("a.conllu", header + "1\tWe\t2\tnsubj\t_\n2\tran\t0\troot\t_\n\n"))
    assert tagged == header + "1\tWe\t2\tnsubj\tPRON\n2\tran\t0\troot\tVERB\n\n"


def test_a_stray_xpos_is_left_out(cli):
    write("a.conllu", conllu("le/DET/_ chat/NOUN/_") * 2000 + conllu("le/DET/Z chat/NOUN/_"))
    result = command("train", "a.conllu", "-o", "a.hmm")
    assert b"not learnt" in result.stderr and HMM.load("a.hmm").tags == ("DET", "NOUN")


def test_utf_16_is_suggested(refused):
    assert "--encoding utf-16" in refused("tag", write("a.tsv", "Dogs\tNNS\n".encode("utf-16")))


def test_penn_escapes_have_the_tags_of_their_brackets(english):
    for escapes, brackets in [
        ("-LRB- -RRB-", "( )"),
        ("-LSB- -RSB-", "[ ]"),
        ("-LCB- -RCB-", "{ }"),
    ]:
        escaped, plain = ("See {} this {} .".format(*pair.split()) for pair in (escapes, brackets))
        assert english.tag(escaped.split()) == english.tag(plain.split())


def test_the_columns_to_write_can_be_chosen(cli):
    tagged = cli("tag", "--to-columns", "word,pos,lemma", stdin="We flew")
    assert tagged == "We\tPRON\twe\nflew\tVERB\tfly\n\n"


@pytest.mark.parametrize("name", ["b.tsv", "b.csv"])
def test_a_first_word_that_looks_like_a_header(cli, name):
    cli("convert", write("a.pos", "word/POS is/VBZ\n"), name)
    assert read(name, "tag") == [[("word", "POS"), ("is", "VBZ")]]


def test_our_conllu_passes_the_official_validator(cli):
    write("a.txt", "We don’t know,  I'd say. Go (now)!\n\nIt's Ann's\u200b café")
    cli("tag", "a.txt", "-o", "a.spacy"), cli("tag", "a.txt", "-o", "a.tsv")
    cli("convert", SAMPLE / "dev.conllu", "b.spacy")
    written = [
        cli("tag", name, "--to", "conllu") for name in ("a.txt", "a.tsv", "a.spacy", "b.spacy")
    ]
    written += [cli("convert", "a.spacy", "-", "--to", "conllu")]
    written += [cli("tag", "a.txt", "--to", "conllu", "--confidence", "--alternatives")]
    for text in written:
        write("out.conllu", official.with_trees(text))
        script = "import sys; from udtools.cli import main; sys.exit(main())"
        arguments = ["--lang", "en", "--level", "2", "out.conllu"]
        result = subprocess.run([sys.executable, "-c", script, *arguments], capture_output=True)
        assert b"PASSED" in result.stderr, result.stderr.decode()


@pytest.mark.parametrize("name, row", [("a.tsv", "{}\tNN\n"), ("a.conll", "{} NN B-NP\n")])
@pytest.mark.parametrize("word", ["#metoo", "#1", "#"])
def test_a_hashtag_is_no_comment(cli, name, row, word):
    assert read(write(name, row.format(word) * 2), "tag") == [[(word, "NN")] * 2]


def test_conll_x_keeps_its_tree(cli):
    write("a.conll", CONLL_X.format(1, "Go", "go", "V", "VB"))
    assert "1\tGo\tgo\t_\tVB\t_\t0\tROOT\t" in cli("convert", "a.conll", "-", "--to", "conllu")


def test_a_column_called_text(cli, refused):
    write("a.tsv", "id\ttext\n1\tWe left\n")
    assert cli("tag", "a.tsv", "--text-column", "text") == "We\tPRP\nleft\tVBD\n\n"
    assert "--from-columns" in refused("tag", write("a.csv", "text,lemma,tag\nWe,we,PRP\n"))


@pytest.mark.parametrize(
    "table", ["name\tage\nann\t31\nbob\t4.5\n", "a\tun\ni\tje\nhe\til\nis\test\n"]
)
def test_a_table_that_is_no_corpus_is_not_replaced(refused, table):
    assert "--force" in refused("tag", write("s.txt", "We go."), "-o", write("mine.tsv", table))


@pytest.mark.parametrize(
    "words",
    [
        "1,000 2,500",
        "cat dog form,tag bird fish",
        "cat dog form,tag",
        "&amp; &lt;",
        "text a",
        "The old form,tag 1,000",
        "The id,text 1,000",
    ],
)
def test_a_list_of_words_is_those_words(cli, words):
    assert read(write("a.tsv", words.replace(" ", "\n"))) == [[(word,) for word in words.split()]]


def test_only_whole_notes_and_comments_count(cli):
    row = "{}\t{}" + "\t_" * 7 + "\t{}\n"
    notes = ["CorrectSpaceAfter=No", "A=b|SpaceAfter=No", "SpaceAfter=Not", "_"]
    sentence = "".join(row.format(n, "abcd"[n - 1], note) for n, note in enumerate(notes, 1))
    (batch,) = batches(write("a.conllu", f"{sentence}\n# newparse\n{sentence}\n"))
    assert batch.spaces.tolist() == [True, False, True, True] * 2
    assert batch.openings.tolist() == [DOCUMENT, SENTENCE]
