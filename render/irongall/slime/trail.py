"""What the trail does in a step: it takes the deposits, spreads and fades."""

import numpy as np
from numpy import float32

from irongall.plugin import Array
from irongall.slime.agents import kernel

_FAINTEST = float32(1e-12)  # Any fainter trail is gone. Subnormal numbers would be slow.


@kernel
def spread_and_fade(
    trail: Array,
    deposits: Array,
    rates: tuple[float32, float32, float32],
    columns: int,
    after: Array,
    start: int,
    stop: int,
) -> None:
    """Some rows of the next trail. `rates` are of one deposit, of spreading and of fading."""
    rows, (deposit, spread, fade) = len(trail), rates
    own_share, block_share = (
        (float32(1) - fade) * (float32(1) - spread),
        (float32(1) - fade) * spread,
    )
    block_share /= float32(9)
    laid, summed = np.empty((3, columns), float32), np.empty(columns + 2, float32)
    for row in range(start - 1, stop + 1):
        _lay(trail[row % rows], deposits[row % rows], deposit, laid[row % 3])
        if row > start:
            above, middle, below = laid[(row - 2) % 3], laid[(row - 1) % 3], laid[row % 3]
            _add_up(above, middle, below, summed[1:])
            summed[0], summed[-1] = summed[-2], summed[1]
            _blend(middle, summed, own_share, block_share, after[row - 1])
            after[row - 1, columns:] = 0


@kernel
def _lay(trail: Array, deposits: Array, deposit: float32, laid: Array) -> None:
    for i in range(len(laid)):
        laid[i] = trail[i] + deposit * float32(np.int32(deposits[i]))


@kernel
def _add_up(above: Array, middle: Array, below: Array, summed: Array) -> None:
    for i in range(len(middle)):
        summed[i] = above[i] + middle[i] + below[i]


@kernel
def _blend(
    own: Array, summed: Array, own_share: float32, block_share: float32, after: Array
) -> None:
    for i in range(len(own)):
        value = own_share * own[i] + block_share * (summed[i] + summed[i + 1] + summed[i + 2])
        after[i] = value if value > _FAINTEST else float32(0)
