"""Compares a model with gold tags. Results for parts of a corpus add up."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from itertools import chain, repeat
from typing import Any, NamedTuple

import numpy as np

from ..core.labels import COLUMNS, UPOS, Label, cleaned, sorted_features
from ..core.tagging import Tagging
from ..core.text import normalised_word, words_of
from ..formats.corpus import Block
from ..formats.sentence import Sentence
from ..hmm import HMM
from ..jobs.tagging import locate_failure

BINS = 10
MISTAKES_KEPT = 100
_CONTEXT = 6
MEASURES = ("tag", "pos", "morph", "pos+morph")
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
    calibration: np.ndarray = field(
        default_factory=lambda: np.zeros((3, BINS))
    )  # n, confidence, right
    mistakes: list[Mistake] = field(default_factory=list)

    def add(self, other: "Evaluation") -> None:
        for name in ("sizes", "total", "right", "confusion"):
            getattr(self, name).update(getattr(other, name))
        self.calibration += other.calibration
        self.mistakes = sorted(self.mistakes + other.mistakes, reverse=True)[:MISTAKES_KEPT]

    def count(self, measure: str, groups: Sequence[str], right: bool, n: int) -> None:
        for group in groups:
            self.total[measure, group] += n
            self.right[measure, group] += n * right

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
        return "\n".join(lines) + "\n"


def percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.2f}"


@dataclass(frozen=True)
class Evaluator:
    hmm: HMM
    exact: bool = False
    detailed: bool = False

    @cached_property
    def _known(self) -> tuple[dict[str, tuple[Label, bool]], Label]:
        """Each known word's commonest label, and whether it is ambiguous; and the commonest."""
        model = self.hmm.model
        words, counts = words_of(model.emissions.text), dict[str, Counter[Label]]()
        overall = Counter[Label]()
        for form, state, n in zip(
            *map(np.ndarray.tolist, model.emissions.seen_pairs()), strict=True
        ):
            label = model.labels[model.transitions.state_label[state]]
            counts.setdefault(words[form], Counter())[label] += n
            overall[label] += n

        def commonest(labels: Counter[Label]) -> Label:
            tags = Counter[str]()
            for label, n in labels.items():
                tags[label.tag] += n
            return max(labels, key=lambda label: (tags[label.tag], labels[label]))

        known = {
            word: (commonest(row), len({label.tag for label in row}) > 1)
            for word, row in counts.items()
        }
        return known, commonest(overall) if overall else Label()

    def _gold(self, sentence: Sentence) -> Iterator[tuple[str, str, str | None]]:
        tags, pos = sentence.column("tag"), sentence.column("pos")
        about, morphs = self.hmm.model.about, sentence.morphs
        if sentence.pos is None and "pos" in self.hmm.model.filled:
            gold = set(map(cleaned, tags)) - {""}
            if gold <= UPOS and ("tag" not in about.columns or not gold <= set(self.hmm.tags)):
                tags, pos = pos, tags  # the one column holds UPOS
        return zip(tags, pos, repeat(None) if morphs is None else morphs, strict=False)

    def _comparisons(
        self, gold: tuple[str, str, str | None], label: Label
    ) -> dict[str, tuple[str, str]]:
        """The gold and the chosen value of each measure that both have."""
        model = self.hmm.model
        tag, pos, morph = cleaned(gold[0]), cleaned(gold[1]).upper(), gold[2]
        pairs = {"tag": (tag if "tag" in model.about.columns else pos or tag, label.tag)}
        if "pos" in model.filled:
            pairs["pos"] = pos, label.pos
        if "morph" in model.filled and morph is not None and (tag or pos):
            pairs["morph"] = sorted_features(morph) or "_", label.morph or "_"
            pairs["pos+morph"] = (
                pos and f"{pos} {pairs['morph'][0]}",
                f"{label.pos} {pairs['morph'][1]}",
            )
        return {measure: pair for measure, pair in pairs.items() if pair[0]}

    def __call__(self, block: Block) -> Evaluation:
        model, result = self.hmm.model, Evaluation()
        sentences = [sentence for sentence in block.sentences() if sentence.words]
        details = ("unseen", "confidence") if self.detailed else ("unseen",)
        try:
            tagging = model.tag([sentence.words for sentence in sentences], (), details, self.exact)
        except ValueError as error:
            raise locate_failure(self.hmm, sentences, block.context, error) from None
        gold = list(chain.from_iterable(map(self._gold, sentences)))
        result.sizes.update(
            sentences=len(sentences), tokens=len(gold), unseen_tokens=sum(tagging.unseen)
        )
        for (row, label, unseen), n in Counter(
            zip(gold, tagging.labels.tolist(), tagging.unseen, strict=True)
        ).items():
            result.sizes["features"] += n * bool(cleaned(row[2]))
            for measure, (wanted, chosen) in self._comparisons(row, model.labels[label]).items():
                result.count(measure, ("all", "unseen" if unseen else "seen"), wanted == chosen, n)
        if self.detailed:
            self._look_closer(result, block.context.name, sentences, gold, tagging)
        return result

    def _look_closer(
        self,
        result: Evaluation,
        name: str,
        sentences: list[Sentence],
        gold: list[Any],
        tagging: Tagging,
    ) -> None:
        """Study the tags, or the UPOS where the gold data has only that."""
        known, fallback = self._known
        compare = cache(self._comparisons)
        places = ((sentence, i) for sentence in sentences for i in range(len(sentence.words)))
        rows = zip(
            places, gold, tagging.labels.tolist(), tagging.unseen, tagging.confidence, strict=True
        )
        for (sentence, i), row, label, unseen, confidence in rows:
            pairs = compare(row, self.hmm.model.labels[label])
            if (measure := next((m for m in COLUMNS[:2] if m in pairs), None)) is None:
                continue
            wanted, chosen = pairs[measure]
            usual, ambiguous = known.get(normalised_word(sentence.words[i]), (fallback, False))
            groups = ("all", "unseen" if unseen else "seen", *["ambiguous"] * ambiguous)
            result.count("model", groups, wanted == chosen, 1)
            result.count("baseline", groups, wanted == getattr(usual, measure), 1)
            result.confusion[wanted, chosen] += 1
            result.calibration[:, min(int(confidence * BINS), BINS - 1)] += (
                1,
                confidence,
                wanted == chosen,
            )
            if wanted != chosen:
                words = sentence.words
                before, after = (
                    " ".join(words[max(i - _CONTEXT, 0) : i]),
                    " ".join(words[i + 1 : i + 1 + _CONTEXT]),
                )
                place = f"{name}:{sentence.line}" if sentence.line else name
                result.mistakes.append(
                    Mistake(confidence, place, before, words[i], after, wanted, chosen)
                )
