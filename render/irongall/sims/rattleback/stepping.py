"""The launch, and one step of the simulation as inner steps of RK4."""

import math

import numpy as np

from irongall.kernels import exact
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline, kernel
from irongall.sims.rattleback.laws import Model, Motion, energy, level, model_of, respond, stand
from irongall.sims.rattleback.log import (
    COLUMNS,
    LOG_SIZE,
    note_extremes,
    note_present,
    note_reversal,
    note_sample,
    open_log,
)
from irongall.sims.rattleback.pace import mobility, steps_a_second
from irongall.sims.rattleback.vectors import ZERO, Vector, cross, dot

STEPS_PER_SECOND = 500
SAMPLES = 8  # Of the traces, in each step.
SAMPLE_TIME = 1 / (STEPS_PER_SECOND * SAMPLES)
_MOST_INNER_STEPS = 20_000  # For one sample. Only a diverging normal force asks for more.

# A state is one array, since Python pays for each at every step. These are its parts.
_LOG = 11
_BOUNDS = _LOG + LOG_SIZE
_TRACE = _BOUNDS + 2 * COLUMNS
STATE_SIZE = _TRACE + SAMPLES * COLUMNS
ATTITUDE, POSITION, LATEST_TIME = slice(3, 7), slice(7, 9), STATE_SIZE - COLUMNS
LOG, BOUNDS, TRACE = slice(_LOG, _BOUNDS), slice(_BOUNDS, _TRACE), slice(_TRACE, STATE_SIZE)


@kernel
def launch(constants: Floats, spin: float, tilt: float, state: Floats) -> None:
    """Fill in the first state.

    The body spins about its own axis without slip, turned by `tilt` about x, then y, then z.
    """
    model = model_of(constants)
    c, s = exact.cos_sin(tilt / 2)
    scalar, vector = c * c * c - s * s * s, Vector(c + s, c - s, c + s) * (c * s)
    motion = Motion(Vector(0.0, 0.0, spin), scalar, vector, ZERO, ZERO)
    stance = stand(model, motion)
    velocity = level(stance, cross(stance.contact, motion.spin))
    motion = Motion(motion.spin, scalar, vector, ZERO, velocity)

    response, log = respond(model, motion), state[_LOG:_BOUNDS]
    open_log(log, energy(model, motion, response))
    note_extremes(log, model, motion, response)
    note_present(log, motion, response)
    for row in range(_BOUNDS, STATE_SIZE, COLUMNS):
        note_sample(state[row:], 0.0, motion, stance)
    _store(state, motion)


@kernel
def take_step(constants: Floats, step: int, state: Floats) -> bool:
    """Advance a state by one step, in place. False if the motion could not be followed."""
    model, motion, log = model_of(constants), _load(state), state[_LOG:_BOUNDS]
    response = respond(model, motion)
    for sample in range(SAMPLES):
        time = (step * SAMPLES + sample + 1) / (STEPS_PER_SECOND * SAMPLES)
        remaining, contact_mobility = SAMPLE_TIME, mobility(model, response.stance)
        while remaining > 0:
            needed = steps_a_second(model, response, contact_mobility)
            if not needed * SAMPLE_TIME < _MOST_INNER_STEPS:
                return False
            span, spin = remaining / np.ceil(remaining * needed), motion.spin.z
            motion = _runge_kutta(model, motion, response.rate, span)
            response = respond(model, motion)
            remaining -= span
            note_extremes(log, model, motion, response)
            note_reversal(log, spin, motion.spin.z, time - remaining, span)
        row = state[_TRACE + COLUMNS * sample :]
        note_sample(row, time, motion, response.stance)
        for column in range(COLUMNS):
            least, most = _BOUNDS + column, _BOUNDS + COLUMNS + column
            state[least] = min(state[least], row[column])
            state[most] = max(state[most], row[column])
    note_present(log, motion, response)
    _store(state, motion)
    return math.isfinite(energy(model, motion, response))


@inline
def _runge_kutta(model: Model, motion: Motion, first: Motion, span: float) -> Motion:
    rate, total = first, first
    for reach, weight in ((0.5, 2.0), (0.5, 2.0), (1.0, 1.0)):
        rate = respond(model, _moved(motion, rate, reach * span)).rate
        total = _moved(total, rate, weight)
    return _moved(motion, total, span / 6)


@inline
def _moved(motion: Motion, rate: Motion, span: float) -> Motion:
    return Motion(
        motion.spin + rate.spin * span,
        motion.scalar + rate.scalar * span,
        motion.vector + rate.vector * span,
        motion.position + rate.position * span,
        motion.velocity + rate.velocity * span,
    )


@inline
def _load(state: Floats) -> Motion:
    spin, vector = Vector(state[0], state[1], state[2]), Vector(state[4], state[5], state[6])
    position, velocity = Vector(state[7], state[8], 0.0), Vector(state[9], state[10], 0.0)
    return Motion(spin, state[3], vector, position, velocity)


@inline
def _store(state: Floats, motion: Motion) -> None:
    to_unit = 1 / math.sqrt(motion.scalar * motion.scalar + dot(motion.vector, motion.vector))
    state[0], state[1], state[2] = motion.spin
    state[3] = motion.scalar * to_unit
    state[4], state[5], state[6] = motion.vector * to_unit
    state[7], state[8], _ = motion.position
    state[9], state[10], _ = motion.velocity
