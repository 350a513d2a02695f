"""Adds a teacher's tags and splits to a treebank's counts, and measures agreement with it.

The treebank sets the conventions. The teacher's tags on its gold tokens show where the two
differ, and the treebank's own model supplies the UPOS and features that go with each tag.
"""

import gzip
import json
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from itertools import chain
from pathlib import Path

import numpy as np
import typer
from spacy.util import minibatch
from splitting_lessons import Record, clitics, sample_of_prose, spaced_batch
from wordnet_lemmas import WordNet

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.data.batch import Batch
from spacy_hmm_tagger.data.labels import Label
from spacy_hmm_tagger.data.strings import Strings
from spacy_hmm_tagger.data.tally import Tally
from spacy_hmm_tagger.formats.base import Reading
from spacy_hmm_tagger.formats.sources import find_sources, read_tagged
from spacy_hmm_tagger.hmm.recipe import Recipe
from spacy_hmm_tagger.jobs.guard import check_file
from spacy_hmm_tagger.model.annotator import Annotator
from spacy_hmm_tagger.model.counts import Counts, count
from spacy_hmm_tagger.model.model import Model
from spacy_hmm_tagger.model.training import fit, update
from spacy_hmm_tagger.orthography.characters import normalised_word

EVIDENCE = 5  # sightings of a word and a tag, before the treebank may overrule the teacher on it
AGREED = 0.6
CONVENTION = 0.8
ALONE = 0.03  # of all numbers


def records(folder: Path, left_out: Collection[str] = ()) -> Iterator[Record]:
    """`left_out` lists how the names of some files start."""
    for path in sorted(folder.glob("*.jsonl.gz")):
        if path.name.startswith(tuple(left_out)):
            continue
        with gzip.open(path, "rt", encoding="utf-8") as lines:
            yield from map(json.loads, lines)


class Conventions:
    """Translates a teacher's tag into the treebank's, or into "" where that is in doubt."""

    def __init__(
        self, gold: list[Batch], guesses: Iterable[Record], least_confidence: float
    ) -> None:
        self._least_confidence = least_confidence
        seen: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
        words = chain.from_iterable(batch.words.tolist() for batch in gold)
        answers = chain.from_iterable(batch.shown_tags().tolist() for batch in gold)
        tags = chain.from_iterable(zip(r["tags"], r["confidence"], strict=True) for r in guesses)
        for word, right, (tag, confidence) in zip(words, answers, tags, strict=True):
            if confidence >= least_confidence:
                seen[normalised_word(word).lower(), tag][right] += 1
                seen["", tag][right] += 1
        self._words = {normalised_word(word) for batch in gold for word in batch.words.distinct()}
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

    def _is_new_sign(self, word: str) -> bool:
        """The teacher guesses at these, and the model knows better from Unicode."""
        return not any(map(str.isalnum, word)) and normalised_word(word) not in self._words

    def __call__(self, record: Record) -> list[str]:
        return [
            self._rules.get((normalised_word(word).lower(), tag), self._rules.get(("", tag), ""))
            if confidence >= self._least_confidence and not self._is_new_sign(word)
            else ""
            for word, tag, confidence in zip(
                record["words"], record["tags"], record["confidence"], strict=True
            )
        ]


def _has_words(record: Record) -> bool:
    """A number alone is mostly that of a section, which says nothing about numbers in text."""
    return not "".join(record["words"]).isdigit()


def _whole_labels(model: Model, batch: Batch, taught: list[Record]) -> dict[str, Strings]:
    """The teacher's own, or else the model's for the batch's tags."""
    if "pos" not in taught[0]:
        labels = Annotator(model, keep=True)(batch).labels
        return {name: values.take(labels) for name, values in model.tagger.label_columns.items()}
    fields = {"tag": "tags", "pos": "pos", "morph": "morph"}
    return {name: Strings.of_lists([r[key] for r in taught])[0] for name, key in fields.items()}


