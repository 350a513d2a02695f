"""Limits on a word's labels: a lexicon, and tags that are already known."""

import difflib
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from .arrays import owners_of, starts_of
from .emissions import Candidates
from .labels import Label, sorted_features
from .text import normalised_word

Lexicon = dict[str, tuple[str, ...]]
Pins = Sequence[Label | None]  # for each word, what is known of its label
_FREE = Label()


def unknown_tag(tag: str, known: Sequence[str]) -> str:
    """Say that the model lacks a tag, and which of its tags come nearest."""
    by_capitals = {name.upper(): name for name in known}
    nearest = difflib.get_close_matches(str(tag).upper(), by_capitals, n=4, cutoff=0)
    names = ", ".join(by_capitals[name] for name in nearest)
    return f"the model has no tag {tag!r}; the nearest are {names}"


def checked_lexicon(lexicon: Mapping[str, Iterable[str] | str], known: Sequence[str]) -> Lexicon:
    checked: Lexicon = {}
    allowed = set(known)
    for word, given in lexicon.items():
        tags = [given] if isinstance(given, str) or not isinstance(given, Iterable) else list(given)
        if not isinstance(word, str) or not tags:
            raise ValueError(
                f"a lexicon maps each word to one or more tags; got {word!r}: {given!r}"
            )
        for tag in tags:
            if not isinstance(tag, str) or tag not in allowed:
                raise ValueError(f"lexicon entry {word!r}: {unknown_tag(tag, known)}")
        word = normalised_word(word)
        checked[word] = tuple(sorted({*checked.get(word, ()), *tags}))
    return dict(sorted(checked.items()))


class Constraints:
    """The rules for a batch of words.

    A rule ranks the labels, and a word keeps its candidates of the highest rank. So a tag counts
    for more than a UPOS, a UPOS for more than features, and no word is left with nothing.
    """

    def __init__(
        self,
        columns: np.ndarray,
        known_tags: Sequence[str],
        lexicon: Lexicon,
        words: list[str],
        pins: Pins,
    ) -> None:
        known = set(known_tags)
        numbers: dict[tuple[tuple[str, ...] | None, Label], int] = {(None, _FREE): 0}
        pairs = zip(map(lexicon.get, words), pins or [None] * len(words), strict=True)
        self._rules = np.array(
            [numbers.setdefault((tags, pin or _FREE), len(numbers)) for tags, pin in pairs]
        )
        self._ranks = np.zeros((len(numbers), columns.shape[1]), np.int8)
        for rank, (tags, pin) in zip(self._ranks, numbers, strict=True):
            for tag in [pin.tag] if pin.tag in known else () if pin.tag else tags or ():
                rank += 4 * (columns[0] == tag)
            rank += 2 * (columns[1] == pin.pos) * bool(pin.pos)
            rank += (columns[2] == sorted_features(pin.morph)) * bool(
                pin.morph and (pin.tag or pin.pos)
            )
        self.limited = self._rules > 0

    def apply(self, candidates: Candidates, state_label: np.ndarray, lenient: bool) -> Candidates:
        """Drop what the rules exclude. If `lenient`, an allowed state can always emit the word."""
        starts = candidates.starts
        owners = owners_of(np.diff(starts))
        states, scores = candidates.states[: starts[-1]], candidates.log_shares[: starts[-1]]
        ranks = self._ranks[self._rules[owners], state_label[states]]
        best = np.maximum.reduceat(ranks, starts[:-1])
        kept = ranks == best[owners]
        starts, owners, scores = starts_of(kept)[starts], owners[kept], scores[kept]
        if lenient:
            hopeless = (best >= 4) & np.isneginf(np.maximum.reduceat(scores, starts[:-1]))
            scores[hopeless[owners]] = 0.0
        return Candidates(starts, states[kept], scores, candidates.tokens)
