"""Which medium each mark of a page is printed in."""

from collections.abc import Iterable, Sequence

from irongall.core.errors import SettingError
from irongall.core.lengths import paper_millimeters
from irongall.core.marks import Pass
from irongall.core.medium import Ground, Medium, Surface
from irongall.core.page import Size, page_box
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.style import Style

MAX_PIXELS_PER_MM = 200  # A medium's margin, and so its cost for each pixel, grows with this.
_PLATE_EDGE = 0.5  # How far across the page's margin the printing plate begins.


def surface_of(recipe: Recipe, size: Size, media: Sequence[Medium]) -> Surface | None:
    """The sheet that a page's textures lie on, or None if it has no media and no stock."""
    style, page = recipe.style, page_box(size)
    if not media and style.paper.stock == "auto":
        return None
    sheets = (medium.sheet for medium in (style.medium, *media) if medium)
    paper = next(filter(None, sheets), recipe.poster.paper)
    is_cut = recipe.poster.cut and paper == recipe.poster.paper
    millimeters = recipe.poster_millimeters if is_cut else min(paper_millimeters(paper))
    if min(size) > MAX_PIXELS_PER_MM * millimeters:
        problem = f"on {paper}, this picture has over {MAX_PIXELS_PER_MM} pixels to a millimeter"
        raise SettingError(("style", "medium", "sheet"), f"{problem}. Name a larger sheet.")
    stock = media[0].usual_stock if style.paper.stock == "auto" else style.paper.stock
    plate = page.outset(-_PLATE_EDGE * recipe.plate.margin) if recipe.plate else None
    return Surface(stock, recipe.seed, millimeters, page, plate)


def ground_of(style: Style, named: Iterable[str] = ()) -> Ground:
    ink, paper = style.ink, style.paper
    first, rest = ink.palette[:3], ink.palette[3:]
    inks = (ink.color, ink.pale, ink.wash, *first, ink.accent, ink.twin, *rest)
    return Ground(paper.color, inks, 0.0 if paper.transparent else paper.grain, tuple(named))


def in_passes(layers: Iterable[Pass], plate: Pass) -> list[Pass]:
    """The layers' marks and the plate's in order, in as few passes as keep what each hides."""
    passes: list[Pass] = []
    for own in (*layers, plate):
        # The plate lies beside the picture, and a coating is laid once, so these join any pass.
        first = 0 if own is plate or own.medium.coats else max(len(passes) - 1, 0)
        alike = [n for n in range(first, len(passes)) if passes[n].medium == own.medium]
        if alike:
            passes[alike[-1]] = Pass(own.medium, [*passes[alike[-1]].marks, *own.marks])
        else:
            passes.append(own)
    return passes
