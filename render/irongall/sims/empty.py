"""What stands in for the system of a recipe that has none, such as a page of figures."""

from typing import ClassVar, Self

import numpy as np
from pydantic import PrivateAttr

from irongall.core.page import Extent
from irongall.core.snapshot import State
from irongall.kernels.workers import Workers
from irongall.sims.system import System


class NoSystem(System):
    """A system in which nothing happens. No recipe can name it."""

    classes_by_kind: ClassVar = {}
    steps_per_second: ClassVar = 10
    exports: ClassVar = {}
    followed: ClassVar = ""
    uses_seed: ClassVar = False

    _extent: Extent = PrivateAttr(Extent(2.0, 2.0, 0.02))

    def shaped_like(self, other: System) -> Self:
        """A copy whose paper lies, or is cut, as that of another system would."""
        shaped = self.model_copy()
        shaped._extent = other.extent()
        return shaped

    def extent(self) -> Extent:
        return self._extent

    def begin(self, seed: int, workers: Workers) -> State:
        return {"nothing": np.zeros(0)}

    def advance(self, state: State, step: int, workers: Workers) -> State:
        return state
