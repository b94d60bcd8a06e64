"""The hand draws what a browser shows, judged against Chromium's own pixels."""

import base64
import gzip
import io
from contextlib import suppress

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import irongall
from helpers import resolved, write
from irongall.imports.svg import outlines
from irongall.imports.svg.document import Document
from irongall.imports.svg.shapes import Page
from irongall.imports.svg.units import transformed
from irongall.imports.svg.visibility import Picture
from irongall.kernels.exact import unit_vectors
from previewing import chromium

PAGE = 'width="100" height="100" viewBox="0 0 100 100"'
LINE = 'fill="none" stroke="black"'
TRIANGLE = f'<path d="M20 80 L50 20 L80 80 Z" {LINE}/>'
HATCH = "".join(f'<path d="M{x} 0V100"/>' for x in range(5, 100, 10))
DISC = '<circle cx="50" cy="50" r="30"/>'
BAR = f'x="10" y="40" width="80" height="20" {LINE}'
ZOOM = 4

CASES = {
    # What shows
    "off the page": TRIANGLE + '<circle cx="600" cy="50" r="20"/>',
    "partly off the page": f'<path d="M-1e7 -1e7L60 60L200 20" {LINE}/>',
    "no opacity": TRIANGLE + '<path d="M5 5L95 95" stroke="red" opacity="0"/>',
    "a clear group": TRIANGLE + f'<g style="opacity:0%">{DISC}</g>',
    "a clear fill": TRIANGLE + '<rect x="5" y="5" width="80" height="90" fill="transparent"/>',
    "clear colors": TRIANGLE
    + '<circle cx="50" cy="50" r="45" fill="#0000" stroke="rgb(0 0 0/0)"/>',
    "no width": TRIANGLE + '<path d="M5 5H95" stroke="red" stroke-width="0"/>',
    "no area": TRIANGLE + '<path d="M5 50H95"/><line x2="90" y2="90"/>',
    "a white background": '<rect width="100%" height="100%" fill="#fff"/>' + TRIANGLE,
    "a colored background": '<path d="M-5-5H105V105H-5z" fill="gold"/>' + TRIANGLE,
    "on black": '<rect width="100" height="100"/><circle cx="50" cy="50" r="30" fill="#fff"/>',
    "covered": TRIANGLE + '<rect x="40" y="10" width="50" height="50" fill="teal"/>',
    "covered by a pattern of lines": TRIANGLE
    + f'<rect x="30" y="5" width="40" height="60" fill="white"/><g stroke="black">{HATCH}</g>',
    "seen through": TRIANGLE + '<circle cx="50" cy="40" r="25" fill="red" fill-opacity=".4"/>',
    "merged": DISC + '<rect x="50" y="40" width="45" height="20"/>',
    "erased": DISC + '<path d="M0 50H100" stroke="white" stroke-width="5"/>',
    "shown again": f'<g visibility="hidden">{DISC}<g visibility="visible">{TRIANGLE}</g></g>',
    "an unclosed fill": '<path d="M20 80 L50 20 L80 80"/>',
    "a star with no middle": '<polygon points="50,5 76,90 7,37 93,37 24,90"/>',
    "a star with one": '<polygon points="50,5 76,90 7,37 93,37 24,90" fill-rule="evenodd"/>',
    "dashes": f'<path d="M5 50H95" {LINE} stroke-dasharray="20 12" stroke-dashoffset="5"/>',
    "gradients": '<linearGradient id="a"><stop stop-color="red"/>'
    '<stop offset="1" stop-color="#c00"/>'
    '</linearGradient><linearGradient id="b" href="#a"/><linearGradient id="c"/>'
    '<circle cx="30" cy="50" r="20" fill="url(#b)"/>'
    '<circle cx="75" cy="50" r="20" fill="url(#c)"/>',
    "a switch": f'<switch><g systemLanguage="xx">{DISC}</g>{TRIANGLE}<rect {BAR}/></switch>',
    "markers": '<marker id="m" viewBox="0 0 10 10" refX="2" refY="5" markerWidth="14" '
    'markerHeight="14" orient="auto-start-reverse"><path d="M1 1L9 5L1 9z"/></marker>'
    f'<path d="M25 70Q50 0 75 70" {LINE} marker-start="url(#m)" marker-end="url(#m)"/>',
    # Clips and viewports
    "a clipped hatch": f'<clipPath id="c">{DISC}</clipPath><g clip-path="url(#c)" stroke="black">'
    f"{HATCH}</g>",
    "a clipped fill": f'<clipPath id="c">{DISC}</clipPath>'
    '<rect width="100" height="55" clip-path="url(#c)"/>',
    "a clip of the bounding box": '<clipPath id="c" clipPathUnits="objectBoundingBox">'
    '<circle cx=".5" cy=".5" r=".4"/></clipPath>'
    '<rect x="10" y="30" width="80" height="40" clip-path="url(#c)" transform="rotate(10)"/>',
    "a clipped clip": '<clipPath id="a"><rect width="55" height="100"/></clipPath>'
    f'<clipPath id="b" clip-path="url(#a)">{DISC}</clipPath>'
    '<rect width="100" height="100" clip-path="url(#b)"/>',
    "a mask": f'<mask id="m"><rect width="100" height="100" fill="white"/>{DISC}</mask>'
    f'<g mask="url(#m)" stroke="black">{HATCH}</g>',
    "a symbol": f'<symbol id="s" viewBox="0 0 10 10"><circle cx="5" cy="5" r="4" {LINE} '
    'stroke-width=".2"/></symbol><use href="#s" width="70" height="70"/>'
    '<use href="#s" x="70" y="70" width="30" height="30"/>',
    "an inner svg": '<svg x="20" y="30" width="60" height="30" viewBox="0 0 100 100" '
    f'preserveAspectRatio="xMinYMax slice">{TRIANGLE}</svg>',
    "a stretched one": '<svg width="100" height="40" viewBox="0 0 100 100" '
    f'preserveAspectRatio="none">{DISC}</svg>',
    "a stated length": f'<path d="M10 20H90V80" pathLength="1" stroke-dasharray=".3 .1" {LINE}/>',
    "capitals": f'<g style="display:None">{DISC}</g><g style="visibility:Visible">{TRIANGLE}</g>',
    "covered in a faint group": f'<g opacity=".5"><path d="M40 50H60" {LINE}/>{DISC}</g>',
    "seen through a faint group": f'<path d="M30 50H70" {LINE}/><g opacity=".5">{DISC}{DISC}</g>',
    "a hidden svg in use": f'{TRIANGLE}<svg id="s" display="none">{DISC}</svg><use href="#s"/>',
    "the font shorthand": '<circle cx="50" cy="50" r="1em" style="font: bold 40px serif"/>',
    "an escaped name": f'<clipPath id="a b">{DISC}</clipPath>'
    '<rect width="60" height="60" clip-path="url(#a%20b)"/>',
    "a use of itself": f'<g id="g">{TRIANGLE}<use href="#g"/></g>',
    # Transforms
    "a squashed ellipse": '<g transform="scale(1 .4)"><ellipse rx="40" ry="20" '
    f'transform="translate(50 120) rotate(40)" {LINE}/></g>',
    "a skewed arc": f'<path d="M10 50A25 15 30 1 1 50 60" {LINE} transform="skewX(20)"/>',
    "an origin": f'<rect {BAR}/><rect {BAR} transform="rotate(90)" transform-origin="50 50"/>',
    "CSS transforms": f'<rect {BAR} style="transform: translate(0, -20%) rotate(.1turn) scale(.6);'
    'transform-box: fill-box; transform-origin: center"/>',
    "a moved use": '<defs><rect id="r" width="20" height="10"/></defs>'
    '<use href="#r" x="30" y="5" transform="rotate(30, 0, 30)"/>',
    # CSS
    "descendants": "<style>svg{fill:none} #art path{stroke:#000} #guides > path{display:none}"
    '</style><g id="art"><path d="M20 80 L50 20 L80 80 Z"/></g>'
    '<g id="guides"><path d="M0 9H99" stroke="red"/></g>',
    "precedence": "<style>circle{fill:none!important} .a{stroke:red} #b{stroke:none} "
    'rect:not([rx]){display:none}</style><circle cx="30" cy="30" r="20" class="a" stroke="none" '
    'style="fill:red"/><circle id="b" class="a" cx="70" cy="70" r="20"/>'
    '<rect width="9" height="9"/>',
    "variables and media": "<style>:root{--ink:navy} path{fill:none;stroke:var(--ink)} "
    "circle{fill:var(--other, none)} @media print{path{display:none}}</style>"
    f'<path d="M10 10L90 50L10 90"/>{DISC}',
    "the current color": f'<g color="transparent" fill="currentColor">{DISC}</g>{TRIANGLE}',
    # Units
    "units": f'<g {LINE} font-size="20"><rect x="5mm" y="1em" width="50%" height=".5in" rx="6pt"/>'
    '<circle cx="70%" cy="2cm" r="15%"/></g>',
}
PAGES = {
    "flipped": f'{PAGE} transform="scale(.8,-1)"',
    "ems": 'width="6.25em" height="6.25em" viewBox="0 0 100 100"',
    "only a viewBox": 'viewBox="25 25 50 50"',
    "no viewBox": 'width="100" height="100"',
    "a narrow viewBox": 'width="100" height="100" viewBox="40 0 20 100"',
}


