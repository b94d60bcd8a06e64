"""What a map can be made from, and how it is graded, placed and stored."""

import base64
import gzip
import io
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageCms

import irongall
from helpers import resolved, write
from irongall.formats.embedded import record_reader
from irongall.lettering.fonts import garamond_file
from irongall.maps import stored
from irongall.maps.edges import distances
from mapping import BOX, PHOTOGRAPHS, art, correlation, disc, ink, placed, saved, values

CAMERA = str(PHOTOGRAPHS / "camera.png")
SVG = '<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 10 10">{}</svg>'
RAMP = np.tile(np.linspace(255, 0, 256), (256, 1))


def cut_out(color, alpha):
    return saved(np.dstack([np.broadcast_to(color, (*alpha.shape, 3)), alpha * 255]))


def test_a_flat_photograph_is_stretched_from_blank_to_dark():
    flat = 110 + np.array(Image.open(CAMERA)) * 0.25
    graded, plain = (values({"image": saved(flat), "grade": each}) for each in (True, False))
    assert np.ptp(plain) < 0.26
    assert graded.min() < 0.1
    assert graded.max() > 0.97
    assert correlation(graded, plain) > 0.98


def test_highlights_keep_their_detail():
    row = values({"image": saved(RAMP)}, side=64)[32]
    assert (np.diff(row) > 0.005).all()


def test_a_photograph_is_kept_fine_enough_for_a_large_print():
    lines = np.tile([[0, 0, 255, 255]], (8, 512))  # 512 pairs across
    assert np.ptp(values({"image": saved(lines)}, side=2048)[1024, 1000:1040]) > 0.95


def test_a_dark_theme_turns_a_photograph_over_but_not_a_logo_or_type():
    assert (
        correlation(values({"image": CAMERA}), values({"image": CAMERA}, style="nocturne")) < -0.99
    )
    for table in ({"image": saved(255 * ~disc())}, {"text": "Iron"}):
        assert (values(table) == values(table, style="nocturne")).all()


@pytest.mark.parametrize("color", [(255, 255, 255), (0, 0, 0), (250, 220, 0)])
def test_a_logo_on_transparency_is_its_shape_in_any_color(color):
    assert np.abs(values({"image": cut_out(color, disc())}, 400) - disc()).max() < 0.01


def test_a_colored_logo_on_white_is_solid_and_white_lettering_in_one_shows():
    yellow = np.where(disc()[..., None], (250, 220, 0), 255)
    assert np.abs(values({"image": saved(yellow, "a.jpg")}, 400) - disc()).mean() < 0.01
    badge = cut_out(np.where(disc(radius=0.2)[..., None], 255, (0, 0, 90)), disc())
    assert np.abs(values({"image": badge}, 400) - disc() * ~disc(radius=0.2)).max() < 0.01
    assert np.abs(values({"image": badge, "channel": "alpha"}, 400) - disc()).max() < 0.01


def test_a_cut_out_photograph_has_nothing_around_it_under_any_theme():
    name = cut_out(np.array(Image.open(CAMERA))[..., None], disc(512))
    for style in (None, "nocturne"):
        found = values({"image": name}, style=style)
        assert not found[~disc(200, 0.52)].any()
        assert found[disc(200)].std() > 0.2


def test_a_photograph_is_turned_upright():
    exif = Image.Exif()
    exif[274] = 6
    assert (
        correlation(
            values({"image": saved(RAMP, "a.jpg", exif=exif)}), values({"image": saved(RAMP)}).T
        )
        > 0.999
    )


def test_colors_are_the_images_own_and_follow_its_profile():
    photograph = Image.open(PHOTOGRAPHS / "astronaut.png")
    along = (np.arange(512) + 0.5) * 40 / 512 - 20
    points = np.dstack(np.meshgrid(along, -along)).reshape(-1, 2)
    found = placed({"image": saved(photograph)}).colors(points).reshape(512, 512, 3)
    assert np.abs(255 * found - photograph).mean() < 0.5
    # A profile whose red and blue primaries have changed places.
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = profile.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    found = placed({"image": saved(photograph, icc_profile=swapped)}).colors(points)
    assert np.abs(255 * found.reshape(512, 512, 3)[..., ::-1] - photograph).mean() < 2


