"""A fitted HMM: its labels, its tables and its lexicon."""

import copy
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..data.labels import COLUMNS, Label
from ..data.strings import Strings
from .constraints import Constrainer
from .lexicalised import LexicalisedTables
from .lexicon import Entries, Lexicon
from .listings import NO_LISTINGS, Listings
from .parameters import NO_DICTIONARY, Parameters, TextbookParameters
from .recipe import SMOOTHING, Recipe
from .tables import Tables
from .textbook.tables import TextbookTables


@dataclass(frozen=True)
class Description:
    variant: str
    lang: str
    wanted: list[str]  # the columns that training was asked to use
    columns: list[str]  # those of them that the data filled
    sentences: float = 0.0
    tokens: float = 0.0
    unlabelled: float = 0.0
    smoothing: float = SMOOTHING


class Tagger:
    """Immutable, so one tagger serves any number of threads. Label 0 is the boundary's."""

    def __init__(self, about: Description, labels: list[Label], parameters: Parameters) -> None:
        self.about, self.labels = about, labels
        self.tables: Tables = (
            TextbookTables(parameters)
            if isinstance(parameters, TextbookParameters)
            else LexicalisedTables(parameters, labels)
        )
        values = dict(zip(COLUMNS, zip(*labels, strict=True), strict=True))
        # The columns that labels fill. They may imply one that training lacked: UPOS as the tag.
        self.label_columns = {
            name: Strings.of(values[name]) for name in COLUMNS if any(values[name])
        }
        self.label_tag_names = np.array(values["tag"], object)
        self.tags = tuple(sorted(set(values["tag"][1:])))
        self.label_tag = np.array(self.tags, object).searchsorted(self.label_tag_names)
        self.state_tag = self.label_tag[self.tables.transitions.state_label]
        self.lexicon = Lexicon({}, self.tags)

    @property
    def listings(self) -> Listings:
        if isinstance(self.tables, LexicalisedTables):
            return self.tables.kernel_tables.vocabulary.listings
        return NO_LISTINGS

    @property
    def recipe(self) -> Recipe:
        about, dictionary = self.about, getattr(self.tables, "dictionary", NO_DICTIONARY)
        forms = dictionary.forms if dictionary.weights.size else None
        return Recipe(about.variant, about.lang, tuple(about.wanted), about.smoothing, forms)

    @property
    def xpos(self) -> tuple[str, ...]:
        """The tags, unless they only stand in for the UPOS."""
        return self.tags if "tag" in self.about.columns else ()

    @cached_property
    def tag_names(self) -> Strings:
        return Strings.of(self.tags)

    @cached_property
    def constrainer(self) -> Constrainer:
        return Constrainer(self.labels, self.tables, self.lexicon)

    @cached_property
    def plain_tables(self) -> LexicalisedTables | None:
        """The tables, if one kernel can go from words to labels with them alone."""
        is_free = not self.lexicon.tag_sets
        return self.tables if is_free and isinstance(self.tables, LexicalisedTables) else None

    def with_lexicon(self, entries: Entries) -> "Tagger":
        tagger = copy.copy(self)
        tagger.lexicon = Lexicon(entries, self.tags)
        for name in ("constrainer", "plain_tables"):
            vars(tagger).pop(name, None)
        return tagger
