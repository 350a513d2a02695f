"""A model, and its file."""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from ..chunk.chunker import Chunker
from ..compiled.handles import Handle
from ..data.licences import Licences, are_licences
from ..data.strings import Strings, text_of, utf8
from ..data.tally import Tally
from ..errors import ModelFileError, require_intact
from ..files import PathLike, head_of, is_stream, replacing, write_whole
from ..hmm.lexicon import Entries
from ..hmm.sections import pack_tagger, unpack_tagger
from ..hmm.tagger import Tagger
from ..lemma.lemmatizer import Lemmatizer
from ..lemma.parameters import LemmaParameters, pack_lemmatizer, unpack_lemmatizer
from ..segment.listed import ListedWords, SpecialCases, listed_words
from ..segment.parameters import SegmenterParameters, pack_segmenter, unpack_segmenter
from ..segment.segmenter import Segmenter
from ..segment.train.estimation import build_segmenter
from ..storage.envelope import COUNTS, MODEL, is_of_kind, pack_file, unpack_file
from ..storage.fields import SectionReader, SectionWriter
from ..urls import shown
from .counts import Counts
from .counts_file import NO_COUNTS_FILE, CountsFile, counts_path, digest_of


def _read_licences(sections: Mapping[str, Any]) -> Licences:
    names = str(sections["about"].get("licence", "")).split("; ")  # all that version 2 has
    licences = sections.get("licences", dict.fromkeys(filter(None, names), ""))
    require_intact(are_licences(licences), "its licences are wrong")
    return licences


