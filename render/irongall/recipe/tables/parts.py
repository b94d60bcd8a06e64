"""The `[[figures]]`, `[grid]` and `[[shots]]` tables: what a recipe says of those it is made of.

These are a part's own keys. Any other key in its table belongs to the recipe that it shows.
"""

from collections.abc import Sequence
from typing import Annotated, Any, ClassVar, Self

from pydantic import BeforeValidator

from irongall.core.errors import Key, SettingError, dotted
from irongall.core.settings import (
    IS_FILE,
    IS_HIDDEN,
    MAX_TIME,
    Point,
    ReadFile,
    Section,
    ShortForm,
    setting,
)
from irongall.lettering.blocks import Text

MAX_FIGURES, MAX_SHOTS = 64, 200
MAX_NESTING, MAX_PARTS = 3, 400
MAX_CELLS = 16  # Along a side of the grid.


def _numbers(count: int, example: str, least: float, most: float, kind: type) -> Any:
    def check(value: object) -> object:
        listed = value if isinstance(value, list | tuple) else ()
        is_sound = all(type(each) in (int, kind) and least <= each <= most for each in listed)
        if len(listed) != count or not is_sound:
            raise ValueError(f"will not do. Write {example}, each from {least} to {most}")
        return value

    return BeforeValidator(check)


def _as_span(value: object) -> object:
    return [value, 1] if isinstance(value, int) else value


Span = Annotated[
    tuple[int, int],
    _numbers(2, "[COLUMNS, ROWS]", 1, MAX_CELLS, int),
    BeforeValidator(_as_span),
]
Shares = Annotated[
    tuple[float, float, float, float],
    _numbers(4, "[LEFT, TOP, WIDTH, HEIGHT] in shares of the page", 0, 1, float),
]


def describe_part(key: Key, origin: str | None) -> str:
    """A figure or a shot in words. Its key counts from 0, and people count from 1."""
    what, number = str(key[0]).removesuffix("s"), int(key[1]) + 1
    return f"{what} {number} ({dotted(key)}{f', from {origin}' if origin else ''})"


class Part(Section):
    """One of the recipes that a recipe is made of."""

    short_form: ClassVar = ShortForm(str, "recipe")

    recipe: Annotated[str, IS_FILE] = setting(
        "", "A bundled recipe's name or a file. Any key of a recipe can follow, and changes it."
    )
    layers: tuple[str, ...] | None = setting(
        None, "Which of that recipe's layers to draw, in order; by default all.", max_length=64
    )
    # A resolved part is written out whole, and these two say what would otherwise be lost.
    origin: Annotated[str | None, IS_HIDDEN] = setting(
        None, "In an output, the name of the recipe that this was copied from."
    )
    page_seed: Annotated[int | None, IS_HIDDEN] = setting(
        None, "In an output, the seed of the whole. As that rises, this part's rises too.", ge=0
    )

    def table(self) -> dict[str, Any]:
        return {name: each for name, each in super().table().items() if name != "recipe"}


