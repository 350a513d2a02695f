"""The evaluation report: one HTML page that needs nothing else."""

import math
from collections import Counter

from .evaluation import GROUPS, Evaluation, percent
from .raw_evaluation import RawEvaluation
from .rendering import render

REPORT_MARK = b"<title>Tagging report"  # near the top of each report

_TAGS_IN_MATRIX = 50


def render_page(
    result: Evaluation, from_text: RawEvaluation | None, corpus: str, model: str
) -> str:
    gold, chosen = Counter[str](), Counter[str]()
    for (wanted, got), n in result.confusion.items():
        gold[wanted] += n
        chosen[got] += n
    tags = sorted({*gold, *chosen}, key=lambda tag: (-gold[tag], tag))
    by_tag = [
        {
            "tag": tag,
            "gold": gold[tag],
            "precision": right / chosen[tag] if chosen[tag] else None,
            "recall": right / gold[tag] if gold[tag] else None,
            "f1": 2 * right / (gold[tag] + chosen[tag]),
        }
        for tag in tags
        for right in [result.confusion[tag, tag]]
    ]
    worst = max((n for (wanted, got), n in result.confusion.items() if wanted != got), default=1)
    return render(
        "report.html",
        result=result,
        summary=result.summary(),
        from_text=from_text.f1() if from_text else {},
        corpus=corpus,
        model=model,
        groups=(*GROUPS, "ambiguous"),
        by_tag=by_tag,
        matrix_tags=tags[:_TAGS_IN_MATRIX],
        shade=lambda n: round(0.1 + 0.7 * math.log1p(n) / math.log1p(worst), 2),
        bins=[
            (int(n), confidence / n, right / n)
            for n, confidence, right in result.calibration.T.tolist()
            if n
        ],
        percent=percent,
    )
