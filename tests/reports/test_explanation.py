import itertools
import math
from xml.etree import ElementTree

import numpy as np
import pytest
from helpers import WORKED_EXAMPLE

from spacy_hmm_tagger import HMM


def test_the_worked_example_reads_like_a_textbook():
    explanation = HMM.from_tables(**WORKED_EXAMPLE).explain(
        ["the", "light", "book"], ["DT", "JJ", "NN"]
    )
    lines = [" ".join(line.split()) for line in str(explanation).splitlines()]
    first = lines.index("Factors") + 1
    assert lines[first : first + 7] == [
        "P(DT | <s>) = 0.45",
        "× P(the | DT) = 0.3",
        "× P(JJ | DT) = 0.3",
        "× P(light | JJ) = 0.002",
        "× P(NN | JJ) = 0.2",
        "× P(book | NN) = 0.003",
        "",
    ]
    for start in ("P(W | T) = 1.8e-06", "P(T) = 0.027", "P(W, T) = 4.86e-08", "P(W) = 4.86e-08"):
        assert any(line.startswith(start) for line in lines)


def test_impossible_tags_show_the_factor_that_is_0():
    explanation = HMM.from_tables(**WORKED_EXAMPLE).explain(
        ["the", "light", "book"], ["DT", "NN", "NN"]
    )
    assert "× P(light | NN) = 0 " in " ".join(str(explanation).split())
    assert "Best tags: light/JJ" in explanation.svg()


@pytest.mark.parametrize(
    "words", [["the", "light", "book"], ["dogs", "walk", ".", "Anna", "zorbles", "."]]
)
def test_the_factors_multiply_to_the_best_path(toy, words):
    (tags, score), runner_up = toy.nbest(words, 2, exact=True)
    explanation = toy.explain(words, exact=True)
    assert explanation.trace.tags == tags
    assert explanation.log_path == pytest.approx(score)
    assert explanation.trace.rival == runner_up
    assert f"margin {score - runner_up[1]:.2f}" in str(explanation)


def test_the_forward_and_viterbi_tables_by_enumeration():
    steps = {"A": {"A": 0.7, "B": 0.3}, "B": {"A": 0.4, "B": 0.6}}
    hmm = HMM.from_tables(
        {"A": 0.6, "B": 0.4}, steps, {"A": {"x": 0.9, "y": 0.1}, "B": {"x": 0.2, "y": 0.8}}
    )
    words = ["x", "y", "x"]
    for i, column in enumerate(hmm.explain(words, forward=True).trace.columns):
        for cell in column.cells:
            paths = [
                math.exp(hmm.log_joint(words[: i + 1], [*t, cell.tag]))
                for t in itertools.product("AB", repeat=i)
            ]
            assert (math.exp(cell.log_forward), math.exp(cell.log_viterbi)) == pytest.approx(
                (sum(paths), max(paths))
            )


def test_an_unseen_word_names_its_clues(english):
    assert "ends in -ly" in str(english.explain(["She", "sang", "frumiously", "."]))


def test_words_stay_text(toy, tmp_path):
    words = ["<script>", "a&b", "\x1b[2J"]
    explanation = toy.explain(words)
    explanation.save(tmp_path / "trellis.svg")
    drawn = ElementTree.parse(tmp_path / "trellis.svg").findall(".//{*}text[@class='word']")
    assert [element.text for element in drawn] == ["<script>", "a&b", "\ufffd[2J"]
    assert explanation._repr_svg_() == (tmp_path / "trellis.svg").read_text("utf-8")
    assert "\x1b" not in str(explanation)


def test_given_tags_that_were_pruned_are_in_the_trellis(english):
    words, tags = "The old man the boats .".split(), "DT JJ VBP DT NNS .".split()
    assert "VBP" not in [cell.tag for cell in english.explain(words).trace.columns[2].cells]
    trace = english.explain(words, tags).trace
    for i, (column, tag) in enumerate(zip(trace.columns, tags, strict=True)):
        (cell,) = [cell for cell in column.cells if cell.tag == tag]
        so_far = sum(factor.log_value for factor in trace.factors if factor.position <= i)
        assert cell.log_forward >= cell.log_viterbi >= so_far - 1e-4
        assert cell.posterior == pytest.approx(english.posteriors(words, exact=True)[i][tag])


@pytest.mark.parametrize("kind", [np.array, iter, tuple])
def test_any_sequence_of_words_is_explained(toy, kind):
    words, tags = ["the", "dog"], ["D", "N"]
    assert str(toy.explain(kind(words), kind(tags))) == str(toy.explain(words, tags))


def test_a_fraction_is_no_count(toy):
    for call in (lambda: toy.nbest(["a"], 2.5), lambda: toy.tag_many([["a"]], jobs=1.5)):
        with pytest.raises(TypeError, match="whole number"):
            call()