class Figure(Part):
    """One of `[[figures]]`, which are recipes on one page."""

    name: Text = setting("", "What `over` and `detail_of` call it; by default its recipe's name.")
    caption: Text | None = setting(None, "The words after its number. `false` leaves out both.")
    numbered: bool = setting(
        True, "Whether it has a number. With `box` or `over`, by default only if it has a caption."
    )
    span: Span = setting((1, 1), "How many columns and rows of the grid it takes.")
    box: Shares | None = setting(
        None, "Its own place, as left, top, width and height.", unit="shares of the page"
    )
    over: Text | None = setting(None, "An earlier figure, whose place it shares.")
    round: bool = setting(False, "Keep it within a circle.")
    border: bool = setting(True, "A hairline around it, in place of what `grid.border` says.")
    covers: bool = setting(
        False, "Hide what earlier figures draw in its place. A detail with a `box` does by default."
    )
    opacity: float = setting(1.0, "Below 1, the figure is pale.", ge=0, le=1, fixed=True)
    detail_of: Text | None = setting(None, "An earlier figure, part of which it magnifies.")
    spot: Point = setting(
        (0.5, 0.5), "The middle of what a detail shows.", unit="shares of that figure", fixed=True
    )
    magnify: float = setting(4.0, "How many times larger a detail is.", ge=1, le=1000, fixed=True)

    @classmethod
    def from_values(cls, values: dict[str, Any], read_file: ReadFile) -> Self:
        has_none = values.get("caption", "") is None  # caption = false
        return super().from_values({"numbered": False} | values if has_none else values, read_file)

    def check(self) -> None:
        if self.box:
            left, top, width, height = self.box
            if min(width, height) < 0.01 or max(left + width, top + height) > 1 + 1e-9:
                cure = "Give it a width and a height of at least 0.01, and end it by 1."
                raise SettingError(("box",), f"this is empty, or runs off the page. {cure}")
        if self.box and self.over:
            raise SettingError(("over",), "box gives this figure a place already. Take one out.")
        if not all(0 <= share <= 1 for share in self.spot):
            raise SettingError(("spot",), "this lies outside the figure. Use shares from 0 to 1.")
        for name in ("spot", "magnify"):
            if not self.detail_of and getattr(self, name) != Figure.model_fields[name].default:
                raise SettingError((name,), 'this is only for a detail. Add detail_of = "NAME".')

    @property
    def has_cell(self) -> bool:
        return not (self.box or self.over)

    @property
    def is_bare(self) -> bool:
        """Whether it asks for nothing but its picture."""
        plain = self.by_default(numbered=False, border=False)
        asks = plain.caption or plain.numbered or plain.box or plain.round or plain.border
        return not asks and self.opacity == 1

    def within(self, grid: "Grid") -> Self:
        """The figure with the defaults that follow from its place."""
        return self.by_default(
            numbered=self.has_cell or bool(self.caption or self.detail_of),
            border=grid.border and not self.over,
            covers=bool(self.detail_of) and not self.has_cell,
        )

    def table(self) -> dict[str, Any]:
        following = {"numbered", "border", "covers"} - self.model_fields_set
        return {name: each for name, each in super().table().items() if name not in following}


def fills_the_page(figures: Sequence[Figure], *, has_system: bool) -> bool:
    """Whether some figures are an only one, which is shown just as its recipe is alone."""
    return len(figures) == 1 and figures[0].is_bare and not has_system


class Grid(Section):
    """The `[grid]` table, which lays out the figures that have no place of their own."""

    columns: int | None = setting(
        None,
        "How many columns; by default as many as make the figures largest.",
        ge=1,
        le=MAX_CELLS,
    )
    gap: float = setting(
        0.03,
        "The gap between figures, as a share of the page's shorter side.",
        ge=0,
        le=0.5,
        fixed=True,
    )
    margin: float = setting(
        0.06,
        "The margin of a page with no plate, as a share of its shorter side.",
        ge=0,
        le=0.4,
        fixed=True,
    )
    border: bool = setting(True, "A hairline around each figure.")
    label: Text = setting("Fig.", "The word before each number.")
    numbered: bool = setting(True, "Whether any figure has a number.")
    text_size: float = setting(1.0, "Scales the captions.", ge=0.1, le=5, fixed=True)


def _seconds(help: str) -> Any:
    return setting(0.0, help, unit="s", ge=0, le=MAX_TIME, fixed=True, usual=(0, 4))


class Shot(Part):
    """One of `[[shots]]`, which are recipes one after another."""

    displaces: ClassVar = {"dissolve": ("fade",), "fade": ("dissolve",)}

    duration: float | None = setting(
        None,
        "The time from its start to the next shot's. This sets its `video.duration`.",
        unit="s",
        gt=0,
        le=MAX_TIME,
        fixed=True,
    )
    dissolve: float = _seconds("How long it runs on into the next, as that appears.")
    fade: float = _seconds("How long it takes to fade to the paper and the next to come out of it.")

    def check(self) -> None:
        if self.dissolve and self.fade:
            raise SettingError(("fade",), "a shot either dissolves or fades. Take one out.")

    def table(self) -> dict[str, Any]:
        table = {name: each for name, each in super().table().items() if name != "duration"}
        return {name: each for name, each in table.items() if each or name not in self.displaces}
