"""What the model predicts for a word, and the settings that users name."""

import re
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

COLUMNS = ("tag", "pos", "morph")  # of a label
ALL_COLUMNS = (*COLUMNS, "lemma")
DETAILS = ("confidence", "alternatives", "unseen")  # what else can be told of a word
EXTRAS = (*DETAILS, "noun_chunk")
LINE_BREAKS = ("auto", "space", "sentence")
VARIANTS = ("textbook", "bigram", "trigram")
UPOS = frozenset(
    "ADJ ADP ADV AUX CCONJ CONJ DET EOL INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SPACE SYM VERB X".split()  # noqa: E501
)
BARE = "?"  # the `pos` of a token that came as (word, tag)
MAX_LABELS = 8_000


class Label(NamedTuple):
    tag: str = ""
    pos: str = ""
    morph: str = ""


def checked_columns(columns: Iterable[str] | str | None) -> tuple[str, ...]:
    """The columns that a user asked for, in their usual order. All of them for None."""
    if columns is None:
        return ALL_COLUMNS
    names = {name.strip() for name in (columns.split(",") if isinstance(columns, str) else columns)}
    if not names <= set(ALL_COLUMNS) or not names & {"tag", "pos"}:
        raise ValueError(
            f"labels must name tag, pos or both, and may add morph and lemma; got {columns!r}"
        )
    return tuple(name for name in ALL_COLUMNS if name in names)


def checked_variant(variant: str) -> str:
    if variant not in VARIANTS:
        raise ValueError(f"variant must be one of {', '.join(VARIANTS)}; got {variant!r}")
    return variant


def checked_line_breaks(value: str) -> str:
    if value not in LINE_BREAKS:
        raise ValueError(f"line_breaks must be one of {', '.join(LINE_BREAKS)}; got {value!r}")
    return value


def checked_lang(lang: str) -> str:
    if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_-]*", lang):
        raise ValueError(f"lang must be a language code such as 'en' or 'xx'; got {lang!r}")
    return lang


def cleaned(value: str | None) -> str:
    value = (value or "").strip()
    return "" if value == "_" else value


def are_upos(tags: Iterable[str], xpos: Collection[str] = ()) -> bool:
    """Whether tags that came in a column with no name are UPOS values.

    Some values, such as SYM, are in other tagsets too. Those in `xpos` prove nothing.
    """
    values = set(tags) - {""}
    return values <= UPOS and any(value not in xpos for value in values)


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
