"""Large stills of `lodestone`, as whole commands, against merely deflating their pixels."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from PIL import Image
from zlib_ng import zlib_ng

from benchmarks.timing import at_most, note, verdict
from irongall.formats import png

Image.MAX_IMAGE_PIXELS = None
ROWS = 256


def poster(path: Path, *options: str) -> tuple[float, float]:
    """CPU seconds and peak megabytes."""
    command = [sys.executable, "-m", "irongall", "poster", "lodestone", "-q", "-o", str(path)]
    with subprocess.Popen([*command, *options], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    unit = 1 if sys.platform == "darwin" else 1024
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss * unit / 1e6


def deflating(path: Path) -> float:
    """With the same library and level, and with the pixels at hand."""
    with Image.open(path) as image:
        packer, seconds = zlib_ng.compressobj(png._LEVEL), 0.0
        for top in range(0, image.height, ROWS):
            strip = image.crop((0, top, image.width, min(top + ROWS, image.height))).tobytes()
            began = time.process_time()
            packer.compress(strip)
            seconds += time.process_time() - began
        return seconds


def run() -> Iterator[bool]:
    with TemporaryDirectory() as name:
        small, large = Path(name) / "small.png", Path(name) / "large.png"
        poster(small, "--size", "64x48", "--set", "plate=false")  # Compiles the kernels.
        tenth = poster(small, "--paper", "A0", "--dpi", "94.87")
        whole = poster(large, "--paper", "A0", "--dpi", "300")
        note("A0 at 300 dpi", f"{whole[0]:.1f} s, {whole[1]:.0f} MB")
        note("A tenth of the pixels", f"{tenth[0]:.1f} s, {tenth[1]:.0f} MB")
        yield at_most("Ten times the pixels: time", whole[0] / tenth[0], 11)
        yield at_most("Ten times the pixels: memory", whole[1] / tenth[1], 1.5)
        for file, options in (
            ("a.png", "--paper A0 --dpi 600"),
            ("a.pdf", "--paper A0 --dpi 600"),
            ("a.tif", "--size 40000x2000"),
        ):
            seconds, peak = poster(Path(name) / file, *options.split())
            what = f"Memory, {file[2:].upper()} {options} ({seconds:.0f} s)"
            yield verdict(what, f"{peak:.0f} MB", "1000 MB", peak <= 1000)
        # Last, since a child's peak memory would count this process's own.
        floor = deflating(large)
        yield at_most(f"A0 over deflating it ({floor:.1f} s)", whole[0] / floor, 3)
