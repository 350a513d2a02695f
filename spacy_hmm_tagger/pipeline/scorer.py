"""Scores the columns that a model predicts. The figures include the tokeniser's errors."""

from collections.abc import Iterable, Sequence
from typing import Any

from spacy.scorer import Scorer
from spacy.tokens import Doc, Token
from spacy.training import Example


def _pos_or_tag(token: Token, attribute: str) -> int:
    return token.pos or token.tag


def _morph(token: Any, attribute: str) -> int:
    return int(token.morph.key)


def _has_sentences(doc: Doc) -> bool:
    return doc.has_annotation("SENT_START")


def score_labels(
    examples: Iterable[Example],
    *,
    columns: Sequence[str] = ("tag",),
    sentences: bool = False,
    **kwargs: Any,
) -> dict[str, Any]:
    examples = list(examples)
    # Where a corpus has no XPOS, its UPOS stands for the tag.
    tag: dict[str, Any] = {} if "tag" in columns else {"getter": _pos_or_tag}
    scores = Scorer.score_token_attr(examples, "tag", **tag, **kwargs)
    if "pos" in columns:
        scores |= Scorer.score_token_attr(examples, "pos", **tag, **kwargs)
    if "morph" in columns:
        scores |= Scorer.score_token_attr(examples, "morph", getter=_morph, **kwargs)
    if "lemma" in columns:
        scores |= Scorer.score_token_attr(examples, "lemma", **kwargs)
    if sentences:
        scores |= Scorer.score_spans(examples, "sents", has_annotation=_has_sentences, **kwargs)
        del scores["sents_per_type"]
    return scores
