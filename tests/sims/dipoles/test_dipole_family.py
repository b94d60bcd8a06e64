"""Species, weights, cores, far fields, outside fields, starts and wires."""

import io

import numpy as np
import pytest
from PIL import Image

import irongall
from helpers import relative_error, resolved, write
from irongall.core.errors import InputError

NAMES = "field_radial field_source force_target force_source force_parallel force_radial"
WEIGHTS = dict(zip(NAMES.split(), (-1.3, 0.7, 1.9, -0.6, -1.1, 0.4), strict=True))


def art(**sim):
    return irongall.load(write("seed = 3"), overrides={"sim": {"kind": "dipoles"} | sim})


def table(**sim):
    return art(**sim)._recipe.sim.table()


def gaps(position):
    return np.linalg.norm(position[:, None] - position, axis=2) + 1e9 * np.eye(len(position))


@pytest.mark.parametrize("core", ["clamp", "plummer"])
def test_the_altered_law_term_by_term(core):
    sim = {"count": 40, "species": 3, "weights": WEIGHTS, "core": core, "far_field": "exact"}
    found, matrix = art(**sim).snapshot(0), table(**sim)["matrix"]
    m, kinds, d = found["moment"], found["species"], found["position"][:, None] - found["position"]
    distance = np.linalg.norm(d, axis=2, keepdims=True) + 1e9 * np.eye(40)[..., None]
    r = np.maximum(distance, 2) if core == "clamp" else np.hypot(distance, 2)
    u, mi, mj = d / (distance if core == "clamp" else r), m[:, None], m[None]
    i_u, j_u, i_j = ((x * y).sum(axis=2, keepdims=True) for x, y in ((mi, u), (mj, u), (mi, mj)))
    a, b, c, d, e, f = WEIGHTS.values()
    field = (3 * a * j_u * u - b * mj) / r**3
    force = 3 * (c * j_u * mi + d * i_u * mj + (e * i_j - 5 * f * i_u * j_u) * u) / r**4
    for name, pairs, grid in (("field", field, "torque"), ("force", force, "pull")):
        scale = (np.array(matrix[grid]) * matrix["interacts"])[kinds][:, kinds, None]
        assert found[name] == pytest.approx((scale * pairs).sum(axis=1), abs=1e-12)


@pytest.mark.parametrize("start", ["disc", "clusters"])
@pytest.mark.parametrize(
    "sim", [{"species": 8}, {"species": 13, "weights": WEIGHTS}, {"core": "plummer"}]
)
def test_the_tree_agrees_with_exact(sim, start):
    tree, exact = (
        art(count=4000, start=start, far_field=way, **sim).snapshot(0) for way in ("tree", "exact")
    )
    assert 0 < relative_error(tree["field"], exact["field"]) < 0.01
    assert 0 < relative_error(tree["force"], exact["force"]) < 0.02


def test_far_cells_are_right_to_first_order_under_any_weights():
    def error(angle):
        sim = {"count": 6000, "species": 2, "weights": WEIGHTS, "moments": "circling"}
        tree, exact = art(opening_angle=angle, **sim), art(far_field="exact", **sim)
        return relative_error(tree.snapshot(0)["field"], exact.snapshot(0)["field"])

    assert error(0.4) > 4 * error(0.2)


@pytest.mark.parametrize("core", ["clamp", "collide"])
def test_species_that_do_not_interact_leave_each_other_alone(core):
    def paths(pull):
        matrix = {"interacts": [[1, 0], [0, 1]], "pull": [[1, 1], [1, pull]]}
        sim = {"count": 200, "species": 2, "matrix": matrix, "far_field": "exact", "core": core}
        return art(**sim).snapshot(2)["position"]

    one, other = paths(1), paths(0.2)
    assert (one[::2] == other[::2]).all()
    assert np.abs(one[1::2] - other[1::2]).max() > 0.3


def test_a_drawn_matrix_is_recorded_and_follows_the_seed():
    drawn = art(species=4, count=100)
    again = irongall.load(write(drawn.to_toml(), "again.toml"))
    assert again.snapshot(1).measures == drawn.snapshot(1).measures
    pull = np.array(resolved("again.toml")["sim"]["matrix"]["pull"])
    assert (pull != pull.T).any()
    assert table(species=4, matrix={"draw": 2})["matrix"]["pull"] != pull.tolist()


def test_the_glitchy_far_fields():
    sim = {"count": 3000, "start": "clusters"}
    fields = {
        way: art(far_field=way, **sim).snapshot(0)["field"]
        for way in ("exact", "tree", "coarse", "none")
    }
    tree, coarse, none = (relative_error(fields[way], fields["exact"]) for way in list(fields)[1:])
    assert 3 * tree < min(coarse, none) < 1
    wide = art(far_field="none", approximation_range=100, **sim).snapshot(0)["field"]
    assert relative_error(wide, fields["exact"]) < 1e-5


def test_hard_discs_end_up_in_chains():
    found = art(count=800, core="collide").snapshot(6)
    distance = gaps(found["position"])
    touching = distance < 0.45 * 1.1
    assert distance.min() > 0.45 * 0.9
    assert (touching.sum(axis=1) == 2).mean() > 0.6
    first, second = np.nonzero(touching)
    along = (found["position"][second] - found["position"][first]) / distance[touching][:, None]
    assert np.median(np.abs((along * found["moment"][first]).sum(axis=1))) > 0.9  # head to tail


