"""The dipoles' parameters, and how they settle one another's defaults."""

from itertools import pairwise
from typing import Annotated, Any, ClassVar, Literal, Self

from pydantic import Field

from irongall.core.errors import Key, SettingError
from irongall.core.log import logger
from irongall.core.settings import IS_FILE, IS_HIDDEN, ReadFile, rivals, setting
from irongall.imports.images import darkness_of_image
from irongall.imports.words import darkness_of_word
from irongall.maps.uses import MapName
from irongall.sims.dipoles.outside import Magnet, UniformField
from irongall.sims.dipoles.species import GRIDS, MAX_SPECIES, Matrix, Weights
from irongall.sims.dipoles.starts import Moments, Shape
from irongall.sims.dipoles.wires import Electrode
from irongall.sims.far_field import (
    MAX_COUNT,
    Accuracy,
    Core,
    FarField,
    check_cost,
    has_fixed_range,
    opening_angle_setting,
    scale_setting,
)
from irongall.sims.mask import Mask, MaskText
from irongall.sims.shaping.keys import (
    Guide,
    HuggedObstacle,
    density_setting,
    guide_setting,
    obstacles_setting,
    shape_setting,
)
from irongall.sims.shaping.system import Steered

# Hard discs need space to move, and nothing else to keep them apart.
_FOR_BEADS = {"scale": 0.45, "clamp": 1.0, "repulsion": 0.0, "permeability": 0.006}
_FOR_WIRES = {"core": "collide"}
_PLAIN_STARTS = ("disc", "ring", "box")


