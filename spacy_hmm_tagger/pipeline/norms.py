"""Gives tokens the norms that spaCy's exceptions have for them: "wo", "n't" are "will", "not"."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from spacy.attrs import NORM, ORTH, intify_attrs
from spacy.tokens import Doc

Pieces = Sequence[Sequence[str]]  # each as (text, norm or "")


def pieces_of(text: str, tokens: Iterable[Mapping[Any, str]]) -> Pieces:
    """From a special case as spaCy writes it."""
    attributes = [intify_attrs(dict(token)) for token in tokens]
    if any(ORTH not in own or own.keys() - {ORTH, NORM} for own in attributes):
        raise ValueError(f"each token of the special case {text!r} takes ORTH, and NORM at most")
    if "".join(own[ORTH] for own in attributes) != text or not all(own[ORTH] for own in attributes):
        raise ValueError(f"the tokens of the special case {text!r} must spell it")
    return [(own[ORTH], own.get(NORM, "")) for own in attributes]


class Norms:
    def __init__(self, cases: Iterable[Pieces]) -> None:
        self._norms = {
            tuple(text for text, _ in pieces): [norm for _, norm in pieces]
            for pieces in cases
            if any(norm for _, norm in pieces)
        }
        self._lasts = frozenset(texts[-1] for texts in self._norms)
        self._longest = max(map(len, self._norms), default=0)

    def set(self, doc: Doc, words: list[str], spaces: Sequence[int]) -> None:
        if self._lasts.isdisjoint(words):
            return
        for stop in [i + 1 for i, word in enumerate(words) if word in self._lasts]:
            first = stop - 1
            while first > max(stop - self._longest, 0) and not spaces[first - 1]:
                first -= 1
            for start in range(first, stop):
                if norms := self._norms.get(tuple(words[start:stop])):
                    for i, norm in enumerate(norms, start):
                        doc[i].norm_ = norm or doc[i].norm_
                    break
