"""Corpora and small tools that tests share."""

import itertools
import os
import random
import subprocess
import sys
from pathlib import Path

from spacy_hmm_tagger.data.batch import Batch
from spacy_hmm_tagger.formats.base import Reading
from spacy_hmm_tagger.formats.sources import find_sources
from spacy_hmm_tagger.hmm.decoding import Search, decoding_of

ROOT = Path(__file__).parent.parent
SAMPLE = ROOT / "assets" / "sample"
VARIANTS = ["textbook", "bigram", "trigram"]

WORKED_EXAMPLE = {
    "start": {"DT": 0.45},
    "transitions": {"DT": {"JJ": 0.3}, "JJ": {"NN": 0.2}},
    "emissions": {"DT": {"the": 0.3}, "JJ": {"light": 0.002}, "NN": {"book": 0.003}},
}

_TOY_WORDS = {
    ("D", "DET", ""): ["the", "a"],
    ("N", "NOUN", "Number=Sing"): ["book", "light", "dog", "walk", "Anna"],
    ("N", "NOUN", "Number=Plur"): ["books", "dogs", "walks", "sheep"],
    ("V", "VERB", ""): ["book", "walk", "walks", "sees", "light"],
    (".", "PUNCT", ""): ["."],
}
NOTICE = b"hmm-tagger: compiling for this machine, once ...\n"


def toy_corpus(n=60, seed=0):
    """Ambiguous sentences under five labels and four tags: few enough to enumerate."""
    rng = random.Random(seed)
    det, singular, plural, verb, stop = _TOY_WORDS
    sentences = []
    for _ in range(n):
        labels = [det] * rng.randint(0, 1) + [rng.choice([singular, plural]), verb]
        labels += [det, singular] * rng.randint(0, 1) + [stop] * rng.randint(0, 1)
        sentences.append([(rng.choice(_TOY_WORDS[label]), *label) for label in labels])
    return sentences


def pairs(sentences):
    return [[token[:2] for token in sentence] for sentence in sentences]


def words_of(sentences):
    return [[token[0] for token in sentence] for sentence in sentences]


def batches(path, format=None, **reading):
    sources = find_sources([path], format, Reading(**reading))
    return [batch for source in sources for batch in source.inputs()]


def read(path, *columns, **options):
    """Each sentence's tokens, as tuples of the word and the named columns."""
    return [
        sentence
        for batch in batches(path, **options)
        for sentence in batch.by_sentence(
            list(
                zip(batch.words.tolist(), *(batch.column(c).tolist() for c in columns), strict=True)
            )
        )
        if sentence
    ]


def read_tagged(path):
    return read(path, "tag", "pos", "morph", tagged=True)


def decoding(hmm, words, exact=False):
    return decoding_of(hmm.model.tagger, Batch.of_sentence(words), Search.of(exact))


def write(name, content):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(content.encode() if isinstance(content, str) else content)
    return name


def accuracy(hmm, sentences, change=str, column=1):
    chosen = hmm.tag_many([[change(token[0]) for token in sentence] for sentence in sentences])
    gold = [token[column] for sentence in sentences for token in sentence]
    return (
        100 * sum(a == b for a, b in zip(itertools.chain(*chosen), gold, strict=True)) / len(gold)
    )


def python(*arguments, stdin=b"", check=True, env=None, hides_notice=True, **options):
    """Whether a process must compile depends on the tests before it, so its notice is left out."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    result = subprocess.run(
        [sys.executable, *map(str, arguments)],
        input=data,
        capture_output=True,
        env={**os.environ, **(env or {})},
        timeout=300,
        **options,
    )
    result.stderr = result.stderr.replace(NOTICE, b"") if hides_notice else result.stderr
    assert not check or result.returncode == 0, (result.stdout + result.stderr).decode()
    return result


def command(*arguments, **options):
    """Run hmm-tagger in a process of its own."""
    return python("-m", "spacy_hmm_tagger", *arguments, **options)


def conllu(*sentences):
    """CoNLL-U from sentences such as "The/DET/DT dog/NOUN/NN"."""
    text = ""
    for sentence in sentences:
        for number, token in enumerate(sentence.split(), 1):
            word, pos, tag = token.split("/")
            text += f"{number}\t{word}\t_\t{pos}\t{tag}\t_\t_\t_\t_\t_\n"
        text += "\n"
    return text


def split(hmm, text):
    """The words of each sentence of a text."""
    table = hmm.annotate(text)
    rows = itertools.groupby(zip(table["sentence"], table["word"], strict=True), lambda row: row[0])
    return [[word for _, word in sentence] for _, sentence in rows]
