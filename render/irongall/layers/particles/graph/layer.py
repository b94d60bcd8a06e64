"""The graph's parameters, and the strength of each link."""

from typing import ClassVar

import numpy as np

from irongall.core.marks import Mark, strokes
from irongall.core.settings import setting
from irongall.kernels.arrays import Floats, Integers
from irongall.kernels.easing import smoothstep
from irongall.kernels.jit import kernel
from irongall.layers.inks import InkColor
from irongall.layers.layer import Scene
from irongall.layers.particles.boxes import tree_of
from irongall.layers.particles.coloring import Colored, KeepsInks
from irongall.layers.particles.graph.nearest import NOBODY, Nearest, find_nearest

# A neighbour that is overtaken fades until it is this much farther than the last who counts.
# So links hand over gradually, and a lattice, where all are tied, is drawn whole.
_NEAR_TIE = 0.15
_RUNNERS_UP = 5
_FADING = 0.3  # The last share of the reach, over which a link fades away.
_WIDTH = 0.17  # Spacings, for the shortest link at a weight of 1.


class Graph(Colored):
    """Each particle joined to its nearest neighbours, more finely the farther they are."""

    needs: ClassVar = ("position",)

    neighbors: int = setting(4, "How many each particle is joined to.", ge=1, le=16)
    reach: float = setting(
        3.0, "The longest link.", unit="spacings", ge=0.01, le=1000, usual=(0.5, 8)
    )
    width: float = setting(1.0, "Line weight. Lines scale with the spacing.", ge=0, le=50)
    color: InkColor = setting("ink", "The ink of a short link.")
    far_color: InkColor = setting("wash", "The ink of a long one.")
    opacity: float = setting(0.9, "How much one link hides.", ge=0, le=1)

    def draw(self, scene: Scene) -> list[Mark]:
        position, view = scene.snapshot["position"], scene.view
        reach = self.reach * scene.spacing
        nearest = find_nearest(tree_of(position), self.neighbors + _RUNNERS_UP, reach)
        ends, length, strength = _links(nearest, self.neighbors, reach)

        weight = strength * (1 - 0.7 * length)
        lines = strokes(
            starts=2 * np.arange(len(length) + 1),
            point=np.take(view.points(position), ends, axis=0),
            width=np.repeat(weight * (self.width * _WIDTH * scene.spacing * view.scale), 2),
            opacity=self.opacity,
        )
        if self.color_array:
            colors = self.colors(scene.snapshot[self.color_array], scene)
            return self.tinted(lines, np.take(colors, ends, axis=0), scene)
        return scene.inks.lay(lines, self.far_color, self.color, np.repeat(1.5 * weight, 2))


class GraphInTrueInks(KeepsInks, Graph, revision=2):
    """Each particle joined to its nearest neighbours, more finely the farther they are."""


@kernel
def _links(nearest: Nearest, counted: int, reach: float) -> tuple[Integers, Floats, Floats]:
    """Each link once: its ends in a flat list, its length in reaches, and its strength up to 1."""
    neighbor, distance = nearest
    ends = np.empty(2 * neighbor.size, np.int32)
    length, strength = np.empty(neighbor.size, np.float32), np.empty(neighbor.size, np.float32)
    links = 0
    for i in range(len(neighbor)):
        circle = distance[i, counted - 1]
        for place, j in enumerate(neighbor[i]):
            # The end with the wider circle of neighbours holds the link more strongly.
            if j == NOBODY or (distance[j, counted - 1], j) > (circle, i):
                continue
            length[links] = distance[i, place] / reach
            overtaken = (distance[i, place] - circle) / (_NEAR_TIE * circle + 1e-30)
            strength[links] = smoothstep(1 - overtaken) * smoothstep((1 - length[links]) / _FADING)
            if strength[links] > 0:
                ends[2 * links], ends[2 * links + 1] = i, j
                links += 1
    return ends[: 2 * links], length[:links], strength[:links]
