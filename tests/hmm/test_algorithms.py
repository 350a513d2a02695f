"""The decoders against enumerating every path."""

import itertools
import math
from collections import defaultdict
from functools import cache

import pytest
from helpers import WORKED_EXAMPLE, decoding, toy_corpus, words_of
from hypothesis import given
from hypothesis import strategies as st

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.hmm.sampling import next_state_probabilities

SENTENCES = [
    ["book"],
    ["Anna", "walks"],
    ["the", "light", "book"],
    ["dogs", "zorble", ".", "Sheep"],
    ["THE", "DOG", "WALKS"],
]


def every_path(hmm, words):
    """The probability of each hidden path, by its tags: plain products, with no trellis."""
    model = hmm.model.tagger
    found = decoding(hmm, words, exact=True).lattice
    options = [range(first, stop) for first, stop in itertools.pairwise(found.starts)]
    step = cache(lambda previous, state: next_state_probabilities(model, previous, state))
    go_on = math.exp(model.tables.transitions.log_continue)
    paths = defaultdict(list)
    for path in itertools.product(*options):
        for breaks in itertools.product([False, True] if go_on else [False], repeat=len(words) - 1):
            probability, previous, state = 1.0, 0, 0
            for candidate, broken in zip(path, [False, *breaks], strict=True):
                if broken:
                    probability *= step(previous, state)[0] * go_on
                    previous = state = 0
                following = int(found.states[candidate])
                probability *= step(previous, state)[following] * math.exp(
                    found.log_emissions[candidate]
                )
                previous, state = state, following
            tags = tuple(hmm.tags[model.state_tag[found.states[candidate]]] for candidate in path)
            paths[tags].append(probability * step(previous, state)[0] * (1 - go_on))
    return paths


def close(value):
    return pytest.approx(value, rel=1e-5, abs=0)


def test_the_worked_example():
    hmm, words = HMM.from_tables(**WORKED_EXAMPLE), ["the", "light", "book"]
    assert math.exp(hmm.log_joint(words, ["DT", "JJ", "NN"])) == pytest.approx(
        4.86e-8, rel=1e-12, abs=0
    )
    assert math.exp(hmm.log_likelihood(words)) == pytest.approx(4.86e-8, rel=1e-12, abs=0)
    assert hmm.tag(words) == ["DT", "JJ", "NN"]
    assert hmm.log_joint(words, ["DT", "NN", "NN"]) == -math.inf
    assert hmm.log_joint(words, ["DT", "JJ", "no such tag"]) == -math.inf


@pytest.mark.parametrize("words", SENTENCES, ids=" ".join)
def test_exact_decoders_agree_with_every_path(toy, words):
    paths = every_path(toy, words)
    total = sum(map(sum, paths.values()))
    assert math.exp(toy.log_likelihood(words, exact=True)) == close(total)
    for tags, probabilities in paths.items():
        assert math.exp(toy.log_joint(words, list(tags))) == close(sum(probabilities))

    best = sorted(map(max, paths.values()), reverse=True)
    assert max(paths[tuple(toy.tag(words, exact=True))]) == close(best[0])
    for n in (3, 1000):
        ranked = toy.nbest(words, n, exact=True)
        assert len({tuple(tags) for tags, _ in ranked}) == min(n, len(paths))
        assert [math.exp(score) for _, score in ranked] == close(best[:n])
        assert [max(paths[tuple(tags)]) for tags, _ in ranked] == close(best[:n])

    for i, row in enumerate(toy.posteriors(words, exact=True)):
        expected = {
            tag: sum(sum(p) for tags, p in paths.items() if tags[i] == tag) / total
            for tag in toy.tags
        }
        assert row == close(expected)
        assert list(row.values()) == sorted(row.values(), reverse=True)


def test_pruned_decoders_share_one_lattice_inside_the_exact_one(toy):
    for words in words_of(toy_corpus(40, seed=1)) + SENTENCES:
        (tags, score), *_ = toy.nbest(words, 3)
        assert score == pytest.approx(
            {tuple(t): s for t, s in toy.nbest(words, 50)}[tuple(toy.tag(words))]
        )
        assert (
            score - 1e-9
            <= toy.log_likelihood(words)
            <= toy.log_likelihood(words, exact=True) + 1e-9
        )
        assert all(sum(row.values()) == pytest.approx(1) for row in toy.posteriors(words))
        assert score == pytest.approx(toy.nbest(words, 1, exact=True)[0][1])


