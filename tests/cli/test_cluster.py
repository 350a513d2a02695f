"""A real scheduler and two worker processes, on loopback."""

import subprocess
import sys
import time

import pytest
from helpers import SAMPLE, command, write

from spacy_hmm_tagger.cluster import tag_column

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")


@pytest.fixture(scope="module")
def client():
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
    }
    with distributed.LocalCluster(**options) as cluster, distributed.Client(cluster) as client:
        yield client


@pytest.fixture
def corpus(tmp_path):
    (tmp_path / "in").mkdir()
    for i, part in enumerate(["train", "dev", "test"] * 2):
        (tmp_path / "in" / f"{i}.conllu").write_bytes(
            (SAMPLE / f"{part}.conllu").read_bytes() * (300 + i)
        )
    return tmp_path / "in"


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def run_and_kill_a_worker(client, *arguments):
    client.wait_for_workers(2)
    process_ids = client.run(lambda: __import__("os").getpid())
    line = [
        sys.executable,
        "-m",
        "spacy_hmm_tagger",
        *map(str, arguments),
        "--scheduler",
        client.scheduler.address,
    ]
    with subprocess.Popen(line) as job:
        while not (
            busy := [
                w
                for w, tasks in client.processing().items()
                if any("file" in str(t) for t in tasks)
            ]
        ):
            assert job.poll() is None, "the job ended before a worker could be killed"
            time.sleep(0.005)
        psutil.Process(process_ids[busy[0]]).kill()
        assert job.wait(120) == 0


def test_tagging_survives_a_killed_worker(client, corpus, tmp_path, sample_model):
    command("tag", corpus, "-m", sample_model, "-o", tmp_path / "alone")
    run_and_kill_a_worker(client, "tag", corpus, "-m", sample_model, "-o", tmp_path / "shared")
    assert contents(tmp_path / "shared") == contents(tmp_path / "alone")


def test_training_survives_a_killed_worker(client, corpus, tmp_path):
    command("train", corpus, "-o", tmp_path / "alone.hmm")
    run_and_kill_a_worker(client, "train", corpus, "-o", tmp_path / "shared.hmm")
    assert (tmp_path / "shared.hmm").read_bytes() == (tmp_path / "alone.hmm").read_bytes()


def test_a_bad_file_is_named_and_the_other_work_is_kept(client, tmp_path, sample_model):
    (tmp_path / "bad.conllu").write_text("1\tcut\n")
    inputs = [
        tmp_path / "bad.conllu",
        SAMPLE / "train.conllu",
        "--scheduler",
        client.scheduler.address,
    ]
    tagged = command("tag", *inputs, "-o", tmp_path / "out", check=False)
    trained = command("train", *inputs, "-o", tmp_path / "m.hmm", "--lang", "en", check=False)
    for result in (tagged, trained):
        assert result.returncode == 1
        assert b"bad.conllu, line 1" in result.stderr
    assert list(contents(tmp_path / "out")) == ["train.conllu"]
    assert not (tmp_path / "m.hmm").exists()
    assert (tmp_path / "m.hmm.partial").read_bytes() == sample_model.read_bytes()


def test_the_rule_for_outputs_holds_on_the_cluster(client, tmp_path):
    for name, content in (("a.tsv", "a\tDT\tlemma\n"), ("b.tsv", "The\tVB\n")):
        path = write(tmp_path / name, content)
        result = command(
            "tag", path, "-o", path, "--scheduler", client.scheduler.address, check=False
        )
        assert result.returncode == 1
        assert name.encode() in result.stderr and b"--force" in result.stderr
        assert path.read_text() == content


def test_a_dataframe_column(client, tmp_path):
    dataframe = pytest.importorskip("dask.dataframe")
    frame = dataframe.from_dict(
        {"text": ["Prices fell. We left.", None, "", "The book"]}, npartitions=2
    )
    tagged = tag_column(frame["text"]).compute()
    assert tagged["tags"].tolist() == [["NNS", "VBD", ".", "PRP", "VBD", "."], [], [], ["DT", "NN"]]
    assert tagged["words"][3] == ["The", "book"]
    tag_column(frame).to_parquet(tmp_path)  # a table of one column stands for that column
    assert list(dataframe.read_parquet(tmp_path).compute()["lemmas"][0][:2]) == ["price", "fall"]


def test_workers_need_no_shared_disk(client, store, store_settings, sample_model):
    options, environment = store_settings

    def configure():
        __import__("os").environ.update(environment)
        __import__("fsspec").config.conf["s3"] = options

    client.wait_for_workers(2)
    client.run(configure)
    for part in ("train", "dev"):
        store.put_file(str(SAMPLE / f"{part}.conllu"), f"{store.url}/in/{part}.conllu")
    for name, more in (("alone", []), ("shared", ["--scheduler", client.scheduler.address])):
        command("tag", f"{store.url}/in", "-m", sample_model, "-o", f"{store.url}/{name}", *more)
        command("train", f"{store.url}/in", "-o", f"{store.url}/{name}/m.hmm", *more)
    alone, shared = (store.cat(store.find(f"{store.url}/{name}")) for name in ("alone", "shared"))
    assert len(shared) == 4 and list(alone.values()) == list(shared.values())
