import csv
import io
import json
from datetime import date

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from helpers import write

from spacy_hmm_tagger.formats.tabular import parquet

ROWS = [
    {"id": "007", "url": "a,b", "text": "Prices fell. Go!"},
    {"id": "8", "url": "", "text": ""},
    {"id": "9", "url": 'c "d"', "text": "We left"},
]
EXPECTED = [(word, "007", "a,b") for word in "Prices fell . Go !".split()]
EXPECTED += [(word, "9", 'c "d"') for word in ("We", "left")]


def save(name, rows):
    if name.endswith("parquet"):
        pq.write_table(pa.Table.from_pylist(rows), name)
        return name
    if name.endswith("jsonl"):
        return write(name, "".join(json.dumps(row) + "\n" for row in rows))
    writer = csv.DictWriter(
        text := io.StringIO(), rows[0], dialect="excel" + "-tab" * ("ts" in name)
    )
    writer.writeheader()
    writer.writerows(rows)
    return write(name, text.getvalue())


def rows_in(text):
    return list(csv.DictReader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet"])
@pytest.mark.parametrize("by_word", [False, True])
def test_each_word_gets_its_rows_cells(cli, ending, by_word):
    rows = ROWS
    if by_word and ending == "jsonl":
        rows = [
            {**row, "words": row["text"].replace(".", " .").replace("!", " !").split()}
            for row in ROWS
        ]
    elif by_word:
        rows = [{"word": word, "sentence": id, "id": id, "url": url} for word, id, url in EXPECTED]
    path = save(f"in.{ending}", rows)
    cli("tag", path, "--keep-columns", "id, url", "-o", "out.parquet")
    as_csv = rows_in(cli("tag", path, "--keep-columns", "id,url", "--to", "csv"))
    for found in (as_csv, pq.read_table("out.parquet").to_pylist()):
        assert [(row["word"], row["id"], row["url"]) for row in found] == EXPECTED


def test_tsv_and_jsonl_have_room_and_conllu_has_none(cli):
    line = "tag", save("in.csv", ROWS), "--keep-columns", "id", "--to"
    assert cli(*line, "tsv").endswith("We\tPRP\t9\nleft\tVBD\t9\n\n")
    assert [json.loads(own)["id"] for own in cli(*line, "jsonl").splitlines()] == [
        "007",
        "007",
        "9",
    ]
    with pytest.raises(ValueError, match="conllu has no room"):
        cli(*line, "conllu")


def test_a_text_of_many_batches_keeps_its_id(cli):
    rows = [{"id": n, "text": "We left.\n\n" * size} for n, size in enumerate([2, 50_000, 3])]
    cli("tag", save("in.parquet", rows), "--keep-columns", "id", "-o", "out.parquet")
    table = pq.read_table("out.parquet")
    assert table["id"].to_pylist() == [0] * 6 + [1] * 150_000 + [2] * 9 == table["doc"].to_pylist()


def test_parquet_keeps_types(cli):
    columns = {"id": pa.array([2**64 - 1], pa.uint64()), "day": [date(2020, 1, 2)], "text": ["Go"]}
    pq.write_table(table := pa.table(columns), "in.parquet")
    cli("tag", "in.parquet", "--keep-columns", "id,day", "-o", "out.parquet")
    assert pq.read_table("out.parquet", columns=["id", "day"]) == table.select(["id", "day"])


def test_a_key_that_comes_late_or_changes_its_type(cli, monkeypatch):
    rows = [{"text": "Go", "other": "x" * 2**19}] * 3 + [{"id": 7, "text": "Go"}]
    line = "tag", save("in.jsonl", rows), "--keep-columns", "id", "-o", "out.parquet", "--force"
    cli(*line)
    assert pq.read_table("out.parquet")["id"].to_pylist() == [None, None, None, 7]
    monkeypatch.setattr(parquet, "_ROW_GROUP", 1)
    save("in.jsonl", [{"id": 7, **rows[0]}, *rows[:3], {"id": "007", "text": "Go"}])
    with pytest.raises(ValueError, match="changes its type"):
        cli(*line)
    save(
        "in.jsonl", [{"id": {"a": 1}, **row} for row in rows[:3]] + [{"id": {"b": 2}, "text": "Go"}]
    )
    with pytest.raises(ValueError, match="changes its type"):
        cli(*line)


def test_what_json_lacks_is_written_as_it_can_hold_it(cli):
    row = {
        "hash": b"\0\xff",
        "score": float("nan"),
        "day": date(2020, 1, 2),
        "ok": True,
        "text": "Go",
    }
    line = "tag", save("in.parquet", [row]), "--keep-columns", "hash,score,day,ok", "--to"
    assert cli(*line, "csv").endswith(",00ff,,2020-01-02,true\n")
    assert cli(*line, "jsonl").endswith('"00ff", "score": null, "day": "2020-01-02", "ok": true}\n')


def test_a_name_of_ours_is_kept_apart_and_a_formula_stays_text(cli):
    path = save("in.jsonl", [{"doc": "=1+1", "text": "Go"}])
    (row,) = rows_in(cli("tag", path, "--keep-columns", "doc", "--to", "csv"))
    assert (row["doc"], row["input_doc"]) == ("0", "'=1+1")


@pytest.mark.parametrize("ending", ["csv", "tsv", "jsonl", "parquet"])
def test_a_missing_column_is_named(cli, ending):
    with pytest.raises(ValueError, match="--keep-columns names uid"):
        cli("tag", save(f"in.{ending}", ROWS), "--keep-columns", "uid", "-o", "out.csv")


def test_the_option_may_be_repeated(cli):
    source = write("a.csv", "id,url,text\n7,x,Go\n")
    options = "--to-columns", "word", "--keep-columns", "id", "--keep-columns", "url"
    assert cli("tag", source, *options).split() == ["word,id,url", "Go,7,x"]