def svg(body, page=PAGE):
    return f'<svg xmlns="http://www.w3.org/2000/svg" {page}>{body}</svg>'


@pytest.fixture(scope="module")
def browser_pixels():
    with chromium() as browser:
        tab = browser.new_page(viewport={"width": 100 * ZOOM, "height": 100 * ZOOM})

        def pixels(text):
            source = f"data:image/svg+xml;base64,{base64.b64encode(text.encode()).decode()}"
            tab.set_content(f'<body style="margin:0"><img width="{100 * ZOOM}" src="{source}">')
            return np.array(Image.open(io.BytesIO(tab.screenshot())).convert("RGB"), int)

        yield pixels


@pytest.mark.parametrize(
    "text",
    [*map(svg, CASES.values()), *(svg(TRIANGLE, page) for page in PAGES.values())],
    ids=[*CASES, *PAGES],
)
def test_the_lines_are_the_edges_that_a_browser_shows(browser_pixels, text):
    pixels = browser_pixels(text)
    step = np.maximum(*(np.abs(np.gradient(pixels, axis=n)).max(axis=2) for n in (0, 1)))
    edges = shapely.multipoints(np.argwhere(step > 12)[:, ::-1] + 0.5)

    page = Page(Document(text.encode()))
    picture = Picture(page.shapes, page.box)
    to_browser = np.diag([100 * ZOOM / page.box.width] * 2 + [1])
    lines = [transformed(to_browser, line) for line in picture.visible_lines(1.0)]
    drawn = shapely.MultiLineString(lines)

    # A stroke's edges lie to either side of its line, and a sharp corner's a little farther.
    per_pixel = to_browser[0, 0] * picture._to_page[0, 0]
    half_widths = [each.width / 2 * per_pixel for each in picture._shapes if each.stroked]
    near = max(half_widths, default=0) + 2
    assert shapely.distance(shapely.get_parts(edges), drawn).max() < 2 * near, "Something is lost."
    along = shapely.points(shapely.get_coordinates(shapely.segmentize(drawn, 3)))
    _, gaps = shapely.STRtree(shapely.get_parts(edges)).query_nearest(along, return_distance=True)
    assert gaps.max() < near + 1, "Something is drawn that does not show."


