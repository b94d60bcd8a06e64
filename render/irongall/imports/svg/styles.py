"""The CSS cascade: each element's properties, from its attributes, style sheets and parents."""

import re
from collections.abc import Iterator
from itertools import islice
from typing import Any
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2
from tinycss2 import color4

from irongall.imports.svg.document import Document

Style = dict[str, str]
Rgba = tuple[float, float, float, float]

INITIAL: Style = {  # Each property that is inherited.
    "color": "black",
    "fill": "black",
    "fill-opacity": "1",
    "fill-rule": "nonzero",
    "clip-rule": "nonzero",
    "stroke": "none",
    "stroke-opacity": "1",
    "stroke-width": "1",
    "stroke-linecap": "butt",
    "stroke-dasharray": "none",
    "stroke-dashoffset": "0",
    "marker-start": "none",
    "marker-mid": "none",
    "marker-end": "none",
    "font-size": "16",
    "visibility": "visible",
}
# CSS's keywords may be in any case.
_KEYWORDS = {"display", "visibility", "overflow", "fill-rule", "clip-rule", "stroke-linecap"}
_KEYWORDS |= {"mask-type", "mix-blend-mode", "transform-box", "vector-effect"}
_WORDS = {"none", "auto", "inherit", "initial", "unset", "currentcolor"}
_VARIABLE = re.compile(r"var\(\s*(--[\w-]+)\s*(?:,((?:[^()]|\([^()]*\))*))?\)")
_DEEPEST_VARIABLE, _LONGEST_VALUE = 8, 10_000
_SCREEN = re.compile(r"(only )?(all|screen)|\(prefers-color-scheme: ?light\)|")
_NOT_A_SCREEN = re.compile(r"(only )?print|\(prefers-color-scheme: ?dark\)")


class Cascade:
    """The properties that are declared for each element of a document."""

    def __init__(self, document: Document) -> None:
        self._document, matcher = document, cssselect2.Matcher()
        for sheet in document.root.iter("style"):
            if sheet.get("type", "text/css") == "text/css" and self._applies(
                sheet.get("media", "")
            ):
                for selector, declarations in self._rules("".join(sheet.itertext())):
                    matcher.add_selector(selector, declarations)
        self._declared: dict[Element, Style] = {}
        self._parents = {child: each for each in document.root.iter() for child in each}
        for wrapper in cssselect2.ElementWrapper.from_xml_root(document.root).iter_subtree():
            element = wrapper.etree_element
            found = [each for *_, declarations in matcher.match(wrapper) for each in declarations]
            found += _declarations(element.get("style", ""))
            found.sort(key=lambda each: each[2])  # Those marked !important go last, and so win.
            self._declared[element] = element.attrib | {name: value for name, value, _ in found}

    def style(self, element: Element, parent: Style) -> Style:
        """An element's attributes and properties, with those that it inherits from a parent's."""
        declared = self._declared[element]
        style = {name: parent[name] for name in parent if name in INITIAL or name[:2] == "--"}
        style |= {name: value for name, value in declared.items() if name[:2] == "--"}
        for name, written in declared.items():
            value = _without_variables(written, style).strip()
            value = value.lower() if name in _KEYWORDS or value.lower() in _WORDS else value
            if value == "inherit" or (name == "color" and value == "currentcolor"):
                value = parent.get(name, "")
            elif value == "initial":
                value = INITIAL.get(name, "")
            if value and value != "unset":
                style[name] = value
        return style

    def style_in_place(self, element: Element) -> Style:
        """The style of an element where it stands, as that of a clip, mask or marker is found."""
        parent = self._parents.get(element)
        return self.style(element, INITIAL if parent is None else self.style_in_place(parent))

    def _rules(self, sheet: Any) -> Iterator[tuple[Any, list[tuple[str, str, bool]]]]:
        for rule in tinycss2.parse_stylesheet(sheet, skip_comments=True, skip_whitespace=True):
            prelude = tinycss2.serialize(getattr(rule, "prelude", ())).strip()
            if rule.type == "qualified-rule":
                try:
                    selectors = cssselect2.compile_selector_list(rule.prelude)
                except cssselect2.SelectorError:
                    self._document.notice(f"the CSS rule for {prelude[:60]} is not understood")
                    continue
                real = (each for each in selectors if not each.pseudo_element)
                yield from ((each, _declarations(rule.content)) for each in real)
            elif rule.type == "at-rule" and rule.lower_at_keyword == "media":
                yield from self._rules(rule.content or []) if self._applies(prelude) else ()
            elif rule.type == "at-rule" and rule.lower_at_keyword not in ("font-face", "charset"):
                self._document.notice(f"the CSS rule @{rule.at_keyword[:60]} is not followed")

    def _applies(self, media: str) -> bool:
        queries = [each.strip().lower() for each in media.split(",")]
        applies = any(map(_SCREEN.fullmatch, queries))
        if not applies and not all(map(_NOT_A_SCREEN.fullmatch, queries)):
            self._document.notice(f"the CSS for the media {media[:60]} is not followed")
        return applies


def color_of(written: str, style: Style) -> Rgba | None:
    """A CSS color as red, green, blue and alpha from 0 to 1; or None if it is not a color."""
    found = color4.parse_color(style["color"] if written.lower() == "currentcolor" else written)
    if not isinstance(found, color4.Color):
        return None
    if found.space in ("srgb", "hsl", "hwb"):
        red, green, blue = (
            min(max(each or 0.0, 0.0), 1.0) for each in found.to("srgb").coordinates
        )
        return red, green, blue, found.alpha
    return 0.3, 0.3, 0.3, found.alpha  # For a wide gamut it is enough to know that it shows.


def _declarations(content: Any) -> list[tuple[str, str, bool]]:
    """The name, value and importance of each declaration in a block."""
    found = []
    for each in tinycss2.parse_blocks_contents(content, skip_comments=True):
        if each.type == "declaration":
            value = tinycss2.serialize(token for token in each.value if token.type != "comment")
            names = [each.name if each.name[:2] == "--" else each.lower_name]
            if names == ["marker"]:
                names = ["marker-start", "marker-mid", "marker-end"]
            elif names == ["font"]:  # Only its size matters here.
                sizes = (token for token in each.value if token.type in ("dimension", "percentage"))
                names, value = ["font-size"], tinycss2.serialize(islice(sizes, 1))
            found += [(name, value, each.important) for name in names]
    return found


def _without_variables(value: str, style: Style) -> str:
    for _ in range(_DEEPEST_VARIABLE):
        if "var(" not in value or len(value) > _LONGEST_VALUE:
            break
        value = _VARIABLE.sub(lambda use: style.get(use[1], use[2] or "")[:_LONGEST_VALUE], value)
    return value
