"""The functions against SciPy's. Arrays are tiny, because each new layout compiles a kernel."""

import inspect
import pickle
import tracemalloc

import numpy as np
import pytest
import scipy.fft
from signals import assert_close, noise, noise_for

import solfft

FAMILIES = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
REAL_TO_REAL = ["dct", "idct", "dst", "idst"]
NAMES = [family + suffix for family in FAMILIES for suffix in ("", "2", "n")]


def check(arrays, name, x, view=lambda x: x, **arguments):
    whole = arrays.put(x)
    given = view(whole)
    result = getattr(solfft, name)(given, **arguments)
    assert (type(result), result.device) == (type(given), given.device)
    assert_close(arrays.get(result), getattr(scipy.fft, name)(view(x), **arguments))
    np.testing.assert_array_equal(arrays.get(whole), x)


@pytest.mark.parametrize("name", NAMES)
def test_the_signature_is_scipys(name):
    def parameters(module):
        signature = inspect.signature(getattr(module, name))
        return [(p.name, p.kind, p.default) for p in signature.parameters.values()]

    assert parameters(solfft) == parameters(scipy.fft)
    assert pickle.loads(pickle.dumps(getattr(solfft, name))) is getattr(solfft, name)


@pytest.mark.parametrize("name", NAMES)
def test_defaults(arrays, name):
    check(arrays, name, noise_for(name, (3, 4)))


@pytest.mark.parametrize(
    "name, arguments",
    [
        ("fft", {"n": 7, "axis": 0, "norm": "ortho"}),
        ("ifft", {"n": 2, "axis": 1, "norm": "forward"}),
        ("rfft", {"n": 3, "norm": "forward"}),
        ("irfft", {"n": 11, "axis": -3, "norm": "backward"}),
        ("fftn", {"s": (2, 6)}),
        ("rfftn", {"s": (-1, 5), "axes": (2, 0), "norm": "ortho"}),
        ("irfftn", {"s": (2, 5), "axes": (2, 1)}),
        ("hfftn", {"s": 5, "axes": 0, "norm": "forward"}),
        ("ihfft2", {"axes": np.array([1, 0]), "norm": "ortho"}),
    ],
)
def test_lengths_axes_and_norms(arrays, name, arguments):
    check(arrays, name, noise_for(name, (3, 4, 5), double=False), **arguments)


@pytest.mark.parametrize("dtype", ["bool", "int16", "float16", "float32", "float64", "complex64"])
def test_types_are_promoted_as_in_scipy(arrays, dtype):
    check(arrays, "fft", np.arange(12).reshape(3, 4).astype(dtype))


@pytest.mark.parametrize(
    "name, view",
    [
        ("fft2", lambda x: x[1::2, :, 1:4]),
        ("irfft", lambda x: x.swapaxes(0, 2)),
        ("rfft", lambda x: x.imag),
        ("ifft", lambda x: x.conj()[0]),
        ("rfft", lambda x: x.conj().imag[0]),
    ],
)
def test_views(arrays, name, view):
    check(arrays, name, noise((4, 3, 4)), view)


def test_a_strided_view_is_not_copied():
    with pytest.raises(ValueError, match=r"input_strides is \(4, 1\), .* for \(8, 2\)"):
        solfft.Plan("fft", noise((3, 8))[:, ::2], axes=1)(noise((3, 4)))


@pytest.mark.parametrize("name", ["fft", "irfft", "dct"])
def test_zeros_are_not_allocated(name):
    x = noise_for(name, (100, 5))
    function = getattr(solfft, name)
    assert_close(function(x, n=64), getattr(scipy.fft, name)(x, n=64))
    tracemalloc.start()
    try:
        result = function(x, n=64)
        assert tracemalloc.get_traced_memory()[1] < 1.25 * result.nbytes
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("shape", [(3, 0), (3, 1)])
def test_an_axis_of_almost_nothing_is_padded(arrays, shape):
    check(arrays, "fft", noise(shape), n=4)


def unaligned(x):
    return np.frombuffer(b"." + x.tobytes(), x.dtype, offset=1).reshape(x.shape)


def field_of_records(x):
    records = np.zeros(x.shape, [("value", x.dtype), ("weight", "f8")])
    records["value"] = x
    return records["value"]


@pytest.mark.parametrize(
    "view",
    [
        lambda x: x[::-1, ::-1],
        lambda x: x.astype(x.dtype.newbyteorder()),
        lambda x: np.broadcast_to(x[0], (3, 4)),
        lambda x: np.broadcast_to(x[:, :1], (3, 4)),
        lambda x: x.tolist(),
        unaligned,
        field_of_records,
    ],
)
def test_awkward_numpy_arrays(view):
    x = view(noise((3, 4)))
    assert_close(solfft.fft(x), scipy.fft.fft(np.array(x)))


@pytest.mark.parametrize("name", ["fft", "rfft", "hfft"])
def test_an_empty_batch(arrays, name):
    check(arrays, name, noise_for(name, (0, 4)))


