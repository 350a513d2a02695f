"""Vertical files and XML come out ready to index."""

from xml.etree import ElementTree

import pytest
from helpers import batches, read, write

from spacy_hmm_tagger.formats import streams

VERTICAL = """<text id="a&amp;b">
<head>
Geese
</head>
<p>
<s>
We
<hi rend="i">
book
</hi>
<lb/>
rooms
&amp;
cars
<g/>
.
</s>
</p>
</text>
"""


def first_cells(text):
    return [line.split("\t")[0] for line in text.splitlines()]


@pytest.mark.parametrize("piece", [5, streams.CHUNK_BYTES])
def test_markup_stays_in_place(cli, monkeypatch, piece):
    monkeypatch.setattr(streams, "CHUNK_BYTES", piece)
    tagged = cli("tag", write("a.vrt", VERTICAL))
    assert first_cells(tagged) == VERTICAL.splitlines()
    assert "book\tVBP\tbook\n" in tagged and "&amp;\tCC\t&amp;\n" in tagged
    assert read("a.vrt") == [[("Geese",)], [(word,) for word in "We book rooms & cars .".split()]]


def test_further_columns_stay(cli):
    tagged = cli("tag", write("a.vrt", "<s>\nwas\tX\twas\tB-NP\t7\n</s>\n"))
    assert tagged == "<s>\nwas\tVBD\tbe\tB-NP\t7\n</s>\n"


@pytest.mark.parametrize("name", ["a.vrt", "a.tt"])
@pytest.mark.parametrize("stop", [".\tSENT", "."])
def test_sentences_end_without_blank_lines(cli, monkeypatch, name, stop):
    monkeypatch.setattr(streams, "CHUNK_BYTES", 5000)
    sentence = "Dogs\tNNS\nbark\tVVP\n" if "\t" in stop else "Dogs\nbark\n"
    write(name, f"{sentence}{stop}\n" * 3000)
    assert read(name) == [[("Dogs",), ("bark",), (".",)]] * 3000


def test_xml_becomes_vertical_with_sentences(cli):
    text = '<t id="1"><head>Geese</head><p>We <hi>book</hi> R&amp;D. It is &lt;b&gt;.</p></t>'
    tagged = cli("tag", write("a.xml", text))
    sentences = ElementTree.fromstring(tagged).iter("s")
    assert ["".join(s.itertext()).split()[::3] for s in sentences] == [
        ["Geese"],
        ["We", "book", "R&D", "."],
        ["It", "is", "<b>", "."],
    ]
    assert first_cells(tagged)[:3] == ['<t id="1">', "<head>", "<s>"]


def test_sentences_that_would_not_nest_leave_the_xml_well_formed(cli):
    tagged = cli("tag", write("a.xml", "<p>We left <hi>early. They stayed</hi> late.</p>"))
    assert ElementTree.fromstring(tagged).find(".//hi") is not None


def test_no_external_entity_is_read(cli, refused):
    write("private.txt", "secret")
    write("a.xml", '<!DOCTYPE p [<!ENTITY e SYSTEM "private.txt">]><p>We saw &e;.</p>')
    assert "a.xml" in refused("tag", "a.xml")


def test_broken_xml_names_its_line(refused):
    assert "a.xml, line 2" in refused("tag", write("a.xml", "<p>\n<b></p>"))


def test_a_lexicon_may_have_treetaggers_lines(cli):
    write("lexicon.txt", "slack\tNNP slack\nping\tVBP ping\tVB ping\nthem\n")
    tagged = cli("tag", "--lexicon", "lexicon.txt", "--to", "slash", stdin="We ping them on slack")
    assert tagged == "We/PRP ping/VBP them/PRP on/IN slack/NNP\n"


@pytest.mark.parametrize(
    "before, after",
    [
        ("was\t1\tB-VP", "was\t1\tB-VP\tVBD\tbe"),
        ("was\tX\tB-VP", "was\tVBD\tB-VP\tbe"),
        ("was\twas\tX", "was\tbe\tVBD"),
    ],
)
def test_only_columns_of_tags_and_lemmas_are_replaced(cli, before, after):
    assert cli("tag", write("a.vrt", f"<s>\n{before}\n</s>\n")) == f"<s>\n{after}\n</s>\n"


def test_a_comment_may_name_the_columns(cli):
    top = "<!-- #vrt positional-attributes: word note lemma pos -->\n"
    assert cli("tag", write("a.vrt", top + "was\tx\ty\tZ\n")) == top + "was\tx\tbe\tVBD\n"


@pytest.mark.parametrize(
    "text, words",
    [
        ("He sat<note>there</note> down", "He sat there down"),
        ("on <choice><sic>teh</sic><corr>the</corr></choice> mat", "on teh the mat"),
        (
            "<persName><forename>Ann</forename><surname>Lee</surname></persName> left",
            "Ann Lee left",
        ),
        ('an exam\n<lb break="no"/>ple', "an example"),
        ("<hi>T</hi>he end", "The end"),
    ],
)
def test_elements_inside_a_sentence(cli, text, words):
    cli("tag", write("a.xml", f"<p>{text}</p>"), "-o", "a.vrt")
    assert read("a.vrt") == [[(word,) for word in words.split()]]


def test_one_long_block_is_streamed(cli):
    write("a.xml", "<t>" + "We <hi>book</hi> flights.\n" * 40_000 + "</t>")
    assert len(batches("a.xml")) > 1
    assert len(ElementTree.fromstring(cli("tag", "a.xml")).findall("s/hi")) == 40_000


XHTML = '<!DOCTYPE html PUBLIC "-//W3C//DTD XHTML 1.0 Strict//EN" "xhtml1-strict.dtd">\n'


def test_entities_in_attributes_are_kept(cli):
    page = XHTML + '<p title="caf&eacute; &lt;&LT;">Caf&eacute;</p>'
    assert cli("tag", write("a.xml", page)).startswith('<p title="café &lt;&lt;">\n<s>\nCafé\t')
    assert "Цена;" in cli("tag", write("a.xml", f'{XHTML}<p title="Цена;">x</p>'.encode("utf-16")))
    with pytest.raises(ValueError, match="&foo; is not defined"):
        cli("tag", write("a.xml", '<!DOCTYPE p SYSTEM "x" [<!ENTITY a "c&foo;">]><p b="&a;"/>'))
    with pytest.raises(ValueError, match="a.xml, line 2: &zork; is not defined"):
        cli("tag", write("a.xml", XHTML + "<p a='>' title='a&zork;'>Go</p>"))


def test_deep_nesting(cli):
    assert "Go\tVB" in cli("tag", write("a.xml", "<x>" * 3000 + "Go" + "</x>" * 3000))
    with pytest.raises(ValueError, match="a.xml, line 1: .*deep at most"):
        cli("tag", write("a.xml", "<x>" * 9000))


@pytest.mark.parametrize("encoding", ["Shift_JIS", "utf-8-sig", "utf-16", "cp1252"])
def test_any_encoding_can_be_named(cli, encoding):
    page = f'<?xml version="1.0" encoding="{encoding.removesuffix("-sig")}"?><p>§ 3</p>'
    assert "\n§\t" in cli("tag", write("a.xml", page.encode(encoding)), "--encoding", encoding)


@pytest.mark.parametrize("encoding", ["Shift_JIS", "nonsense"])
def test_a_declared_encoding_that_expat_lacks(cli, encoding):
    with pytest.raises(ValueError, match="a.xml, line 1: .*--encoding"):
        cli("tag", write("a.xml", f'<?xml version="1.0" encoding="{encoding}"?><p>Go</p>'))
