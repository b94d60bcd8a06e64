"""A whole recipe, and the checks that span its tables."""

from collections.abc import Iterator, Mapping
from typing import Annotated, Any, Self

from pydantic import PrivateAttr

from irongall.core.errors import Key, SettingError, errors_within, suggest
from irongall.core.history import MAX_CHARTED_STEPS
from irongall.core.medium import Medium
from irongall.core.page import Size
from irongall.core.settings import IS_HIDDEN, ReadFile, Section, setting
from irongall.layers.layer import Charted
from irongall.layers.map import DrawnMap
from irongall.maps.placing import Maps
from irongall.maps.table import Map
from irongall.paint.brushes import Painter
from irongall.recipe.tables.camera import Camera
from irongall.recipe.tables.colophon import colophon
from irongall.recipe.tables.parts import (
    MAX_FIGURES,
    MAX_SHOTS,
    Figure,
    Grid,
    Part,
    Shot,
    fills_the_page,
)
from irongall.recipe.tables.plate import Plate
from irongall.recipe.tables.poster import Poster
from irongall.recipe.tables.style import Style, layer_key
from irongall.recipe.tables.sweep import Sweep
from irongall.recipe.tables.traits import Trait, describe_traits
from irongall.recipe.tables.video import Video
from irongall.sims.empty import NoSystem
from irongall.sims.system import System

FORMAT = 1
MAX_SEED = 2**63 - 1
MAX_MAPS = 16
PART_KEYS = ("figures", "shots")


