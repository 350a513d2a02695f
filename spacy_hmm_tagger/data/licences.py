"""The licences of training data. They go with its batches, its counts, its model and a pipeline."""

from collections.abc import Iterable, Mapping

Licences = Mapping[str, str]  # from a line such as "UD_Welsh-CCG r2.16: CC BY-SA 4.0" to the text


def are_licences(value: object) -> bool:
    return isinstance(value, dict) and all(type(s) is str for item in value.items() for s in item)


def all_licences(parts: Iterable[Licences]) -> Licences:
    return {name: text for part in parts for name, text in part.items()}


def licence_line(licences: Iterable[str]) -> str:
    return "; ".join(sorted(licences))
