"""A lexicon in HunPos's layout: a word, then its tags, with tabs between."""

from collections.abc import Sequence

from ..core.constraints import unknown_tag
from ..files import PathLike
from .sentence import Context, shortened
from .streams import read_text
from .tsv import is_header, unquoted


def read_lexicon(
    path: PathLike, known_tags: Sequence[str], encoding: str = "utf-8", content: bytes | None = None
) -> dict[str, list[str]]:
    """`content` is the file's, if it has been read already."""
    text, context = read_text(path, encoding, content), Context(str(path))
    lexicon: dict[str, list[str]] = {}
    known = set(known_tags)
    for number, line in context.numbered(text):
        word, _, rest = line.strip().partition("\t")
        if not word:
            continue
        if not rest:
            raise context.error(number, f"{shortened(word)} needs a tab, and then its tags")
        pairs = [unquoted(word.strip(), tag) for tag in rest.split()]
        if not lexicon and is_header(*pairs[0]):
            continue
        for word, tag in pairs:
            if tag not in known:
                raise context.error(number, unknown_tag(tag, known_tags))
            lexicon.setdefault(word, []).append(tag)
    return lexicon
