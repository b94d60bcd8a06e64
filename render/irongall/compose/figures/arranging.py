"""Where each of a page's figures goes, and the borders, captions and marks that go with them."""

from dataclasses import replace
from functools import partial
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from irongall.compose.figures.captions import Captions
from irongall.compose.figures.grid import Request, cells_for
from irongall.compose.figures.placing import Frame, Placement
from irongall.compose.plate.column import HAIRLINE
from irongall.core.errors import Key, SettingError
from irongall.core.marks import Mark, Outline, Shape, strokes
from irongall.core.page import Box, bled
from irongall.kernels.arrays import Floats
from irongall.layers.inks import Inks
from irongall.layers.mapped.cutting import Boundary, ExactEdge
from irongall.recipe.tables.parts import Figure, Grid
from irongall.recipe.tables.recipe import Recipe

_CHORDS = 360  # Of a circle.
_MARKER_WIDTH = 1.6 * HAIRLINE
_LEAST_SIDE = 0.005


class Arrangement:
    """Lays out a recipe's figures within a `frame` of a page, which has so many `pixels` a unit."""

    def __init__(self, recipe: Recipe, page: Box, frame: Box, pixels: float, bleed: float) -> None:
        self._recipe, self._page, self._pixels, self._bleed = recipe, page, pixels, bleed
        self._grid = grid = recipe.grid or Grid()
        self._figures = {
            k: v.within(grid) for k, v in zip(recipe.parts, recipe.figures, strict=True)
        }
        self._captions = Captions(grid, recipe.plate)
        counted = [int(grid.numbered and each.numbered) for each in self._figures.values()]
        numbers = zip(recipe.parts, counted, accumulate(counted), strict=True)
        self._numbers = {key: number for key, is_counted, number in numbers if is_counted}
        has_border = recipe.plate and recipe.plate.border != "none"
        inset = grid.gap / 2 if has_border else 0.0 if recipe.plate else grid.margin
        self._boxes = self._cells(frame.outset(-inset))
        self.places: dict[Key, Placement] = {}
        self._frames: dict[Key, Frame] = {}  # without any bleed
        self._type: dict[Key, list[Outline]] = {}
        for key, figure in self._figures.items():
            self._place(key, figure)
            self._set_caption(key, figure)
        self._markers = {
            key: self._marker(key) for key in self.places if self._figures[key].detail_of
        }

    def marks(self, key: Key, inks: Inks) -> list[Mark]:
        """A figure's border and caption, and for a detail, the mark of its place."""
        figure, ink = self._figures[key], inks.rgb("ink")
        marks: list[Mark] = [Shape(outline, ink) for outline in self._type[key]]
        if figure.border:
            marks.append(_ring(self._frames[key], HAIRLINE, ink))
        if key in self._markers:
            frame, _, numeral = self._markers[key]
            marks.append(_ring(frame, _MARKER_WIDTH, ink))
            marks += [Shape(numeral, ink)] if numeral else []
        return marks

    def cleared(self, key: Key) -> list[Boundary]:
        """What a figure keeps earlier ones out of: its place if it covers that, and its marker."""
        edges: list[ExactEdge] = [self.places[key].frame] if self._figures[key].covers else []
        edges += [self._markers[key]] if key in self._markers else []
        return [Boundary(each, 0.0) for each in edges]

    def _cells(self, space: Box) -> dict[Key, Box]:
        keys = [key for key, figure in self._figures.items() if figure.has_cell]
        requests = [
            Request(self._figures[key].span, self._aspect(key), partial(self._caption_height, key))
            for key in keys
        ]
        boxes = cells_for(requests, space, self._grid.gap, self._grid.columns) if keys else []
        return dict(zip(keys, boxes, strict=True))

    def _aspect(self, key: Key) -> float:
        extent, figure = self._recipe.parts[key].sim.extent(), self._figures[key]
        return 1.0 if figure.round or figure.detail_of else extent.width / extent.height

    def _caption_height(self, key: Key, width: float) -> float:
        """The room that a figure's caption takes, with those of any figures over it."""
        stacked = (each for each in self._figures if self._lowest(each) == key)
        return sum(self._height_of(each, width) for each in stacked)

    def _lowest(self, key: Key) -> Key:
        """The figure whose place one has, which is itself unless it lies over another."""
        over = self._figures[key].over
        return self._lowest(self._recipe.figure_named(over)) if over else key

    def _place(self, key: Key, figure: Figure) -> None:
        lowest = self._lowest(key)
        if figure.box:
            self._boxes[key] = self._own_box(key, figure.box)
        cell = self._boxes[lowest]
        is_round = figure.round or self._figures[lowest].round
        shape = self._frames[lowest].box if figure.over else self._shaped(key, cell)
        frame = Frame(self._on_pixels(_fitted(shape, 1.0) if is_round else shape), is_round)
        self._frames[key] = frame
        box, scale = frame.box, min(frame.box[2:])
        own_page = Box(0, 0, box.width / scale, box.height / scale)
        place = Placement(frame, own_page, scale, box[:2], opacity=figure.opacity)
        if figure.detail_of:
            whole = self.places[self._recipe.figure_named(figure.detail_of)]
            scale = whole.scale * figure.magnify
            x, y = np.array(frame.middle) - scale * self._spot(key) * whole.page[2:]
            place = Placement(frame, whole.page, scale, (x, y), figure.magnify, figure.opacity)
        if not is_round and (grown := bled(box, self._page, self._bleed)) != box:
            place = replace(place, frame=Frame(grown), bleed=self._bleed)
        self.places[key] = place

    def _set_caption(self, key: Key, figure: Figure) -> None:
        """Set it below its figure's cell, and below those of any figures that it lies over."""
        lowest = self._lowest(key)
        cell = self._boxes[lowest]
        earlier = [each for each in self._type if self._lowest(each) == lowest]
        above = sum(self._height_of(each, cell.width) for each in earlier)
        top = cell.top + cell.height + above
        words = figure.caption or ""
        column = self._captions.column(self._numbers.get(key), words, cell.width, (*key, "caption"))
        self._type[key] = [piece.outline for piece in column.placed(cell.left, top)]

    def _spot(self, key: Key) -> Floats:
        """A detail's spot, moved in as far as it takes for the detail to lie within its figure."""
        figure = self._figures[key]
        assert figure.detail_of
        whole = self._frames[self._recipe.figure_named(figure.detail_of)].box
        half = np.minimum(np.divide(self._frames[key].box[2:], whole[2:]) / figure.magnify, 1) / 2
        return np.clip(figure.spot, half, 1 - half)

    def _height_of(self, key: Key, width: float) -> float:
        """The room that one caption takes."""
        words = self._figures[key].caption or ""
        return self._captions.height(self._numbers.get(key), words, width)

    def _own_box(self, key: Key, shares: tuple[float, ...]) -> Box:
        """The part of a figure's own box that its caption leaves for its picture."""
        box = Box(*np.multiply(shares, self._page[2:] * 2).tolist())
        box = box._replace(height=box.height - self._caption_height(key, box.width))
        if box.height < _LEAST_SIDE:
            cure = "Enlarge it, shorten the caption, or lower grid.text_size."
            raise SettingError((*key, "box"), f"the caption leaves no room for the picture. {cure}")
        return _on_caption(_fitted(box, 1.0), box) if self._figures[key].round else box

    def _shaped(self, key: Key, cell: Box) -> Box:
        """The part of a cell that a figure takes. One that ends at an edge is hugged."""
        part, figure = self._recipe.parts[key], self._figures[key]
        hugs = part.sim.extent().has_edge and part.camera.fit == "contain" and figure.has_cell
        if hugs and not (figure.round or figure.detail_of):
            return _on_caption(_fitted(cell, self._aspect(key)), cell)
        return cell

    def _on_pixels(self, box: Box) -> Box:
        """A box with its corner between pixels, so that a figure is painted as it is alone."""
        left, top = (round(side * self._pixels) / self._pixels for side in box[:2])
        return box._replace(left=left, top=top)

    def _marker(self, key: Key) -> "_Marker":
        figure, own = self._figures[key], self._frames[key]
        assert figure.detail_of
        whole = self._frames[self._recipe.figure_named(figure.detail_of)].box
        x, y = np.add(whole[:2], self._spot(key) * whole[2:]).tolist()
        width, height = (side / figure.magnify for side in own.box[2:])
        frame = Frame(Box(x - width / 2, y - height / 2, width, height), own.is_round)
        if key not in self._numbers:
            return _Marker(frame, None, None)
        # Toward the figure's middle, where there is room.
        radius = 0.55 * self._captions.em
        x += (width / 2 + radius) * (1 if figure.spot[0] <= 0.5 else -1)
        disc = Frame(Box(x, y, 0, 0).outset(radius), is_round=True)
        return _Marker(frame, disc, self._captions.numeral(self._numbers[key], x, y))


