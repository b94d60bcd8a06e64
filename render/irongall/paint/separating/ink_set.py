"""The inks that a picture is printed with."""

import functools
from dataclasses import dataclass

import numpy as np

from irongall.core import color
from irongall.core.medium import Ground
from irongall.kernels.arrays import Floats, Integers
from irongall.paint.ink_amounts import Separator, separator


@dataclass(frozen=True)
class InkSet:
    """See-through inks in printing order, each with its name and the color that it prints."""

    names: tuple[str, ...]
    colors: tuple[str, ...]
    ground: Ground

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
        return self.separator.amounts(self.ground.absorption(srgb))[:, : len(self)]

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
        return self.mixed(self.amounts(srgb))
