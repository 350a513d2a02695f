"""Words as the kernels read them: one array of code points."""

import unicodedata
from collections import deque
from collections.abc import Iterable, Sequence

import numpy as np

END = "\0"


def normalised(text: str) -> str:
    """Compose accents and straighten apostrophes, which never change what a word is."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("’", "'")


def normalised_word(word: str) -> str:
    return normalised(word.replace(END, "\ufffd"))


def joined(sentences: Sequence[Iterable[str]], n_words: int) -> str:
    """All the words, normalised, with END after each."""
    words: list[str] = []
    deque(map(words.extend, sentences), 0)
    if len(words) != n_words:
        raise ValueError("a sentence does not hold as many words as its length says")
    words.append("")
    try:
        text = END.join(words)
    except TypeError:
        word = next(word for word in words if not isinstance(word, str))
        raise TypeError(f"a word must be a string, not {word!r}") from None
    if text.count(END) != n_words:
        text = END.join(map(normalised_word, words))
    return normalised(text)


def words_of(text: str) -> list[str]:
    return text.split(END)[:-1]


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")
