"""From counts to a lemmatizer's parameters."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from difflib import SequenceMatcher
from os.path import commonprefix
from typing import NamedTuple

import numpy as np

from ..compiled.hashing import extend
from ..compiled.jit import kernel
from ..data.arrays import starts_of
from ..data.labels import Label
from ..data.strings import Strings
from ..hmm.listings import Listings
from ..learning.adagrad import shuffled
from ..learning.backoff import SHARE_STEPS, fit_shares
from ..orthography.spelling import recased, spell
from ..orthography.utf8 import code_points
from .counts import Sighting
from .edits import MAX_CONTEXT, MIN_LEMMA_STEM, WORD_END, WORD_START, context_key, first_context
from .evidence import is_slip, of_whole_tokens, without_guesses, without_placeholders
from .lemmatizer import Lemmatizer
from .parameters import (
    ANY_CASE,
    BY_LABEL,
    BY_POS,
    BY_TAG,
    CAPITALISE,
    KEEP_CASE,
    LOWER_CASE,
    MAX_EDIT,
    N_BLOCKS,
    N_CASES,
    Edits,
    KnownLemmas,
    LemmaParameters,
    label_groups,
    lowering,
    script_blocks,
)

EDIT_SMOOTHING = 5.0
_MAX_SHARES = 16  # edits in one context
_MAX_EDITS = 2**16 - 1
_MAX_EXAMPLES = 80_000  # more add time, and hardly any accuracy
_FOLDS, _LEAST_WINS, _FIRST_TRUST = 3, 0.55, 0.6
_LEAST_COVERAGE = 0.02  # of the tagger's words, or the corpus is taken to have no lemmas
_SCRIPT_WORDS, _SCRIPT_SHARE = 50, 0.05  # a script is known from either on

Edit = tuple[str, str]  # what is cut, and what is put


class _Row(NamedTuple):
    word: str
    lower: str
    case: int
    lemma: str
    lower_lemma: str
    groups: tuple[int, ...]  # by level; a bare tag may have no BY_LABEL, and repeats BY_TAG
    times: float
    is_slip: bool
    label: int


def _commonest(counts: Iterable[tuple[str, float]]) -> str:
    totals: dict[str, float] = {}
    for lemma, times in counts:
        totals[lemma] = totals.get(lemma, 0.0) + times
    return max(totals, key=totals.__getitem__)


def _entries_of(rows: list[_Row]) -> dict[tuple[int, int], str]:
    """One word's lemma by (group, case), finest first; less those that back-off gives anyway."""
    if len({row.lemma for row in rows}) == 1:
        return {(row.groups[BY_POS], ANY_CASE): row.lemma for row in rows}
    entries: dict[tuple[int, int], str] = {}
    answers = [""] * len(rows)  # what the entries so far give each row
    for level, by_case in ((BY_POS, False), (BY_TAG, False), (BY_LABEL, False), (BY_LABEL, True)):
        members = defaultdict(list)
        for i, row in enumerate(rows):
            members[row.groups[level], row.case if by_case else ANY_CASE].append(i)
        for key, own in members.items():
            lemma = _commonest((rows[i].lemma, rows[i].times) for i in own)
            if lemma != answers[own[0]] and key not in entries:
                entries[key] = lemma
                for i in own:
                    answers[i] = lemma
    return dict(reversed(entries.items()))


def _known_lemmas(rows: list[_Row]) -> KnownLemmas:
    by_word = defaultdict(list)
    for row in rows:
        by_word[row.lower].append(row)
    words = sorted(by_word)
    entries = [_entries_of(by_word[word]) for word in words]
    chosen = [lemma for own in entries for lemma in own.values()]
    lemmas = sorted(set(chosen), key=lambda lemma: (lemma.lower(), lemma))
    numbers = {lemma: number for number, lemma in enumerate(lemmas)}
    groups, cases = np.array([key for own in entries for key in own]).T
    return KnownLemmas(
        Strings.of(words),
        np.array(list(map(len, entries))),
        groups,
        cases,
        np.array([numbers[lemma] for lemma in chosen]),
        Strings.of(lemmas),
    )


def _edits_between(word: str, lemma: str) -> tuple[Edit, Edit] | None:
    """At the start and at the end, around the longest common part. None if that is too short."""
    if word == lemma:
        return ("", ""), ("", "")
    start, lemma_start, size = 0, 0, len(commonprefix([word, lemma]))
    if 2 * size < min(len(word), len(lemma)):
        start, lemma_start, size = SequenceMatcher(None, word, lemma, False).find_longest_match()
    edits = (word[:start], lemma[:lemma_start]), (word[start + size :], lemma[lemma_start + size :])
    is_short = all(len(text) <= MAX_EDIT for edit in edits for text in edit)
    return edits if size >= MIN_LEMMA_STEM and is_short else None


