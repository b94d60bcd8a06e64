"""The entry point of the process. It makes global settings that a library should not make."""

import gc
import os


def start() -> None:
    """Tune the process for irongall, and run the command line."""
    # No sum goes through BLAS, whose threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing numba makes a great many objects that all live to the end.
    gc.set_threshold(50_000)
    from irongall.cli import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    start()
