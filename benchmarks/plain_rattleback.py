"""The paper's rattleback under Coulomb friction, as one would write it for `solve_ivp`."""

import math

import numpy as np
from scipy.integrate import solve_ivp

from irongall.kernels.arrays import Floats

SQUARED_AXES = np.array([0.2, 0.03, 0.02]) ** 2
CENTER = np.array([0, 0, 0.005])
INERTIA = 1e-4 * np.array([[2, -0.5, 0], [-0.5, 16, 0], [0, 0, 17.5]])
INVERSE = np.linalg.inv(INERTIA)
GRAVITY, FRICTION, CREEP = 9.81, 0.15, 3e-5  # The mass is 1.


def cross(a: Floats, b: Floats) -> Floats:
    """On plain floats: `np.cross` would make the whole run several times slower."""
    (ax, ay, az), (bx, by, bz) = a.tolist(), b.tolist()
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def rates(time: float, state: Floats) -> Floats:
    """Of the spin, the upward vertical and the mass center's level velocity, all in body axes.

    Heading and position are left out, since nothing depends on them.
    """
    spin, up, velocity = state[:3], state[3:6], state[6:]
    up_rate, stretched = cross(up, spin), SQUARED_AXES * up
    depth = math.sqrt(up @ stretched)
    summit = stretched / depth
    contact = CENTER - summit
    contact_rate = (summit * (summit @ up_rate) - SQUARED_AXES * up_rate) / depth
    lever = cross(contact, up)

    slip = velocity + cross(spin, contact)
    slip -= up * (slip @ up)
    grip = slip * (-FRICTION / math.sqrt(slip @ slip + CREEP**2))
    unloaded = INVERSE @ cross(INERTIA @ spin, spin)
    per_normal = INVERSE @ (lever + cross(contact, grip))
    load = GRAVITY - spin @ (cross(contact_rate, up) + cross(contact, up_rate))
    normal = (load - lever @ unloaded) / (1 + lever @ per_normal)
    velocity_rate = normal * grip + cross(velocity, spin)
    return np.concatenate([unloaded + normal * per_normal, up_rate, velocity_rate])


def final_spin(duration: float, method: str, tolerance: float) -> tuple[Floats, int]:
    """The three components, and how many times the rates were evaluated."""
    cosine, sine = math.cos(1e-6), math.sin(1e-6)
    up = np.array([sine * (sine - cosine**2), sine * cosine * (1 + sine), cosine**2])
    spin, stretched = np.array([0.0, 0.0, -5.0]), SQUARED_AXES * up
    velocity = cross(CENTER - stretched / math.sqrt(up @ stretched), spin)
    start = np.concatenate([spin, up, velocity - up * (velocity @ up)])
    # The motion grows from a millionth, so the absolute tolerance must be far the finer.
    solution = solve_ivp(rates, (0, duration), start, method, rtol=tolerance, atol=tolerance / 1e4)
    return solution.y[:3, -1], solution.nfev
