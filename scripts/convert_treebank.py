"""Finds a treebank's train, dev and test files, checks them, and writes them as .spacy."""

import hashlib
import re
import subprocess
import sys
from pathlib import Path

import srsly
import typer

from spacy_hmm_tagger.formats.registry import format_of
from spacy_hmm_tagger.formats.treebanks import fetch_treebank, names_treebank

PROJECT = Path(__file__).resolve().parent.parent


def find_part(folder: Path, part: str) -> Path | None:
    found = [
        path
        for path in sorted(folder.glob("*"))
        if part in re.split(r"[\W_]+", path.name.lower())
        and (known := format_of(path))
        and known.has_tags
    ]
    if len(found) > 1:
        raise SystemExit(
            f"{folder} has several {part} files: {', '.join(path.name for path in found)}"
        )
    return found[0] if found else None


def check_asset(path: Path) -> None:
    """`spacy project assets` reports success after a failed download, and keeps a damaged file."""
    for asset in srsly.read_yaml(PROJECT / "project.yml")["assets"]:
        pinned = "checksum" in asset and (PROJECT / asset["dest"]).resolve() == path.resolve()
        if pinned and hashlib.md5(path.read_bytes()).hexdigest() != asset["checksum"]:
            raise SystemExit(
                f"{path} is damaged; delete it, and run `spacy project assets --extra`"
            )


def convert(path: Path, output: Path) -> None:
    """An earlier result gives way, unless someone has changed it since."""
    record = output.with_name(f".{output.name}.sha256")

    def digest() -> str:
        return hashlib.sha256(output.read_bytes()).hexdigest()

    is_ours = output.exists() and record.exists() and record.read_text() == digest()
    command = ["-m", "spacy_hmm_tagger", "convert", str(path), str(output), *["--force"] * is_ours]
    if subprocess.run([sys.executable, *command], check=False).returncode:
        raise SystemExit(1)
    record.write_text(digest())


def main(folder: Path, output: Path) -> None:
    name = folder if names_treebank(folder) else None
    if name:
        treebank = fetch_treebank(name)
        print("the licence of", *treebank.licences)
        folder = treebank.folder
    # A named treebank stands for its train part, which may be several files.
    train, dev, test = (
        name or find_part(folder, "train"),
        *(find_part(folder, p) for p in ("dev", "test")),
    )
    if train is None or dev is None and test is None:
        raise SystemExit(
            f"{folder} needs a train file, and a dev or test file, such as xx-ud-train.conllu; "
            "`spacy project assets --extra` fetches UD English-EWT"
        )
    # Dev data chooses nothing when an HMM is fitted, so either part can stand in for the other.
    for part, path in (("train", train), ("dev", dev or test), ("test", test or dev)):
        assert path is not None
        check_asset(path)
        convert(path, output / f"{part}.spacy")
        print(f"{path} -> {output / part}.spacy")


if __name__ == "__main__":
    typer.run(main)
