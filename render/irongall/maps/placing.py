"""A recipe's maps, laid in the world of its system."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from irongall.core.page import View
from irongall.kernels.arrays import Floats
from irongall.kernels.exact import cos_sin
from irongall.maps import tones
from irongall.maps.contours import contours
from irongall.maps.edges import edges
from irongall.maps.grid import Affine, Grid, composed, inverted
from irongall.maps.pictures import NOISE_PERIOD, Picture
from irongall.maps.table import Map
from irongall.maps.tones import Grade

Room = tuple[float, float, bool]
"""The half width and half height of where a system starts, and whether it is an ellipse."""


@dataclass(frozen=True)
class PlacedMap:
    """One map at one time, in the world or on the page. Equal ones hash alike."""

    picture: Picture
    grade: Grade
    to_picture: Affine
    is_on_dark: bool

    @property
    def unplaced(self) -> tuple[Picture, Grade]:
        return self.picture, self.grade

    def values(self, *, as_ink: bool = True, finest: float = 0.0) -> Grid:
        """Its values. Those that stand for ink are a photograph's lights under a dark theme.

        Given the `finest` size that will be seen, it has no detail to flicker at that size.
        """
        by_light = as_ink and self.is_on_dark and self.picture.is_photograph
        grid = tones.tones(self.picture, self._softened(finest), by_light)
        return grid.seen_from(self.to_picture)

    def cover(self, points: Floats, finest: float = 0.0) -> Floats:
        """How opaque its picture is at (n, 2) points, as (n, 1)."""
        grid = tones.cover(self.picture, self._softened(finest).blur)
        return grid.seen_from(self.to_picture).at(points)

    def colors(self, points: Floats, finest: float = 0.0) -> Floats:
        """Its (n, 3) sRGB colors at (n, 2) points."""
        parts = tones.colors(self.picture, self._softened(finest).blur)
        gray, tint = (each.seen_from(self.to_picture).at(points) for each in parts)
        return np.clip(gray + tint, 0, 1)

    def contours(self, smoothing: float) -> Grid:
        grade = self.grade._replace(invert=False, range=(0.0, 1.0))  # These move no contour.
        return contours(self.picture, grade, smoothing).seen_from(self.to_picture)

    def edges(self) -> Grid:
        return edges(self.picture, self.grade).seen_from(self.to_picture)

    def on_page(self, view: View) -> "PlacedMap":
        (cosine, sine), (left, top, width, height) = view.turn, view.frame
        x, y, cosine, sine = *view.center, cosine * view.scale, sine * view.scale
        to_page = composed(
            (cosine, -sine, left + width / 2, -sine, -cosine, top + height / 2),
            (1.0, 0.0, -x, 0.0, 1.0, -y),
        )
        return replace(self, to_picture=composed(self.to_picture, inverted(to_page)))

    def _softened(self, finest: float) -> Grade:
        share = finest * math.hypot(*self.to_picture[:2])
        if share < 1.5 * self.picture.dark.cell:
            return self.grade
        # In steps, so that a zoom need not blur it anew for every frame.
        blur = min(0.4 * 2 ** (round(2 * math.log2(share)) / 2), 0.5)
        return self.grade._replace(blur=max(self.grade.blur, blur))


@dataclass(frozen=True)
class Maps:
    """The tables under `[maps]`, with all else that decides their values."""

    tables: Mapping[str, Map] = field(default_factory=dict)
    seed: int = 0
    is_on_dark: bool = False  # whether the ink is lighter than the paper
    room: Room = (1.0, 1.0, False)

    def within(self, room: Room) -> "Maps":
        return replace(self, room=room)

    def aspect(self, name: str) -> float:
        """A map's own width over its height."""
        width, height = self._picture(name).size
        return width / height

    def placed(self, name: str, time: float) -> PlacedMap:
        now, picture = self.tables[self._named(name)].as_of(time), self._picture(name)
        (half_width, half_height, is_round), (width, height) = self.room, picture.size
        across, down = width / (2 * half_width), height / (2 * half_height)
        if picture.beyond != "constant":
            shrink = across / (NOISE_PERIOD * now.noise if now.noise else 1)
        else:
            shrink = math.sqrt(across * across + down * down) if is_round else max(across, down)
        turn = cos_sin(math.pi / 180 * (now.rotate % 360))
        cosine, sine = (each * shrink / now.scale for each in turn)
        to_middle = (1.0, 0.0, -now.at[0] * half_width, 0.0, 1.0, -now.at[1] * half_height)
        to_picture = composed((cosine, sine, 0.0, -sine, cosine, 0.0), to_middle)
        return PlacedMap(picture, now.grading, to_picture, self.is_on_dark)

    def is_animated(self, name: str) -> bool:
        return self.tables[self._named(name)].is_animated

    def some(self, names: Iterable[str]) -> dict[str, Map]:
        """The maps with those names."""
        return {name: self.tables[name] for name in map(self._named, names)}

    def _picture(self, name: str) -> Picture:
        return self.tables[self._named(name)].picture(self.seed, self._named(name))

    def _named(self, name: str) -> str:
        return name or next(iter(self.tables))
