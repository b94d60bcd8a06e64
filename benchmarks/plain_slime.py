"""Jones's slime on a wrapping grid with no crowding, in vectorized numpy and single precision."""

import numpy as np


def step(agents, trail, rng, reach=9.0, sensor_angle=45.0, turn=45.0, fade=0.1):
    """The next (4, n) agents, as x, y and a unit heading, and the next trail."""
    (x, y, heading_x, heading_y), (rows, columns) = agents, trail.shape
    flat = trail.ravel()

    def cell_at(x, y):  # The sides are powers of two, so a mask wraps them.
        column, row = np.floor(x).astype(np.int32), np.floor(y).astype(np.int32)
        return (row & (rows - 1)) * columns + (column & (columns - 1))

    cosine, sine = (np.float32(f(np.radians(sensor_angle))) for f in (np.cos, np.sin))
    dx, dy = reach * heading_x, reach * heading_y
    middle_x, middle_y, side_x, side_y = x + cosine * dx, y + cosine * dy, sine * dy, sine * dx
    ahead = flat.take(cell_at(x + dx, y + dy))
    left = flat.take(cell_at(middle_x - side_x, middle_y + side_y))
    right = flat.take(cell_at(middle_x + side_x, middle_y - side_y))

    is_best, is_worst = (ahead > left) & (ahead > right), (ahead < left) & (ahead < right)
    goes_left = (is_worst & rng.integers(2, size=len(x), dtype=bool)) | (~is_worst & (left > right))
    turns = ~is_best & (is_worst | (left != right))
    cosine = 1 + turns * np.float32(np.cos(np.radians(turn)) - 1)
    sine = turns * (goes_left * np.float32(2) - 1) * np.float32(np.sin(np.radians(turn)))
    heading_x, heading_y = (
        cosine * heading_x - sine * heading_y,
        sine * heading_x + cosine * heading_y,
    )
    x, y = x + heading_x, y + heading_y
    x -= columns * np.floor(x / columns)
    y -= rows * np.floor(y / rows)

    deposits = np.bincount(cell_at(x, y), minlength=trail.size).astype(np.float32)
    laid = trail + (fade / (1 - fade) * trail.size / len(x)) * deposits.reshape(trail.shape)
    for axis in (0, 1):
        laid = laid + np.roll(laid, 1, axis) + np.roll(laid, -1, axis)
    return (x, y, heading_x, heading_y), laid * ((1 - fade) / 9)


def step_by_angles(agents, trail, rng, reach=9.0, sensor_angle=45.0, turn=45.0, fade=0.1):
    """The same as it is usually written, with each heading as an angle, and with no tuning."""
    (x, y, angle), (rows, columns) = agents, trail.shape

    def smell(toward):
        across, up = x + reach * np.cos(toward), y + reach * np.sin(toward)
        return trail[np.floor(up).astype(int) % rows, np.floor(across).astype(int) % columns]

    side = float(np.radians(sensor_angle))
    ahead, left, right = smell(angle), smell(angle + side), smell(angle - side)
    is_best, is_worst = (ahead > left) & (ahead > right), (ahead < left) & (ahead < right)
    way = np.where(is_worst, rng.choice([-1, 1], len(x)), np.sign(left - right))
    angle = angle + (float(np.radians(turn)) * np.where(is_best, 0, way)).astype(angle.dtype)
    x, y = (x + np.cos(angle)) % columns, (y + np.sin(angle)) % rows
    cell = y.astype(int) % rows * columns + x.astype(int) % columns
    deposits = np.bincount(cell, minlength=trail.size).reshape(trail.shape).astype(trail.dtype)
    laid = trail + fade / (1 - fade) * trail.size / len(x) * deposits
    for axis in (0, 1):
        laid = laid + np.roll(laid, 1, axis) + np.roll(laid, -1, axis)
    return (x, y, angle), laid * ((1 - fade) / 9)
