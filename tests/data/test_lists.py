"""From Python's lists to a batch, and back."""

import gc
import tracemalloc
from itertools import accumulate, chain, groupby

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_hmm_tagger.data.strings import Strings

WORDS = st.text("a\0é😀", max_size=70) | st.sampled_from(["", "\ud83d", np.str_("of numpy")])


@given(st.lists(st.lists(WORDS, max_size=4), max_size=4), st.sampled_from([list, list, tuple]))
def test_any_sequences_are_read_as_they_are(lists, kind):
    strings, starts = Strings.of_lists(list(map(kind, lists)))
    assert strings.tolist() == list(chain(*lists))
    assert starts.tolist() == [0, *accumulate(map(len, lists))]


@pytest.mark.parametrize("bad", [[["a", 1]], [["a"], [None]], [["a"], "bc"], [[b"a"]], [7]])
def test_anything_else_is_a_type_error(bad):
    with pytest.raises(TypeError):
        Strings.of_lists(bad)


def test_tagging_leaks_nothing_and_leaves_its_input(english):
    words = "Zorbs fly to the café .".split()
    english.tag(words), english.tag_many([words])
    tracemalloc.start()
    for _ in range(2000):
        english.tag(words), english.tag_many([words])
    gc.collect()
    held, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert held < 50_000
    assert words == "Zorbs fly to the café .".split()


def test_each_sentence_is_read_as_it_comes(toy):
    sentences = [["the", "dog"], ["Anna", "walks", "."]]
    expected = toy.tag_many(sentences)

    def grouped(lists):
        rows = [(number, item) for number, own in enumerate(lists) for item in own]
        return ((item for _, item in group) for _, group in groupby(rows, lambda row: row[0]))

    def reused(lists):
        one = []
        for one[:] in lists:
            yield one

    for spoiling in (grouped, reused):
        assert toy.tag_many(spoiling(sentences)) == expected
        tags = [["N", "N"], ["D", "D", "D"]]
        assert toy.tag_many(spoiling(sentences), given=spoiling(tags)) == tags
        assert toy.refined(spoiling(sentences)).to_bytes() == toy.refined(sentences).to_bytes()
