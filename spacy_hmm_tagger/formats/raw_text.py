"""Raw text, split by spaCy's tokeniser and sentencizer, and at blank lines."""

import gc
import re
import threading
import unicodedata
from typing import TYPE_CHECKING

from .sentence import Context, FormatError, Sentence

if TYPE_CHECKING:
    from spacy.language import Language

# A vocabulary keeps every string that it meets, so it is replaced once it has this many.
_MAX_LEXEMES = 100_000
_LONG_RUN = re.compile(r"(\S{2000,})")
_threads = threading.local()


def blank_pipeline(lang: str) -> "Language":
    """An empty pipeline for a language, or the multilingual one where spaCy lacks it."""
    import spacy

    try:
        spacy.util.get_lang_class(lang)
    except ImportError:
        lang = "xx"
    try:
        return spacy.blank(lang)
    except ImportError as error:
        needs = " ".join(str(error).split()).partition(". ")[0]
        raise FormatError(
            f"spaCy cannot split {lang!r} text: {needs}. Install it, or use --lang xx"
        ) from None


def _pipeline(lang: str) -> "Language":
    pipelines = vars(_threads)
    if lang not in pipelines or len(pipelines[lang].vocab) > _MAX_LEXEMES:
        from spacy.tokenizer import Tokenizer

        if pipelines.pop(lang, None):
            gc.collect()  # a pipeline is full of cycles
        pipelines[lang] = blank_pipeline(lang)
        pipelines[lang].add_pipe("sentencizer")
        if isinstance(pipelines[lang].tokenizer, Tokenizer):
            pipelines[lang].tokenizer.max_cache_size = 2 * _MAX_LEXEMES
    nlp: Language = pipelines[lang]
    return nlp


def split_paragraph(text: str, line: int, lang: str) -> list[Sentence]:
    from spacy.tokens import Doc

    text = unicodedata.normalize("NFC", " ".join(text.split()))
    if not text:
        return []
    nlp = _pipeline(lang)
    # The tokeniser's time grows with the square of a run's length, so a huge run stays whole.
    pieces = _LONG_RUN.split(text)
    docs = [
        Doc(nlp.vocab, [p], [True]) if i % 2 else nlp.tokenizer(p.lstrip())
        for i, p in enumerate(pieces)
    ]
    doc = nlp.get_pipe("sentencizer")(docs[0] if len(docs) == 1 else Doc.from_docs(docs))
    sentences = []
    for span in doc.sents:
        tokens = [token for token in span if not token.is_space]
        spaces = [bool(token.whitespace_) or token.i == len(doc) - 1 for token in tokens]
        sentences.append(Sentence([token.text for token in tokens], line, spaces=spaces))
    return sentences


def split_text(text: str, line: int, lang: str) -> list[Sentence]:
    text = text.encode("utf-8", "replace").decode()  # spaCy cannot hash half a character
    return [
        s
        for paragraph in re.split(r"\n\s*\n", text)
        for s in split_paragraph(paragraph, line, lang)
    ]


def parse(text: str, context: Context) -> list[Sentence]:
    sentences: list[Sentence] = []
    paragraph: list[str] = []
    for number, line in context.numbered(text + "\n\n"):
        if line.strip():
            paragraph.append(line)
        elif paragraph:
            sentences += split_paragraph(" ".join(paragraph), number - len(paragraph), context.lang)
            paragraph = []
    return sentences
