"""Has a slow spaCy pipeline split and tag raw text, and tag a treebank's words for comparison.

Each input becomes one .jsonl.gz file of model-labelled sentences, so a stopped run resumes.
"""

import hashlib
import json
import re
import textwrap
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import spacy
import typer
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

from spacy_hmm_tagger.data.batch import Texts
from spacy_hmm_tagger.files import replacing_maybe_compressed
from spacy_hmm_tagger.formats.base import Source
from spacy_hmm_tagger.formats.sources import find_sources
from spacy_hmm_tagger.formats.spacy_docs import sentence_docs

UNNEEDED = ["ner", "lemmatizer"]
LAYOUT = 2  # of the records; files of another are made again
MAX_PARAGRAPH = 20_000  # characters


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


def paragraphs(text: str) -> Iterator[str]:
    for paragraph in re.split(r"\n\s*\n", text.removeprefix("\ufeff")):
        yield from textwrap.wrap(" ".join(paragraph.split()), MAX_PARAGRAPH, break_on_hyphens=False)


def labelled(nlp: Language, source: Source) -> Iterator[str]:
    """Raw text is split as the teacher splits it. Sentences that are given stay as they are."""
    for batch in source.inputs():
        if isinstance(batch, Texts):
            given = [part for text in batch.strings.tolist() for part in paragraphs(text)]
        else:
            given = sentence_docs(replace(batch, columns={}), nlp.vocab)
        for docs in minibatch(nlp.pipe(given, batch_size=32), 32):
            for doc, sure in zip(docs, confidences(nlp, docs), strict=True):
                for sentence in doc.sents if isinstance(batch, Texts) else [doc[:]]:
                    record = {
                        "words": [token.text for token in sentence],
                        "spaces": [bool(t.whitespace_) or t.i == len(doc) - 1 for t in sentence],
                        "opens_paragraph": sentence.start == 0,
                        "tags": [token.tag_ or token.pos_ for token in sentence],
                        "confidence": [round(float(sure[token.i]), 3) for token in sentence],
                    }
                    yield json.dumps(record, ensure_ascii=False) + "\n"


def main(
    teacher: str, output: Path, treebank: Path, text: Path, held_out: Path | None = None
) -> None:
    nlp = spacy.load(teacher, exclude=UNNEEDED)
    nlp.add_pipe("sentencizer", name="remaining_sentences")  # it sets only what is unset
    identity = f"{nlp.meta['name']} {nlp.meta['version']} {Path(teacher).name} {LAYOUT}".encode()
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
