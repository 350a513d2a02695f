"""A textbook model's tables, as JSON or YAML."""

import json
from typing import Any

from ..errors import FormatError
from ..files import read_file
from ..imports import on_demand
from ..urls import shown
from .streams import utf8_text

TABLE_ENDINGS = (".json", ".yaml", ".yml")
_NEEDED = {"start", "transitions", "emissions"}


def read_tables(path: str) -> dict[str, Any]:
    content, path = read_file(path), shown(path)
    text = utf8_text(path, content)
    try:
        tables = (
            json.loads(text)
            if path.lower().endswith(".json")
            else on_demand("srsly").yaml_loads(text)
        )
    except (ValueError, RecursionError) as error:
        raise FormatError.at(path, 0, " ".join(str(error).split())) from None
    if not isinstance(tables, dict) or set(tables) - {"end"} != _NEEDED:
        raise FormatError.at(
            path, 0, "the tables must be start, transitions, emissions and, if wanted, end"
        )
    return dict(tables)
