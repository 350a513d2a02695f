"""A slip of the hand destroys nothing."""

import os
import subprocess
import sys
from pathlib import Path

import pytest
from helpers import SAMPLE, command, conllu, write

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
    "page.html": "<!DOCTYPE html><title>Mine</title>",
    "drawing.svg": "<svg></svg>",
}


def contents():
    return {path: path.read_bytes() for path in Path().rglob("*") if path.is_file()}


@pytest.fixture
def files(cli, sample_model):
    for name, text in FILES.items():
        write(name, text)
    write("m.hmm", sample_model.read_bytes())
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
        "train a.conllu -o new.hmm",
        "evaluate a.conllu --report new.html",
        "explain Dogs -o new.svg",
        *(f"tag s.txt -o new.{ending}" for ending in "txt tsv conllu pos jsonl tsv.gz".split()),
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


def test_like_replaces_like(cli, files):
    cli("train", SAMPLE / "dev.conllu", "--base", "m.hmm", "-o", "m.hmm")
    cli("tag", "s.txt", "-o", "gold.tsv")
    cli("tag", "a.conllu", "-o", "b.conllu")
    cli("tag", "s.txt", "-o", write("empty.txt", ""))
    assert Path("gold.tsv").read_text() == Path("empty.txt").read_text() != FILES["gold.tsv"]


@pytest.mark.parametrize(
    "line", ["tag s.txt -o {}", "train a.conllu -o {}", "convert s.txt {}", "tag {}", "tag -m {}"]
)
def test_a_url_is_refused(cli, files, line):
    with pytest.raises(ValueError, match="s3://bucket/x.tsv: this is a URL"):
        cli(*line.format("s3://bucket/x.tsv").split())
    assert not Path("s3:").exists()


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
