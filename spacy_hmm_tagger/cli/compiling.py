"""`compile`: runs every feature on a few sentences, so that no later process waits."""

import io
import os
import tempfile
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, redirect_stdout
from multiprocessing import get_context
from pathlib import Path
from typing import Annotated

import typer

from ..api import HMM
from ..compiled.cache import folders, writable_folder
from ..imports import on_demand
from .options import show

_TEXT = (
    "Ann’s cafe\u0301 doesn't open on Mondays. We can't mind, e.g. at 5.30!\n\n"
    "They aren't \"zorbing\" today; it isn't dis-\ntant. Write to ann@example.org.\n\n"
) * 6
_SENTENCE = """\
1 {0} {0} NOUN NN Number=Sing 2 nsubj _ _
2-3 {1}n't _ _ _ _ _ _ _ SpaceAfter=No
2 {1} be AUX VBZ Number=Sing 0 root _ _
3 n't not PART RB _ 2 advmod _ _
4 . . PUNCT . _ 2 punct _ _

"""
_CORPUS = "".join(_SENTENCE.format(*pair.split()) for pair in ("café is", "dogs are", "cats were"))
_FILES = {
    "a.txt": _TEXT,
    "a.tok": _TEXT,
    "a.conllu": _CORPUS.replace(" ", "\t") * 3,
    "forms": "dogs\tdog\tN\ncats\tcat\tN\n",
}
# Each runs in a folder of its own. They are ordered so that two at a time share few new kernels.
_JOBS = (
    ["convert {0}/a.txt {0}/b.conllu", "train {0}/a.conllu -o {0}/a.hmm"],
    [
        "tag {0}/a.tok -o {0}/b.tok --to slash",
        "tag {0}/b.tok --from slash -o {0}/a.jsonl --confidence --alternatives --unseen",
    ],
    ["nbest {0}/a.tok", "score {0}/a.tok", "explain zorbs --tokens", "sample"],
    [
        "tag {0}/a.conllu -o {0}/a.jsonl --keep-tags",
        "tag {0}/a.jsonl -o {0}/a.csv",
        "convert {0}/a.csv {0}/a.tsv",
        "tag {0}/a.txt --to-columns word,noun_chunk,start",
    ],
    [
        "train {0}/a.conllu -o {0}/a.hmm --variant textbook",
        "nbest {0}/a.tok -m {0}/a.hmm",
        "train {0}/a.conllu -o {0}/a.hmm --variant textbook --untagged {0}/a.tok --anchor 0",
    ],
    [
        "tag {0}/a.txt -o {0}/b.conllu",
        "train {0}/a.conllu {0}/b.conllu -o {0}/a.hmm --dictionary {0}/forms",
        "train {0}/b.conllu -o {0}/a.hmm --untagged {0}/a.txt --rounds 1",
        "evaluate {0}/a.conllu -m {0}/a.hmm",
        "evaluate {0}/b.conllu -m {0}/a.hmm --raw",
    ],
    [
        "tag {0}/a.txt -o {0}/a.tsv",
        "train {0}/a.tsv -o {0}/a.hmm",
        "evaluate {0}/a.conllu -m {0}/a.hmm --raw",
        "train {0}/a.tsv -o {0}/a.hmm --variant textbook",
        "tag {0}/a.txt -m {0}/a.hmm --confidence",
    ],
)


def _run(commands: list[str]) -> None:
    app = on_demand(__package__).app
    with tempfile.TemporaryDirectory() as folder:
        for name, content in _FILES.items():
            Path(folder, name).write_text(content, "utf-8")
        unseen = io.TextIOWrapper(io.BytesIO(), "utf-8")
        for command in commands:
            with redirect_stdout(unseen), redirect_stderr(unseen):
                app([word.format(folder) for word in command.split()], standalone_mode=False)


def _run_in_python() -> None:
    on_demand("spacy_hmm_tagger.pipeline.factory")  # while a wheel is built, no entry point does
    hmm = HMM.english().with_lexicon({"open": {"VB": "open"}, "C++": []})
    list(hmm.to_spacy()(_TEXT).noun_chunks)
    hmm.tag_many([_TEXT.split()])
    HMM.english().tag(["Done"])


def compile_all(
    jobs: Annotated[
        int | None, typer.Option(min=1, help="Processes. [default: one a core]")
    ] = None,
) -> None:
    """Compile every kernel that did not come with the package, as when building an image."""
    if (folder := writable_folder()) is None:
        raise ValueError(
            f"{folders()[0]} cannot be written; set NUMBA_CACHE_DIR to a folder that can"
        )
    n_processes = min(jobs or os.cpu_count() or 1, len(_JOBS))
    if n_processes > 1:
        with ProcessPoolExecutor(n_processes, get_context("spawn")) as pool:
            running = [*(pool.submit(_run, own) for own in _JOBS), pool.submit(_run_in_python)]
            for job in running:
                job.result()
    else:
        for commands in _JOBS:
            _run(commands)
        _run_in_python()
    show([f"All is ready. What did not come with the package is in {folder}\n"])
