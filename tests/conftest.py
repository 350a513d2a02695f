import os
from functools import cache
from pathlib import Path

import pytest
from helpers import ROOT, SAMPLE, VARIANTS, command, read_tagged, toy_corpus
from hypothesis import settings
from typer.testing import CliRunner

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.cli import app

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session", params=VARIANTS)
def toy(request):
    return HMM.train(toy_corpus(), request.param)


@pytest.fixture(scope="session")
def english():
    return HMM.english()


@pytest.fixture(scope="session")
def sample_model(tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "sample.hmm"
    CliRunner().invoke(
        app, ["train", str(SAMPLE / "train.conllu"), "-o", str(path), "--lang", "en"]
    )
    return path


@pytest.fixture(scope="session")
def treebank_file():
    folder = os.environ.get("HMM_TAGGER_TREEBANKS")
    if not folder:
        pytest.skip("HMM_TAGGER_TREEBANKS does not name a folder of UD treebanks")
    root = Path(folder).resolve()  # now, before a test changes the working folder
    return lambda name, part: root / name / f"{name}-ud-{part}.conllu"


@pytest.fixture(scope="session")
def treebank(treebank_file):
    return cache(lambda name, part: read_tagged(treebank_file(name, part)))


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs hmm-tagger in this process, in a folder of its own, and returns what it prints."""
    monkeypatch.chdir(tmp_path)

    def run(*arguments, stdin=None):
        result = CliRunner().invoke(app, list(map(str, arguments)), stdin, catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout_bytes.decode()

    return run


@pytest.fixture
def refused(cli):
    """Runs hmm-tagger as `cli` does, expects it to fail, and returns its message."""

    def run(*arguments, stdin=None):
        result = command(*arguments, stdin=stdin or b"", check=False)
        assert result.returncode == 1 and b"Traceback" not in result.stderr, result.stderr
        return result.stderr.decode()

    return run


@pytest.fixture(scope="session")
def lemma_corpus(tmp_path_factory):
    """The sample corpus, with model-labelled lemmas and features."""
    path = tmp_path_factory.mktemp("corpus") / "lemmas.conllu"
    CliRunner().invoke(app, ["tag", str(SAMPLE / "train.conllu"), "--keep-tags", "-o", str(path)])
    return path


@pytest.fixture(scope="session", params=["bundled", "learnt", "no spacing", "format 1"])
def any_model(request, english):
    """A model with each kind of segmenter."""
    if request.param == "learnt":
        return HMM.train(SAMPLE / "train.conllu")
    if request.param == "no spacing":
        return HMM.train(read_tagged(SAMPLE / "train.conllu"), lang="en")
    if request.param == "format 1":
        return HMM.load(ROOT / "tests" / "saved" / "format-1" / "trigram.hmm")
    return english
