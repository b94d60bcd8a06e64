"""The actions that arrange figures, shots, maps and type."""

from typing import Literal

from irongall.core.errors import InputError, Key
from irongall.preview import composing, handles, renumbering
from irongall.preview.actions.base import ActionsBase, Finite, Index, Place, WholeKey, Zoom


class Arranging(ActionsBase):
    """What the handles on the picture ask for, and the lists of figures and shots."""

    def focus(self, key: Key) -> None:
        """Turn the controls to one figure or shot; or with no key, to the whole."""
        if key and key not in self._recipe.parts:
            raise InputError("That is no longer there.")
        self._player.focus = key

    def reorder(self, name: composing.PartsName, index: Index, to: Index) -> None:
        draft = self.file.draft
        draft.become(renumbering.reordered(draft.now, (name,), index, to))
        draft.forget_within((name,))
        self._player.focus = (name, to)

    def trim(self, index: Index, end: Literal["start", "end"], by: Finite) -> None:
        """Have a shot start or end some seconds later."""
        self.file.draft.become(composing.trimmed(self.file.draft.now, index, end, by))

    def show_handles(self, is_on: bool) -> None:
        """Send the handles of maps and type with each picture, or stop."""
        self._player.screen.has_handles = is_on
        self._player.serial += 1

    def place(self, key: WholeKey, by: Place = (0, 0), factor: Zoom = 1.0) -> None:
        """Move a map or type by shares of the picture, and scale it."""
        self._edit(handles.moved(self._recipe, self._player.shown(), key, by, factor))
