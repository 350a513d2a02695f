"""Batches from tagged sentences as Python programs hold them: lists of tuples."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import count

import numpy as np

from .batch import Batch
from .strings import Strings

Token = Sequence[str | None]  # (word, tag), or (word, tag, pos, morph) and perhaps the lemma

NO_SUCH_COLUMN = "\0"  # the pos of a (word, tag), where other tokens of its batch have one
_FIELDS = ("word", "tag", "pos", "morph", "lemma")
_SIZES = (2, 4, 5)
_TOKENS_AT_ONCE = 200_000


def _filled_out(token: object) -> list[str]:
    if not isinstance(token, tuple) or len(token) not in _SIZES or not isinstance(token[0], str):
        raise TypeError(
            "a token must be (word, tag), (word, tag, pos, morph) or that with a lemma, and a "
            f"sentence a list of tokens; got the token {token!r}"
        )
    if not all(
        value is None or isinstance(value, str) and "\0" not in value for value in token[1:]
    ):
        raise TypeError(f"tags must be strings, or None where there is none; got {token!r}")
    fields = [value or "" for value in token]
    if len(fields) == 2:
        fields.append(NO_SUCH_COLUMN)
    return fields + [""] * (len(_FIELDS) - len(fields))


def _batch_of(tokens: list[Token], sentence_starts: list[int]) -> Batch:
    numbers: dict[Token, int] = defaultdict(count().__next__)
    codes = np.fromiter(map(numbers.__getitem__, tokens), np.int64, len(tokens))
    fields = zip(_FIELDS, zip(*map(_filled_out, numbers), strict=True), strict=True)
    columns = {name: Strings.of(values).take(codes) for name, values in fields}
    return Batch(columns.pop("word"), np.array(sentence_starts), columns)


def tagged_batches(sentences: Iterable[Iterable[Token]]) -> Iterator[Batch]:
    tokens: list[Token] = []
    starts = [0]
    for sentence in sentences:
        # A list may be changed once the next token is asked for, and cannot be a key.
        tokens += [tuple(token) if type(token) is list else token for token in sentence]
        starts.append(len(tokens))
        if len(tokens) >= _TOKENS_AT_ONCE:
            yield _batch_of(tokens, starts)
            tokens, starts = [], [0]
    if tokens:
        yield _batch_of(tokens, starts)
