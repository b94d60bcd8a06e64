"""Writes sounds/pavane.flac, the bundled music film's track: a drum, a bass and a plucked tune.

The track is released, so this only records how it was made.
"""

from pathlib import Path

import numpy as np

from irongall.formats.ffmpeg import REPEATABLE, run_ffmpeg

PATH = Path(__file__).parent.parent / "sounds" / "pavane.flac"
RATE, EIGHTH, BARS = 32_000, 0.3, 6  # A bar has eight eighths.

# In eighths from the start of a bar.
DRUM = (0, 3, 6), (0, 3, 4, 7)
# For each bar, in semitones from the D above middle C: the bass, and the tune's eight eighths.
REST = None
SCORE = (
    (-24, (0, REST, REST, 7, REST, REST, 5, REST)),
    (-24, (3, REST, 2, 0, REST, REST, -2, 0)),
    (-28, (3, REST, 7, 8, REST, 12, 10, REST)),
    (-26, (10, 14, 12, 10, 7, 5, 7, 10)),
    (-29, (14, REST, 12, 11, REST, 7, 5, 2)),
    (-24, (0, REST, REST, REST, REST, REST, REST, REST)),
)
T = np.arange(3 * RATE) / RATE


def hertz(semitones: int) -> float:
    return 293.66 * 2 ** (semitones / 12)


def drum() -> np.ndarray:
    return np.sin(2 * np.pi * (48 * T + 2.4 * (1 - np.exp(-T / 0.03)))) * np.exp(-T / 0.13)


def string(frequency: float, lasts: float) -> np.ndarray:
    """A string plucked a fifth of the way along. Its higher partials die sooner."""
    n = np.arange(1, 10)[:, None]
    partials = np.sin(n * np.pi / 5) / n**1.3 * np.sin(2 * np.pi * n * frequency * T)
    return (partials * np.exp(-T * n**0.7 / lasts)).sum(axis=0) * np.minimum(T / 0.003, 1)


def main() -> None:
    length = round(8 * BARS * EIGHTH * RATE)
    track = np.zeros(length + len(T))

    def play(sound: np.ndarray, eighths: float) -> None:
        start = round(eighths * EIGHTH * RATE)
        track[start : start + len(T)] += sound * np.minimum((T[-1] - T) / 0.5, 1)

    for bar, (bass, tune) in enumerate(SCORE):
        play(0.4 * string(hertz(bass), 1.2), 8 * bar)
        for eighth in DRUM[bar % 2] if bar < BARS - 1 else (0,):
            play(0.8 * drum(), 8 * bar + eighth)
        for eighth, note in enumerate(tune):
            for echo, loudness in ((0, 0.3), (1.5, 0.07)) if note is not None else ():
                play(loudness * string(hertz(note), 0.8), 8 * bar + eighth + echo)
    track = track[:length] * np.minimum(np.arange(length)[::-1] / RATE, 1)
    samples = np.rint(track * (29_000 / np.abs(track).max())).astype("<i2")
    arguments = f"-f s16le -ar {RATE} -ac 1 -i - -compression_level 12 {REPEATABLE} {PATH.name}"
    run_ffmpeg(arguments.split(), PATH.parent, [samples])
    print(PATH)


if __name__ == "__main__":
    main()
