"""Convolutions against SciPy's. sweep.py tries many more."""

import inspect

import numpy as np
import pytest
import scipy.fft
import scipy.signal
from signals import assert_close, convolved, noise

import solfft


def test_the_signature_is_scipys():
    def parameters(function):
        return [(p.name, p.default) for p in inspect.signature(function).parameters.values()]

    assert parameters(solfft.fftconvolve) == parameters(scipy.signal.fftconvolve)
    assert parameters(solfft.fftcorrelate) == parameters(scipy.signal.fftconvolve)


@pytest.mark.parametrize(
    "correlate, mode, axes, first, second",
    [
        (False, "full", None, ((5, 4), "float64"), ((2, 3), "int16")),
        (False, "full", 1, ((1, 5), "float32"), ((3, 4), "complex64")),  # one of many filters
        (False, "same", 0, ((4, 3), "float32"), ((6, 3), "float64")),  # filters across the rows
        (False, "same", None, ((1, 5), "float64"), ((4, 2), "float64")),  # cut where x is 1 long
        (False, "valid", None, ((3,), "complex128"), ((7,), "complex128")),  # swapped
        (False, "circular", -1, ((2, 1, 7), "float64"), ((1, 3, 4), "float64")),
        (True, "full", None, ((1, 5), "complex128"), ((3, 2), "complex128")),
        (True, "same", None, ((6,), "complex64"), ((4,), "complex64")),
        (True, "valid", None, ((3,), "complex128"), ((7,), "complex128")),
        (True, "circular", None, ((3, 4), "float64"), ((3, 2), "float64")),
        (False, "same", None, ((200001,), "float64"), ((64,), "float64")),  # in segments
        (True, "full", (0, 1), ((300, 400, 3), "float32"), ((5, 6, 1), "float32")),
    ],
)
def test_modes_axes_and_types(arrays, correlate, mode, axes, first, second):
    x, h = noise(*first), noise(*second, seed=2)
    given = arrays.put(x), arrays.put(h)
    result = (solfft.fftcorrelate if correlate else solfft.fftconvolve)(*given, mode, axes)
    assert type(result) is type(given[0])
    wide = np.result_type(x, h)  # SciPy would transform the narrower in single precision
    assert_close(
        arrays.get(result), convolved(x.astype(wide), h.astype(wide), mode, axes, correlate)
    )
    np.testing.assert_array_equal(arrays.get(given[0]), x)
    np.testing.assert_array_equal(arrays.get(given[1]), h)


def test_lags_are_those_of_scipys_correlate():
    x, h = noise(6, "complex64"), noise(4, "complex64", seed=2)
    assert_close(solfft.fftcorrelate(x, h, "same"), scipy.signal.correlate(x, h, "same", "direct"))


@pytest.mark.parametrize("mode", ["full", "same", "valid"])
@pytest.mark.parametrize(
    "x, h", [(2, 3j), ([], [1, 2]), ([[1, 2]], [[]]), ([4967], [3920]), ([[1], [2]], [[3, 4, 5]])]
)
def test_inputs_that_need_no_transform(arrays, x, h, mode):
    x, h = np.array(x), np.array(h)
    result = arrays.get(solfft.fftconvolve(arrays.put(x), arrays.put(h), mode))
    np.testing.assert_array_equal(result, scipy.signal.fftconvolve(x, h, mode))
    assert result.shape == scipy.signal.fftconvolve(x, h, mode).shape


@pytest.mark.parametrize(
    "x, h, arguments, message",
    [
        ((3,), (2, 2), {}, "same dimensionality"),
        ((), (2,), {}, "same dimensionality"),
        ((3,), (2,), {"mode": "wrap"}, "acceptable mode flags"),
        ((3,), (2,), {"axes": ()}, "axes cannot be empty"),
        ((3,), (2,), {"axes": 1}, "1 dimensions"),
        ((3, 3), (2, 2), {"axes": (0, -2)}, "unique"),
        ((3, 3), (2, 2), {"axes": 1}, r"incompatible shapes \(3, 3\) and \(2, 2\)"),
        ((3, 2), (2, 3), {"mode": "valid"}, "at least as large"),
        ((3,), (4,), {"mode": "circular"}, "must not be the longer"),
    ],
)
@pytest.mark.parametrize("function", [solfft.fftconvolve, solfft.fftcorrelate])
def test_bad_arguments(function, x, h, arguments, message):
    with pytest.raises(ValueError, match=message):
        function(np.ones(x), np.ones(h), **arguments)