def points(content, name="a.svg"):
    write(content, name)
    recipe = write(f'[sim]\nkind = "filings"\ncount = 9\nmagnets.svg = "{name}"')
    return resolved(recipe)["sim"]["magnets"][0]["points"]


def test_a_plain_drawing_keeps_its_own_vertices_and_order():
    crossing = f'<path d="M10 10L90 90M90 10L50 50L10 90" {LINE}/>'
    assert points(svg(crossing)) == [[0, 5000, 5000, 0], [5000, 5000, 2500, 2500, 0, 0]]
    assert points(svg(TRIANGLE)) == [[0, 0, 2500, 5000, 5000, 0, 0, 0]]


@pytest.mark.parametrize(
    "same",
    [
        gzip.compress(svg(TRIANGLE).encode()),
        svg(TRIANGLE).encode("utf-16"),
        f"<svg>{TRIANGLE}</svg>",
        svg(TRIANGLE, 'width="1em" height="1em" viewBox="0 0 100 100"'),
        svg(TRIANGLE, 'width="100%" height="100%"'),
        svg(TRIANGLE.replace("/>", ' stroke-width=".001"/>')),  # As for a laser cutter.
        svg(CASES["a colored background"]),
    ],
    ids=range(7),
)
def test_a_file_as_programs_save_it_reads_like_the_plain_one(same, caplog):
    assert points(same, "a.svgz") == points(svg(TRIANGLE))
    assert not caplog.text


def test_a_plain_file_gives_the_very_points_of_its_path():
    path = "M8 2c2 3 4 5.2 4 7.8a4 4 0 0 1-8 0C4 7.2 6 5 8 2z M0 0H16V16H0Z"  # Some round from .5.
    recipe = write(f'[sim]\nkind = "filings"\ncount = 9\nmagnets.svg = "{path}"')
    expected = resolved(recipe)["sim"]["magnets"][0]["points"]
    assert points(svg(f'<path d="{path}" {LINE}/>', 'viewBox="0 0 16 16"')) == expected


@pytest.mark.parametrize(("width", "pitch"), [(0.1, 0.5), (0.3, 0.5), (0.05, 0.3), (0.5, 0.5)])
def test_a_plotters_hatching_keeps_every_line(width, pitch):
    hatch = "".join(f'<path d="M{20 + n * pitch} 20V280"/>' for n in range(100))
    page = 'width="210mm" height="297mm" viewBox="0 0 210 297"'
    found = points(svg(f'<g stroke="black" stroke-width="{width}">{hatch}</g>', page))
    assert [len(each) for each in found] == [4] * 100


@pytest.mark.parametrize("fill", ["none", "white"])
def test_a_border_on_the_edge_of_the_page_is_one_line(caplog, fill):
    (border,) = points(svg(f'<rect width="100" height="100" fill="{fill}" stroke="black"/>'))
    assert (len(border), caplog.text) == (10, "")


