"""Tags blocks of sentences and renders them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, groupby
from typing import TYPE_CHECKING

import numpy as np

from ..core.constraints import Pins
from ..core.labels import COLUMNS, UPOS, Label, cleaned
from ..formats.conllu import LABEL_COLUMNS
from ..formats.conllu_rows import FORM, Rows
from ..formats.corpus import FORMATS, Block, check_labels
from ..formats.sentence import Context, Sentence
from .writing import Piece

if TYPE_CHECKING:
    from ..hmm import HMM

_HALF_CHARACTER = re.compile("[\ud800-\udfff]")


def _rendered(sentences: Sequence[Sentence], block: Block, output_format: str) -> Piece:
    render = FORMATS[output_format].render
    assert render is not None
    for sentence in sentences if block.format == "jsonl" != output_format else ():
        if _HALF_CHARACTER.search("".join(chain(sentence.words, *map(sentence.column, COLUMNS)))):
            cause = "half of a surrogate pair is not a character; only jsonl can hold it"
            raise block.context.error(sentence.line, cause)
    return Piece.of(render(sentences, block.context), block.context)


def convert_block(task: tuple[Block, str]) -> Piece:
    block, output_format = task
    sentences = block.sentences()
    if output_format in ("conllu", "spacy") and all(s.pos is None for s in sentences):
        tags = {cleaned(tag) for sentence in sentences for tag in sentence.column("tag")} - {""}
        for sentence in sentences if tags <= UPOS and tags - {"X", "SYM"} else ():
            sentence.pos = sentence.tags
    if output_format == "spacy":
        check_labels(sentences, block.context)
    return _rendered(sentences, block, output_format)


def locate_failure(
    hmm: "HMM", sentences: Sequence[Sentence], context: Context, error: ValueError
) -> ValueError:
    """The same error, with the file and line of the sentence that causes it."""
    for sentence in sentences:
        try:
            hmm.tag(sentence.words)
        except ValueError as own:
            return context.error(sentence.line, str(own))
    return context.error(0, str(error))


@dataclass(frozen=True)
class Tagger:
    hmm: "HMM"
    keep_tags: bool = False
    details: Sequence[str] = ()
    exact: bool = False

    def _pins(self, sentences: Sequence[Sentence]) -> list[Label | None]:
        rows = list(
            chain.from_iterable(zip(*map(s.column, COLUMNS), strict=True) for s in sentences)
        )
        pins = {}
        for row in set(rows):
            tag, pos, morph = map(cleaned, row)
            if "tag" not in self.hmm.model.about.columns and pos:
                tag = ""  # an XPOS, of which the model knows nothing
            pos = pos.upper() or (tag if tag in UPOS and tag not in self.hmm.tags else "")
            pins[row] = Label(tag, pos, morph) if tag or pos else None
        return list(map(pins.__getitem__, rows))

    @staticmethod
    def _keep_given(
        sentences: Sequence[Sentence], pins: Pins, predicted: Sequence[list[str] | None]
    ) -> None:
        for name, values in zip(COLUMNS, predicted, strict=True):
            if values is not None:
                given = list(chain.from_iterable(sentence.column(name) for sentence in sentences))
                # Where some words have features, a tagged word with none has none on purpose.
                complete = name == "morph" and any(map(cleaned, given))
                for i, (value, pin) in enumerate(zip(given, pins, strict=True)):
                    if cleaned(value) or complete and pin:
                        values[i] = value

    @property
    def _labels_only(self) -> bool:
        return not (self.keep_tags or self.details or self.exact or self.hmm.model.always_exact)

    @cached_property
    def _label_cells(self) -> dict[tuple[int, int], np.ndarray]:
        """Each label as the text of each run of neighbouring columns that the model fills."""
        model = self.hmm.model
        filled = {LABEL_COLUMNS[name]: name for name in model.about.columns}
        runs = [
            list(run) for kept, run in groupby(LABEL_COLUMNS.values(), filled.__contains__) if kept
        ]
        return {
            (run[0], run[-1]): np.array(
                [
                    "\t".join(getattr(label, filled[n]) or "_" for n in run).encode()
                    for label in model.labels
                ],
                object,
            )
            for run in runs
        }

    def _in_place(self, block: Block) -> Piece:
        """Put labels straight into a CoNLL-U text; sentences would cost more than the tagging."""
        rows = Rows(block.content, block.context)
        labels = self.hmm.model.tag_run(rows.column(FORM), rows.bounds).labels
        cells = {run: texts[labels].tolist() for run, texts in self._label_cells.items()}
        return Piece.of(rows.replaced(cells), block.context)

    def __call__(self, task: tuple[Block, str]) -> Piece:
        block, output_format = task
        if block.format == output_format == "conllu" and self._labels_only:
            return self._in_place(block)
        sentences, model = block.sentences(), self.hmm.model
        pins = self._pins(sentences) if self.keep_tags else ()
        try:
            tagging = model.tag(
                [sentence.words for sentence in sentences], pins, self.details, self.exact
            )
        except ValueError as error:
            raise locate_failure(self.hmm, sentences, block.context, error) from None

        predicted = model.about.columns if output_format == "conllu" else model.filled
        tags, pos, morphs = (
            column[tagging.labels].tolist() if name in predicted else None
            for name, column in zip(COLUMNS, model.label_columns, strict=True)
        )
        if self.keep_tags:
            self._keep_given(sentences, pins, (tags, pos, morphs))
        # What the model does not predict passes through, into a file of the same format.
        passes = self.keep_tags or block.format == output_format
        first = 0
        for sentence in sentences:
            own = slice(first, first + len(sentence.words))
            sentence.tags = tags[own] if tags is not None else sentence.tags if passes else None
            sentence.pos = pos[own] if pos is not None else sentence.pos if passes else None
            sentence.morphs = (
                morphs[own] if morphs is not None else sentence.morphs if passes else None
            )
            if self.details:
                sentence.details = {name: getattr(tagging, name)[own] for name in self.details}
            first = own.stop
        return _rendered(sentences, block, output_format)
