"""What a new process costs: the time to its first answer, and its memory beside others."""

import os
import subprocess
import sys
import tempfile
from collections.abc import Callable
from functools import partial

import psutil

from spacy_hmm_tagger.formats.treebanks import MIRROR_VARIABLE

from .raw_text import prose
from .servers import add_to_mirror, web_server
from .taggers import SPACY, installed
from .tools import Bench, Trial, race, table

_SENTENCE = "The light book is here."
_OURS = "from spacy_hmm_tagger import HMM; HMM.english()."
_BLANK = "import spacy; nlp = spacy.blank('en'); "
_WORKERS = 4


def _program(code: str) -> list[str]:
    return ["-c", f"{code}; import os; os._exit(0)"]


def _with_empty_cache(bench: Bench) -> dict[str, str]:
    folder = tempfile.mkdtemp(dir=bench.scratch)
    return os.environ | {"NUMBA_CACHE_DIR": folder, "XDG_CACHE_HOME": folder}


def seconds(bench: Bench) -> str:
    add_to_mirror(bench.scratch, "Hungarian-Szeged", bench.file("hu_szeged", "train"))
    with web_server(bench.scratch) as mirror:
        return _seconds(bench, mirror)


def _seconds(bench: Bench, mirror: str) -> str:
    own_cache = {"XDG_CACHE_HOME": str(bench.scratch / "cache")}  # for the model of `ud:`

    def trial(arguments: list[str], is_first: bool = False) -> Trial:
        def prepare() -> Callable[[], object]:
            env = _with_empty_cache(bench) if is_first else os.environ | own_cache
            env[MIRROR_VARIABLE] = mirror
            options = {"input": _SENTENCE, "text": True, "capture_output": True, "check": True}
            return partial(subprocess.run, [sys.executable, *arguments], env=env, **options)

        return prepare

    command, corpus = ["-m", "spacy_hmm_tagger"], str(bench.file("hu_szeged", "train"))
    ours = {
        "`HMM.english().tag`": _program(f"{_OURS}tag({_SENTENCE.split()})"),
        "`HMM.english().annotate`": _program(f"{_OURS}annotate({_SENTENCE!r})['lemma']"),
        "`HMM.english().explain`": _program(f"{_OURS}explain({_SENTENCE.split()})"),
        "`hmm-tagger tag`": [*command, "tag"],
        "`hmm-tagger train`, on hu_szeged": [*command, "train", corpus, "-o", os.devnull],
        "`hmm-tagger tag -m ud:hu`, from a mirror on loopback": [*command, "tag", "-m", "ud:hu"],
        '`spacy.load("spacy_hmm_tagger")`': _program(
            f"import spacy; spacy.load('spacy_hmm_tagger')({_SENTENCE!r})"
        ),
    }
    others = {
        "floor: importing numba": _program("import numba"),
        "floor: `spacy.blank`, and importing numba": _program(f"{_BLANK}import numba"),
    }
    if installed(SPACY):
        others[SPACY] = _program(f"import spacy; spacy.load('en_core_web_sm')({_SENTENCE!r})")
    trials = {name: trial(arguments) for name, arguments in (ours | others).items()}
    found = race(trials | {f"{name}, first": trial(own, True) for name, own in ours.items()}, 5)
    rows = [(name, found.get(f"{name}, first", "-"), found[name]) for name in trials]
    return table(("a new process, to its first answer", "with an empty cache, s", "later, s"), rows)


def memory(bench: Bench) -> str:
    """The processes start together, and are measured once all have tagged some prose."""
    (path := bench.scratch / "start.txt").write_text(prose(bench)[:500_000], "utf-8")
    code = (
        f"{_OURS}annotate(open({str(path)!r}, encoding='utf-8').read()); print(flush=True); input()"
    )
    rows, pipes = [], {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    env = _with_empty_cache(bench)
    for name in ("empty", "filled"):
        workers = [
            subprocess.Popen([sys.executable, "-c", code], env=env, **pipes)
            for _ in range(_WORKERS)
        ]
        for worker in workers:
            worker.stdout.readline()
        sizes = [psutil.Process(worker.pid).memory_full_info().pss for worker in workers]
        rows.append((name, round(max(sizes) / 2**20)))
        for worker in workers:
            worker.communicate(b"\n")
    return table(("the cache at their start", "MB each"), rows)
