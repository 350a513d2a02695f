"""Compares a model with gold tags. Results for parts of a corpus add up."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from ..chunk.chunker import chunk_spans
from ..chunk.trees import chunks_of_trees
from ..data.arrays import owners_of
from ..data.batch import Batch
from ..data.label_columns import distinct_rows
from ..data.labels import cleaned, sorted_features
from ..data.strings import Strings
from ..formats.cells import with_underscores
from ..hmm.tagger import Tagger
from ..model.annotator import Annotator
from ..model.model import Model
from ..orthography.index import StringIndex
from ..orthography.normalising import normalised
from ..orthography.spaces import stripped

BINS = 10
MISTAKES_KEPT = 100
_CONTEXT = 6
MEASURES = ("tag", "pos", "morph", "pos+morph", "lemma")
GROUPS = ("all", "seen", "unseen")


class Mistake(NamedTuple):
    confidence: float
    place: str
    before: str
    word: str
    after: str
    gold: str
    chosen: str


@dataclass
class Evaluation:
    sizes: Counter[str] = field(default_factory=Counter)
    total: Counter[tuple[str, str]] = field(default_factory=Counter)  # by measure and group
    right: Counter[tuple[str, str]] = field(default_factory=Counter)
    # The rest is only gathered for a report.
    confusion: Counter[tuple[str, str]] = field(default_factory=Counter)  # by gold and chosen tag
    # By bin: the number of words, their summed confidence, and how many are right.
    calibration: np.ndarray = field(default_factory=lambda: np.zeros((3, BINS)))
    mistakes: list[Mistake] = field(default_factory=list)

    def add(self, other: "Evaluation") -> None:
        for name in ("sizes", "total", "right", "confusion"):
            getattr(self, name).update(getattr(other, name))
        self.calibration += other.calibration
        self.mistakes = sorted(self.mistakes + other.mistakes, reverse=True)[:MISTAKES_KEPT]

    def count(self, measure: str, right: np.ndarray, groups: Mapping[str, np.ndarray]) -> None:
        for group, members in groups.items():
            self.total[measure, group] += int(np.count_nonzero(members))
            self.right[measure, group] += int(np.count_nonzero(members & right))

    def count_chunks(self, gold_marks: np.ndarray, found_marks: np.ndarray) -> None:
        gold, found = (
            set(zip(*chunk_spans(marks), strict=True)) for marks in (gold_marks, found_marks)
        )
        self.sizes.update(gold_chunks=len(gold), chunks=len(found), right_chunks=len(gold & found))

    def _chunk_scores(self) -> dict[str, float]:
        right, gold, found = (self.sizes[n] for n in ("right_chunks", "gold_chunks", "chunks"))
        f1 = 2 * right / (gold + found)
        return {"precision": right / max(found, 1), "recall": right / gold, "f1": f1}

    def accuracy(self, measure: str, group: str = "all") -> float | None:
        return self.right[measure, group] / total if (total := self.total[measure, group]) else None

    def calibration_error(self) -> float:
        n, confidence, right = self.calibration
        return float(np.abs(confidence - right).sum() / max(n.sum(), 1))

    def summary(self) -> dict[str, Any]:
        measures = [
            m
            for m in MEASURES
            if self.total[m, "all"] and ("morph" not in m or self.sizes["features"])
        ]
        return {
            **{name: self.sizes[name] for name in ("sentences", "tokens", "unseen_tokens")},
            "accuracy": {m: {group: self.accuracy(m, group) for group in GROUPS} for m in measures},
            **({"noun_chunks": self._chunk_scores()} if self.sizes["gold_chunks"] else {}),
        }

    def __str__(self) -> str:
        summary = self.summary()
        lines = [
            "{sentences:,} sentences, {tokens:,} gold tokens, {unseen_tokens:,} unseen".format(
                **summary
            ),
            f"{'accuracy':<10}" + "".join(f"{group:>8}" for group in GROUPS),
        ]
        for measure, row in summary["accuracy"].items():
            lines.append(
                f"{measure:<10}" + "".join(f"{percent(value):>8}" for value in row.values())
            )
        if scores := summary.get("noun_chunks"):
            shown = ", ".join(f"{name} {percent(value)}" for name, value in scores.items())
            lines.append(f"noun chunks: {shown}")
        return "\n".join(lines) + "\n"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.2f}"


class Baseline:
    """Gives each word its most frequent tag, and an unseen word the most frequent of all."""

    def __init__(self, tagger: Tagger) -> None:
        forms, states, weights = tagger.tables.seen_pairs()
        labels, n_forms = tagger.tables.transitions.state_label[states], len(tagger.tables.forms)
        # Every pair also counts for one more word, which stands for the unseen ones.
        forms = np.append(forms, np.full(len(forms), n_forms)).astype(np.int64)
        labels, weights = np.tile(labels, 2), np.tile(weights, 2)
        word_tags, tag_of = np.unique(
            forms * len(tagger.tags) + tagger.label_tag[labels], return_inverse=True
        )
        _, label_of = np.unique(forms * len(tagger.labels) + labels, return_inverse=True)
        order = np.lexsort(
            (np.bincount(label_of, weights)[label_of], np.bincount(tag_of, weights)[tag_of])
        )
        self._labels = np.zeros(n_forms + 1, np.int64)
        self._labels[forms[order]] = labels[order]  # the most frequent comes last, and stays
        n_tags = np.bincount(word_tags // len(tagger.tags), minlength=n_forms + 1)
        self._is_ambiguous = np.append(n_tags[:-1] > 1, False)
        self._index = StringIndex(tagger.tables.forms)

    def __call__(self, words: Strings) -> tuple[np.ndarray, np.ndarray]:
        """Each word's label, and whether it had more than one tag in training."""
        forms = self._index.find(normalised(words))
        return self._labels[forms], self._is_ambiguous[forms]


