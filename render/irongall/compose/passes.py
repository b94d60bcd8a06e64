"""Which medium each mark of a page is printed in."""

from collections.abc import Iterable, Sequence

from irongall.core.errors import SettingError
from irongall.core.lengths import paper_millimeters
from irongall.core.marks import Mark, Pass
from irongall.core.medium import Ground, Medium, Surface
from irongall.core.page import Size, page_box
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.style import Style

MAX_PIXELS_PER_MM = 200  # A medium's margin, and so its cost for each pixel, grows with this.
_PLATE_EDGE = 0.5  # How far across the page's margin the printing plate begins.


def surface_of(recipe: Recipe, size: Size) -> Surface | None:
    """The sheet that a recipe's textures lie on, or None if it has no medium and no stock."""
    style, page = recipe.style, page_box(size)
    media = style.media
    if not media and style.paper.stock == "auto":
        return None
    sheets = (medium.sheet for medium in (style.medium, *media) if medium)
    paper = next(filter(None, sheets), recipe.poster.paper)
    millimeters = min(paper_millimeters(paper))
    if min(size) > MAX_PIXELS_PER_MM * millimeters:
        problem = f"on {paper}, this picture has over {MAX_PIXELS_PER_MM} pixels to a millimeter"
        raise SettingError(("style", "medium", "sheet"), f"{problem}. Name a larger sheet.")
    stock = media[0].usual_stock if style.paper.stock == "auto" else style.paper.stock
    plate = page.outset(-_PLATE_EDGE * recipe.plate.margin) if recipe.plate else None
    return Surface(stock, recipe.seed, millimeters, page, plate)


def ground_of(style: Style) -> Ground:
    ink, paper = style.ink, style.paper
    first, rest = ink.palette[:3], ink.palette[3:]
    inks = (ink.color, ink.pale, ink.wash, *first, ink.accent, ink.twin, *rest)
    return Ground(paper.color, inks, 0.0 if paper.transparent else paper.grain)


def in_passes(parts: Iterable[tuple[Medium, Sequence[Mark]]]) -> list[Pass]:
    """One pass for each medium. They are in the order of their last marks, which hide the most."""
    passes: dict[Medium, list[Mark]] = {}
    for medium, marks in parts:
        if marks or medium not in passes:
            passes[medium] = [*passes.pop(medium, ()), *marks]
    return [Pass(medium, marks) for medium, marks in passes.items()]
