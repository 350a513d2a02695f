"""Starts the command."""

import gc

# Importing numba, and some readers, make millions of objects and hardly any cycles to collect.
COLLECT_AFTER = 500_000


def main() -> None:
    gc.set_threshold(COLLECT_AFTER)
    from .cli import run

    run()


if __name__ == "__main__":
    main()
