"""Turns a teacher's paragraphs into text that a segmenter can learn from."""

import re
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from spacy_hmm_tagger.data.arrays import spans
from spacy_hmm_tagger.data.batch import DOCUMENT, SENTENCE, Batch, Multiwords
from spacy_hmm_tagger.data.strings import Strings
from spacy_hmm_tagger.orthography.characters import normalised_word

EVIDENCE = 5  # sightings, before a word counts as a clitic, or an abbreviation as known
_ABBREVIATION = re.compile(r"[^\W\d][\w.]*\.")
_HALF_WORD = re.compile(r".*\w-|-[^\W\d].*")  # spaCy leaves "low-" whole, and treebanks do not

Record = dict[str, Any]


def clitics(gold: Iterable[Batch]) -> set[tuple[str, str]]:
    """The words, with their tags, that the treebank writes late in a multiword token."""
    seen: Counter[tuple[str, str]] = Counter()
    for batch in gold:
        firsts, stops, _ = batch.multiwords
        rows = spans(firsts + 1, stops - firsts - 1)
        words = (normalised_word(word).lower() for word in batch.words.take(rows).tolist())
        seen.update(zip(words, batch.shown_tags().take(rows).tolist(), strict=True))
    return {pair for pair, times in seen.items() if times >= EVIDENCE}


def _paragraphs(records: Iterable[Record]) -> Iterator[list[Record]]:
    paragraph: list[Record] = []
    for record in records:
        if record["opens_paragraph"] and paragraph:
            yield paragraph
            paragraph = []
        paragraph.append(record)
    yield paragraph


def sample_of_prose(records: Iterable[Record], n_words: int, gold: Iterable[Batch]) -> list[Record]:
    """Whole paragraphs, in the order of a hash, and then those with words that need evidence.

    Those are abbreviations, and words that the treebank splits, such as a misspelt "owner|s".
    """
    split = {form.lower() for batch in gold for form in batch.multiwords.forms.distinct()}
    paragraphs = [(p, [word for r in p for word in r["words"]]) for p in _paragraphs(records)]
    paragraphs.sort(key=lambda pair: zlib.crc32(" ".join(pair[1]).encode()))
    chosen, size, seen = [], 0, Counter[str]()
    for paragraph, words in paragraphs:
        if any(map(_HALF_WORD.fullmatch, words)):
            continue
        doubtful = [w for w in words if _ABBREVIATION.fullmatch(w) or w.lower() in split]
        shows_ends = len(paragraph) > 1 and size < n_words
        if shows_ends or any(seen[word] < EVIDENCE for word in doubtful):
            chosen += paragraph
            size += len(words) * shows_ends
            seen.update(doubtful)
    return chosen


def spaced_batch(records: list[Record], known_clitics: set[tuple[str, str]]) -> Batch:
    """The teacher's sentences, with each clitic in one token with the word that it touches."""
    batch = Batch.of_sentences([record["words"] for record in records])
    words = batch.words.tolist()
    tags = chain.from_iterable(record["tags"] for record in records)
    spaces = np.array(list(chain.from_iterable(record["spaces"] for record in records)), bool)
    pairs = zip((normalised_word(word).lower() for word in words), tags, strict=True)
    is_clitic = np.array([pair in known_clitics for pair in pairs], bool)
    is_clitic[1:] &= ~spaces[:-1]
    is_clitic[batch.sentence_starts[:-1]] = False

    bounds = np.append(np.flatnonzero(~is_clitic), len(words))
    is_multiword = np.diff(bounds) > 1
    firsts, stops = bounds[:-1][is_multiword], bounds[1:][is_multiword]
    forms = ["".join(words[first:stop]) for first, stop in zip(firsts, stops, strict=True)]
    for first, stop in zip(firsts, stops, strict=True):
        spaces[first:stop] = spaces[stop - 1]
    return replace(
        batch,
        spaces=spaces,
        multiwords=Multiwords(firsts, stops, Strings.of(forms)),
        openings=np.array([DOCUMENT if r["opens_paragraph"] else SENTENCE for r in records]),
    )
