"""Imports that wait until they are needed, because they are slow or optional."""

import importlib
from types import ModuleType

_EXTRAS = {"dask": "dask", "distributed": "dask", "pandas": "pandas", "pyarrow": "arrow"}


def on_demand(name: str) -> ModuleType:
    """Import a module. If it comes with an extra that is not installed, name the extra."""
    package = name.partition(".")[0]
    try:
        return importlib.import_module(name)
    except ImportError as error:
        if package not in _EXTRAS:
            raise
        raise ImportError(
            f"this needs {package}; install spacy-hmm-tagger with its extra [{_EXTRAS[package]}]"
        ) from error
