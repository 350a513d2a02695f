"""ud:NAME, against a local server with archives of the sample corpus."""

import io
import json
import shutil
import tarfile
import threading
from concurrent.futures import ThreadPoolExecutor
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pooch
import pytest
import spacy
from helpers import ROOT, SAMPLE, conllu, python, write
from spacy.cli.train import train

from spacy_hmm_tagger import HMM

TRAIN, DEV, TEST = (
    (SAMPLE / f"{part}.conllu").read_text("utf-8") for part in ("train", "dev", "test")
)
README = "# Summary\n\nData available since: UD v2.0\nLicense: CC BY-NC-SA 4.0\nGenre: fiction\n"


def archive(**parts):
    files = {f"ga_toy-ud-{part.replace('_', '-')}.conllu": text for part, text in parts.items()}
    files |= {"README.md": README, "stats.xml": "<a/>", "old/ga_toy-ud-train.conllu": "x"}
    with io.BytesIO() as content:
        with tarfile.open(fileobj=content, mode="w:gz") as packed:
            for name, text in files.items():
                member = tarfile.TarInfo(f"UD_Irish-Toy-r2.16/{name}")
                member.size = len(text.encode())
                packed.addfile(member, io.BytesIO(text.encode()))
        return content.getvalue()


WHOLE = archive(train_a=TRAIN, train_b=DEV, test=TEST)
ARCHIVES = {
    "Irish-Toy": WHOLE,
    "Irish-IDT": WHOLE,
    "Irish-Cut": WHOLE[:-200],
    "Irish-Dropped": WHOLE,
    "Irish-Tiny": archive(test=TEST),
    "Irish-Withheld": archive(train=conllu("_/NOUN/N _/VERB/V")),
}


@pytest.fixture
def requested(cli, monkeypatch, tmp_path):
    paths = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            paths.append(self.path)
            name = self.path.removeprefix("/UD_").removesuffix("/archive/refs/tags/r2.16.tar.gz")
            if name not in ARCHIVES:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", len(ARCHIVES[name]))
            self.end_headers()
            self.wfile.write(ARCHIVES[name][: 500 if name == "Irish-Dropped" else None])

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        monkeypatch.setenv("HMM_TAGGER_UD_MIRROR", f"http://127.0.0.1:{server.server_port}")
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
        yield paths
        server.shutdown()


def test_a_treebank_is_fetched_once(cli, requested, tmp_path):
    cli("train", "ud:Irish-Toy", "-o", "ga.hmm")
    hmm, local = (
        HMM.train("ud:Irish-Toy"),
        HMM.train([SAMPLE / "train.conllu", SAMPLE / "dev.conllu"]),
    )
    assert hmm.to_bytes() == (tmp_path / "ga.hmm").read_bytes()
    assert (hmm.lang, hmm.info()["tokens"]) == ("ga", local.info()["tokens"])
    assert "CC BY-NC-SA 4.0" in cli("info", "-m", "ga.hmm")
    assert "CC BY-NC-SA 4.0" in hmm.updated(SAMPLE / "test.conllu").info()["licence"]
    named, found = (
        json.loads(cli("evaluate", corpus, "-m", "ga.hmm", "--json"))
        for corpus in ("ud:Irish-Toy", SAMPLE / "test.conllu")
    )
    assert named == found and len(requested) == 1
    assert len(list(tmp_path.glob("cache/*/ud/r2.16/*/*"))) == 4


@pytest.mark.parametrize(
    "name, cause",
    [
        ("Irish-Missing", "no treebank of this name"),
        ("Irish-Cut", "cut short"),
        ("Irish-Dropped", "could not download"),
        ("../Irish", "as in ud:French-Sequoia"),
    ],
)
def test_a_failed_download_leaves_nothing(requested, refused, tmp_path, name, cause):
    assert cause in refused("train", f"ud:{name}", "-o", "a.hmm")
    assert not [path for path in tmp_path.rglob("*") if path.is_file()]


@pytest.mark.parametrize("name, cause", [("Tiny", "no train part"), ("Withheld", "withheld")])
def test_a_treebank_that_cannot_be_learnt(requested, name, cause):
    with pytest.raises(ValueError, match=cause):
        HMM.train(f"ud:Irish-{name}")


def test_the_project_converts_a_named_treebank(requested, tmp_path):
    result = python(ROOT / "scripts" / "convert_treebank.py", "ud:Irish-Toy", "corpus")
    assert b"CC BY-NC-SA 4.0" in result.stdout
    assert (
        HMM.train("corpus/train.spacy").info()["tokens"]
        == HMM.train("ud:Irish-Toy").info()["tokens"]
    )
    assert "CC BY-NC-SA 4.0" in HMM.train("corpus/train.spacy").info()["licence"]


def test_the_licence_reaches_a_trained_pipeline(requested, tmp_path):
    level = pooch.get_logger().level
    paths = {"paths.train": "ud:Irish-Toy", "paths.dev": str(SAMPLE / "dev.conllu")}
    train(ROOT / "configs" / "default.cfg", "trained", overrides=paths)
    saved = tmp_path / "trained" / "model-last"
    assert "CC BY-NC-SA 4.0" in json.loads((saved / "meta.json").read_bytes())["license"]
    assert README in (saved / "hmm_tagger" / "LICENSE").read_text("utf-8")
    assert pooch.get_logger().level == level


def test_a_language_by_its_code(cli, requested, caplog, tmp_path):
    hmm = HMM.load("ud:ga")
    assert hmm.to_bytes() == HMM.train("ud:Irish-IDT").to_bytes()
    assert "CC BY-NC-SA 4.0" in caplog.text
    shutil.rmtree(next(tmp_path.rglob("UD_Irish-IDT")))  # the model alone is enough
    assert cli("tag", write("a.txt", "We ran"), "-m", "ud:ga", "--to", "slash").startswith("We/PRP")
    nlp = spacy.blank("ga")
    nlp.add_pipe("hmm_tagger", config={"model": "ud:ga"})
    nlp.to_disk("saved")
    shutil.rmtree(tmp_path / "cache")
    assert spacy.load("saved")("We ran")[0].tag_ == "PRP"
    assert len(requested) == 1


def test_two_processes_may_ask_at_once(requested):
    program = "from spacy_hmm_tagger import HMM; print(HMM.load('ud:ga').tag(['We']))"
    with ThreadPoolExecutor() as pool:
        results = list(pool.map(lambda _: python("-c", program).stdout, range(2)))
    assert results == [b"['PRP']\n"] * 2


def test_an_unknown_name_lists_near_ones(requested):
    for name in ("ud:french", "ud:French-GDS"):
        with pytest.raises(ValueError, match=r"r2\.16 .* ud:fr \(French-GSD\)"):
            HMM.load(name)


def test_a_language_with_no_model_fetches_nothing(requested):
    nlp = spacy.blank("ga")
    nlp.add_pipe("hmm_tagger")
    with pytest.raises(ValueError, match='"model": "ud:ga"'):
        nlp("Dia duit")
    assert requested == []
