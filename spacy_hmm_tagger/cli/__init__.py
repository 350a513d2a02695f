"""The `hmm-tagger` command: arguments and printing only."""

import gc
import os
import signal
import sys

import typer

from . import checking, compiling, inspection, tagging, training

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
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        app(prog_name="hmm-tagger")
    except KeyboardInterrupt:
        sys.exit(130)
    except (ValueError, OSError, MemoryError, ImportError) as error:
        print(f"hmm-tagger: {_cause(error)}", file=sys.stderr)
        sys.exit(1)
    finally:
        gc.freeze()  # or leaving would scan all of numba's objects, several times
        try:
            sys.stdout.flush()
        except OSError:  # Python would complain of it again on the way out
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
