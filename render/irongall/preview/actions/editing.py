"""The actions that change the recipe's values, layers and styles."""

import re
import secrets
from typing import Any, Literal

from irongall.core.errors import InputError
from irongall.core.settings import Section
from irongall.layers import LAYERS
from irongall.preview import picking, renumbering, seeding, varying
from irongall.preview.actions.base import ActionsBase, WholeKey
from irongall.recipe.editing.changes import REMOVED, built_at, owner_of, section_at
from irongall.recipe.editing.restyling import ROLES, Role, bundled_styles
from irongall.recipe.loading.sources import tidied_value
from irongall.recipe.loading.stack import RANDOM_SEEDS
from irongall.recipe.text import parse_value


class Editing(ActionsBase):
    """What the controls and the menus ask for."""

    def set(self, key: WholeKey, value: Any, stroke: str | None = None) -> None:
        value, draft = tidied_value(key, value), self.file.draft
        within, _ = owner_of(self._recipe, key)
        if key[-1] == varying.HERE:  # Or a drag would leave a keyframe in every frame.
            self._player.pause_at(self._player.time)
        if key == (*within, "sim", "kind"):
            picking.pick_system(draft, str(value), within)
        elif key[-1] == "kind" and hasattr(built_at(self._recipe, key[:-1]), "kind"):
            picking.pick_kind(draft, key[:-1], str(value))
        else:
            self._put(key, value, stroke)

    def type(self, key: WholeKey, text: str, is_prose: bool = False) -> None:
        """Set a key from typed text: any TOML value, as --set takes.

        Prose is taken as it is, unless it is quoted or a table.
        """
        text = text if is_prose else re.sub(r"(?<![\w.\"'])\.(?=\d)", "0.", text)  # .5 is not TOML.
        is_literal = is_prose and not isinstance(parse_value(text), str | dict)
        if text.strip() or is_prose:
            self.set(key, text if is_literal else parse_value(text))
        else:
            self.remove(key)

    def add(self, key: WholeKey) -> None:
        """Add a member to the end of the list at a key, or another map."""
        members = built_at(self._recipe, key)
        section = section_at(self._recipe, key)
        if key[-1] == "maps" and section:
            self._put((*key, picking.unused("map", members)), section.first_values(None))
        elif isinstance(members, tuple) and section:
            self._put((*key, len(members)), section.first_values(members[-1] if members else None))
        else:
            raise InputError("There is no such list.")

    def add_layer(self, kind: str) -> None:
        if kind not in LAYERS:
            raise InputError("There is no such layer.")
        within = self._player.focus
        drawn = built_at(self._recipe, (*within, "style", "layers"))
        name, layer = picking.unused(kind, drawn), LAYERS[kind]
        values = ({} if name == kind else {"kind": kind}) | layer.naming_latest()
        key, values = (*within, "style", "layers", name), values | layer.first_values(None)
        if within and self._recipe.entry(within).layers:
            self._edit({key: values, (*within, "layers"): [*drawn, name]})
        else:
            self._put(key, values)

    def switch(self, key: WholeKey, is_on: bool) -> None:
        picking.switch(self.file.draft, key, is_on=is_on)

    def layers(self, names: list[str]) -> None:
        """Reorder the layers, or leave some out."""
        draft, within = self.file.draft, self._player.focus
        drawn = built_at(self._recipe, (*within, "style", "layers"))
        if not set(names) <= drawn.keys():
            raise InputError("There is no such layer.")
        if names != list(drawn):
            draft.become(draft.now.with_layers(names, within))

    def press(self, key: WholeKey, label: str) -> None:
        """Apply one of a section's own buttons."""
        section = built_at(self._recipe, key)
        values = section.buttons().get(label, {}) if isinstance(section, Section) else {}
        self._edit({(*key, name): value for name, value in values.items()})

    def remove(self, key: WholeKey) -> None:
        draft, holder, last = self.file.draft, key[:-1], key[-1]
        if key in self._recipe.parts and len(self._recipe.parts) == 1:
            raise InputError("That is the only one. Add another before removing it.")
        is_a_parts_map = key[2:-1] == ("maps",)
        if is_a_parts_map and built_at(self._checked(draft.now, {key: REMOVED}).recipe, key):
            raise InputError("That map comes with another recipe. Open that one to take it out.")
        if isinstance(last, int) and renumbering.is_numbered(draft.now, holder):
            draft.become(renumbering.without_member(draft.now, holder, last))
        else:
            self._put(key, REMOVED)
        if isinstance(last, int):
            draft.forget_within(holder)
        if key == self._player.focus:
            self._player.focus = ()

    def reset(self, key: WholeKey) -> None:
        draft = self.file.draft
        if key in draft.waiting.values(draft.now):
            draft.waiting.drop(key)
        else:
            draft.reset(key, self._base_for(key))

    def undo(self) -> None:
        self.file.draft.undo()

    def redo(self) -> None:
        self.file.draft.redo()

    def seed(self, pick: Literal["next", "previous", "random"]) -> None:
        seed = self._recipe.seed
        firsts = {"next": seed + 1, "previous": seed - 1, "random": secrets.randbelow(RANDOM_SEEDS)}
        way = -1 if pick == "previous" else 1
        for found in seeding.seeds_from(self.file.draft.now, self.locks, firsts[pick], way, 1):
            self._edit({("seed",): found})

    def style(self, name: str, role: Role | None = None) -> None:
        """Pick a style. The role is needed only for a recipe's own, which has no name."""
        found = (each for each in ROLES if name in bundled_styles(each))
        picking.pick_style(
            self.file.draft, role or next(found, "drawing"), name, self._player.focus
        )
