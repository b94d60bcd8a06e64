"""How each species feels each other, and the weights that bend the law for all of them."""

from typing import Annotated, Any, Self

import numpy as np
from pydantic import BeforeValidator, Field

from irongall.core.errors import Key, SettingError
from irongall.core.log import logger
from irongall.core.settings import IS_GRID, IS_SWITCHES, Section, setting
from irongall.kernels import chance, lanes
from irongall.kernels.arrays import Floats

MAX_SPECIES = 2 * lanes.LANES


def _rows(value: object) -> object:
    """Check that a grid is square. One number stands for a whole grid of it."""
    value = value if isinstance(value, list | tuple) else [[value]]
    if not all(isinstance(row, list | tuple) and len(row) == len(value) for row in value):
        raise ValueError("is not square. Write a row for each species, as [[1, 0], [-1, 1]]")
    return value


Grid = Annotated[
    tuple[tuple[Annotated[float, Field(ge=-100, le=100)], ...], ...],
    BeforeValidator(_rows),
    IS_GRID,
]

# The range of each draw: for a species with itself, and with another.
_DRAWS = {
    "pull": ((0.5, 1.5), (-1.0, 1.5)),
    "torque": ((0.5, 1.5), (0.3, 1.5)),
    "repulsion": ((0.8, 1.4), (0.4, 1.8)),
}
_INTERACTING = 0.85  # The share of pairs of different species.
GRIDS = ("interacts", *_DRAWS)


class Matrix(Section):
    """A row says how one species feels each. The seed draws any grid that is not given."""

    draw: int = setting(1, "Which of the seed's draws to use.", ge=0, le=10**9, usual=(1, 100))
    interacts: Annotated[Grid, IS_SWITCHES] = setting(
        (), "1 if it feels that species at all, and 0 if not."
    )
    pull: Grid = setting((), "Scales `permeability`.")
    torque: Grid = setting((), "Scales `torque`.")
    repulsion: Grid = setting((), "Scales `repulsion`. Negative attracts.")

    def filled(self, species: int, seed: int) -> Self:
        """This matrix with every grid at full size, and drawn by the seed if it was not given."""
        if species == 1 and not any(getattr(self, name) for name in GRIDS):
            return self  # So that more species, added to the resolved recipe, get a draw.
        grids = {}
        for name in GRIDS:
            grid = np.array(getattr(self, name) or self._drawn(name, species, seed), float)
            if len(grid) not in (1, species):
                problem = f"this has {len(grid)} rows, and there are {species} species"
                raise SettingError(
                    ("matrix", name),
                    f"{problem}. Change sim.species, or write [] to have the seed draw it.",
                )
            rows = np.broadcast_to(grid, (species, species)).tolist()
            grids[name] = tuple(map(tuple, rows))
        return self.model_copy(update=grids)

    def check(self) -> None:
        if any(cell not in (0, 1) for row in self.interacts for cell in row):
            raise SettingError(("interacts",), "write only 0 and 1 here.")

    def buttons(self) -> dict[str, dict[str, Any]]:
        return {"draw anew": {"draw": self.draw + 1}}

    def following(self, name: str, written: dict[str, Any], seed: int) -> dict[Key, Any]:
        if name == "draw" and (given := [each for each in GRIDS if written.get(each)]):
            logger.info("Given grids stay: %s. Reset one to have it drawn.", ", ".join(given))
        return {}

    def resized(self, name: str, species: int, seed: int) -> list[list[float]]:
        """A grid for another number of species. The seed draws any new cells."""
        grid, known = np.array(self._drawn(name, species, seed)), np.array(getattr(self, name))
        grid[: len(known), : len(known)] = known[:species, :species]
        return list(grid.tolist())

    def scales(self) -> Floats:
        """The (3, source, target) scales of torque, pull and repulsion, padded to whole lanes."""
        if not self.interacts:
            return np.ones((3, 1, lanes.LANES))
        grids = np.array([self.torque, self.pull, self.repulsion]) * np.array(self.interacts)
        return np.stack([lanes.table(grid.T, dtype=np.float64) for grid in grids])

    def _drawn(self, name: str, species: int, seed: int) -> Any:
        if species == 1:
            return [[1.0]]
        shares = chance.uniform(seed, f"matrix {self.draw} {name}", species * species)
        shares, is_own = shares.reshape(species, species), np.eye(species) == 1
        if name == "interacts":
            return (is_own | (shares < _INTERACTING)).astype(float)
        # Each row is centered. Or some seeds would collapse into one blot, and others stay a gas.
        shares += 0.5 - shares.cumsum(axis=1)[:, -1:] / species
        own, other = (low + (high - low) * shares for low, high in _DRAWS[name])
        return np.floor(100 * np.where(is_own, own, other) + 0.5) / 100


def _weight(term: str) -> Any:
    return setting(1.0, f"Of {term}.", ge=-100, le=100, usual=(-2, 2))


class Weights(Section):
    """A signed weight on each term of the law. At anything but 1 it is no longer magnetism."""

    field_radial: float = _weight("3 (mj.u) u in B")
    field_source: float = _weight("-mj in B")
    force_target: float = _weight("(mj.u) mi in F")
    force_source: float = _weight("(mi.u) mj in F")
    force_parallel: float = _weight("(mi.mj) u in F")
    force_radial: float = _weight("-5 (mi.u)(mj.u) u in F")
