"""The entry point of the process. It makes global settings that a library should not make."""

import ctypes
import gc
import os
import platform

_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD = -1, -3  # Of glibc's mallopt.


def start() -> None:
    """Tune the process for irongall, and run the command line."""
    # No sum goes through BLAS, whose threads would only spin.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Importing numba makes a great many objects that all live to the end.
    gc.set_threshold(50_000)
    if platform.libc_ver()[0] == "glibc":
        # Or each frame's arrays would go back to the system, and be faulted in afresh.
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(_M_MMAP_THRESHOLD, 32 << 20)
        mallopt(_M_TRIM_THRESHOLD, 256 << 20)
    from irongall.cli import main

    try:
        main()
    finally:
        gc.freeze()


if __name__ == "__main__":
    start()
