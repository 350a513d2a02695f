"""A lexicon in HunPos's layout: a word, then its tags, with tabs between. Or in TreeTagger's."""

import io
import re
from collections.abc import Collection, Sequence

from ..errors import FormatError, shortened
from ..files import PathLike, compression_of, read_file, unpacked
from ..hmm.lexicon import ANY_TAG, Lemmas, unknown_tag
from ..urls import shown
from .streams import unpacking, utf8_text
from .tabular.layout import is_header
from .tabular.quoting import unquoted

NO_LEMMA = ("-", "<unknown>", "@card@")  # in TreeTagger's lexicons
_HINT = ". A lemma follows its tag after a space"


def _lemmas_in(cell: str, known: Collection[str]) -> Lemmas:
    """A cell is a tag, or several, or as in TreeTagger's lexicons a tag and a lemma."""
    fields = cell.split()
    if cell in known or len(fields) < 2:
        return {cell: ""} if cell else {}
    if fields[0] != ANY_TAG and all(field in known for field in fields[1:]):
        return dict.fromkeys(fields, "")
    lemma = " ".join(fields[1:])
    return {fields[0]: "" if lemma in NO_LEMMA else lemma}


def read_lexicon(
    path: PathLike, known_tags: Sequence[str], content: bytes | None = None
) -> dict[str, Lemmas]:
    """`content` is the file's, if it has been read already. A word with no tags is not limited."""
    content = read_file(path) if content is None else content
    path = shown(path)
    if compression_of(path):
        with unpacking(path):
            content = unpacked(io.BytesIO(content), path).read()
    lexicon: dict[str, Lemmas] = {}
    known = {*known_tags, ANY_TAG}
    for number, line in enumerate(re.split(r"\r\n?|\n", utf8_text(path, content)), 1):
        word, *cells = unquoted(
            [cell.strip() for cell in line.lstrip("\ufeff").strip().split("\t")]
        )
        if (
            not word
            or not lexicon
            and cells
            and is_header([word, cells[0]])
            and cells[0] not in known
        ):
            continue
        if not cells and len(fields := re.split(r"[,;]\s*|\s+", word)) > 1 and fields[1] in known:
            raise FormatError.at(path, number, f"{shortened(line)} needs a tab before its tags")
        own = lexicon.setdefault(word, {})
        for tag, lemma in (pair for cell in cells for pair in _lemmas_in(cell, known).items()):
            if tag not in known:
                raise FormatError.at(path, number, unknown_tag(tag, known_tags) + _HINT * bool(own))
            own[tag] = lemma or own.get(tag, "")
    return lexicon