@pytest.mark.parametrize(
    "inner",
    [
        '<circle cx="5" cy="5" r="2.5"/>',
        '<circle cx="5" cy="5" r="2.5" fill="white"/>',
        '<circle cx="5" cy="5" r="1.25" fill="none" stroke="gold" stroke-width="2.5"/>',
        '<rect width="10" height="10" fill="#fff"/><circle cx="5" cy="5" r="2.5" fill="red"/>',
        '<clipPath id="c"><circle cx="5" cy="5" r="2.5"/></clipPath>'
        '<rect width="10" height="10" clip-path="url(#c)"/>',
        '<style>.gone { display: none }</style><rect class="gone" width="9" height="9"/>'
        '<defs><circle id="c" r="1"/></defs><use href="#c" transform="translate(5 5) scale(2.5)"/>',
    ],
)
def test_an_svg_is_filled_as_a_browser_shows_it(inner):
    write(gzip.compress(SVG.format(inner).encode()), "a.svgz")
    assert np.abs(values({"svg": "a.svgz"}) - disc(200)).mean() < 0.004


@pytest.mark.parametrize("tag", ['<image width="10" height="10" {}/>', "<use {}/>"])
@pytest.mark.parametrize("attribute", ["href", 'xmlns:x="http://www.w3.org/1999/xlink" x:href'])
def test_an_svg_reads_no_other_file(tag, attribute, caplog):
    other = Path(saved(np.zeros((8, 8)))).absolute()
    inner = tag.format(f'{attribute}="{other}"') + '<circle cx="5" cy="5" r="2.5"/>'
    assert not values({"svg": str(write(SVG.format(inner), "a.svg"))})[~disc(200, 0.52)].any()
    assert "is not read" in caplog.text


def test_an_svg_may_hold_an_image_and_text(caplog):
    data = base64.b64encode(Path(saved(np.zeros((8, 8)))).read_bytes()).decode()
    image = f'<image width="2" height="2" href="data:image/png;base64,{data}"/>'
    text = '<text x="1" y="9" font-size="6" font-family="Unheard Of">Ab</text>'
    found = values({"svg": str(write(SVG.format(image + text), "a.svg"))})
    assert found[:38, :38].min() > 0.99
    assert found[100:].mean() > 0.05
    assert "set in EB Garamond" in caplog.text


def test_noise_is_seeded_named_and_endless():
    table = {"noise": 0.2}
    first = values(table)
    assert (first == values(table)).all()
    assert abs(correlation(first, values(table, seed=2))) < 0.5
    assert 0.3 < first.mean() < 0.7
    assert np.ptp(first) > 0.6
    drifted = values(table | {"at": [1.2, 0]})  # To where it begins to repeat.
    assert np.abs(np.diff(drifted, axis=1)).max() < 2 * np.abs(np.diff(first, axis=1)).max()
    maps = art({"a": table, "b": {"noise": True}})._recipe.sim.placed_maps()
    assert (
        maps.placed("a", 0).picture.dark.values.sum()
        != maps.placed("b", 0).picture.dark.values.sum()
    )


def test_gradients_and_grading():
    x = (np.arange(200) + 0.5) / 200

    def row(**keys):
        return values({"gradient": "linear", **keys})[100]

    assert row() == pytest.approx(x, abs=2e-3)
    assert row(invert=True) == pytest.approx(1 - x, abs=2e-3)
    assert row(gamma=2) == pytest.approx(x**2, abs=2e-3)
    assert row(levels=[0.25, 0.75]) == pytest.approx(np.clip(2 * x - 0.5, 0, 1), abs=2e-3)
    assert row(range=[0.8, 0.2]) == pytest.approx(0.8 - 0.6 * x, abs=2e-3)
    assert values({"gradient": "radial"})[100] == pytest.approx(1 - abs(2 * x - 1), abs=0.01)


