"""The kernels that cut csv and find the members of JSON, beside Python's own readers."""

import csv
import io
import json

import pytest
from helpers import read, write
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from spacy_hmm_tagger.formats.tabular.quoted_rows import quoted_rows

PIECES = ["a", "é", " ", ",", ",", '"', '""', '"b,\n"', "\n", "\n", "\r\n", "\r"]
TRICKY = st.text('a"\\,:[]{} é\n', max_size=5)
VALUES = st.recursive(
    st.none() | st.integers() | TRICKY,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(TRICKY, inner, max_size=3),
    max_leaves=5,
)


@settings(max_examples=1000)
@given(st.lists(st.sampled_from(PIECES), max_size=12).map("".join), st.booleans())
def test_csv(text, skips_spaces):
    reader = csv.reader(io.StringIO(text, newline=""), skipinitialspace=skips_spaces, strict=True)
    rows, lines, is_faulty = [], [0], False
    try:
        for row in reader:
            rows.append(row or [""])
            lines.append(reader.line_num)
    except csv.Error:
        is_faulty = True
    found = quoted_rows(text.encode(), ",", skips_spaces)
    assert [found.grid.row(number) for number in range(len(found.grid))] == rows
    assert (found.lines.tolist(), bool(found.fault)) == (lines, is_faulty)


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.lists(TRICKY, min_size=1, max_size=3),
    st.integers(0, 60),
    st.sampled_from(['"', "\\", ",", "]", "\t", " ", "null", ""]),
)
def test_a_spoilt_line_of_json_is_refused_if_python_refuses_it(tmp_path, words, at, put):
    line = json.dumps({"words": words, "more": [None, "a"]})
    at %= len(line)
    line = line[:at] + put + line[at + (not put) :]
    try:
        expected = json.loads(line).get("words")
    except ValueError:
        expected = None
    if expected and None not in expected:
        assert read(write(tmp_path / "a.jsonl", line)) == [[(word,) for word in expected]]
    elif expected != []:
        with pytest.raises(ValueError, match="line 1"):
            read(write(tmp_path / "a.jsonl", line))


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(st.tuples(st.dictionaries(TRICKY, VALUES, max_size=3), VALUES), min_size=1))
def test_jsonl(cli, rows):
    words = [{**others, "tags": ["X"], "z": value, "words": ["Go"]} for others, value in rows]
    texts = [{**others, "tags": [value], "text": "Go"} for others, value in rows]
    path = write("in.jsonl", "".join(f" {json.dumps(own)}\r\n\n" for own in words + texts))
    tagged = list(map(json.loads, cli("tag", path).splitlines()))
    expected = [{**own, "tags": ["VB"]} for own in words]
    expected += [{**own, "tags": ["VB"], "input_tags": own["tags"]} for own in texts]
    for found, own in zip(tagged, expected, strict=True):
        assert {key: found[key] for key in own} == own
