"""A slip of the hand destroys nothing."""

import os
import re
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import pytest
from helpers import ROOT, SAMPLE, command, conllu, python, write

from spacy_hmm_tagger import HMM

TREE = "# note\n1\tDogs\tdog\tNOUN\tNNS\t_\t0\troot\t_\t_\n\n"
FILES = {
    "a.conllu": TREE,
    "b.conllu": TREE,
    "gold.conllu": conllu("The/VERB/VB"),
    "bare.conllu": conllu("The/_/_ dog/_/_"),
    "s.txt": "Dogs bark.\n",
    "t.txt": "Cats purr.\n",
    "titles.txt": "# Dogs\n",
    "texts.txt": "1\tDogs bark at night.\n",
    "x.tsv": "Dogs\tNNS\tdog\n",
    "x.vrt": "<s>\nDogs\tNNS\n</s>\n",
    "gold.tsv": "The\tVB\n",
    "words.tsv": "The\tDT\n",
    "gold.pos": "The/VB\n",
    "gold.jsonl": '{"words": ["The"], "tags": ["VB"], "id": 1}\n',
    "posts.jsonl": '{"text": "Dogs bark."}\n',
    "f/a.txt": "Dogs bark.\n",
    "f/a.tsv": "Dogs\tNNS\tdog\n",
    "k/a.txt": "Dogs bark.\n",
    "k/gold.tsv": "The\tVB\n",
    "capitals.tsv": "France\tParis\nPeru\tLima\n",
    "nothing.txt": "",
    "c.csv": "doc,sentence,word,tag\nhamlet.txt,12,Dogs,\nhamlet.txt,12,bark,\n",
    "crlf.tsv": "Dogs\r\nbark\r\n",
    "titled.tsv": "My corpus\nword\ttag\nDogs\t_\n",
    "lemma.vrt": "<s>\nDogs\t_\tHund\n</s>\n",
    "feats.conllu": "1\tis\t_\t_\t_\tMood=Ind\t_\t_\t_\t_\n\n",
    "new.hmm.counts": "my own notes",
    "fake.tsv.gz": "not compressed",
    "page.html": "<!DOCTYPE html><title>Mine</title>",
    "drawing.svg": "<svg></svg>",
}


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def files(cli, sample_model):
    for name, text in FILES.items():
        write(name, text)
    HMM.load(sample_model).save("m.hmm")
    Path("link.tsv").symlink_to("gold.tsv")
    os.link("words.tsv", "hard.tsv")


@pytest.mark.parametrize(
    "line, victim",
    [
        ("train -o a.conllu b.conllu", "a.conllu"),
        ("train a.conllu -o a.conllu", "a.conllu"),
        ("evaluate --report a.conllu b.conllu", "a.conllu"),
        ("evaluate a.conllu --report page.html", "page.html"),
        ("explain Dogs -o drawing.svg", "drawing.svg"),
        ("tag -o s.txt t.txt", "s.txt"),
        ("tag s.txt -o s.txt", "s.txt"),
        ("tag s.txt -o texts.txt", "texts.txt"),
        ("tag s.txt --to conllu -o titles.txt", "titles.txt"),
        ("tag gold.conllu -o gold.conllu", "gold.conllu"),
        ("tag gold.conllu -o gold.conllu --jobs 2", "gold.conllu"),
        ("tag gold.tsv -o link.tsv", "gold.tsv"),
        ("tag gold.pos -o gold.pos", "gold.pos"),
        ("tag gold.jsonl -o gold.jsonl", "gold.jsonl"),
        ("tag s.txt -o gold.jsonl", "gold.jsonl"),
        ("tag s.txt -o posts.jsonl", "posts.jsonl"),
        ("tag a.conllu --to tsv -o a.conllu", "a.conllu"),
        ("tag s.txt -o a.conllu", "a.conllu"),
        ("tag bare.conllu -o a.conllu", "a.conllu"),
        ("tag words.tsv s.txt -o words.tsv", "words.tsv"),
        ("tag f/a.txt -o f/", "f/a.tsv"),
        ("tag k -o k/gold.tsv", "k/gold.tsv"),
        ("tag s.txt -o m.hmm", "m.hmm"),
        ("tag s.txt -m m.hmm -o m.hmm", "m.hmm"),
        ("tag s.txt --lexicon words.tsv -o words.tsv", "words.tsv"),
        ("tag s.txt --lexicon words.tsv -o hard.tsv", "hard.tsv"),
        ("tag x.tsv -o x.tsv", "x.tsv"),
        ("tag x.vrt --from tsv --to tsv -o x.vrt", "x.vrt"),
        ("convert gold.tsv a.conllu", "a.conllu"),
        ("convert gold.pos x.tsv", "x.tsv"),
        ("tag s.txt -o capitals.tsv", "capitals.tsv"),
        ("tag s.txt -o gold.tsv", "gold.tsv"),
        ("tag a.conllu -o b.conllu", "b.conllu"),
        ("tag nothing.txt -o gold.tsv", "gold.tsv"),
        ("tag c.csv -o c.csv", "c.csv"),
        ("convert c.csv c.csv", "c.csv"),
        ("tag crlf.tsv -o crlf.tsv", "crlf.tsv"),
        ("tag titled.tsv -o titled.tsv", "titled.tsv"),
        ("tag lemma.vrt -o lemma.vrt", "lemma.vrt"),
        ("tag feats.conllu -o feats.conllu", "feats.conllu"),
        ("train a.conllu -o new.hmm", "new.hmm.counts"),
        ("tag s.txt -o fake.tsv.gz", "fake.tsv.gz"),
    ],
)
def test_a_slip_is_refused_unless_forced(cli, files, line, victim):
    before = contents()
    with pytest.raises(ValueError, match="would be lost.*--force") as error:
        cli(*line.split())
    assert Path(str(error.value).partition(":")[0]).samefile(victim)
    assert contents() == before
    cli(*line.split(), "--force")
    assert Path(victim).read_bytes() != before[Path(victim)]


