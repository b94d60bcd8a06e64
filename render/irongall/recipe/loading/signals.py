"""A value written as a wave or as the soundtrack."""

import functools
import math
from pathlib import Path
from typing import Annotated, Any, NamedTuple

import numpy as np
from pydantic import BeforeValidator

from irongall.core.clock import Clock
from irongall.core.errors import Key, SettingError, dotted, suggest
from irongall.core.log import logger
from irongall.core.settings import MAX_TIME, Section, setting
from irongall.core.signals import NOISE_TURNS, Signal, Wave, enveloped, one_period, smooth_noise
from irongall.formats import audio
from irongall.imports import sound
from irongall.imports.sound import BANDS, CURVE_RATE, SAMPLE_RATE, Band
from irongall.kernels.arrays import Floats
from irongall.recipe.tables.video import Soundtrack, Video

SOUNDS = (*BANDS, "beat")
_LOWEST, _HIGHEST = 20, SAMPLE_RATE // 2  # Hz.
_USUAL_RELEASE = 0.25
_MOST_TURNS = 1 << 16  # Of noise in a loop.


class Playback(NamedTuple):
    """All that a signal needs to know of the film."""

    clock: Clock
    loop: float | None  # its length in seconds, if it is one
    soundtrack: Soundtrack | None
    offset: float
    may_analyse: bool = True  # Not in a sweep, whose runs have nowhere to store a curve.

    @classmethod
    def of(cls, video: Video) -> "Playback":
        return cls(video.clock, video.loop_length, video.soundtrack, video.offset)


def _seconds(default: float, help: str) -> Any:
    return setting(default, help, unit="s", ge=0, le=60, fixed=True)


def _name_or_band(value: object) -> str | Band:
    if isinstance(value, str):
        name = {"mid": "middle", "beats": "beat"}.get(value.strip().lower(), value.strip().lower())
        if name not in SOUNDS:
            raise ValueError(f"is not a part of the sound. {suggest(name, SOUNDS)}")
        return name
    if (
        isinstance(value, list | tuple)
        and len(value) == 2
        and all(type(x) in (int, float) for x in value)
    ):
        low, high = map(float, value)
        if 0 <= low < min(high, _HIGHEST) and _LOWEST < high < math.inf:
            return low, high
    cure = f"Write one of {', '.join(SOUNDS)}; or [LOW, HIGH] in Hz, beginning under {_HIGHEST:,}"
    raise ValueError(f"is not a part of the sound. {cure}")


class WaveKeys(Section):
    """The keys of { wave = ... }, other than its range."""

    wave: Wave = setting("sine", "Its shape.")
    period: float = setting(4.0, "Of one wave.", unit="s", ge=1e-3, le=MAX_TIME, fixed=True)
    phase: float = setting(0.0, "The share of it that has passed.", ge=-1, le=1, fixed=True)
    attack: float = _seconds(0.0, "How long it rises for.")
    release: float = _seconds(0.0, "How long it falls for.")

    def shares(self, playback: Playback, key: Key, seed: int) -> tuple[Floats, float, float]:
        """Its shares, their rate and their offset. In a loop, the period is one that closes."""
        loop = playback.loop
        count = max(round(loop / self.period), 1) if loop else NOISE_TURNS  # of periods
        if self.wave == "noise":
            turns = count = min(max(count, 2), _MOST_TURNS)
            shares = smooth_noise(seed, dotted(key), turns)
        else:
            turns, shares = 1, one_period(self.wave)
        period = loop / count if loop else self.period
        rate = len(shares) / (turns * period)
        shares = enveloped(shares, rate, self.attack, self.release, repeats=True)
        return shares, rate, playback.clock.start + self.phase * period


class SoundKeys(Section):
    """The keys of { sound = ... }, other than its range."""

    sound: Annotated[str | Band, BeforeValidator(_name_or_band)] = setting("level", "Which part.")
    attack: float = _seconds(0.0, "How long it rises for, ahead of a peak.")
    release: float = _seconds(_USUAL_RELEASE, "How long it falls for, after one.")
    stored: str = setting("", "The track's hash, the part, and its curve.")

    def heard(self, playback: Playback) -> "SoundKeys":
        """The keys with the curve stored. One that they came with stays, unless it is another's."""
        track = playback.soundtrack
        origin, _, curve = self.stored.rpartition(":")
        wanted = f"{track.sha256[:16] if track else origin.partition(':')[0]}:{self.sound}"
        if curve and origin == wanted:
            return self
        if not playback.may_analyse:
            cure = "Sweep the signal's range, or use irongall explore."
            raise SettingError((), f"the runs of a sweep must all follow the same sound. {cure}")
        if track is None:
            cure = 'Give one: --soundtrack FILE, or soundtrack = "FILE" under [video].'
            raise SettingError((), f"this follows the soundtrack, and there is none. {cure}")
        curve = _curve(track.path(()), track.sha256, self.sound)
        return self.model_copy(update={"stored": f"{wanted}:{curve}"})

    def shares(self, playback: Playback, key: Key, seed: int) -> tuple[Floats, float, float]:
        try:
            return _shaped(self.stored, self.attack, self.release), CURVE_RATE, playback.offset
        except ValueError:
            raise SettingError(("stored",), "this is damaged. Take it out.") from None


def signal(
    keys: WaveKeys | SoundKeys,
    ends: tuple[Any, Any],
    playback: Playback,
    key: Key,
    seed: int,
    *,
    geometric: bool,
) -> Signal:
    """The signal at a key. Raises SettingError, with a key that starts from there."""
    keys = keys.heard(playback) if isinstance(keys, SoundKeys) else keys
    written = keys.table() | {"range": [list(e) if isinstance(e, tuple) else e for e in ends]}
    shares, rate, offset = keys.shares(playback, key, seed)
    repeats, loops = isinstance(keys, WaveKeys), bool(playback.loop)
    return Signal(shares, rate, offset, repeats, ends, geometric, playback.clock, loops, written)


@functools.lru_cache(maxsize=32)  # The preview reads a recipe anew at every change.
def _shaped(stored: str, attack: float, release: float) -> Floats:
    shares = sound.from_text(stored.rpartition(":")[2]) / 255
    shares = np.append(shares, np.zeros(round(3 * release * CURVE_RATE)))  # To die away in.
    return enveloped(shares, CURVE_RATE, attack, release, repeats=False)


@functools.lru_cache(maxsize=32)
def _curve(path: Path, sha256: str, part: str | Band) -> str:
    power = _powers(path, sha256, None)
    if part == "beat":
        shares = sound.beats(power)
    elif isinstance(part, str):
        shares = sound.loudness(power[part], power["level"], BANDS[part])
    else:
        shares = sound.loudness(_powers(path, sha256, part)["band"], power["level"], part)
    if not shares.any():
        logger.warning("Nothing is heard in %s for sound = %s.", path.name, part)
    return sound.as_text(shares)


@functools.lru_cache(maxsize=4)
def _powers(path: Path, _sha256: str, band: Band | None) -> dict[str, Floats]:
    """The power in one band, or in all those with names."""
    try:
        blocks = audio.samples_of(path, SAMPLE_RATE, sound.MAX_SECONDS)
        return sound.powers(blocks, {"band": band} if band else BANDS)
    except SettingError as error:
        raise SettingError((), error.problem) from None
