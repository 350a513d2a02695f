"""Works out which column holds what: from --from-columns, from a header, or from the cells."""

import re
from collections.abc import Callable, Sequence

import numpy as np

from ...data.labels import are_upos, cleaned
from ...data.strings import Strings
from ...errors import FormatError
from ...orthography.characters import ALPHABETIC, properties_of
from ...orthography.spaces import stripped
from ..base import Source

Layout = dict[str, int]  # the number of each column that is read
Sample = Callable[[int], Strings]  # some cells of a column

READ = ("word", "lemma", "tag", "pos", "morph", "sentence", "doc")
WRITTEN = (*READ, "start", "end", "noun_chunk")
SKIPPED = "_"
_ALIASES = {"form": "word", "token": "word", "xpos": "tag", "upos": "pos", "feats": "morph"}
_ID = "(id|no|number|num|idx|index|#)"
_HEADINGS = {
    "word": r"words?|tokens?|form|wordform",
    "lemma": r"lemmas?",
    "morph": r"morphs?|feats|features",
    "sentence": rf"sent(ence)?{_ID}?",
    "paragraph": rf"par(a|agraph){_ID}?|par{_ID}",
    "doc": rf"(doc|document|file|filename){_ID}?|(text|article|chapter){_ID}",
}
_ID_HEADING = re.compile(r"(?i:(\w+[_ .-])?id|docid|idx|url|label)|[a-z]+I[dD]")
_TAG_HEADINGS = ("xpos", "tag", "tags", "postag", "pos", "upos", "label")  # the likeliest first
_PROSE = re.compile(r"[a-z] [a-z]+\b.*[.!?]")
_CHUNK_TAG = re.compile(r"O|[BIESLU]-.+")
_RELATIONS = frozenset({"nsubj", "obj", "dobj", "root", "ROOT", "amod", "nmod", "SBJ", "NMOD"})
_ALIKE = 0.25  # if so many of the cells are their words, a column holds lemmas
SAMPLE_ROWS = 500  # the first, by which columns are told apart
_FEW = 50
_LONGEST_WORD = 40  # bytes, as a rule
ADVICE = "name the columns with --from-columns, as in word,lemma,tag"


def checked_names(names: str | None, option: str, allowed: Sequence[str]) -> tuple[str, ...] | None:
    """The value of --from-columns or --to-columns."""
    if names is None:
        return None
    listed = [_ALIASES.get(name, name) for name in names.lower().replace(" ", "").split(",")]
    named = [name for name in listed if name != SKIPPED]
    needs_word = SKIPPED in allowed  # as what is read does
    is_known = set(listed) <= set(allowed) and len(set(named)) == len(named)
    if not is_known or needs_word and "word" not in named:
        others = ", ".join(name for name in allowed if name != "word" or not needs_word)
        takes = "word, and " * needs_word
        raise FormatError(f"{option} takes {takes}at most once each of {others}; got {names!r}")
    return tuple(listed)


def layout_of(names: Sequence[str]) -> Layout:
    return {name: number for number, name in enumerate(names) if name != SKIPPED}


def _plain(heading: str) -> str:
    return re.sub(r'[\s_."\ufeff-]', "", heading.lower())


def meaning_of(heading: str) -> str | None:
    """What a heading names; "tag" for any kind of tag."""
    plain = _plain(heading)
    known = (name for name, pattern in _HEADINGS.items() if re.fullmatch(pattern, plain))
    return "tag" if plain in _TAG_HEADINGS else next(known, None)


def is_header(cells: Sequence[str]) -> bool:
    """Whether a row names the word and one more column."""
    meanings = set(map(meaning_of, cells)) - {None}
    return "word" in meanings and len(meanings) > 1


def names_an_id(heading: str) -> bool:
    return bool(_ID_HEADING.fullmatch(heading.strip()))


def has_rival_tags(header: Sequence[str]) -> bool:
    """Whether the cells must show which column is which."""
    return list(map(meaning_of, header)).count("tag") > 1


def holds_texts(cells: Strings) -> bool:
    cells = stripped(cells)
    is_text = cells.contains(b" ") | (cells.sizes > _LONGEST_WORD)
    return bool(2 * np.count_nonzero(is_text) > np.count_nonzero(cells.sizes))


