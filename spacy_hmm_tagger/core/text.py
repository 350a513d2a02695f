"""Words as the kernels read them: one array of code points."""

import unicodedata
from collections.abc import Sequence

import numpy as np

END = "\0"


def normalised(text: str) -> str:
    """Compose accents and straighten apostrophes, which never change what a word is."""
    return text if text.isascii() else unicodedata.normalize("NFC", text).replace("’", "'")


def normalised_word(word: str) -> str:
    return normalised(word.replace(END, "\ufffd"))


def joined(sentences: Sequence[Sequence[str]], n_words: int) -> str:
    """All the words, normalised, with END after each."""
    try:
        parts = [*map(END.join, filter(len, sentences)), ""]
    except TypeError:
        odd = [word for words in sentences for word in words if not isinstance(word, str)]
        if not odd:
            raise
        raise TypeError(f"a word must be a string, not {type(odd[0]).__name__}") from None
    text = END.join(map(normalised, parts))
    if text.count(END) != n_words:
        text = "".join(normalised_word(word) + END for words in sentences for word in words)
        if text.count(END) != n_words:
            raise ValueError("a sentence does not hold as many words as its length says")
    return text


def words_of(text: str) -> list[str]:
    return text.split(END)[:-1]


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<i4")
