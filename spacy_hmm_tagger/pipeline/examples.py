"""Counts the gold side of spaCy's training examples."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, groupby, islice
from operator import attrgetter

from spacy.language import Language
from spacy.tokens import Doc
from spacy.training import Example
from spacy.util import minibatch

from ..formats.spacy_docs import DocTable
from ..model.counts import Counts, count

_STREAMED_SAMPLE = 100  # what `initialize` gets under max_epochs = -1
_DOCS_AT_ONCE = 5000


def tables_of(docs: Iterable[Doc]) -> Iterator[DocTable]:
    return (DocTable(list(group)) for _, group in groupby(docs, attrgetter("vocab")))


def _is_placeholder(examples: Sequence[Example]) -> bool:
    """Whether this is the document that spaCy makes up when it is given no corpus."""
    if len(examples) != 1:
        return False
    tokens = [(token.text, token.tag or token.pos) for token in examples[0].reference]
    return tokens == [("x", 0), ("y", 0), ("z", 0)]


def count_examples(
    get_examples: Callable[[], Iterable[Example]], columns: Sequence[str], nlp: Language | None
) -> Counts | None:
    """None if there is no corpus."""
    examples = iter(get_examples())
    head = list(islice(examples, _STREAMED_SAMPLE + 1))
    if _is_placeholder(head):
        return None
    is_streamed = nlp is not None and nlp.config["training"].get("max_epochs") == -1
    if is_streamed and len(head) == _STREAMED_SAMPLE:
        raise ValueError(
            "with max_epochs = -1, spaCy shows hmm_tagger only the first 100 examples; set "
            "max_epochs = 0, or fit it with `hmm-tagger train`, "
            "name that file as `model` and freeze it"
        )
    references = (example.reference for example in chain(head, examples))
    tables = chain.from_iterable(map(tables_of, minibatch(references, _DOCS_AT_ONCE)))
    return count((table.corpus() for table in tables), columns)
