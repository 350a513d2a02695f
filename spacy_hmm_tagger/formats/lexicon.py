"""A lexicon in HunPos's layout: a word, then its tags, with tabs between."""

import gzip
from collections.abc import Sequence
from pathlib import Path

from ..errors import FormatError, shortened
from ..files import PathLike, is_compressed, refuse_url
from ..hmm.lexicon import unknown_tag
from .streams import Chunk, checked_encoding, decoded, unpacking
from .tsv import is_header, unquoted


def _text(name: str, content: bytes, corpus_encoding: str) -> Chunk:
    """A lexicon is in UTF-8, whatever the corpus is in; or else it is in the corpus's encoding."""
    try:
        return decoded(name, content)
    except FormatError:
        return decoded(name, content, checked_encoding(corpus_encoding))


def read_lexicon(
    path: PathLike, known_tags: Sequence[str], encoding: str = "utf-8", content: bytes | None = None
) -> dict[str, list[str]]:
    """`content` is the file's, if it has been read already."""
    refuse_url(path)
    content = Path(path).read_bytes() if content is None else content
    if is_compressed(path):
        with unpacking(str(path)):
            content = gzip.decompress(content)
    lexicon: dict[str, list[str]] = {}
    known = set(known_tags)
    for number, line in _text(str(path), content, encoding).lines():
        word, _, rest = line.strip().partition("\t")
        if not word:
            continue
        if not rest:
            cause = f"{shortened(word)} needs a tab, and then its tags"
            raise FormatError.at(str(path), number, cause)
        pairs = [unquoted(word.strip(), tag) for tag in rest.split()]
        if not lexicon and is_header(*pairs[0]):
            continue
        for word, tag in pairs:
            if tag not in known:
                raise FormatError.at(str(path), number, unknown_tag(tag, known_tags))
            lexicon.setdefault(word, []).append(tag)
    return lexicon
