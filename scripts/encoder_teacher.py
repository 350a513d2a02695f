"""Fine-tunes a pretrained encoder on a treebank, so that it tags by that treebank's conventions.

It only labels text for teach.py. No part of it is in the model or the package.
"""

import random
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import torch
import typer
from transformers import (
    AutoModelForTokenClassification,
    AutoTokenizer,
    get_linear_schedule_with_warmup,
)

from spacy_hmm_tagger.data.labels import Label
from spacy_hmm_tagger.formats.base import Reading
from spacy_hmm_tagger.formats.sources import find_sources, read_all
from spacy_hmm_tagger.orthography.characters import normalised_word

Sentence = list[str]
LEARNING_RATE = 6e-5
TRAINING_PIECES, TAGGING_PIECES = 640, 2048  # in a batch
MAX_PIECES = 256  # in a sentence; later words get no label


class Teacher:
    def __init__(self, name: str | Path, **settings: Any) -> None:
        self.pieces = AutoTokenizer.from_pretrained(name, add_prefix_space=True)
        self.network = AutoModelForTokenClassification.from_pretrained(name, **settings)
        names = self.network.config.id2label
        self.labels = [Label(*names[number].split("\t")) for number in range(len(names))]
        tags = sorted({label.tag for label in self.labels})
        self.tag_of_label = torch.tensor([tags.index(label.tag) for label in self.labels])
        self._membership = torch.nn.functional.one_hot(self.tag_of_label).float()

    def _encode(self, sentences: list[Sentence], **settings: Any) -> Any:
        tidy = [list(map(normalised_word, words)) for words in sentences]
        return self.pieces(
            tidy, is_split_into_words=True, truncation=True, max_length=MAX_PIECES, **settings
        )

    def batches(self, sentences: list[Sentence], size: int) -> list[list[int]]:
        """Sentences of like length go together, so that little is padding."""
        lengths = [len(pieces) for pieces in self._encode(sentences).input_ids]
        batches: list[list[int]] = [[]]
        for n in sorted(range(len(lengths)), key=lambda n: lengths[n] + 3 * random.random()):
            if (len(batches[-1]) + 1) * lengths[n] > size:
                batches.append([])
            batches[-1].append(n)
        return batches

    def posteriors(self, sentences: list[Sentence]) -> tuple[list, torch.Tensor, torch.Tensor]:
        """The (sentence, word) pairs, and the probability of each label and each tag at them."""
        encoded = self._encode(sentences, padding=True, return_tensors="pt")
        first_pieces: dict[tuple[int, int], int] = {}
        for row in range(len(sentences)):
            for piece, word in enumerate(encoded.word_ids(row)):
                if word is not None:
                    first_pieces.setdefault((row, word), piece)
        with torch.autocast("cpu", torch.bfloat16):
            scores = self.network(**encoded).logits
        rows = [row for row, _ in first_pieces]
        labels = scores[rows, list(first_pieces.values())].float().softmax(1)
        return list(first_pieces), labels, labels @ self._membership

    @torch.inference_mode()
    def label(self, sentences: list[Sentence]) -> list[list[tuple[Label, float]]]:
        """For each word, the best label that has the best tag, and that tag's probability."""
        self.network.eval().to(torch.bfloat16)
        result = [[(Label("", "", ""), 0.0)] * len(words) for words in sentences]
        for batch in self.batches(sentences, TAGGING_PIECES):
            places, labels, tags = self.posteriors([sentences[n] for n in batch])
            confidences, best_tags = tags.max(1)
            best = (labels * (self.tag_of_label == best_tags[:, None])).argmax(1)
            for (row, word), label, sure in zip(places, best, confidences.tolist(), strict=True):
                result[batch[row]][word] = (self.labels[label], sure)
        return result


def gold_sentences(treebank: Path) -> Iterator[tuple[Sentence, list[str]]]:
    for batch in read_all(find_sources([treebank], reading=Reading(tagged=True))):
        words = batch.words.tolist()
        columns = (batch.column(name).tolist() for name in Label._fields)
        labels = list(map("\t".join, zip(*columns, strict=True)))
        for first, stop in zip(batch.sentence_starts, batch.sentence_starts[1:], strict=False):
            yield words[first:stop], labels[first:stop]


def main(
    treebank: Path, output: Path, encoder: str = "FacebookAI/roberta-base", epochs: int = 3
) -> None:
    random.seed(0)
    torch.manual_seed(0)
    sentences, answers = map(list, zip(*gold_sentences(treebank), strict=True))
    numbers = {name: n for n, name in enumerate(sorted({x for row in answers for x in row}))}
    teacher = Teacher(encoder, id2label=dict(enumerate(numbers)), label2id=numbers)
    steps = []
    for _ in range(epochs):
        batches = teacher.batches(sentences, TRAINING_PIECES)
        steps += random.sample(batches, len(batches))

    teacher.network.train()
    teacher.network.get_input_embeddings().requires_grad_(False)  # most pieces are never seen
    optimiser = torch.optim.AdamW(teacher.network.parameters(), LEARNING_RATE, fused=True)
    schedule = get_linear_schedule_with_warmup(optimiser, len(steps) // 15, len(steps))
    for step, batch in enumerate(steps):
        places, labels, tags = teacher.posteriors([sentences[n] for n in batch])
        right = torch.tensor([numbers[answers[batch[row]][word]] for row, word in places])
        rows = torch.arange(len(right))
        loss = -(labels[rows, right] * tags[rows, teacher.tag_of_label[right]]).log().mean()
        loss.backward()
        torch.nn.utils.clip_grad_norm_(teacher.network.parameters(), 1.0)
        optimiser.step()
        schedule.step()
        optimiser.zero_grad()
        if step % 50 == 0:
            print(f"step {step} of {len(steps)}: loss {loss.item():.3f}", flush=True)
    teacher.network.save_pretrained(output)
    teacher.pieces.save_pretrained(output)


if __name__ == "__main__":
    typer.run(main)
