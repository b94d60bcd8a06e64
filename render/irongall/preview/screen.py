"""The pictures that the page is sent: at which sizes, and on which thread they are painted."""

from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Literal

from irongall.core.page import Box, Pair, Size
from irongall.kernels.workers import Workers
from irongall.preview.renderer import Page, Renderer, full_size
from irongall.preview.seam import Blend
from irongall.recipe.tables.recipe import Recipe
from irongall.recipe.tables.sizes import shrunk

Publish = Callable[..., None]
"""Takes a channel's name, a table and perhaps an image."""
Caption = dict[str, Any]
Purpose = Literal["playing", "still", "loupe"]

LARGEST_SIDE = 2048  # Of a picture that is sent.
_LOUPE = 360  # Pixels a side.


class Screen:
    """Holds a renderer for each size of picture, and sends what they paint to the page."""

    def __init__(self, workers: Workers, publish: Publish) -> None:
        self.page: Page = "film"
        self.playing_side, self.still_side = 640, 640
        self.loupe: Pair | None = None  # in shares of the page
        self.ink: str | None = None  # the one that the loupe shows alone
        self.has_handles = False  # whether maps and type are outlined
        self._workers, self._publish = workers, publish
        self._renderers: dict[Purpose, Renderer] = {}
        self._painter = ThreadPoolExecutor(1, "irongall-painter")
        self._painting: Future[None] | None = None

    def close(self) -> None:
        self._painter.shutdown()

    def turn_to(self, page: Page) -> None:
        self.page, self.loupe = page, self.loupe if page == "poster" else None

    def renderer(self, recipe: Recipe, purpose: Purpose) -> Renderer:
        if purpose == "loupe":
            size, window = recipe.poster_size, Size(_LOUPE, _LOUPE)
        else:
            side = self.playing_side if purpose == "playing" else self.still_side
            size = window = shrunk(full_size(recipe, self.page), side)
        if purpose not in self._renderers or self._renderers[purpose].size != size:
            self._renderers[purpose] = Renderer(size, self._workers, window)
        return self._renderers[purpose]

    def under_loupe(self, recipe: Recipe) -> Box:
        """The region that the loupe shows, in the poster's pixels."""
        assert self.loupe
        (x, y), size = self.loupe, recipe.poster_size
        (left, width), (top, height) = _loupe_span(x, size.width), _loupe_span(y, size.height)
        return Box(left, top, width, height)

    def sketch(self, renderer: Renderer, recipe: Recipe, blend: Blend, caption: Caption) -> None:
        self.send(renderer.sketch(recipe, blend, caption.get("crop")), renderer, caption)

    def begin_sketch(
        self, renderer: Renderer, recipe: Recipe, blend: Blend, caption: Caption
    ) -> None:
        """Start `sketch` on another thread. Call `finish_painting` before using any renderer."""
        self._painting = self._painter.submit(self.sketch, renderer, recipe, blend, caption)

    def finish_painting(self) -> None:
        painting, self._painting = self._painting, None
        if painting:
            painting.result()

    def send(self, image: bytes, renderer: Renderer, caption: Caption) -> None:
        channel = "loupe" if caption.get("crop") else "frame"
        self._publish(channel, caption | {"size": renderer.size}, image)


def _loupe_span(share: float, side: int) -> tuple[int, int]:
    """The loupe's first pixel and its length, along one side of the page."""
    length = min(_LOUPE, side)
    return min(max(round(share * side - length / 2), 0), side - length), length