def test_a_plan_holds_a_spectrum_that_can_be_replaced(arrays):
    x, h = noise((9, 1), "float64"), noise((4, 3), "float64", seed=2)
    given = arrays.put(x)
    plan = solfft.ConvolutionPlan(given, arrays.put(h), "valid", 0, correlate=True)
    before = solfft.plan_cache_info()
    assert_close(arrays.get(plan(given)), convolved(x, h, "valid", 0, correlate=True))
    plan.spectrum[...] = arrays.put(scipy.fft.rfftn(h**2, plan.lengths, 0))
    assert_close(arrays.get(plan(given)), convolved(x, h**2, "valid", 0, correlate=True))
    assert solfft.plan_cache_info() == before


def test_a_plan_holds_samples_that_can_be_replaced(arrays):
    x, h = noise((9, 1), "complex128"), noise((4, 3), "float32", seed=2)
    given, filter = arrays.put(x), arrays.put(h)
    plan = solfft.ConvolutionPlan(given, filter, "valid", 0, hold="samples", correlate=True)
    filter[...] = 0  # the plan has a copy
    wide = h.astype(x.dtype)
    assert_close(arrays.get(plan(given)), convolved(x, wide, "valid", 0, correlate=True))
    plan.samples[...] *= 1j
    assert_close(arrays.get(plan(given)), convolved(x, 1j * wide, "valid", 0, correlate=True))
    with pytest.raises(AttributeError, match="holds its filter's samples.*hold='spectrum'"):
        _ = plan.spectrum


@pytest.mark.parametrize(
    "length, taps, mode, in_place, holds",
    [
        (50000, 33, "same", False, "samples"),
        (50000, 33, "same", True, "spectrum"),  # there are no segments in place
        (50000, 20000, "same", False, "spectrum"),
        (1000, 33, "same", False, "spectrum"),
        (2 * 67, 33, "circular", True, "samples"),
        (2 * 61, 33, "circular", False, "spectrum"),
    ],
)
def test_a_plan_holds_samples_if_they_allow_better_lengths(length, taps, mode, in_place, holds):
    x, h = noise(length, "float32"), noise(taps, "float32", seed=2)
    expected, out = convolved(x, h, mode), x if in_place else None
    plan = solfft.ConvolutionPlan(x, h, mode, out=out)
    assert plan.holds == holds
    assert ("in segments" in plan.explain()) == (holds == "samples")
    assert_close(plan(x, out=out), expected)


@pytest.mark.parametrize("types", [("float32", "float64"), ("complex128", "complex128")])
def test_a_spectrum_in_place(arrays, types):
    x = noise((4, 6), types[0])
    forward, inverse = (scipy.fft.rfftn, scipy.fft.irfftn)
    if np.iscomplexobj(x):
        forward, inverse = (scipy.fft.fftn, scipy.fft.ifftn)
    modes = forward(x, axes=(1, 0))
    spectrum, given = noise(modes.shape, types[1], seed=2), arrays.put(x)
    plan = solfft.ConvolutionPlan(
        given, None, "circular", (1, 0), spectrum=arrays.put(spectrum), out=given
    )
    assert plan(given, out=given) is given
    assert_close(arrays.get(given), inverse(modes * spectrum, axes=(1, 0)).astype(x.dtype))


@pytest.mark.parametrize(
    "arguments, error, message",
    [
        ({}, TypeError, "either filter or spectrum"),
        ({"filter": np.ones(3), "spectrum": np.ones(4)}, TypeError, "not both"),
        ({"spectrum": np.ones(4)}, ValueError, 'must be "circular"'),
        ({"spectrum": np.ones(6), "mode": "circular"}, ValueError, r"\(6,\), but needs \(4,\)"),
        ({"filter": np.ones(7), "mode": "valid"}, ValueError, "must not be the longer"),
        ({"filter": np.ones(0)}, ValueError, "0 samples"),
        ({"filter": np.ones(0), "hold": "samples"}, ValueError, "0 samples"),
        ({"filter": np.ones(3), "hold": "taps"}, ValueError, "hold is 'taps'"),
        ({"spectrum": np.ones(4), "mode": "circular", "hold": "samples"}, ValueError, "a spectrum"),
    ],
)
def test_bad_plans(arguments, error, message):
    with pytest.raises(error, match=message):
        solfft.ConvolutionPlan(np.ones(6), **arguments)
