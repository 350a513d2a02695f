"""From raw text to sentences, tags and lemmas: accuracy by the official scorer, and speed."""

import os
import statistics
import textwrap
from collections import deque
from collections.abc import Callable
from functools import cache, partial
from itertools import groupby
from pathlib import Path
from typing import Any

import spacy

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.files import ENGLISH
from tests import official

from .taggers import RUSTLING, SPACY, installed, is_installed
from .tools import XPOS, Bench, Trial, race, rate, run_command, table
from .trained import EVERYTHING, trained

TREEBANKS = (
    *("en_ewt", "fr_sequoia", "tr_imst", "hu_szeged", "vi_vtb"),
    *("cy_ccg", "mt_mudt", "ta_ttb", "ru_gsd", "he_htb", "zh_gsdsimp"),
)
MEASURES = ("Words", "Sentences", "UPOS", "Lemmas")
UDPIPE_TREEBANKS = ("fr_sequoia", "cy_ccg")  # it takes minutes to train
_SLOW_CHARACTERS = 150_000  # of the prose, for a slow peer
_MEDIUM_CHARACTERS = 2_000_000
WARM_UP = "A few words warm it up. Ann’s café doesn't mind."


def _training_file(bench: Bench, name: str) -> Path:
    """The dev part stands in where a treebank has no train part."""
    return next(filter(Path.exists, (bench.file(name, part) for part in ("train", "dev"))))


@cache
def _udpipe_model(bench: Bench, name: str) -> str:
    from ufal import udpipe

    reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
    reader.setText(_training_file(bench, name).read_text("utf-8"))
    while reader.nextSentence(sentence := udpipe.Sentence()):
        sentences.push_back(sentence)
    options = ("epochs=12", "iterations=10", "none")  # of the tokeniser, the tagger, the parser
    path = bench.scratch / f"{name}.udpipe"
    path.write_bytes(
        udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options)
    )
    return str(path)


def _udpipe(bench: Bench, name: str) -> Callable[[str], str]:
    from ufal.udpipe import Model, Pipeline

    model = Model.load(_udpipe_model(bench, name))
    return lambda text: Pipeline(model, "tokenize", "", Pipeline.NONE, "conllu").process(text)


def _ours(bench: Bench, model: Path | None, text: str) -> str:
    source, target = bench.scratch / "raw.txt", bench.scratch / "raw.conllu"
    source.write_text(text, "utf-8")
    run_command("tag", source, "-o", target, "--force", *(["-m", model] if model else []))
    return target.read_text("utf-8")


def _scores(bench: Bench, name: str, tag: Callable[[str], str]) -> list[Any]:
    gold = bench.file(name, "test").read_text("utf-8")
    found = official.scores(gold, tag(official.running_text(gold)))
    has_lemmas = any(line.split("\t")[2:3] not in ([], ["_"]) for line in gold.split("\n"))
    return [100 * found[m] if has_lemmas or m != "Lemmas" else "-" for m in MEASURES]


def accuracy(bench: Bench) -> str:
    model, rows = bench.scratch / "raw.hmm", []
    for name in (name for name in TREEBANKS if bench.file(name, "test").exists()):
        HMM.train(_training_file(bench, name)).save(model)
        rows.append((name, *_scores(bench, name, partial(_ours, bench, model))))
    columns = list(zip(*rows, strict=True))[1:]
    rows.append(("mean", *(statistics.fmean(x for x in own if x != "-") for own in columns)))
    rows.append(("en_ewt, bundled model", *_scores(bench, "en_ewt", partial(_ours, bench, None))))
    for name in ("cy_ccg", "mt_mudt"):
        words = bench.scratch / f"{name}.tsv"
        run_command("convert", bench.file(name, "train"), words, "--to-columns", "word,pos")
        HMM.train(words).save(model)
        found = _scores(bench, name, partial(_ours, bench, model))
        rows.append((f"{name}, from a .tsv", *found[:-1], "-"))
    for name in UDPIPE_TREEBANKS if is_installed("ufal.udpipe") else ():
        rows.append((f"{name}, UDPipe 1", *_scores(bench, name, _udpipe(bench, name))))
    return table(("treebank", "words", "sentences", "UPOS", "lemmas"), rows)


def _layouts(gold: str) -> dict[str, str]:
    paragraphs = [text.strip() for text in official.running_text(gold).split("\n\n") if text]
    wrap = partial(textwrap.fill, width=72, break_long_words=False, break_on_hyphens=False)
    sentences = (official.running_text(block).strip() for block in gold.split("\n\n"))
    return {
        "blank lines": "\n\n".join(paragraphs),
        "a paragraph a line": "\n".join(paragraphs),
        "wrapped at 72": "\n\n".join(map(wrap, paragraphs)),
        "a sentence a line": "\n".join(sentences),
    }