class Recipe(Section):
    """Everything that decides an artwork."""

    format: Annotated[int, IS_HIDDEN] = setting(FORMAT, "The version of the recipe format.", ge=1)
    seed: Annotated[int, IS_HIDDEN] = setting(1, "Decides every random draw.", ge=0, le=MAX_SEED)
    painter: Painter = setting("ink", "What draws strokes; cairo is the slow reference.")
    traits: Annotated[dict[str, Trait], IS_HIDDEN] = setting(
        {},
        "Choices that the seed makes. An option sets any keys, and may have `weight` and `when`.",
    )
    maps: dict[str, Map] = setting({}, "Pictures, type and noise that other tables name.")
    sim: System
    style: Style
    camera: Camera
    plate: Plate | None = None
    sweep: Sweep | None = None
    video: Video
    poster: Poster
    grid: Annotated[Grid | None, IS_HIDDEN] = None
    figures: Annotated[tuple[Figure, ...], IS_HIDDEN] = setting((), "", max_length=MAX_FIGURES)
    shots: Annotated[tuple[Shot, ...], IS_HIDDEN] = setting((), "", max_length=MAX_SHOTS)

    _parts: Mapping[Key, "Recipe"] = PrivateAttr(default_factory=dict)
    _runs: Mapping[Key, Key] = PrivateAttr(default_factory=dict)

    @classmethod
    def from_values(cls, values: dict[str, Any], read_file: ReadFile) -> Self:
        recipe = super().from_values(values, read_file)
        recipe._check_map_names()
        layers = {
            name: layer.under_name(name, recipe.maps) if isinstance(layer, DrawnMap) else layer
            for name, layer in recipe.style.layers.items()
        }
        style = recipe.style.model_copy(update={"layers": layers})
        return recipe.model_copy(update={"style": style}).with_sim(recipe.sim)

    def with_sim(self, sim: System) -> Self:
        """The recipe with a system, which is given its maps."""
        self._check_named_maps(sim, ("sim",))
        with errors_within(("sim",)):
            sim = sim.given_maps(Maps(self.maps, self.seed, self.style.is_light_on_dark))
        return self.model_copy(update={"sim": sim})

    def with_parts(self, parts: Mapping[Key, "Recipe"], **tables: Any) -> Self:
        """The recipe with those that its figures or shots show, and with some tables changed."""
        whole = self.model_copy(update=tables)
        whole._parts, firsts = parts, dict[str, Key]()
        is_page = whole.figures and not whole.is_filled_by_parts
        whole._runs = {
            k: firsts.setdefault(v._run_table(), k) if is_page else k for k, v in parts.items()
        }
        return whole

    @property
    def parts(self) -> Mapping[Key, "Recipe"]:
        """The recipe that each figure or shot shows, under a key such as ("figures", 0)."""
        return self._parts

    def part(self, key: Key) -> "Recipe":
        """A figure's or a shot's recipe; or for no key, this one."""
        return self.parts[key] if key else self

    def entry(self, key: Key) -> Part:
        """What it says of one of its parts."""
        return (self.figures or self.shots)[int(key[1])]

    def figure_named(self, name: str) -> Key:
        return ("figures", [each.name for each in self.figures].index(name))

    def run_of(self, key: Key) -> Key:
        """The first figure that shows the same run at the same times as one, and so serves both."""
        return self._runs[key]

    def with_all_parts(
        self, within: Key = (), *, details: bool = True
    ) -> Iterator[tuple[Key, "Recipe"]]:
        """Itself, its parts and theirs, each under its key.

        Leave out the `details` when naming systems, measures or traits. Those are their figures'.
        """
        yield within, self
        for key, part in self._parts.items():
            if details or not (self.figures and self.figures[int(key[1])].detail_of):
                yield from part.with_all_parts((*within, *key), details=details)

    def systems(self) -> dict[str, System]:
        """Its own system and those of its parts, each under a prefix such as "figures.0."."""
        found = ((key, each) for key, each in self.with_all_parts(details=False) if each.has_system)
        return {"".join(f"{part}." for part in key): each.sim for key, each in found}

    @property
    def has_system(self) -> bool:
        return not isinstance(self.sim, NoSystem)

    @property
    def is_filled_by_parts(self) -> bool:
        """Whether its parts are whole pages, on their own paper: shots, or an only figure."""
        return bool(self.shots) or fills_the_page(self.figures, has_system=self.has_system)

    @property
    def media(self) -> list[Medium]:
        """The media that change anything on its page: its own, and then those of its parts."""
        return [medium for _, each in self.with_all_parts() for medium in each.style.media]

    @property
    def can_morph(self) -> bool:
        """Whether a loop of it can. Its figures must then all keep its time."""
        clock = self.video.clock.table()
        return all(
            (each.sim.can_morph or not each.has_system)
            and each.video.clock.table() == clock
            and not each.shots
            for _, each in self.with_all_parts()
        )

    @property
    def has_map(self) -> bool:
        """Whether it or a part draws a basin map."""
        return any(each.style.has_map for _, each in self.with_all_parts())

    @property
    def is_transparent(self) -> bool:
        if self.is_filled_by_parts:
            return all(part.is_transparent for part in self._parts.values())
        return self.style.paper.transparent

    def table(self) -> dict[str, Any]:
        # An empty table, written out, would stand in the way of one that is added later.
        optional = ("traits", "maps", *PART_KEYS)
        table = {n: each for n, each in super().table().items() if each or n not in optional}
        if not self.has_system:
            del table["sim"]
        if self.shots and "duration" not in self.video.model_fields_set:
            del table["video"]["duration"]  # So that it goes on following theirs.
        for (name, index), part in self._parts.items():
            own = part.table()
            if self.video.soundtrack:  # They all hear that one.
                own["video"].pop("soundtrack", None)
            if self.figures and self.figures[int(index)].detail_of:  # It shares all the rest.
                own = {"style": own["style"]} if self.entry((name, index)).layers else {}
            table[str(name)][index] |= own
        return table

    def check(self) -> None:
        self._check_layers()
        if self.sweep and not self.has_system:
            cure = "Give it to a figure or a shot."
            raise SettingError(("sweep",), f"this recipe has no system to sweep. {cure}")
        if self.has_system:
            self._check_against_the_system()

    def colophon(self) -> str:
        """The small print of its plate. Parts that fill the page are handed that, and print it."""
        keys = self.plate.colophon if self.plate and not self.is_filled_by_parts else ()
        return colophon(self.table(), keys, describe_traits(self.traits)) if keys else ""

    def has_runs_of(self, other: "Recipe") -> bool:
        """Whether it and its parts simulate just what another and its parts do."""
        mine, theirs = (
            [(key, each.seed, each.sim.physics_table()) for key, each in recipe.with_all_parts()]
            for recipe in (self, other)
        )
        return mine == theirs

    def _run_table(self) -> str:
        """All that decides which states it shows, and when."""
        sweep, clock = self.sweep and self.sweep.table(), self.video.clock.table()
        parts = [(part._run_table(), self.run_of(key)) for key, part in self._parts.items()]
        return repr(
            (self.seed, self.sim.physics_table(), sweep, clock, self.poster.at, self.end, parts)
        )

    def _check_against_the_system(self) -> None:
        if self.camera.follow and self.sim.followed not in self.sim.exports:
            problem = f"{self.sim.kind} is always kept in view, so there is nothing to follow."
            raise SettingError(("camera", "follow"), f"{problem} Take this out.")
        for index, note in enumerate(self.plate.notes if self.plate else ()):
            if note.when:
                self._check_measure(note.when, ("plate", "notes", index, "when"))
        for name, layer in self.style.layers.items():
            if charted := layer.charts(self.end):
                self._check_chart(charted, layer_key(name))
        for name in self.sweep.layers if self.sweep else ():
            if name not in self.style.layers:
                problem = f"there is no layer {name}. {suggest(name, self.style.layers)}"
                raise SettingError(("sweep", "layers"), problem)

    @property
    def end(self) -> float:
        """The last simulated time that the film or the poster shows."""
        return max(self.video.end, self.poster.at)

    @property
    def poster_size(self) -> Size:
        """The size in pixels of the poster's trimmed page."""
        return self.poster.pixels(self.sim.extent())

    @property
    def poster_millimeters(self) -> float:
        """The shorter side of the poster's paper, whatever size in pixels is asked for."""
        whole = self.poster.model_copy(update={"size": None, "crop": None})
        return min(whole.sheet(self.sim.extent()).millimeters)

    def charted_until(self) -> float | None:
        """The last time that any layer charts, or None if none does."""
        charts = (layer.charts(self.end) for layer in self.style.layers.values())
        return max((each.until for each in charts if each), default=None)

    def _check_map_names(self) -> None:
        if len(self.maps) > MAX_MAPS:
            raise SettingError(("maps",), f"there are {len(self.maps)}. Use at most {MAX_MAPS}.")
        self._check_named_maps(self.style, ("style",))

    def _check_named_maps(self, section: Section, within: Key) -> None:
        for key, name in section.named_maps().items():
            if not self.maps:
                cure = f'Add [maps.{name or "NAME"}], with image = "FILE" or text = "WORDS".'
                raise SettingError((*within, *key), f"the recipe has no maps. {cure}")
            if name and name not in self.maps:
                problem = f"there is no map {name}. {suggest(name, self.maps)}"
                raise SettingError((*within, *key), problem)

    def _check_chart(self, charted: Charted, key: Key) -> None:
        if not self.sim.measure_names():
            raise SettingError(key, f"{self.sim.kind} has no measures to chart. Take this out.")
        for measure in charted.measures:
            self._check_measure(measure, (*key, "measures"))
        longest = MAX_CHARTED_STEPS / self.sim.steps_per_second
        if charted.until > longest:
            problem = f"a chart of {self.sim.kind} spans at most {longest:,.0f} s. Lower this."
            raise SettingError((*key, "until"), problem)

    def _check_measure(self, name: str, key: Key) -> None:
        if name not in self.sim.measure_names():
            cure = suggest(name, self.sim.measure_names())
            raise SettingError(key, f"{self.sim.kind} has no measure {name}. {cure}")

    def _check_layers(self) -> None:
        for name, layer in self.style.layers.items():
            if layer.draws_the_system and not self.has_system:
                cure = "Give it to a figure or a shot, as in figures.0.style.use."
                raise SettingError(layer_key(name), f"there is no [sim] for this to draw. {cure}")
            if missing := self.sim.lacks(layer.needs, layer.needs_samplers):
                raise SettingError(
                    layer_key(name),
                    f"{layer.kind} cannot draw {self.sim.kind}, a system that gives no "
                    f"{' or '.join(missing)}. Use a style such as {self.sim.drawing}.",
                )
            for sampler, setting_name in layer.chosen_samplers().items():
                if self.sim.lacks((), [sampler]):
                    problem = f"{self.sim.kind} gives no {sampler}. Take this out."
                    raise SettingError((*layer_key(name), setting_name), problem)
            for array, setting_name in layer.chosen_arrays().items():
                if self.sim.lacks([array]):
                    default = type(layer).model_fields[setting_name].default
                    raise SettingError(
                        (*layer_key(name), setting_name),
                        f"that needs each particle's {array}, which {self.sim.kind} does not "
                        f'have. Choose another, such as "{default}".',
                    )
