"""What every format is read into and written from."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

NOTHING = frozenset(("", "_"))


class FormatError(ValueError):
    """Bad input. The message names the file, the line and the cause."""

    @classmethod
    def at(cls, name: str, line: int, cause: str) -> "FormatError":
        return cls(f"{name}, line {line}: {cause}" if line else f"{name}: {cause}")


@dataclass(slots=True)
class Sentence:
    """Each column is None where the input lacks it, and holds "" or "_" where a word does."""

    words: list[str]
    line: int = 0
    tags: Sequence[str] | None = None
    pos: Sequence[str] | None = None
    morphs: Sequence[str] | None = None
    spaces: Sequence[bool] | None = None
    multiwords: Sequence[tuple[int, int, str]] = ()  # (first, stop, form)
    details: dict[str, Sequence[Any]] | None = None  # further columns to print, such as confidence
    origin: Any = None  # what the format needs to write back everything else that it read

    def column(self, name: str) -> Sequence[str]:
        """The column tag, pos or morph, with "" for every word if it is missing."""
        values = self.tags if name == "tag" else self.pos if name == "pos" else self.morphs
        return [""] * len(self.words) if values is None else values

    def shown_tags(self) -> Sequence[str]:
        """For formats with one column: the tag, or else the UPOS, or else "_"."""
        tags = self.column("tag")
        if self.pos is not None and NOTHING.issuperset(tags):
            tags = self.pos
        return [tag or "_" for tag in tags] if "" in tags else tags


@dataclass(frozen=True, slots=True)
class Context:
    """Where a piece of input comes from, and what is wanted of it."""

    name: str
    first_line: int = 1
    lang: str = "xx"
    tagged: bool = False  # whether tags are needed

    def error(self, line: int, cause: str) -> FormatError:
        return FormatError.at(self.name, line, cause)

    def numbered(self, text: str) -> Iterator[tuple[int, str]]:
        """The lines of a text, without their ends or a byte order mark."""
        text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\n\ufeff", "\n")
        return enumerate(text.removeprefix("\ufeff").split("\n"), self.first_line)


def shortened(value: str) -> str:
    return repr(value if len(value) <= 40 else value[:40] + "...")


def check_writable(
    sentence: Sentence, values: Sequence[str], forbidden: str, format_name: str, context: Context
) -> None:
    """Refuse a value that is blank or has a character that the format uses for itself."""
    together = "".join(values)
    if any(character in together for character in forbidden) or not all(map(str.strip, values)):
        value = next(v for v in values if not v.strip() or any(c in v for c in forbidden))
        raise context.error(
            sentence.line, f"{format_name} cannot hold {shortened(value)}; write jsonl instead"
        )


def printed(value: Any) -> str:
    """A detail, as a column shows it."""
    if isinstance(value, dict):
        return " ".join(f"{tag}:{chance:.4f}" for tag, chance in value.items())
    return ("yes" if value else "no") if isinstance(value, bool) else f"{value:.4f}"