def test_a_map_is_placed_scaled_and_turned_over_time():
    bar = np.full((100, 100), 255)
    bar[45:55, 50:] = 0  # From the middle to the right.
    moving = {"at": {"keys": [[0, [0, 0]], [2, [1, -0.5]]]}, "rotate": {"keys": [[0, 0], [2, 180]]}}
    rows, columns = np.nonzero(values({"image": saved(bar), "scale": 0.5, **moving}, time=1) > 0.5)
    assert (columns.min(), columns.max(), rows.min(), rows.max()) == (145, 154, 75, 124)


@pytest.mark.parametrize("blur", [0.004, 0.02, 0.1])
def test_a_blur_is_gaussian(blur):
    dot = np.full((1000, 1000), 255)
    dot[497:503, 497:503] = 0
    found = values({"image": saved(dot), "blur": blur}, side=500).sum(axis=0)
    x = (np.arange(500) + 0.5) / 500 - 0.5
    assert found.sum() == pytest.approx(9, rel=0.03)
    assert np.average(x, weights=found) == pytest.approx(0, abs=0.002)
    assert np.average(x**2, weights=found) ** 0.5 == pytest.approx(np.hypot(blur, 0.0017), rel=0.06)


def test_a_wide_blur_of_a_thin_image_stays_small():
    assert (
        placed({"image": saved(RAMP[:1].repeat(8, 1)), "blur": 0.5}).values().values.size < 50_000
    )


def test_a_map_fits_within_a_round_start():
    source = placed({"image": saved(RAMP[:128])}, sim={"kind": "dipoles", "count": 1257})
    corner = 20 * np.array([[2, 1]]) / 5**0.5
    assert source.values().at(0.98 * corner) > 0.9
    assert source.values().at(1.02 * corner) == 0


@pytest.mark.parametrize("table", [{"gradient": "radial"}, {"gradient": "radial", "invert": True}])
def test_the_distance_to_an_edge(table):
    points = np.random.default_rng(1).uniform(-19, 19, (2000, 2))
    true = (np.hypot(*points.T) - 10) * (-1 if "invert" in table else 1)
    assert distances(placed(table).edges(), points) == pytest.approx(true, abs=0.03)


@pytest.mark.parametrize(
    ("text", "aspect", "lines"),
    [("The Iron Sea", 1.2, 2), ("The Iron Sea", 8, 1), ("Dune", 1, 1), ("A\nB C", 8, 2)],
)
def test_a_title_is_broken_to_fill_its_frame(text, aspect, lines):
    has_ink = values({"text": text, "aspect": aspect, "leading": 1.4}, 400).any(axis=1)
    assert np.count_nonzero(np.diff(has_ink * 1, prepend=0) > 0) == lines


def test_type_is_drawn_from_the_outlines_that_the_physics_reads():
    table = {"text": "Oré", "rotate": 20, "scale": 0.8}
    drawn = ink(art({"m": table}, layers={"map": {}, "dots": {"opacity": 0}}), 400)
    assert np.abs(drawn - values(table, 400)).mean() < 0.003


def test_an_output_remakes_itself_without_its_image_svg_or_font(cli):
    write(garamond_file(italic=True).read_bytes(), "mine.ttf")
    write(SVG.format('<circle cx="2" cy="2" r="1"/>'), "a.svg")
    maps = {
        "face": {"image": saved(Image.open(PHOTOGRAPHS / "chelsea.png"), "me.jpg")},
        "logo": {"svg": "a.svg"},
        "title": {"text": "Puss", "font": "mine.ttf", "scale": 0.5},
    }
    sim = BOX | {"guide": "face", "obstacles": ["logo", "title"]}
    layers = {"segments": {"color": {"map": "face"}}, "map": {"map": "title"}}
    art(maps, sim, layers).poster("a.png", size=(120, 120), at=0.2)
    for name in ("mine.ttf", "a.svg", "me.jpg", "recipe.toml"):
        Path(name).unlink()
    assert cli("poster a.png -o b.png").code == 0
    assert Path("a.png").read_bytes() == Path("b.png").read_bytes()
    assert "made with the font mine.ttf" in cli("show a.png --set maps.title.text=Tom").err