def gold_columns(model: Model, batch: Batch) -> dict[str, Strings]:
    """The batch's values for the columns that a model fills, in the model's spelling.

    A word that has none has "". A word that has no features has "_", if it has a tag.
    """
    filled = model.filled_columns
    recognised = batch.with_upos_recognised(model.tagger.xpos) if "pos" in filled else batch
    tags = batch.column("tag").map(cleaned)
    pos = recognised.column("pos").map(lambda value: cleaned(value).upper())
    if recognised is not batch:  # its one column is no XPOS
        tags = Strings.repeated("", len(batch))
    if not model.tagger.xpos:
        lacking = np.flatnonzero(pos.sizes == 0)
        tags = pos.replaced(lacking, tags.take(lacking))
    gold = {"tag": tags, "pos": pos}
    if "morph" in batch.columns:
        untagged = np.flatnonzero(~batch.column("tag").filled() & ~pos.filled())
        morphs = batch.columns["morph"].map(lambda value: sorted_features(value) or "_")
        gold["morph"] = morphs.replaced(untagged, Strings.repeated("", len(untagged)))
    if "lemma" in batch.columns and "lemma" in filled:
        lemmas = stripped(batch.columns["lemma"])
        missing = np.flatnonzero(~lemmas.filled())
        gold["lemma"] = lemmas.replaced(missing, Strings.repeated("", len(missing)))
    return {name: column for name, column in gold.items() if name in filled}


def is_right(chosen: Strings, gold: Strings) -> np.ndarray:
    right = with_underscores(chosen).equals(gold)
    wrong = np.flatnonzero(~right)  # some may differ only as "n’t" and "n't" do
    right[wrong] = normalised(chosen.take(wrong)).equals(normalised(gold.take(wrong)))
    return right


