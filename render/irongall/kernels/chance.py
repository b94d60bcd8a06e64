"""Randomness keyed by (seed, purpose, index), so that a new draw never shifts an old one."""

import hashlib

import numpy as np

from irongall.kernels.arrays import Floats
from irongall.kernels.exact import unit_vectors


def uniform(seed: int, purpose: str, count: int) -> Floats:
    """Draws 0 to count - 1 of a stream, each in [0, 1).

    The stream is SplitMix64 (Steele, Lea and Flood, 2014), started from a hash of its key.
    """
    key = hashlib.sha256(f"{seed}:{purpose}".encode()).digest()
    bits = np.arange(1, count + 1, dtype=np.uint64) * np.uint64(0x9E3779B97F4A7C15)
    bits += np.uint64(int.from_bytes(key[:8], "little"))
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return (bits >> np.uint64(11)) / float(1 << 53)


def directions(seed: int, purpose: str, count: int) -> Floats:
    """(count, 2) unit vectors, evenly likely to point anywhere."""
    return unit_vectors(2 * np.pi * uniform(seed, purpose, count))
