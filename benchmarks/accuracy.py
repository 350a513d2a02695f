"""The sections on accuracy. All of them score gold tokens of the test part."""

import json
import statistics
import time
from collections import Counter, defaultdict
from collections.abc import Callable
from functools import cache, partial
from itertools import chain
from pathlib import Path

import numpy as np

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.data.labels import sorted_features
from spacy_hmm_tagger.files import ENGLISH

from . import plots
from .taggers import CRF, OURS, RUSTLING, TAGGERS, installed
from .tools import (
    UPOS,
    XPOS,
    Bench,
    Corpus,
    race,
    rate,
    run_command,
    run_python,
    score,
    size_of,
    table,
    words_of,
)
from .trained import EVERYTHING, Trained, accuracy_of, trained


@cache
def fitted(bench: Bench, treebank: str, *labels: str) -> HMM:
    return HMM.train(bench.corpus(treebank, "train"), labels=labels or None)


def peers(bench: Bench) -> str:
    test, warm_up = bench.corpus("en_ewt", "test"), words_of(bench.corpus("en_ewt", "dev")[:5])
    models = {
        name: trained(bench, name, "en_ewt", XPOS, EVERYTHING) for name in installed(*TAGGERS)
    }
    texts = {name: test[:: 10 if TAGGERS[name].slow else 1] for name in models}

    def first_pass(model: Trained) -> partial[object]:
        tag = model.load()
        tag(warm_up)
        return partial(tag, words_of(texts[model.name]))

    seconds = race({name: partial(first_pass, model) for name, model in models.items()})
    loading = race({name: lambda model=model: model.load for name, model in models.items()}, 5)
    points, rows = {}, []
    for name, model in models.items():
        points[name] = (
            size_of(texts[name]) / seconds[name],
            accuracy_of(bench, name, "en_ewt", XPOS, EVERYTHING),
        )
        tagging = run_python(
            "-m", "benchmarks.taggers", "tag", name, bench.file("en_ewt", "test"), 0, 0, model.path
        )
        training = (model.seconds, round(model.megabytes)) if model.seconds else ("-", "-")
        rows.append(
            (
                name,
                points[name][1],
                rate(points[name][0]),
                round(1000 * loading[name]),
                round(tagging.megabytes),
                *training,
            )
        )
    if bench.images:
        plots.accuracy_against_speed(bench.images / "accuracy-speed.svg", points)
    return table(
        (
            "tagger",
            "accuracy",
            "tokens/s",
            "loading, ms",
            "tagging, MB",
            "training, s",
            "training, MB",
        ),
        rows,
    )


def _all_columns(hmm: HMM, test: Corpus) -> tuple[float, float, float]:
    """The accuracy of XPOS, of UPOS, and of UPOS with features."""
    chosen = np.array(list(chain.from_iterable(map(hmm.label, words_of(test)))))
    right = chosen == np.array(
        [(tag, pos, sorted_features(morph)) for _, tag, pos, morph in chain(*test)]
    )
    return 100 * right[:, 0].mean(), 100 * right[:, 1].mean(), 100 * right[:, 1:].all(1).mean()


def treebanks(bench: Bench) -> str:
    names = installed(OURS, CRF, "NLTK perceptron", "NLTK TnT", RUSTLING)
    rows = [
        (
            treebank,
            f"{size_of(bench.corpus(treebank, 'train')):,}",
            *(accuracy_of(bench, name, treebank, UPOS, EVERYTHING) for name in names),
            *_all_columns(fitted(bench, treebank), bench.corpus(treebank, "test"))[1:],
        )
        for treebank in bench.small_treebanks()
    ]
    return table(("treebank", "tokens", *names, "all columns: UPOS", "with features"), rows)


def learning_curve(bench: Bench) -> str:
    sizes = (100, 300, 1000, 3000, EVERYTHING)
    names = installed(OURS, CRF, "NLTK perceptron", RUSTLING)
    lines = {
        name: [accuracy_of(bench, name, "en_ewt", XPOS, size) for size in sizes] for name in names
    }
    shown = [*sizes[:-1], len(bench.corpus("en_ewt", "train"))]
    if bench.images:
        plots.curves(bench.images / "learning-curve.svg", shown, lines)
    return table(
        ("sentences", *(f"{size:,}" for size in shown)),
        ((name, *line) for name, line in lines.items()),
    )


def _calibration_error(hmm: HMM, test: Corpus) -> float:
    top = [next(iter(row.items())) for words in words_of(test) for row in hmm.posteriors(words)]
    confidence = np.array([chance for _, chance in top])
    right = np.array(
        [tag == token[XPOS] for (tag, _), token in zip(top, chain(*test), strict=True)]
    )
    return np.abs(
        np.bincount(np.minimum(10 * confidence, 9).astype(int), confidence - right)
    ).sum() / len(top)


def untidy_text(bench: Bench) -> str:
    test = bench.corpus("en_ewt", "test")
    words = words_of(test)
    texts = [
        [list(map(change, row)) for row in words] for change in (str.upper, str.lower, str.title)
    ]
    models = {
        "en_ewt, XPOS alone": fitted(bench, "en_ewt", "tag"),
        "en_ewt, all columns": fitted(bench, "en_ewt"),
        "bundled (more data)": HMM.english(),
    }
    rows = []
    for name, hmm in models.items():
        tidy, *others = _all_columns(hmm, test)
        lost = [
            tidy - score(hmm.tag_many(text), test, XPOS) for text in (*texts, [list(chain(*words))])
        ]
        shown = others if "pos" in hmm.model.filled_columns else ("-", "-")
        rows.append((name, tidy, *shown, *lost, f"{_calibration_error(hmm, test):.4f}"))
    lost_in = ("lost in capitals", "lower case", "title case", "one sequence")
    return table(("model", "XPOS", "UPOS", "with features", *lost_in, "calibration error"), rows)


