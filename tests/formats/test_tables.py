"""Tables of texts in, and tables of words out."""

import json
import sys

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import write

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
    words = ["=1+1", "+a", "-2", "@x", "'=b", "a,b", '"', "word"]
    cli("tag", write("a.tok", " ".join(words)), "--to-columns", "sentence,word,tag", "-o", "a.csv")
    assert not any(cell[0] in "=+-@" for cell in pd.read_csv("a.csv")["word"])
    assert json.loads(cli("convert", "a.csv", "-", "--to", "jsonl"))["words"] == words
