"""The kernel cache, on a copy of the package whose files can be edited."""

import shutil
from pathlib import Path

import pytest

from helpers import ROOT, python

KEYS = """
import irongall.paint.outlining as drawing, irongall.sims.gravity.cooling as physics
print(drawing.__file__)
print(drawing._outline._cache.cache_path, physics._slow_approaches._cache.cache_path)
"""


@pytest.fixture
def cache_folders():
    shutil.copytree(ROOT / "render" / "irongall", "irongall")

    def folders():
        done = python("-c", KEYS, NUMBA_CACHE_DIR=str(Path("cache").absolute()))
        source, found = done.stdout.splitlines()
        assert Path(source).is_relative_to(Path.cwd()), done.stderr
        return found.split()

    return folders


def test_the_key_covers_what_a_kernel_imports_and_no_more(cache_folders):
    def changed_by_editing(name):
        before, path = cache_folders(), Path("irongall") / name
        path.write_text(path.read_text() + "\nEDITED = True\n")
        return [old != new for old, new in zip(before, cache_folders(), strict=True)]

    assert changed_by_editing("core/paths.py") == [True, False]  # A constant, with no kernel by it.
    assert changed_by_editing("kernels/hilbert.py") == [False, True]  # By way of the quadtree.


INTERRUPT_A_KERNEL = """
import signal, numpy as np
from irongall.kernels.quadtree import patch_around
points = np.zeros((4, 2))
patch_around(points, 0, 4)
signal.signal(signal.SIGALRM, signal.default_int_handler)
for count in range(1, 301):
    try:
        signal.setitimer(signal.ITIMER_REAL, 0.001)
        while True:
            patch_around(points, 0, 4)
    except KeyboardInterrupt:
        pass
print(count)
"""


def test_ctrl_c_while_a_kernel_returns_does_not_crash():
    done = python("-c", INTERRUPT_A_KERNEL)
    assert (done.returncode, done.stdout) == (0, "300\n"), done.stderr


USE_A_KERNEL = """
import logging
logging.basicConfig(level=logging.INFO)
from irongall.kernels.exact import exp
print(round(exp(1.0), 6))
"""


def run_with_cache():
    done = python("-c", USE_A_KERNEL, NUMBA_CACHE_DIR="cache")
    assert (done.returncode, done.stdout) == (0, "2.718282\n"), done.stderr
    return "Compiling" in done.stderr


def test_a_damaged_cache_is_compiled_again_and_mended():
    assert run_with_cache()
    (path,) = Path("cache").glob("*/*")
    whole = path.read_bytes()
    third = len(whole) // 3
    for damaged in (b"", whole[:third], whole[:third] + bytes(third) + whole[2 * third :]):
        path.write_bytes(damaged)
        assert run_with_cache()
    assert not run_with_cache()


def test_a_cache_that_cannot_be_written_is_done_without():
    run_with_cache()
    (folder,) = Path("cache").iterdir()
    shutil.rmtree(folder)
    folder.write_text("A file in the way.")
    assert run_with_cache()
