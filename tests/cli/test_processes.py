"""What only a real process shows: exit codes, signals, workers and odd environments."""

import os
import signal
import subprocess
import sys
import time
from importlib.metadata import version

import pytest
from helpers import SAMPLE, command, conllu, python

OLD = conllu("old/X/FW")
posix = pytest.mark.skipif(os.name != "posix", reason="needs POSIX signals and limits")


@pytest.fixture(scope="module")
def big(tmp_path_factory):
    path = tmp_path_factory.mktemp("big") / "big.conllu"
    path.write_bytes((SAMPLE / "train.conllu").read_bytes() * 200)
    return path


def start(*arguments):
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    return subprocess.Popen(
        [sys.executable, "-m", "spacy_hmm_tagger", *map(str, arguments)],
        **pipes,
        # A background job ignores these.
        preexec_fn=lambda: [
            signal.signal(n, signal.SIG_DFL) for n in (signal.SIGINT, signal.SIGHUP)
        ],
    )


def test_bad_input_gets_one_line_and_the_old_output_stays(tmp_path, big):
    bad, output = tmp_path / "bad.conllu", tmp_path / "out.conllu"
    bad.write_bytes(big.read_bytes() + b"1\tcut\n")
    output.write_text(OLD)
    result = command("tag", bad, "-o", output, "--jobs", 2, "--force", check=False)
    line = big.read_bytes().count(b"\n") + 1
    assert result.returncode == 1
    assert (
        result.stderr.decode() == f"hmm-tagger: {bad}, line {line}: "
        "CoNLL-U has 10 columns between tabs, and this row has 2\n"
    )
    assert output.read_text() == OLD
    assert sorted(tmp_path.iterdir()) == [bad, output]


def test_threads_give_the_same_bytes(tmp_path, big, sample_model):
    for to in ("conllu", "tsv"):
        tag = ["tag", big, "-m", sample_model, "--to", to]
        assert command(*tag, "--jobs", 2).stdout == command(*tag).stdout
    for jobs in (1, 2):
        command("train", big, "-o", tmp_path / f"{jobs}.hmm", "--jobs", jobs)
    assert (tmp_path / "1.hmm").read_bytes() == (tmp_path / "2.hmm").read_bytes()


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP", "SIGKILL"])
def test_an_interruption_is_quiet_and_leaves_the_old_file(tmp_path, big, sample_model, name):
    output = tmp_path / "out.conllu"
    output.write_text(OLD)
    with start(
        "tag", "--from", "conllu", "-m", sample_model, "-o", output, "--jobs", 2, "--force"
    ) as process:
        process.stdin.write(big.read_bytes() * 3)
        while len(list(tmp_path.iterdir())) < 2:
            time.sleep(0.01)
        process.send_signal(getattr(signal, name))
        assert process.wait(30) != 0
        assert process.stderr.read() == b""
    assert output.read_text() == OLD
    assert name == "SIGKILL" or list(tmp_path.iterdir()) == [output]


@posix
def test_a_closed_pipe_is_quiet(big, sample_model):
    with start("tag", big, "-m", sample_model) as process:
        process.stdout.read(10)
        process.stdout.close()
        assert process.stderr.read() == b""


@posix
def test_a_full_disk_leaves_the_old_file(tmp_path, big, sample_model):
    import resource

    output = tmp_path / "out.conllu"
    output.write_text(OLD)
    result = command(
        *("tag", big, "-m", sample_model, "-o", output, "--force"),
        check=False,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2**21, 2**21)),
    )
    assert result.stderr.decode() == f"hmm-tagger: {output}: File too large\n"
    assert output.read_text() == OLD


@posix
def test_the_c_locale(sample_model):
    env = {"LC_ALL": "C", "PYTHONUTF8": "0"}
    result = command("tag", "--from", "tokens", "-m", sample_model, stdin="The café", env=env)
    assert result.stdout.decode() == "The\tDT\ncafé\tNN\n\n"


@posix
@pytest.mark.parametrize("unbuffered", ["", "1"])
@pytest.mark.parametrize("name", ["tag", "nbest"])
def test_a_full_standard_output_is_an_error(tmp_path, sample_model, name, unbuffered):
    import resource

    arguments = ["-m", "spacy_hmm_tagger", name, SAMPLE / "train.conllu", "-m", sample_model]
    with open(tmp_path / "out", "wb") as output:
        result = subprocess.run(
            [sys.executable, *arguments],
            stdout=output,
            stderr=subprocess.PIPE,
            env=os.environ | {"PYTHONUNBUFFERED": unbuffered},
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (1000, 1000)),
        )
    assert (result.returncode, result.stderr) == (
        1,
        b"hmm-tagger: standard output: File too large\n",
    )


@posix
@pytest.mark.parametrize(
    "descriptor, arguments, message",
    [
        (0, ["tag"], "standard input is closed"),
        (0, ["tag", "--from", "tsv", "--jobs", 2], "standard input is closed"),
        (1, ["tag", SAMPLE / "dev.conllu"], "standard output is closed"),
        (1, ["info"], "standard output is closed"),
    ],
)
def test_a_closed_stream_is_named(descriptor, arguments, message):
    result = command(*arguments, check=False, preexec_fn=lambda: os.close(descriptor))
    assert result.returncode == 1 and result.stderr.decode().startswith(f"hmm-tagger: {message}")


@posix
def test_a_closed_standard_error_changes_no_result(tmp_path):
    tag, closed = ["tag", SAMPLE / "dev.conllu"], {"preexec_fn": lambda: os.close(2)}
    assert command(*tag, **closed).stdout == command(*tag).stdout
    assert command("train", SAMPLE / "dev.conllu", "-o", tmp_path / "m", **closed).stdout == b""


def test_the_version():
    assert command("--version").stdout.split() == [
        b"hmm-tagger",
        version("spacy-hmm-tagger").encode(),
    ]


def peak_megabytes(script):
    peak = "; import resource; print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss >> 10)"
    starter = (
        f"import subprocess, sys; subprocess.run([sys.executable, '-c', {script!r}], check=True)"
    )
    return int(python("-c", starter + peak).stdout.split()[-1])


@pytest.mark.skipif(sys.platform != "linux", reason="the unit of ru_maxrss")
def test_memory_stays_flat(tmp_path, big):
    def peaks(script, *sizes):
        return [peak_megabytes(script.format(size)) for size in (sizes[0], *sizes)][1:]

    script = "from spacy_hmm_tagger import HMM; HMM.english().annotate('日' * {})"
    small, large = peaks(script, 100_000, 1_000_000)
    assert large < small + 400

    (tmp_path / "bigger.conllu").write_bytes(big.read_bytes() * 4)
    script = "from spacy_hmm_tagger.cli import app; app(['evaluate', '--raw', '{}'])"
    small, large = peaks(script, big, tmp_path / "bigger.conllu")
    assert large < small + 100
