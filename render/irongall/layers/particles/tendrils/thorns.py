"""Spurs along the tendrils, as on a briar."""

from typing import NamedTuple

import numpy as np

from irongall.kernels import chance
from irongall.kernels.arrays import Floats, Integers

_ALONG = np.linspace(0, 1, 8)
_PROFILE = (1 - _ALONG) ** 1.7  # Hollow sides make a broad foot and a needle's point.
_LENGTH = 2.6  # Spacings, for the longest on the heaviest line.
_HOOK = 0.55  # How far the point sweeps back along the line, in lengths.


class Thorns(NamedTuple):
    """The thorns as polylines on the page, with a weight at each vertex."""

    starts: Integers  # as in Strokes
    point: Floats
    weight: Floats
    owner: Integers  # the particle that each vertex grows from


def thorns(point: Floats, heading: Floats, weight: Floats, size: float) -> Thorns:
    """A thorn on each particle, given the weight of its line.

    Side and length are drawn by the particle's number, so a thorn keeps its shape as it travels,
    and grows and shrinks with its line. `size` is in page units.
    """
    count = len(point)
    side = np.where(chance.uniform(0, "thorn side", count) < 0.5, -1, 1)
    vigor = chance.uniform(0, "thorn length", count) ** 2
    length = size * _LENGTH * (0.25 + 0.75 * vigor) * np.sqrt(weight)
    outward = heading[:, ::-1] * np.stack([-side, side], axis=1)
    back = _HOOK * _ALONG * (0.5 + _ALONG)
    shape = outward[:, None] * _ALONG[:, None] - heading[:, None] * back[:, None]
    foot = weight * (0.7 + 0.3 * vigor)
    return Thorns(
        starts=len(_ALONG) * np.arange(count + 1),
        point=(point[:, None] + shape * length[:, None, None]).reshape(-1, 2),
        weight=np.outer(foot, _PROFILE).ravel(),
        owner=np.repeat(np.arange(count), len(_ALONG)),
    )
