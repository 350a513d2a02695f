"""Lines of text about each sentence: its likelihood, or its best sequences of tags."""

import json
import math
from dataclasses import dataclass

from ..formats.corpus import Block
from ..hmm import HMM


def _one_line(text: str) -> str:
    return " ".join(text.split())


@dataclass(frozen=True)
class Scorer:
    hmm: HMM
    as_json: bool = False
    exact: bool = False

    def __call__(self, block: Block) -> str:
        sentences = [sentence.words for sentence in block.sentences() if sentence.words]
        parts = self.hmm.model.decode(sentences, exact=self.exact)
        scores = [score for part in parts for score in part.log_likelihoods().tolist()]
        lines = []
        for words, score in zip(sentences, scores, strict=True):
            per_word = -score / len(words)
            perplexity = math.exp(per_word) if per_word < 700 else math.inf
            if self.as_json:
                figures = {"log_likelihood": score, "perplexity": perplexity}
                finite = {
                    name: value if math.isfinite(value) else None for name, value in figures.items()
                }
                lines.append(json.dumps({**finite, "words": words}, ensure_ascii=False) + "\n")
            else:
                lines.append(f"{score:.6f}\t{perplexity:.6g}\t{_one_line(' '.join(words))}\n")
        return "".join(lines)


@dataclass(frozen=True)
class Ranker:
    hmm: HMM
    n: int
    as_json: bool = False
    exact: bool = False

    def __call__(self, block: Block) -> str:
        lines = []
        for sentence in filter(lambda sentence: sentence.words, block.sentences()):
            try:
                ranked = self.hmm.nbest(sentence.words, self.n, exact=self.exact)
            except ValueError as error:
                raise block.context.error(sentence.line, str(error)) from None
            if self.as_json:
                found = [{"tags": tags, "log_score": score} for tags, score in ranked]
                lines.append(
                    json.dumps({"words": sentence.words, "nbest": found}, ensure_ascii=False) + "\n"
                )
                continue
            for tags, score in ranked:
                tokens = map("/".join, zip(sentence.words, tags, strict=True))
                lines.append(f"{score:.6f}\t{_one_line(' '.join(tokens))}\n")
            lines.append("\n")
        return "".join(lines)