class _Marker(NamedTuple):
    """The part of a figure that a detail shows, and the detail's number on a disc beside that."""

    frame: Frame
    disc: Frame | None
    numeral: Outline | None

    def distances(self, points: Floats) -> Floats:
        """How far some points are from the bare paper that sets it off from the picture."""
        from_line = np.abs(self.frame.distances(points)) - 1.6 * _MARKER_WIDTH
        return np.minimum(from_line, self.disc.distances(points)) if self.disc else from_line


def _fitted(box: Box, aspect: float) -> Box:
    """The largest box of a shape in the middle of another."""
    height = min(box.height, box.width / aspect)
    across, down = (box.width - height * aspect) / 2, (box.height - height) / 2
    return Box(box.left + across, box.top + down, height * aspect, height)


def _on_caption(box: Box, cell: Box) -> Box:
    """A box moved to the foot of a cell, where its caption is."""
    return box._replace(top=cell.top + cell.height - box.height)


def _ring(frame: Frame, width: float, ink: Floats) -> Mark:
    """A line around a frame."""
    half = np.array(frame.box[2:]) / 2
    if frame.is_round:
        angles = np.linspace(0, 2 * np.pi, _CHORDS + 1)
        corners = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    else:
        corners = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1], [-1, -1]])
    return strokes(np.array([0, len(corners)]), frame.middle + half * corners, width, 1.0, ink)
