"""From counts to a tagger."""

import numpy as np

from ...compiled.hashing import factorize
from ...data.arrays import count_table
from ...dictionary.forms import Forms, build_form_tables
from ...orthography.spelling import spell
from ..listings import build_listings
from ..parameters import (
    NO_DICTIONARY,
    KnownWords,
    LexicalisedParameters,
    SparseEmissions,
    TextbookParameters,
)
from ..recipe import Recipe
from ..relatives import MAX_RELATED_WORDS
from ..states import BOUNDARY
from ..tagger import Description, Tagger
from ..unknown.model import build_unknown_word_model, labels_for_marks
from ..vocabulary import build_vocabulary
from .corpus import UNKNOWN, Corpus, settle
from .counts import SPLITTABLE_WEIGHT, TagCounts
from .emissions import list_candidates, normalise
from .examples import TrainingWords
from .listings import fit_listings, thinned
from .states import assign_classes, choose_states
from .transitions import count_transitions
from .unknown_words import fit_classes, fit_suffixes


def _estimate_lexicalised(
    corpus: Corpus, trigram: bool, listed: Forms | None
) -> LexicalisedParameters:
    forms, labels, counts = corpus.entry_words[1:], corpus.entry_labels[1:], corpus.entry_counts[1:]
    label_counts = np.bincount(labels, counts, len(corpus.labels))
    label_class = np.append(BOUNDARY, assign_classes(corpus.labels[1:], label_counts[1:]))
    spelled = spell(corpus.words)
    folded = factorize(spelled.folded_keys)[1]
    states, entry_states = choose_states(
        label_class, folded[forms], labels, spelled.kinds[forms], counts
    )
    shape = (int(folded.max()) + 1, states.n_classes)
    class_counts = count_table(folded[forms], label_class[labels], counts, shape)
    # The spelling of a multiword token, met once, would only mislead as a related word.
    top_classes = class_counts.argmax(1) * (class_counts.sum(1) > SPLITTABLE_WEIGHT)
    has_relatives = "morph" in corpus.columns and len(top_classes) <= MAX_RELATED_WORDS
    known = KnownWords(
        corpus.words, folded, top_classes, forms, entry_states, counts, has_relatives
    )

    dictionary = NO_DICTIONARY
    if listed:
        dictionary = fit_listings(listed, known, spelled, corpus.labels, states)
    listings = build_listings(dictionary, corpus.labels, known, states)
    words = TrainingWords(corpus.words, spelled, build_vocabulary(known, states, listings), states)
    for_marks = labels_for_marks(corpus.labels, known, states)
    examples = words
    if dictionary.informs_tags:
        fewer = listings._replace(
            forms=build_form_tables(thinned(dictionary.forms, known, spelled))
        )
        examples = TrainingWords(
            corpus.words, spelled, words.vocabulary._replace(listings=fewer), states
        )
    class_weights, suffix_shares = (
        fit_classes(examples, corpus.labels, for_marks),
        fit_suffixes(words),
    )
    model = build_unknown_word_model(class_weights, suffix_shares, states, for_marks)
    lists = list_candidates(words, model)
    return LexicalisedParameters(
        states,
        count_transitions(corpus, states, entry_states, trigram),
        known,
        class_weights,
        suffix_shares,
        lists,
        normalise(words, lists, corpus.labels, label_counts),
        dictionary,
    )


def _estimate_textbook(corpus: Corpus, k: float) -> TextbookParameters:
    """Add k to every count. Unless k is 0, the unseen word counts as all the words seen once."""
    n, windows = len(corpus.labels) - 1, corpus.windows
    known = windows.previous != UNKNOWN
    first = corpus.entry_labels[windows.previous[known]]
    second = corpus.entry_labels[windows.current[known]]
    transitions = count_table(first, second - 1, corpus.counts[known], (n + 1, n)) + k
    transitions /= np.maximum(transitions.sum(1, keepdims=True), 1e-300)  # a row may be empty

    words, counts = corpus.entry_words[1:], corpus.entry_counts[1:]
    states = corpus.entry_labels[1:] - 1
    unseen = np.bincount(states, counts * (np.bincount(words, counts)[words] <= 1), n) * (k > 0)
    totals = np.bincount(states, counts, n) + unseen + k * (len(corpus.words) + 1)
    states = np.append(states, np.arange(n))
    emissions = SparseEmissions(
        sizes=np.append(np.bincount(words), n),
        states=states,
        probabilities=(np.append(counts, unseen) + k) / totals[states],
        unlisted=k / totals,
    )
    return TextbookParameters(corpus.words, transitions[BOUNDARY], transitions[1:], emissions)


def estimate(counts: TagCounts, recipe: Recipe) -> Tagger:
    """`counts` must be in order."""
    variant, lang, wanted, smoothing, dictionary = recipe
    corpus = settle(counts, wanted)
    about = Description(
        variant,
        lang,
        list(wanted),
        list(corpus.columns),
        sentences=float(corpus.counts[corpus.windows.previous == BOUNDARY].sum()),
        tokens=float(corpus.counts.sum()),
        unlabelled=corpus.n_unlabelled,
        smoothing=smoothing,
    )
    if variant == "textbook":
        return Tagger(about, corpus.labels, _estimate_textbook(corpus, smoothing))
    return Tagger(
        about, corpus.labels, _estimate_lexicalised(corpus, variant == "trigram", dictionary)
    )
