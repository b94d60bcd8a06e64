"""Guides, obstacles, densities and electrodes."""

import numpy as np
import pytest
import shapely

import irongall
from helpers import resolved, write
from irongall.kernels.workers import Workers
from irongall.maps import edges
from irongall.maps.grid import inverted, transformed
from irongall.maps.outlines import area_within
from irongall.recipe.loading.resolve import swept
from irongall.sims.shaping.axes import add_easy_field
from irongall.sims.shaping.obstacles import keep_out
from mapping import BOX, PHOTOGRAPHS, art, saved

STARS = {"kind": "gravity", "count": 1600, "gravity": 0.004, "start": "collapse"}
FILINGS = {"kind": "filings", "count": 1600, "width": 3, "height": 3}
SYSTEMS = {
    "dipoles": BOX | {"swim": 0.02},
    "beads": BOX | {"core": "collide", "agitation": 0.05},
    "collapse": STARS,
    "disc": STARS | {"start": "disc"},
    "filings": FILINGS,
}
DISC = {"gradient": "radial"}  # Its edge is halfway out.


def stripes(degrees):
    x, y = np.meshgrid(np.arange(300), -np.arange(300))
    across = y * np.cos(np.radians(degrees)) - x * np.sin(np.radians(degrees))
    return saved(127 + 127 * np.sin(across / 4))


def order(direction, degrees):
    """1 if directions all lie along an angle, either way round, and -1 if across it."""
    return np.cos(2 * (np.arctan2(*direction.T[::-1]) - np.radians(degrees))).mean()


def letters(artwork, name, time):
    """The true outlines of a map of type, as an area in the world."""
    source = artwork._recipe.sim.placed_maps().placed(name, time)
    contours = source.picture.outline.polygons(24)
    return area_within([transformed(inverted(source.to_picture), each) for each in contours])


@pytest.mark.parametrize(("turn", "across"), [(0, False), (50, False), (0, True)])
@pytest.mark.parametrize(
    "sim", [BOX, FILINGS, FILINGS | {"revision": 2}], ids=["dipoles", "filings", "iron"]
)
def test_they_lie_along_the_contours_or_across(sim, turn, across):
    maps = {"m": {"image": stripes(30), "rotate": turn, "scale": 1.5}}
    snapshot = art(maps, sim | {"guide": {"map": "m", "strength": 5, "across": across}}).snapshot(1)
    direction = snapshot["moment" if sim is BOX else "direction"]
    assert order(direction, 30 + turn + 90 * across) > 0.95


@pytest.mark.parametrize("sim", [BOX, FILINGS], ids=["dipoles", "filings"])
def test_as_strongly_as_asked(sim):
    def found(strength):
        snapshot = art(
            {"m": {"image": stripes(30)}}, sim | {"guide": {"strength": strength}}
        ).snapshot(1)
        return order(snapshot["moment" if sim is BOX else "direction"], 30)

    orders = list(map(found, (0, 0.1, 0.4, 3)))
    assert orders == sorted(orders)
    assert orders[0] < 0.4 < 0.9 < orders[-1]


def test_a_guide_of_no_strength_and_an_unused_map_change_nothing():
    maps = {"m": {"image": stripes(30)}}
    sims = (({}, BOX), (maps, BOX), (maps, BOX | {"guide": {"strength": 0}}))
    assert len({art(*each).snapshot(0.5)["position"].tobytes() for each in sims}) == 1


def test_the_easy_field_is_the_one_in_the_manual():
    m, e = np.array([[0.6, 0.8]]), np.array([np.cos(0.3), np.sin(0.3)])
    field = np.zeros((1, 2))
    add_easy_field(1.6 * np.array([[np.cos(0.6), np.sin(0.6)]]), m, field)
    assert field == pytest.approx(1.6 * (2 * (m @ e) * e - m))


def test_a_lone_magnet_settles_where_stoner_and_wohlfarth_say():
    """A field H across an easy axis whose anisotropy field is 2K gives sin(angle) = H / 2K."""
    sim = BOX | {"count": 1, "guide": {"strength": 2}, "field": {"strength": 1.5, "angle": 90}}
    artwork = art({"m": {"gradient": "linear", "rotate": 90, "scale": 2}}, sim)
    snapshot = artwork.snapshot(3)
    with Workers(1) as alone:
        ((cosine, sine),) = artwork._recipe.sim.steering(0).axes(snapshot["position"], alone)
    assert (cosine, sine) == pytest.approx((2, 0), abs=0.2)
    assert snapshot["moment"][0, 1] == pytest.approx(1.5 / (2 * cosine), rel=1e-3)


