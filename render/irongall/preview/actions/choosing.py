"""The actions that open a sheet of pictures, and take one from it."""

from functools import partial
from pathlib import Path
from typing import Annotated, Literal

from pydantic import Field

from irongall.core.errors import InputError
from irongall.core.settings import canonical
from irongall.jobs.explore.cells import neighbours
from irongall.jobs.simulating import plan_of
from irongall.preview import composing, dropping, picking, seeding
from irongall.preview.actions.base import ActionsBase, Index
from irongall.preview.recipe_file import RecipeFile
from irongall.preview.renderer import full_size
from irongall.preview.sheets import Cell, Sheet, Subject
from irongall.recipe.editing.restyling import Role
from irongall.recipe.loading import library
from irongall.recipe.tables.traits import describe_traits
from irongall.sims.touch import Edits
from irongall.timeline.timeline import Timeline

Topic = Literal["recipes", "figures", "shots", "drawing", "theme", "medium", "seeds", "variations"]

_CELLS, _NUDGE = 12, 0.25
_TITLES = {
    "recipes": "Start from a picture, or drop a photograph here",
    "figures": "Add a figure",
    "shots": "Add a shot",
    "drawing": "Drawings",
    "theme": "Themes",
    "medium": "Media, from close up",
    "seeds": "The next twelve seeds",
    "variations": "Small variations on this picture",
}


class Choosing(ActionsBase):
    """What the sheets and the traits ask for."""

    def browse(self, topic: Topic, page: Annotated[int, Field(ge=0, le=1000)] = 0) -> None:
        """Open a sheet. The film waits meanwhile."""
        if topic == "seeds":
            cells = self._seeds(page)
        elif topic == "variations":
            cells = self._variations(page)
        elif topic in ("recipes", "figures", "shots"):
            cells = [self._recipe_cell(topic, name) for name in self._offered()]
        else:
            cells = self._styles(topic)
        resumes = self.sheet.resumes if self.sheet else self._player.is_playing
        self.sheet = Sheet(topic, _TITLES[topic], cells, page, resumes)
        self._player.is_playing = False
        if topic == "recipes":  # A photograph is likely to be dropped next.
            self.sheet.warm_up = self._first_portrait

    def take(self, name: str, index: Index) -> None:
        if not (self.sheet and self.sheet.name == name and index < len(self.sheet.cells)):
            raise InputError("That is no longer on offer.")
        self.sheet.cells[index].take()
        self.close_sheet()

    def close_sheet(self) -> None:
        self._close_sheet()

    def lock(self, trait: str, option: str | None) -> None:
        """Keep to the seeds that draw an option, and go to the next such if this one does not."""
        now, trait = self.file.draft.now, canonical(trait)
        locks = {name: each for name, each in self.locks.items() if name != trait}
        locks |= {} if option is None else {trait: canonical(option)}
        seed = seeding.seeds_from(now, locks, now.recipe.seed, 1, 1)[0]
        if seed != now.recipe.seed:
            self._edit({("seed",): seed})
        self.locks = locks

    def _recipe_cell(self, topic: Literal["recipes", composing.PartsName], name: str) -> Cell:
        is_open = self._visited_as(name) is self.file

        def subject() -> Subject:
            # A figure or a shot shows a recipe as it is saved, unless it copies the open one.
            visited = self._visited_as(name) if topic == "recipes" or is_open else None
            recipe = (visited or RecipeFile(name)).draft.now.recipe
            timeline = Timeline(plan_of(recipe, is_still=True), self._workers)
            return Subject(recipe, timeline, recipe.poster.at, recipe.poster_size)

        def take() -> None:
            if topic == "recipes":
                self._open(name)
            else:
                self._add(topic, None if is_open else self.file.naming(name))

        if path := library.bundled("recipes").get(name):
            picture = library.bundled("thumbnails").get(name, subject)
            return Cell(name, take, picture, library.summary(path), "Bundled")
        return Cell(Path(name).name, take, subject, group="Yours")

    def _first_portrait(self) -> Subject:
        recipe = RecipeFile(dropping.FOR_A_PICTURE).draft.now.recipe
        return Subject(recipe, Timeline(plan_of(recipe), self._workers), 0.05, recipe.video.size)

    def _add(self, parts: composing.PartsName, recipe: str | None) -> None:
        draft = self.file.draft
        draft.become(composing.with_part(draft.now, parts, recipe))
        self._player.focus = (parts, len(self._recipe.parts) - 1)
        self._rewind()

    def _styles(self, role: Role) -> list[Cell]:
        draft, within = self.file.draft, self._player.focus
        menu = picking.menu(draft, role, picking.suited(draft.now, role, within), within)
        time = self._time_to_show()

        def subject(name: str) -> Subject:
            recipe = picking.with_style(draft, role, name, within).recipe
            timeline = self._player.timeline().branch(plan_of(recipe))
            size = full_size(recipe, "poster" if role == "medium" else self._screen.page)
            return Subject(recipe, timeline, time, size, is_close_up=role == "medium")

        def about(name: str) -> str:
            path = library.bundled("styles").get(name)
            return library.summary(path).partition(": ")[2] if path else ""

        return [
            Cell(
                name,
                partial(picking.pick_style, draft, role, name, within),
                partial(subject, name),
                about(name),
                is_picked=name == menu["picked"],
            )
            for name in menu["names"]
        ]

    def _seeds(self, page: int) -> list[Cell]:
        now = self.file.draft.now
        seeds = seeding.seeds_from(now, self.locks, now.recipe.seed + 1, 1, _CELLS * (page + 1))
        return [self._changed(f"seed {seed}", {("seed",): seed}) for seed in seeds[-_CELLS:]]

    def _variations(self, page: int) -> list[Cell]:
        within, cells = self._player.focus, []
        recipe = self._recipe.part(within)
        for changes in neighbours(recipe, _CELLS * (page + 1) + 1, _NUDGE)[-_CELLS:]:
            keys = {
                tuple(int(p) if p.isdecimal() else p for p in k.split(".")): v
                for k, v in changes.items()
            }
            edits: Edits = {
                composing.past_detail(self._recipe, (*within, *key)): each
                for key, each in keys.items()
                if key != ("seed",)
            }
            label = ", ".join(
                f"{key[-1]} {each:g}".replace("_", " ") for key, each in edits.items()
            )
            cells.append(self._changed(label, edits))
        return cells

    def _changed(self, label: str, edits: Edits) -> Cell:
        """A cell for the draft with some values changed."""
        now, time = self.file.draft.now, self._time_to_show()

        def subject() -> Subject:
            recipe = now.with_values(edits.items()).recipe
            timeline = Timeline(plan_of(recipe), self._workers)
            note = ", ".join(describe_traits(recipe.traits))
            return Subject(recipe, timeline, time, full_size(recipe, self._screen.page), note=note)

        def take() -> None:
            self._edit(edits)
            self._player.seek(time)

        return Cell(label, take, subject)

    def _time_to_show(self) -> float:
        """The playhead's time, unless that is too early for a picture to have formed."""
        return max(self._player.time, min(self._recipe.poster.at, 2.0))
