import json
import shutil

import pytest
import spacy
from helpers import ROOT, SAMPLE, conllu, python, read
from spacy.cli.train import train
from spacy.util import load_config

from spacy_hmm_tagger import HMM

PATHS = {"paths.train": str(SAMPLE / "train.conllu"), "paths.dev": str(SAMPLE / "dev.conllu")}


def trained(folder, config="default.cfg", **overrides):
    train(ROOT / "configs" / config, folder, overrides=PATHS | overrides)
    return spacy.load(folder / "model-best")


@pytest.mark.parametrize(
    "config, variant, labels",
    [("default.cfg", "trigram", None), ("textbook.cfg", "textbook", ["tag"])],
)
def test_a_config_gives_the_model_of_the_whole_corpus(tmp_path, config, variant, labels):
    nlp = trained(tmp_path, config)
    expected = HMM.train(SAMPLE / "train.conllu", variant, labels=labels, lang="en")
    assert nlp.get_pipe("hmm_tagger").hmm.to_bytes() == expected.to_bytes()
    assert 0.6 < nlp.meta["performance"]["tag_acc"] < 1


def test_with_no_xpos_the_upos_is_scored_as_the_tag(tmp_path):
    path = tmp_path / "a.conllu"
    path.write_text(conllu("le/DET/_ chat/NOUN/_"))
    nlp = trained(tmp_path, **dict.fromkeys(PATHS, str(path)))
    assert nlp.meta["performance"]["tag_acc"] == 1


def test_beside_a_trainable_component(tmp_path):
    nlp = spacy.util.load_model_from_config(load_config(ROOT / "configs" / "default.cfg"))
    nlp.add_pipe("senter")
    nlp.config.to_disk(tmp_path / "both.cfg")
    both = trained(tmp_path, tmp_path / "both.cfg", **{"training.max_steps": 3})
    assert both.get_pipe("hmm_tagger").hmm.info()["sentences"] == len(read(SAMPLE / "train.conllu"))


def test_a_streamed_corpus_is_not_cut_short_in_silence(tmp_path):
    with pytest.raises(ValueError, match="first 100 examples"):
        trained(tmp_path, **{"training.max_epochs": -1})


@pytest.fixture
def project(tmp_path):
    for name in ("assets/sample", "configs", "scripts"):
        shutil.copytree(ROOT / name, tmp_path / name)
    shutil.copy(ROOT / "project.yml", tmp_path)
    return tmp_path


def test_the_project_runs_offline(project, cli, sample_model):
    python("-m", "spacy", "project", "run", "all", project)
    assert 0.7 < json.loads((project / "metrics" / "sample.json").read_text())["tag_acc"] < 1
    saved = project / "training" / "sample" / "model-best"
    assert spacy.load(saved).get_pipe("hmm_tagger").hmm.to_bytes() == sample_model.read_bytes()
    assert (
        cli("tag", "-m", saved, "--to", "slash", stdin="The dog barks.")
        == "The/DT dog/NN barks/VBZ ./.\n"
    )


def test_a_damaged_asset_stops_the_first_command(project):
    shutil.copytree(SAMPLE, project / "assets" / "en_ewt")
    for part in ("train", "dev"):
        (project / "assets/en_ewt" / f"{part}.conllu").rename(
            project / "assets/en_ewt" / f"en_ewt-ud-{part}.conllu"
        )
    result = python(
        "scripts/convert_treebank.py", "assets/en_ewt", "corpus", cwd=project, check=False
    )
    assert result.returncode and b"is damaged" in result.stderr


def test_any_pipeline_can_teach(project):
    teacher = spacy.blank("en")
    teacher.add_pipe("hmm_tagger")
    teacher.to_disk(project / "teacher")
    (project / "mine.txt").write_text("The quokka was eating leaves. " * 20)
    settings = {
        "teacher": "teacher",
        "text": "mine.txt",
        "held_out": "mine.txt",
        "gold": "assets/sample/train.conllu",
    }
    overrides = [part for name, value in settings.items() for part in (f"--vars.{name}", value)]
    assert (
        b"taught 100.00%"
        in python("-m", "spacy", "project", "run", "teach", project, *overrides).stdout
    )
    taught = HMM.load(project / "training" / "taught.hmm")
    assert "quokka" in taught.model.tagger.tables.forms.tolist()