def test_wires_touch_the_electrode_and_branch():
    wires = art(count=1500, electrodes=[{"at": [0, 0], "radius": 1.5}])
    assert (np.linalg.norm(wires.snapshot(0)["moment"], axis=1) == 0).mean() > 0.98
    found = wires.snapshot(7)
    parent, position = found["parent"], found["position"]
    assert found.measures["joined"] > 0.5
    assert (np.linalg.norm(position[parent == -1], axis=1) < 1.5 + 0.25).all()
    linked = parent >= 0
    assert np.linalg.norm(position[linked] - position[parent[linked]], axis=1).max() < 0.5
    root = np.flatnonzero(linked)
    for _ in range(300):
        root = np.where(parent[root] >= 0, parent[root], root)
    assert (parent[root] == -1).all()
    children = np.bincount(parent[linked], minlength=len(parent))
    assert (children >= 2).sum() > 50
    # Wires, and not a lump: most beads have a neighbour on either side and no more.
    assert np.median((gaps(position[linked]) < 0.5).sum(axis=1)) == 2


def test_a_wire_is_let_go_when_its_electrode_leaves():
    at = {"keys": [[2, [0, 0]], [2.1, [500, 0]]], "ease": "hold"}
    wires = art(count=500, electrodes=[{"at": at}])
    assert wires.snapshot(2).measures["joined"] > 0.1
    assert wires.snapshot(2.2).measures["joined"] == 0


def test_a_magnet_follows_a_turning_field():
    found = art(count=1, field={"strength": 2, "turn": 30}).snapshot(3)
    assert found["moment"][0] == pytest.approx([0, 1], abs=0.03)
    assert found.measures["magnetic_energy"] == pytest.approx(-2, rel=1e-3)


def test_a_large_magnet_pulls_up_its_gradient():
    one = art(count=1, magnets=[{"at": [6, 0], "size": 3, "strength": 2, "orbit": 90}])
    found = one.snapshot(1)
    field, here, moment = found.samplers["field"], found["position"], found["moment"][0]
    assert np.linalg.norm(field(np.array([[0.0, 6.0]]))) == pytest.approx(2, rel=0.01)
    assert field(here)[0] == pytest.approx(found["field"][0], rel=1e-6)
    steps = 1e-3 * np.eye(2)  # Its own field is even about it, so that part cancels.
    gradient = (field(here + steps) - field(here - steps)) @ moment / 2e-3
    assert found["force"][0] == pytest.approx(gradient, rel=2e-3, abs=1e-5)


@pytest.mark.parametrize(
    "sim", [{"start": "ring"}, {"start": "clusters"}, {"start": "box"}, {"word": "O"}]
)
def test_every_start_has_one_magnet_to_a_unit_of_area(sim):
    nearest = gaps(art(count=2000, **sim).snapshot(0)["position"]).min(axis=1)
    assert nearest.mean() == pytest.approx(0.5, rel=0.1)  # As in a Poisson scatter.


@pytest.mark.parametrize(("moments", "outward", "round_"), [("radial", 1, 0), ("circling", 0, 1)])
def test_first_moments(moments, outward, round_):
    found = art(count=50, moments=moments).snapshot(0)
    place, moment = (found[name] @ [1, 1j] for name in ("position", "moment"))
    assert moment * np.abs(place) / place == pytest.approx(outward + 1j * round_)


@pytest.mark.parametrize("way", ["plain", "transparent", "16 bits", "turned"])
def test_an_image_is_kept_inside_the_recipe(way):
    gray = np.full((60, 100), 255, np.uint8)
    gray[:30, :50] = 0
    image, exif = Image.fromarray(gray), Image.Exif()
    if way == "transparent":
        image = Image.fromarray(np.dstack([0 * gray, 255 - gray]))
    elif way == "16 bits":
        image = Image.fromarray(gray.astype(np.uint16) * 250 + 300)
    elif way == "turned":
        image, exif[0x0112] = image.rotate(180), 3
    image.save(file := io.BytesIO(), "PNG", exif=exif)
    path = write(file.getvalue(), "a.png")
    recorded = write(art(count=300, image="a.png").to_toml(), "recorded.toml")
    path.unlink()
    x, y = irongall.load(recorded).snapshot(0)["position"].T
    assert (x <= 0).all()
    assert (y >= 0).all()


@pytest.mark.parametrize(
    ("sim", "words"),
    [
        ({"species": 3, "matrix": {"pull": [[1, 2], [3, 4]]}}, "sim.matrix.pull: this has 2 rows"),
        ({"matrix": {"pull": [[1, 2]]}}, "not square"),
        ({"matrix": {"interacts": 0.5}}, "only 0 and 1"),
        ({"core": "collide", "clamp": 3}, "hard discs"),
        ({"electrodes": [[0, 0]], "core": "clamp"}, "by contact"),
        ({"start": "word"}, "no word"),
        ({"word": "—" * 200}, "too long for"),
        ({"core": "collide", "boundary": "dish", "room": 0.2}, "do not fit"),
        ({"word": " "}, "blank"),
        ({"word": "磁"}, "U+78C1"),
        ({"image": "recipe.toml"}, "not a whole image"),
        ({"mask": "2x2:AAAA"}, "damaged"),
    ],
)
def test_refusals(sim, words):
    with pytest.raises(InputError) as error:
        art(**sim)
    assert words in str(error.value)
