"""hmm-tagger check"""

import json
from typing import Annotated

import typer

from ..files import write_whole
from ..jobs.guard import check_file
from ..reports import checking
from ..reports.rendering import render
from .options import (
    AsJson,
    Encoding,
    Files,
    Force,
    From,
    FromColumns,
    Jobs,
    names_of,
    read_with_progress,
    show,
    sources_of,
)


def check(
    files: Files = None,
    n: Annotated[int, typer.Option("-n", min=0, help="How many labels to list at most.")] = 200,
    as_json: AsJson = False,
    report: Annotated[
        str | None, typer.Option(metavar="OUT.html", help="Also write a report.")
    ] = None,
    source_format: From = None,
    from_columns: FromColumns = None,
    encoding: Encoding = "utf-8",
    jobs: Jobs = 1,
    force: Force = False,
) -> None:
    """Cross-validate a corpus, and list its doubtful labels."""
    sources = sources_of(files, source_format, encoding, from_columns, tagged=True)
    if report is not None:
        check_file(report, "report", force)
    checked = checking.check(read_with_progress(sources), n, jobs)
    if report is not None:
        page = render("check.html", checked=checked, corpus=names_of(files))
        write_whole(report, page.encode("utf-8", "replace"))
    show([json.dumps(checked.summary()) + "\n" if as_json else str(checked)])
