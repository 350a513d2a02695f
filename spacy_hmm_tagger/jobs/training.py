"""What `train` does with its files, its base model and its options."""

from collections.abc import Sequence
from pathlib import Path

from ..files import is_folder
from ..formats.base import Reading, Source
from ..formats.registry import format_of
from ..formats.sources import find_sources
from ..formats.treebanks import language_of
from ..hmm.recipe import Recipe
from ..model.counts import Counts
from ..model.model import Model
from ..model.training import fit, update
from .models import open_model

BUNDLED = "english"  # as a base, unless a file has that name
_NAMED = 3


def open_base(base: str | None) -> Model | None:
    if base is None:
        return None
    return open_model(None if base == BUNDLED and not Path(base).exists() else base).model


def recipe_for(
    base: Model | None,
    sources: Sequence[Source],
    variant: str | None,
    lang: str | None,
    labels: str | None,
    smoothing: float | None,
) -> Recipe:
    """What is not given follows the base model."""
    usual = base.tagger.recipe if base else Recipe.checked("trigram", language_of(sources), None)
    recipe = Recipe.checked(
        variant or usual.variant, lang or usual.lang, labels or usual.wanted, smoothing
    )
    smoothing = usual.smoothing if smoothing is None else smoothing
    return recipe._replace(smoothing=smoothing, dictionary=usual.dictionary)


def untagged_sources(
    paths: Sequence[str], format_name: str | None, reading: Reading
) -> list[Source]:
    """--from is meant for the tagged files, so here it names only what has no known ending."""
    sources = []
    for path in paths:
        is_known = format_of(path) or is_folder(path)
        sources += find_sources([path], None if is_known else format_name, reading)
    return sources


def fit_on(sources: Sequence[Source], counts: Counts, base: Model | None, recipe: Recipe) -> Model:
    """An error names the files that were counted."""
    try:
        if base is None:
            return fit(counts, recipe)
        usual = base.tagger.recipe
        is_same = recipe[:-1] == usual[:-1] and recipe.dictionary is usual.dictionary
        return base if is_same and not sources else update(base, counts, recipe)
    except ValueError as error:
        names = [source.name for source in sources[:_NAMED]] + ["..."] * (len(sources) > _NAMED)
        raise ValueError(f"{', '.join(names) or 'the base model'}: {error}") from None
