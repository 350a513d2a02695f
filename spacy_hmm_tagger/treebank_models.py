"""The model of a treebank, as in ud:fr: fetched and trained once, and then kept."""

import logging
from collections.abc import Iterator
from contextlib import suppress
from importlib.metadata import version

from .data.batch import Batch
from .errors import ModelFileError
from .files import PathLike
from .formats.base import Reading
from .formats.sources import find_sources, read_tagged
from .formats.treebanks import UD_PREFIX, cache_folder, language_of, show_licences, treebank_name
from .hmm.recipe import Recipe
from .imports import on_demand
from .model.counts import count
from .model.model import Model
from .model.opening import load_model
from .model.training import fit


def _train(name: str) -> Model:
    options = {"unit": " words", "unit_scale": True, "leave": False, "disable": None}
    with on_demand("tqdm.auto").tqdm(desc="fetching", **options) as bar:
        sources = find_sources([UD_PREFIX + name], reading=Reading(tagged=True))
        logging.getLogger(__name__).warning("hmm-tagger: learning UD_%s, this once", name)
        show_licences(sources)

        def batches() -> Iterator[Batch]:
            bar.set_description("counting")
            for batch in read_tagged(sources):
                yield batch
                bar.update(len(batch))
            bar.set_description("fitting")

        recipe = Recipe.checked("trigram", language_of(sources), None)
        return fit(count(batches(), recipe.wanted), recipe)


def treebank_model(given: PathLike) -> Model:
    """Two processes may both train it; they write the same bytes, each whole."""
    name = treebank_name(given)
    path = cache_folder() / "models" / version("spacy-hmm-tagger") / f"{name}.hmm"
    with suppress(FileNotFoundError, ModelFileError):
        return load_model(path)
    model = _train(name)
    model.save(path, force=True)
    return model
