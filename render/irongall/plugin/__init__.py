"""All that it takes to write a system, a layer or a filter. The names in `__all__` are public."""

from irongall.core.errors import BlowUp, SettingError
from irongall.core.lines import Lines
from irongall.core.marks import Mark, checked_strokes
from irongall.core.memory import Memory
from irongall.core.page import Extent
from irongall.core.settings import Point, Section, setting
from irongall.core.snapshot import Legend, Snapshot, State, as_direction, linearly, stepwise
from irongall.kernels.arrays import Array
from irongall.kernels.chance import directions, uniform
from irongall.kernels.workers import Workers
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene
from irongall.maps.reading import MapReader
from irongall.maps.uses import MapUse
from irongall.plugin.computing import kernel, neighbors
from irongall.plugin.exact import atan2, cos_sin, exp, log
from irongall.plugin.image import image
from irongall.plugin.marks import dots, polylines, shape, text
from irongall.sims.region import Region
from irongall.sims.system import System
from irongall.sims.touch import PointerUses, Touch

__all__ = [
    "Array",
    "BlowUp",
    "Extent",
    "InkColor",
    "Layer",
    "Legend",
    "Lines",
    "MapReader",
    "MapUse",
    "Mark",
    "Memory",
    "Point",
    "PointerUses",
    "Region",
    "Scene",
    "Section",
    "SettingError",
    "Snapshot",
    "State",
    "System",
    "Touch",
    "Workers",
    "as_direction",
    "atan2",
    "cos_sin",
    "directions",
    "dots",
    "exp",
    "image",
    "kernel",
    "linearly",
    "log",
    "neighbors",
    "polylines",
    "setting",
    "shape",
    "stepwise",
    "strokes",
    "text",
    "uniform",
]

strokes = checked_strokes  # The kernels that paint them check no bounds.
