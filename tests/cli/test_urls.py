import gzip
import json
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import fsspec
import pytest
from fsspec.registry import known_implementations
from helpers import SAMPLE, WORKED_EXAMPLE, conllu, write

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.jobs import guard

TEXT = b"Prices fell. We left.\n\n" * 2000
POSTS = b'{"id": 7, "text": "Prices fell."}\n{"id": 9, "text": "Go!"}\n'


@pytest.fixture
def web():
    """Serves TEXT under any name. The name says how the connection is dropped, if it is."""

    class Handler(BaseHTTPRequestHandler):
        def do_HEAD(self):
            self.send_response(403 if "private" in self.path else 200)
            if "unsized" not in self.path or self.command == "HEAD":
                self.send_header("Content-Length", str(len(self.body())))
            if ".gz" in self.path:
                self.send_header("Content-Encoding", "gzip")
            self.end_headers()

        def do_GET(self):
            self.do_HEAD()
            self.wfile.write(self.body()[: 230 if "dropped" in self.path else None])

        def body(self):
            return Path("served").read_bytes() if "served" in self.path else TEXT

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"127.0.0.1:{server.server_port}"
        server.shutdown()


def contents(store):
    return {name.partition("/")[2]: store.cat_file(name) for name in store.find(store.url)}


@pytest.mark.parametrize("ending", ["csv", "jsonl.zst", "parquet", "conllu.gz", "spacy"])
def test_a_store_gives_what_a_disk_gives(cli, store, ending):
    store.pipe_file(f"{store.url}/in.jsonl.gz", gzip.compress(POSTS))
    cli("tag", f"{store.url}/in.jsonl.gz", "-o", f"{store.url}/out.{ending}")
    cli("tag", write("in.jsonl", POSTS), "-o", f"out.{ending}")
    assert contents(store).keys() == {"in.jsonl.gz", f"out.{ending}"}
    assert contents(store)[f"out.{ending}"] == Path(f"out.{ending}").read_bytes()
    again = cli("tag", f"{store.url}/out.{ending}", "--to", "slash")
    assert again == "Prices/NNS fell/VBD ./.\nGo/VB !/.\n"


def test_folders(cli, store):
    for name in ("a.txt", "b [1]/c.txt", ".hidden/d.txt", "README", "/escaped.txt"):
        store.pipe_file(f"{store.url}/in/{name}", b"Go!")
    store.pipe_file(f"{store.url}/inner.txt", b"Not below in/.")
    for _ in range(2):  # the output of the first run is no input of the second
        cli("tag", f"{store.url}/in", "-o", f"{store.url}/in/out/", "--to", "slash")
    made = {name: data for name, data in contents(store).items() if "out/" in name}
    assert made == dict.fromkeys(["in/out/a.pos", "in/out/b [1]/c.pos"], b"Go/VB !/.\n")
    listed = cli("tag", f"{store.url}/in/", "--from", "text", "--to-columns", "file").split("\n")
    assert set(listed) == {f"{store.url}/in/a.txt", f"{store.url}/in/b [1]/c.txt", ""}


def test_the_rule_for_outputs_holds(cli, store):
    out, own = f"{store.url}/out.tsv", f"{store.url}/own.conllu"
    store.pipe_file(out, b"France\tParis\n")
    for line in (["tag", write("a.txt", "Go!")], ["train", SAMPLE / "train.conllu"]):
        with pytest.raises(ValueError, match="out.tsv: it is not.*--force"):
            cli(*line, "-o", out)
    assert store.cat_file(out) == b"France\tParis\n"
    cli("tag", "a.txt", "-o", out, "--force")
    assert store.cat_file(out) == b"Go\tVB\n!\t.\n\n"

    store.pipe_file(own, conllu("Go/_/_").encode())
    cli("tag", own, "-o", own)
    assert b"VERB\tVB" in store.cat_file(own)
    store.pipe_file(own, gold := conllu("Go/NOUN/NN").encode())
    with pytest.raises(ValueError, match="it is the input"):
        cli("tag", own, "-o", own)
    assert store.cat_file(own) == gold


def test_a_file_that_is_written_meanwhile_stays(store, tmp_path):
    approve = guard.watch(url := f"{store.url}/out.tsv")
    store.pipe_file(url, b"theirs")
    approve(write(tmp_path / "same", "theirs"))
    with pytest.raises(ValueError, match="written while"):
        approve(write(tmp_path / "draft", "ours"))


def test_a_failed_run_leaves_nothing(cli, store):
    with pytest.raises(ValueError, match="not JSON"):
        cli("tag", write("in.jsonl", POSTS * 20_000 + b"{"), "-o", f"{store.url}/out.csv")
    assert contents(store) == {}


