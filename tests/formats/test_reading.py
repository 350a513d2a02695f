import gzip
import re

import pytest
from helpers import conllu, read, words_of

from spacy_hmm_tagger.errors import FormatError
from spacy_hmm_tagger.formats import streams

EXPECTED = [(["Café", "1/2"], ["NN", "CD"]), (["go"], ["VB"])]
CLEAN = {
    "a.conllu": conllu("Café/NOUN/NN half/NUM/CD", "go/VERB/VB").replace("half", "1/2"),
    "a.tsv": "Café\tNN\n1/2\tCD\n\ngo\tVB\n",
    "a.csv": "sentence,word,tag\n1,Café,NN\n1,1/2,CD\n2,go,VB\n",
    "a.pos": "Café/NN 1/2/CD\ngo/VB\n",
    "a.jsonl": '{"words": ["Café", "1/2"], "tags": ["NN", "CD"]}\n'
    '{"words": ["go"], "tags": ["VB"]}\n',
}
SAVED_AS = {
    "clean": lambda text: text,
    "bom": lambda text: "\ufeff" + text,
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "more blank lines": lambda text: "\n\n" + text.replace("\n\n", "\n\n\n\n") + "\n\n",
    "spaces on blank lines": lambda text: text.replace("\n\n", "\n  \n") + " \n",
    "no final newline": lambda text: text.rstrip("\n"),
    "trailing tabs": lambda text: text.replace("\n", "\t\n"),
}


def columns(path, **options):
    sentences = read(path, "tag", tagged=True, **options)
    return [tuple(map(list, zip(*sentence, strict=True))) for sentence in sentences]


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return save


@pytest.mark.parametrize("piece", [3, streams.CHUNK_BYTES])
@pytest.mark.parametrize("way", SAVED_AS)
@pytest.mark.parametrize("name", CLEAN)
def test_files_as_people_save_them(saved, monkeypatch, name, way, piece):
    monkeypatch.setattr(streams, "CHUNK_BYTES", piece)
    assert columns(saved(name, SAVED_AS[way](CLEAN[name]))) == EXPECTED


@pytest.mark.parametrize(
    "name, content",
    [
        ("A.TSV", "Word\tPOS\n" + CLEAN["a.tsv"]),
        ("a.tt", "Café\tNN\tcafé\n1/2\tCD\t@card@\n\ngo\tVB\tgo\n"),
        ("a.vrt", '<text id="1">\n<s>\nCafé\tNN\n1/2\tCD\n</s>\n<s>\ngo\tVB\n</s>\n</text>\n'),
        ("a.tsv", '"Café"\t"NN"\n"1/2"\t"CD"\n\t\n"go"\t"VB"\n'),
        ("a.csv", "My corpus\n\nTag;Word;Sentence #\nNN;Café;s1\nCD;1/2;\n;;\nVB;go;s2\n"),
        (
            "a.conllu",
            "ID\tFORM\tLEMMA\tUPOS\tXPOS\tFEATS\tHEAD\tDEPREL\tDEPS\tMISC\n# alone\n\n"
            + CLEAN["a.conllu"],
        ),
        ("a.tsv.GZ", gzip.compress(CLEAN["a.tsv"].encode(), mtime=0)),
    ],
)
def test_dialects(saved, name, content):
    assert columns(saved(name, content)) == EXPECTED


@pytest.mark.parametrize("encoding", ["latin-1", "utf-16"])
def test_another_encoding_must_be_named(saved, encoding):
    path = saved("a.tsv", CLEAN["a.tsv"].encode(encoding))
    assert columns(path, encoding=encoding) == EXPECTED
    with pytest.raises(FormatError, match="a.tsv, line 1: .*--encoding"):
        columns(path)


def test_a_folder_is_its_corpus_files(saved, tmp_path):
    for name in ("b.pos", "LICENSE.txt", ".hidden.pos", "notes.md"):
        saved(name, "last/JJ\n")
    saved("a.tsv", CLEAN["a.tsv"])
    assert columns(tmp_path) == [*EXPECTED, (["last"], ["JJ"])]


@pytest.mark.parametrize("piece", [3, streams.CHUNK_BYTES])
@pytest.mark.parametrize(
    "name, content, message",
    [
        (
            "a.conllu",
            conllu("a/X/X") + "1\tb\t_\tX\n",
            "line 3: CoNLL-U has 10 columns between tabs, and this row has 4",
        ),
        (
            "a.conllu",
            conllu("a/X/X").strip() + "\n" + conllu("b/X/X"),
            "line 2: a sentence starts here",
        ),
        ("a.tsv", "a\tX\n\nb X\n", "line 3: 'b X' has no tab"),
        ("a.tsv", "a\tX\n\tX\n", "line 2: the word before the tab is missing"),
        ("a.pos", "a/X\nb/X c\n", "line 2: 'c' is not of the form word/TAG"),
        ("a.csv", "a,X,1\n", "line 1: no header"),
        ("a.csv", "word,tag,sentence\na,X,1\n,,X,1\n", "line 3: the row does not fit"),
        ("a.csv", 'word,tag,sentence\n",X,1\nb,X,1\n",X,1\n', "line 2: the row does not fit"),
        ("a.jsonl", '\n{"words": ["a"], "tags": []}\n', 'line 2: there are 1 words, but 0 "tags"'),
        ("a.jsonl", "[1,\n", "line 1: not JSON"),
        ("a.tsv", b"a\tX\n\n\xff\tX\n", "line 3: this is not utf-8"),
        ("a.tsv.gz", gzip.compress(b"a\tX\n", mtime=0)[:-4], "not a whole gzip file"),
        ("a.spacy", "text", "not a DocBin"),
        ("a.txt", "text", "tags are needed"),
        ("a.xyz", "text", "'.xyz' names no format"),
    ],
)
def test_bad_input_names_the_file_the_line_and_the_cause(
    saved, monkeypatch, name, content, message, piece
):
    monkeypatch.setattr(streams, "CHUNK_BYTES", piece)
    with pytest.raises(FormatError, match=f"{name}.*{re.escape(message)}"):
        columns(saved(name, content))


def test_raw_text_is_split_at_sentences_and_blank_lines(cli, saved):
    path = saved("a.txt", "\ufeffA title\r\n \r\nThey  park\there.\nWe don't\nmind.")
    cli("convert", path, "a.tsv", "--lang", "en")
    assert words_of(read("a.tsv")) == [
        ["A", "title"],
        ["They", "park", "here", "."],
        ["We", "do", "n't", "mind", "."],
    ]
