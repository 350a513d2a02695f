"""Everything that one pass over a batch of sentences can tell about its words."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

import numpy as np

from .decoding import Decoding


@dataclass
class Tagging:
    """One item for each word, in order; a detail that nobody asked for stays empty."""

    labels: np.ndarray
    confidence: list[float] = field(default_factory=list)  # the posterior of the chosen tag
    alternatives: list[dict[str, float]] = field(default_factory=list)
    unseen: list[bool] = field(default_factory=list)
    log_likelihood: list[float] = field(default_factory=list)  # one for each sentence


def gather(parts: Iterable[Decoding], details: Collection[str]) -> Tagging:
    result = Tagging(np.zeros(0, np.int64))
    labels = [result.labels]
    for part in parts:
        labels.append(part.best_path()[0] if details else part.best_labels())
        if "confidence" in details or "alternatives" in details:
            posteriors = part.tag_posteriors()
            chosen = part.model.label_columns[0][labels[-1]].tolist()
            for i, pin in enumerate(part.pins):  # a given tag stays, even one that the model lacks
                chosen[i] = pin.tag if pin and pin.tag else chosen[i]
            result.confidence += [
                row.get(tag, 0.0) for row, tag in zip(posteriors, chosen, strict=True)
            ]
            result.alternatives += posteriors
        if "unseen" in details:
            result.unseen += part.unseen().tolist()
        if "log_likelihood" in details:
            result.log_likelihood += part.log_likelihoods().tolist()
    result.labels = labels[1] if len(labels) == 2 else np.concatenate(labels)
    return result