class DipoleParameters(Steered):
    """The keys of `[sim]` for dipoles, with their checks. `Dipoles` adds the physics."""

    displaces: ClassVar = rivals("word", "image", "mask") | {"aspect": ("shape",)}

    count: int = setting(12_000, "How many magnets. More make a larger world.", ge=1, le=MAX_COUNT)
    permeability: float = setting(0.02, "How hard magnets pull and push.", ge=0, le=1000)
    torque: float = setting(0.15, "How hard the field turns a magnet.", ge=0, le=1000)
    clamp: float = setting(
        2.0, "Nearer than this, the law stops growing.", unit="scales", ge=0, le=1000
    )
    scale: float = scale_setting()
    core: Core = setting("clamp", "Within the clamp: a level law, a smooth one, or hard discs.")
    repulsion: float = setting(0.08, "How hard close neighbours push apart.", ge=0, le=1000)
    repulsion_range: float = setting(1.5, "Where that push ends.", unit="spacings", ge=0, le=1000)
    repulsion_law: Literal["soft", "inverse-square"] = setting("soft", "How that push falls off.")
    drag: float = setting(0.15, "The share of velocity lost each step.", ge=0, le=1)
    spin_drag: float = setting(0.4, "The share of spin lost each step.", ge=0, le=1)
    swim: float = setting(
        0.0, "Each magnet's own thrust along its moment.", ge=-10, le=10, usual=(0, 0.02)
    )
    agitation: float = setting(0.0, "A random kick each step.", ge=0, le=10, usual=(0, 0.1))
    species: int = setting(1, "How many kinds of magnet.", ge=1, le=MAX_SPECIES, usual=(1, 16))

    start: Shape = setting("disc", "The shape that they are scattered over.")
    moments: Moments = setting("random", "How they first point.")
    aspect: float = setting(1.0, "That shape's width over its height.", ge=0.02, le=50, fixed=True)
    hole: float = setting(0.6, "A ring's inner radius over its outer.", ge=0, le=0.99, fixed=True)
    clusters: int = setting(7, "How many clusters.", ge=1, le=1000, usual=(1, 40))
    word: Annotated[str, Field(coerce_numbers_to_str=True, max_length=200)] | None = setting(
        None, "Text to start as."
    )
    image: Annotated[str | None, IS_FILE] = setting(
        None, "An image file, whose dark parts they start as."
    )
    mask: Annotated[MaskText, IS_HIDDEN] = setting(
        "", "What a word or an image becomes in a resolved recipe."
    )
    shape: MapName | None = shape_setting()
    density: MapName | None = density_setting()
    guide: Guide | None = guide_setting()
    obstacles: tuple[HuggedObstacle, ...] = obstacles_setting()
    boundary: Literal["open", "dish", "box"] = setting("open", "No wall, a round one or a box.")
    room: float = setting(1.0, "The wall's size; at 1 it just encloses the start.", ge=0.1, le=100)

    far_field: FarField = setting(
        "tree", "Lump distant magnets well, sum all pairs, lump them crudely, or ignore them."
    )
    opening_angle: Accuracy = opening_angle_setting()
    approximation_range: Accuracy = setting(
        3.0, 'Where "coarse" and "none" begin.', unit="spacings", ge=0.01, le=1e6
    )
    drift: float = setting(0.02, "A loose bead's thrust toward the tips of wires.", ge=0, le=10)
    drift_range: float = setting(
        2.0, "About where that thrust is halved.", unit="spacings", ge=0.01, le=1e4
    )

    matrix: Matrix
    weights: Weights
    field: UniformField
    magnets: tuple[Magnet, ...] = setting((), "Tables as below.", max_length=64)
    electrodes: tuple[Electrode, ...] = setting((), "Tables as below.", max_length=64)

    @classmethod
    def from_values(cls, values: dict[str, Any], read_file: ReadFile) -> Self:
        values = _with_mask(values, read_file)
        if values.get("electrodes"):
            values = _FOR_WIRES | values
        if values.get("core") == "collide":
            values = _FOR_BEADS | values
        return super().from_values(values, read_file)

    def seeded(self, seed: int) -> Self:
        return self.model_copy(update={"matrix": self.matrix.filled(self.species, seed)})

    def following(self, name: str, written: dict[str, Any], seed: int) -> dict[Key, Any]:
        """The matrix's given grids grow and shrink with the number of species."""
        species, given = written.get("species", 1), written.get("matrix", {})
        if name != "species" or species not in range(1, MAX_SPECIES + 1):
            return {}
        grids = (each for each in GRIDS if isinstance(given.get(each), list))
        return {
            ("matrix", each): self.matrix.resized(each, int(species), seed)
            for each in grids
            if len(given[each]) not in (0, 1, species)
        }

    @property
    def starts_by_maps(self) -> bool:
        electrodes = any(each.map is not None for each in self.electrodes)
        has_maps = self.density is not None or bool(self.obstacles) or electrodes
        return has_maps and self.start in _PLAIN_STARTS

    @property
    def hole_share(self) -> float:
        return self.hole if self.start == "ring" else 0.0

    def with_aspect(self, aspect: float) -> dict[str, Any]:
        return {"aspect": aspect}

    def check(self) -> None:
        if self.density is not None and self.start not in _PLAIN_STARTS:
            problem = f'"{self.start}" decides the density itself. With sim.density, use "box".'
            raise SettingError(("start",), problem)
        if self.electrodes and self.core != "collide":
            raise SettingError(("core",), 'wires grow by contact. With electrodes, use "collide".')
        times = sorted(self.key_times())
        # A product of two animated values can peak between keyframes.
        for now in map(self.as_of, (*times, *((a + b) / 2 for a, b in pairwise(times)))):
            spacing = 1.0 if self.boundary == "open" else min(now.room, 1.0)
            diameter = now.clamp * now.scale
            fixed_range = now.approximation_range if has_fixed_range(self.far_field) else 0.0
            near = max(3 * diameter, now.repulsion_range, fixed_range)
            check_cost(self.count, self.far_field, near / spacing)
            if self.core == "collide" and not 0 < diameter <= spacing:
                discs = f"hard discs clamp x scale = {diameter:g} across"
                problem = f"{discs} do not fit {spacing:g} apart"
                cure = f"Try sim.clamp = 1 and sim.scale = {spacing / 2:g}."
                raise SettingError(("clamp",), f"{problem}. {cure}")


def _with_mask(values: dict[str, Any], read_file: ReadFile) -> dict[str, Any]:
    """The values, with any word or image turned into a mask.

    A resolved recipe keeps only the mask, so it needs neither the file nor the font.
    """
    values = dict(values)
    word, image = values.pop("word", None), values.pop("image", None)
    if word is not None and image is not None:
        raise SettingError(("image",), "the start is a word or an image, not both. Take one out.")
    given = "word" if word is not None else "image" if image is not None else None
    start = values.setdefault("start", given or ("image" if values.get("mask") else "disc"))
    if start not in ("word", "image"):
        if given:
            notice = 'sim.%s is not used while sim.start is "%s". Set that to "%s".'
            logger.warning(notice, given, start, given)
    elif image is not None:
        values["mask"] = Mask(darkness_of_image(read_file("image", image))).write()
    elif word is not None:
        values["mask"] = Mask(darkness_of_word(word)).write()
    elif not values.get("mask"):
        cure = f'Give sim.{start} = "...".'
        raise SettingError(("start",), f"there is no {start} to start as. {cure}")
    return values