def _is_supported(lemmas: set[str]) -> bool:
    """Whether two different words have an edit. "see", "foresee" and "oversee" are one."""
    shortest = min(lemmas, key=lambda lemma: (len(lemma), lemma))
    return not all(lemma.endswith(shortest) for lemma in lemmas)


@kernel
def _context_keys(
    codes: np.ndarray, starts: np.ndarray, groups: np.ndarray, side: int
) -> np.ndarray:
    """At [k, i] the key of word i's context of k letters, or -1."""
    keys = np.empty((MAX_CONTEXT[side] + 1, len(groups)), np.int64)
    for i in range(len(groups)):
        hashed, size = first_context(side, groups[i]), starts[i + 1] - starts[i]
        for depth in range(len(keys)):
            if 0 < depth <= size:
                hashed = extend(
                    hashed,
                    codes[starts[i] + depth - 1 if side == WORD_START else starts[i + 1] - depth],
                )
            keys[depth, i] = context_key(hashed) if depth <= size else -1
    return keys


def _count_contexts(examples: list[tuple[str, int, int]], side: int) -> np.ndarray:
    """From (word, group, edit), a key context << 16 | edit for each sighting.

    A context in which all words have one edit is not made longer.
    """
    words = [word for word, _, _ in examples]
    groups, edits = (
        np.array([example[1:] for example in examples], np.int64).reshape(-1, 2).T.copy()
    )
    starts = starts_of(np.array(list(map(len, words)), np.int64))
    active, cells = np.arange(len(words)), []
    for keys in _context_keys(code_points("".join(words)), starts, groups, side):
        active = active[keys[active] >= 0]
        cells.append(keys[active] << 16 | edits[active])
        contexts, n_edits = np.unique(np.unique(cells[-1]) >> 16, return_counts=True)
        active = active[n_edits[contexts.searchsorted(keys[active])] > 1]
    return np.concatenate(cells)


def _novel_shares(rows: list[_Row], is_novel: list[bool], groups: np.ndarray) -> np.ndarray:
    """By label. Each group's share is smoothed towards that of the next coarser one."""
    members = np.array([row.groups for row in rows])
    shares = np.zeros(len(groups))
    for level in (BY_POS, BY_TAG, BY_LABEL):
        totals, novel = (
            np.bincount(members[:, level], weights, 3 * len(groups))[groups[:, level]]
            for weights in (None, is_novel)
        )
        shares = (np.maximum(novel - 1, 0) + EDIT_SMOOTHING * shares) / (totals + EDIT_SMOOTHING)
    return (shares * SHARE_STEPS).astype(np.uint16)


def _fit_edits(rows: list[_Row], groups: np.ndarray) -> Edits:
    step = len(rows) // _MAX_EXAMPLES + 1
    rows = [row for row in rows[::step] if not row.is_slip] or rows
    between = {
        pair: _edits_between(*pair)
        for pair in dict.fromkeys((r.lower, r.lower_lemma) for r in rows)
    }
    supporters: dict[tuple[int, Edit], set[str]] = defaultdict(set)
    for (_, lemma), edits in between.items():
        for side, edit in enumerate(edits or ()):
            supporters[side, edit].add(lemma)
    ranked = sorted(supporters, key=lambda key: -len(supporters[key]))
    general = [key for key in ranked if key[1] == ("", "") or _is_supported(supporters[key])]
    distinct = list(dict.fromkeys([("", ""), *(edit for _, edit in general)]))[:_MAX_EDITS]
    numbers = {edit: number for number, edit in enumerate(distinct)}
    usable = {key: numbers[key[1]] for key in general if key[1] in numbers}

    counted = []
    for side in (WORD_START, WORD_END):
        examples = {
            (row.lower, group, usable[side, edits[side]]): None
            for row in rows
            if (edits := between[row.lower, row.lower_lemma]) and (side, edits[side]) in usable
            for group in row.groups
        }
        counted.append(_count_contexts(list(examples), side))
    cells = np.concatenate(counted)
    shares = fit_shares(
        cells >> 16, cells % 2**16, np.ones(len(cells)), EDIT_SMOOTHING, _MAX_SHARES
    )
    is_novel = [
        row.lower.startswith(row.lower_lemma)
        and (WORD_END, (row.lower[len(row.lower_lemma) :], "")) not in usable
        for row in rows
    ]
    return Edits(
        cuts=Strings.of([cut for cut, _ in distinct]),
        puts=Strings.of([put for _, put in distinct]),
        shares=shares,
        novel_shares=_novel_shares(rows, is_novel, groups),
    )


def _fit_casing(rows: list[_Row], groups: np.ndarray) -> np.ndarray:
    """By label and by the word's own case. Each coarser group has a smaller say."""
    votes = np.zeros((3 * len(groups), N_CASES, CAPITALISE + 1))
    for row in rows:
        if row.word != row.lower:
            is_kept = row.lemma[:2] == row.word[:2]
            choice = (
                LOWER_CASE if row.lemma == row.lower_lemma else KEEP_CASE if is_kept else CAPITALISE
            )
            votes[row.groups, row.case, choice] += 1
    shares = votes / (votes.sum(-1, keepdims=True) + 1)
    by_case = votes.sum(1, keepdims=True) / (votes.sum((1, 2), keepdims=True) + 1)
    weighted = sum(0.5**level * shares[groups[:, level]] for level in (BY_LABEL, BY_TAG, BY_POS))
    return (weighted + 0.1 * by_case[groups[:, BY_POS]]).argmax(-1)


