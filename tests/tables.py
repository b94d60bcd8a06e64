"""Tables of magnets for the pendulum's tests."""

import irongall
from helpers import write


def snapshot(at=0, **values):
    overrides = {f"sim.{name}": value for name, value in values.items()}
    return irongall.load(write('sim.kind = "pendulum"'), overrides=overrides).snapshot(at)


def placed(*magnets):
    return [{"at": [x, y], "strength": strength} for x, y, strength in magnets]


LAYOUTS = {
    "uneven": {"magnets": placed((0, 1, 2), (-0.9, -0.4, 0.3), (1.2, -0.8, 0.8))},
    "repelling": {
        "magnets": placed((0, 1, 1), (-0.9, -0.5, -1.5), (0.8, -0.6, 1), (0.3, 0.1, -0.2))
    },
    "merged": {"magnets": placed((0.5, 0, 1), (0.72, 0.05, 0.7), (-1, 0.3, 1))},
    "a well away from all": {"magnets": placed((2.2, 0, 0.25), (-1.6, 1.9, 0.3))},
    "all repel": {"magnets": placed((0, 1, -1), (-0.8, -0.5, -0.7), (0.9, -0.4, -1.2))},
    "narrow": {
        "magnets": placed((-0.492, -1.049, -0.678), (-0.808, -1.344, 0.085)),
        "height": 0.1,
        "friction": 2,
    },
    "one far off": {"magnets": [{}, {}, {}, {"at": [1e4, 0]}]},
    "nearly logarithmic": {"power": 1.001, "height": 0.1, "friction": 0.5},
    "dipole law": {"power": 2.5, "height": 0.5},
    "odd power": {"power": 1.2, "height": 0.35},
    "heavy friction": {"friction": 3.0},
    "many": {"magnets": 9, "layout": "scatter", "friction": 0.3, "ring_radius": 1.5},
}
