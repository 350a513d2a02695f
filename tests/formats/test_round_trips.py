"""Generated files through each reader and writer. CI runs this with bounds checks on, too."""

import json
import random
import re
from contextlib import suppress

import pytest
from helpers import batches, read, write
from hypothesis import given, settings
from hypothesis import strategies as st

from spacy_hmm_tagger.api import HMM
from spacy_hmm_tagger.data.batch import Batch
from spacy_hmm_tagger.data.strings import Strings
from spacy_hmm_tagger.errors import FormatError
from spacy_hmm_tagger.formats.registry import FORMATS, writer_for
from spacy_hmm_tagger.model.annotator import Annotator

AWKWARD = ['"', '""""', '"a,b"', "#", "a/b", "New York", "<s>", "_", "1-2", "\ufeffa", "a\u2028b"]
AWKWARD += ["a\tb", " a", "word"]
WORDS = st.text(
    st.characters(codec="utf-8", exclude_characters="\0"), min_size=1, max_size=4
) | st.sampled_from(AWKWARD)
TOKENS = st.tuples(WORDS, st.sampled_from(["NN", "''", "#", "A B", "X/Y", '"', "POS"]))
CELLS = st.text(st.characters(codec="utf-8", exclude_characters="\0\t\n\r"), min_size=1, max_size=9)
PIECES = [
    *'\t\t\n\n\r _#/-."{}[]:,1<>\ufeff\x0bé',
    "\t_" * 4,
    "1-2",
    '"words"',
    "word,tag,sentence\n",
    "",
]
FRAGMENTS = st.sampled_from(PIECES)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("generated")


def rendered(name, some_batches):
    writer = writer_for(name)
    return b"".join(writer.joined(map(writer.render, some_batches)))


@st.composite
def treebanks(draw):
    """A valid treebank, as lines of cells, and its sentences' words."""
    lines, sentences = (
        [],
        draw(st.lists(st.lists(CELLS, min_size=1, max_size=5), min_size=1, max_size=3)),
    )
    for words in sentences:
        lines += [["# " + comment] for comment in draw(st.lists(CELLS, max_size=2))]
        for number, word in enumerate(words, 1):
            if number == 1 and len(words) > 1 and draw(st.booleans()):
                lines.append(["1-2", draw(CELLS), *"_" * 8])
            lines.append([str(number), word, draw(CELLS), *"_" * 6, draw(CELLS)])
            if draw(st.integers(0, 5)) == 0:
                lines.append([f"{number}.1", *"_" * 9])
        lines.append([""])
    return lines, sentences


def text_of(lines, line_end="\n"):
    return "".join("\t".join(cells) + line_end for cells in lines)


@st.composite
def damaged(draw, texts):
    text = draw(texts)
    for _ in range(draw(st.integers(1, 3))):
        place = draw(st.integers(0, len(text)))
        text = text[:place] + draw(FRAGMENTS) + text[place + draw(st.integers(0, 2)) :]
    return text


@pytest.mark.parametrize("name", [name for name, known in FORMATS.items() if known.writer])
@given(corpus=st.lists(st.lists(TOKENS, min_size=1, max_size=4), max_size=3))
def test_what_is_written_reads_back_or_is_refused(folder, name, corpus):
    batch = Batch.of_sentences([[word for word, _ in tokens] for tokens in corpus])
    batch = batch.with_columns({"tag": Strings.of([tag for tokens in corpus for _, tag in tokens])})
    try:
        written = rendered(name, [batch])
    except FormatError as error:
        assert "cannot hold" in str(error)
        assert name not in ("jsonl", "spacy")
        assert not all(
            word.isalnum() and tag.isalnum() for tokens in corpus for word, tag in tokens
        )
        return
    if name == "spacy":  # in a Doc, whitespace is not a word
        corpus = list(filter(None, ([t for t in tokens if t[0].strip()] for tokens in corpus)))
    assert read(write(folder / "file", written), "tag", format=name) == corpus


@given(treebank=treebanks(), line_end=st.sampled_from(["\n", "\r\n", "\r"]))
def test_a_treebank_is_written_back_with_only_its_tags_changed(folder, treebank, line_end):
    lines, sentences = treebank
    (batch,) = [
        b for b in batches(write(folder / "a.conllu", text_of(lines, line_end) + "#")) if len(b)
    ]
    assert batch.sentences() == sentences
    assert batch.multiwords.forms.tolist() == [cells[1] for cells in lines if cells[0] == "1-2"]
    tags = [f"T{i}" for i in range(len(batch))]
    words = [cells for cells in lines if cells[0].isdigit()]
    for cells, tag in zip(words, tags, strict=True):
        cells[4] = tag
    written = rendered("conllu", [batch.with_columns({"tag": Strings.of(tags)})])
    assert written.decode() == text_of(lines, line_end)


