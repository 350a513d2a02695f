"""Tags a column of a Dask DataFrame."""

from typing import TYPE_CHECKING

import numpy as np

from .api import HMM
from .imports import on_demand

if TYPE_CHECKING:
    import dask.dataframe as dd
    import pandas as pd

_LISTS = {"words": "word", "tags": "tag", "pos": "pos", "lemmas": "lemma"}

arrow, pandas = on_demand("pyarrow"), on_demand("pandas")


class _ListsType(pandas.ArrowDtype):  # type: ignore[name-defined]
    """A Parquet file records this name, and pandas cannot read back that of an Arrow list."""

    def __str__(self) -> str:
        return "object"

    @classmethod
    def construct_array_type(cls) -> type:
        return _Lists


class _Lists(pandas.arrays.ArrowExtensionArray):  # type: ignore[name-defined]
    """Lists of strings with a declared type, without which Dask's `to_parquet` fails."""

    @property
    def dtype(self) -> _ListsType:
        return _ListsType(super().dtype.pyarrow_dtype)


@on_demand("dask.dataframe.extensions").make_array_nonempty.register(_ListsType)
def _example_of(dtype: _ListsType) -> _Lists:
    return _Lists(arrow.array([["a"], None], dtype.pyarrow_dtype))


def _tag_partition(texts: "pd.Series", hmm: HMM) -> "pd.DataFrame":
    table = hmm.annotate(texts).to_arrow()
    starts = table["doc"].to_numpy().searchsorted(np.arange(len(texts) + 1))
    columns = {
        name: arrow.LargeListArray.from_arrays(
            starts, table[column].combine_chunks().cast(arrow.string())
        )
        for name, column in _LISTS.items()
        if column in table.column_names
    }
    arrays = {name: _Lists(lists) for name, lists in columns.items()}
    return pandas.DataFrame(arrays, index=texts.index)


def tag_column(texts: "dd.Series | dd.DataFrame", hmm: HMM | None = None) -> "dd.DataFrame":
    """Turn a column of raw texts into lists of `words`, `tags`, and any `pos` and `lemmas`."""
    if texts.ndim == 2:
        if len(texts.columns) != 1:
            raise ValueError(
                f"choose the column of texts among {', '.join(map(str, texts.columns))}"
            )
        texts = texts[texts.columns[0]]
    delayed = on_demand("dask").delayed
    model = delayed(HMM.english)() if hmm is None else delayed(HMM.from_bytes)(hmm.to_bytes())
    meta = _tag_partition(texts._meta, hmm or HMM.english())
    return texts.map_partitions(_tag_partition, model, meta=meta)
