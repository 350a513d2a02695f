"""Adds a teacher's tags to a treebank's counts, and measures agreement on held-out text.

The treebank sets the conventions. The teacher's tags on its gold tokens show where the two
differ, and the treebank's own model supplies the UPOS and features that go with each tag.
"""

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import Any

import typer
from spacy.util import minibatch

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.core.labels import Label
from spacy_hmm_tagger.core.text import normalised_word
from spacy_hmm_tagger.formats.corpus import find_sources
from spacy_hmm_tagger.formats.sentence import Sentence
from spacy_hmm_tagger.formats.training import tagged_tokens

EVIDENCE = 5  # sightings of a word and a tag, before the treebank may overrule the teacher on it
AGREED = 0.6
CONVENTION = 0.8

Record = dict[str, Any]


def records(folder: Path) -> Iterator[Record]:
    for path in sorted(folder.glob("*.jsonl.gz")):
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)


class Conventions:
    """Translates a teacher's tag into the treebank's, or into "" where that is in doubt."""

    def __init__(
        self, gold: list[Sentence], guesses: Iterable[Record], least_confidence: float
    ) -> None:
        self._least_confidence = least_confidence
        seen: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        for sentence, record in zip(gold, guesses, strict=True):
            rows = zip(
                sentence.words,
                sentence.shown_tags(),
                record["tags"],
                record["confidence"],
                strict=True,
            )
            for word, right, tag, confidence in rows:
                if confidence >= least_confidence:
                    seen[normalised_word(word).lower(), tag][right] += 1
                    seen["", tag][right] += 1
        self._rules = {
            key: self._rule(key[1], counts)
            for key, counts in seen.items()
            if counts.total() >= EVIDENCE
        }

    @staticmethod
    def _rule(tag: str, counts: Counter[str]) -> str:
        commonest, n = counts.most_common(1)[0]
        return (
            commonest if n >= counts.total() * (AGREED if commonest == tag else CONVENTION) else ""
        )

    def __call__(self, record: Record) -> list[str]:
        return [
            self._rules.get((normalised_word(word).lower(), tag), self._rules.get(("", tag), ""))
            if confidence >= self._least_confidence
            else ""
            for word, tag, confidence in zip(
                record["words"], record["tags"], record["confidence"], strict=True
            )
        ]


def lessons(
    hmm: HMM, taught: Iterable[Record], conventions: Conventions
) -> Iterator[list[tuple[str, ...]]]:
    """The teacher's sentences with whole labels, and with doubtful tokens unlabelled."""
    columns = hmm.model.about.columns
    whole = [
        label._replace(tag=label.tag * ("tag" in columns), pos=label.pos * ("pos" in columns))
        for label in hmm.model.labels
    ]
    for batch in minibatch(taught, 1000):
        sentences = [record["words"] for record in batch]
        tags = list(chain.from_iterable(map(conventions, batch)))
        labels = hmm.model.tag(sentences, [Label(tag) if tag else None for tag in tags]).labels
        found = (
            whole[label if tag else 0] for tag, label in zip(tags, labels.tolist(), strict=True)
        )
        for words in sentences:
            yield [
                (word, *label) for word, label in zip(words, islice(found, len(words)), strict=True)
            ]


def agreement(hmm: HMM, held_out: list[Record]) -> float:
    ours = chain.from_iterable(hmm.tag_many([record["words"] for record in held_out]))
    same = [
        a == b for a, b in zip(ours, chain.from_iterable(r["tags"] for r in held_out), strict=True)
    ]
    return sum(same) / len(same)


def main(
    treebank: Path,
    labelled: Path,
    output: Path,
    lang: str = "xx",
    weight: float = 0.25,
    confidence: float = 0.7,
) -> None:
    blocks = (
        block for source in find_sources([treebank], tagged=True) for block in source.blocks()
    )
    gold = [sentence for block in blocks for sentence in block.sentences() if sentence.words]
    alone = HMM.train(tagged_tokens(gold), lang=lang)
    conventions = Conventions(gold, records(labelled / "treebank"), confidence)
    taught = alone.updated(lessons(alone, records(labelled / "train"), conventions), weight)
    taught.save(output)
    print(f"{output}: {output.stat().st_size / 1e6:.2f} MB")
    if held_out := list(records(labelled / "held-out")):
        size = sum(len(record["words"]) for record in held_out)
        print(f"agreement with the teacher's tags on {size:,} held-out tokens:")
        print(
            f"  treebank alone {agreement(alone, held_out):.2%}, "
            f"taught {agreement(taught, held_out):.2%}"
        )


if __name__ == "__main__":
    typer.run(main)
