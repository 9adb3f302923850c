"""Load and store functions."""

import numpy as np
import pytest
import scipy.fft
from signals import assert_close, convolved, noise

import solfft
from solfft import Function

WINDOWED = """__device__ real load(const void* input, element at, void* window) {
    return ((const signed char*)input)[at.offset] * ((const real*)window)[at.index];
}"""
PAIRS = """__device__ complex load(const void* input, element at, void*) {
    const short* pair = (const short*)input + at.offset;
    return {real(pair[0]), real(pair[1])};
}"""
POWER = """__device__ void store(void* output, element at, complex value, void*) {
    ((real*)output)[at.offset] = value.x * value.x + value.y * value.y;
}"""
SIGN_AND_COPY = """__device__ void store(void* output, element at, real value, void* copy) {
    ((bool*)output)[at.offset] = value < 0;
    ((real*)copy)[at.batch * 5 + at.index] = value;
}"""


def test_bytes_in_and_power_out(arrays):
    x, window = noise((3, 12), "int8"), noise(6, "float32", seed=2)
    given, user = arrays.put(x)[:, ::2], arrays.put(window)
    load, store = Function(WINDOWED, user.dtype, user), Function(POWER, "float32")
    plan = solfft.Plan("rfft", given, 8, load=load, store=store)
    power = abs(scipy.fft.rfft(x[:, ::2] * window, 8)) ** 2
    assert_close(arrays.get(plan(given)), power)
    user *= 2
    assert_close(arrays.get(solfft.rfft(given, 8, plan=plan)), 4 * power)


def test_a_store_function_numbers_its_elements_in_c_order(arrays):
    x, copy = noise((5, 3, 2), "float64").T, arrays.put(np.zeros((2, 3, 5)))
    given = arrays.put(x.T).swapaxes(0, 2)
    signs = solfft.Plan("dct", given, axes=2, store=Function(SIGN_AND_COPY, bool, copy))(given)
    assert_close(arrays.get(copy), scipy.fft.dct(x))
    np.testing.assert_array_equal(arrays.get(signs), scipy.fft.dct(x) < 0, strict=True)


def test_a_convolution_of_pairs_of_integers(arrays):
    pairs, h = noise((2, 7, 2), "int16"), noise((1, 3), "float32", seed=2)
    given = arrays.put(pairs)[..., 0]
    plan = solfft.ConvolutionPlan(given, arrays.put(h), "same", 1, load=Function(PAIRS, "c8"))
    x = pairs.astype("float32").view("complex64")[..., 0]
    assert_close(arrays.get(plan(given)), convolved(x, h, "same", 1))


def test_a_short_filter_over_pairs_of_integers_runs_in_segments(arrays):
    pairs, h = noise((300001, 2), "int16"), noise(31, "float32", seed=2)
    given = arrays.put(pairs)[:, 0]
    plan = solfft.ConvolutionPlan(given, arrays.put(h), load=Function(PAIRS, "c8"))
    assert "in segments" in plan.explain()
    x = pairs.astype("float32").view("complex64")[:, 0]
    assert_close(arrays.get(plan(given)), convolved(x, h))


def test_a_compile_error_has_the_compilers_message(arrays):
    load = Function("\n" + WINDOWED.replace("at.index", "misspelt"))
    with pytest.raises(RuntimeError, match=r"(?s)load function does not compile.*\b3\b.*misspelt"):
        solfft.Plan("rfft", arrays.put(noise(4, "int8")), load=load)


@pytest.mark.parametrize(
    "name, arguments, error, message",
    [
        ("rfft", lambda x: {"load": WINDOWED}, TypeError, "solfft.Function"),
        ("rfft", lambda x: {"store": Function(POWER.encode())}, TypeError, "must be a str"),
        ("rfft", lambda x: {"store": Function("\0".join(POWER))}, ValueError, "null character"),
        ("rfft", lambda x: {"store": Function("")}, ValueError, "empty"),
        ("rfft", lambda x: {"load": Function(PAIRS, complex)}, TypeError, "real sequence"),
        ("dct", lambda x: {"load": Function(PAIRS, complex)}, TypeError, "DCT or DST is real"),
        ("ihfft", lambda x: {"store": Function(POWER)}, ValueError, "conjugate"),
        ("rfft", lambda x: {"load": Function(WINDOWED, user=x[::2])}, ValueError, "contiguous"),
        ("rfft", lambda x: {"load": Function(WINDOWED, user=[1.0])}, TypeError, "an array"),
        ("rfft", lambda x: {"x": x[::-1], "load": Function(WINDOWED)}, ValueError, "negative"),
        (
            "dct",
            lambda x: {"out": x, "load": Function(WINDOWED), "store": Function(POWER, "int8")},
            ValueError,
            "in place they must be",
        ),
    ],
)
def test_bad_functions(name, arguments, error, message):
    x = noise(4, "int8")
    with pytest.raises(error, match=message):
        solfft.Plan(name, **{"x": x, **arguments(x)})


def test_the_input_of_a_load_function_is_never_converted():
    x = noise((3, 12), "int8")[:, ::2]
    load = Function(WINDOWED, "float32", noise(6, "float32"))
    plan = solfft.Plan("rfft", x, 8, load=load, store=Function(POWER, "float32"))
    with pytest.raises(ValueError, match="dtype is int16, but the plan was made for int8"):
        plan(x.astype("int16"))