def pruning(bench: Bench) -> str:
    hmm, test = fitted(bench, "en_ewt", "tag"), bench.corpus("en_ewt", "test")
    words, rows, times = words_of(test), [], []
    hmm.tag_many(words[:5])
    for name, exact in (("pruned", False), ("`exact=True`", True)):
        start = time.perf_counter()
        tagged = hmm.tag_many(words, exact=exact)
        times.append(time.perf_counter() - start)
        per_word = sum(hmm.log_likelihood(row, exact=exact) for row in words[::10]) / size_of(
            words[::10]
        )
        rows.append(
            (name, score(tagged, test, XPOS), f"{per_word:.4f}", rate(times[-1] / times[0]))
        )
    return table(("lattice", "XPOS", "ln P(W) a word", "relative time"), rows)


def baum_welch(bench: Bench) -> str:
    rows = []
    for treebank in bench.small_treebanks():
        train, dev, test = (bench.corpus(treebank, part) for part in ("train", "dev", "test"))
        small, full = HMM.train(train[:100], labels=["pos"]), fitted(bench, treebank, "pos")
        models = (small, small.refined(words_of(train[100:])), full, full.refined(words_of(dev)))
        few, refined, *whole = (score(hmm.tag_many(words_of(test)), test, UPOS) for hmm in models)
        rows.append((treebank, few, refined, refined - few, *whole))
    means = [statistics.fmean(column) for column in list(zip(*rows, strict=True))[1:]]
    header = (
        "treebank",
        "100 sentences",
        "refined on the rest",
        "gain",
        "all of train",
        "refined on dev",
    )
    return table(header, [*rows, ("mean", *means)])


def _morphology(hmm: HMM, test: Path) -> list[float]:
    """UPOS, UPOS with features, and lemmas."""
    blocks = test.read_text("utf-8").strip().split("\n\n")
    found = []
    for block in blocks:
        rows = [row for row in (line.split("\t") for line in block.split("\n")) if row[0].isdigit()]
        words = [row[1] for row in rows]
        for row, label, lemma in zip(rows, hmm.label(words), hmm.lemmas(words), strict=True):
            is_right = label.pos == row[3]
            found.append((is_right, is_right and (label.morph or "_") == row[5], lemma == row[2]))
    return [100 * sum(column) / len(found) for column in zip(*found, strict=True)]


def dictionary(bench: Bench) -> str:
    from pymorphy3 import MorphAnalyzer

    forms, path = bench.scratch / "ru.tsv", bench.scratch / "ru.hmm"
    with open(forms, "w", encoding="utf-8") as file:
        entries = MorphAnalyzer().dictionary.iter_known_words()
        file.writelines(f"{word}\t{lemma}\t{tag}\n" for word, tag, lemma, *_ in entries)
    train, test = bench.file("ru_gsd", "dev"), bench.file("ru_gsd", "test")
    words, rows, times = words_of(bench.corpus("ru_gsd", "test")), [], []

    def first_pass() -> Callable[[], object]:
        hmm = HMM.load(path)
        hmm.tag_many([["warm"]])
        return partial(hmm.tag_many, words)

    for name, options in (("none", ()), ("`pymorphy3`'s", ("--dictionary", forms))):
        usage = run_command("train", train, "-o", path, *options)
        times.append(race({name: first_pass})[name])
        sizes = usage.seconds, round(usage.megabytes), path.stat().st_size / 1e6
        rows.append((name, *_morphology(HMM.load(path), test), *sizes, times[0] / times[-1]))
    sizes = "training, s", "training, MB", "model, MB", "relative speed"
    return table(("dictionary", "UPOS", "with features", "lemmas", *sizes), rows)


def lone_words(bench: Bench) -> str:
    """A word's usual lemma is its commonest in the same files."""
    rows = []
    for parts in (("train", "dev"), ("dev",)):
        lemmas: dict[str, Counter[str]] = defaultdict(Counter)
        for part in parts:
            for line in bench.file("en_ewt", part).read_text("utf-8").split("\n"):
                number, word, lemma, *_ = (*line.split("\t"), "", "")
                if number.isdigit() and word.isalpha() and word.islower() and lemma != "_":
                    lemmas[word][lemma] += 1
        found = {word: HMM.english().annotate(word)["lemma"][0] for word in lemmas}
        n_right = sum(found[word] == own.most_common(1)[0][0] for word, own in lemmas.items())
        rows.append((" and ".join(parts), f"{len(lemmas):,}", 100 * n_right / len(lemmas)))
    return table(("parts of en_ewt", "words", "get their usual lemma"), rows)


def noun_chunks(bench: Bench) -> str:
    rows, path = [], bench.scratch / "chunks.hmm"
    for name, model in (
        ("en_ewt, bundled model", ENGLISH),
        *((name, path) for name in ("en_ewt", "fr_sequoia", "hu_szeged")),
    ):
        treebank = name.split(",")[0]
        if model == path:
            HMM.train(bench.file(treebank, "train")).save(path)
        output = run_command("evaluate", bench.file(treebank, "test"), "-m", model, "--json").output
        texts = [" ".join(words) for words in words_of(bench.corpus(treebank, "test"))] * 10
        annotate = HMM.load(model).annotate
        trials = {
            str(own): partial(partial, annotate, texts, extras=own) for own in ([], ["noun_chunk"])
        }
        plain, chunked = race(trials).values()
        rows.append((name, 100 * json.loads(output)["noun_chunks"]["f1"], plain / chunked))
    return table(("treebank", "F1", "relative speed of `annotate`"), rows)
