"""What a single line break means, in each interface."""

import subprocess
import sys
import textwrap
from itertools import pairwise
from unittest.mock import patch

import pytest
import spacy
from helpers import write
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_hmm_tagger.formats import text as text_format

PROSE = (
    "The committee met in the old library on Monday, where Anna Berg and the Dutch delegates spoke "
    "about the new bridge. Nobody in Oslo had expected the Ministry of Transport to agree so soon. "
    "The work will begin in March, if the river is low enough and the money has come."
)
LINES = [
    "Pack these:\n- A warm coat\n- Two boots",
    "# Install\nRun the script",
    "hey are you there\nyes what is it\nnothing much",
    "We went home\nThey stayed at the inn\nIt rained all night",
    "| name | age |\n| Ann | 31 |\n| Bo | 4 |",
    "Needs\nnumpy\nscipy\nInstall them first.",
    "Ann: hey are you there\nbob: yes what is it\nAnn: nothing much.",
    "Steps\n1. Open the box\n2. Take it out",
]


def sentences(hmm, text, **options):
    table, spans = hmm.annotate(text, **options), {}
    for number, start, end in zip(table["sentence"], table["start"], table["end"], strict=True):
        spans.setdefault(number, [start, end])[1] = end
    return [text[start:end] for start, end in spans.values()]


@pytest.mark.parametrize("line_end", ["\n", "\r\n", " \n"])
@pytest.mark.parametrize("text", LINES)
def test_a_sentence_on_each_line(any_model, text, line_end):
    assert sentences(any_model, text.replace("\n", line_end)) == text.split("\n")


@pytest.mark.parametrize("width", range(34, 120, 7))
def test_a_wrapped_paragraph_is_one_line(any_model, width):
    assert dict(any_model.annotate(textwrap.fill(PROSE, width))) == dict(any_model.annotate(PROSE))


@pytest.mark.parametrize(
    "written, read",
    [
        ("labora-\ntories", "laboratories"),
        ("labora\xad\ntories", "laboratories"),
        ("labora-\r\n  tories", "laboratories"),
        ("well-\nknown", "well-known"),
        ("COVID-\n19", "COVID-19"),
        ("https://example.org/a-\nb", "https://example.org/a-b"),
    ],
)
def test_a_word_that_a_line_has_parted(english, written, read):
    text, expected = f"We saw the {written} there.", english.annotate(f"We saw the {read} there.")
    found = english.annotate(text)
    assert [found[name] for name in ("word", "lemma", "tag")] == [
        expected[name] for name in ("word", "lemma", "tag")
    ]
    doc = english.to_spacy()(text)
    assert doc.text == text and len(list(doc.sents)) == 1
    assert [token.lemma_ for token in doc if not token.is_space] == expected["lemma"]


def test_a_rule_stays_with_its_heading(english):
    assert sentences(english, "Title\n=====\nText here.") == ["Title\n=====", "Text here."]


def test_a_tab_after_a_number_makes_no_table(english):
    text = textwrap.fill(f"1. {PROSE}", 72).replace(" ", "\t", 1)
    assert len(sentences(english, text)) == 3


def test_each_setting_in_each_interface(english, cli):
    text = "Go on. Be quick\nWe left"
    expected = {
        "auto": ["Go on.", "Be quick", "We left"],
        "sentence": ["Go on. Be quick", "We left"],
        "space": sentences(english, text.replace("\n", " ")),
    }
    for setting, wanted in expected.items():
        found = sentences(english, text, line_breaks=setting)
        assert [sentence.replace("\n", " ") for sentence in found] == wanted
        output = cli("tag", write("a.txt", text), "--to", "conllu", "--line-breaks", setting)
        assert [line[9:] for line in output.split("\n") if line.startswith("# text")] == wanted
        nlp = spacy.blank("en")
        nlp.add_pipe("hmm_tagger", config={"sentences": True, "line_breaks": setting})
        assert [" ".join(sentence.text.split()) for sentence in nlp(text).sents] == wanted


def test_another_setting_is_refused(english):
    with pytest.raises(ValueError, match="auto, space"):
        english.annotate("Go", line_breaks="lines")


def test_under_sentence_a_pipe_is_answered_line_by_line():
    line = [sys.executable, "-m", "spacy_hmm_tagger", "tag", "--to", "slash"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([*line, "--line-breaks", "sentence"], **pipes) as process:
        for _ in range(2):
            process.stdin.write(b"We ran\n")
            assert process.stdout.readline() == b"We/PRP ran/VBD\n"


_PARTS = [*LINES, *(textwrap.fill(PROSE, width) for width in (40, 72)), "the labora-\ntories", "é"]


@settings(max_examples=40)
@given(
    st.lists(st.tuples(st.sampled_from(_PARTS), st.sampled_from(["\n", "\n\n"])), min_size=8),
    st.sampled_from(["auto", "space", "sentence"]),
    st.data(),
)
def test_where_a_stream_is_cut_changes_nothing(english, parts, setting, data):
    text = "".join(part + end for part, end in parts).encode()
    cuts = sorted(data.draw(st.lists(st.integers(0, len(text)), min_size=3, max_size=9)))
    pieces = [text[start:end] for start, end in pairwise([0, *cuts, len(text)])]

    def found(pieces):
        batches = map(english.model.segmenter, text_format.long_text_batches(pieces, setting))
        return [sentence for batch in batches for sentence in batch.sentences()]

    whole = found([text])
    with patch.object(text_format, "TEXT_BYTES", 64):
        assert found(pieces) == whole


def test_a_file_with_no_blank_line_is_cut_only_between_sentences(english):
    block = f"{LINES[3]}\n{LINES[0]}\nThat was all.\n{textwrap.fill(PROSE, 72)}\n"
    each = sentences(english, block * 3)
    size = len(each) // 3
    assert sentences(english, block * 3000) == each[:size] + each[size:-size] * 2998 + each[-size:]
