"""The extension `words`: what a token such as French "du" stands for."""

from spacy.tokens import Doc

from ..data.batch import Texts
from ..data.labels import COLUMNS
from ..data.numbering import table_columns
from ..data.strings import Strings
from ..model.annotator import Annotator
from ..model.model import Model


def set_words(doc: Doc, model: Model, line_breaks: str) -> None:
    """Each word is (word, lemma, tag, pos, morph). Any other token is its own one word."""
    batch = Annotator(model)(Texts(Strings.of([doc.text]), line_breaks=line_breaks))
    table = table_columns(batch)
    rows = list(
        zip(
            batch.words.tolist(),
            *(batch.column(n).tolist() for n in ("lemma", *COLUMNS)),
            strict=True,
        )
    )
    starts, ends = table["start"].tolist(), table["end"].tolist()
    firsts, stops, _ = batch.multiwords
    expansions = {(starts[a], ends[b - 1]): rows[a:b] for a, b in zip(firsts, stops, strict=True)}
    for token in doc:
        own = [(token.text, token.lemma_, token.tag_, token.pos_, str(token.morph))]
        words = expansions.get((token.idx, token.idx + len(token)), own)
        # "des" may be an article, and then it is one word.
        token._.hmm_words = words if token.pos_ in ("", words[0][3]) else own
