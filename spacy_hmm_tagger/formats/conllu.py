"""CoNLL-U. Sentences remember their text, so that writing them back changes only what was set."""

from collections.abc import Iterator, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

from .conllu_rows import DEPREL, FEATS, FORM, HEAD, ID, LEMMA, MISC, UPOS, XPOS, Rows
from .sentence import NOTHING, Context, Sentence, check_writable, printed

LABEL_COLUMNS = {"pos": UPOS, "tag": XPOS, "morph": FEATS}


class Place(NamedTuple):
    rows: Rows
    own: slice

    def column(self, number: int) -> list[str]:
        return self.rows.column(number)[self.own]


def _multiwords(rows: Rows, first: int, stop: int) -> Iterator[tuple[int, int, str]]:
    for row in sorted(rows.ranges.keys() & range(first, stop)):
        fields = rows.ranges[row]
        start, last = map(int, fields[ID].split("-"))
        if start < last and row + last - start < stop:
            yield row - first, row - first + last - start + 1, fields[FORM]


def parse(text: str, context: Context) -> list[Sentence]:
    """The last sentence is always empty, so that even a text of comments alone is written back."""
    rows = Rows(text, context)
    words, tags, pos, morphs = map(rows.column, (FORM, XPOS, UPOS, FEATS))
    sentences = []
    for first, stop in pairwise(rows.bounds.tolist()):
        own = slice(first, stop)
        sentence = Sentence(words[own], int(rows.lines[first]), tags[own], pos[own], morphs[own])
        sentence.origin = Place(rows, own)
        if not rows.ranges.keys().isdisjoint(range(first, stop)):
            sentence.multiwords = list(_multiwords(rows, first, stop))
        sentences.append(sentence)
    return [*sentences, Sentence([], origin=Place(rows, slice(0)))]


def line_of(sentence: Sentence, word: int) -> int:
    place = sentence.origin
    return int(place.rows.lines[place.own][word]) if isinstance(place, Place) else sentence.line


def spaces_of(sentence: Sentence) -> Sequence[bool]:
    """Whether a space follows each word. Words that are only written as one get spaces between."""
    place = sentence.origin
    if not isinstance(place, Place):
        return sentence.spaces or [True] * len(sentence.words)
    spaces = ["SpaceAfter=No" not in misc for misc in place.column(MISC)]
    for first, stop, form in sentence.multiwords:
        spaces[first:stop] = ["".join(sentence.words[first:stop]) != form] * (stop - first)
        spaces[stop - 1] = "SpaceAfter=No" not in place.rows.ranges[place.own.start + first][MISC]
    return spaces


def syntax_of(sentence: Sentence) -> dict[str, Any]:
    """The lemmas and the tree, as arguments of a Doc, for the components beside the tagger."""
    n, place = len(sentence.words), sentence.origin
    flat = {"sent_starts": [i == 0 for i in range(n)]}
    if not isinstance(place, Place):
        return flat
    pairs = zip(place.column(LEMMA), sentence.words, strict=True)
    lemmas = {"lemmas": ["" if lemma == "_" != word else lemma for lemma, word in pairs]}
    heads = [
        int(head) if head.isdecimal() and len(head) < 9 else n + 1 for head in place.column(HEAD)
    ]
    if heads.count(0) != 1 or max(heads) > n:
        return lemmas | flat
    deps = [dep if head else "ROOT" for dep, head in zip(place.column(DEPREL), heads, strict=True)]
    return {
        **lemmas,
        "heads": [head - 1 if head else i for i, head in enumerate(heads)],
        "deps": deps,
    }


def _blank_rows(sentence: Sentence, context: Context) -> Iterator[str]:
    check_writable(sentence, sentence.words, "\t\n\r", "conllu", context)
    for name in LABEL_COLUMNS:
        check_writable(
            sentence, list(filter(None, sentence.column(name))), "\t\n\r", "conllu", context
        )
    ranges = {first: (stop, form) for first, stop, form in sentence.multiwords}
    for i, (word, space) in enumerate(zip(sentence.words, spaces_of(sentence), strict=True)):
        if i in ranges:
            yield f"{i + 1}-{ranges[i][0]}\t{ranges[i][1]}" + "\t_" * 8 + "\n"
        yield f"{i + 1}\t{word}" + "\t_" * 7 + ("\t_\n" if space else "\tSpaceAfter=No\n")
    yield "\n" * bool(sentence.words)


def _with_detail(misc: str, name: str, value: Any) -> str:
    key = name.capitalize() + "="
    kept = [item for item in misc.split("|") if item not in NOTHING and not item.startswith(key)]
    shown = printed(value).replace("|", "%7C").replace("=", "%3D").replace(" ", ";")
    return "|".join([*kept, key + shown])


def render(sentences: Sequence[Sentence], context: Context) -> str:
    """Write all the sentences of one parsed text, or sentences from another format."""
    if sentences and isinstance(sentences[0].origin, Place):
        rows = sentences[0].origin.rows
    else:
        rows = Rows("".join(row for s in sentences for row in _blank_rows(s, context)), context)
    cells = {}
    for name, number in LABEL_COLUMNS.items():
        values = chain.from_iterable(sentence.column(name) for sentence in sentences)
        pairs = zip(values, rows.column(number), strict=True)
        cells[number, number] = [(new or old and "_").encode() for new, old in pairs]
    if names := sentences and sentences[0].details:
        column = rows.column(MISC)
        for name in names:
            details = chain.from_iterable((s.details or {})[name] for s in sentences)
            column = [
                _with_detail(misc, name, value) for misc, value in zip(column, details, strict=True)
            ]
        cells[MISC, MISC] = list(map(str.encode, column))
    return rows.replaced(cells).decode()
