"""Starts the command."""

import gc
import sys

from .errors import NoCompilerError

# Importing numba, and some readers, make millions of objects and hardly any cycles to collect.
COLLECT_AFTER = 500_000


def main() -> None:
    gc.set_threshold(COLLECT_AFTER)
    # Making and freeing a large block raises glibc's mmap and trim thresholds, so that each batch
    # reuses the pages of the last.
    bytes(2**24)
    try:
        from .cli import run
    except NoCompilerError as error:
        sys.exit(f"hmm-tagger: {error}")
    run()


if __name__ == "__main__":
    main()
