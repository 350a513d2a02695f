"""Text as it really comes, under each kind of segmenter."""

import unicodedata

import pytest
from helpers import python, split, write
from hypothesis import given
from hypothesis import strategies as st

CLEAN = "They are happy. We don't know the first office..."
VARIANTS = {
    "zero-width spaces": CLEAN.replace(" ", "\u200b ").replace(".", "\u200b.", 1),
    "soft hyphens": CLEAN.replace("happy", "hap\xadpy").replace("office", "of\xadfice"),
    "a byte order mark": CLEAN.replace("We", "\ufeffWe"),
    "ligatures": CLEAN.replace("fi", "ﬁ"),
    "full-width letters": CLEAN.replace("happy", "ｈａｐｐｙ"),
    "an ellipsis": CLEAN.replace("...", "…"),
    "a modifier apostrophe": CLEAN.replace("'", "ʼ"),
    "an acute accent": CLEAN.replace("'", "´"),
    "a curly apostrophe": CLEAN.replace("'", "’"),
    "no-break spaces": CLEAN.replace(" ", "\xa0"),
}


def visible(text):
    return "".join(
        c
        for c in text
        if not c.isspace() and unicodedata.category(c)[0] in "LNPS" and c != "\u3164"
    )


@pytest.mark.parametrize("kind", VARIANTS)
def test_a_variant_reads_as_the_clean_text(any_model, kind):
    text = VARIANTS[kind]
    clean, found = any_model.annotate(CLEAN), any_model.annotate(text)
    for column in {"sentence", "tag", "pos"} & set(clean):
        assert found[column] == clean[column]
    assert found["word"] == [text[a:b] for a, b in zip(found["start"], found["end"], strict=True)]
    assert any_model.tag(found["word"]) == any_model.tag(clean["word"])


@pytest.mark.parametrize(
    "token",
    [
        "می\u200cخواهم",
        "👩\u200d👩\u200d👧",
        "❤\ufe0f",
        "https://example.org/a-b_c?d=1&e=2",
        "www.example.org",
        "ann.lee@example.org",
        "sean.o'brien@example.ie",
        "3.14",
        "1,000.50",
        "12:30",
    ],
)
def test_what_stays_one_token(any_model, token):
    assert split(any_model, f"We saw {token}.") == [["We", "saw", token, "."]]


@pytest.mark.parametrize("word", ["harbour", "zorbles", "it"])
def test_the_last_full_stop_is_a_token(any_model, word):
    assert split(any_model, f"We saw {word}.")[-1][-2:] == [word, "."]


PIECES = st.sampled_from(
    [
        "The",
        "dog",
        "don't",
        ". ",
        " ",
        "\n",
        "\n\n",
        "\t",
        "\u200b",
        "\xad",
        "ﬁ",
        "…",
        "é",
        "e\u0301",
    ]
    + ["a@b.org", "http://x.y/z", "'", '"', "3.5", "\0", "\r\n", "中文", "👍🏽", "\u200d", "\ufeff"]
)


@given(st.lists(PIECES | st.text(max_size=3), max_size=25).map("".join))
def test_every_visible_character_lies_in_one_token(any_model, text):
    table = any_model.annotate(text)
    spans = sorted(set(zip(table["start"], table["end"], strict=True)))
    assert all(end <= start for (_, end), (start, _) in zip(spans, spans[1:], strict=False))
    assert visible("".join(text[start:end] for start, end in spans)) == visible(text)
    assert all(word.strip() for word in table["word"])


@pytest.fixture(scope="session")
def any_pipeline(any_model):
    return any_model.to_spacy()


@given(st.lists(PIECES | st.text(max_size=3), max_size=25).map("".join))
def test_a_doc_has_the_text_that_was_given(any_pipeline, text):
    assert any_pipeline(text).text == text


@pytest.mark.parametrize("unit", ["a", "a.", "ab-", "(", "中", "\u200b", "a@", "The dog barks. "])
def test_a_million_characters_on_one_line(english, unit):
    text = unit * (1_000_000 // len(unit))
    assert "".join(english.annotate(text)["word"]) == visible(text)


def test_a_long_line_is_split_as_its_parts_are(cli):
    sentences = "The dog barks at Mr. Smith every night. He doesn't mind. "
    once = cli("tag", stdin=sentences)
    assert cli("tag", write("long.txt", sentences * 30_000)) == once * 30_000


def test_conllu_shows_documents_paragraphs_ranges_and_spacing(cli):
    lines = cli("tag", "--to", "conllu", stdin="We don’t know. Go!\n\nYes").splitlines()
    comments = [line.split(" id =")[0] for line in lines if line.startswith("#")]
    assert comments == [
        *("# newdoc", "# newpar", "# sent_id = 1", "# text = We don’t know."),
        *("# sent_id = 2", "# text = Go!", "# newpar", "# sent_id = 3", "# text = Yes"),
    ]
    rows = [line.split("\t") for line in lines if line[:1].isdigit()]
    assert [(row[0], row[1], row[2], row[9]) for row in rows[1:5]] == [
        ("2-3", "don’t", "_", "_"),
        ("2", "do", "do", "_"),
        ("3", "n’t", "not", "_"),
        ("4", "know", "know", "SpaceAfter=No"),
    ]


def test_spacys_rules_can_be_chosen(cli):
    learnt, rules = (
        cli("tag", "--to", "conllu", *more, stdin="We don't.")
        for more in ([], ["--tokenizer", "spacy"])
    )
    assert "2-3\tdon't" in learnt and "2-3" not in rules and "\tn't\t" in rules


def test_the_command_splits_without_spacy(tmp_path):
    script = (
        "import sys; from spacy_hmm_tagger.cli import app;"
        "app(['tag'], standalone_mode=False); assert 'spacy' not in sys.modules"
    )
    assert b"dog\tNN" in python("-c", script, stdin="The dog barks.").stdout


def test_no_words_at_all(english):
    """CI runs this with bounds checks too."""
    assert english.tag([]) == english.posteriors([]) == english.annotate(" ")["word"] == []
    assert english.tag_many([[], []]) == [[], []]
