"""Tables of texts in, and tables of words out."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import batches, write

TEXTS = ["The geese left. We don’t mind.", None, "", "Été 👍"]
ROWS = [
    (0, 0, "The", 0, 3),
    (0, 0, "geese", 4, 9),
    (0, 0, "left", 10, 14),
    (0, 0, ".", 14, 15),
    (0, 1, "We", 16, 18),
    (0, 1, "do", 19, 21),
    (0, 1, "n’t", 21, 24),
    (0, 1, "mind", 25, 29),
    (0, 1, ".", 29, 30),
    (3, 0, "Été", 0, 3),
    (3, 0, "👍", 4, 5),
]
COLUMNS = ["doc", "sentence", "word", "lemma", "tag", "pos", "morph", "start", "end"]


def rows_of(table):
    return list(zip(*(table[n] for n in ("doc", "sentence", "word", "start", "end")), strict=True))


def test_annotate_has_a_row_for_each_word(english):
    table = english.annotate(iter(TEXTS))
    assert rows_of(table) == ROWS and table.columns == COLUMNS
    frame, arrow = table.to_pandas(), table.to_arrow()
    assert frame.to_dict("list") == arrow.to_pydict() == {name: table[name] for name in COLUMNS}
    assert frame["lemma"].dtype == "category" and pa.types.is_dictionary(arrow["lemma"].type)


def test_many_texts_and_threads_change_nothing(english):
    table = english.annotate(pd.Series(TEXTS * 9000), jobs=2)
    assert rows_of(table) == [(doc + 4 * n, *rest) for n in range(9000) for doc, *rest in ROWS]


def test_offsets_run_through_a_long_text(english):
    text = "Café au lait 👍 isn't bad.\n\n" * 30_000
    table = english.annotate(["Go.", text])
    assert table["sentence"][-1] == 29_999
    assert [text[row[3] : row[4]] for row in rows_of(table)[2:]] == table["word"][2:]


def test_no_texts_give_an_empty_table(english):
    assert list(english.annotate([]).to_pandas().columns) == COLUMNS
    assert english.annotate(None).to_arrow().num_rows == 0


@pytest.mark.parametrize("package, extra", [("pandas", "pandas"), ("pyarrow", "arrow")])
def test_a_missing_package_names_its_extra(english, monkeypatch, package, extra):
    table = english.annotate("Go.")
    monkeypatch.setitem(sys.modules, package, None)
    with pytest.raises(ImportError, match=rf"\[{extra}\]"):
        getattr(table, f"to_{extra}")()


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
def test_tag_reads_a_column_of_texts(cli, english, name):
    frame = pd.DataFrame({"id": range(4), "body": TEXTS})
    frame.to_csv("a.csv", index=False), frame.to_parquet("a.parquet")
    frame.to_json("a.jsonl", orient="records", lines=True)
    cli("tag", name, "--text-column", "body", "-o", "out.parquet")
    table = english.annotate(TEXTS)
    assert pq.read_table("out.parquet").to_pydict() == {name: table[name] for name in COLUMNS}


def test_a_missing_column_is_named(refused):
    pd.DataFrame({"body": ["Go."]}).to_parquet("a.parquet")
    for name in ("a.parquet", write("a.csv", "body\nGo.\n"), write("a.jsonl", '{"body": "Go."}')):
        assert "--text-column" in refused("tag", name)


def test_jsonl_keeps_its_keys_and_shows_sentence_ends(cli):
    line = json.loads(cli("tag", write("a.jsonl", json.dumps({"id": 7, "text": TEXTS[0]}))))
    assert (line["id"], line["sentence_ends"], line["lemmas"][1]) == (7, [4, 9], "goose")


def test_no_cell_of_a_csv_is_a_formula(cli):
    words = ["=1+1", "+a", "-2+3", "@x", "'=b", "'-", "a,b", '"', "word"]
    cli("tag", write("a.tok", " ".join(words)), "--to-columns", "sentence,word,tag", "-o", "a.csv")
    assert not any(cell[0] in "=+-@" for cell in pd.read_csv("a.csv")["word"])
    assert json.loads(cli("convert", "a.csv", "-", "--to", "jsonl"))["words"] == words


def test_what_cannot_be_a_formula_stays_as_it_is(cli):
    words = ["-", "+1", "@", "=", "-2.5", "word"]
    cli("tag", write("a.tok", " ".join(words)), "--to-columns", "sentence,word,tag", "-o", "a.csv")
    assert list(pd.read_csv("a.csv")["word"]) == words
    assert json.loads(cli("convert", "a.csv", "-", "--to", "jsonl"))["words"] == words


@pytest.mark.parametrize("ending, read", [("csv", pd.read_csv), ("parquet", pd.read_parquet)])
def test_a_folders_table_names_each_file(cli, ending, read):
    write("in/a.txt", "Geese left"), write("in/b.txt", "Mice")
    cli("tag", "in", "--to-columns", "file,lemma", "-o", f"all.{ending}")
    rows = [["in/a.txt", "goose"], ["in/a.txt", "leave"], ["in/b.txt", "mouse"]]
    assert read(f"all.{ending}").to_numpy().tolist() == rows


@pytest.mark.parametrize("name", ["a.tsv", "a.csv"])
def test_columns_need_no_word(cli, name):
    cli("tag", write("a.txt", "Geese left"), "-o", name)
    output = cli("tag", name, "--to-columns", "lemma").split()
    assert [cell for cell in output if cell != "lemma"] == ["goose", "leave"]


@pytest.mark.parametrize("name", ["a.csv", "a.tsv", "a.parquet", "a.jsonl"])
@pytest.mark.parametrize("heading, cells", [("tokens", [3, 2]), ("words", [3, 2]), ("n", [0, 0])])
def test_a_count_of_tokens_is_not_the_words(cli, name, heading, cells):
    frame = pd.DataFrame({"doc_id": ["a", "b"], "text": ["We left.", "Go!"], heading: cells})
    frame.to_csv("a.csv", index=False), frame.to_csv("a.tsv", sep="\t", index=False)
    frame.to_parquet("a.parquet"), frame.to_json("a.jsonl", orient="records", lines=True)
    assert cli("tag", name, "--to", "slash") == "We/PRP left/VBD ./.\nGo/VB !/.\n"


@pytest.mark.parametrize(
    "name, content",
    [
        ("a.csv", "doc_id,body,tokens\na,We left now.,4\n"),
        ("a.csv", "doc_id,text,word\na,We left.,left\nb,Go on.,go\n"),
        ("a.csv", "doc_id,body,tokens\n1,Great,1\n2,Bad,1\n"),
        ("a.tsv", "text\tlabel\nI\tO\ncan\tO\n"),
        ("a.tsv", "label\treview\npos\tThe dog barks.\nneg\tCats sleep now.\n"),
        ("a.tsv", "1\tWe left.\n2\tGo on.\n"),
        ("a.tsv", "key\tbody\n1\tWe left.\n2\tGo on.\n"),
    ],
)
def test_a_table_that_may_hold_texts_is_not_guessed_at(cli, name, content):
    with pytest.raises(ValueError, match="--text-column"):
        cli("tag", write(name, content))


def test_words_may_have_their_sentence_beside_them(cli):
    write("a.csv", "sentence,word,text\n1,We,We left\n1,left,We left\n")
    assert cli("tag", "a.csv", "--to", "slash") == "We/PRP left/VBD\n"


@pytest.mark.parametrize(
    "texts", [['"Go, he said.', "We left.", 'Fine"'], ['"Go," he said.', '"', "We left."]]
)
@pytest.mark.parametrize("row", ["{0}\t{1}\n", "{1}\t{0}\n"])
def test_a_quotation_mark_does_not_join_the_rows_of_a_tsv(cli, texts, row):
    content = row.format("id", "text") + "".join(row.format(*pair) for pair in enumerate(texts))
    assert [
        text for batch in batches(write("a.tsv", content)) for text in batch.strings.tolist()
    ] == texts


@pytest.mark.parametrize("order", [["id", "text"], ["text", "id"]])
def test_a_tsv_that_is_quoted_as_csv(cli, order):
    texts = ['He said "go".', "Two\nlines", "a\tb c", '"Yes"', "We left."]
    pd.DataFrame({"id": range(5), "text": texts})[order].to_csv("a.tsv", sep="\t", index=False)
    assert [text for batch in batches("a.tsv") for text in batch.strings.tolist()] == texts


def test_jsonl_is_passed_through_as_written(cli):
    own = '{"a":12345678901234567.89, "b": 1e400,"c":{"d":"\\u00e9"},"a":-0.0,'
    tagged = cli("tag", write("a.jsonl", own + '"tags":["x"],"unseen":1,"text":"Go"}'), "--unseen")
    assert tagged.startswith(
        own + '"input_tags":["x"],"input_unseen":1,"text":"Go", "words": ["Go"]'
    )
    tagged = cli("tag", write("b.jsonl", own + '"tags" : [null],"words":["Go"]}'))
    assert tagged.startswith(own + '"tags" : ["VB"],"words":["Go"], "pos": ["VERB"]')


def test_lines_with_and_without_tags_share_a_batch(cli):
    write("a.jsonl", '{"words": ["Go"], "tags": ["NN"]}\n{"words": ["We"]}\n' * 50)
    assert len(batches("a.jsonl")) == 1
    assert cli("tag", "a.jsonl", "--keep-tags", "--to", "slash") == "Go/NN\nWe/PRP\n" * 50


@pytest.mark.parametrize("place", [4, 30, 100, -400, -40, -6])
def test_a_damaged_parquet_file_is_named(cli, place):
    cli("tag", write("a.txt", "We left. " * 99), "-o", "a.parquet")
    content = bytearray(Path("a.parquet").read_bytes())
    content[place : place + 4] = b"\xff" * 4
    with pytest.raises(ValueError, match="^b.parquet: "):
        cli("tag", write("b.parquet", bytes(content)))


def test_rows_that_a_quotation_mark_may_have_joined_are_refused(cli):
    with pytest.raises(ValueError, match="a.tsv, line 2"):
        cli("tag", write("a.tsv", 'id\ttext\tl\n1\t"Hi there\tx\n2\tCats sleep.\n3\tIt is 5"\n'))


@pytest.mark.parametrize("kind", [object, "string"])
def test_a_text_a_call_may_be_missing(english, kind):
    texts = pd.Series(["Go!", None, float("nan")], dtype=kind)
    assert [len(english.annotate(text)) for text in texts] == [2, 0, 0]
    with pytest.raises(TypeError, match="not bytes"):
        english.annotate(b"Go!")


@pytest.mark.parametrize("name", ["parquet", "spacy"])
def test_a_terminal_gets_no_binary_output(cli, name):
    terminal, line = pytest.importorskip("pty").openpty()
    command = [sys.executable, "-m", "spacy_hmm_tagger", "tag", write("a.txt", "Go!"), "--to", name]
    done = subprocess.run(command, stdout=line, stderr=subprocess.PIPE, text=True)
    os.close(line), os.close(terminal)
    assert done.returncode == 1 and "name a file with -o" in done.stderr
