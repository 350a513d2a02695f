"""The errors that users meet. Each is a ValueError whose message names the cause and the fix."""

import operator
from typing import SupportsIndex


class FormatError(ValueError):
    """Bad input. The message names the file, the line and the cause."""

    @classmethod
    def at(cls, name: str, line: int, cause: str) -> "FormatError":
        if not name:
            return cls(cause)
        return cls(f"{name}, line {line}: {cause}" if line else f"{name}: {cause}")


class ModelFileError(ValueError):
    """The bytes are not a whole model that this release can read."""


def require_intact(condition: object, what: str) -> None:
    if not condition:
        raise ModelFileError(f"the model is damaged ({what}); fetch or train it again")


def shortened(value: str) -> str:
    """A value as a message quotes it."""
    return repr(value if len(value) <= 40 else value[:40] + "...")


def whole_number(value: SupportsIndex, name: str, least: int, most: float = float("inf")) -> int:
    if not hasattr(value, "__index__"):
        raise TypeError(f"{name} must be a whole number; got {value!r}")
    if not least <= (number := operator.index(value)) <= most:
        bounds = (
            f"be {least} or more" if most == float("inf") else f"lie between {least} and {most:,}"
        )
        raise ValueError(f"{name} must {bounds}; got {number}")
    return number


class NoCompilerError(RuntimeError):
    """numba has been told not to compile."""
