"""The inks that a picture is printed with."""

import functools
from dataclasses import dataclass

import numpy as np

from irongall.core import color
from irongall.core.medium import Ground
from irongall.kernels.arrays import Floats, Integers
from irongall.paint.ink_amounts import Separator, separator

_SOLID_FIRST = 1e-3  # Only enough to break a tie.
_HAZE = 0.05  # So little ink is a medium's halo, whose hue may be another ink's.
_UNEXPLAINED = 0.08  # An absorption.


@dataclass(frozen=True)
class InkSet:
    """See-through inks in printing order, each with its name and the color that it prints."""

    names: tuple[str, ...]
    colors: tuple[str, ...]
    ground: Ground
    is_unmixed: bool = False  # whether each mark takes a single ink

    def __len__(self) -> int:
        return len(self.colors)

    @functools.cached_property
    def absorptions(self) -> Floats:
        """(inks, 3) the absorption of each."""
        return self.ground.absorption(np.array([color.rgb(each) for each in self.colors]))

    @property
    def strongest_first(self) -> list[int]:
        """The inks' numbers, from the one that stands out most from the paper."""
        paper = color.lightness(self.ground.paper)
        return sorted(range(len(self)), key=lambda n: -abs(color.lightness(self.colors[n]) - paper))

    @property
    def separator(self) -> Separator:
        return separator(tuple(map(tuple, self.absorptions.tolist())))

    def amounts(self, srgb: Floats) -> Floats:
        """(n, inks) amounts from 0 to 1, which come nearest to (n, 3) colors."""
        absorption = self.ground.absorption(srgb)
        if not self.is_unmixed:
            return self.separator.amounts(absorption)[:, : len(self)]
        # A medium may deepen an ink. What two coats of it cannot explain is one ink over another.
        amounts = self._tints(absorption)
        twice = 1 - (1 - amounts @ self.absorptions.clip(0, 1)) ** 2
        crosses = (absorption - twice).max(axis=1) > _UNEXPLAINED
        amounts = np.minimum(amounts, 2 * (amounts - _HAZE)).clip(0)
        amounts[crosses] = self.separator.amounts(absorption[crosses])[:, : len(self)]
        return amounts

    def _tints(self, absorption: Floats) -> Floats:
        """Amounts of one ink for each color: the likest, and about as strong as the color is."""
        absorption, inks = absorption.clip(0, 1), self.absorptions.clip(0, 1)
        powers, matches = (inks * inks).sum(axis=1) + 1e-9, absorption @ inks.T
        power = (absorption * absorption).sum(axis=1, keepdims=True)
        tints = (matches / powers).clip(0, 1)
        # Of two inks with one hue, the one that is nearer as it is.
        errors = tints * (tints * powers - 2 * matches) + _SOLID_FIRST * power * (1 - tints)
        is_chosen = errors.argmin(axis=1)[:, None] == np.arange(len(self))
        return (is_chosen * np.sqrt(power / powers).clip(0, 1)).astype(np.float32)

    def mixed(self, amounts: Floats) -> Floats:
        """The (n, 3) colors that amounts of the inks print on the paper."""
        through = np.ones((len(amounts), 3), np.float32)
        for ink, own in enumerate(self.absorptions):
            through *= 1 - amounts[:, ink, None] * own
        return (self.ground.rgb + (1 - through) * self.ground.headroom).clip(0, 1)

    def nearest(self, srgb: Floats) -> tuple[Integers, Floats]:
        """For each color, the ink of which it is most nearly a tint, and how far off that is."""
        paper = color.to_oklab(self.ground.paper)
        own, misses = color.srgb_to_oklab(srgb) - paper, []
        for ink in (color.to_oklab(each) - paper for each in self.colors):
            tint = (own @ ink / (ink @ ink + 1e-9)).clip(0, 1)
            # Of two inks with one hue, the one that is nearer as it is.
            misses.append(np.linalg.norm(own - tint[:, None] * ink, axis=1) + 0.05 * (1 - tint))
        return np.argmin(misses, axis=0), np.min(misses, axis=0)

    def __call__(self, srgb: Floats) -> Floats:
        """The colors that it prints in place of some."""
        if self.is_unmixed:
            return self.mixed(self._tints(self.ground.absorption(srgb)))
        return self.mixed(self.amounts(srgb))
