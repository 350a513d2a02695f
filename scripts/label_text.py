"""Has a slow spaCy pipeline tag raw text, and a treebank's gold tokens for comparison.

Each input becomes one .jsonl.gz file of model-labelled sentences, so a stopped run resumes.
"""

import hashlib
import json
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_hmm_tagger.files import replacing_maybe_compressed
from spacy_hmm_tagger.formats.base import Source
from spacy_hmm_tagger.formats.docs import sentence_docs
from spacy_hmm_tagger.formats.sources import find_sources
from spacy_hmm_tagger.segment.rules import SpacyRules

UNNEEDED = ["parser", "senter", "ner", "lemmatizer"]


def confidences(nlp: Language, docs: list[Doc]) -> list[np.ndarray]:
    """The probability of each token's tag, or 1 where the pipeline gives none."""
    model = getattr(dict(nlp.pipeline).get("tagger"), "model", None)
    if model is None:
        return [np.ones(len(doc)) for doc in docs]
    result = []
    for scores in map(model.ops.to_numpy, model.predict(docs)):
        normalised = (scores >= 0).all() and np.allclose(scores.sum(1), 1, atol=1e-3)
        odds = scores if normalised else np.exp(scores - scores.max(1, keepdims=True))
        result.append(odds.max(1) / odds.sum(1))
    return result


def labelled(nlp: Language, source: Source) -> Iterator[str]:
    split = SpacyRules(nlp.lang or "xx")
    batches = (split(batch) if batch.is_raw else batch for batch in source.batches())
    docs = (d for batch in batches for d in sentence_docs(replace(batch, columns={}), nlp.vocab))
    for batch in minibatch(nlp.pipe(docs, batch_size=64), 64):
        for doc, sure in zip(batch, confidences(nlp, batch), strict=True):
            record = {
                "words": [token.text for token in doc],
                "tags": [token.tag_ or token.pos_ for token in doc],
                "confidence": sure.astype(float).round(3).tolist(),
            }
            yield json.dumps(record, ensure_ascii=False) + "\n"


def main(
    teacher: str, output: Path, treebank: Path, text: Path, held_out: Path | None = None
) -> None:
    nlp = spacy.load(teacher, exclude=UNNEEDED)
    identity = f"{nlp.meta['name']} {nlp.meta['version']} {Path(teacher).name}".encode()
    for part, path in (("treebank", treebank), ("train", text), ("held-out", held_out)):
        wanted = set()
        for source in find_sources([path]) if path and path.exists() else ():
            digest = hashlib.sha256(identity + Path(source.path).read_bytes()).hexdigest()[:12]
            target = output / part / f"{Path(source.path).stem}.{digest}.jsonl.gz"
            wanted.add(target)
            if not target.exists():
                print(f"tagging {source.path}", flush=True)
                with replacing_maybe_compressed(target) as stream:
                    stream.writelines(line.encode() for line in labelled(nlp, source))
        if not wanted and part != "held-out":
            raise SystemExit(f"{path} does not exist")
        for stale in set((output / part).glob("*.????????????.jsonl.gz")) - wanted:
            stale.unlink()  # from another teacher, or from text that has changed since


if __name__ == "__main__":
    typer.run(main)
