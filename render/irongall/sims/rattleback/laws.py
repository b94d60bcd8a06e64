"""The equations of motion under each law of contact. Vectors are in body axes unless noted."""

import math
from typing import NamedTuple

from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline
from irongall.sims.rattleback.vectors import (
    ZERO,
    Matrix,
    Vector,
    cross,
    dot,
    each_times,
    inverse,
    length,
    rotation,
    times,
)

LAWS = ("rolling", "coulomb", "viscous")
ROLLING, COULOMB, VISCOUS = range(3)


class Model(NamedTuple):
    """The body, and how the table holds it."""

    squared_axes: Vector
    drop: float  # of the mass center below the ellipsoid's
    mass: float
    inertia: Matrix
    inverse_inertia: Matrix
    gravity: float
    law: int
    friction: float
    creep: float
    patch_radius: float
    viscosity: float
    solves_normal: bool
    longest_step: float


@inline
def model_of(constants: Floats) -> Model:
    """Unpack the array of constants that `Rattleback.begin` makes."""
    axes = Vector(constants[0], constants[1], constants[2])
    drop, mass, roll, pitch, spin, skew = constants[3:9]
    gravity, law, friction, creep, patch_radius, viscosity, solves, longest_step = constants[9:]
    inertia = Vector(roll, skew, 0.0), Vector(skew, pitch, 0.0), Vector(0.0, 0.0, spin)
    return Model(
        each_times(axes, axes), drop, mass, inertia, inverse(inertia), gravity,
        int(law), friction, creep, patch_radius, viscosity, solves > 0, longest_step,
    )  # fmt: skip


class Motion(NamedTuple):
    """What is integrated. Height follows from attitude, so the body cannot drift off the table."""

    spin: Vector
    scalar: float  # With `vector`, the quaternion from body to table.
    vector: Vector
    position: Vector  # of the mass center, in table axes, with z = 0
    velocity: Vector  # likewise; rolling has no need of it


class Stance(NamedTuple):
    """How the body stands on the table."""

    frame: Matrix  # from body to table
    up: Vector
    contact: Vector  # from the mass center
    contact_rate: Vector  # across the hull
    lever: Vector  # the torque of a unit normal force
    load: float  # the normal force per unit mass, if the spin were steady


class Response(NamedTuple):
    """The rate of change of a motion, and the forces at the contact."""

    rate: Motion
    stance: Stance
    normal: float
    denominator: float  # of the normal force, which is determined only while this is positive
    traction: float  # the size of the tangential force
    slip: float


@inline
def stand(model: Model, motion: Motion) -> Stance:
    """The stance that a motion gives."""
    frame = rotation(motion.scalar, motion.vector)
    up = frame[2]
    up_rate = cross(up, motion.spin)
    stretched = each_times(model.squared_axes, up)
    per_depth = 1 / math.sqrt(dot(up, stretched))
    summit = stretched * per_depth  # of the whole ellipsoid, opposite the contact
    contact = Vector(0.0, 0.0, model.drop) - summit
    rate = (summit * dot(summit, up_rate) - each_times(model.squared_axes, up_rate)) * per_depth
    load = model.gravity - dot(motion.spin, cross(rate, up) + cross(contact, up_rate))
    return Stance(frame, up, contact, rate, cross(contact, up), load)


@inline
def level(stance: Stance, vector: Vector) -> Vector:
    """The horizontal part of a vector, in table axes."""
    return Vector(dot(stance.frame[0], vector), dot(stance.frame[1], vector), 0.0)


@inline
def respond(model: Model, motion: Motion) -> Response:
    """The response to a motion, under the model's law of contact."""
    stance = stand(model, motion)
    if model.law == ROLLING:
        return _roll(model, motion, stance)
    return _slide(model, motion, stance)


@inline
def _roll(model: Model, motion: Motion, stance: Stance) -> Response:
    """The response of a body that rolls without slip.

    Moments are taken about the contact, where the unknown force has none.
    """
    spin, r, mass = motion.spin, stance.contact, model.mass
    velocity, squared = cross(r, spin), dot(r, r)
    about_contact = (
        model.inertia[0] + (Vector(squared, 0.0, 0.0) - r * r.x) * mass,
        model.inertia[1] + (Vector(0.0, squared, 0.0) - r * r.y) * mass,
        model.inertia[2] + (Vector(0.0, 0.0, squared) - r * r.z) * mass,
    )
    steady_force = (stance.up * model.gravity + cross(spin, velocity - stance.contact_rate)) * mass
    torque = cross(times(model.inertia, spin), spin) + cross(r, steady_force)
    spin_rate = times(inverse(about_contact), torque)
    force = steady_force + cross(r, spin_rate) * mass
    rate = _rate(motion, spin_rate, level(stance, velocity), ZERO)
    return Response(rate, stance, dot(force, stance.up), 1.0, length(level(stance, force)), 0.0)


@inline
def _slide(model: Model, motion: Motion, stance: Stance) -> Response:
    """The response of a body that may slip.

    The table's force is drag + normal * (grip + up), and the normal keeps the hull on it.
    """
    spin, r = motion.spin, stance.contact
    table_slip = motion.velocity + level(stance, cross(spin, r))
    slip = stance.frame[0] * table_slip.x + stance.frame[1] * table_slip.y
    drag, grip, drilling = 0.0, 0.0, 0.0  # The first two are per unit of slip.
    if model.law == VISCOUS:
        drag = -model.viscosity
    else:
        softened = dot(table_slip, table_slip) + model.creep * model.creep
        grip = -model.friction / math.sqrt(softened)
        if model.patch_radius > 0:
            rim = model.patch_radius * dot(spin, stance.up)
            drilling = -model.friction * model.patch_radius * rim / math.sqrt(softened + rim * rim)

    twist, gyroscopic = cross(r, slip), cross(times(model.inertia, spin), spin)
    unloaded = times(model.inverse_inertia, gyroscopic + twist * drag)
    per_normal = times(model.inverse_inertia, stance.lever + stance.up * drilling + twist * grip)
    denominator = 1 / model.mass + dot(stance.lever, per_normal)
    normal = model.mass * model.gravity
    if model.solves_normal:
        normal = (stance.load - dot(stance.lever, unloaded)) / denominator

    force = table_slip * (drag + normal * grip)
    rate = _rate(motion, unloaded + per_normal * normal, motion.velocity, force * (1 / model.mass))
    return Response(rate, stance, normal, denominator, length(force), length(table_slip))


@inline
def _rate(motion: Motion, spin_rate: Vector, velocity: Vector, acceleration: Vector) -> Motion:
    half = motion.spin * 0.5
    turning = half * motion.scalar + cross(motion.vector, half)
    return Motion(spin_rate, -dot(motion.vector, half), turning, velocity, acceleration)


@inline
def energy(model: Model, motion: Motion, response: Response) -> float:
    stance, velocity = response.stance, response.rate.position
    rising, height = -dot(motion.spin, stance.lever), -dot(stance.contact, stance.up)
    turning = dot(motion.spin, times(model.inertia, motion.spin))
    moving = model.mass * (dot(velocity, velocity) + rising * rising)
    return (turning + moving) / 2 + model.mass * model.gravity * height
