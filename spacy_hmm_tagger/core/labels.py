"""What the model predicts for a word, and the classes that transitions back off to."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

COLUMNS = ("tag", "pos", "morph")
DETAILS = ("confidence", "alternatives", "unseen")  # what else can be told of a word
VARIANTS = ("textbook", "bigram", "trigram")
UPOS = frozenset(
    [
        "ADJ",
        "ADP",
        "ADV",
        "AUX",
        "CCONJ",
        "CONJ",
        "DET",
        "EOL",
        "INTJ",
        "NOUN",
        "NUM",
        "PART",
        "PRON",
        "PROPN",
        "PUNCT",
        "SCONJ",
        "SPACE",
        "SYM",
        "VERB",
        "X",
    ]
)
BARE = "?"  # the `pos` of a token that came as (word, tag)
MAX_LABELS = 8_000
MIN_CLASS_COUNT = 100
MIN_TOKENS_PER_TAG = 1000


class Label(NamedTuple):
    tag: str = ""
    pos: str = ""
    morph: str = ""


def checked_columns(columns: Iterable[str] | str | None) -> tuple[str, ...]:
    """The columns that a user asked for, in their usual order. All of them for None."""
    if columns is None:
        return COLUMNS
    names = {name.strip() for name in (columns.split(",") if isinstance(columns, str) else columns)}
    if not names <= set(COLUMNS) or not names & {"tag", "pos"}:
        raise ValueError(f"labels must name tag, pos or both, and may add morph; got {columns!r}")
    return tuple(name for name in COLUMNS if name in names)


def checked_variant(variant: str) -> str:
    if variant not in VARIANTS:
        raise ValueError(f"variant must be one of {', '.join(VARIANTS)}; got {variant!r}")
    return variant


def checked_lang(lang: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", lang):
        raise ValueError(f"lang must be a language code such as 'en' or 'xx'; got {lang!r}")
    return lang


def cleaned(value: str | None) -> str:
    value = (value or "").strip()
    return "" if value == "_" else value


def sorted_features(morph: str) -> str:
    """Features in the order of CoNLL-U, which ignores case; spaCy's order does not."""
    return "|".join(sorted(cleaned(morph).split("|"), key=str.lower))


def checked_label(
    tag: str | None, pos: str | None, morph: str | None, columns: Sequence[str] = COLUMNS
) -> Label:
    """A token's label in canonical form. Raises ValueError for what spaCy could not hold."""
    pos = cleaned(pos).upper()
    if pos and pos not in UPOS:
        if "pos" in columns:
            raise ValueError(
                f"{pos!r} is not a UPOS value; correct it, or leave that column out (--labels tag)"
            )
        pos = ""
    morph = sorted_features(morph or "") if "morph" in columns else ""
    for feature in morph.split("|") if morph else ():
        if feature.count("=") != 1 or not all(feature.split("=")):
            raise ValueError(
                f"{feature!r} is not a feature of the form Name=Value; "
                "correct it, or leave that column out (--labels tag,pos)"
            )
    return Label(cleaned(tag) if "tag" in columns else "", pos, morph)


def assign_classes(labels: Sequence[Label], counts: np.ndarray, limit: int) -> np.ndarray:
    """Number the classes of the labels from 1 to at most `limit`.

    Few tags with no UPOS are each a class. Otherwise the classes are the UPOS values, or the
    tags' first letters; where data is plentiful, the commonest tags leave them for their own.
    """
    tag_counts: dict[tuple[str, str], float] = defaultdict(float)
    for label, count in zip(labels, counts.tolist(), strict=True):
        tag_counts[label.tag, label.pos] += count
    has_pos = any(label.pos for label in labels)
    groups: dict[tuple[str, str], object] = {pair: pair[1] or pair[0][0] for pair in tag_counts}
    plentiful = counts.sum() >= MIN_TOKENS_PER_TAG * len(tag_counts)
    sizes: dict[object, int] = defaultdict(int)
    for group in groups.values():
        sizes[group] += 1
    for pair in sorted(tag_counts, key=lambda pair: -tag_counts[pair]):
        if len(sizes) >= limit or has_pos and (not plentiful or tag_counts[pair] < MIN_CLASS_COUNT):
            break
        if sizes[groups[pair]] > 1:
            sizes[groups[pair]] -= 1
            groups[pair], sizes[pair] = pair, 1
    numbers = {group: min(n, limit) for n, group in enumerate(dict.fromkeys(groups.values()), 1)}
    return np.array([numbers[groups[label.tag, label.pos]] for label in labels])
