import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from irongall.kernels import chance, exact


@given(st.floats(-1e5, 1e5))
def test_cosine_and_sine(angle):
    assert exact.cos_sin(angle) == pytest.approx((math.cos(angle), math.sin(angle)), abs=5e-16)


@given(st.floats(-700, 700))
def test_exp(x):
    assert exact.exp(x) == pytest.approx(math.exp(x), rel=1e-15, abs=0)


@given(st.floats(1e-300, 1e300))
def test_log(x):
    assert exact.log(x) == pytest.approx(math.log(x), rel=1e-15, abs=0)


@given(st.floats(-1e6, 1e6), st.floats(-1e6, 1e6))
def test_atan2(y, x):
    assert exact.atan2(y, x) == pytest.approx(math.atan2(y + 0.0, x + 0.0), abs=1e-15)


def test_more_draws_leave_the_first_ones_alone():
    assert (chance.uniform(3, "x", 1000)[:10] == chance.uniform(3, "x", 10)).all()


def test_streams_are_even_and_unrelated():
    keys = [(1, "x"), (1, "y"), (2, "x")]
    streams = np.array([chance.uniform(*key, 100_000) for key in keys])
    counts, _ = np.histogram(streams, bins=10, range=(0, 1))
    assert counts == pytest.approx(30_000, rel=0.02)
    assert np.corrcoef(streams) == pytest.approx(np.eye(3), abs=0.015)