def test_the_rim_of_a_photograph_is_no_contour():
    sim = art({"m": {"image": stripes(90), "channel": "tone"}}, BOX | {"guide": "m"})._recipe.sim
    along_the_top = np.column_stack([np.linspace(-18, 18, 50), np.full(50, 19.8)])
    with Workers(1) as alone:
        assert sim.steering(0).axes(along_the_top, alone)[:, 0].max() < -1.2


@pytest.mark.parametrize("sampler", ["field", "magnetization"])
def test_field_lines_follow_a_guide_and_hug_an_obstacle(sampler):
    points = np.random.default_rng(1).uniform(-18, 18, (300, 2))
    guided = art({"m": {"image": stripes(30)}}, BOX | {"guide": {"strength": 4}})
    assert order(guided.snapshot(0).samplers[sampler](points), 30) > 0.95
    field = art({"m": DISC}, BOX | {"obstacles": ["m"]})
    radius = field._recipe.sim.start_region().half_width / 2
    outward = points / np.hypot(*points.T)[:, None]
    sample = field.snapshot(0).samplers[sampler]
    near = sample((radius + 1.5) * outward)
    assert np.abs((near * outward).sum(axis=1) / np.hypot(*near.T)).max() < 0.05
    assert not sample(0.9 * radius * outward).any()


@pytest.mark.parametrize("moves", [False, True])
@pytest.mark.parametrize("system", SYSTEMS)
def test_none_is_ever_inside_a_letter(system, moves):
    word = {"text": "filigree\nAWAY", "italic": True, "weight": 400, "scale": 1.05}
    if moves:
        word |= {
            "at": {"keys": [[0, [-0.5, 0]], [2, [0.5, 0]]]},
            "rotate": {"keys": [[0, 0], [2, 40]]},
        }
    maps = {"word": word, "disc": DISC | {"scale": 0.5}}
    artwork = art(maps, SYSTEMS[system] | {"obstacles": [{"margin": 0}, {"map": "disc"}]})
    sim = artwork._recipe.sim
    with Workers(1) as alone:
        state = sim.begin(1, alone)
        for step in range(120):
            if step % 10 == 0:
                arrays = sim.export(state)
                position = arrays["position"] + arrays.get("chain_offset", 0)
                assert not shapely.contains_xy(
                    letters(artwork, "word", step / 60), *position.T
                ).any()
                region = sim.start_region()
                radius = region.half_width / 4 / (2**0.5 if region.is_round else 1)
                assert np.hypot(*position.T).min() > radius
                if system in ("dipoles", "beads", "filings"):
                    assert np.abs(arrays["position"]).max() <= region.half_width
            state = sim.advance(state, step, alone)


def bounce(table, position, velocity, time=0):
    sim = art(
        {"m": table}, STARS | {"start": "disc", "count": 1257, "obstacles": [{"margin": 0.2}]}
    )._recipe.sim
    position, velocity = np.array([position], float), np.array([velocity], float)
    with Workers(1) as alone:
        keep_out(position, velocity, sim.solids(time), None, alone)
    return position[0], velocity[0]


def test_a_bounce_is_a_mirror_and_a_moving_wall_adds_twice_its_speed():
    wall = {"gradient": "linear"}  # Solid where x > 0.
    position, velocity = bounce(wall, [0.1, 3], [0.3, 0.4])
    assert (position[0], *velocity) == pytest.approx((-0.2, -0.3, 0.4), abs=1e-3)
    moving = wall | {"at": {"keys": [[0, [0.3, 0]], [2, [-0.3, 0]]]}}  # 0.1 spacings a step
    assert bounce(moving, [0, 3], [0.3, 0], time=1)[1] == pytest.approx([-0.5, 0], abs=2e-3)


def test_nothing_passes_through_a_hairline():
    page = np.full((1000, 1000), 255)
    page[:, 499:501] = 0
    position, velocity = bounce({"image": saved(page)}, [3, 0], [6, 0])
    assert (position[0], velocity[0]) == pytest.approx((-0.23, -6), abs=0.02)


def test_dipoles_lie_along_an_obstacle():
    artwork = art({"m": DISC}, BOX | {"obstacles": ["m"]})
    snapshot, radius = artwork.snapshot(1), artwork._recipe.sim.start_region().half_width / 2
    distance = np.hypot(*snapshot["position"].T)
    outward = (snapshot["position"] * snapshot["moment"]).sum(axis=1) / distance
    assert distance.min() == pytest.approx(radius + 1, abs=0.03)
    assert np.abs(outward[distance < radius + 3]).mean() < 0.1


