"""One text at a time, and each option of `annotate` and of a pipeline, on the prose."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import pyarrow as pa
import spacy
from spacy.tokens import Doc

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.files import ENGLISH

from .raw_text import WARM_UP, prose, sentences_of, small_pipeline
from .taggers import SPACY, installed, small_english
from .tools import Bench, Trial, each, race, rate, table

Way = tuple[Trial, int]  # with its number of words
_FOR_PEER = 10  # en_core_web_sm gets one in so many of our sentences
_LEXICON = {"C++": [], "Abb.": [], "data": {"_": "data"}, "slack": ["NNP"]}


def _on_hmm(work: Callable[[HMM, Any], object], items: Any, texts: Any, **lexicon: Any) -> Way:
    def prepare() -> Callable[[], object]:
        hmm = HMM.load(ENGLISH).with_lexicon(lexicon) if lexicon else HMM.load(ENGLISH)
        hmm.annotate(WARM_UP, extras=["noun_chunk"])
        return partial(work, hmm, items)

    return prepare, len(HMM.english().annotate(texts))


def _on_pipeline(load: Callable[[], Any], way: str, items: list[Any]) -> Way:
    def prepare() -> Callable[[], object]:
        nlp = load()
        nlp(WARM_UP)
        if way == "call":
            return partial(each, nlp, items)
        own = [Doc(nlp.vocab, words) for words in items] if way == "docs" else items
        if way == "again":
            deque(nlp.pipe(own), 0)
        if way == "chunks":
            return lambda: each(lambda doc: list(doc.noun_chunks), nlp.pipe(own))
        return lambda: deque(nlp.pipe(own), 0)

    return prepare, sum(map(len, items)) if way == "docs" else len(HMM.english().annotate(items))


def _pipeline(**settings: Any) -> Any:
    config = {"components.hmm_tagger": {"model": str(ENGLISH), **settings}}
    return spacy.load("spacy_hmm_tagger", config=config)


def _component() -> Any:
    nlp = spacy.blank("en")
    nlp.add_pipe("hmm_tagger", config={"model": str(ENGLISH)})
    return nlp


def _with_special_case() -> Any:
    nlp = _pipeline()
    nlp.tokenizer.add_special_case("gimme", [{"ORTH": "gim"}, {"ORTH": "me"}])
    return nlp


def _row(name: str, ours: Way, beside: str, other: Way) -> tuple[object, ...]:
    seconds = race({"ours": ours[0], "other": other[0]}, 5)
    speeds = ours[1] / seconds["ours"], other[1] / seconds["other"]
    return name, rate(speeds[0]), beside, rate(speeds[1]), speeds[0] / speeds[1]


def _short_calls(paragraphs: list[str]) -> Iterator[tuple[object, ...]]:
    texts, words = sentences_of(paragraphs)

    def on_sentences(work: Callable[[HMM, Any], object], items: Any = texts) -> Way:
        return _on_hmm(work, items, texts)

    yield _row(
        "`annotate`, a sentence a call",
        on_sentences(lambda hmm, own: each(hmm.annotate, own)),
        "all in one call",
        on_sentences(HMM.annotate),
    )
    yield _row(
        '`annotate(…)["lemma"]`, a sentence a call',
        on_sentences(lambda hmm, own: each(lambda text: hmm.annotate(text)["lemma"], own)),
        "all in one call",
        on_sentences(lambda hmm, own: hmm.annotate(own)["lemma"]),
    )
    yield _row(
        "`dict(annotate(…))`, a sentence a call",
        on_sentences(lambda hmm, own: each(lambda text: dict(hmm.annotate(text)), own)),
        "all in one call",
        on_sentences(lambda hmm, own: dict(hmm.annotate(own))),
    )
    yield _row(
        "`lemmas`, a sentence a call",
        on_sentences(lambda hmm, own: each(hmm.lemmas, own), words),
        "`tag`",
        on_sentences(lambda hmm, own: each(hmm.tag, own), words),
    )
    if installed(SPACY):
        some = texts[::2]
        ours, peer = _on_pipeline(_pipeline, "call", some), some[:: 3 * _FOR_PEER]
        yield _row(
            "`to_spacy()`, `nlp(text)` on a sentence",
            ours,
            f"{SPACY}, with `senter`",
            _on_pipeline(small_pipeline, "call", peer),
        )
        ours, peer_words = _on_pipeline(_component, "docs", words), words[:: 2 * _FOR_PEER]
        yield _row(
            "`nlp.pipe`, a ready Doc a sentence",
            ours,
            f"{SPACY}'s tagger",
            _on_pipeline(small_english, "docs", peer_words),
        )
    ours, blank = (
        _on_pipeline(load, "again", paragraphs) for load in (_pipeline, partial(spacy.blank, "en"))
    )
    yield _row("`to_spacy().pipe` on paragraphs, second pass", ours, "a blank pipeline", blank)


def _options(paragraphs: list[str]) -> Iterator[tuple[object, ...]]:
    plain = _on_hmm(HMM.annotate, paragraphs, paragraphs)
    settings: list[dict[str, Any]] = [{"line_breaks": value} for value in ("space", "sentence")]
    settings += [{"extras": [name]} for name in ("confidence", "noun_chunk")]
    ways = {
        "`annotate`, `{}={!r}`".format(*next(iter(own.items()))): _on_hmm(
            partial(HMM.annotate, **own), paragraphs, paragraphs
        )
        for own in settings
    }
    curly = [text.replace("'", "’") for text in paragraphs]
    ways["`annotate`, with curly apostrophes"] = _on_hmm(HMM.annotate, curly, curly)
    ways["`annotate`, of an Arrow column"] = _on_hmm(HMM.annotate, pa.array(paragraphs), paragraphs)
    ways["`annotate`, with a lexicon"] = _on_hmm(HMM.annotate, paragraphs, paragraphs, **_LEXICON)
    for name, way in ways.items():
        yield _row(name, way, "`annotate`", plain)

    some = paragraphs[::8]
    plain = _on_pipeline(_pipeline, "texts", some)
    for name, load, kind in (
        ("`doc.noun_chunks`", _pipeline, "chunks"),
        ("a special case", _with_special_case, "texts"),
        ("the extension `words`", partial(_pipeline, extensions=["words"]), "texts"),
    ):
        yield _row(f"`pipe`, with {name}", _on_pipeline(load, kind, some), "`pipe`", plain)


def measure(bench: Bench) -> str:
    paragraphs = prose(bench).split("\n\n")
    paragraphs = paragraphs[:: max(sum(map(len, paragraphs)) // 2_000_000, 1)]
    rows = [*_short_calls(paragraphs), *_options(paragraphs)]
    return table(("way", "words/s", "beside", "its words/s", "ratio"), rows)