def _known_scripts(words: Iterable[str]) -> np.ndarray:
    firsts = "".join(word[0] for word in words if word[:1].isalpha())
    counts = np.bincount(script_blocks(code_points(firsts)), minlength=N_BLOCKS)
    return (counts >= _SCRIPT_WORDS) | (counts > _SCRIPT_SHARE * len(firsts))


def _fit_trusts(
    rows: list[_Row], parameters: LemmaParameters, labels: Sequence[Label], listings: Listings
) -> np.ndarray:
    """Under which labels a dictionary's lemmas beat the edits, on words held out in turn."""
    groups, words = label_groups(labels), sorted({row.lower for row in rows})
    folds = dict(zip(words, shuffled(np.arange(len(words)), 0) % _FOLDS, strict=True))
    wins, contests = np.zeros((2, len(labels), 2))
    for fold in range(_FOLDS if len(words) >= _FOLDS else 0):
        rest = [row for row in rows if folds[row.lower] != fold][:_MAX_EXAMPLES]
        held = [row for row in rows if folds[row.lower] == fold]
        fitted = parameters._replace(known=_known_lemmas(rest), edits=_fit_edits(rest, groups))
        own_labels = np.array([row.label for row in held])
        written, gold = (
            Strings.of([row.word for row in held]),
            Strings.of([row.lemma for row in held]),
        )
        are_right = []
        for trusted in ((False, False), (True, False), (False, True)):
            trial = fitted._replace(trusts=np.tile(trusted, (len(labels), 1)))
            are_right.append(Lemmatizer(trial, labels, listings)(written, own_labels).equals(gold))
        for clash, is_right in enumerate(are_right[1:]):
            differs = is_right != are_right[0]
            for counts, chosen in ((wins, differs & is_right), (contests, differs)):
                np.add.at(counts[:, clash], own_labels[chosen], 1)
    shares = (wins.sum() + _FIRST_TRUST) / (contests.sum() + 1)
    shares = (wins.sum(0) + shares) / (contests.sum(0) + 1)
    for level in (BY_POS, BY_TAG, BY_LABEL):
        is_kin = groups[:, [level]] == groups[:, level]
        shares = (is_kin @ wins + EDIT_SMOOTHING * shares) / (is_kin @ contests + EDIT_SMOOTHING)
    return shares > _LEAST_WINS


def fit_lemmatizer(
    seen: Iterable[Sighting],
    first_words: Mapping[str, str],
    labels: Sequence[Label],
    meanings: Mapping[Label, Sequence[int]],
    n_words: int,
    listings: Listings,
) -> LemmaParameters | None:
    """`meanings` has the numbers of the labels that each counted label may stand for.

    `first_words` has that of each multiword token.
    """
    labelled = [sighting for sighting in seen if meanings.get(sighting.label) and sighting.word]
    sightings = without_guesses(without_placeholders(labelled))
    words = {sighting.word for sighting in sightings}
    if len(words) <= _LEAST_COVERAGE * n_words:
        return None
    groups = label_groups(labels)
    groups_of = {}
    for raw, options in meanings.items():
        if options:
            own = groups[options[0]].tolist()
            groups_of[raw] = tuple(own) if len(options) == 1 else (own[BY_TAG], *own[BY_TAG:])

    has_dotless_i = sum("ı" in word for word in words) > _SCRIPT_SHARE * len(words)
    n_own = len(sightings)
    sightings += of_whole_tokens(sightings, first_words)
    written = Strings.of([sighting.word for sighting in sightings])
    lemmas = Strings.of([sighting.lemma for sighting in sightings])
    lower, lower_lemmas = (recased(c, lowering(has_dotless_i)).tolist() for c in (written, lemmas))
    fields = zip(sightings, lower, spell(written).cases.tolist(), lower_lemmas, strict=True)
    rows = [
        _Row(
            s.word,
            low,
            case,
            s.lemma,
            lemma,
            groups_of[s.label],
            s.times,
            is_slip(s),
            meanings[s.label][0],
        )
        for s, low, case, lemma in fields
    ]
    known, rows = _known_lemmas(rows), rows[:n_own]
    parameters = LemmaParameters(
        known,
        _fit_edits(rows, groups),
        _fit_casing(rows, groups),
        _known_scripts(words),
        has_dotless_i,
        np.zeros((len(labels), 2), bool),
    )
    if not len(listings.scores):
        return parameters
    return parameters._replace(trusts=_fit_trusts(rows, parameters, labels, listings))
