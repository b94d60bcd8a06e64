"""The apparatus layer's parameters, and the order of its drawing."""

import functools
from typing import ClassVar

import numpy as np

from irongall.core import color
from irongall.core.marks import Mark, Outline, Shape
from irongall.core.memory import EVERY_STEP, Memory
from irongall.core.orbit import Orbit
from irongall.core.page import Box, Pair, View
from irongall.core.settings import setting
from irongall.core.snapshot import Snapshot
from irongall.kernels.arrays import Floats
from irongall.kernels.workers import Workers
from irongall.layers.engraving import stand
from irongall.layers.engraving.engraver import Engraver, silhouette
from irongall.layers.engraving.layer import Engraving, visible_marks
from irongall.layers.engraving.lines import Lines, joined, lines
from irongall.layers.engraving.projection import Projection
from irongall.layers.engraving.solids import Solid
from irongall.layers.inks import InkColor
from irongall.layers.layer import Scene
from irongall.layers.pendulum.apparatus.board import Board
from irongall.layers.pendulum.apparatus.parts import BOARD, MAP, SCALE, Instrument
from irongall.layers.pendulum.basin.layer import Basin
from irongall.layers.pendulum.trajectories import bobs_and_twins, path_of

_TOP_VIEW = View(Box(0, 0, 0, 0), (0.0, 0.0), 1.0, (1.0, 0.0))  # The world as it is, with y down.
_SHADOW_COVER = 0.45


class Apparatus(Engraving, Basin):
    """The pendulum in its frame, over a board that carries the basin map."""

    needs: ClassVar = ("bob", "twin", "release_time", "magnets")
    memory_settings: ClassVar = ()

    string: float = setting(4.8, "Its length.", unit="ring radii", ge=3.2, le=30, usual=(3.2, 9))
    duration: float = setting(
        12.0, "How long a path lasts.", unit="s", ge=0.05, le=600, fixed=True, usual=(1, 60)
    )
    path_color: InkColor = setting("ink", "The ink of a bob's path.")
    twin: bool = setting(False, "Draw the path of each bob's twin too.")
    twin_color: InkColor = setting("twin", "The ink of that path.")

    def memory(self) -> Memory:
        return Memory(self.duration, EVERY_STEP)

    def remember(self, snapshot: Snapshot, spacing: float, workers: Workers) -> Floats:
        return bobs_and_twins(snapshot)

    def projection(self, view: View, orbit: Orbit, spacing: float) -> Projection:
        return Projection.framing(Instrument(spacing, self.string).profile(), orbit, view)

    def pointed_at(self, point: Pair, view: View, orbit: Orbit, spacing: float) -> Pair | None:
        x, y = self.projection(view, orbit, spacing).on_table(np.array([point]))[0].tolist()
        return (x, y) if np.hypot(x, y) <= BOARD * spacing else None

    def draw(self, scene: Scene) -> list[Mark]:
        snapshot, unit = scene.snapshot, scene.spacing
        instrument = Instrument(unit, self.string)
        projection = self.projection(scene.view, scene.orbit, unit)
        engraver = self.engraver(scene, projection, BOARD * unit)
        magnets = instrument.magnets(snapshot["magnets"])
        frame, still, fixtures = _fixtures(instrument, tuple(magnets.values()), engraver)

        released = np.flatnonzero(snapshot["release_time"] <= snapshot.time).tolist()
        centers = instrument.lifted(snapshot["bob"][released, :2])
        bobs = [instrument.bob(center) for center in centers]
        moving = [engraver.figure(bob) for bob in bobs]
        moving += [
            lines(np.stack([instrument.pivot, each]), 2.2 * engraver.hair) for each in centers
        ]
        chords = engraver.ruling(BOARD * unit)
        casting = [*frame, *magnets.values(), *bobs]
        # On dark paper the map is the light, and a shadow is where the paper comes through.
        shadow_ink = scene.paper_color if engraver.is_on_dark else self.color
        shadow = engraver.shadow(chords, casting, _SHADOW_COVER)
        inkings = [(shadow, shadow_ink), (joined(moving), self.color)]
        for is_twin in (True, False) if self.twin else (False,):
            paths = (
                self._path(scene, instrument, engraver, bob, is_twin=is_twin) for bob in released
            )
            inkings.append((joined(paths), self.twin_color if is_twin else self.path_color))

        return [
            *self._board(scene, projection, frame, magnets),
            *(_bob_mask(bob, projection, scene.paper_color) for bob in bobs),
            *visible_marks(scene, projection, [*still, *bobs], inkings),
            *visible_marks(scene, projection, bobs, [(fixtures, self.color)]),
        ]

    def _board(
        self,
        scene: Scene,
        projection: Projection,
        frame: tuple[Solid, ...],
        magnets: dict[int, Solid],
    ) -> list[Mark]:
        shader = self.shader(scene)
        if not shader:
            return []
        tinted = tuple((solid, shader.look.inks[index]) for index, solid in magnets.items())
        x, y, _ = scene.snapshot["magnets"][0].tolist()
        return [Board(shader, projection, MAP * scene.spacing, frame, tinted, (x, y))]

    def _path(
        self, scene: Scene, instrument: Instrument, engraver: Engraver, bob: int, *, is_twin: bool
    ) -> Lines:
        """The path of a bob or its twin, heavier where it was slow, and dwindling with age."""
        path = path_of(
            scene, bob, _TOP_VIEW, scene.tolerance / engraver.projection.scale, is_twin=is_twin
        )
        youth = (1 - path.age / self.duration).clip(0, 1)
        width = engraver.hair * (3.6 + 4 / (1 + (path.speed / scene.spacing) ** 2)) * np.sqrt(youth)
        return lines(instrument.lifted(path.point * (1, -1)), width)


@functools.lru_cache(maxsize=4)
def _fixtures(
    instrument: Instrument, magnets: tuple[Solid, ...], engraver: Engraver
) -> tuple[tuple[Solid, ...], tuple[Solid, ...], Lines]:
    """The frame, all solids that stand still, and what they leave to be seen of their own lines."""
    unit, frame = instrument.unit, tuple(instrument.frame())
    solids = (*frame, *magnets, *stand.tiers(BOARD * unit))
    own = joined(
        [
            *map(engraver.figure, solids),
            stand.degrees(engraver, MAP * unit, SCALE * unit),
            stand.turned_face(engraver, SCALE * unit, BOARD * unit),
            stand.ground(engraver, BOARD * unit),
        ]
    )
    return frame, solids, own.seen(engraver.projection.eye, solids)


def _bob_mask(bob: Solid, projection: Projection, paper: str) -> Shape:
    """A patch of paper color that keeps the map, and only the map, from showing through a bob."""
    one_side, other_side = projection.points(bob.world(silhouette(bob, projection.eye, 64)))
    return Shape(Outline.of_polygons(np.vstack([one_side, other_side[::-1]])), color.rgb(paper))
