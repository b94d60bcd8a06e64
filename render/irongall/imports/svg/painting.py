"""An SVG file as pixels, painted by resvg."""

import functools
import io
from xml.etree import ElementTree

from PIL import Image

from irongall.core.errors import SettingError
from irongall.core.log import logger
from irongall.imports.pixels import MAP_SIDE, Pixels, is_blank, pixels_of
from irongall.imports.svg.document import Document, Unusable
from irongall.lettering.fonts import garamond_file

_FAMILIES = ("font", "serif", "sans_serif", "cursive", "fantasy", "monospace")
_CSS_DPI = 96


def pixels_of_svg(content: bytes, name: str) -> Pixels:
    """Raises SettingError for a file that cannot be painted, or that shows nothing."""
    try:
        pixels, notices = _painted(content)
    except (KeyboardInterrupt, SystemExit):
        raise
    except BaseException as error:  # A failure within resvg is not even an Exception.
        cause = str(error) if isinstance(error, Unusable) else "it is not valid SVG. Check it"
        raise SettingError(("svg",), f"cannot draw {name}: {cause}.") from None
    for notice in notices:
        logger.warning("In %s, %s.", name, notice)
    return pixels


@functools.lru_cache(maxsize=4)  # The preview reads a recipe anew at every change.
def _painted(content: bytes) -> tuple[Pixels, list[str]]:
    import resvg_py

    document = Document(content)
    _keep_to_itself(document)
    document.root.set("xmlns", "http://www.w3.org/2000/svg")
    png = resvg_py.svg_to_bytes(
        svg_string=ElementTree.tostring(document.root, "unicode"),
        width=MAP_SIDE,
        height=MAP_SIDE,
        dpi=_CSS_DPI,
        skip_system_fonts=True,  # Or the map would depend on the machine.
        font_files=[str(garamond_file(italic=each)) for each in (False, True)],
        **{f"{each}_family": "EB Garamond" for each in _FAMILIES},  # type: ignore[arg-type]
    )
    pixels = pixels_of(Image.open(io.BytesIO(png)).convert("RGBA"))
    if is_blank(pixels):
        why = [*document.notices] or ["nothing in it stands out. Check its page and its colors"]
        raise Unusable("; ".join(why[:3]))
    return pixels, list(document.notices)[:6]


def _keep_to_itself(document: Document) -> None:
    """Take out each link to another file, and note what will not look as it does in a browser."""
    for element in document.root.iter():
        for name, target in list(element.attrib.items()):
            is_link = name.rpartition("}")[2] == "href" and element.tag != "a"
            if is_link and not target.startswith(("#", "data:")):
                document.find(target)
                del element.attrib[name]
        if element.tag == "text":
            document.notice("its text is set in EB Garamond. To keep its font, convert it to paths")
        elif element.tag == "foreignObject":
            document.notice("its HTML is left out")
