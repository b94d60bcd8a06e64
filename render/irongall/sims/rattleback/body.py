"""The rattleback's shape and how its mass is spread."""

import math

from irongall.core.errors import SettingError
from irongall.core.settings import Section, setting


def _length(default: float, help: str, usual: tuple[float, float]) -> float:
    return setting(default, help, unit="m", ge=1e-4, le=10, fixed=True, usual=usual)


def _moment(default: float, help: str, usual: tuple[float, float]) -> float:
    return setting(default, help, unit="kg m²", ge=1e-12, le=1e4, fixed=True, usual=usual)


class Body(Section):
    """The lower half of an ellipsoid. Its x axis runs along it, y across and z up."""

    half_length: float = _length(0.2, "The semi-axis along it.", (0.05, 0.3))
    half_width: float = _length(0.03, "The semi-axis across it.", (0.02, 0.06))
    depth: float = _length(0.02, "The semi-axis from deck to keel.", (0.01, 0.03))
    drop: float = setting(
        0.005,
        "How far the mass center lies below the deck.",
        unit="m",
        ge=0,
        le=10,
        fixed=True,
        usual=(0, 0.01),
    )
    mass: float = setting(1.0, "Its mass.", unit="kg", ge=1e-4, le=1e4, fixed=True, usual=(0.5, 2))
    roll_inertia: float = _moment(2e-4, "About x, through the mass center.", (1.5e-4, 6e-4))
    pitch_inertia: float = _moment(16e-4, "About y.", (1e-3, 3e-3))
    spin_inertia: float = _moment(17.5e-4, "About z.", (1e-3, 3e-3))
    skew: float = setting(
        -0.5e-4,
        "The xy entry of the inertia matrix. Its sign picks the preferred sense.",
        unit="kg m²",
        ge=-1e4,
        le=1e4,
        fixed=True,
        usual=(-1e-4, 1e-4),
    )

    def check(self) -> None:
        if self.drop >= self.depth:
            problem = "that puts the mass center outside the hull"
            raise SettingError(("drop",), f"{problem}. Keep it below the depth, {self.depth:g}.")
        most = math.sqrt(self.roll_inertia * self.pitch_inertia)
        if abs(self.skew) > 0.99 * most:
            problem = "no body with these moments of inertia is so skewed"
            raise SettingError(("skew",), f"{problem}. Keep within {0.99 * most:.3g} of 0.")

    def hull(self) -> tuple[float, float, float, float]:
        """The three semi-axes, and the drop of the mass center."""
        return self.half_length, self.half_width, self.depth, self.drop

    def masses(self) -> tuple[float, ...]:
        """The mass, the three moments of inertia, and the skew."""
        return self.mass, self.roll_inertia, self.pitch_inertia, self.spin_inertia, self.skew

    def rocking_rate(self, gravity: float) -> float:
        """A bound on how fast it rocks when nearly upright, in radians a second."""
        along, across = (each * each / self.depth for each in (self.half_length, self.half_width))
        height = self.depth - self.drop
        roll, pitch = self._inverse_moments()
        stiffness = abs(across - height) * roll + abs(along - height) * pitch
        return math.sqrt(self.mass * gravity * stiffness)

    def mobility(self) -> float:
        """About how much a unit of friction accelerates the contact when it is upright."""
        height = self.depth - self.drop
        return 1 / self.mass + height * height * max(self._inverse_moments())

    def _inverse_moments(self) -> tuple[float, float]:
        determinant = self.roll_inertia * self.pitch_inertia - self.skew * self.skew
        return self.pitch_inertia / determinant, self.roll_inertia / determinant
