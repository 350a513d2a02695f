"""Opens what a command is given as its model: a file, a saved pipeline, or tables."""

from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from ..api import HMM
from ..files import ENGLISH, PIPELINE_MODEL, PIPELINE_TOKENIZER
from ..formats.lexicon import read_lexicon
from ..formats.textbook import TABLE_ENDINGS, read_tables
from ..model.model import Model
from ..model.opening import english_model, load_model
from ..segment.saving import segmenter_of_bytes, special_cases_of_bytes
from ..segment.segmenter import Segmenter, by_priors
from ..segment.spacy_tokenizer import SpacyTokenizer
from ..storage.envelope import is_of_kind
from ..urls import is_url, name_of, shown


class Opened(NamedTuple):
    model: Model
    files: list[str]  # that it was read from
    pipeline: str | None = None  # the folder, if it came from one

    def segmenter(self, lang: str | None, by_rules: bool = False) -> Segmenter:
        """`lang` overrides the model's language, wherever spaCy's rules are used."""
        own_lang = self.model.tagger.about.lang
        if by_rules:
            return by_priors(SpacyTokenizer(lang or own_lang))
        if self.pipeline is None:
            return self.model.segmenter_for(lang) if lang else self.model.segmenter
        saved = Path(self.pipeline, PIPELINE_TOKENIZER)
        if saved.is_file() and is_of_kind(data := saved.read_bytes()):
            return segmenter_of_bytes(data) or self.model.segmenter
        return by_priors(SpacyTokenizer(lang) if lang else SpacyTokenizer(own_lang, self.pipeline))


def _open_pipeline(folder: Path) -> Opened:
    saved = sorted(folder.glob(f"*/{PIPELINE_MODEL}")) or sorted(folder.glob(PIPELINE_MODEL))
    if len(saved) != 1:
        raise ValueError(
            f"{folder}: a pipeline needs one fitted hmm_tagger, and this has {len(saved)}; "
            "after `spacy train`, name the folder model-best"
        )
    is_whole = (folder / "config.cfg").is_file()  # and not just the component's own folder
    model, tokenizer = load_model(saved[0]), folder / PIPELINE_TOKENIZER
    if tokenizer.is_file() and is_of_kind(data := tokenizer.read_bytes()):
        model = replace(model, special_cases=special_cases_of_bytes(data))
    return Opened(model, [str(saved[0])], str(folder.absolute()) if is_whole else None)


def _open(path: str | None) -> Opened:
    if path is None:
        return Opened(english_model(), [str(ENGLISH)])
    if not is_url(path) and Path(path).is_dir():
        return _open_pipeline(Path(path))
    if not name_of(path).lower().endswith(TABLE_ENDINGS):
        return Opened(HMM.load(path).model, [path])
    tables = read_tables(path)
    try:
        return Opened(HMM.from_tables(**tables).model, [path])
    except ValueError as error:
        raise ValueError(f"{shown(path)}: {error}") from None


def open_model(path: str | None, lexicon: str | None = None) -> Opened:
    """With no path, the bundled model. The lexicon is added to the model's own."""
    opened = _open(path)
    if lexicon is None:
        return opened
    tagger = opened.model.tagger
    entries = {**tagger.lexicon.entries, **read_lexicon(lexicon, tagger.tags)}
    return opened._replace(model=opened.model.with_lexicon(entries), files=[*opened.files, lexicon])
