"""spaCy's DocBin, and the way between Docs and sentences."""

from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby, islice
from typing import TYPE_CHECKING, Any, NamedTuple

from ..core.labels import COLUMNS, checked_label
from .conllu import spaces_of, syntax_of
from .raw_text import blank_pipeline
from .sentence import Context, Sentence

if TYPE_CHECKING:
    from spacy.tokens import Doc
    from spacy.vocab import Vocab

MULTIWORDS = "multiword_tokens"  # in Doc.user_data: the (first, stop, form) of each


_checked = lru_cache(maxsize=2**14)(checked_label)


class Place(NamedTuple):
    doc: "Doc"
    indices: list[int]


def sentences_of(doc: "Doc") -> Iterator[Sentence]:
    """A Doc's sentences, without its whitespace tokens. An empty Doc has one, with no words."""
    runs: list[list[int]] = [[]]
    for i, (start, space) in enumerate(doc.to_array(["SENT_START", "IS_SPACE"]).tolist()):
        if start == 1 and runs[-1]:
            runs.append([])
        if not space:
            runs[-1].append(i)
    forms = {first: (stop - first, form) for first, stop, form in doc.user_data.get(MULTIWORDS, ())}
    for indices in filter(None, runs) if runs[0] else runs:
        tokens = [doc[i] for i in indices]
        yield Sentence(
            [token.text for token in tokens],
            tags=[token.tag_ for token in tokens],
            pos=[token.pos_ for token in tokens],
            morphs=[str(token.morph) for token in tokens],
            spaces=[bool(token.whitespace_) for token in tokens],
            multiwords=[
                (k, k + forms[i][0], forms[i][1])
                for k, i in enumerate(indices)
                if i in forms and k + forms[i][0] <= len(indices)
            ],
            origin=Place(doc, indices),
        )


def to_doc(
    sentences: Sequence[Sentence],
    vocab: "Vocab",
    context: Context,
    columns: Sequence[str] = COLUMNS,
) -> "Doc":
    """The Doc that the sentences came from, or a new one, with the sentences' labels."""
    from spacy.tokens import Doc

    if isinstance(sentences[0].origin, Place):
        doc = sentences[0].origin.doc
        indices = [i for sentence in sentences for i in sentence.origin.indices]
    else:
        (sentence,) = sentences
        if "" in sentence.words:
            raise context.error(sentence.line, "a Doc cannot hold an empty word")
        indices = list(range(len(sentence.words)))
        doc = Doc(vocab, sentence.words, list(spaces_of(sentence)), **syntax_of(sentence))
        if sentence.multiwords:
            doc.user_data[MULTIWORDS] = list(sentence.multiwords)
    remaining = iter(indices)
    for sentence in sentences:
        own = list(islice(remaining, len(sentence.words)))
        has_morph = any(morph != "" for morph in sentence.morphs or ())
        for *values, token in zip(
            *map(sentence.column, COLUMNS), map(doc.__getitem__, own), strict=True
        ):
            try:
                token.tag_, token.pos_, morph = _checked(*values, tuple(columns))
            except ValueError as error:
                raise context.error(sentence.line, str(error)) from None
            if has_morph and (token.tag or token.pos or morph) or token.has_morph():
                token.set_morph(morph or "_")
        user_data: Any = doc.user_data
        for name, detail in (sentence.details or {}).items():
            for i, value in zip(own, detail, strict=True):
                user_data["._.", f"hmm_{name}", doc[i].idx, None] = value  # a token's extension
    return doc


def read_docs(data: bytes, vocab: "Vocab", context: Context) -> Iterator["Doc"]:
    from spacy.tokens import DocBin

    try:
        yield from DocBin().from_bytes(data).get_docs(vocab) if data else ()
    except Exception:  # spaCy and msgpack raise many kinds for foreign bytes
        raise context.error(0, "not a DocBin, or a damaged one") from None


def parse(data: bytes, context: Context) -> list[Sentence]:
    vocab = blank_pipeline("xx").vocab
    return [sentence for doc in read_docs(data, vocab, context) for sentence in sentences_of(doc)]


def render(sentences: Sequence[Sentence], context: Context) -> bytes:
    from spacy.tokens import DocBin
    from spacy.vocab import Vocab

    docs, vocab = DocBin(store_user_data=True), Vocab()
    kept = (s for s in sentences if s.words or isinstance(s.origin, Place))
    for _, group in groupby(kept, lambda s: id(s.origin.doc if isinstance(s.origin, Place) else s)):
        docs.add(to_doc(list(group), vocab, context))
    return docs.to_bytes()


def merged(parts: Iterable[bytes]) -> bytes:
    from spacy.tokens import DocBin

    docs = DocBin(store_user_data=True)
    for part in parts:
        docs.merge(DocBin(store_user_data=True).from_bytes(part))
    return docs.to_bytes()
