"""Sentences as the tokens that training counts."""

from collections.abc import Iterable

from ..core.counts import TaggedSentence
from .sentence import Sentence


def tagged_tokens(sentences: Iterable[Sentence]) -> list[TaggedSentence]:
    result = []
    for sentence in sentences:
        if sentence.pos is None and sentence.morphs is None:
            tokens = TaggedSentence(zip(sentence.words, sentence.column("tag"), strict=True))
        else:
            columns = map(sentence.column, ("tag", "pos", "morph"))
            tokens = TaggedSentence(zip(sentence.words, *columns, strict=True))
        tokens.multiwords = sentence.multiwords
        result.append(tokens)
    return result