def lessons(model: Model, taught: Iterable[Record], conventions: Conventions) -> Iterator[Batch]:
    """The teacher's sentences with whole labels, and with doubtful tokens unlabelled."""
    for some in minibatch(filter(_has_words, taught), 2000):
        batch = Batch.of_sentences([record["words"] for record in some])
        tags = Strings.of_lists(list(map(conventions, some)))[0]
        whole = _whole_labels(model, batch.with_columns({"tag": tags}), some)
        doubtful = np.flatnonzero(~tags.equals(whole["tag"]))
        blanks = Strings.repeated("", len(doubtful))
        columns = {n: whole[n].replaced(doubtful, blanks) for n in model.tagger.about.columns}
        yield batch.with_columns({"pos": batch.column("pos"), **columns})


def lone_numbers(taught: Iterable[Batch]) -> list[Batch]:
    """A number may be a whole text, as in the cell of a table."""
    random, texts = np.random.RandomState(0), []
    for batch in taught:
        chances = ALONE * batch.words.test(str.isdigit)
        rows = np.flatnonzero(random.random_sample(len(batch)) < chances)
        columns = {name: column.take(rows) for name, column in batch.columns.items()}
        texts.append(Batch(batch.words.take(rows), np.arange(len(rows) + 1), columns))
    return texts


def _pairs(counts: Counts) -> set[tuple[str, str]]:
    """Each word in lower case, with each of its tags."""
    tags = counts.tags
    words = tags.words.take(tags.entry_words).tolist()
    labels = (tags.labels[number] for number in tags.entry_labels.tolist())
    return {(word.lower(), label.tag) for word, label in zip(words, labels, strict=True)}


def dictionary_lemmas(wordnet: WordNet, gold: Counts, taught: Counts, recipe: Recipe) -> Tally:
    """For the words that the treebank lacks, each under its tag's commonest label."""
    totals = np.bincount(gold.tags.entry_labels, gold.tags.entry_totals())
    commonest = {gold.tags.labels[n].tag: gold.tags.labels[n] for n in np.argsort(totals)}
    known = _pairs(gold)
    lemmas = {
        pair: own for pair, own in wordnet.lemmas(_pairs(taught)).items() if pair not in known
    }
    labels = [commonest[tag] for _, tag in lemmas]
    columns = {name: Strings.of([getattr(x, name) for x in labels]) for name in Label._fields}
    batch = Batch.of_sentences([[word] for word, _ in lemmas])
    batch = batch.with_columns({**columns, "lemma": Strings.of(list(lemmas.values()))})
    return count([batch], recipe.wanted).lemmas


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
    weight: float = 0.5,
    confidence: float = 0.7,
    split_words: int = 300_000,
    no_splits_from: list[str] | None = None,
    wordnet: Path | None = None,
    licence: Path | None = None,
) -> None:
    check_file(str(output), "model", force=False)
    gold = list(read_tagged(find_sources([treebank], reading=Reading(tagged=True))))
    recipe = Recipe.checked("trigram", lang, None)
    gold_counts = count(gold, recipe.wanted)
    alone = HMM(fit(gold_counts, recipe))
    conventions = Conventions(gold, records(labelled / "treebank"), confidence)
    batches = list(lessons(alone.model, records(labelled / "train"), conventions))
    batches += lone_numbers(batches)
    counts = count(batches, recipe.wanted).weighted(weight)
    prose = sample_of_prose(records(labelled / "train", no_splits_from or ()), split_words, gold)
    if prose and alone.model.learnt_segmenter:
        splits = count([spaced_batch(prose, clitics(gold))], recipe.wanted).segments
        counts = replace(counts, segments=splits)
    if wordnet:
        lemmas = dictionary_lemmas(WordNet(wordnet), gold_counts, counts, recipe)
        counts = replace(counts, lemmas=lemmas.weighted(weight))
    model = update(alone.model, counts, recipe)
    if licence:
        text = licence.read_text("utf-8")
        model = replace(model, licences={text.partition("\n")[0].lstrip("# "): text})
    taught = HMM(model)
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