@dataclass(frozen=True, eq=False)
class Model:
    """A loaded model keeps its file's sections, and unpacks all but the tagger on first use."""

    tagger: Tagger
    fitted_counts: Counts | None = None
    fitted_segmenter: SegmenterParameters | None = None
    fitted_lemmatizer: LemmaParameters | None = None
    licences: Licences = field(default_factory=dict)
    sections: Mapping[str, object] = field(default_factory=dict)
    counts_file: CountsFile = NO_COUNTS_FILE
    fitted_chunker: Chunker | None = None
    special_cases: SpecialCases = field(default_factory=dict)  # of the pipeline that it came from

    @cached_property
    def chunker(self) -> Chunker | None:
        packed = None if self.fitted_chunker else self.sections.get("chunker")
        return self.fitted_chunker if packed is None else Chunker.unpack(packed)

    @cached_property
    def counts(self) -> Counts | None:
        """None for a model that was made from tables."""
        if digest := self.sections.get("counts_digest"):
            return self.counts_file.counts(digest)
        packed = self.sections.get("counts")  # where versions 1 and 2 have them
        return self.fitted_counts if packed is None else Counts.unpack(packed)

    @cached_property
    def _counts_bytes(self) -> bytes | None:
        """The content of its counts file, if the counts are at hand."""
        if digest := self.sections.get("counts_digest"):
            return self.counts_file.data if digest_of(self.counts_file.data) == digest else None
        packed = self.fitted_counts.pack() if self.fitted_counts else self.sections.get("counts")
        return None if packed is None else pack_file({"counts": packed}, COUNTS)

    @cached_property
    def learnt_segmenter(self) -> SegmenterParameters | None:
        packed = None if self.fitted_segmenter else self.sections.get("segmenter")
        return self.fitted_segmenter if packed is None else unpack_segmenter(packed)

    @cached_property
    def learnt_lemmatizer(self) -> LemmaParameters | None:
        packed = None if self.fitted_lemmatizer else self.sections.get("lemmatizer")
        if packed is None:
            return self.fitted_lemmatizer
        return unpack_lemmatizer(packed, len(self.tagger.labels))

    @cached_property
    def lemmatizer(self) -> Lemmatizer:
        if self.learnt_lemmatizer is None:
            raise ValueError("this model has no lemmas; train one on a corpus that has them")
        return Lemmatizer(self.learnt_lemmatizer, self.tagger.labels, self.tagger.listings)

    def lemmas(self, words: Strings, labels: np.ndarray) -> Strings:
        """If only its lexicon has lemmas, the other words are their own."""
        lexicon = self.tagger.lexicon
        if not lexicon.has_lemmas:
            return self.lemmatizer(words, labels)
        lemmas = words if self.learnt_lemmatizer is None else self.lemmatizer(words, labels)
        return lexicon.with_lemmas(words, labels, self.tagger.label_tag_names, lemmas)

    @cached_property
    def listed_words(self) -> Handle[ListedWords] | None:
        return listed_words(self.tagger.lexicon.entries, self.special_cases)

    @cached_property
    def segmenter(self) -> Segmenter:
        return self.segmenter_for(self.tagger.about.lang)

    def segmenter_for(self, lang: str) -> Segmenter:
        """`lang` matters only if the model has not learnt to split."""
        return build_segmenter(self.learnt_segmenter, self._count_words, lang)

    def _count_words(self) -> Tally:
        forms, _, weights = self.tagger.tables.seen_pairs()
        words = self.tagger.tables.forms
        return Tally(words, np.bincount(forms, weights, len(words)))

    @cached_property
    def has_lemmas(self) -> bool:
        has_learnt = self.fitted_lemmatizer or self.sections.get("lemmatizer")
        return bool(has_learnt) or self.tagger.lexicon.has_lemmas

    @property
    def trained_columns(self) -> list[str]:
        return self.tagger.about.columns + ["lemma"] * self.has_lemmas

    @cached_property
    def filled_columns(self) -> list[str]:
        """With those that the trained ones imply: a UPOS stands in for a missing tag."""
        return list(self.tagger.label_columns) + ["lemma"] * self.has_lemmas

    def with_lexicon(self, entries: Entries) -> "Model":
        model = replace(self, tagger=self.tagger.with_lexicon(entries))
        built = vars(self).keys() & {"segmenter", "lemmatizer"}  # no lexicon changes those
        vars(model).update({name: vars(self)[name] for name in built})
        return model

    @classmethod
    def from_bytes(cls, data: bytes, counts_file: CountsFile = NO_COUNTS_FILE) -> "Model":
        sections = unpack_file(data)
        tagger, licences = unpack_tagger(sections), _read_licences(sections)
        model = cls(tagger, licences=licences, sections=sections, counts_file=counts_file)
        lexicon = text_of(SectionReader(sections.get("lexicon")).text("json"))
        try:
            return model.with_lexicon(json.loads(lexicon))
        except (AttributeError, RecursionError, ValueError) as error:
            raise ModelFileError(f"the model is damaged ({error})") from None

    def __reduce__(self) -> tuple[object, ...]:
        return Model.from_bytes, (self.to_bytes(),)

    def _packed(self) -> Mapping[str, object]:
        return {
            **pack_tagger(self.tagger),
            "chunker": self.fitted_chunker and pack_tagger(self.fitted_chunker.tagger),
            "segmenter": self.fitted_segmenter and pack_segmenter(self.fitted_segmenter),
            "lemmatizer": self.fitted_lemmatizer and pack_lemmatizer(self.fitted_lemmatizer),
        }

    def to_bytes(self) -> bytes:
        """Without the counts."""
        lexicon = SectionWriter()
        lexicon.text("json", utf8(json.dumps(self.tagger.lexicon.entries)))
        sections = dict(self.sections or self._packed())
        sections.pop("counts", None)
        if self._counts_bytes:
            sections["counts_digest"] = digest_of(self._counts_bytes)
        sections["about"] = asdict(self.tagger.about)
        sections["licences"] = dict(sorted(self.licences.items()))
        sections["lexicon"] = lexicon.packed
        return pack_file(dict(sorted(sections.items())))

    def save(self, path: PathLike, force: bool = False) -> None:
        """Both files are whole on the disk before either replaces an old one."""
        counts, beside = self._counts_bytes, counts_path(path)
        for file, kind in () if force else ((path, MODEL), (beside, COUNTS)):
            if (head := head_of(file)) and not is_of_kind(head, kind):
                raise ValueError(
                    f"{shown(file)}: it would be lost under the model or its counts; move it"
                )
        if counts is None or is_stream(path):
            return write_whole(path, self.to_bytes())
        with replacing(path) as stream:
            stream.write(self.to_bytes())
            stream.flush()
            with replacing(beside, like=path) as counts_stream:
                counts_stream.write(counts)
