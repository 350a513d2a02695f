"""Raw text with markup. It is written as `vertical`, with its markup in place and <s> added."""

import html
import html.entities
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from itertools import pairwise
from typing import NoReturn
from xml.parsers import expat

import numpy as np

from ..data.batch import DOCUMENT, PARAGRAPH, Batch, Origin, Original, Texts
from ..data.strings import Strings
from .base import Source
from .markup import ALTERNATIVES, BLOCKS, BREAKS, INLINE, SENTENCES
from .streams import CHUNK_BYTES, MAX_CHUNK_BYTES, blocks, open_binary
from .tabular.vertical import NAME, VerticalWriter
from .text import TEXT_BYTES, likely_end

_IN_ATTRIBUTES = str.maketrans({'"': "&quot;", "\n": "&#10;", "\r": "&#13;", "\t": "&#9;"})
_OPENS, _CLOSES, _ALONE = 1, -1, 0  # what a line of markup does to the depth
_MAX_DEPTH, _MAX_TAG_BYTES = 5000, 2**13
_BUILT_IN = frozenset({"amp", "lt", "gt", "quot", "apos"})
_START_TAG = re.compile(r"""[^>"']*(?:(?:"[^"]*"|'[^']*')[^>"']*)*""")
_REFERENCE = re.compile(r"&([^#;\s][^;\s]*);")


@cache
def _html_entities() -> str:
    """They stand in for an external DTD, which is not fetched."""
    return "".join(
        f'<!ENTITY {name[:-1]} "{"".join(f"&#38;#{ord(c)};" for c in text)}">'
        for name, text in html.entities.html5.items()
        if name.endswith(";") and name[:-1] not in _BUILT_IN
    )


class _Element:
    def __init__(self, name: str, parent: "_Element | None", joins_word: bool) -> None:
        self.name = name  # in lower case, without a prefix
        self.parent, self.joins_word = parent, joins_word
        self.has_text = False  # directly in it
        self.depth: int = parent.depth + 1 if parent else 1
        self.is_in_sentence: bool = name in SENTENCES or bool(parent and parent.is_in_sentence)

    @property
    def is_block(self) -> bool:
        """An element of an unknown name is inline if text stands beside it or its parent."""
        element = self
        while parent := element.parent:
            is_known = element.name in BLOCKS or element.name in INLINE or element.name in BREAKS
            if parent.has_text and (element.name == "title" or not is_known):
                return False
            if is_known:
                break
            element = parent
        return element.name in BLOCKS or not (element.name in INLINE or element.name in BREAKS)


@dataclass
class _Markup:
    line: str
    step: int
    element: _Element | None  # None for a comment or an instruction
    offset: int = 0  # in the bytes of the batch's text

    def spacing(self) -> str:
        """What stands for it in the text."""
        if self.element is None or self.element.joins_word:
            return ""
        if self.element.is_block:
            return "\n\n"
        parent = self.element.parent
        return " " if self.element.name in BREAKS or parent and parent.name in ALTERNATIVES else ""


def _is_decoded(source: Source) -> bool:
    """Whether --encoding says what the file's declaration otherwise would."""
    return source.reading.encoding != "utf-8"