@pytest.mark.parametrize(
    "line",
    [
        "train a.conllu -o other.hmm",
        "evaluate a.conllu --report new.html",
        "explain Dogs -o new.svg",
        *(
            f"tag s.txt -o new.{ending}"
            for ending in "txt tsv conllu pos jsonl csv parquet tsv.gz".split()
        ),
        *(f"tag a.conllu -o new.{ending}" for ending in "tsv conllu jsonl".split()),
        *(f"tag s.txt --confidence --alternatives --unseen -o new.{e}" for e in ("tsv", "conllu")),
        "tag posts.jsonl --unseen -o new.jsonl",
        "tag posts.jsonl -o posts.jsonl",
        "tag bare.conllu -o bare.conllu --confidence",
        "tag gold.conllu -o gold.conllu --keep-tags",
        "tag k -o k/all.tsv",
        "tag k -o k/tagged/",
        "tag k -o k --keep-tags",
        "convert a.conllu new.jsonl",
        "convert gold.pos new.conllu",
    ],
)
def test_the_same_command_gives_the_same_files_again(cli, files, line):
    cli(*line.split())
    first = contents()
    for _ in range(2):
        cli(*line.split())
        assert contents() == first


@pytest.mark.parametrize("line", ["convert a.conllu new.spacy", "tag s.txt --unseen -o new.spacy"])
def test_a_docbin_is_written_again(cli, files, line):
    for _ in range(2):
        cli(*line.split())
    with pytest.raises(ValueError, match="new.spacy.*would be lost"):
        cli("convert", "gold.tsv", "new.spacy")


def test_what_may_be_replaced(cli, files):
    cli("train", SAMPLE / "dev.conllu", "--base", "m.hmm", "-o", "m.hmm")
    for corpus in ("a.conllu", "gold.conllu"):
        cli("evaluate", corpus, "--report", "new.html")
        cli("explain", corpus, "-o", "new.svg")
    cli("tag", "s.txt", "-o", "nothing.txt")
    assert Path("nothing.txt").read_text() == cli("tag", "s.txt")