@settings(max_examples=200)
@given(text=damaged(treebanks().map(lambda treebank: text_of(treebank[0]))))
def test_a_damaged_treebank_is_refused_or_read_as_python_splits_it(folder, text):
    path = write(folder / "a.conllu", text)
    try:
        found = batches(path)
    except FormatError as error:
        assert re.match(r".*a\.conllu, line \d+: ", str(error))
        return
    rows = [line.split("\t") for line in re.split("\r\n|\r|\n", text)]
    words = [cells[1] for cells in rows if cells[0].lstrip("\ufeff").strip().isdigit()]
    assert [word for batch in found for word in batch.words.tolist()] == words
    copies = [b.with_columns({"pos": b.columns["pos"].packed()}) for b in found]
    assert rendered("conllu", copies).decode().replace("_", "") == text.replace("_", "")


SAMPLES = {
    "text": "Café au lait.\n\nGo on",
    "tokens": "Café au lait .\ngo\n",
    "tsv": 'Café\tNN\n"a,b"\tX\n\n<s>\ngo\tVB\n',
    "csv": "sentence,word,tag\n1,Café,NN\n2,go,VB\n",
    "slash": "Café/NN 1/2/CD\ngo/VB\n",
    "jsonl": '{"words": ["Café au lait", "and some more"], "tags": ["a long tag", "and another"]}\n'
    + json.dumps({"text": "Most of a line lies in its strings, where damage is no fault. " * 4}),
    "vertical": '<p id="1">\n<s>\nCafé\tNN\tcafé\n<g/>\n&amp;\tCC\n</s>\ngo\n.\n</p>\n',
    "conll": "-DOCSTART- -X-\n\nCafé NN B-NP\nau FW O\n\ngo VB B-VP\n",
    "xml": '<p n="a name">Café au lait, and much more text than <hi>markup</hi>. So it goes on, '
    "and most damage leaves it well-formed.</p>",
}


def damage(text, rng):
    for _ in range(rng.choice([1, 1, 1, 2])):
        place = rng.randint(0, len(text))
        text = text[:place] + rng.choice(PIECES) + text[place + rng.randint(0, 2) :]
    return text


def is_read(path, name):
    """Or else it is refused with its name. What is read can be split and written."""
    try:
        found = list(map(Annotator(HMM.english().model).split, batches(path, name)))
    except FormatError as error:
        assert str(error).startswith(f"{path}, line" if name != "parquet" else f"{path}: ")
        return None
    for batch in found:
        assert batch.sentence_starts[-1] == len(batch) == len(batch.column("tag").tolist())
    with suppress(FormatError):
        rendered(name if FORMATS[name].writer else "vertical", found)
    return [words for batch in found for words in batch.sentences()]


@pytest.mark.parametrize("name", SAMPLES)
def test_any_damaged_file_is_read_or_refused(folder, name):
    rng, n_read = random.Random(0), 0
    for _ in range(150):
        text = damage(SAMPLES[name], rng)
        sentences = is_read(write(folder / "file", text), name)
        n_read += sentences is not None
        if name == "tokens":
            lines = [line.removeprefix("\ufeff").split() for line in re.split("[\r\n]", text)]
            assert sentences == list(filter(None, lines))
    assert n_read > 60


def test_a_damaged_parquet_file_is_refused_or_read_as_it_was(folder):
    batch = Batch.of_sentences([["Café", "au", "lait"], ["go"]])
    whole, rng = rendered("parquet", [batch]), random.Random(0)
    for _ in range(150):
        content = bytearray(whole)
        content[rng.randrange(len(whole))] ^= 1 << rng.randrange(8)
        sentences = is_read(write(folder / "file", bytes(content)), "parquet")
        assert not sentences or sum(sentences, []) == ["Café", "au", "lait", "go"]


@given(data=st.binary(min_size=1))
def test_foreign_bytes_are_not_a_docbin(folder, data):
    with pytest.raises(FormatError, match="not a DocBin"):
        batches(write(folder / "a.spacy", data))
