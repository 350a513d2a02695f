"""Cross-validates a corpus, and finds the labels that are likeliest to be mistakes."""

import math
import statistics
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from ..data.arrays import owners_of, spans, starts_of
from ..data.batch import Alternatives, Batch
from ..data.label_columns import labels_of
from ..data.labels import BARE
from ..data.strings import Strings, concatenate, join, join_runs
from ..hmm.recipe import Recipe
from ..hmm.tagger import Tagger
from ..hmm.tagging import tag
from ..hmm.train.counts import TagCounts
from ..hmm.train.estimation import estimate
from ..orthography.normalising import normalised
from ..orthography.spelling import fold_case
from ..parallel import in_order
from .evaluation import context_of, percent
from .explanation import printable

N_FOLDS = 10
_N_BLOCKS = 50  # of neighbouring sentences, which are dealt out to the folds
_CONFUSION_WEIGHT = 0.3
_HALVED_FOLDS = 4  # these are also tagged after training on half the data
_WORTHWHILE = 0.002  # a gain in accuracy
_BETWEEN = "\x1f"  # the XPOS and the UPOS of a word, which are checked as one tag
_DOUBT = 1e-3  # that is left of the surest proposal


class Suspect(NamedTuple):
    file: str
    line: int | None
    word: str
    column: str
    given: str
    proposed: str
    probability: float  # that the given label is wrong
    before: str
    after: str


@dataclass(frozen=True)
class Checked:
    n_sentences: int
    n_tokens: int
    accuracies: dict[str, list[float]]  # by column and fold
    gain: float  # in the first column's accuracy, from half of the data to all
    suspects: list[Suspect]

    def summary(self) -> dict[str, Any]:
        return {
            "sentences": self.n_sentences,
            "tokens": self.n_tokens,
            "accuracy": {
                name: {"mean": statistics.fmean(own), "spread": statistics.stdev(own), "folds": own}
                for name, own in self.accuracies.items()
            },
            "gain_from_doubling": self.gain,
            "suspects": [suspect._asdict() for suspect in self.suspects],
        }

    def findings(self) -> list[str]:
        verdict = "would still help" if self.gain > _WORTHWHILE else "would hardly help"
        return [
            f"{self.n_sentences:,} sentences, {self.n_tokens:,} tokens, {N_FOLDS} folds",
            *(
                f"accuracy to expect, {name}: {percent(own['mean'])} ± {percent(own['spread'])}"
                for name, own in self.summary()["accuracy"].items()
            ),
            f"More data {verdict}: the second half gained {percent(self.gain)} points.",
        ]

    def __str__(self) -> str:
        rows = [
            f"{s.file}:{s.line or ''}: {s.given} -> {s.proposed} ({s.probability:.4f}): "
            + f"{s.before} [{s.word}] {s.after}".strip()
            for s in self.suspects
        ]
        lines = [*self.findings(), "", "Likeliest mistakes, given -> proposed:", *rows]
        return "\n".join(map(printable, lines)) + "\n"


def _sentences(batch: Batch, chosen: np.ndarray) -> tuple[Batch, np.ndarray]:
    """Some sentences of a batch, and the rows of their words."""
    sizes = np.diff(batch.sentence_starts)[chosen]
    rows = spans(batch.sentence_starts[chosen], sizes)
    columns = {name: column.take(rows) for name, column in batch.columns.items()}
    return Batch(batch.words.take(rows), starts_of(sizes), columns), rows


