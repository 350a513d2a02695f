"""Columns of strings against Python's lists."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_hmm_tagger.data.strings import Strings, concatenate, join, join_runs, numerals
from spacy_hmm_tagger.orthography.characters import normalised_word
from spacy_hmm_tagger.orthography.normalising import normalised
from spacy_hmm_tagger.orthography.spaces import stripped

TEXTS = st.text("ab_ é\u0301’\0\ud83d😀\u3000", max_size=11)


@st.composite
def columns(draw):
    """A list, and the same as a column, which may have codes."""
    values = draw(st.lists(TEXTS, min_size=1, max_size=6))
    if draw(st.booleans()):
        return values, Strings.of(values)
    codes = draw(st.lists(st.integers(0, len(values) - 1), max_size=12))
    return [values[code] for code in codes], Strings.of(values).take(np.array(codes, int))


@given(columns())
def test_each_operation_on_one_column(pair):
    plain, column = pair
    assert column.tolist() == [column[i] for i in range(len(column))] == plain
    distinct, codes = column.factorized()
    assert sorted(distinct.tolist()) == sorted(set(plain))
    assert distinct.take(codes).tolist() == plain
    assert column.filled().tolist() == [text not in ("", "_") for text in plain]
    assert column.contains(b"ab").tolist() == ["ab" in text for text in plain]
    assert stripped(column).tolist() == [text.strip() for text in plain]
    assert normalised(column).tolist() == list(map(normalised_word, plain))
    assert column.equals(Strings.of(plain[::-1])).tolist() == list(
        map(str.__eq__, plain, plain[::-1])
    )


@given(columns(), columns())
def test_joining(first, second):
    (plain, column), (other_plain, other) = first, second
    assert concatenate([column, other]).tolist() == plain + other_plain
    assert join(["<", column, "-", "-", column, ">"]).tolist() == [f"<{t}--{t}>" for t in plain]
    runs = join_runs(column, np.array([0, 0, len(plain) // 2, len(plain)]), ", ")
    half = len(plain) // 2
    assert runs.tolist() == ["", ", ".join(plain[:half]), ", ".join(plain[half:])]


@pytest.mark.parametrize("numbers", [[], [0], [-1, 0, 1, 0], [9, 10, -100, 2**62]])
def test_numerals(numbers):
    assert numerals(np.array(numbers, np.int64)).tolist() == list(map(str, numbers))