def _tag_columns(header: Sequence[str], sample: Sample, source: Source, line: int) -> Layout:
    """Entities, chunks and positions may stand under such headings too."""
    headings = list(map(_plain, header))
    numbers = [headings.index(name) for name in _TAG_HEADINGS if name in headings]
    values = {n: set(map(cleaned, sample(n).distinct())) - {""} for n in numbers}
    for is_other in (_CHUNK_TAG.fullmatch, str.isdigit):
        numbers = [
            n for n in numbers if not values[n] or not all(map(is_other, values[n]))
        ] or numbers
    numbers = [n for n in numbers if values[n]] or numbers
    numbers = [n for n in numbers if headings[n] != "label"] or numbers
    if len(numbers) < 2:
        return dict(zip(["tag"], numbers, strict=False))
    upos = [n for n in numbers if headings[n] == "upos" or are_upos(map(str.upper, values[n]))]
    tags = [n for n in numbers if n not in upos[-1:]]
    if len(tags) > 1 and source.reading.tagged:
        rivals = " and ".join(repr(header[n]) for n in tags)
        raise source.error(line, f"the tags could be in {rivals}; {ADVICE}")
    return {"tag": tags[0], "pos": upos[-1]} if upos else {"tag": tags[0]}


def layout_by_header(header: Sequence[str], sample: Sample, source: Source, line: int) -> Layout:
    layout: Layout = {}
    for number, heading in enumerate(header):
        if (meaning := meaning_of(heading)) and meaning != "tag":
            layout.setdefault(meaning, number)
    layout |= _tag_columns(header, sample, source, line)
    if source.reading.tagged and "tag" not in layout:
        raise source.error(line, f"this header names no column of tags; {ADVICE}")
    return layout


def holds_lemmas(words: Strings, cells: Strings) -> bool:
    rows = np.flatnonzero((properties_of(words) & ALPHABETIC > 0) & cells.filled())
    pairs = zip(words.take(rows).tolist(), cells.take(rows).tolist(), strict=True)
    return sum(cell in (word, word.lower()) for word, cell in pairs) > _ALIKE * len(rows)


def _holds_syntax(cells: Strings) -> bool:
    """Whether a column has numbers, chunks, entities or dependency relations."""
    values = set(map(cleaned, cells.distinct())) - {""}
    is_other = all(map(str.isdigit, values)) or all(map(_CHUNK_TAG.fullmatch, values))
    return bool(values) and is_other or len(values & _RELATIONS) > 1


def layout_to_fill(sample: Sample) -> Layout:
    """Which of the two columns after the word new tags and lemmas may replace."""
    words, second, third = map(sample, range(3))
    if holds_lemmas(words, second) and not holds_lemmas(words, third):
        return layout_of(("word", "lemma", SKIPPED if _holds_syntax(third) else "tag"))
    is_evident = np.count_nonzero(third.filled()) > _FEW and not holds_lemmas(words, third)
    tag = SKIPPED if _holds_syntax(second) else "tag"
    return layout_of(("word", tag, SKIPPED if is_evident or _holds_syntax(third) else "lemma"))


def layout_by_cells(sample: Sample, source: Source, line: int) -> Layout:
    """The word comes first, then its tag, and then perhaps its lemma."""
    words, second, third = map(sample, range(3))
    if (
        source.reading.tagged
        and holds_lemmas(words, second)
        and (third.filled().any() or len(words) > _FEW)
    ):
        raise source.error(line, f"the tags in the second column are nearly the words; {ADVICE}")
    are_ids = 2 * words.test(re.compile(r"\d").search).sum() >= len(words) == len(words.distinct())
    is_prose = len(second.distinct()) == len(second) > 1 and second.test(_PROSE.search).any()
    if holds_texts(second) and (are_ids or is_prose) or are_ids and holds_texts(third):
        cause = "the rows seem to be texts; put a header such as id<TAB>text above them"
        raise source.error(line, f"{cause}, pass --text-column, or {ADVICE}")
    if third.filled().any() and len(words) > 1 and words.test(str.isdigit).all():
        raise source.error(line, f"the words in the first column are all numbers; {ADVICE}")
    return layout_of(("word", "tag", "lemma") if holds_lemmas(words, third) else ("word", "tag"))