@pytest.mark.parametrize("name", ["ihfftn", "irfftn", "dstn"])
def test_more_axes_than_one_plan_takes(arrays, name):
    check(arrays, name, noise_for(name, (2,) * 9))


def test_more_loops_than_one_plan_takes():
    x = noise((2,) * 10).T
    assert_close(solfft.fft(x), scipy.fft.fft(x))


@pytest.mark.parametrize("name", ["fft", "rfft", "irfft"])
@pytest.mark.parametrize("shape", [(1,), (3, 1)])
def test_length_1(arrays, name, shape):
    check(arrays, name, noise_for(name, shape), n=1)


@pytest.mark.parametrize("function", [solfft.fftn, solfft.dctn])
def test_no_axes(function):
    x = noise(3)
    assert function(x, axes=()) is x


@pytest.mark.parametrize("name", [name + n for name in REAL_TO_REAL for n in ("", "n")])
def test_the_signature_of_a_dct_or_dst_is_scipys(name):
    def parameters(module):  # SciPy's dctn alone takes its last only by keyword
        signature = inspect.signature(getattr(module, name))
        return [(p.name, p.default) for p in signature.parameters.values()]

    assert parameters(solfft) == parameters(scipy.fft)
    assert pickle.loads(pickle.dumps(getattr(solfft, name))) is getattr(solfft, name)


@pytest.mark.parametrize("type", [1, 2, 3, 4])
@pytest.mark.parametrize("name, norm", [("dct", None), ("idct", "ortho"), ("idst", None)])
def test_each_type(arrays, name, norm, type):
    check(arrays, name, noise((3, 5), "float64"), type=type, norm=norm)


@pytest.mark.parametrize(
    "name, dtype, arguments",
    [
        ("dst", "int16", {"n": 7, "axis": 0, "orthogonalize": True}),
        ("dctn", "float32", {"s": (6, 2), "axes": (2, 0), "norm": "ortho", "orthogonalize": False}),
        ("dstn", "complex64", {"type": 4, "s": (3, 6), "norm": "forward"}),
        ("idctn", "complex128", {"type": 1, "axes": 1, "norm": "ortho"}),
        ("idstn", "float16", {"s": (1, 1), "norm": "forward"}),
    ],
)
def test_the_arguments_of_a_dct_or_dst(arrays, name, dtype, arguments):
    check(arrays, name, noise((3, 4, 5), dtype), **arguments)


def test_a_complex_dct_is_orthogonalized_as_its_parts_are():
    x = noise((5, 3)).T
    parts = [scipy.fft.dct(part, orthogonalize=True) for part in (x.real, x.imag)]
    assert_close(solfft.dct(x, orthogonalize=True), parts[0] + 1j * parts[1])


@pytest.mark.parametrize(
    "name, arguments, error, message",
    [
        ("fft", {"n": 0}, ValueError, "invalid number of data points"),
        ("fft", {"n": -1}, ValueError, "invalid number of data points"),
        ("fft", {"n": 2.0}, TypeError, "integer"),
        ("fft", {"axis": 2}, IndexError, "2 dimensions"),
        ("fft", {"norm": "unitary"}, ValueError, "ortho"),
        ("fft", {"plan": "fast"}, TypeError, "solfft.Plan"),
        ("rfft", {}, TypeError, "real sequence"),
        ("irfft", {"axis": 0}, ValueError, "invalid number of data points"),
        ("irfftn", {"axes": ()}, ValueError, "at least 1 axis"),
        ("fftn", {"axes": (1, -1)}, ValueError, "unique"),
        ("fftn", {"axes": (0, 2)}, ValueError, "2 dimensions"),
        ("fftn", {"axes": "x"}, ValueError, "integers"),
        ("fftn", {"s": (1, 2, 3)}, ValueError, "2 dimensions"),
        ("fftn", {"s": (1, 2), "axes": 0}, ValueError, "equally long"),
        ("dct", {"type": 5}, ValueError, r"invalid DCT type \(5\)"),
        ("idstn", {"type": 0}, ValueError, r"invalid DST type \(0\)"),
        ("dct", {"type": 2.0}, TypeError, "integer"),
        ("idct", {"type": 1, "axis": 0}, ValueError, "at least 2"),
        ("dst", {"n": 0}, ValueError, "invalid number of data points"),
        ("dst", {"axis": 2}, IndexError, "2 dimensions"),
    ],
)
def test_bad_arguments(name, arguments, error, message):
    with pytest.raises(error, match=message):
        getattr(solfft, name)(noise((1, 4)), **arguments)


def test_long_double_is_not_rounded_in_silence():
    with pytest.raises(TypeError, match="long double"):
        solfft.fft(np.ones(4, np.longdouble))


@pytest.mark.parametrize("real", [False, True])
def test_next_fast_len(real):
    assert [solfft.next_fast_len(n, real) for n in (0, 1, 1024)] == [0, 1, 1024]
    assert 1009 < solfft.next_fast_len(np.int32(1009), real) <= 1024
    with pytest.raises(ValueError, match="-1"):
        solfft.next_fast_len(-1, real)
