"""The speed of each way in, beside a peer and beside what the way itself costs."""

from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any
from zlib import crc32

import spacy
from spacy.attrs import MORPH, ORTH, POS, TAG
from spacy.tokens import Doc

from spacy_hmm_tagger import HMM
from spacy_hmm_tagger.files import ENGLISH

from .accuracy import fitted
from .taggers import RUSTLING, SPACY, installed, small_english
from .tools import (
    UPOS,
    XPOS,
    Bench,
    Corpus,
    Trial,
    each,
    race,
    rate,
    size_of,
    table,
    words_of,
)
from .trained import EVERYTHING, trained

Words = list[list[str]]


def _look_up(sentences: Words) -> Words:
    """The least that a tagger of lists can do: one look-up a word."""
    return [list(map({"the": "DT"}.get, words)) for words in sentences]  # type: ignore[arg-type]


def _joined(corpus: Corpus, n: int) -> Corpus:
    return [list(chain(*corpus[first : first + n])) for first in range(0, len(corpus), n)]


def _row(
    name: str, size: int, ours: Trial, peer_name: str, peer: Trial, floor: Trial | None = None
) -> tuple[object, ...]:
    seconds = race({"ours": ours, "peer": peer} | ({"floor": floor} if floor else {}))
    speeds = {name: rate(size / value) for name, value in seconds.items()}
    return (
        name,
        speeds["ours"],
        peer_name,
        speeds["peer"],
        seconds["peer"] / seconds["ours"],
        speeds.get("floor", "-"),
    )


def _plain_rows(
    bench: Bench, name: str, path: Path, treebank: str, column: int, thorough: bool
) -> Iterator[Any]:
    test, warm_up = bench.corpus(treebank, "test"), words_of(bench.corpus(treebank, "dev")[:5])

    def trial(load: Callable[[], Callable[[Words], object]], corpus: Corpus = test) -> Trial:
        def prepare() -> Callable[[], object]:
            call = load()
            call(warm_up)
            return partial(call, words_of(corpus))

        return prepare

    def many() -> Callable[[Words], object]:
        return HMM.load(path).tag_many

    def singly(method: str) -> Trial:
        return trial(lambda: partial(each, getattr(HMM.load(path), method)))

    size = size_of(test)
    if installed(RUSTLING):
        peer = trained(bench, RUSTLING, treebank, column, EVERYTHING).load
        yield _row(
            f"`tag_many`, {name}", size, trial(many), RUSTLING, trial(peer), trial(lambda: _look_up)
        )
    if thorough:
        yield from _further_rows(bench, path, trial, size)
    if installed(RUSTLING) and thorough:
        long = _joined(test, 100)
        floor = trial(lambda: _look_up, long)
        yield _row(
            "`tag_many`, 1,200 words a sequence",
            size,
            trial(many, long),
            RUSTLING,
            trial(peer, long),
            floor,
        )
        one_by_one = trial(lambda: partial(each, lambda words, predict=peer(): predict([words])))  # noqa: B008
        floor = trial(lambda: partial(each, lambda words: _look_up([words])))
        yield _row("`tag`, a sentence a call", size, singly("tag"), RUSTLING, one_by_one, floor)
    for method in ("posteriors", "log_likelihood", "nbest") if thorough else ():
        yield _row(f"`{method}`, a sentence a call", size, singly(method), "`tag`", singly("tag"))


def _large_lexicon(hmm: HMM) -> dict[str, list[str]]:
    """100,000 of a model's words, each with the tags that it was seen with."""
    tagger, lexicon = hmm.model.tagger, defaultdict(list)
    words, (forms, states, _) = tagger.tables.forms.tolist(), tagger.tables.seen_pairs()
    for form, tag in zip(forms.tolist(), tagger.state_tag[states].tolist(), strict=True):
        lexicon[words[form]].append(tagger.tags[tag])
    return dict(sorted(lexicon.items(), key=lambda item: crc32(item[0].encode()))[:100_000])


