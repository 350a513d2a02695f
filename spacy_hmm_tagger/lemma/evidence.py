"""Which of a corpus's lemmas say something about other text."""

from collections import defaultdict
from collections.abc import Mapping

from .counts import Sighting
from .parameters import MAX_WORD

_PLACEHOLDERS = frozenset({"<unknown>", "<UNK>", "@card@", "@ord@"})
# A lemma is a placeholder too if so many words have it, and hardly any of them starts as it does.
_PLACEHOLDER_WORDS, _PLACEHOLDER_SHARE, _ALIKE = 3, 0.1, 0.25
_HABIT = 5  # sightings, from which a slip is more than one writer's
_UNITS_AND_NAMES = frozenset({"NOUN", "NUM", "PROPN", "SYM", "X"})


def without_placeholders(seen: list[Sighting]) -> list[Sighting]:
    words: dict[str, set[str]] = defaultdict(set)
    for sighting in seen:
        words[sighting.lemma].add(sighting.word)
    many = max(_PLACEHOLDER_WORDS, _PLACEHOLDER_SHARE * len({sighting.word for sighting in seen}))

    def is_placeholder(lemma: str, own: set[str]) -> bool:
        alike = sum(word[:1].lower() == lemma[:1].lower() for word in own)
        return alike < _ALIKE * len(own) and (len(words) == 1 or len(own) > 10 * _PLACEHOLDER_WORDS)

    dropped = {
        lemma for lemma, own in words.items() if len(own) >= many and is_placeholder(lemma, own)
    }
    dropped |= _PLACEHOLDERS
    return [
        s for s in seen if s.lemma not in dropped and max(len(s.word), len(s.lemma)) <= MAX_WORD
    ]


def is_slip(sighting: Sighting) -> bool:
    """Whether the corpus marks it as a typo or an abbreviation, which its lemma spells out."""
    is_marked = "Typo=Yes" in sighting.label.morph or "Abbr=Yes" in sighting.label.morph
    return is_marked and sighting.word.lower() != sighting.lemma.lower()


def without_guesses(seen: list[Sighting]) -> list[Sighting]:
    """In other text "m" is no million, and "manger" no slip for "manager". "teh" is still "the"."""
    proper = {(s.word.lower(), s.label.pos) for s in seen if not is_slip(s)}
    kept = []
    for sighting in seen:
        word, label, lemma, times = sighting
        is_letter, is_rare = len(word) == 1 and word.lower() != word.upper(), times < _HABIT
        is_clipped = is_rare and lemma[1:] and lemma.lower().startswith(word.lower())
        is_own = is_slip(sighting) or is_clipped or lemma.lower() == word.lower()
        if is_letter and label.pos in _UNITS_AND_NAMES and is_own:
            kept += [sighting._replace(word=own, lemma=own) for own in (word, word.swapcase()[0])]
        elif not (is_rare and is_slip(sighting) and (word.lower(), label.pos) in proper):
            kept.append(sighting)
    return kept


def of_whole_tokens(seen: list[Sighting], first_words: Mapping[str, str]) -> list[Sighting]:
    """French "du", left whole, has the label of "de", and so its lemma."""
    commonest: dict[str, dict[str, Sighting]] = defaultdict(dict)  # by word and part of speech
    for sighting in sorted(seen, key=lambda sighting: sighting.times):
        commonest[sighting.word.lower()][sighting.label.pos or sighting.label.tag] = sighting
    return [
        sighting._replace(word=token)
        for token, first in first_words.items()
        for pos, sighting in commonest[first.lower()].items()
        if pos not in commonest[token.lower()] and len(token) <= MAX_WORD
    ]
