"""The formats with a sentence a line: bare tokens, and word/TAG."""

from collections.abc import Sequence

from .sentence import Context, Sentence, shortened


def parse_tokens(text: str, context: Context) -> list[Sentence]:
    return [
        Sentence(words, number)
        for number, line in context.numbered(text)
        if (words := line.split())
    ]


def parse_slash(text: str, context: Context) -> list[Sentence]:
    sentences = parse_tokens(text, context)
    for sentence in sentences:
        words, _, tags = zip(*(token.rpartition("/") for token in sentence.words), strict=True)
        if "" in words or "" in tags:
            token = next(
                t
                for t, word, tag in zip(sentence.words, words, tags, strict=True)
                if not (word and tag)
            )
            raise context.error(sentence.line, f"{shortened(token)} is not of the form word/TAG")
        sentence.words, sentence.tags = list(words), tags
    return sentences


def render_slash(sentences: Sequence[Sentence], context: Context) -> str:
    lines = []
    for sentence in sentences:
        tags = sentence.shown_tags()
        tokens = list(map("/".join, zip(sentence.words, tags, strict=True)))
        line = " ".join(tokens)
        if line.split() != tokens or "/" in "".join(tags) or "" in sentence.words:
            pairs = zip(tokens, sentence.words, tags, strict=True)
            token = next(t for t, word, tag in pairs if t.split() != [t] or "/" in tag or not word)
            cause = "a word with a space in it, or a tag with a slash"
            raise context.error(
                sentence.line, f"slash cannot hold {shortened(token)}: {cause}; write tsv instead"
            )
        if line:
            lines.append(" " * line.startswith("\ufeff") + line + "\n")
    return "".join(lines)