def test_a_model_and_its_counts(cli, store, sample_model):
    store.put_file(str(SAMPLE / "train.conllu"), corpus := f"{store.url}/train.conllu")
    cli("train", corpus, "-o", model := f"{store.url}/my.hmm", "--lang", "en")
    assert store.cat_file(model) == sample_model.read_bytes()
    assert HMM.load(model).updated([[("zorb", "NN")] * 9]).tag(["zorb"]) == ["NN"]


def test_where_an_upload_would_show_too_soon_it_is_renamed(cli, monkeypatch):
    memory = fsspec.filesystem("memory")
    cli("tag", write("a.txt", "Go!"), "-o", "memory://renamed/a.pos")

    def break_off(self, source, target):
        self.pipe_file(target, b"Sto")
        raise ConnectionError("dropped")

    monkeypatch.setattr(type(memory), "put_file", break_off)
    with pytest.raises(OSError, match="dropped"):
        cli("tag", write("a.txt", "Stop!"), "-o", "memory://renamed/a.pos", "--force")
    assert memory.cat(memory.find("renamed")) == {"/renamed/a.pos": b"Go/VB !/.\n"}


def test_the_web(cli, web):
    assert cli("tag", f"http://{web}/a.txt?sig=x") == cli("tag", write("a.txt", TEXT))
    cli("tag", "a.txt", "-o", "served", "--to", "parquet")
    assert cli("tag", f"http://{web}/served.parquet", "--to", "tsv") == cli("tag", "a.txt")
    write("served", gzip.compress(TEXT))
    assert cli("tag", f"http://{web}/served.txt.gz") == cli("tag", "a.txt")
    write("served", json.dumps(WORKED_EXAMPLE))
    assert "textbook" in cli("info", "-m", f"http://{web}/served.json?sig=x")
    with pytest.raises(ValueError, match="can only be read"):
        cli("tag", "a.txt", "-o", f"http://{web}/b.tsv")


@pytest.mark.parametrize("name", ["dropped.txt", "dropped-unsized.txt", "private.txt"])
def test_a_dropped_connection_is_an_error_that_shows_no_secret(refused, web, name):
    message = refused("tag", f"http://ann:hunter2@{web}/{name}?sig=hunter3", "-o", "out.tsv")
    assert message.startswith(f"hmm-tagger: http://{web}/{name}: ") and "hunter" not in message
    assert not Path("out.tsv").exists()


def test_the_column_file_shows_no_secret(cli, web):
    found = cli("tag", f"http://ann:hunter2@{web}/a.txt?sig='hunter3", "--to-columns", "file")
    assert set(found.split()) == {f"http://{web}/a.txt"}


def test_a_missing_driver_or_file_is_named(cli, store, monkeypatch):
    driver = {"class": "missing_driver.System", "err": "Install missing_driver"}
    monkeypatch.setitem(known_implementations, "absent", driver)
    with pytest.raises(ImportError, match="absent://a/b.txt: Install missing_driver"):
        cli("tag", "absent://a/b.txt")
    with pytest.raises(FileNotFoundError, match="none.txt"):
        cli("tag", f"{store.url}/none.txt")


def test_local_urls_and_archives(cli):
    url = Path(write("a b.conllu", conllu("Go/_/_"))).absolute().as_uri()
    cli("tag", url, "-o", "a b.conllu")  # one file, so it is filled in place
    with zipfile.ZipFile("a.zip", "w") as archive:
        archive.write("a b.conllu", "in/a.conllu")
    assert cli("convert", "zip://in::a.zip", "-", "--to", "slash") == "Go/VB\n"


def test_a_local_name_may_look_like_a_chain(cli):
    cli("tag", write("a::b.txt", "Go!"), "-o", "c::d.pos")
    assert Path("c::d.pos").read_text("utf-8") == "Go/VB !/.\n"


def test_a_store_that_drops_the_connection_is_an_error(cli, store, web, monkeypatch):
    options = fsspec.config.conf["s3"] | {"endpoint_url": f"http://{web}"}
    monkeypatch.setitem(fsspec.config.conf, "s3", options)
    monkeypatch.setattr(type(store), "retries", 1)
    assert cli("tag", "s3://bucket/whole.txt") == cli("tag", write("a.txt", TEXT))
    with pytest.raises(OSError, match="the download broke off"):
        cli("tag", "s3://bucket/dropped.txt", "-o", "out.tsv")
    assert not Path("out.tsv").exists()
