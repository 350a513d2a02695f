"""`compile`: runs every feature on a few sentences, so that no later process waits."""

import io
import tempfile
from contextlib import redirect_stderr, redirect_stdout
from glob import glob
from pathlib import Path

import typer

from ..api import HMM
from ..compiled.cache import folders
from .options import show

_TEXT = (
    "Ann’s cafe\u0301 doesn't open on Mondays. We can't mind, e.g. at 5.30!\n\n"
    "They aren't \"zorbing\" today; it isn't dis-\ntant. Write to ann@example.org.\n\n"
) * 6
_TREE = "1\tWe\twe\tPRON\tPRP\t_\t0\troot\t_\t_\n\n"
_COMMANDS = (
    "tag {0}/a.txt -o {0}/a.conllu",
    "tag {0}/a.txt -o {0}/a.tsv",
    "tag {0}/a.txt -o {0}/a.tok --to slash",
    "tag {0}/a.tok --from slash -o {0}/a.jsonl --confidence --alternatives --unseen",
    "tag {0}/a.conllu -o {0}/b.conllu --keep-tags",
    "train {0}/a.conllu -o {0}/a.hmm --untagged {0}/a.txt --rounds 1",
    "train {0}/a.conllu -o {0}/d.hmm --dictionary {0}/forms",
    "train {0}/a.tsv -o {0}/b.hmm",
    "train {0}/a.tsv -o {0}/c.hmm --variant textbook",
    "evaluate {0}/a.conllu -m {0}/a.hmm --raw",
    "evaluate {0}/a.conllu -m {0}/b.hmm --raw",
    "tag {0}/a.txt -m {0}/c.hmm --confidence",
    "nbest {0}/a.txt",
    "score {0}/a.txt",
    "explain zorbs",
    "sample",
)


def compile_all(context: typer.Context) -> None:
    """Compile every kernel now, as when building an image."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "a.txt").write_text(_TEXT, "utf-8")
        Path(folder, "forms").write_text("Mondays\tMonday\tN\n", "utf-8")
        unseen = io.TextIOWrapper(io.BytesIO(), "utf-8")
        for command in _COMMANDS:
            with redirect_stdout(unseen), redirect_stderr(unseen):
                arguments = [word.format(folder) for word in command.split()]
                context.find_root().command.main(arguments, standalone_mode=False)
        Path(folder, "tree.conllu").write_text(_TREE)
        HMM.train(Path(folder, "tree.conllu")).annotate(_TEXT, extras=["noun_chunk"])
    hmm = HMM.english().with_lexicon({"open": ["VB"]})
    hmm.to_spacy()(_TEXT)
    hmm.tag_many([_TEXT.split()])
    HMM.english().tag(["Done"])
    kept = [folder for folder in folders() if glob("sentence_labels-*", root_dir=folder)]
    if not kept:
        raise ValueError(
            f"{folders()[0]} cannot be written; set NUMBA_CACHE_DIR to a folder that can"
        )
    show([f"The compiled code is in {kept[0]}\n"])
