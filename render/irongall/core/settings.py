"""Parameters, declared once. Validation, `--set`, `show`, `new` and the manual derive from this."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, ClassVar, NamedTuple, Protocol, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PrivateAttr
from pydantic.fields import FieldInfo

from irongall.core import color
from irongall.core.animation import Animated
from irongall.core.errors import Key

MAX_TIME = 86_400  # Seconds of simulated time.
MAX_COORDINATE = 1e9

# Tags that a field's annotation may bear.
IS_COLOR = "color"
IS_GRID = "grid"  # a square of numbers
IS_SWITCHES = "switches"  # a grid of 0 and 1 only
IS_FILE = "file"  # it may be a path
IS_HIDDEN = "hidden"  # from the preview's controls
IS_ACCURACY = "accuracy"  # no part of the look, so `explore --around` leaves it alone
Color = Annotated[str, BeforeValidator(color.normalize), IS_COLOR]
Coordinate = Annotated[float, Field(ge=-MAX_COORDINATE, le=MAX_COORDINATE)]
Point = tuple[Coordinate, Coordinate]

_SPELLINGS = {"colour": "color", "centre": "center"}


def canonical(key: str) -> str:
    """A key in its one spelling: Repulsion-Range and fine_colour are understood."""
    words = re.split(r"[-_\s]+", key.strip().lower())
    return "_".join(_SPELLINGS.get(word, word) for word in words)


class ReadFile(Protocol):
    """Finds a file that a section's key names. Raises SettingError if it cannot."""

    @property
    def section(self) -> Key: ...

    def __call__(self, key: str, name: str) -> bytes: ...

    def locate(self, key: str, name: str, most_bytes: int) -> Path: ...


@dataclass(frozen=True)
class Hints:
    """What a declaration says that pydantic has no word for."""

    unit: str = ""
    fixed: bool = False
    geometric: bool = False
    usual: tuple[float, float] | None = None


def setting(
    default: Any,
    help: str,
    *,
    unit: str = "",
    fixed: bool = False,
    geometric: bool = False,
    usual: tuple[float, float] | None = None,
    **limits: Any,
) -> Any:
    """Declare a parameter. `limits` are pydantic's: ge, gt, le, lt.

    Floats, points and colors can be animated unless `fixed`. A `geometric` one moves between its
    keyframes by equal ratios, not equal steps. `usual` is the range for a slider, where one
    cannot be guessed from the default and the limits.
    """
    field = Field(default, description=help, **limits)
    field.metadata.append(Hints(unit, fixed, geometric, usual))
    return field


def hints(field: FieldInfo) -> Hints:
    """The hints that `setting` gave a field, or the default ones."""
    return next((each for each in field.metadata if isinstance(each, Hints)), Hints())


class ShortForm(NamedTuple):
    """A shorthand: a value of this type, written in place of a table, is the value of one key."""

    written_as: type
    key: str


def rivals(*names: str) -> dict[str, tuple[str, ...]]:
    """A value for `Section.displaces`, from keys that are each a way to give the same thing."""
    return {name: tuple(other for other in names if other != name) for name in names}


