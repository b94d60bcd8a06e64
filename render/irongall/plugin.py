"""What another package needs in order to add a system or a layer. These names are public."""

from irongall.core.errors import BlowUp, SettingError
from irongall.core.marks import checked_strokes
from irongall.core.memory import Memory
from irongall.core.page import Extent
from irongall.core.settings import Point, setting
from irongall.core.snapshot import Legend, as_direction, linearly, stepwise
from irongall.kernels.chance import directions, uniform
from irongall.kernels.exact import atan2, cos_sin, exp, log
from irongall.layers.inks import InkColor
from irongall.layers.layer import Layer, Scene
from irongall.sims.system import System

__all__ = [
    "BlowUp",
    "Extent",
    "InkColor",
    "Layer",
    "Legend",
    "Memory",
    "Point",
    "Scene",
    "SettingError",
    "System",
    "as_direction",
    "atan2",
    "cos_sin",
    "directions",
    "exp",
    "linearly",
    "log",
    "setting",
    "stepwise",
    "strokes",
    "uniform",
]

strokes = checked_strokes  # The kernels that paint them check no bounds.