def _rows(names):
    row = st.lists(
        st.sampled_from([0, 0.05, 0.1, 0.2, 0.23]), min_size=len(names), max_size=len(names)
    )
    return row.map(lambda values: dict(zip(names, values, strict=True)))


def _table(names):
    return st.fixed_dictionaries({tag: _rows(names) for tag in "ABC"})


@given(
    _rows("ABC"),
    _table("ABC"),
    _table("xy"),
    st.none() | _rows("ABC"),
    st.text("xy", min_size=1, max_size=4),
)
def test_partial_tables_agree_with_the_textbook_product(start, steps, emissions, end, text):
    hmm, words = HMM.from_tables(start, steps, emissions, end), list(text)
    joint = {
        tags: start[tags[0]]
        * math.prod(steps[a][b] for a, b in itertools.pairwise(tags))
        * math.prod(emissions[tag][word] for tag, word in zip(tags, words, strict=True))
        * (end[tags[-1]] if end else 1)
        for tags in itertools.product("ABC", repeat=len(words))
    }
    assert math.exp(hmm.log_likelihood(words)) == close(sum(joint.values()))
    if any(joint.values()):
        assert joint[tuple(hmm.tag(words))] == close(max(joint.values()))
        assert len(hmm.nbest(words, 100)) == sum(value > 0 for value in joint.values())
    else:
        with pytest.raises(ValueError, match="no sequence of tags"):
            hmm.tag(words)


@pytest.mark.parametrize("call", ["tag", "posteriors", "nbest", "explain"])
def test_the_word_that_stops_every_path_is_named(call):
    hmm, words = HMM.from_tables(**WORKED_EXAMPLE), ["the", "heavy", "book"]
    assert hmm.log_likelihood(words) == -math.inf
    with pytest.raises(ValueError, match="'heavy'"):
        getattr(hmm, call)(words)


def test_a_path_survives_however_far_it_falls_behind():
    hmm = HMM.from_tables(
        {"A": 0.5, "B": 0.5},
        {"A": {"A": 1}, "B": {"B": 1}},
        {"A": {"x": 1}, "B": {"x": 0.01, "y": 0.5}},
    )
    words = ["x"] * 1000 + ["y"]
    assert hmm.log_likelihood(words) == pytest.approx(math.log(0.25) + 1000 * math.log(0.01))
    assert hmm.posteriors(words)[0] == {"B": 1.0}


def test_100_000_tokens_stay_finite(toy):
    words = list(itertools.chain(*words_of(toy_corpus(30_000, seed=2))))[:100_000]
    tags = toy.tag(words, exact=True)
    assert len(tags) == 100_000
    assert -math.inf < toy.log_joint(words, tags) < toy.log_likelihood(words, exact=True) < 0
    assert sum(toy.posteriors(words)[50_000].values()) == pytest.approx(1)


def test_nothing_to_tag(toy):
    assert toy.tag([]) == toy.posteriors([]) == toy.tag_many([]) == []
    assert toy.tag_many([[], ["book"], []]) == [[], toy.tag(["book"]), []]
    assert toy.log_likelihood([]) == toy.log_joint([], []) == 0
    assert toy.nbest([], 3) == [([], 0.0)]


@given(
    st.lists(
        st.lists(
            st.text(st.characters(), max_size=6) | st.sampled_from(["the", "BOOK"]), max_size=5
        ),
        max_size=5,
    )
)
def test_a_batch_gives_each_sentence_its_own_tags(toy, sentences):
    tagged = toy.tag_many(iter(sentences))
    assert tagged == [toy.tag(words) for words in sentences]
    assert list(map(len, tagged)) == list(map(len, sentences))


@pytest.mark.parametrize(
    "tables, cause",
    [
        ({"start": {"A": 0.6, "B": 0.5}}, "over 1"),
        ({"transitions": {"A": {"A": 0.9}}, "end": {"A": 0.2}}, "over 1"),
        ({"emissions": {"A": {"x": -0.1}}}, "not a probability"),
        ({"emissions": {"A": {"x": math.nan}}}, "not a probability"),
        ({"emissions": {"A": {7: 0.1}}}, "quotes"),
    ],
)
def test_bad_tables_are_refused(tables, cause):
    with pytest.raises(ValueError, match=cause):
        HMM.from_tables(**{"start": {"A": 1}, "transitions": {}, "emissions": {}, **tables})


def test_a_string_is_not_a_sentence(toy):
    for call in (
        lambda: toy.tag("the book"),
        lambda: toy.tag_many(["the", "book"]),
        lambda: toy.tag([1]),
    ):
        with pytest.raises(TypeError, match="string"):
            call()
