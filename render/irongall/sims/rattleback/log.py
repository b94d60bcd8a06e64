"""What is written down as the body moves: its measures, and the samples of its traces."""

import math

from irongall.kernels import exact
from irongall.kernels.arrays import Floats
from irongall.kernels.jit import inline
from irongall.sims.rattleback.laws import Model, Motion, Response, Stance, energy, level
from irongall.sims.rattleback.vectors import Vector, dot

MEASURES = (
    *("reversal_time", "spin", "roll_rate", "pitch_rate", "tilt", "normal", "tangential_force"),
    *("slip_speed", "energy", "max_tilt", "min_normal", "max_normal", "energy_lost"),
    *("contact_held", "energy_never_rose", "normal_positive", "denominator_positive"),
)
# A log is the measures in that order, and then its working figures.
REVERSAL_TIME, SPIN, ROLL_RATE, PITCH_RATE, TILT, NORMAL, TANGENTIAL_FORCE = range(7)
SLIP_SPEED, ENERGY, MAX_TILT, MIN_NORMAL, MAX_NORMAL, ENERGY_LOST = range(7, 13)
CONTACT_HELD, ENERGY_NEVER_ROSE, NORMAL_POSITIVE, DENOMINATOR_POSITIVE = range(13, 17)
FIRST_ENERGY, LEAST_ENERGY, MAX_LEAN, HEIGHT, LOG_SIZE = range(17, 22)
CHECKS = slice(CONTACT_HELD, DENOMINATOR_POSITIVE + 1)

COLUMNS = 7  # Of a sample.
NOT_YET = -1.0  # As a reversal time.
_ENERGY_NOISE = 1e-6  # Of the energy at launch. A smaller rise may be the integrator's.


@inline
def open_log(log: Floats, first_energy: float) -> None:
    """Set a log to its values at the launch."""
    log[:] = 0.0
    log[REVERSAL_TIME], log[MIN_NORMAL], log[MAX_NORMAL] = NOT_YET, math.inf, -math.inf
    log[CONTACT_HELD : DENOMINATOR_POSITIVE + 1] = 1.0
    log[FIRST_ENERGY] = log[LEAST_ENERGY] = first_energy


@inline
def note_extremes(log: Floats, model: Model, motion: Motion, response: Response) -> None:
    """Update the log's extremes and checks.

    Call it after every inner step, since the normal force peaks for less than a millisecond.
    """
    log[NORMAL] = response.normal / (model.mass * model.gravity)
    log[ENERGY] = energy(model, motion, response)
    log[MIN_NORMAL] = min(log[MIN_NORMAL], log[NORMAL])
    log[MAX_NORMAL] = max(log[MAX_NORMAL], log[NORMAL])
    log[MAX_LEAN] = max(log[MAX_LEAN], _lean(response.stance))
    log[LEAST_ENERGY] = min(log[LEAST_ENERGY], log[ENERGY])
    if response.stance.up.z <= 0:  # The hull is only the lower half of the ellipsoid.
        log[CONTACT_HELD] = 0.0
    if log[ENERGY] > log[LEAST_ENERGY] + _ENERGY_NOISE * log[FIRST_ENERGY]:
        log[ENERGY_NEVER_ROSE] = 0.0
    if response.normal <= 0:
        log[NORMAL_POSITIVE] = 0.0
    if response.denominator <= 0:
        log[DENOMINATOR_POSITIVE] = 0.0


@inline
def note_reversal(log: Floats, before: float, after: float, time: float, span: float) -> None:
    """Log the first reversal, given the spin before and after an inner step that ends at `time`."""
    if log[REVERSAL_TIME] == NOT_YET and (before < 0 <= after or after <= 0 < before):
        log[REVERSAL_TIME] = time - span * after / (after - before)


@inline
def note_present(log: Floats, motion: Motion, response: Response) -> None:
    """Log the measures that are needed only at the end of a step."""
    stance = response.stance
    log[ROLL_RATE], log[PITCH_RATE], log[SPIN] = motion.spin
    log[TILT], log[MAX_TILT] = _degrees(_lean(stance)), _degrees(log[MAX_LEAN])
    log[TANGENTIAL_FORCE], log[SLIP_SPEED] = response.traction, response.slip
    log[ENERGY_LOST] = 100 * (1 - log[LEAST_ENERGY] / log[FIRST_ENERGY])
    log[HEIGHT] = -dot(stance.contact, stance.up)


@inline
def note_sample(row: Floats, time: float, motion: Motion, stance: Stance) -> None:
    """Fill one row of the trace.

    It is the time, then x and y of the axis tip, of the contact on the table, and on the hull.
    """
    on_table = motion.position + level(stance, stance.contact)
    row[0] = time
    row[1], row[2] = stance.frame[0].z, stance.frame[1].z
    row[3], row[4] = on_table.x, on_table.y
    row[5], row[6] = stance.contact.x, stance.contact.y


@inline
def _lean(stance: Stance) -> float:
    """The squared chord from the axis to the vertical. A cosine would lose a tiny tilt."""
    chord = stance.up - Vector(0.0, 0.0, 1.0)
    return dot(chord, chord)


@inline
def _degrees(lean: float) -> float:
    return exact.atan2(math.sqrt(lean), math.sqrt(max(4 - lean, 0.0))) * (360 / math.pi)
