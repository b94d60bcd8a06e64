"""The soundtrack, in a form that any browser plays, and its waveform."""

import tempfile
import threading
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from irongall.formats import audio
from irongall.imports.sound import MAX_SECONDS
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.video import Soundtrack

_RATE, _PEAKS_A_SECOND = 8000, 50
_MOST_PEAKS = 40_000


def soundtrack_of(recipe: Recipe) -> Soundtrack | None:
    """A recipe's soundtrack, if its file is at hand. That of an output may not be."""
    found = recipe.video.soundtrack
    return found if found and found.is_available else None


class Track(NamedTuple):
    """A soundtrack as the page takes it."""

    path: Path  # of a FLAC file
    waveform: dict[str, Any]


class Tracks:
    """Converts the latest soundtrack once, with the film's own decoder. Any thread may ask."""

    def __init__(self) -> None:
        self._folder, self._lock = tempfile.TemporaryDirectory(prefix="irongall-"), threading.Lock()
        self._latest: tuple[str, Track] | None = None

    def track(self, soundtrack: Soundtrack) -> Track:
        """Raises SettingError if the file cannot be read."""
        with self._lock:
            if not self._latest or self._latest[0] != soundtrack.sha256:
                source = soundtrack.path(audio.KEY)
                path = Path(self._folder.name) / f"{soundtrack.sha256[:16]}.flac"
                waveform = _waveform(source)
                audio.prepare_sound(source, path, 0.0, waveform["seconds"], (0.0, 0.0))
                if self._latest:
                    self._latest[1].path.unlink(missing_ok=True)
                self._latest = soundtrack.sha256, Track(path, waveform)
            return self._latest[1]

    def close(self) -> None:
        self._folder.cleanup()


def _waveform(source: Path) -> dict[str, Any]:
    """The track's length, and its peaks at even times, from 0 to 100."""
    blocks = audio.samples_of(source, _RATE, MAX_SECONDS)
    level = np.concatenate([np.abs(each).max(axis=1).astype(np.float16) for each in blocks])
    stride = max(_RATE // _PEAKS_A_SECOND, len(level) // _MOST_PEAKS)
    peaks = np.maximum.reduceat(level, np.arange(0, len(level), stride)).astype(float).clip(0, 4)
    scaled = np.rint(100 * peaks / (peaks.max() or 1)).astype(int)
    return {"seconds": len(level) / _RATE, "peaks": scaled.tolist()}
