"""The actions that open, save and make files."""

from irongall.core.errors import InputError, dotted
from irongall.core.log import logger
from irongall.preview import favorites
from irongall.preview.actions.base import ActionsBase
from irongall.preview.export_request import ProductName, Request
from irongall.preview.exports import Export


class Keeping(ActionsBase):
    """What the header and the favorites ask for."""

    _interrupted_at: float | None = None  # where making something, and not the artist, paused

    def open(self, name: str) -> None:
        if name not in self._offered():
            raise InputError(f"The recipe {name} is not on offer.")
        self._open(name)

    def save(self, name: str | None = None) -> None:
        for key in self.file.draft.waiting.values(self.file.draft.now):
            logger.warning("The value that is waiting for %s is left out.", dotted(key))
        if name is None:
            self.file.save()
        else:
            was = self.file.name
            self.file.save_as(name)
            favorites.copy(was, self.file.name)

    def favor(self) -> None:
        """Save the present picture as a favorite."""
        favorites.keep(self.file.draft.now, self._player, self.file.name, self._workers)

    def recall(self, path: str) -> None:
        """Change the draft and the playhead to those of a favorite."""
        favorite, draft = favorites.find(self.file.name, path), self.file.draft
        draft.become(favorites.recalled(favorite, draft.now))
        self._player.pause_at(favorite.time)
        self._screen.turn_to(favorite.page or self._screen.page)

    def forget(self, path: str) -> None:
        """Delete a favorite."""
        name = self.file.name
        self.file.draft.record(favorites.delete(favorites.find(name, path), name))
        logger.info("The favorite is deleted. Undo brings it back.")

    def make(self, product: ProductName, format: str = "") -> None:
        """Start to export a poster or a film."""
        if self.export and self.export.is_running:
            raise InputError("Something is already being made. Wait for it, or cancel it.")
        request = self._request(product, format)
        self.estimator.drop()
        self.export = Export(request, self._workers, self._publish)

    def estimate(self, product: ProductName, format: str = "") -> None:
        """Turn to what would be made, and start to estimate its time and size."""
        self.estimator.ask(self._request(product, format))

    def stop_estimating(self) -> None:
        self.estimator.drop()

    def _request(self, product: ProductName, format: str) -> Request:
        """Show what would be made. A poster is of its own moment, unless one has been chosen."""
        player = self._player
        if player.is_playing:
            player.is_playing, self._interrupted_at = False, player.time
        if product == "poster" and player.time == self._interrupted_at:
            player.pause_at(self._recipe.poster.at)
            self._interrupted_at = None
        player.turn_to(product)  # The two may be framed quite differently.
        has_one_moment = product == "poster" and not player.shows_own_moments
        return Request.of(product, format, self.file, player.time if has_one_moment else None)

    def cancel(self) -> None:
        if self.export:
            self.export.cancel()
