"""A client writes a little and waits for the answer."""

import select
import subprocess
import sys
import tempfile
from pathlib import Path

import nltk
import pytest
from helpers import write
from nltk.tag import HunposTagger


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


@pytest.fixture
def private_folder():
    """NLTK runs no program that lies below a shared folder."""
    with tempfile.TemporaryDirectory(dir=Path.home()) as folder:
        yield Path(folder)


def test_nltks_hunpos_client(sample_model, private_folder, monkeypatch):
    monkeypatch.setattr(nltk.data, "path", [str(sample_model.parent)])  # where models may lie
    script = f'#!/bin/sh\nexec "{sys.executable}" -m spacy_hmm_tagger tag --from tsv -m "$1"\n'
    program = write(private_folder / "hunpos-tag", script)
    program.chmod(0o700)
    with HunposTagger(str(sample_model), str(program), encoding="utf-8") as tagger:
        for _ in range(3):
            assert tagger.tag(["The", "ferry"]) == [("The", b"DT"), ("ferry", b"NN")]
