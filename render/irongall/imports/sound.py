"""A soundtrack's loudness in some band, or its beats, as a curve of bytes.

Every filter runs forward and then backward, so that the curve has no delay.
"""

import base64
import math
import zlib
from collections.abc import Iterable, Iterator, Mapping

import numpy as np

from irongall.kernels.arrays import Bytes, Floats, Integers
from irongall.kernels.exact import cos_sin
from irongall.kernels.jit import inline, kernel

Band = tuple[float, float]  # in Hz

SAMPLE_RATE = 32_000
CURVE_RATE = 500  # Values a second, which is more than any screen's frames.
MAX_SECONDS = 3600
BANDS: dict[str, Band] = {
    "level": (0.0, SAMPLE_RATE / 2),
    "bass": (0.0, 200.0),
    "middle": (200.0, 2500.0),
    "treble": (2500.0, SAMPLE_RATE / 2),
}

_HOP = SAMPLE_RATE // CURVE_RATE
_OVERLAP = 256 * _HOP  # Samples in which a filter settles.
_BUTTERWORTH = math.sqrt(0.5)
_SILENCE = 5e-5  # Of full scale: a little above the dither of a CD.
_LOWEST = 10.0  # Hz. Anything slower is an offset in the recording, and no sound.
_POP = CURVE_RATE // 10  # Values of the curve. What is loud for fewer does not set the scale.
_BEAT = CURVE_RATE // 23  # Those that a beat lasts, so that it spans a frame of any usual film.
_LOUD = 0.98  # The share of what is heard that stays under 1.
_FAINTEST_BAND = 0.05  # Of the whole. One that is fainter is not raised all the way.
# How much a rise in each band counts toward a beat.
_BEAT_WEIGHTS = {"bass": 1.0, "middle": 0.8, "treble": 0.3}
_LEAST_RISE, _WEAKEST_BEAT = 0.12, 0.3
_RISE, _BEFORE, _APART, _EDGE = 8, 24, 40, 6  # In values of the curve.


