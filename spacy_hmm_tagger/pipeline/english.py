"""The bundled model as a pipeline that spaCy loads by name."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from spacy.language import Language
from spacy.util import load_model_from_config
from thinc.api import Config

from ..data.licences import licence_line
from ..model.opening import english_model
from .tokenizer import Tokenizer

_CONFIG = {
    "nlp": {
        "lang": "en",
        "pipeline": ["hmm_tagger"],
        "tokenizer": {"@tokenizers": "hmm_tagger.Tokenizer.v1"},
    },
    "components": {"hmm_tagger": {"factory": "hmm_tagger", "sentences": True}},
}


def load_english(config: Mapping[str, Any] | None = None, **options: Any) -> Language:
    """With the options of `spacy.load`."""
    settings = Config(_CONFIG)
    for name, value in (config or {}).items():
        *sections, key = name.split(".")
        override = {key: value}
        for section in reversed(sections):
            override = {section: override}
        settings = settings.merge(override)
    nlp = load_model_from_config(settings, auto_fill=True, **options)
    model = english_model()
    if isinstance(nlp.tokenizer, Tokenizer) and "hmm_tagger" not in nlp.component_names:
        nlp.tokenizer.segmenter = model.segmenter
    nlp.meta |= {"name": "hmm_tagger", "version": version("spacy-hmm-tagger")}
    nlp.meta["license"] = licence_line(model.licences)
    return nlp
