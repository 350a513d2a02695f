"""Starts the command."""

import gc


def main() -> None:
    # Importing numba, and some readers, make millions of objects and hardly any cycles to collect.
    gc.set_threshold(500_000)
    from .cli import run

    run()


if __name__ == "__main__":
    main()
