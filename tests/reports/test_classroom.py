"""A student can recompute what a textbook model shows."""

import itertools
import math
from xml.etree import ElementTree

import pytest
from helpers import write

from spacy_hmm_tagger import HMM

START = {"H": 0.8, "C": 0.2}
STEPS = {"H": {"H": 0.7, "C": 0.3}, "C": {"H": 0.45, "C": 0.55}}
EMISSIONS = {"H": {"1": 0.1, "3": 0.9}, "C": {"1": 0.75, "3": 0.25}}
WORDS = ["3", "1", "1", "3"]


@pytest.fixture
def explanation():
    return HMM.from_tables(START, STEPS, EMISSIONS).explain(WORDS, forward=True)


def test_backward_sums_every_way_on(explanation):
    for i, column in enumerate(explanation.trace.columns):
        for cell in column.cells:
            rest = WORDS[i + 1 :]
            total = sum(
                math.prod(
                    STEPS[a][b] * EMISSIONS[b][word]
                    for a, b, word in zip((cell.tag, *tags), tags, rest, strict=False)
                )
                for tags in itertools.product("HC", repeat=len(rest))
            )
            assert math.exp(cell.log_backward) == pytest.approx(total)
    assert "backward" in str(explanation)


def test_each_tag_keeps_its_row_and_each_edge_has_its_number(explanation):
    picture = ElementTree.fromstring(explanation.svg())
    rows = {
        (g.find("{*}text").text, g.get("transform").split()[1]) for g in picture.findall("{*}g")
    }
    assert len(rows) == len({y for _, y in rows}) == 2
    numbers = [float(text.text) for text in picture.findall("{*}text[@paint-order]")]
    steps = [step for row in STEPS.values() for step in row.values()]
    assert sorted(numbers) == sorted([*START.values(), *steps * 3])


def test_no_smoothing_gives_the_counted_fractions(cli):
    write("a.pos", "dogs/N bark/V\n" * 3 + "dog/N food/N\n")
    cli("train", "a.pos", "--variant", "textbook", "--smoothing", 0, "-o", "a.hmm")
    hmm = HMM.load("a.hmm")
    assert (hmm.pi, hmm.A["N"]) == ({"N": 1, "V": 0}, {"N": 1 / 4, "V": 3 / 4})
    assert hmm.B["N"] == {"bark": 0, "dog": 1 / 5, "dogs": 3 / 5, "food": 1 / 5, "<unseen>": 0}
    assert hmm.updated([[("dogs", "N"), ("bark", "V")]]).A["N"]["V"] == 4 / 5
    assert HMM.train("a.pos", "textbook", smoothing=1).A["N"]["V"] == 4 / 6


@pytest.mark.parametrize(
    "variant, smoothing", [("trigram", 1), ("textbook", -1), ("textbook", math.nan)]
)
def test_a_smoothing_that_cannot_apply(variant, smoothing):
    with pytest.raises(ValueError, match="smoothing"):
        HMM.train([[("a", "X")]], variant, smoothing=smoothing)


def test_the_first_two_totals_multiply_to_the_third(english):
    (given, a), (alone, b), (joint, c) = (
        (name, float(value[2:]))
        for name, value, _ in english.explain("Zorbs fly".split()).totals()[:3]
    )
    assert (given, alone, joint) == ("P(W | path)", "P(path)", "P(W, path)")
    assert a * b == pytest.approx(c, rel=0.02, abs=0)
