"""Gives the sentences that label_text.py split the labels of a fine-tuned encoder.

Each file is done once, so a stopped run resumes.
"""

import gzip
import json
from pathlib import Path

import typer
from encoder_teacher import Teacher

from spacy_hmm_tagger.files import replacing_maybe_compressed


def retag(teacher: Teacher, source: Path, target: Path) -> None:
    with gzip.open(source, "rt", encoding="utf-8") as lines:
        records = list(map(json.loads, lines))
    answers = teacher.label([record["words"] for record in records])
    with replacing_maybe_compressed(target) as stream:
        for record, words in zip(records, answers, strict=True):
            record["tags"] = [label.tag for label, _ in words]
            record["pos"] = [label.pos for label, _ in words]
            record["morph"] = [label.morph for label, _ in words]
            record["confidence"] = [round(sure, 3) for _, sure in words]
            stream.write(json.dumps(record, ensure_ascii=False).encode() + b"\n")


def main(encoder: Path, labelled: Path, output: Path) -> None:
    teacher = Teacher(encoder)
    trained = (encoder / "config.json").stat().st_mtime
    names = {path.relative_to(labelled) for path in labelled.glob("*/*.jsonl.gz")}
    for path in output.glob("*/*.jsonl.gz"):
        if path.relative_to(output) not in names or path.stat().st_mtime < trained:
            path.unlink()
    for name in sorted(names):
        if not (output / name).exists():
            print(f"tagging {name}", flush=True)
            retag(teacher, labelled / name, output / name)


if __name__ == "__main__":
    typer.run(main)
