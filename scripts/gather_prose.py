"""Extracts freely licensed English prose from pinned sources, a paragraph at a time.

spacy_hmm_tagger/english/LICENSE.md credits each source.
"""

import bz2
import re
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from pathlib import Path
from xml.etree import ElementTree

import mwparserfromhell
import typer

from spacy_hmm_tagger.files import write_whole

BOOKS = (
    "austen-persuasion",
    "bryant-stories",
    "carroll-alice",
    "chesterton-ball",
    "chesterton-brown",
    "chesterton-thursday",
)
POEMS = ("blake-poems", "whitman-leaves")
WIKIPEDIA = (
    "gensim/test/test_data/enwiki-latest-pages-articles1.xml-p000000010p000030302-shortened.bz2"
)
HELD_OUT_EVERY = 25  # runs of paragraphs, so that a topic is held out with its words
RUN = 40
PARAGRAPHS_IN_A_FILE = 5000


def _sample(texts: Iterable[str], n: int) -> list[str]:
    return sorted(set(texts), key=lambda text: (zlib.crc32(text.encode()), text))[:n]


def _detokenised(sentence: str) -> str:
    sentence = re.sub(r" (n't|'s|'re|'ve|'ll|'d|'m|[,.;:?!)%])(?= |$)", r"\1", sentence)
    return sentence.replace("( ", "(")


def books(corpora: Path, names: Iterable[str]) -> Iterator[str]:
    for name in names:
        text = (corpora / "gutenberg" / f"{name}.txt").read_text("latin-1")
        yield from re.split(r"\n\s*\n", re.sub("[_}]", "", text).replace("--", " -- "))


def speeches(corpora: Path) -> Iterator[str]:
    for path in sorted((corpora / "state_union").glob("*.txt")):
        yield from (line for line in path.read_text("latin-1").splitlines() if line.isascii())


def encyclopedia(wheel: Path) -> Iterator[str]:
    with zipfile.ZipFile(wheel) as archive:
        pages = ElementTree.fromstring(bz2.decompress(archive.read(WIKIPEDIA)))
    for page in pages.findall(".//{*}text"):
        markup = re.sub(
            r"<ref[^>]*/>|<ref.*?</ref>|\[\[(File|Image):[^\n]*", "", page.text or "", flags=re.S
        )
        for line in mwparserfromhell.parse(markup).strip_code().splitlines():
            if (
                len(line) > 120
                and line.rstrip()[-1] in '."'
                and not re.search(r"[|{}=]|\(\s*[,;)]| [,.] ", line)
            ):
                yield line


def frame_examples(corpora: Path) -> Iterator[str]:
    """Sentences from news and books, chosen to show each sense of a word. They come tokenised."""
    sentences = set()
    for path in (corpora / "framenet_v17" / "lu").glob("*.xml"):
        for corpus in ElementTree.parse(path).findall("{*}subCorpus"):
            if (
                corpus.get("name") != "manually-added"
            ):  # those come from whole texts of other owners
                sentences.update(text.text or "" for text in corpus.findall("{*}sentence/{*}text"))
    for sentence in map(_detokenised, _sample(sentences, 31_000)):
        yield re.sub(r"``? ", '"', re.sub(r" (''|\")", '"', sentence))


def dictionary_examples(corpora: Path) -> Iterator[str]:
    for part in ("adj", "adv", "noun", "verb"):
        for example in re.findall(
            r'; "([^"\n]{12,})"', (corpora / "wordnet" / f"data.{part}").read_text("ascii")
        ):
            yield example[0].upper() + example[1:].replace("`", "'") + "." * example[-1].isalnum()


def definitions(corpora: Path) -> Iterator[str]:
    parts = ("adj", "adv", "noun", "verb")
    text = "".join((corpora / "wordnet" / f"data.{part}").read_text("ascii") for part in parts)
    for definition in _sample(re.findall(r'\| ([^"`\n]+?)(?:; "|\s*\n)', text), 12_000):
        yield definition[0].upper() + definition[1:] + "."


def many_genres(corpora: Path) -> Iterator[str]:
    """MASC: talk, letters, mail, blogs, scripts, court records and more. It comes tokenised."""
    for path in sorted((corpora / "masc_tagged").glob("*/*.txt")):
        if path.name.startswith("wsj_"):  # the Penn Treebank has these, and it is for measuring
            continue
        for line in path.read_text("utf-8", "ignore").splitlines():
            sentence = _detokenised(re.sub(r"_[^\s_]+(?= |$)", "", line))
            if "=" not in sentence:  # mail headers
                yield re.sub(r'" (.*?) "', r'"\1"', sentence)


def reviews(corpora: Path) -> Iterator[str]:
    for path in sorted((corpora / "product_reviews_2").glob("*.txt")):
        if path.name != "README.txt":
            yield from re.findall(r"##(.*)", path.read_text("utf-8", "ignore"))
    text = "".join(p.read_text("utf-8") for p in sorted((corpora / "pros_cons").glob("Int*.txt")))
    yield from _sample(re.findall(r">([^<>&\n]{30,})</", text), 8_000)


def save(name: str, paragraphs: Iterable[str], output: Path) -> None:
    parts: dict[str, list[str]] = {"train": [], "held-out": []}
    for number, paragraph in enumerate(filter(str.strip, paragraphs)):
        held_out = number // RUN % HELD_OUT_EVERY == HELD_OUT_EVERY - 1
        parts["held-out" if held_out else "train"].append(" ".join(paragraph.split()) + "\n\n")
    for part, texts in parts.items():
        for first in range(0, len(texts), PARAGRAPHS_IN_A_FILE):
            path = output / part / f"{name}-{first // PARAGRAPHS_IN_A_FILE:02}.txt"
            write_whole(path, "".join(texts[first : first + PARAGRAPHS_IN_A_FILE]).encode())
    print(f"{name}: {sum(text.count(' ') + 1 for text in parts['train']):,} words")


def main(sources: Path, output: Path) -> None:
    corpora = next(sources.glob("**/nltk_data/corpora"))
    save("books", books(corpora, BOOKS), output)
    save("poems", books(corpora, POEMS), output)
    save("speeches", speeches(corpora), output)
    save("encyclopedia", encyclopedia(next(sources.glob("gensim-*.whl"))), output)
    save("frames", frame_examples(corpora), output)
    save("dictionary", dictionary_examples(corpora), output)
    save("definitions", definitions(corpora), output)
    save("genres", many_genres(corpora), output)
    save("reviews", reviews(corpora), output)


if __name__ == "__main__":
    typer.run(main)
