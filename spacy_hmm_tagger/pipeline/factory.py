"""What the entry points register with spaCy. Its imports wait, to spare other users numba."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Any

from spacy.language import Language
from spacy.tokens import Doc, Token
from spacy.training import Example
from spacy.util import registry

from ..data.labels import DETAILS
from .scorer import score_labels

if TYPE_CHECKING:
    from .component import HMMTagger

for _name in (*DETAILS, "words"):
    Token.set_extension(f"hmm_{_name}", default=None, force=True)
Doc.set_extension("hmm_log_likelihood", default=None, force=True)


@Language.factory(
    "hmm_tagger",
    assigns=["token.tag", "token.pos", "token.morph", "token.lemma"],
    default_config={
        "model": None,
        "variant": "trigram",
        "labels": None,
        "smoothing": None,
        "overwrite": False,
        "lexicon": None,
        "dictionary": None,
        "dictionary_columns": None,
        "extensions": [],
        "sentences": False,
        "line_breaks": "auto",
        "scorer": {"@scorers": "hmm_tagger.scorer.v1"},
    },
    default_score_weights={"tag_acc": 1.0, "pos_acc": 0.0, "morph_acc": 0.0, "lemma_acc": 0.0},
)
def make_hmm_tagger(
    nlp: Language,
    name: str,
    model: str | Path | None,
    variant: str,
    labels: list[str] | str | None,
    smoothing: float | None,
    overwrite: bool,
    lexicon: dict[str, Any] | str | Path | None,
    dictionary: str | Path | None,
    dictionary_columns: list[str] | str | None,
    extensions: list[str],
    sentences: bool,
    line_breaks: str,
    scorer: Callable[..., dict[str, Any]] | None,
) -> "HMMTagger":
    from .component import HMMTagger

    return HMMTagger(
        name,
        lang=nlp.lang or "xx",
        model=None if model is None else os.fspath(model),
        variant=variant,
        labels=labels,
        smoothing=smoothing,
        overwrite=overwrite,
        lexicon=os.fspath(lexicon) if isinstance(lexicon, Path) else lexicon,
        dictionary=dictionary,
        dictionary_columns=dictionary_columns,
        extensions=extensions,
        sentences=sentences,
        line_breaks=line_breaks,
        scorer=scorer,
        make_doc=nlp.make_doc,
        vocab=nlp.vocab,
    )


@registry.tokenizers("hmm_tagger.Tokenizer.v1")
def make_tokenizer() -> Callable[[Language], Callable[[str], Doc]]:
    from .tokenizer import Tokenizer

    return Tokenizer


@registry.scorers("hmm_tagger.scorer.v1")
def make_scorer() -> Callable[..., dict[str, Any]]:
    return score_labels


@registry.readers("hmm_tagger.Corpus.v1")
def make_corpus(
    path: str | Path | None,
    format: str | None = None,
    encoding: str = "utf-8",
    gold_preproc: bool = False,
    labels: list[str] | str | None = None,
) -> Callable[[Language], Iterable[Example]]:
    from .reader import Corpus

    return Corpus(path, format, encoding, gold_preproc, labels)