def test_the_pages_own_color_is_the_ground(caplog):
    both = '<circle cx="50" cy="60" r="8"/>' + TRIANGLE.replace("black", "white")
    assert points(svg(both, f'{PAGE} style="background: black"')) == points(svg(TRIANGLE))
    assert not caplog.text


def test_a_mask_is_worked_out_once_and_a_tangled_fill_never(monkeypatch):
    calls, filled_region = [], outlines.filled_region
    monkeypatch.setattr(outlines, "filled_region", lambda *a: calls.append(1) or filled_region(*a))
    dots = "".join(f'<circle cx="{n}" cy="50" r="3" fill="white"/>' for n in range(5, 100, 10))
    bars = "".join(f'<path d="M{n} 9V91H{n + 2}V9" mask="url(#m)"/>' for n in range(5, 100, 10))
    assert points(svg(f'<mask id="m">{dots}</mask>{bars}'))
    star = " ".join(map(str, (50 + 55 * unit_vectors(2.9 * np.arange(200.0))).flat))
    assert points(svg(f'<polygon points="{star}"/>'))
    assert len(calls) == 10
    with pytest.raises(irongall.InputError, match="crosses itself too often"):
        points(
            svg(f'<clipPath id="c"><polygon points="{star}"/></clipPath><g clip-path="url(#c)"/>')
        )


def test_a_shape_that_touches_the_edge_of_its_page_is_whole():
    tight = svg('<path d="M0 60L30 0L60 60z"/>', 'viewBox="0 0 60 60"')
    assert points(tight) == points(svg(TRIANGLE))


def test_a_dot_is_drawn_only_if_its_cap_shows_it():
    dot = '<path d="M50 60h0" stroke="black" stroke-width="4" stroke-linecap="{}"/>'
    assert points(svg(TRIANGLE + dot.format("round")))[1:] == [[2500, 1667]]
    assert points(svg(TRIANGLE + dot.format("butt")))[1:] == []


def test_a_white_logo_on_nothing_is_drawn_with_a_notice(caplog):
    assert points(svg(TRIANGLE.replace("black", "white"))) == points(svg(TRIANGLE))
    assert "nothing in it stands out" in caplog.text


@pytest.mark.parametrize(
    ("extra", "notice"),
    [
        ('<text y="95">Name</text>', "its text is left out"),
        ('<image href="other.svg" width="99" height="99"/>', "its images are left out"),
        ('<use href="other.svg#disc"/>', "other.svg is not read"),
        ("<style>@import url(other.css);</style>", "@import is not followed"),
        ("<style>@media (min-width: 9px) { path { display: none } }</style>", "min-width"),
        ('<g filter="url(#blur)"/>', "without its filters"),
        ('<set attributeName="opacity" to="0"/>', "without its animation"),
        ('<g clip-path="circle(40%)"/>', "clip-path: circle(40%) is not followed"),
        ('<rect width="calc(5px + 1%)" height="5"/>', "<rect> has a fault"),
        ('<g transform="spin(3)"/>', 'transform="spin(3)" is not understood'),
        ('<circle cx="50" cy="60" r="8" fill="white"/>', "white on the white page"),
    ],
)
def test_what_cannot_be_honored_gets_a_notice_and_no_other_file_is_read(caplog, extra, notice):
    write(svg(DISC.replace("/>", ' id="disc"/>')), "other.svg")
    write("path { display: none }", "other.css")
    assert points(svg(TRIANGLE + extra)) == points(svg(TRIANGLE), "b.svg")
    assert "In a.svg, " in caplog.text
    assert notice in caplog.text


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(b" " * (3 << 20)), "larger than 2 MiB"),
        (svg('<circle cx="600" r="20"/>'), "no paths or shapes that show"),
        ('<!DOCTYPE svg [<!ENTITY a SYSTEM "other.svg">]><svg>&a;</svg>', "not valid SVG"),
        ("<html/>", "not valid SVG"),
    ],
    ids=range(4),
)
def test_refusals(content, cause):
    write(DISC, "other.svg")
    with pytest.raises(irongall.InputError, match=cause):
        points(content)


@settings(max_examples=80)
@given(st.lists(st.sampled_from(list(CASES.values())), min_size=1, max_size=2), st.data())
def test_any_mangled_drawing_is_drawn_or_clearly_refused(bodies, data):
    text = "".join(bodies)
    place = data.draw(st.sampled_from([n for n, each in enumerate(text) if each.isdigit()]))
    noise = data.draw(st.sampled_from(["", "-", "0", "1e9", "1e999", "1e-30", "%", "x", " "]))
    with suppress(irongall.InputError):
        assert points(svg(text[:place] + noise + text[place + 1 :]))
