"""Analysing a soundtrack, and a morphing loop against the plain film."""

from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import irongall
from benchmarks.timing import at_most, cost, cpu_seconds, note, verdict
from irongall.formats.ffmpeg import run_ffmpeg
from irongall.recipe.loading.library import bundled

FILMS = ("whorls", "galaxy", "lodestone", "chain")
PARTS = {
    "permeability": "level",
    "repulsion": "bass",
    "swim": "middle",
    "drag": "treble",
    "torque": "beat",
}


def analysing(track: Path) -> float:
    sim = {key: {"sound": part, "range": [0.01, 0.02]} for key, part in PARTS.items()}
    began = cpu_seconds()
    irongall.load("whorls", overrides={"sim": sim, "video.soundtrack": track})
    return cpu_seconds() - began


def run() -> Iterator[bool]:
    with TemporaryDirectory() as name:
        folder, short = Path(name), bundled("sounds")["pavane"]
        encoding = ["-t", "300", "-ac", "2", "-ar", "44100", "-b:a", "256k", "long.mp3"]
        run_ffmpeg(["-stream_loop", "-1", "-i", str(short), *encoding], folder)
        analysing(short)  # Loads the kernels.
        seconds = analysing(folder / "long.mp3")
        yield verdict("Five parts of a five-minute MP3", f"{seconds:.2f} s", "3 s", seconds < 3)
        for film in FILMS:
            cost(f"render {film} --start 1 --duration 0.5 --seam morph -o a.mp4", folder)
            plain, morphing = (
                cost(f"render {film} {how} -o a.mp4", folder)[0] for how in ("", "--seam morph")
            )
            note(f"{film}, plain", f"{plain:.1f} s")
            yield at_most("  As a morphing loop", morphing / plain, 1.5)