def test_text_that_is_edited_beside_its_stored_outlines_is_set_anew():
    shown = art({"m": {"text": "Oré"}}).to_toml()
    edited = resolved(write(shown.replace('"Oré"', '"Iron"')))
    assert edited["maps"] == resolved(write(art({"m": {"text": "Iron"}}).to_toml()))["maps"]


def test_a_later_source_replaces_an_earlier_one_and_leaves_other_maps_alone():
    shown = write(art({"image": {"image": CAMERA}, "text": {"text": "A"}}).to_toml())
    changes = {"maps.text.gradient": "radial", "maps.noise.noise": 0.1, "maps.image.text": "B"}
    maps = resolved(shown, overrides=changes)["maps"]
    assert [maps[name]["stored"][:4] for name in ("image", "text", "noise")] == ["type", "", ""]


@pytest.fixture(scope="module")
def heavy(tmp_path_factory):
    """A recipe that is nearly as large as any may be."""
    folder, chance = tmp_path_factory.mktemp("heavy"), np.random.default_rng(1)
    Image.fromarray(chance.integers(256, size=(2048, 2048), dtype=np.uint8)).save(folder / "a.bmp")
    maps = "".join(f'maps.m{n}.image = "a.bmp"\n' for n in range(4))
    small = 'video = { size = "32x32", duration = 0.04 }\nposter = { size = "32x32", at = 0 }\n'
    return write(f'{maps}{small}sim = {{ kind = "dipoles", count = 9 }}', folder / "heavy.toml")


@pytest.mark.parametrize(
    "suffix",
    [
        ".png",
        ".tif",
        ".jpg",
        ".pdf",
        ".svg",
        ".mp4",
        ".mov",
        ".webm",
        ".gif",
        ".webp",
        "/",
        ".npz",
        ".csv",
    ],
)
def test_every_format_holds_the_largest_record(heavy, suffix):
    artwork = irongall.load(heavy)
    if suffix in (".npz", ".csv"):
        artwork.snapshot(save=f"a{suffix}")
    else:
        is_film = suffix in (".mp4", ".mov", ".webm", ".gif", ".webp", "/")
        (artwork.render if is_film else artwork.poster)(f"a{suffix}")
    path = Path(f"a{suffix}")
    maps = record_reader(path)(path).recipe["maps"]
    assert sum(len(each["stored"]) for each in maps.values()) > 21 << 20
    assert maps == artwork._recipe.table()["maps"]


def test_one_more_is_refused(heavy):
    with pytest.raises(irongall.InputError, match=r"maps: the recipe comes to .* fewer images"):
        irongall.load(heavy, overrides={"maps.more.image": heavy.with_name("a.bmp")})


@pytest.mark.parametrize(
    ("lines", "said"),
    [
        ("[maps.a]", "maps.a: there is nothing to make a map of"),
        ('maps.a.text = " "', "maps.a.text: there is nothing to make"),
        ('maps.a.image = "no.jpg"', "maps.a.image: cannot read no.jpg"),
        ('maps.a.image = "recipe.toml"', "maps.a.image: this is not a whole image"),
        ('maps.a.image = "picture.png"', "maps.a.image: it is one flat color"),
        ('maps.a.svg = "picture.png"', "maps.a.svg: cannot draw picture.png: it is not valid SVG"),
        ('maps.a = { text = "A", noise = true }', "maps.a.noise: a map has one source"),
        ('maps.a.text = "海"', 'maps.a.text: the font EB Garamond has no "海"'),
        ('maps.a.stored = "pixels:AAAA,,"', "maps.a.stored: .* is damaged"),
        ('maps.a = { text = "A", range = [0, 2] }', "maps.a.range: a map's values are from 0 to 1"),
        ('sim.guide = "face"', r"sim.guide.map: the recipe has no maps. Add \[maps.face\]"),
        ('sim.guide = "fase"\nmaps.face.text = "A"', "no map fase. Did you mean face?"),
        ('sim.swim = { map = "a" }', "sim.swim: this cannot follow a map"),
        ('style.layers.dots.inside = "b"\nmaps.a.text = "A"', "dots.inside: there is no map b"),
        ('sim.density = "a"\nmaps.a = { text = "A", at = [9, 9] }', "nowhere to start"),
        ('sim.density = "a"\nsim.start = "clusters"\nmaps.a.text = "A"', "decides the density"),
        ('style.layers.dots.opacity = { map = "a", range = [0, 2] }', "opacity cannot go so far"),
    ],
)
def test_a_fault_is_named(lines, said):
    saved(np.full((9, 9), 200))
    with pytest.raises(irongall.InputError, match=rf"recipe.toml, line \d: .*{said}"):
        irongall.load(write(f'sim.kind = "dipoles"\n{lines}'))


