import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from spacy_hmm_tagger.formats import table
from spacy_hmm_tagger.formats.corpus import FORMATS, WRITABLE
from spacy_hmm_tagger.formats.sentence import Context, FormatError, Sentence

CONTEXT = Context("test")
AWKWARD = [
    '"',
    '""""',
    '"a,b"',
    "#",
    "a/b",
    "New York",
    "<s>",
    "_",
    "1-2",
    "\ufeffa",
    "a\u2028b",
    "a\tb",
    " a",
    "word",
]
WORDS = st.text(
    st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=4
) | st.sampled_from(AWKWARD)
TOKENS = st.tuples(WORDS, st.sampled_from(["NN", "''", "#", "A B", "X/Y", '"', "POS"]))
FRAGMENTS = st.lists(
    st.sampled_from(
        [*'\t\t\n\n\r _#/-."{}[]:,1', "\t_" * 4, "1-2", '"words"', "word,tag,sentence\n"]
    )
    | st.text(max_size=2)
)


@pytest.mark.parametrize("name", WRITABLE)
@given(st.lists(st.lists(TOKENS, min_size=1, max_size=4), max_size=3))
def test_what_is_written_reads_back_or_is_refused(name, corpus):
    sentences = [
        Sentence([word for word, _ in tokens], tags=[tag for _, tag in tokens]) for tokens in corpus
    ]
    try:
        written = FORMATS[name].render(sentences, CONTEXT)
    except FormatError as error:
        assert "cannot hold" in str(error)
        assert name in ("conllu", "tsv", "slash")
        assert not all(
            word.isalnum() and tag.isalnum() for tokens in corpus for word, tag in tokens
        )
        return
    read = [
        list(zip(s.words, s.tags, strict=True))
        for s in FORMATS[name].parse(written, CONTEXT)
        if s.words
    ]
    if name == "spacy":  # in a Doc, whitespace is not a word
        corpus = list(filter(None, ([t for t in tokens if t[0].strip()] for tokens in corpus)))
    assert read == corpus


@pytest.mark.parametrize("name", [name for name in FORMATS if name != "spacy"])
@given(FRAGMENTS.map("".join))
def test_any_text_is_read_or_refused(name, text):
    with contextlib.suppress(FormatError):
        content = table.read(text.splitlines(keepends=True), CONTEXT) if name == "csv" else text
        sentences = FORMATS[name].parse(content, CONTEXT)
        assert all(len(s.column("tag")) == len(s.words) for s in sentences)
        if name == "conllu":
            assert FORMATS[name].render(sentences, CONTEXT) == text
        if name == "tokens":
            assert "".join(w for s in sentences for w in s.words).replace("\ufeff", "") == "".join(
                text.replace("\ufeff", "").split()
            )


@given(st.binary(min_size=1))
def test_foreign_bytes_are_not_a_docbin(data):
    with pytest.raises(FormatError, match="not a DocBin"):
        FORMATS["spacy"].parse(data, CONTEXT)
