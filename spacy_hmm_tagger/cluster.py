"""Tags a column of a Dask DataFrame."""

from itertools import pairwise
from typing import TYPE_CHECKING

from .api import HMM
from .data.batch import Batch
from .data.strings import Strings
from .imports import on_demand
from .model.annotator import Annotator

if TYPE_CHECKING:
    import dask.dataframe as dd
    import pandas as pd


def _tag_partition(texts: "pd.Series", hmm: HMM) -> "pd.DataFrame":
    strings = Strings.of([text if isinstance(text, str) else "" for text in texts])
    batch = Annotator(hmm.model)(Batch.of_texts(strings))
    rows = list(pairwise(batch.sentence_starts[batch.record_starts].tolist()))
    columns = {"words": batch.words.tolist(), "tags": batch.columns["tag"].tolist()}
    lists = {name: [values[first:stop] for first, stop in rows] for name, values in columns.items()}
    return on_demand("pandas").DataFrame(lists, index=texts.index, dtype=object)


def tag_column(texts: "dd.Series", hmm: HMM | None = None) -> "dd.DataFrame":
    """Turn a Dask Series of raw texts into a DataFrame with lists of `words` and of `tags`."""
    delayed = on_demand("dask").delayed
    model = delayed(HMM.english)() if hmm is None else delayed(HMM.from_bytes)(hmm.to_bytes())
    return texts.map_partitions(_tag_partition, model, meta={"words": object, "tags": object})
