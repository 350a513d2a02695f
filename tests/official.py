"""The scorer and the validator of Universal Dependencies. Both want a tree."""

import io
import re

from udtools import udeval


def with_trees(text):
    """Each word depends on the one before."""
    lines = []
    for line in text.split("\n"):
        cells = line.split("\t")
        if cells[0].isdigit():
            cells[6:9] = str(int(cells[0]) - 1), "root" if cells[0] == "1" else "dep", "_"
        if not re.fullmatch(r"\d+\.\d+", cells[0]):
            lines.append("\t".join(cells))
    return "\n".join(lines)


def scores(gold, system):
    """F1 by name, for two CoNLL-U texts."""
    trees = (udeval.load_conllu(io.StringIO(with_trees(text)), "", {}) for text in (gold, system))
    return {name: score.f1 for name, score in udeval.evaluate(*trees).items()}


def running_text(gold):
    """The tokens joined by their spacing, with a blank line at each paragraph."""
    text, covered = "", 0
    for line in gold.split("\n"):
        cells = line.split("\t")
        if line.startswith(("# newpar", "# newdoc")):
            text += "\n\n"
        if not line:
            covered = 0
        elif "-" in cells[0] and len(cells) == 10 or cells[0].isdigit() and int(cells[0]) > covered:
            covered = int(cells[0].split("-")[-1])
            text += cells[1] + " " * ("SpaceAfter=No" not in cells[9])
    return text
