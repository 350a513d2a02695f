"""Tokens and sentences that come out alike under every model."""

import shutil

import pytest
from helpers import SAMPLE, split
from hypothesis import given
from hypothesis import strategies as st
from spacy.matcher import PhraseMatcher

from spacy_hmm_tagger import HMM

SENTENCES = [
    ["See Fig. 3 and Lee et al. (2004), pp. 12-14."],
    ["Das gilt z.B. für ca. 5 Mio. Euro."],
    ["Il habite av. Foch."],
    ['"Why?" she asked.'],
    ["He left (it was late. Very late.) and went home."],
    ["I was . . . not sure."],
    ["I work in the U.S.", "The others do not."],
    ["Il dit : « Bonjour ! »", "Puis il part."],
    ["It fell.[4]", "We left."],
    ["It fell. [4]", "We left."],
    ["It fell. ***"],
    ["Mr. May met Dr. Long."],
    ["Read a paper, e.g. The Times."],
    ["А. С. Пушкин жил там."],
    ['"Why?" Tom asked.'],
    ["«Почему?» — спросила она."],
    ["Open a new tab.", "Click the button."],
    ["1. Set the value to 2.", "Then go."],
    ["A) Mix the flour", "B) Add the eggs"],
    ["1) mix the flour", "2) add the eggs"],
    ["1) Mix the flour", "2) Add the eggs"],
    ["a. Mix the flour", "b. Add the eggs"],
    ["• 9. Mix the flour", "• 10. Add the eggs"],
    ["Great film<br /><br />", "go and see it."],
]


def squeezed(parts):
    return ["".join("".join(part).split()) for part in parts]


@pytest.mark.parametrize("sentences", SENTENCES, ids=" ".join)
def test_sentences(any_model, sentences):
    text = " ".join(sentences)
    assert squeezed(split(any_model, text)) == squeezed(sentences)
    assert squeezed(s.text for s in any_model.to_spacy()(text).sents) == squeezed(sentences)


@pytest.mark.parametrize(
    "token",
    """@jane_doe #day_one :-) C++ C# .NET --force ~/.cache/pip H1N1 x86_64 main.py &amp; <br/>
    z.B. 23andMe 你好""".split(),
)
def test_one_token(any_model, token):
    if token == "你好" and any_model.model.learnt_segmenter is None:
        token = "안녕"  # with no spacing to learn from, a model cuts ideographs apart
    assert split(any_model, f"We like {token} now")[0][:3] == ["We", "like", token]


@pytest.mark.parametrize("run", ["apt-get", "AB-1234-X", "what?!Really", "**config.yaml**", "so…"])
def test_no_word_keeps_a_mark_at_its_edge(any_model, run):
    words = [w for w in any_model.annotate(f"Use {run} now")["word"] if any(map(str.isalnum, w))]
    assert all(word[0].isalnum() and word[-1].isalnum() for word in words)


def test_words_are_no_marks_and_marks_are_no_words(english):
    table = english.annotate("Edit **config.yaml** or 你好 , 안녕 . def f(y): >>> ‹a› « b » <i>")
    for word, pos in zip(table["word"], table["pos"], strict=True):
        is_word = any(map(str.isalnum, word)) and word != "<i>"
        assert is_word == (pos not in ("PUNCT", "SYM")), (word, pos)


_PIECES = st.sampled_from("GPT UTF I O non standard e mail pre 4 8 12 x Ab".split())
_RUNS = st.builds(
    lambda first, rest: first + "".join(map("".join, rest)),
    _PIECES,
    st.lists(st.tuples(st.sampled_from(["-", "/", ".", ":", "+", "'", ""]), _PIECES), min_size=1),
)


@given(
    _RUNS,
    st.sampled_from(["We use ", "(", 'He said "', "12 ", "THE ", "a, "]),
    st.sampled_from([" daily.", ")", '," he said', " 3", "!", " Inc"]),
)
def test_a_run_is_cut_alike_wherever_it_stands(english, run, before, after):
    def inner_cuts(before, after):
        starts = english.annotate(before + run + after)["start"]
        return {start - len(before) for start in starts} & set(range(1, len(run)))

    assert inner_cuts(before, after) == inner_cuts("", "")


def test_a_pattern_matches_its_own_text(english):
    nlp, terms = english.to_spacy(), ["GPT-4", "UTF-8", "I/O", "non-standard", "COVID-19", "A/B"]
    matcher = PhraseMatcher(nlp.vocab)
    matcher.add("term", list(map(nlp.make_doc, terms)))
    doc = nlp(" ".join(f"We use {term} daily, not ({term})." for term in terms))
    assert [span.text for span in matcher(doc, as_spans=True)] == [t for t in terms for _ in "12"]


@pytest.mark.parametrize("text", ["We like I/O. They do not.", 'He said "50%" twice.'])
def test_a_term_takes_no_mark_from_beside_it(english, text):
    assert {"I/O", "O", "%"} & set(english.annotate(text)["word"])


def test_a_ud_file_names_its_language(cli):
    shutil.copy(SAMPLE / "train.conllu", "fr_sample-ud-train.conllu")
    cli("train", "fr_sample-ud-train.conllu", "-o", "fr.hmm")
    assert HMM.load("fr.hmm").lang == HMM.train("fr_sample-ud-train.conllu").lang == "fr"
    assert HMM.train("fr_sample-ud-train.conllu", lang="xx").lang == "xx"