def _further_rows(bench: Bench, path: Path, trial: Any, size: int) -> Iterator[Any]:
    """The ways of `tag_many` that cost more, or less, than the plain one."""
    lexicon, test = _large_lexicon(HMM.load(path)), bench.corpus("en_ewt", "test")
    given = [[None if i % 5 else token[XPOS] for i, token in enumerate(row)] for row in test]

    def with_given_tags() -> Callable[[Words], object]:
        hmm = HMM.load(path)
        hmm.tag(["Warm"], given=["VB"])
        return lambda words: hmm.tag_many(words, given=given if len(words) == len(given) else None)

    plain, floor = trial(lambda: HMM.load(path).tag_many), trial(lambda: _look_up)
    for name, load in (
        ("a lexicon of 100,000 words", lambda: HMM.load(path).with_lexicon(lexicon).tag_many),
        ("every fifth tag given", with_given_tags),
    ):
        yield _row(f"`tag_many`, {name}", size, trial(load), "`tag_many`", plain, floor)


def _arrays_only(docs: Sequence[Doc]) -> None:
    for doc in docs:
        doc.from_array([TAG, POS, MORPH], doc.to_array([TAG, POS, MORPH, ORTH])[:, :3])


def _spacy_rows(bench: Bench, name: str, path: Path, thorough: bool) -> Iterator[Any]:
    test = bench.corpus("en_ewt", "test")

    def ours(**settings: Any) -> Any:
        nlp = spacy.blank("en")
        nlp.add_pipe("hmm_tagger", config={"model": str(path), **settings})
        return nlp

    def trial(load: Callable[[], Any], corpus: Corpus, way: str) -> Trial:
        def prepare() -> Callable[[], object]:
            nlp = load()
            nlp("A few words warm it up.")
            docs = (
                [Doc(nlp.vocab, words) for words in words_of(corpus)]
                if way in ("docs", "arrays")
                else []
            )
            texts = [" ".join(words) for words in words_of(corpus)]
            if way == "arrays":
                return partial(_arrays_only, list(nlp.pipe(docs)))
            return (
                partial(each, nlp, texts)
                if way == "call"
                else lambda: deque(nlp.pipe(docs or texts), 0)
            )

        return prepare

    blank, size = partial(spacy.blank, "en"), size_of(test)
    for n, length in ((1, "12"), (100, "1,200"))[: 1 + thorough] if installed(SPACY) else ():
        corpus = _joined(test, n)
        trials = (
            trial(ours, corpus, "docs"),
            SPACY,
            trial(small_english, corpus, "docs"),
            trial(ours, corpus, "arrays"),
        )
        yield _row(f"`nlp.pipe`, Docs of {length} words, {name}", size, *trials)
    if thorough:
        confident = trial(partial(ours, extensions=["confidence"]), test, "docs")
        trials = confident, "`nlp.pipe`", trial(ours, test, "docs"), trial(ours, test, "arrays")
        yield _row("`nlp.pipe`, with `confidence`", size, *trials)
    if thorough and installed(SPACY):
        tags_alone, peer = (
            trial(partial(ours, labels=["tag"]), test, "docs"),
            trial(small_english, test, "docs"),
        )
        yield _row('`nlp.pipe`, Docs of 12 words, `labels=["tag"]`', size, tags_alone, SPACY, peer)
        part = test[::3]
        trials = (
            trial(ours, part, "call"),
            SPACY,
            trial(small_english, part, "call"),
            trial(blank, part, "call"),
        )
        yield _row("`nlp(text)`, a sentence a call", size_of(part), *trials)
    if thorough:
        yield _row(
            "`nlp.pipe`, raw text",
            size,
            trial(ours, test, "texts"),
            "the tokeniser",
            trial(blank, test, "texts"),
        )


def measure(bench: Bench) -> str:
    english, turkish = bench.scratch / "en.hmm", bench.scratch / "tr.hmm"
    fitted(bench, "en_ewt").save(english)
    textbook = bench.scratch / "textbook.hmm"
    HMM.train(bench.corpus("en_ewt", "train"), "textbook", labels=["tag"]).save(textbook)
    rows = [
        *_plain_rows(bench, "bundled", ENGLISH, "en_ewt", XPOS, True),
        *_plain_rows(bench, "`textbook` of en_ewt's XPOS", textbook, "en_ewt", XPOS, False),
    ]
    if "tr_imst" in bench.small_treebanks():
        fitted(bench, "tr_imst").save(turkish)
        rows += _plain_rows(bench, "tr_imst", turkish, "tr_imst", UPOS, False)
    rows += [
        *_spacy_rows(bench, "bundled", ENGLISH, True),
        *_spacy_rows(bench, "en_ewt", english, False),
    ]
    return table(
        ("interface", "tokens/s", "beside", "its tokens/s", "ratio", "floor, tokens/s"), rows
    )