@pytest.mark.parametrize(
    "name, before, after",
    [
        ("a.tsv", "We\nran", "We\tPRP\nran\tVBD\n\n"),
        ("a.vrt", "<s>\r\nWe\t_\r\n</s>\r\n", "<s>\r\nWe\tPRP\twe\r\n</s>\r\n"),
        ("a.jsonl", '{"n":1e400,"words":["Go"] }', '{"n":1e400,"words":["Go"] , "tags": ["VB"]'),
        (
            "a.conllu",
            "1\tand" + "\t_" * 7 + "\tA=b\n\n",
            "1\tand\tand\tCCONJ\tCC\t_\t_\t_\t_\tA=b|Unseen",
        ),
    ],
)
def test_empty_cells_are_filled_in_place(cli, name, before, after):
    cli("tag", write(name, before), "-o", name, *["--unseen"] * (name == "a.conllu"))
    assert Path(name).read_bytes().decode().startswith(after)


def test_a_parquet_file_is_not_rewritten(cli):
    pd.DataFrame({"doc": ["hamlet.txt"], "sentence": [12], "word": ["Go"]}).to_parquet("c.parquet")
    with pytest.raises(ValueError, match="would be lost"):
        cli("tag", "c.parquet", "-o", "c.parquet")
    assert pd.read_parquet("c.parquet")["doc"].tolist() == ["hamlet.txt"]


@pytest.mark.parametrize("more", [[], ["--jobs", 2]])
def test_corrections_survive_the_command_that_made_the_file(cli, files, more):
    line = ["tag", "s.txt", "--confidence", "-o", "next.conllu", *more]
    cli(*line)
    corrected = Path("next.conllu").read_text().replace("NNS", "NNP")
    write("next.conllu", corrected)
    with pytest.raises(ValueError, match="next.conllu.*would be lost"):
        cli(*line)
    assert Path("next.conllu").read_text() == corrected


def test_a_refusal_does_not_wait_for_the_end_of_the_input(files):
    arguments = [sys.executable, "-m", "spacy_hmm_tagger", "tag", "-o", "gold.tsv"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"Dogs bark.\n\n")
        assert process.wait(120) == 1


def test_a_file_that_appears_meanwhile_stays(files):
    arguments = [sys.executable, "-m", "spacy_hmm_tagger", "tag", "-o", "late.tsv"]
    with subprocess.Popen(arguments, stdin=subprocess.PIPE, bufsize=0) as process:
        process.stdin.write(b"Dogs bark.\n\n")
        while not list(Path().glob(".hmm-tagger-*")):
            time.sleep(0.01)
        write("late.tsv", "mine")
    assert (process.returncode, Path("late.tsv").read_text()) == (1, "mine")


def test_ids_differ_between_the_files_of_a_folder(cli):
    for name in ("in/a.txt", "in/b c.txt", "in/sub/a.txt"):
        write(name, "Go. We left.")
    cli("tag", "in", "-o", "out/", "--to", "conllu")
    text = "".join(path.read_text() for path in Path("out").rglob("*.conllu"))
    ids = re.findall("^# (?:sent_id|newdoc id) = (.*)", text, re.M)
    assert len(ids) == len(set(ids)) == 9 and not re.search(r"[\s/]", "".join(ids))


def shell(line):
    line = line.replace("hmm-tagger", f'"{sys.executable}" -m spacy_hmm_tagger')
    return subprocess.run(line, shell=True, capture_output=True, text=True)


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
@pytest.mark.parametrize(
    "line",
    [
        "hmm-tagger tag --from tsv -o x.tsv < x.tsv",
        "hmm-tagger tag --from tsv -o gold.tsv < gold.tsv",
        "cat bare.conllu | hmm-tagger tag --from conllu -o a.conllu",
        "hmm-tagger tag gold.tsv >> gold.tsv",
    ],
)
def test_redirections_count(files, line):
    before, result = contents(), shell(line)
    assert (result.returncode, "--force" in result.stderr) == (1, True)
    assert contents() == before


@pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell")
def test_a_log_is_added_to(files):
    write("log", "earlier\n")
    shell("hmm-tagger tag gold.tsv -o /dev/stdout >> log")
    assert Path("log").read_bytes() == b"earlier\n" + command("tag", "gold.tsv").stdout


def test_the_project_replaces_only_its_own_results(cli):
    def convert(text):
        for part in ("train", "dev"):
            write(f"mine/{part}.pos", text)
        return python(ROOT / "scripts" / "convert_treebank.py", "mine", "corpus", check=False)

    assert convert("Go/VB").returncode == convert("We/PRP").returncode == 0
    write("corpus/train.spacy", "corrected")
    assert b"would be lost" in convert("We/PRP").stderr
