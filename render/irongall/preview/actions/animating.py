"""The actions that make a value vary."""

from irongall.preview import varying
from irongall.preview.actions.base import ActionsBase, Finite, Index, WholeKey


class Animating(ActionsBase):
    """What a control's key button and menu ask for, and the lanes."""

    def vary(self, key: WholeKey, form: varying.Form) -> None:
        self._edit(varying.turned_into(self.file.draft.now, key, form, self._player.time))

    def key_here(self, key: WholeKey) -> None:
        """Key a value at the playhead, or take out the keyframe that is there."""
        self._player.pause_at(self._player.time)
        self._edit(varying.toggled(self.file.draft.now, key, self._player.time))

    def move_key(
        self, key: WholeKey, index: Index, time: Finite, stroke: str | None = None
    ) -> None:
        self._edit(
            {key: varying.with_keyframe_moved(self.file.draft.now, key, index, time)}, stroke
        )

    def delete_key(self, key: WholeKey, index: Index) -> None:
        self._edit({key: varying.without_keyframe(self.file.draft.now, key, index)})
