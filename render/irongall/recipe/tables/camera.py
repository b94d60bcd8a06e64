"""The `[camera]` table."""

import math
from typing import Literal

from irongall.core.orbit import HIGHEST, LOWEST, USUAL_ORBIT, Orbit
from irongall.core.page import Box, Extent, View
from irongall.core.settings import Point, Section, setting


class Camera(Section):
    """The `[camera]` table. By default it holds still on the extent that the system declares."""

    center: Point = setting((0.0, 0.0), "The world point in the middle of the picture.")
    zoom: float = setting(1.0, "Magnification.", ge=1e-3, le=1e30, geometric=True)
    rotate: float = setting(
        0.0, "Turns the picture anticlockwise.", unit="degrees", ge=-1e6, le=1e6
    )
    fit: Literal["contain", "cover"] = setting(
        "contain", "Show the whole extent, or fill the page."
    )
    follow: bool = setting(
        False, "Keep the subject in the middle; `center` is then counted from it."
    )
    follow_only: int | None = setting(None, "One member of it to follow, from 0.", ge=0, le=10**7)
    lag: float = setting(
        0.5, "How far it trails the subject, smoothly.", unit="s", ge=0.05, le=60, fixed=True
    )
    azimuth: float = setting(
        USUAL_ORBIT.azimuth,
        "In perspective: how far round the subject it stands, anticlockwise.",
        unit="degrees",
        ge=-1e6,
        le=1e6,
        usual=(-180, 180),
    )
    elevation: float = setting(
        USUAL_ORBIT.elevation,
        "In perspective: how steeply it looks down.",
        unit="degrees",
        ge=LOWEST,
        le=HIGHEST,
        usual=(LOWEST, HIGHEST),
    )
    distance: float = setting(
        USUAL_ORBIT.distance,
        "In perspective: nearer foreshortens more. The subject keeps its size.",
        unit="radii of the subject",
        ge=1.5,
        le=100,
        geometric=True,
        usual=(1.5, 12),
    )

    @property
    def orbit(self) -> Orbit:
        return Orbit(self.azimuth, self.elevation, self.distance, self.zoom)

    def view(self, extent: Extent, frame: Box) -> View:
        choose = min if self.fit == "contain" else max
        scale = self.zoom * choose(frame.width / extent.width, frame.height / extent.height)
        angle = math.radians(self.rotate)
        return View(frame, self.center, scale, (math.cos(angle), math.sin(angle)))
