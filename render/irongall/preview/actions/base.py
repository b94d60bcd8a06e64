"""What all the page's actions share: the open recipes, and the ways to change a draft."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from irongall.core.errors import Key
from irongall.core.log import logger
from irongall.kernels.workers import Workers
from irongall.preview import varying
from irongall.preview.exports import Estimator, Export
from irongall.preview.handwork import Handwork
from irongall.preview.player import Player
from irongall.preview.recipe_file import RecipeFile, own_recipes
from irongall.preview.renderer import full_size
from irongall.preview.screen import LARGEST_SIDE, Publish
from irongall.preview.sheets import Sheet
from irongall.preview.version import DraftVersion
from irongall.recipe.loading import library
from irongall.recipe.tables.recipe import Recipe
from irongall.sims.touch import Edits

Finite = Annotated[float, Field(ge=-1e9, le=1e9)]
Place = tuple[Finite, Finite]  # in shares of the picture, from its top left
TimedPlace = tuple[Finite, Finite, Finite]  # after the seconds since a press
Side = Annotated[int, Field(ge=64, le=LARGEST_SIDE)]
Zoom = Annotated[float, Field(ge=1e-3, le=1e3)]
WholeKey = Annotated[Key, Field(min_length=1, max_length=12)]
Index = Annotated[int, Field(ge=0, le=100_000)]

ZOOM = ("camera", "zoom")


class ActionsBase:
    """The state that actions work on. It has no actions of its own."""

    def __init__(
        self, file: RecipeFile, player: Player, workers: Workers, publish: Publish
    ) -> None:
        self.file = file
        self.export: Export | None = None
        self.estimator = Estimator(workers, publish)
        self.sheet: Sheet | None = None  # that is open
        self.locks: dict[str, str] = {}  # the options that new seeds must draw, by trait
        self.handwork = Handwork(player)
        self._last_put: tuple[Key, DraftVersion, DraftVersion] | None = None  # before and after
        self._player, self._workers, self._publish = player, workers, publish
        self._screen = player.screen
        self.visited = [file]  # Unsaved changes wait in each of them.

    @property
    def own_visited(self) -> list[str]:
        """The recipes that have been open and are not bundled, as a command would name them."""
        return [each.argument for each in self.visited if not each.is_bundled]

    @property
    def _recipe(self) -> Recipe:
        return self.file.draft.now.recipe

    def _edit(self, edits: Edits, stroke: str | None = None) -> None:
        self.file.draft.become(self._checked(self.file.draft.now, edits), stroke)

    def _put(self, key: Key, value: Any, stroke: str | None = None) -> None:
        """Set one value from a control. If it needs another change too, it waits for that."""
        draft = self.file.draft
        key, value = varying.as_whole(draft.now, key, value, self._player.time)
        before, base = draft.now, self._base_for(key)
        is_alone = draft.waiting.values(before).keys() <= {key}
        draft.become(
            draft.waiting.try_with(before, key, value, partial(self._checked, base)), stroke
        )
        is_value = is_alone and not isinstance(key[-1], int)
        self._last_put = (key, base, draft.now) if is_value else None
        was, now = before.recipe, draft.now.recipe
        if now.video.end < now.sim.ends_at() <= was.video.end:
            logger.warning("The film now ends before all is done, at %g s.", now.sim.ends_at())

    def _base_for(self, key: Key) -> DraftVersion:
        """The version before a key was last tried out, so that the tries leave no trace."""
        match self._last_put:
            case (last, base, result) if last == key and result is self.file.draft.now:
                return base
        return self.file.draft.now

    def _checked(self, base: DraftVersion, edits: Edits) -> DraftVersion:
        version = base.with_values(edits.items())
        if any("plate" in key[:3] or key[-2:] == ZOOM for key in edits):
            version.check_page(full_size(version.recipe, self._screen.page))
        return version

    def _rewind(self) -> None:
        self._player.recipe = self._recipe
        self._player.seek(self._recipe.video.start)
        self._player.plays_on = False

    def _close_sheet(self) -> None:
        if self.sheet and self.sheet.resumes:
            self._player.play()
        self.sheet = None

    def _open(self, name: str) -> None:
        """Turn to a recipe, whose unsaved changes are still there if it was open before."""
        if not (file := self._visited_as(name)):
            self.visited.append(file := RecipeFile(name))
        self.file, self.locks, self._player.focus = file, {}, ()
        self._rewind()
        self._player.play()

    def _visited_as(self, name: str) -> RecipeFile | None:
        """The recipe that a name stands for, however its path is spelled, if it has been open."""
        path = (library.find("recipes", name, Path()) or Path(name)).resolve()
        return next((each for each in self.visited if each.path.resolve() == path), None)

    def _offered(self) -> list[str]:
        """The recipes that the page may name."""
        others = [name for name in own_recipes() if not self._visited_as(name)]
        return [*self.own_visited, *others, *library.bundled("recipes")]
