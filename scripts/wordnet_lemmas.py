"""Lemmas from WordNet, for English words with Penn tags that the treebank does not show."""

from collections.abc import Iterable, Iterator
from pathlib import Path

# For each of WordNet's parts of speech, the tag of the base form and those of inflected forms.
TAGS = {
    "noun": ("NN", ("NNS",)),
    "verb": ("VB", ("VBD", "VBN", "VBG", "VBZ")),
    "adj": ("JJ", ("JJR", "JJS")),
    "adv": ("RB", ("RBR", "RBS")),
}
_PARTS_BY_KIND = {"1": "noun", "2": "verb", "3": "adj", "4": "adv", "5": "adj"}
_PLURAL = (("s", ""), ("es", ""), ("ies", "y"))
_PAST = (("ed", "e"), ("ed", ""), ("ied", "y"))
_COMPARATIVE = (("er", "e"), ("er", ""), ("ier", "y"))
_SUPERLATIVE = (("est", "e"), ("est", ""), ("iest", "y"))
ENDINGS = {
    "NNS": (*_PLURAL, ("men", "man")),
    "VBZ": _PLURAL,
    "VBD": _PAST,
    "VBN": _PAST,
    "VBG": (("ing", "e"), ("ing", "")),
    **dict.fromkeys(("JJR", "RBR"), _COMPARATIVE),
    **dict.fromkeys(("JJS", "RBS"), _SUPERLATIVE),
}
# An irregular form has the first tag whose ending fits it.
_TAG_BY_ENDING = {
    "noun": (("", "NNS"),),
    "verb": (("ing", "VBG"), ("s", "VBZ"), ("", "VBD")),
    "adj": (("st", "JJS"), ("", "JJR")),
    "adv": (("st", "RBS"), ("", "RBR")),
}


def _rows(path: Path) -> Iterator[list[str]]:
    lines = path.read_text("ascii").splitlines()
    return (line.split() for line in lines if not line.startswith(" "))  # less the licence


class WordNet:
    def __init__(self, folder: Path) -> None:
        self._uses: dict[tuple[str, str], int] = {}  # how often a lemma was met in WordNet's corpus
        self._irregular: dict[tuple[str, str], list[str]] = {}
        self._parts = {tag: part for part, (base, rest) in TAGS.items() for tag in (base, *rest)}
        self._parts["VBP"] = "verb"
        self._first_names = {row[4].lower() for row in _rows(folder / "data.noun")}
        for part in TAGS:
            for row in _rows(folder / f"index.{part}"):
                self._uses[row[0], part] = 0
            for form, *lemmas in _rows(folder / f"{part}.exc"):
                self._irregular.setdefault((form, part), []).extend(lemmas)
        for key, _, times in _rows(folder / "cntlist.rev"):
            lemma, _, kind = key.partition("%")
            if (lemma, _PARTS_BY_KIND[kind[0]]) in self._uses:
                self._uses[lemma, _PARTS_BY_KIND[kind[0]]] += int(times)

    def _is_rather_plural(self, word: str) -> bool:
        """WordNet lists "oxen" as a noun too, but unlike "cola" it is no sense's first name."""
        return (word, "noun") in self._irregular and word not in self._first_names

    def lemma(self, word: str, tag: str) -> str | None:
        """Of a word in lower case, where WordNet has one."""
        part = self._parts.get(tag, "")
        if tag not in ENDINGS:
            is_plural = part == "noun" and self._is_rather_plural(word)
            return word if (word, part) in self._uses and not is_plural else None
        options = self._irregular.get((word, part)) or [
            word.removesuffix(cut) + put for cut, put in ENDINGS[tag] if word.endswith(cut)
        ]
        options = [lemma for lemma in options if (lemma, part) in self._uses]
        return max(options, key=lambda lemma: self._uses[lemma, part], default=None)

    def irregular_forms(self) -> Iterator[tuple[str, str]]:
        """Each with its tag; and as a base form too, since "found" and "fell" are both."""
        for form, part in self._irregular:
            if form.isalpha():
                yield form, next(tag for end, tag in _TAG_BY_ENDING[part] if form.endswith(end))
                yield form, TAGS[part][0]

    def lemmas(self, pairs: Iterable[tuple[str, str]]) -> dict[tuple[str, str], str]:
        """For the given pairs of word and tag, and for all irregular forms."""
        pairs = (
            pair for pair in pairs if pair[1] not in ("JJ", "RB")
        )  # those are their own lemmas
        found = {pair: self.lemma(*pair) for pair in sorted({*pairs, *self.irregular_forms()})}
        return {pair: lemma for pair, lemma in found.items() if lemma}
