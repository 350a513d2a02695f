"""A word a line, then a tab and its tag, as HunPos and TreeTagger have it."""

import re
from collections.abc import Iterable, Sequence

from .sentence import Context, Sentence, check_writable, printed, shortened

WORD_NAMES = ("word", "words", "token", "tokens", "form")
TAG_NAMES = ("tag", "tags", "pos", "upos", "xpos", "label", "pos_tag", "postag")

# The structure of a .vrt file: a closing tag, a tag with attributes, or one of the usual names.
_MARKUP = re.compile(r"<(/[\w.:-]+|(s|p|g|text|doc|corpus)/?|[\w.:?-]+\s+[\w.:-]+=.*|!--.*)>")
_ENDS_SENTENCE = re.compile(r"</?(s|p|text|doc)\b")
_QUOTED = re.compile(r'"((?:[^"]|"")+)"')


def unquoted(word: str, tag: str) -> tuple[str, str]:
    """Undo a spreadsheet's quoting. It quotes every cell, or those with a quote or a comma."""
    matches = [_QUOTED.fullmatch(field) for field in (word, tag)]
    word, tag = (
        match[1].replace('""', '"')
        if match and (all(matches) or re.search('[",;]', match[1]))
        else field
        for match, field in zip(matches, (word, tag), strict=True)
    )
    return word, tag


def is_header(word: str, tag: str) -> bool:
    return word.lower() in WORD_NAMES and tag.lower() in TAG_NAMES


def has_more(text: str) -> bool:
    """Whether a text has markup or further columns, which reading passes over."""
    return re.search(r"\t.*\t *[^\s]|^<[^\t\n]*>\s*$", text, re.MULTILINE) is not None


def _refuse_other_header(line: str, number: int, context: Context) -> None:
    names = {name.strip('" ').lower() for name in line.split("\t")}
    if not names.isdisjoint(WORD_NAMES) and not names.isdisjoint(TAG_NAMES):
        cause = "by this header, the first two columns are not the word and its tag"
        raise context.error(
            number, f"{cause}; move them, or use --from csv if one names the sentence"
        )


def parse(text: str, context: Context) -> list[Sentence]:
    sentences = []
    words: list[str] = []
    tags: list[str] = []
    at_top = context.first_line == 1
    start = 0
    for number, line in context.numbered(text + "\n"):
        word, tab, rest = line.partition("\t")
        word, tag = word.strip(), rest.partition("\t")[0].strip()
        if word and (tag or word[0] != "<" or not _MARKUP.fullmatch(word)):
            if '"' in line:
                word, tag = unquoted(word, tag)
            if at_top:
                at_top = False
                if is_header(word, tag):
                    continue
                _refuse_other_header(line, number, context)
            if context.tagged and not tag and (not tab or rest.strip()):
                cause = "two tabs" if tab else "no tab"
                raise context.error(
                    number, f"{shortened(line)} has {cause} between a word and its tag"
                )
            start = start if words else number
            words.append(word)
            tags.append(tag)
        elif not word and rest.strip():
            raise context.error(number, "the word before the tab is missing")
        elif words and (not word or _ENDS_SENTENCE.match(word)):
            sentences.append(Sentence(words, start, tags))
            words, tags = [], []
    return sentences


def _quoted(word: str, tag: str) -> tuple[str, str]:
    if word[0] != "\ufeff" and ('"' not in (word[0], tag[0]) or unquoted(word, tag) == (word, tag)):
        return word, tag
    word, tag = ('"' + field.replace('"', '""') + '"' for field in (word, tag))
    return word, tag


def _check_spaces(sentence: Sentence, values: list[str], context: Context) -> None:
    check_writable(sentence, values, "\t\n\r", "tsv", context)
    if padded := [value for value in values if value != value.strip()]:
        cause = f"tsv cannot hold the spaces around {shortened(padded[0])}; write jsonl instead"
        raise context.error(sentence.line, cause)


def render(sentences: Sequence[Sentence], context: Context) -> str:
    pieces = []
    for sentence in sentences:
        if sentence.words:
            words, tags = sentence.words, sentence.shown_tags()
            together = "".join(words) + "".join(tags)
            if together.split() != [together] or not all(words):
                _check_spaces(sentence, [*words, *tags], context)
            rows: Iterable[tuple[str, ...]] = zip(words, tags, strict=True)
            if '"' in together or "\ufeff" in together:
                rows = map(_quoted, words, tags)
            if sentence.details:
                details = (map(printed, values) for values in sentence.details.values())
                rows = zip(map("\t".join, rows), *details, strict=True)
            pieces.append("\n".join(map("\t".join, rows)) + "\n\n")
    return "".join(pieces)
