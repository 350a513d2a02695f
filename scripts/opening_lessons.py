"""Shows common words as they would stand at the start of a sentence, or alone.

Edited prose seldom opens a sentence with "Book" or "Time", but often has them in names. So phrases
are cut out of the teacher's sentences and given a capital, each tag in proportion to how often it
opens a sentence in the treebank.
"""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from spacy_hmm_tagger.data.batch import Batch
from spacy_hmm_tagger.data.strings import Strings

LENGTH = 3  # of a phrase; its last word has no label, so that it teaches no sentence end
ALONE = 0.005  # of all words
SCALE = 0.5  # chosen on the treebank's dev part


def _opening_rates(gold: Sequence[Batch]) -> dict[str, float]:
    """By tag: how many words open a sentence, for each that stands in lower case."""
    opening, lower = Counter[str](), Counter[str]()
    for batch in gold:
        tags = batch.shown_tags()
        opening.update(tags.take(batch.sentence_starts[:-1]).tolist())
        lower.update(tags.take(np.flatnonzero(batch.words.test(str.islower))).tolist())
    return {tag: opening[tag] / n for tag, n in lower.items() if n > opening[tag]}


def openings(gold: Sequence[Batch], taught: Sequence[Batch]) -> list[Batch]:
    """Only for words that are known with a capital; the others get their tags from lower case."""
    rates, random = _opening_rates(gold), np.random.RandomState(0)
    known = {word for batch in (*gold, *taught) for word in batch.words.distinct()}
    phrases = []
    for batch in taught:
        chances = np.array([rates.get(tag, 0) for tag in batch.shown_tags().tolist()])
        chances *= batch.words.test(lambda word: word.islower() and word.capitalize() in known)
        for back in range(1, LENGTH):  # a phrase stays inside its sentence
            chances[batch.sentence_starts[1:] - back] = 0
        firsts = np.flatnonzero(random.random_sample(len(batch)) < SCALE * chances)
        rows, starts = (
            (firsts[:, None] + np.arange(LENGTH)).ravel(),
            LENGTH * np.arange(len(firsts)),
        )
        words = batch.words.take(rows).replaced(
            starts, batch.words.take(firsts).map(str.capitalize)
        )
        blanks = Strings.repeated("", len(firsts))
        columns = {
            name: column.take(rows).replaced(starts + LENGTH - 1, blanks)
            for name, column in batch.columns.items()
        }
        phrases.append(Batch(words, np.append(starts, len(rows)), columns))
    return phrases


def lone_words(taught: Sequence[Batch]) -> list[Batch]:
    """Any word may be a whole text, as in the cell of a table."""
    random, texts = np.random.RandomState(0), []
    for batch in taught:
        rows = np.flatnonzero(random.random_sample(len(batch)) < ALONE)
        columns = {name: column.take(rows) for name, column in batch.columns.items()}
        texts.append(Batch(batch.words.take(rows), np.arange(len(rows) + 1), columns))
    return texts
