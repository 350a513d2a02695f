import fcntl
import re
import tempfile
from pathlib import Path
from typing import Annotated

import typer

from . import accuracy, calls, features, interfaces, raw_text, scale, start
from .tools import Bench

DOCS = Path(__file__).resolve().parent.parent / "docs"
SECTIONS = {
    "raw-accuracy": raw_text.accuracy,
    "layouts": raw_text.layouts,
    "raw-speed": raw_text.speed,
    "peers": accuracy.peers,
    "treebanks": accuracy.treebanks,
    "dictionary": accuracy.dictionary,
    "lone-words": accuracy.lone_words,
    "chunks": accuracy.noun_chunks,
    "curve": accuracy.learning_curve,
    "untidy": accuracy.untidy_text,
    "pruning": accuracy.pruning,
    "baum-welch": accuracy.baum_welch,
    "calls": calls.measure,
    "interfaces": interfaces.measure,
    "features": features.measure,
    "start": start.seconds,
    "workers": start.memory,
    "streaming": scale.streaming,
    "cores": scale.two_cores,
    "growth": scale.growth,
}


def main(
    treebanks: Annotated[Path, typer.Argument(help="A folder of UD treebanks, such as en_ewt/.")],
    only: Annotated[str, typer.Option(help="Which sections to run.")] = ",".join(SECTIONS),
    prose: Annotated[
        Path | None, typer.Option(help="English text to time; else en_ewt's dev and test parts.")
    ] = None,
    write: Annotated[
        bool, typer.Option("--write", help="Put the figures and plots into docs/.")
    ] = False,
) -> None:
    if unknown := set(only.split(",")) - set(SECTIONS):
        raise typer.BadParameter(f"no section {min(unknown)!r}; there are {', '.join(SECTIONS)}")
    with open(__file__, "rb") as lock, tempfile.TemporaryDirectory() as scratch:
        fcntl.flock(lock, fcntl.LOCK_EX)  # two runs side by side would slow each other
        bench = Bench(treebanks.resolve(), Path(scratch), DOCS / "images" if write else None, prose)
        for name in only.split(","):
            text = SECTIONS[name](bench)
            print(f"## {name}\n\n{text}\n", flush=True)
            if write:
                page = DOCS / "benchmarks.md"
                before, _, after = re.split(f"<!-- /?{name} -->", page.read_text("utf-8"))
                page.write_text(
                    f"{before}<!-- {name} -->\n{text}\n<!-- /{name} -->{after}", "utf-8"
                )


if __name__ == "__main__":
    typer.run(main)