def layouts(bench: Bench) -> str:
    rows = []
    for name, part in (("en_ewt", "test"), ("en_craft", "dev")):
        gold = bench.file(name, part).read_text("utf-8")
        texts = _layouts(gold)
        found = (official.scores(gold, _ours(bench, None, text)) for text in texts.values())
        rows.append((f"{name}, {part}", *(100 * scores["Sentences"] for scores in found)))
    return table(("treebank", *texts), rows)


def prose(bench: Bench) -> str:
    if bench.prose:
        return bench.prose.read_text("utf-8")
    parts = (bench.file("en_ewt", part).read_text("utf-8") for part in ("dev", "test"))
    return "".join(map(official.running_text, parts))


def small_pipeline() -> Any:
    nlp = spacy.load("en_core_web_sm", exclude=["parser", "ner"])
    nlp.enable_pipe("senter")
    return nlp


def _first_pass(load: Callable[[], Callable[[Any], object]], warm_up: Any, work: Any) -> Trial:
    def prepare() -> Callable[[], object]:
        call = load()
        call(warm_up)
        return partial(call, work)

    return prepare


def _piping(load: Callable[[], Any]) -> Callable[[list[str]], object]:
    nlp = load()
    return lambda texts: deque(nlp.pipe(texts), 0)


def sentences_of(paragraphs: list[str]) -> tuple[list[str], list[list[str]]]:
    """Each as one line of text, and as words."""
    found = HMM.english().annotate(paragraphs)
    rows = zip(*(found[name] for name in ("doc", "sentence", "word", "start", "end")), strict=True)
    texts, words = [], []
    for (doc, _), group in groupby(rows, lambda row: row[:2]):
        own = list(group)
        texts.append(" ".join(paragraphs[doc][own[0][3] : own[-1][4]].split()))
        words.append("\t".join(row[2] for row in own).split("\t"))
    return texts, words


def speed(bench: Bench) -> str:
    text = prose(bench)
    medium, short = (text[:size].split("\n\n") for size in (_MEDIUM_CHARACTERS, _SLOW_CHARACTERS))
    whole, english = text.split("\n\n"), HMM.english()
    path, tiny = bench.scratch / "prose.txt", bench.scratch / "tiny.txt"
    path.write_text(text, "utf-8"), tiny.write_text(WARM_UP, "utf-8")
    _, sentences = sentences_of(whole)

    def command(source: Path, *options: str) -> Trial:
        return lambda: partial(run_command, "tag", source, "-o", os.devnull, *options)

    def in_python(load: Callable[[], Any], texts: list[str]) -> tuple[Trial, list[str]]:
        return _first_pass(load, [WARM_UP], texts), texts

    def english_anew() -> HMM:
        """It remembers no words."""
        return HMM.load(ENGLISH)

    def as_frame() -> Callable[[list[str]], object]:
        annotate = english_anew().annotate
        return lambda texts: annotate(texts).to_pandas()

    ways = {
        "`hmm-tagger tag`, to CoNLL-U": (command(path, "--to", "conllu"), whole),
        "`annotate`": in_python(lambda: english_anew().annotate, whole),
        "`annotate(…).to_pandas()`": in_python(as_frame, whole),
        "`to_spacy().pipe`": in_python(lambda: _piping(english_anew().to_spacy), medium),
        "`tag_many`, on ready words": (
            _first_pass(lambda: english_anew().tag_many, sentences[:1], sentences),
            whole,
        ),
        "floor: `str.split`": in_python(lambda: lambda texts: list(map(str.split, texts)), whole),
        "floor: a blank pipeline": in_python(lambda: _piping(partial(spacy.blank, "en")), medium),
    }
    if installed(RUSTLING):
        load = trained(bench, RUSTLING, "en_ewt", XPOS, EVERYTHING).load
        ways["rustling HMM, on ready words"] = _first_pass(load, sentences[:1], sentences), whole
    if installed(SPACY):
        ways[f"{SPACY}, with `senter`"] = in_python(partial(_piping, small_pipeline), short)
    sizes = {name: len(english.annotate(texts)) for name, (_, texts) in ways.items()}
    trials = {name: trial for name, (trial, _) in ways.items()}
    if is_installed("ufal.udpipe"):
        name, language = "UDPipe 1, on French", UDPIPE_TREEBANKS[0]
        french = official.running_text(bench.file(language, "test").read_text("utf-8"))
        trials[name] = _first_pass(partial(_udpipe, bench, language), WARM_UP, french)
        sizes[name] = sum(map(len, bench.corpus(language, "test")))

    seconds = race({**trials, "start": command(tiny, "--to", "conllu")}, 5)
    seconds[next(iter(ways))] -= seconds.pop("start")
    speeds = {name: sizes[name] / seconds[name] for name in seconds}
    peers = {
        name.split(",")[0]: speeds[name] for name in speeds if not name.startswith(("`", "floor"))
    }
    rows = [
        (name, f"{sizes[name]:,}", rate(own), *(own / other for other in peers.values()))
        for name, own in speeds.items()
    ]
    return table(("way", "words", "words/s", *(f"× {name}" for name in peers)), rows)
