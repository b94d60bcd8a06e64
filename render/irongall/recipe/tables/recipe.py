"""A whole recipe, and the checks that span its tables."""

from typing import Annotated, Any, Self

from irongall.core.errors import Key, SettingError, errors_within, suggest
from irongall.core.history import MAX_CHARTED_STEPS
from irongall.core.page import Size
from irongall.core.settings import IS_HIDDEN, ReadFile, Section, setting
from irongall.layers.layer import Charted
from irongall.layers.map import DrawnMap
from irongall.maps.placing import Maps
from irongall.maps.table import Map
from irongall.paint.brushes import Painter
from irongall.recipe.tables.camera import Camera
from irongall.recipe.tables.colophon import colophon
from irongall.recipe.tables.plate import Plate
from irongall.recipe.tables.poster import Poster
from irongall.recipe.tables.style import Style, layer_key
from irongall.recipe.tables.sweep import Sweep
from irongall.recipe.tables.video import Video
from irongall.sims.system import System

FORMAT = 1
MAX_SEED = 2**63 - 1
MAX_MAPS = 16


class Recipe(Section):
    """Everything that decides an artwork."""

    format: Annotated[int, IS_HIDDEN] = setting(FORMAT, "The version of the recipe format.", ge=1)
    seed: Annotated[int, IS_HIDDEN] = setting(1, "Decides every random draw.", ge=0, le=MAX_SEED)
    painter: Painter = setting("ink", "What draws strokes; cairo is the slow reference.")
    maps: dict[str, Map] = setting({}, "Pictures, type and noise that other tables name.")
    sim: System
    style: Style
    camera: Camera
    plate: Plate | None = None
    sweep: Sweep | None = None
    video: Video
    poster: Poster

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

    def table(self) -> dict[str, Any]:
        # An empty table, written out, would stand in the way of one that is added later.
        return {name: each for name, each in super().table().items() if name != "maps" or each}

    def check(self) -> None:
        self._check_layers()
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
        if self.plate and self.plate.colophon:
            colophon(self.table(), self.plate.colophon)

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