@settings(max_examples=60)
@given(st.booleans(), st.integers(0, 400), st.text("AB/=,:1", max_size=6), st.integers(0, 9))
def test_a_damaged_stored_map_is_read_or_refused(is_type, place, insert, dropped):
    table = {"text": "A"} if is_type else {"image": saved(RAMP[::32, ::32])}
    text = art({"m": table})._recipe.maps["m"].stored
    damaged = text[:place] + insert + text[place + dropped :]
    try:
        assert np.isfinite(
            values({"stored": damaged} | ({"text": "A"} if is_type else {}), 8)
        ).all()
    except irongall.InputError as error:
        assert "maps.m" in str(error)


def test_a_stored_image_past_the_limit_is_refused_unread():
    file = io.BytesIO()
    Image.new("L", (2049, 2)).save(file, "PNG")
    with pytest.raises(ValueError, match="damaged"):
        stored.read(f"pixels:{base64.b64encode(file.getvalue()).decode()},,")


@pytest.mark.parametrize("exposure", [0.12, 0.3])
def test_a_very_dark_photograph_is_still_one(exposure):
    dark = saved(np.array(Image.open(PHOTOGRAPHS / "astronaut.png")) * exposure)
    assert (
        np.abs(
            values({"image": dark}) - values({"image": str(PHOTOGRAPHS / "astronaut.png")})
        ).mean()
        < 0.03
    )


@pytest.mark.parametrize(
    "name",
    [
        "astronaut.png",
        "camera.png",
        "chelsea.png",
        "coffee.png",
        "rocket.jpg",
        "hubble_deep_field.jpg",
        "moon.png",
        "horse.png",
    ],
)
def test_photographs_are_told_from_a_silhouette(name):
    assert placed({"image": str(PHOTOGRAPHS / name)}).picture.is_photograph == (name != "horse.png")


def test_a_signature_is_lifted_off_its_gray_paper():
    ring = disc() ^ disc(radius=0.46)
    scan = np.where(ring, 50, 195) + np.random.default_rng(1).normal(0, 4, ring.shape)
    found = values({"image": saved(scan, "scan.jpg", quality=90)}, 400)
    assert found[~disc(radius=0.53)].mean() < 0.002
    assert np.median(found[ring]) > 0.8


def test_a_sunprint_is_no_negative():
    assert (
        values({"image": CAMERA}, style="sunprint") == values({"image": CAMERA}, style="nocturne")
    ).all()


def test_the_photograph_is_never_written_over(cli):
    before = Path(saved(RAMP, "me.jpg")).read_bytes()
    said = cli("poster portrait --set maps.subject.image=me.jpg -o ./me.jpg").err
    assert "it would be lost" in said
    assert Path("me.jpg").read_bytes() == before


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (
            "show portrait --set maps.face.noise=true",
            "Nothing uses maps.face. The recipe uses maps.subject.",
        ),
        ("show portrait --style dots", "The width of field_lines followed a map"),
        ("show portrait --set maps.subject.image=a.svg", 'Write svg = "a.svg"'),
        ("poster cover --size 96x54 --at 0", "The type of the layer title runs off"),
        (
            "poster cover --size 54x81 --at 0 --set style.layers.title.width={map='depth'}",
            "cannot change the width of the layer map",
        ),
    ],
)
def test_what_would_surprise_is_mentioned(cli, command, said):
    assert said in cli(command).err
