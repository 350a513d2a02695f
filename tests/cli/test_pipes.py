"""A client writes a little and waits for the answer."""

import select
import subprocess
import sys
from contextlib import nullcontext
from unittest.mock import patch

import pytest
from helpers import batches, write

from spacy_hmm_tagger.data.batch import Batch, Texts
from spacy_hmm_tagger.formats import streams
from spacy_hmm_tagger.formats.base import Source
from spacy_hmm_tagger.formats.registry import FORMATS


@pytest.mark.parametrize("jobs", ["1", "2"])
@pytest.mark.parametrize(
    "format, question",
    [
        ("tsv", "We\nbook\n\n"),
        ("tokens", "We book\n"),
        ("text", "We book\n\n"),
        ("jsonl", '{"text": "We book"}\n'),
        ("vertical", "<s>\nWe\nbook\n</s>\n"),
        ("conllu", "1\tWe" + "\t_" * 8 + "\n2\tbook" + "\t_" * 8 + "\n\n"),
    ],
)
def test_a_pause_is_answered(format, question, jobs):
    arguments = ["-m", "spacy_hmm_tagger", "tag", "--from", format, "--to", "slash", "--jobs", jobs]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "bufsize": 0}
    with subprocess.Popen([sys.executable, *arguments], **pipes) as process:
        for _ in range(2):
            process.stdin.write(question.encode())
            assert select.select([process.stdout], [], [], 60)[0]
            assert process.stdout.readline() == b"We/PRP book/VBP\n"


@pytest.mark.parametrize(
    "words",
    [
        "Hello",
        "1,000 2,500",
        "a form,tag",
        "text is , here ;",
        "word tag",
        "&amp; a;b .",
        ",",
        "Hi,",
        "I like New_York_City",
    ],
)
def test_a_hunpos_client_gets_its_first_answer(words):
    question = (words.replace(" ", "\n").replace("_", " ") + "\n\n").encode()
    asked = []

    def client():
        yield question
        asked.append("again")

    first = next(batches_through_pipe(client(), "tsv"))
    assert first.sentences() == [[word.replace("_", " ") for word in words.split()]] and not asked


def batches_through_pipe(parts, format):
    """The input pauses after each part, which is asked for only when the reader waits."""

    class Pipe:
        def read1(self, size):
            return next(parts, b"")

    with (
        patch.object(streams, "open_binary", lambda source: nullcontext(Pipe())),
        patch.object(streams, "has_more", lambda *_: False),
    ):
        yield from Source("-", FORMATS[format]).inputs()


PAUSED = [
    ("tsv", "My corpus\n\nword\ttag\nWe\tPRP\nran\tVBD\n\nGo\tVB\n"),
    ("tsv", "Corpus\ntag\tword\nPRP\tWe\n\nVB\tGo\n"),
    ("tsv", "Corpus,,\n,,\nword,tag,sentence\nWe,PRP,1\nGo,VB,2\n"),
    ("tsv", "Go,VB\n\nWe,PRP\nran,VBD\n"),
    ("tsv", "Go VB\n\nWe PRP\nran VBD\n"),
    ("tsv", "word\tpos\ttag\nGo\tX\tO\n\nWe\tPRP\tO\nAnn\tNNP\tB-PER\n"),
    ("tsv", "1\tCD\t1\n\nWe\tPRP\twe\nran\tVBD\tran\n"),
    ("tsv", "id\ttext\n\n1\tWe ran.\n2\tGo on.\n"),
    ("vertical", 'He\nsaid\n"\nGo\n.\n"\nWe\nran\n.\n'),
    ("vertical", "<s>\n1\t1\tCD\n</s>\n<s>\nWe\twe\tPRP\nsing\tsing\tVBP\n</s>\n"),
    ("vertical", "<!-- #vrt positional-attributes: word lemma pos -->\n<s>\nran\t_\t_\n</s>\n"),
    ("text", 'A title\n\nHe said "Go.\n" We ran.\n\n\nThe end'),
]


@pytest.mark.parametrize("format, content", PAUSED)
def test_pauses_change_nothing(cli, format, content):
    def seen(found):
        words = [batch for batch in found if isinstance(batch, Batch)]
        return (
            [
                own
                for batch in found
                if isinstance(batch, Texts)
                for own in batch.strings[0].split("\n\n")
                if own.strip()
            ],
            [sentence for batch in words for sentence in batch.sentences()],
            *([cell for b in words for cell in b.column(n).tolist()] for n in ("tag", "lemma")),
        )

    lines = iter(content.encode().splitlines(True))
    from_pipe, from_file = (
        list(batches_through_pipe(lines, format)),
        batches(write("a", content), format),
    )
    assert str(seen(from_pipe)).replace("\\n", "") == str(seen(from_file)).replace("\\n", "")


@pytest.mark.parametrize("parts", [["Corpus", "word\ttag\nGo\tVB"], ["dog,nn", "cat,nn\nthe,dt"]])
def test_an_answer_that_is_overturned_is_an_error(parts):
    with pytest.raises(ValueError, match="were answered as words"):
        list(batches_through_pipe((f"{part}\n\n".encode() for part in parts), "tsv"))
