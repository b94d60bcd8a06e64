"""A file that has been dropped on the page, or picked there."""

from pathlib import Path

from irongall.core.errors import InputError, Key, errors_within
from irongall.core.log import logger
from irongall.formats.profiles import CmykConverter
from irongall.preview import dropping
from irongall.preview.actions.base import ActionsBase
from irongall.recipe.tables.recipe import Recipe


class Receiving(ActionsBase):
    """Takes in an upload. That comes by its own route, since a message may name no file."""

    def receive(self, upload: Path, key: Key) -> None:
        """Keep a file beside the recipe, and put it at a key, or else to its usual use."""
        kind = dropping.kind_of(upload)
        starts_anew = bool(
            self.sheet and self.sheet.topic == "recipes" and kind in ("image", "svg")
        )
        player = self._player
        earlier = self.file, self.locks, player.focus, player.time, player.is_playing
        try:
            if starts_anew:
                self._open(dropping.FOR_A_PICTURE)
            with dropping.kept_in(self.file.folder, upload) as path:
                if kind == "recipe" and not key:
                    self._open(str(path))
                else:
                    self._put_to_use(path.name, kind, key)
        except (InputError, OSError):
            if self.file is not earlier[0]:
                self.file, self.locks, player.focus, time, was_playing = earlier
                self._rewind()
                player.seek(time)
                player.is_playing = was_playing
            raise
        self._close_sheet()
        logger.info("%s is kept in %s.", path.name, path.parent.absolute())

    def _put_to_use(self, name: str, kind: dropping.Kind, key: Key) -> None:
        draft, within = self.file.draft, self._player.focus
        now = draft.now.reading_files()
        if key[-1:] in (("image",), ("svg",)) and kind in ("image", "svg"):
            key = (*key[:-1], kind)
        version = self._checked(
            now, {key: name} if key else dropping.edits_for(now, within, kind, name)
        )
        with version.stack.locating_errors():
            _check_what_is_read_later(version.recipe, kind)
        was = draft.now.recipe
        draft.become(version)
        if not version.recipe.has_runs_of(was):  # Its first moments are the soonest to be seen.
            self._rewind()
            self._player.play()


def _check_what_is_read_later(recipe: Recipe, kind: dropping.Kind) -> None:
    """A sound or a profile is not opened until something is made. Raises SettingError."""
    if kind == "sound" and recipe.video.soundtrack:
        with errors_within(("video",)):
            recipe.video.model_copy(update={"offset": 0.0}).lasting_its_track()
    if kind == "profile" and recipe.poster.profile:
        CmykConverter(recipe.poster.profile.path(("poster", "profile")))
