"""Puts the licences of a model's data into a saved pipeline, from where a package takes them."""

from pathlib import Path

import srsly

from ..data.licences import Licences
from ..files import write_whole

_FILE = "LICENSE"


def _add_to_meta(path: Path, licences: Licences) -> None:
    """spaCy has written it already. A sourced component has no other way to its pipeline's meta."""
    meta = srsly.read_json(path)
    stated = meta.get("license") or ""
    missing = [name for name in sorted(licences) if name not in stated]
    meta["license"] = "; ".join(filter(None, [stated, *missing]))
    write_whole(path, srsly.json_dumps(meta, indent=2).encode())


def without(stated: str, licences: Licences) -> str:
    return "; ".join(name for name in stated.split("; ") if name not in licences)


def write_licences(folder: Path, licences: Licences) -> None:
    """`folder` is the component's own."""
    if not licences:
        return (folder / _FILE).unlink(missing_ok=True)
    texts = (f"{name}\n\n{text}" for name, text in sorted(licences.items()))
    write_whole(folder / _FILE, "\n\n".join(texts).encode())
    if (folder.parent / "config.cfg").is_file() and (folder.parent / "meta.json").is_file():
        _add_to_meta(folder.parent / "meta.json", licences)