class _Corpus:
    """All the batches as one, whose tag is that of each column in use, joined."""

    def __init__(self, batches: Sequence[Batch]) -> None:
        owners = owners_of(np.array(list(map(len, batches))))
        self.files = Strings.of([batch.origin.source for batch in batches]).take(owners)
        lines = [np.zeros(len(b), int) if b.lines is None else b.lines for b in batches]
        self.lines = np.concatenate(lines).tolist()
        values: dict[str, list[Strings]] = {"tag": [], "pos": []}
        for batch in batches:
            labels, numbers = labels_of(batch, ("tag", "pos"))
            values["tag"].append(Strings.of([label.tag for label in labels]).take(numbers))
            values["pos"].append(
                Strings.of([label.pos.removeprefix(BARE) for label in labels]).take(numbers)
            )
        columns = {name: concatenate(own).packed() for name, own in values.items()}
        n_filled = {name: np.count_nonzero(own.sizes) for name, own in columns.items()}
        self.names = [name for name, n in n_filled.items() if 2 * n > max(n_filled.values())]
        if not self.names:
            raise ValueError(f"{self.files[0]}: no word has a tag")
        used = [columns[name] for name in self.names]
        tags = join([used[0], _BETWEEN, used[1]]) if len(used) > 1 else used[0]
        lacking = np.flatnonzero(np.any([own.sizes == 0 for own in used], 0))
        columns = {name: columns[name] for name in self.names} | {"tag": tags}
        blanks = Strings.repeated("", len(lacking))
        sizes = np.concatenate([np.diff(batch.sentence_starts) for batch in batches])
        self.batch = Batch(
            concatenate([batch.words.packed() for batch in batches]),
            starts_of(sizes[sizes > 0]),
            {name: own.replaced(lacking, blanks) for name, own in columns.items()},
        )

    def folds(self) -> np.ndarray:
        """By sentence. Repeats share a fold, or each would vouch for the other.

        So do neighbours, since a new text will not have a document's own names either.
        """
        words = join([fold_case(normalised(self.batch.words)), " "])
        distinct, codes = join_runs(words, self.batch.sentence_starts).factorized()
        if len(distinct) < N_FOLDS:
            cause = (
                f"{N_FOLDS} folds need as many different sentences, and there are {len(distinct)}"
            )
            raise ValueError(f"{self.files[0]}: {cause}")
        ranks = np.argsort(np.argsort(np.unique(codes, return_index=True)[1]))
        return (ranks * min(_N_BLOCKS, len(ranks)) // len(ranks))[codes] % N_FOLDS


def _judge(tagger: Tagger, batch: Batch, doubted: np.ndarray) -> list[tuple[int, float, str]]:
    """For each doubted word: P(its tag | the words, and the others' tags), and a better tag."""
    given, found = batch.columns["tag"], []
    novel_share = 1 - given.test(set(tagger.tags).__contains__)[given.sizes > 0].mean()
    owners = owners_of(np.diff(batch.sentence_starts))
    for parity in range(2):  # so that two neighbours are never both free
        free = doubted[doubted % 2 == parity]
        if len(free) == 0:
            continue
        part, rows = _sentences(batch, np.unique(owners[free]))
        places = rows.searchsorted(free)
        tags = part.columns["tag"].replaced(places, Strings.repeated("", len(places)))
        part = Batch(part.words, part.sentence_starts, {"tag": tags})
        options = tag(tagger, part, (), ["alternatives"], exact=True, keep=True).details[
            "alternatives"
        ]
        assert isinstance(options, Alternatives)
        for word, place in zip(free.tolist(), places.tolist(), strict=True):
            first, stop = options.starts[place : place + 2]
            names, chances = (
                options.tags.part(first, stop).tolist(),
                options.probabilities[first:stop],
            )
            # A tag that the other folds lack may just be rare.
            unlisted = novel_share * (1 - chances[0] + _DOUBT) / len(tagger.tags)
            own = chances[names.index(given[word])] if given[word] in names else unlisted
            if names[0] != given[word]:
                found.append((word, float(own), names[0]))
    return found


def _accuracies(chosen: Strings, given: Strings, n_columns: int) -> list[float]:
    rows = np.flatnonzero(given.sizes)

    def value(tags: Strings, k: int) -> Strings:
        return tags.take(rows).map(lambda joined: joined.split(_BETWEEN)[k])

    right = (value(chosen, k).equals(value(given, k)) for k in range(n_columns))
    return [float(own.mean()) if len(rows) else math.nan for own in right]


def _allowing_for_confusion(
    batch: Batch, found: list[tuple[int, float, str]]
) -> list[tuple[int, float, str]]:
    """The model is too sure about rare words, most of all between tags that it often confuses."""
    given, (_, words) = batch.columns["tag"].tolist(), batch.words.factorized()
    confusions = Counter((given[row], proposal) for row, _, proposal in found)
    totals, frequencies = Counter(given), np.bincount(words)[words].tolist()
    allowed = []
    for row, chance, proposal in found:
        confusion = (confusions[given[row], proposal] - 1) / totals[proposal]
        share = min(_CONFUSION_WEIGHT * confusion / frequencies[row], 1)
        allowed.append((row, chance + (1 - chance) * share, proposal))
    return allowed


def _suspect(corpus: _Corpus, row: int, chance: float, proposal: str) -> Suspect:
    batch = corpus.batch
    values = (joined.split(_BETWEEN) for joined in (batch.columns["tag"][row], proposal))
    changes = (own for own in zip(corpus.names, *values, strict=True) if own[1] != own[2])
    context = context_of(batch, row, int(batch.sentence_starts.searchsorted(row, "right")) - 1)
    place = corpus.files[row], corpus.lines[row] or None
    column, given, proposed = next(changes)
    return Suspect(*place, batch.words[row], column, given, proposed, 1 - chance, *context)


def check(batches: Iterable[Batch], n_suspects: int, n_jobs: int = 1) -> Checked:
    held = list(filter(len, batches))
    if not held:
        raise ValueError("there are no words to check")
    corpus = _Corpus(held)
    folds, recipe = corpus.folds(), Recipe.checked("trigram", "xx", list(corpus.batch.columns))
    parts = [_sentences(corpus.batch, np.flatnonzero(folds == fold)) for fold in range(N_FOLDS)]
    counts = [TagCounts.of_batch(part, *labels_of(part, recipe.wanted)) for part, _ in parts]

    def run(task: tuple[int, int]) -> tuple[list[float], list[tuple[int, float, str]]]:
        fold, n_others = task
        (part, rows), others = parts[fold], (counts[fold + 1 :] + counts[:fold])[:n_others]
        tagger = estimate(TagCounts.sum(others).in_order(), recipe)
        chosen, given = tag(tagger, part).columns["tag"], part.columns["tag"]
        doubted = np.flatnonzero(~chosen.equals(given) & (given.sizes > 0))
        judged = _judge(tagger, part, doubted) if n_others == N_FOLDS - 1 and len(doubted) else []
        found = [(int(rows[word]), chance, proposal) for word, chance, proposal in judged]
        return _accuracies(chosen, given, len(corpus.names)), found

    tasks = [(fold, N_FOLDS - 1) for fold in range(N_FOLDS)]
    tasks += [(fold, N_FOLDS // 2 - fold % 2) for fold in range(_HALVED_FOLDS)]
    scores, found = zip(*in_order(run, tasks, n_jobs), strict=True)
    whole, halved = np.array(scores[:N_FOLDS]), np.array(scores[N_FOLDS:])
    if np.isnan(whole).any():
        raise ValueError(f"{corpus.files[0]}: too few sentences have tags for {N_FOLDS} folds")
    doubts = _allowing_for_confusion(corpus.batch, [item for own in found for item in own])
    ranked = sorted(doubts, key=lambda item: (item[1], item[0]))
    return Checked(
        corpus.batch.n_sentences,
        len(corpus.batch),
        dict(zip(corpus.names, whole.T.tolist(), strict=True)),
        float((whole[:_HALVED_FOLDS] - halved)[:, 0].mean()),
        [_suspect(corpus, *item) for item in ranked[:n_suspects]],
    )
