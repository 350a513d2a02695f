"""A lexicon in HunPos's layout: a word, then its tags, with tabs between. Or in TreeTagger's."""

import gzip
import re
from collections.abc import Collection, Sequence
from pathlib import Path

from ..errors import FormatError, shortened
from ..files import PathLike, is_compressed, refuse_url
from ..hmm.lexicon import unknown_tag
from .streams import unpacking, utf8_text
from .tabular.layout import is_header
from .tabular.quoting import unquoted


def _tags_in(cell: str, known: Collection[str]) -> list[str]:
    """A cell is a tag, or several, or as in TreeTagger's lexicons a tag and a lemma."""
    fields = cell.split()
    if cell in known or len(fields) < 2:
        return [cell] if cell else []
    return fields if all(field in known for field in fields[1:]) else fields[:1]


def read_lexicon(
    path: PathLike, known_tags: Sequence[str], content: bytes | None = None
) -> dict[str, list[str]]:
    """`content` is the file's, if it has been read already. A word with no tags is not limited."""
    refuse_url(path)
    content = Path(path).read_bytes() if content is None else content
    if is_compressed(path):
        with unpacking(str(path)):
            content = gzip.decompress(content)
    lexicon: dict[str, list[str]] = {}
    known = set(known_tags)
    for number, line in enumerate(re.split(r"\r\n?|\n", utf8_text(str(path), content)), 1):
        word, *cells = unquoted(
            [cell.strip() for cell in line.lstrip("\ufeff").strip().split("\t")]
        )
        if not lexicon and is_header([word, *cells[:1]]) and cells[0] not in known:
            continue
        if not cells and len(fields := word.split()) > 1 and fields[1] in known:
            raise FormatError.at(
                str(path), number, f"{shortened(line)} needs a tab before its tags"
            )
        for tag in (tag for cell in cells for tag in _tags_in(cell, known)):
            if tag not in known:
                raise FormatError.at(str(path), number, unknown_tag(tag, known_tags))
            lexicon.setdefault(word, []).append(tag)
    return lexicon