def powers(blocks: Iterable[Floats], bands: Mapping[str, Band]) -> dict[str, Floats]:
    """The mean square in each band at CURVE_RATE, from (n, 2) blocks of samples."""
    found: dict[str, list[Floats]] = {name: [np.zeros(0)] for name in bands}
    for block in _overlapping(blocks):
        for name, band in bands.items():
            found[name].append(_power(block, _sections(band))[_OVERLAP // _HOP : -_OVERLAP // _HOP])
    return {name: np.concatenate(each) for name, each in found.items()}


def loudness(power: Floats, level: Floats, band: Band) -> Floats:
    """A band's amplitude from 0 to 1, scaled to the track. `level` is the power of all bands."""
    # It must be averaged over a period of its lowest tones, or it would shake with them.
    reach = max(round(CURVE_RATE / 2 / max(band[0], 50)), 2)
    own, whole = (np.sqrt(_smoothed(each, reach)) for each in (power, level))
    loud = max(_loud(own), _FAINTEST_BAND * _loud(whole))
    return np.minimum(own / loud, 1) if loud > _SILENCE else np.zeros_like(own)


def beats(power: Mapping[str, Floats]) -> Floats:
    """The strength of each beat from 0 to 1, from the moment that it strikes, and elsewhere 0."""
    rise = np.zeros_like(power["level"])
    for name, weight in _BEAT_WEIGHTS.items():
        amplitude = loudness(power[name], power["level"], BANDS[name])
        before = _greatest(amplitude, -_BEFORE, -_RISE)
        rise += weight * np.maximum(_greatest(amplitude, 0, _RISE) - before, 0)
    peaks = np.flatnonzero((rise > _greatest(rise, -_APART, -1)) & (rise > _LEAST_RISE))
    peaks = peaks[rise[peaks] >= _greatest(rise, 1, _APART)[peaks]]
    found = np.zeros_like(rise)
    if len(peaks):
        strengths = np.minimum(rise[peaks] / np.sort(rise[peaks])[len(peaks) * 3 // 4], 1)
        edges = _sharpest_rises(np.sqrt(power["level"]), peaks)
        found[edges] = strengths * (strengths > _WEAKEST_BEAT)
    return _greatest(found, -_BEAT, 0)


def as_text(shares: Floats) -> str:
    """A curve rounded to bytes, compressed, in Base64."""
    return base64.b64encode(zlib.compress(np.rint(255 * shares).astype(np.uint8).data)).decode()


def from_text(text: str) -> Bytes:
    """Raises ValueError unless the text is what `as_text` gives."""
    unpacker = zlib.decompressobj()
    try:
        levels = unpacker.decompress(base64.b64decode(text), (MAX_SECONDS + 1) * CURVE_RATE)
    except zlib.error:
        levels = b""
    if not (levels and unpacker.eof):
        raise ValueError("It is damaged.")
    return np.frombuffer(levels, np.uint8)


def _overlapping(blocks: Iterable[Floats]) -> Iterator[Floats]:
    """The sound in pieces, each with some of what comes before it and after it."""
    held = None
    for block in blocks:
        silence = np.zeros((_OVERLAP, block.shape[1]), np.float32)
        held = np.vstack([silence if held is None else held, block])
        if whole := max(len(held) - 2 * _OVERLAP, 0) // _HOP * _HOP:
            yield held[: whole + 2 * _OVERLAP]
            held = held[whole:]
    if held is not None:
        yield np.pad(held, ((0, _OVERLAP + -len(held) % _HOP), (0, 0)))


def _sections(band: Band) -> Floats:
    """(n, 5) coefficients of biquads that pass a band (Bristow-Johnson's cookbook)."""
    rows = []
    for corner, side in ((max(band[0], _LOWEST), 1), (band[1], -1)):
        if corner < SAMPLE_RATE / 2:
            cosine, sine = cos_sin(2 * math.pi * corner / SAMPLE_RATE)
            alpha, gain = sine / (2 * _BUTTERWORTH), (1 + side * cosine) / 2
            rows.append(
                np.array([gain, -2 * side * gain, gain, -2 * cosine, 1 - alpha]) / (1 + alpha)
            )
    return np.array(rows).reshape(-1, 5)


@kernel
def _power(block: Floats, sections: Floats) -> Floats:
    count, left, right = len(block), block[:, 0].astype(np.float64), block[:, 1].astype(np.float64)
    for row in sections:
        section = row[0], row[1], row[2], row[3], row[4]
        for is_backward in (False, True):
            # Each sample waits for the last, so two channels at once take no longer than one.
            of_left = of_right = (0.0, 0.0)
            for step in range(count):
                i = count - 1 - step if is_backward else step
                left[i], of_left = _biquad(section, left[i], of_left)
                right[i], of_right = _biquad(section, right[i], of_right)
    power = np.empty(count // _HOP)
    for hop in range(len(power)):
        total = 0.0
        for i in range(hop * _HOP, (hop + 1) * _HOP):
            total += left[i] * left[i] + right[i] * right[i]
        power[hop] = total / (2 * _HOP)
    return power


@inline
def _biquad(
    section: tuple[float, ...], x: float, delayed: tuple[float, float]
) -> tuple[float, tuple[float, float]]:
    """A filter's next sample, and what it then holds back (transposed direct form II)."""
    b0, b1, b2, a1, a2 = section
    x += 1e-20  # Or silence would turn subnormal, which is slow.
    y = b0 * x + delayed[0]
    return y, (b1 * x + delayed[1] - a1 * y, b2 * x - a2 * y)


@kernel
def _smoothed(values: Floats, reach: int) -> Floats:
    """The mean under a triangle that reaches so far each way."""
    result = np.zeros_like(values)
    for i in range(len(values)):
        for j in range(max(i - reach, 0), min(i + reach + 1, len(values))):
            result[i] += values[j] * (reach + 1 - abs(j - i))
    return result / (reach + 1) ** 2


@kernel
def _greatest(values: Floats, first: int, last: int) -> Floats:
    """For each value, the greatest of those from so many after it to so many, or else 0."""
    result = np.zeros_like(values)
    for i in range(len(values)):
        for j in range(max(i + first, 0), min(i + last + 1, len(values))):
            result[i] = max(result[i], values[j])
    return result


def _sharpest_rises(amplitude: Floats, near: Integers) -> Integers:
    """The places, near some others, after which the amplitude most exceeds what came before."""
    margin = _BEFORE + _EDGE
    total = np.pad(amplitude, (margin + 1, margin)).cumsum()
    tried = near[:, None] + margin + np.arange(-_RISE, _RISE + 2 * _EDGE)
    steps = total[tried + _EDGE] - 2 * total[tried] + total[tried - _EDGE]
    best = tried[np.arange(len(near)), steps.argmax(axis=1)] - margin
    return best.clip(0, len(amplitude) - 1)


def _loud(amplitude: Floats) -> float:
    """The amplitude that counts as 1."""
    rising = np.sort(amplitude)
    lasting = rising[-min(_POP, len(rising))]
    peak = lasting if lasting > _SILENCE else rising[-1]
    heard = rising[rising >= 0.05 * peak]
    return float(min(heard[int(_LOUD * (len(heard) - 1))], peak))
