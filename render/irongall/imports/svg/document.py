"""An SVG file as a tree of elements, within limits on its size."""

import functools
import gzip
import io
import re
from urllib.parse import unquote
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from irongall.imports.pen_strokes import MAX_POINTS

MAX_BYTES = 2 << 20
TOO_DETAILED = f"it takes more than {MAX_POINTS:,} points. Simplify it"
_NAMESPACE = "{http://www.w3.org/2000/svg}"
_OLD_HREF = "{http://www.w3.org/1999/xlink}href"
_GZIP = b"\x1f\x8b"


class Unusable(Exception):
    """An SVG that cannot be drawn. The message gives the cause and the cure."""


class Document:
    """A parsed SVG, and the notices of what could not be honored in it."""

    def __init__(self, content: bytes) -> None:
        if content.startswith(_GZIP):
            content = gzip.GzipFile(fileobj=io.BytesIO(content)).read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise Unusable("it is larger than 2 MiB. Simplify it")
        try:
            self.root = ElementTree.fromstring(content)
        except (ValueError, LookupError):
            raise Unusable(
                "its text is in an encoding that is not read. Save it as UTF-8"
            ) from None
        for element in self.root.iter():
            element.tag = element.tag.removeprefix(_NAMESPACE)
        if self.root.tag != "svg":
            raise ValueError("The outermost element is not <svg>.")
        self.notices: dict[str, None] = {}  # A set that keeps its order.
        if b"<?xml-stylesheet" in content:
            self.notice("its style sheet is not read, since only the SVG itself is. Embed it")
        self._by_id = {each.get("id"): each for each in reversed(list(self.root.iter()))}
        if self._count_numbers() > 6 * MAX_POINTS:
            raise Unusable(TOO_DETAILED)

    def notice(self, text: str) -> None:
        self.notices[text] = None

    def find(self, reference: str) -> Element | None:
        """The element that "#name" or "url(#name)" refers to, if it is in this file."""
        found = re.match(r"""\s*(?:url\(\s*["']?)?([^#"')]*)(?:#([^"')\s]*))?""", reference)
        assert found
        if found[1].strip() not in ("", "none"):
            self.notice(f"{found[1][:60]} is not read, since only the SVG itself is. Embed it")
        return self._by_id.get(unquote(found[2])) if found[2] and not found[1] else None

    def linked(self, element: Element) -> Element | None:
        """The element that another's href refers to."""
        return self.find(_href(element))

    def _count_numbers(self) -> int:
        """About how many numbers it has once each <use> is expanded, which can be exponential."""
        entered: set[Element] = set()

        @functools.cache
        def count(element: Element) -> int:
            if element in entered:  # It uses itself.
                return 0
            entered.add(element)
            used = self._by_id.get(_href(element)[1:]) if _href(element) else None
            data = element.get("d", "") + element.get("points", "")
            own = 6 + len(re.findall(r"\d*\.?\d+|[Zz]", data))
            return own + sum(map(count, element)) + (0 if used is None else count(used))

        return count(self.root)


def _href(element: Element) -> str:
    return element.get("href") or element.get(_OLD_HREF, "")
