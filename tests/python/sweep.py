"""Random padded transforms, DCTs, DSTs and convolutions against SciPy.

usage: SOLFFT_SWEEP=FIRST:END python -m pytest tests/python/sweep.py

Each case compiles its own kernels, so pytest does not collect this file unless it is named.
"""

import os
import random

import numpy as np
import pytest
import scipy.fft
from signals import assert_close, convolved, noise

import solfft

SEEDS = range(*map(int, os.environ.get("SOLFFT_SWEEP", "0:50").split(":")))
SHORT = [1, 1, 2, 3, 4, 5, 7, 8, 12, 17, 30]
LONG = [*SHORT, 64, 127, 1000, 4096, 10007, 70000]
NAMES = ["fftn", "ifftn", "rfftn", "irfftn", "hfftn", "ihfftn", "dctn", "idctn", "dstn", "idstn"]


def draw_shape(draw, rank, long_axis):
    return [draw.choice(LONG if axis == long_axis and rank < 3 else SHORT) for axis in range(rank)]


def draw_array(draw, arrays, shape, dtype):
    """As NumPy's and as the library's, with the axes stored in any order."""
    x = noise(shape, dtype, seed=draw.randrange(1000))
    axis = draw.randrange(x.ndim)
    return x, arrays.put(x.swapaxes(axis, -1).copy()).swapaxes(axis, -1)


def assert_close_to_wider(actual, expected, double):
    """Errors follow the size of the inputs, and a sum of a few of them may happen to cancel."""
    single = "complex64" if np.iscomplexobj(expected) else "float32"
    expected = expected if double else expected.astype(single)
    assert actual.shape == expected.shape
    one = np.ones(1, expected.dtype)
    assert_close(np.append(actual, one), np.append(expected, one))


@pytest.mark.parametrize("seed", SEEDS)
def test_transform(arrays, seed):
    draw = random.Random(seed)
    name, rank, double = draw.choice(NAMES), draw.randint(1, 3), draw.random() < 0.5
    long_axis, axes = draw.randrange(rank), draw.sample(range(rank), draw.randint(1, rank))
    shape, lengths = draw_shape(draw, rank, long_axis), draw_shape(draw, rank, long_axis)
    arguments = {"axes": axes, "s": [lengths[axis] for axis in axes]}
    arguments["norm"] = draw.choice([None, "ortho", "forward"])
    is_complex = name not in ("rfftn", "ihfftn") and draw.random() < 0.5
    if "fft" not in name:
        arguments["type"] = draw.randint(2 if 1 in arguments["s"] else 1, 4)
        arguments["orthogonalize"] = None if is_complex else draw.choice([None, False, True])
    dtype = [["float32", "float64"], ["complex64", "complex128"]][is_complex][double]
    x, given = draw_array(draw, arrays, shape, dtype)
    print(name, shape, dtype, arguments)
    expected = getattr(scipy.fft, name)(x.astype(np.result_type(x, float)), **arguments)
    assert_close_to_wider(arrays.get(getattr(solfft, name)(given, **arguments)), expected, double)


@pytest.mark.parametrize("seed", SEEDS)
def test_convolution(arrays, seed):
    draw = random.Random(seed)
    mode, rank = draw.choice(["full", "same", "valid", "circular"]), draw.randint(1, 3)
    correlate, double, planned = (draw.random() < 0.5 for _ in range(3))
    long_axis, axes = draw.randrange(rank), draw.sample(range(rank), draw.randint(1, rank))
    shapes = np.array([draw_shape(draw, rank, long_axis) for _ in range(2)])
    if mode in ("valid", "circular"):
        shapes.sort(axis=0)
        shapes = shapes[::-1] if planned or mode == "circular" or draw.random() < 0.5 else shapes
    for axis in set(range(rank)) - set(axes):
        n = shapes[0, axis]
        shapes[:, axis] = draw.choice([(n, n), (n, 1), (n, 1) if mode == "same" else (1, n)])
    types = ["float64", "complex128"] if double else ["float32", "complex64"]
    (x, first), (h, second) = (draw_array(draw, arrays, s, draw.choice(types)) for s in shapes)
    print(mode, axes, x.shape, x.dtype, h.shape, h.dtype, f"{correlate=} {planned=}")
    if planned:
        hold = draw.choice([None, "samples", "spectrum"])
        plan = solfft.ConvolutionPlan(first, second, mode, axes, hold=hold, correlate=correlate)
        result = plan(first)
    else:
        function = solfft.fftcorrelate if correlate else solfft.fftconvolve
        result = function(first, second, mode, axes)
    x, h = (a.astype(np.result_type(a, float)) for a in (x, h))
    assert_close_to_wider(arrays.get(result), convolved(x, h, mode, axes, correlate), double)
