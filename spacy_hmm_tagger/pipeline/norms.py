"""Gives tokens the norms that spaCy's exceptions have for them: "wo", "n't" are "will", "not"."""

from collections.abc import Iterable, Mapping, Sequence
from itertools import compress, count
from typing import Any

from spacy.attrs import NORM, ORTH, intify_attrs
from spacy.strings import StringStore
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
        id_of = StringStore().__getitem__
        self._norms = {
            tuple(id_of(text) for text, _ in pieces): [norm for _, norm in pieces]
            for pieces in cases
            if any(norm for _, norm in pieces)
        }
        self._lasts = frozenset(ids[-1] for ids in self._norms)
        self._wholes = frozenset(ids[0] for ids in self._norms if len(ids) == 1)
        self._longest = max(map(len, self._norms), default=0)

    def set(self, doc: Doc, ids: list[int], spaces: Sequence[int]) -> None:
        for last in compress(count(), map(self._lasts.__contains__, ids)):
            if spaces[last - 1] and ids[last] not in self._wholes:  # such as the word "a"
                continue
            first = last
            while first > max(last + 1 - self._longest, 0) and not spaces[first - 1]:
                first -= 1
            for start in range(first, last + 1):
                if norms := self._norms.get(tuple(ids[start : last + 1])):
                    for i, norm in enumerate(norms, start):
                        doc[i].norm_ = norm or doc[i].norm_
                    break