@dataclass(frozen=True)
class Evaluator:
    model: Model
    exact: bool = False
    detailed: bool = False

    @cached_property
    def _baseline(self) -> Baseline:
        return Baseline(self.model.tagger)

    def __call__(self, batch: Batch) -> Evaluation:
        details = ("unseen", "confidence") if self.detailed else ("unseen",)
        trees = chunks_of_trees(batch) if self.model.chunker else None
        tagged = Annotator(self.model, details=details, exact=self.exact, chunks=bool(trees))(batch)
        unseen, result = np.asarray(tagged.details["unseen"]), Evaluation()
        result.sizes.update(
            sentences=int(np.count_nonzero(np.diff(batch.sentence_starts))),
            tokens=len(batch),
            unseen_tokens=int(unseen.sum()),
            features=int(batch.column("morph").filled().sum()),
        )
        if trees and tagged.chunk_marks is not None:
            result.count_chunks(trees[0], tagged.chunk_marks * trees[1])
        gold = gold_columns(self.model, batch)
        scored = {name: column.sizes > 0 for name, column in gold.items()}
        right = {name: is_right(tagged.columns[name], gold[name]) for name in gold}
        if gold.keys() >= {"pos", "morph"}:
            scored["pos+morph"] = scored["pos"] & scored["morph"]
            right["pos+morph"] = right["pos"] & right["morph"]
        for measure, words in scored.items():
            groups = {"all": words, "seen": words & ~unseen, "unseen": words & unseen}
            result.count(measure, right[measure], groups)
        if self.detailed:  # the tags are studied, or the UPOS where the gold data has only that
            name = "pos" if "pos" in gold and not scored["tag"].any() else "tag"
            self._look_closer(result, tagged, name, gold[name])
        return result

    def _look_closer(self, result: Evaluation, tagged: Batch, name: str, gold: Strings) -> None:
        chosen, scored = tagged.columns[name], gold.sizes > 0
        unseen, confidence = (np.asarray(tagged.details[key]) for key in ("unseen", "confidence"))
        right, rows = chosen.equals(gold), np.flatnonzero(scored)
        usual, ambiguous = self._baseline(tagged.words)
        kinds = {"all": scored, "seen": ~unseen, "unseen": unseen, "ambiguous": ambiguous}
        groups = {group: members & scored for group, members in kinds.items()}
        result.count("model", right, groups)
        usual_values = self.model.tagger.label_columns[name].take(usual)
        result.count("baseline", usual_values.equals(gold), groups)

        firsts, numbers = distinct_rows([gold.take(rows), chosen.take(rows)])
        for row, n in zip(rows[firsts], np.bincount(numbers).tolist(), strict=True):
            result.confusion[gold[row], chosen[row]] = n
        bins = np.minimum((confidence[rows] * BINS).astype(int), BINS - 1)
        for figures, weights in zip(result.calibration, (scored, confidence, right), strict=True):
            figures += np.bincount(bins, weights[rows], BINS)

        wrong = np.flatnonzero(scored & ~right)
        sentences = owners_of(np.diff(tagged.sentence_starts))
        for row in wrong[np.argsort(-confidence[wrong], kind="stable")[:MISTAKES_KEPT]]:
            before, after = context_of(tagged, row, sentences[row])
            place = (
                tagged.origin.source
                if tagged.lines is None
                else f"{tagged.origin.source}:{tagged.lines[row]}"
            )
            word = tagged.words[row]
            result.mistakes.append(
                Mistake(float(confidence[row]), place, before, word, after, gold[row], chosen[row])
            )


def context_of(batch: Batch, word: int, sentence: int) -> tuple[str, str]:
    """A few words of the sentence before a word, and a few after it."""
    first, stop = batch.sentence_starts[sentence : sentence + 2]
    before = batch.words.part(max(word - _CONTEXT, first), word)
    after = batch.words.part(word + 1, min(word + 1 + _CONTEXT, stop))
    return " ".join(before.tolist()), " ".join(after.tolist())