@pytest.mark.parametrize(
    "sim",
    [BOX, STARS, STARS | {"start": "disc"}, FILINGS],
    ids=["dipoles", "collapse", "disc", "filings"],
)
def test_they_start_as_dense_as_the_map_and_a_spacing_apart_at_its_darkest(sim):
    steps = np.repeat([[255, 191, 127, 0]], 4, axis=0).repeat(50, 0).repeat(50, 1)
    artwork = art(
        {"m": {"image": saved(steps), "channel": "figure"}}, sim | {"density": "m", "count": 7000}
    )
    region, spacing = artwork._recipe.sim.start_region(), artwork._recipe.sim.extent().spacing
    half = region.half_width / (2**0.5 if region.is_round else 1)
    counts = np.histogram(artwork.snapshot(0)["position"][:, 0], 4, (-half, half))[0]
    assert counts == pytest.approx([0, 1000, 2000, 4000], rel=0.025, abs=10)
    assert half * half / counts[-1] == pytest.approx(spacing**2, rel=0.03)


def test_wires_grow_from_a_word():
    artwork = art({"m": {"text": "io", "scale": 0.5}}, BOX | {"electrodes": ["m"]})
    early, late = artwork.snapshot(0.1), artwork.snapshot(4)
    assert 0 < early.measures["joined"] < late.measures["joined"] / 3
    gaps = shapely.distance(letters(artwork, "m", 0), shapely.points(late["position"]))
    assert gaps.min() > 0
    assert gaps[late["parent"] == -1].max() < 0.3  # A bead's radius is 0.225.
    assert gaps[late["parent"] >= 0].max() > 4


def test_the_physics_changes_with_its_own_maps_alone():
    def sim(blur=0, other="A", style=None):
        maps = {
            "m": {"image": str(PHOTOGRAPHS / "camera.png"), "blur": blur},
            "other": {"text": other},
        }
        return art(maps, BOX | {"guide": "m"}, style=style)

    first = sim()._recipe.sim
    assert first.shares_steps_with(sim(other="B")._recipe.sim) == np.inf
    assert first.shares_steps_with(sim(blur=0.01)._recipe.sim) == -1
    assert first.shares_steps_with(sim(style="nocturne")._recipe.sim) == np.inf
    light, dark = (
        sim(style=each).snapshot(0.2).measures["state_hash"] for each in (None, "nocturne")
    )
    assert light == dark


def test_a_sweep_gives_each_run_the_maps():
    sweep = {"key": "sim.guide.strength", "values": [0, 4]}
    artwork = art(
        {"m": {"image": stripes(30)}}, BOX | {"guide": "m"}, {"segments": {}}, sweep=sweep
    )
    with Workers(1) as alone:
        fields = [each.sim.begin(1, alone)["field"] for each in swept(artwork._recipe)]
    assert np.hypot(*(fields[1] - fields[0]).T).mean() > 3


def test_sixteen_obstacles_are_each_measured_only_once(monkeypatch):
    measured, edges_of = [], edges.edges_of
    monkeypatch.setattr(edges, "edges_of", lambda grid: measured.append(1) or edges_of(grid))
    maps = {
        f"m{n}": {"text": f"No. {n} of many", "scale": 0.2, "at": [0, n / 9 - 0.8]}
        for n in range(16)
    }
    art(maps, BOX | {"obstacles": list(maps)}).snapshot(0.05)
    assert len(measured) == 16


def test_a_small_room_shrinks_the_map_with_the_start():
    artwork = art({"m": {"text": "O"}}, BOX | {"density": "m", "room": 0.6})
    values = artwork._recipe.sim.placed_maps().placed("m", 0).values()
    assert values.at(artwork.snapshot(0)["position"]).mean() > 0.95


def test_an_obstacle_that_leaves_no_room_is_refused_whatever_the_start():
    with pytest.raises(irongall.InputError, match="nowhere to start"):
        art({"m": DISC | {"range": [1, 1]}}, SYSTEMS["disc"] | {"obstacles": ["m"]})


def test_a_shape_gives_way_to_a_later_size_and_always_gives_a_sound_one():
    thin = art({"m": {"text": "long " * 9}}, FILINGS | {"width": 0.1, "height": 0.1, "shape": "m"})
    assert resolved(write(thin.to_toml()))["sim"]["height"] == 0.01
    assert resolved("portrait", overrides={"sim.aspect": 2})["sim"]["aspect"] == 2
