"""Lines of text about each sentence: its likelihood, or its best sequences of tags."""

import json
import math
from dataclasses import dataclass

from ..data.batch import Input
from ..hmm.decoding import Search, decoding_of, decodings
from ..model.annotator import Annotator

_MAX_EXPONENT = 700  # beyond it, exp overflows


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _finite(value: float) -> float | None:
    return value if math.isfinite(value) else None


@dataclass(frozen=True)
class Scorer:
    annotator: Annotator
    as_json: bool = False

    def __call__(self, batch: Input) -> str:
        batch = self.annotator.split(batch)
        parts = decodings(
            self.annotator.model.tagger, batch.bare(), Search.of(self.annotator.exact)
        )
        scores = [score for part in parts for score in part.widened().log_likelihoods().tolist()]
        lines = []
        for words, score in zip(batch.sentences(), scores, strict=True):
            if not words:
                continue
            per_word = -score / len(words)
            perplexity = math.exp(per_word) if per_word < _MAX_EXPONENT else math.inf
            if self.as_json:
                figures = {"log_likelihood": _finite(score), "perplexity": _finite(perplexity)}
                lines.append(json.dumps({**figures, "words": words}, ensure_ascii=False) + "\n")
            else:
                lines.append(f"{score:.6f}\t{perplexity:.6g}\t{_one_line(' '.join(words))}\n")
        return "".join(lines)


@dataclass(frozen=True)
class Ranker:
    annotator: Annotator
    n: int
    as_json: bool = False

    def __call__(self, batch: Input) -> str:
        batch, tagger = self.annotator.split(batch), self.annotator.model.tagger
        lines = []
        for number, words in enumerate(batch.sentences()):
            if not words:
                continue
            sentence = batch.part(number, number + 1).bare()
            ranked = decoding_of(tagger, sentence, Search.of(self.annotator.exact)).n_best(self.n)
            if self.as_json:
                found = [{"tags": tags, "log_score": score} for tags, score in ranked]
                lines.append(
                    json.dumps({"words": words, "nbest": found}, ensure_ascii=False) + "\n"
                )
                continue
            for tags, score in ranked:
                tokens = map("/".join, zip(words, tags, strict=True))
                lines.append(f"{score:.6f}\t{_one_line(' '.join(tokens))}\n")
            lines.append("\n")
        return "".join(lines)
