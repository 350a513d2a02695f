"""A segmenter as a file of its own, which is how a pipeline saves its tokeniser."""

import json

from ..storage.envelope import pack_file, unpack_file
from .listed import SpecialCases
from .parameters import pack_segmenter, unpack_segmenter
from .segmenter import Segmenter
from .spacy_tokenizer import SpacyTokenizer


def segmenter_to_bytes(segmenter: Segmenter | None, special_cases: SpecialCases) -> bytes:
    cases = {"special_cases": json.dumps(special_cases)}
    if segmenter is None:
        return pack_file(cases)
    lang = segmenter.rules and segmenter.rules.lang
    return pack_file({"segmenter": pack_segmenter(segmenter.parameters), "rules": lang, **cases})


def segmenter_of_bytes(data: bytes) -> Segmenter | None:
    sections = unpack_file(data)
    if "segmenter" not in sections:
        return None
    rules = SpacyTokenizer(str(sections["rules"])) if sections.get("rules") else None
    return Segmenter(unpack_segmenter(sections["segmenter"]), rules)


def special_cases_of_bytes(data: bytes) -> SpecialCases:
    return json.loads(str(unpack_file(data).get("special_cases", "{}")))
