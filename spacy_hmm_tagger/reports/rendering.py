"""Fills the templates. Every value is escaped, so a word stays text."""

import re
from functools import cache
from typing import TYPE_CHECKING

from ..imports import on_demand

if TYPE_CHECKING:
    from jinja2 import Environment

_NOT_IN_XML = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@cache
def _environment() -> "Environment":
    jinja = on_demand("jinja2")
    return jinja.Environment(
        loader=jinja.PackageLoader(str(__package__)),
        autoescape=True,
        undefined=jinja.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )


def render(template: str, **values: object) -> str:
    return _NOT_IN_XML.sub("\ufffd", _environment().get_template(template).render(values))
