"""The settings of training."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from ..data.labels import checked_columns, checked_lang, checked_variant
from ..dictionary.forms import Forms

SMOOTHING = 0.01
_MAX_SMOOTHING = 1e9


class Recipe(NamedTuple):
    variant: str
    lang: str
    wanted: tuple[str, ...]  # the columns to learn
    smoothing: float = SMOOTHING  # what `textbook` adds to every count
    dictionary: Forms | None = None

    @classmethod
    def checked(
        cls,
        variant: str,
        lang: str,
        labels: Iterable[str] | str | None,
        smoothing: float | None = None,
    ) -> "Recipe":
        recipe = cls(checked_variant(variant), checked_lang(lang), checked_columns(labels))
        if smoothing is None:
            return recipe
        if variant != "textbook":
            raise ValueError("only the variant textbook takes a smoothing constant")
        if not 0 <= smoothing <= _MAX_SMOOTHING:
            raise ValueError(
                f"smoothing must lie between 0 and {_MAX_SMOOTHING:g}; got {smoothing}"
            )
        return recipe._replace(smoothing=float(smoothing))

    def with_dictionary(self, read: Callable[[], Forms]) -> "Recipe":
        if self.variant == "textbook":
            raise ValueError("the variant textbook takes no dictionary")
        return self._replace(dictionary=read())