class Section(BaseModel):
    """One table of a recipe.

    An attribute is always a plain value. To read an animated one, take `section.as_of(time)` first.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    # On a base class: the subclasses among which a table's `kind` picks.
    classes_by_kind: ClassVar[Mapping[str, type["Section"]]] = {}
    # For a key: those that give way to it, if an earlier source set them.
    displaces: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    # On a base class: the only keys that stay if a later source picks another kind. None is all.
    outlast_kind: ClassVar[tuple[str, ...] | None] = None
    short_form: ClassVar[ShortForm | None] = None
    can_be_counted: ClassVar[bool] = False  # A list of these may be written as how many.
    # The keys that may be written as { map = NAME }, each with the section that reads that.
    mappable: ClassVar[Mapping[str, type["Section"]]] = {}

    _curves: dict[str, Animated] = PrivateAttr(default_factory=dict)
    _moving: list[str] = PrivateAttr(default_factory=list)  # fields with animated sections inside

    @classmethod
    def longhand(cls, written: Any) -> Any:
        """The table that a shorter way of writing this section stands for."""
        if cls.short_form and isinstance(written, cls.short_form.written_as):
            return {cls.short_form.key: written}
        return written

    @classmethod
    def from_values(cls, values: dict[str, Any], read_file: ReadFile) -> Self:
        """Make a section from checked values, of which some may be animated."""
        curves = {name: value for name, value in values.items() if isinstance(value, Animated)}
        section = cls(**values | {name: curve.first for name, curve in curves.items()})
        section._curves.update(curves)
        section._moving.extend(name for name, value in values.items() if _holds_animation(value))
        return section

    @classmethod
    def first_values(cls, previous: Any) -> dict[str, Any]:
        """Any values that one needs if the preview adds it, after `previous` in a list or None."""
        return {}

    def following(self, name: str, written: dict[str, Any], seed: int) -> dict[Key, Any]:
        """New values for what must change with a key. `written` is its table, with that changed."""
        return {}

    def seeded(self, seed: int) -> Self:
        """This section with what it leaves to the seed drawn, so a resolved recipe shows it."""
        return self

    def by_default(self, **values: Any) -> Self:
        """A copy with other defaults for some keys. Those that were given stay as they are."""
        given = self.model_fields_set
        copy = self.model_copy(update={n: v for n, v in values.items() if n not in given})
        copy.model_fields_set.intersection_update(given)
        return copy

    def named_maps(self) -> dict[Key, str]:
        """The names of the maps that it reads, and the sections in it do, each under its key."""
        return {
            (name, *place, *key): map_name
            for name, value in self
            for place, inner in sections_in(value).items()
            for key, map_name in inner.named_maps().items()
        }

    def buttons(self) -> dict[str, dict[str, Any]]:
        """The preview's buttons: for each label, new values for keys."""
        return {}

    def check(self) -> None:
        """Raise a SettingError if values that are each in range do not go together."""

    @property
    def is_animated(self) -> bool:
        private: Any = self.__pydantic_private__  # As attributes, these take ten times as long.
        return bool(private["_curves"] or private["_moving"])

    def animated_names(self) -> list[str]:
        """The names of its own animated values, not those of sections inside it."""
        return list(self._curves)

    def animations(self) -> dict[Key, Animated]:
        """Its animated values, and those of the sections in it, each under its key."""
        own: dict[Key, Animated] = {(name,): each for name, each in self._curves.items()}
        return own | {
            (name, *place, *key): each
            for name, value in self
            for place, inner in sections_in(value).items()
            for key, each in inner.animations().items()
        }

    def key_times(self) -> set[float]:
        """Some times, and 0, at which every value within it takes its extremes."""
        times = {0.0, *(time for curve in self._curves.values() for time in curve.extremes)}
        inner = (each for _, value in self for each in sections_in(value).values())
        return times.union(*(each.key_times() for each in inner if each.is_animated))

    def as_of(self, time: float) -> Self:
        """This section, and those inside it, with the values that they have at a time."""
        if not self.is_animated:
            return self
        values = {name: _as_of(getattr(self, name), time) for name in self._moving}
        values |= {name: curve.at(time) for name, curve in self._curves.items()}
        return self.model_copy(update=values)

    def table(self) -> dict[str, Any]:
        """Every value as plain data that reads back to an equal section."""
        values = dict(self) | self._curves
        return {name: _plain(value) for name, value in values.items() if value is not None}


def sections_in(value: Any) -> dict[Key, Section]:
    """The sections that a value is or holds, each under its key from that value."""
    if isinstance(value, Section):
        return {(): value}
    if isinstance(value, tuple):
        value = dict(enumerate(value))
    members = value.items() if isinstance(value, dict) else ()
    return {(name,): each for name, each in members if isinstance(each, Section)}


def _holds_animation(value: Any) -> bool:
    return any(each.is_animated for each in sections_in(value).values())


def _as_of(value: Any, time: float) -> Any:
    if isinstance(value, dict):
        return {name: _as_of(each, time) for name, each in value.items()}
    if isinstance(value, tuple):
        return tuple(_as_of(each, time) for each in value)
    return value.as_of(time)


def _plain(value: Any) -> Any:
    if type(value) in (int, float):  # Most of a long path, and far quicker to tell than a section.
        return value
    if isinstance(value, Animated):
        return _plain(value.table())
    if isinstance(value, dict):
        return {name: _plain(each) for name, each in value.items()}
    if isinstance(value, tuple):
        return [_plain(each) for each in value]
    return value.table() if isinstance(value, Section) else value
