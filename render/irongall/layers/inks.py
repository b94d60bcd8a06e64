"""A theme's inks, which layers call for by role so that any theme goes with any drawing."""

from typing import Annotated

import numpy as np
from pydantic import BeforeValidator

from irongall.core import color
from irongall.core.arrays import Floats
from irongall.core.settings import IS_COLOR, Color, Section, setting

ROLES = ("ink", "wash", "accent")
_SHADES = 256


def _role_or_color(text: object) -> str:
    if isinstance(text, str) and text.strip().lower() in ROLES:
        return text.strip().lower()
    try:
        return color.normalize(text)
    except ValueError as error:
        raise ValueError(f"{error}, or use one of the theme's: {', '.join(ROLES)}") from None


InkColor = Annotated[str, BeforeValidator(_role_or_color), IS_COLOR]


class Inks(Section):
    """The `[style.ink]` table. A layer's colors may be "ink", "wash" or "accent"."""

    color: Color = setting("#1a150e", 'The main ink: "ink" in a layer.')
    wash: Color = setting("#6b4526", "The same ink thinned, for the lightest strokes.")
    accent: Color = setting("#9c2f1c", "A second ink.")

    def named(self, name: str) -> str:
        return {"ink": self.color, "wash": self.wash, "accent": self.accent}.get(name, name)

    def shades(self, start: str, end: str, shares: Floats) -> Floats:
        """Colors for `Strokes`, each a share of the way from one ink to another."""
        start, end = self.named(start), self.named(end)
        if start == end:
            return color.rgb(start)
        ramp = color.gradient(start, end, np.linspace(0, 1, _SHADES)).astype(np.float32)
        return np.take(ramp, np.rint(shares.clip(0, 1) * (_SHADES - 1)).astype(np.intp), axis=0)
