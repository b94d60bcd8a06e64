"""How a finished film shows itself in a notebook."""

import base64
import html
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import quote

_VIDEO = '<video controls autoplay loop muted playsinline style="max-width:100%" src="{}"></video>'
_IMAGE = '<img style="max-width:100%" alt="A film" src="{}">'
_PLAYERS = {
    ".mp4": (_VIDEO, "video/mp4"),
    ".webm": (_VIDEO, "video/webm"),
    ".gif": (_IMAGE, "image/gif"),
    ".webp": (_IMAGE, "image/webp"),
}
_MOST_EMBEDDED = 25 << 20  # Bytes. A larger film is linked to.

if TYPE_CHECKING:
    _Path = Path
else:
    _Path = type(Path())  # Before Python 3.12, only a platform's own class can be extended.


class FilmPath(_Path):
    """The path of a film, which Jupyter plays."""

    def _repr_html_(self) -> str | None:
        if self.suffix.lower() not in _PLAYERS or not self.is_file():
            return None
        element, media_type = _PLAYERS[self.suffix.lower()]
        if self.stat().st_size > _MOST_EMBEDDED:
            return element.format(html.escape(quote(self.as_posix())))
        content = base64.b64encode(self.read_bytes()).decode()
        return element.format(f"data:{media_type};base64,{content}")