def _blocks(source: Source) -> Iterator[bytes]:
    if _is_decoded(source):
        yield from (block.data for block in blocks(source, CHUNK_BYTES // TEXT_BYTES))
    else:
        with open_binary(source) as stream:
            yield from iter(partial(stream.read, TEXT_BYTES), b"")


class _Collector:
    """Gathers the parser's events, and hands them on at the end of a block or a sentence."""

    def __init__(self, source: Source) -> None:
        self._source = source
        self._events: list[str | _Markup] = []
        self._size = 0
        self._open: _Element | None = None
        self.ready: list[list[str | _Markup]] = []
        self._entities, self._has_dtd = dict.fromkeys(_BUILT_IN, ""), False
        self.parser = parser = expat.ParserCreate("utf-8" if _is_decoded(source) else None)
        parser.SetParamEntityParsing(expat.XML_PARAM_ENTITY_PARSING_ALWAYS)
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self._start, self._end
        parser.CharacterDataHandler = self._text
        parser.CommentHandler = lambda text: self._add_note(f"<!--{text}-->")
        parser.ProcessingInstructionHandler = lambda name, text: self._add_note(
            f"<?{name} {text}?>"
        )
        parser.SkippedEntityHandler = self._unknown_entity
        parser.EntityDeclHandler = lambda name, _, text, *__: self._entities.setdefault(name, text)
        parser.ExternalEntityRefHandler = self._external_entity

    def _refuse(self, cause: str) -> NoReturn:
        raise self._source.error(self.parser.CurrentLineNumber, cause)

    def _external_entity(self, context: str | None, *_: object) -> int:
        if context is not None:
            self._refuse("external entities are not read")
        dtd = self.parser.ExternalEntityParserCreate(None, "utf-8")
        declared, self._has_dtd = self._has_dtd, True
        return dtd.Parse("" if declared else _html_entities(), True)

    def _unknown_entity(self, name: str, is_parameter: bool = False) -> None:
        if not is_parameter:
            self._refuse(f"&{name}; is not defined")

    def _check_attributes(self) -> None:
        """Under an external DTD, expat drops an unknown entity from an attribute in silence."""
        written = self.parser.GetInputContext() or b""
        if b"&" not in written:
            return
        encoding = {b"<\0": "utf-16-le", b"\0<": "utf-16-be"}.get(written[:2], "utf-8")
        tag = _START_TAG.match(written[:_MAX_TAG_BYTES].decode(encoding, "replace"))
        names = _REFERENCE.findall(tag[0] if tag else "")
        for name in names:  # expat has refused any entity that refers to itself
            if name not in self._entities:
                self._unknown_entity(name)
            names += set(_REFERENCE.findall(self._entities[name] or "")) - set(names)

    def _add(self, event: str | _Markup, size: int) -> None:
        self._events.append(event)
        self._size += size
        if self._size > MAX_CHUNK_BYTES:
            self._refuse(f"no paragraph ends within {MAX_CHUNK_BYTES:,} bytes")

    def _add_note(self, line: str) -> None:
        self._add(_Markup(" ".join(line.split()), _ALONE, None), len(line))

    def _start(self, name: str, attributes: dict[str, str]) -> None:
        joins_word = attributes.get("break") == "no"
        self._open = _Element(name.rpartition(":")[2].lower(), self._open, joins_word)
        if self._open.depth > _MAX_DEPTH:
            self._refuse(f"elements may nest {_MAX_DEPTH:,} deep at most")
        if attributes and self._has_dtd:
            self._check_attributes()
        pairs = "".join(
            f' {key}="{html.escape(value, quote=False).translate(_IN_ATTRIBUTES)}"'
            for key, value in attributes.items()
        )
        self._add(_Markup(f"<{name}{pairs}>", _OPENS, self._open), len(name) + len(pairs))

    def _end(self, name: str) -> None:
        element, last = self._open, self._events[-1] if self._events else None
        assert element is not None
        if isinstance(last, _Markup) and last.element is element and last.step == _OPENS:
            last.line, last.step = last.line[:-1] + "/>", _ALONE
        else:
            self._add(_Markup(f"</{name}>", _CLOSES, element), len(name))
        self._open = element.parent
        if (
            self._size >= TEXT_BYTES
            and element.is_block
            and not (self._open and self._open.is_in_sentence)
        ):
            self.flush()

    def _text(self, text: str) -> None:
        if self._open and not text.isspace():
            self._open.has_text = True
        if self._size >= TEXT_BYTES and self._open and not self._open.is_in_sentence:
            data = text.encode()
            if end := likely_end(data, self._size):  # a block may be a whole book
                self._add(data[:end].decode(), end)
                self.flush()
                text = data[end:].decode()
        self._add(text, len(text))

    def flush(self) -> None:
        self.ready.append(self._events)
        self._events, self._size = [], 0


def _nesting(
    before: Sequence[_Markup], inside: Sequence[_Markup], after: Sequence[_Markup]
) -> tuple[int, int] | None:
    """How many lines before and after a sentence its <s> takes in to nest; None if it cannot."""
    depths = np.cumsum([0, *(markup.step for markup in inside)])
    needs = (-int(depths.min()), int(depths[-1] - depths.min()))
    taken = []
    for need, lines, step in zip(needs, (before[::-1], after), (_OPENS, _CLOSES), strict=True):
        totals = [0, *np.cumsum([markup.step * step for markup in lines]).tolist()]
        if need not in totals or min(totals[: totals.index(need) + 1]) < 0:
            return None
        taken.append(totals.index(need))
    return taken[0], taken[1]


def _markup_by_word(markups: Sequence[_Markup], batch: Batch) -> dict[int, list[_Markup]]:
    """What stands before each word. Inside a word, an opening tag moves forward, others back."""
    assert batch.places is not None
    offsets = [markup.offset for markup in markups]
    following = batch.places.starts.searchsorted(offsets).tolist()
    unfinished = batch.places.ends.searchsorted(offsets, "right").tolist()
    by_word, least = defaultdict(list), 0
    for markup, before, inside in zip(markups, following, unfinished, strict=True):
        least = max(least, inside if markup.step == _OPENS else before)  # the order stays
        by_word[least].append(markup)
    return by_word


def _write(markups: Sequence[_Markup], batch: Batch, columns: Sequence[str] | None) -> bytes:
    lines, by_word = VerticalWriter(columns).word_lines(batch), _markup_by_word(markups, batch)
    marked = np.array(sorted(by_word), np.int64)
    bounds, cursor, depth = marked.searchsorted(batch.sentence_starts).tolist(), 0, 0
    for sentence, (first, stop) in enumerate(pairwise(batch.sentence_starts.tolist())):
        while (
            cursor < len(markups)
            and batch.places
            and markups[cursor].offset <= batch.places.starts[first]
        ):
            own = markups[cursor]
            depth += own.step * bool(own.element and own.element.name in SENTENCES)
            cursor += 1
        places = marked[bounds[sentence] : bounds[sentence + 1]].tolist()
        inside = [markup for word in places if word > first for markup in by_word[word]]
        nesting = _nesting(by_word[first], inside, by_word[stop]) if inside else (0, 0)
        if nesting and depth == 0:  # the text's own sentences get no others
            by_word[first].insert(len(by_word[first]) - nesting[0], _Markup("<s>", _OPENS, None))
            by_word[stop].insert(nesting[1], _Markup("</s>", _CLOSES, None))
    edges, parts, done = np.append(0, lines.ends).tolist(), [], 0
    for word in sorted(by_word):
        parts += [lines.data[done : edges[word]], *(f"{m.line}\n".encode() for m in by_word[word])]
        done = edges[word]
    return b"".join([*parts, lines.data[done:]])


def _close_up_joined_words(events: list[str | _Markup]) -> None:
    """The line break around <lb break="no"/> is no space."""
    for place, event in enumerate(events):
        if isinstance(event, _Markup) and event.element and event.element.joins_word:
            for neighbour, strip in ((place - 1, str.rstrip), (place + 1, str.lstrip)):
                if 0 <= neighbour < len(events) and isinstance(text := events[neighbour], str):
                    events[neighbour] = strip(text)


def _text_of(events: list[str | _Markup], continues: bool) -> Texts:
    _close_up_joined_words(events)
    parts, size, markups = [], 0, []
    for event in events:
        if not isinstance(event, str):
            event.offset = size
            markups.append(event)
        parts.append((event if isinstance(event, str) else event.spacing()).encode())
        size += len(parts[-1])
    origin = Origin(original=Original(NAME, partial(_write, markups)))
    opening = PARAGRAPH if continues else DOCUMENT
    return Texts(Strings.of_bytes([b"".join(parts)]), origin, opening, continues)


def _event_lists(source: Source) -> Iterator[list[str | _Markup]]:
    collector, is_empty = _Collector(source), True
    parser = collector.parser
    try:
        for block in filter(None, _blocks(source)):
            parser.Parse(block)
            is_empty = False
            yield from collector.ready
            collector.ready.clear()
        parser.Parse(b"", not is_empty)
    except expat.ExpatError as error:
        cause = str(error).partition(": line")[0]
        raise source.error(parser.ErrorLineNumber, f"not well-formed XML: {cause}") from None
    except (LookupError, ValueError) as error:
        if parser.ErrorCode != expat.errors.codes[expat.errors.XML_ERROR_UNKNOWN_ENCODING]:
            raise
        cause = f"its declared encoding cannot be read as it is ({error}); name it with --encoding"
        raise source.error(1, cause) from None
    collector.flush()
    yield from collector.ready


def read(source: Source) -> Iterator[Texts]:
    for number, events in enumerate(_event_lists(source)):
        # Markup shows where lines end, so a line break is a space, unless the user says otherwise.
        line_breaks = "sentence" if source.reading.line_breaks == "sentence" else "space"
        yield replace(_text_of(events, continues=number > 0), line_breaks=line_breaks)
