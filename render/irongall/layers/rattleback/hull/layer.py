"""The hull layer's parameters, and the order of its drawing."""

import functools
from typing import ClassVar

import numpy as np

from irongall.core.marks import Mark
from irongall.core.memory import EVERY_STEP, Memory
from irongall.core.settings import setting
from irongall.core.snapshot import Snapshot
from irongall.kernels.arrays import Floats
from irongall.kernels.workers import Workers
from irongall.layers.engraving import stand
from irongall.layers.engraving.engraver import Engraver
from irongall.layers.engraving.layer import Engraving, visible_marks
from irongall.layers.engraving.lines import Lines, joined
from irongall.layers.engraving.projection import Projection
from irongall.layers.engraving.solids import Solid
from irongall.layers.inks import InkColor
from irongall.layers.layer import Scene
from irongall.layers.rattleback.hull import body, traces

# In radii of the board.
_SPIRAL, _SCALE = (0.6, 0.86), (0.885, 0.925)
_HEADROOM = 0.25


class Hull(Engraving):
    """The rattleback rocking on its table, with a spiral of its heading that turns back with it."""

    needs: ClassVar = ("attitude", "center", "hull", "reversed")
    memory_settings: ClassVar = ()

    exaggerate: float = setting(1.0, "Multiplies the tilt.", ge=1, le=1000, usual=(1, 12))
    board: float = setting(
        1.22, "The table's radius.", unit="half-lengths of the hull", ge=1, le=20, usual=(1.1, 2.5)
    )
    duration: float = setting(
        4.0, "How long its traces last.", unit="s", ge=0.05, le=120, fixed=True, usual=(0.5, 8)
    )
    track: float = setting(1.0, "The weight of the contact's track.", ge=0, le=20, usual=(0, 3))
    spiral: float = setting(1.0, "The weight of the heading's spiral.", ge=0, le=20, usual=(0, 3))
    trace_color: InkColor = setting("ink", "The ink of both, until the spin reverses.")
    reversed_color: InkColor = setting("accent", "Their ink after that.")

    def memory(self) -> Memory:
        return Memory(self.duration, EVERY_STEP)

    def remember(self, snapshot: Snapshot, spacing: float, workers: Workers) -> Floats:
        return _pose_row(snapshot)

    def draw(self, scene: Scene) -> list[Mark]:
        snapshot = scene.snapshot
        half_length = float(snapshot["hull"][:2].max())
        radius = self.board * half_length
        hull_ring = (half_length, max(_HEADROOM * half_length, float(snapshot["hull"][2])))
        projection = Projection.framing(
            np.vstack([radius * stand.PROFILE, hull_ring]), scene.orbit, scene.view
        )
        engraver = self.engraver(scene, projection, radius)
        solid, trail = self._body_and_trail(scene)

        if engraver.is_on_dark:
            shade = engraver.glow(engraver.ruling(_SCALE[0] * radius), [solid], 0.07)
        else:
            shade = engraver.shadow(engraver.ruling(radius), [solid], 0.5)
        engraved = joined([_board_lines(engraver, radius), shade, body.figure(engraver, solid)])
        inkings = [(engraved, self.color)]
        if len(trail.time) > 1:
            ring = (radius * _SPIRAL[0], radius * _SPIRAL[1])
            fine, heavy = 1.3 * self.track * engraver.hair, 4.5 * self.spiral * engraver.hair
            for is_reversed, ink in ((False, self.trace_color), (True, self.reversed_color)):
                track = traces.track(trail, fine, is_reversed=is_reversed)
                spiral = traces.spiral(trail, *ring, heavy, is_reversed=is_reversed)
                inkings.append((joined([track, spiral]).inked(), ink))
        return visible_marks(scene, projection, [solid], inkings)

    def _body_and_trail(self, scene: Scene) -> tuple[Solid, traces.Trail]:
        """The body as it lies now, and its past."""
        now = scene.snapshot
        past = [each for each in scene.past if 1e-6 < each.age < now.time + 1e-6]
        ages, rows = zip(*past, (0.0, _pose_row(now)), strict=True)
        age, (attitude, center, reversal) = np.array(ages), np.hsplit(np.array(rows), [4, 7])
        poses = body.posed(attitude, center, now["hull"], self.exaggerate)
        # Taken abeam, where the hull itself does not hide the newest part of the spiral.
        x, y, _ = poses.semi_axes[:, 1].T
        heading, youth = np.unwrap(np.arctan2(y, x)), (1 - age / self.duration).clip(0, 1)
        is_reversed = reversal[:, 0] > 0.5
        trail = traces.Trail(now.time - age, poses.contact, heading, is_reversed, youth)
        return poses.last(), trail


def _pose_row(snapshot: Snapshot) -> Floats:
    return np.concatenate([snapshot[name] for name in ("attitude", "center", "reversed")])


@functools.lru_cache(maxsize=4)
def _board_lines(engraver: Engraver, radius: float) -> Lines:
    """The lines of the board that the board itself does not hide."""
    tiers, (inner, outer) = stand.tiers(radius), (radius * share for share in _SCALE)
    face = [stand.degrees(engraver, inner, outer), stand.turned_face(engraver, outer, radius)]
    own = joined([*map(engraver.figure, tiers), *face, stand.ground(engraver, radius)])
    return own.seen(engraver.projection.eye, tiers)
