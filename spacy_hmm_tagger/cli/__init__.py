"""The `hmm-tagger` command: arguments and printing only."""

import gc
import io
import os
import signal
import sys
from typing import Annotated

import typer

from ..imports import on_demand
from . import checking, compiling, inspection, tagging, training
from .options import show

app = typer.Typer(
    help="A fast hidden Markov model part-of-speech tagger.",
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
for _command in (
    training.train,
    tagging.tag,
    inspection.evaluate,
    checking.check,
    tagging.score,
    tagging.nbest,
    inspection.explain,
    inspection.sample,
    tagging.convert,
    inspection.info,
):
    app.command()(_command)
app.command("compile")(compiling.compile_all)


def _show_version(wanted: bool) -> None:
    if wanted:
        show([f"hmm-tagger {on_demand('importlib.metadata').version('spacy-hmm-tagger')}\n"])
        raise typer.Exit


@app.callback()
def _main(
    version: Annotated[
        bool, typer.Option("--version", callback=_show_version, help="Print the version.")
    ] = False,
) -> None:
    pass


def _cause(error: BaseException) -> str:
    if isinstance(error, OSError) and error.strerror:
        return f"{error.filename}: {error.strerror}" if error.filename else error.strerror
    return (
        "there is not enough memory"
        if isinstance(error, MemoryError)
        else " ".join(str(error).splitlines())
    )


def run() -> None:
    # Leaving by an exception removes the draft of an unfinished output.
    for name in {"SIGTERM", "SIGHUP", "SIGQUIT", "SIGXCPU"} & set(dir(signal)):
        if signal.getsignal(getattr(signal, name)) != signal.SIG_IGN:  # as under nohup
            signal.signal(getattr(signal, name), lambda number, _: sys.exit(128 + number))
    if sys.stderr is None:  # it is closed, and `print` would write among the results instead
        sys.stderr = io.StringIO()
    try:
        app(prog_name="hmm-tagger")
    except KeyboardInterrupt:
        sys.exit(130)
    except SystemError as error:  # a signal came while numba was wrapping a kernel's result
        cause: BaseException | None = error
        while isinstance(cause, SystemError):
            cause = cause.__cause__
        if not isinstance(cause, KeyboardInterrupt | SystemExit):
            raise
        sys.exit(getattr(cause, "code", 130))
    except (ValueError, OSError, MemoryError, ImportError) as error:
        print(f"hmm-tagger: {_cause(error)}", file=sys.stderr)
        sys.exit(1)
    finally:
        gc.freeze()  # or leaving would scan all of numba's objects, several times
        try:
            if sys.stdout is not None:
                sys.stdout.flush()
        except OSError:  # Python would complain of it again on the way out
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
