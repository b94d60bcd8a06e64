import os
import subprocess
import sys
import tomllib
from pathlib import Path

import imageio_ffmpeg
import numpy as np

import irongall

ROOT = Path(__file__).parent.parent
FLAT_PAPER = {"style.paper.grain": 0, "style.paper.stains": 0, "style.paper.vignette": 0}
MEDIA = ("pen", "letterpress", "riso", "wash", "sunprint", "glow")
EVERY_MEDIUM = '[style]\nmedium.sheet = "30x20mm"\n' + "".join(
    f'layers.{name} = {{ kind = "segments", width = {0.4 * n}, medium = "{name}" }}\n'
    for n, name in enumerate(MEDIA, start=1)
)


def write(text, name="recipe.toml"):
    path = Path(name)
    path.parent.mkdir(exist_ok=True)
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return path


def resolved(recipe, **options):
    return tomllib.loads(irongall.load(recipe, **options).to_toml())


def decode(path):
    """ffmpeg's description of a film, and its frames as one array."""
    # ffmpeg's default conversion to RGB is itself up to 3 levels out.
    exact = ["-sws_flags", "accurate_rnd+full_chroma_int"]
    reader = imageio_ffmpeg.read_frames(str(path), output_params=exact)
    about = next(reader)
    width, height = about["size"]
    return about, np.array([np.frombuffer(f, np.uint8).reshape(height, width, 3) for f in reader])


def python(*arguments, **environment):
    return subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )


def difference(first, second):
    return np.abs(first.astype(int) - second.astype(int))


def relative_error(found, true):
    """RMS error over RMS value."""
    return np.sqrt(((found - true) ** 2).sum() / (true**2).sum())
