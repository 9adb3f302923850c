"""Input and comparison for the tests that are written in Python."""

import numpy as np
import scipy.fft
import scipy.signal


def noise(shape, dtype="complex128", seed=1):
    real, imaginary = np.random.default_rng(seed).uniform(-1, 1, (2, *np.atleast_1d(shape)))
    if np.dtype(dtype).kind == "i":
        return (100 * real).astype(dtype)
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def noise_for(name, shape, double=True):
    """Of the type that the function `name` takes as it is."""
    if name.startswith(("rfft", "ihfft", "dct", "idct", "dst", "idst")):
        return noise(shape, "float64" if double else "float32")
    return noise(shape, "complex128" if double else "complex64")


def convolved(x, h, mode="full", axes=None, correlate=False):
    """SciPy's fftconvolve, extended to correlation and the circular mode."""
    axes = tuple(range(x.ndim)) if axes is None else tuple(np.atleast_1d(axes))
    if mode != "circular":
        return scipy.signal.fftconvolve(x, np.flip(h, axes).conj() if correlate else h, mode, axes)
    spectrum = scipy.fft.fftn(h, [x.shape[axis] for axis in axes], axes)
    spectrum = scipy.fft.fftn(x, axes=axes) * (spectrum.conj() if correlate else spectrum)
    result = scipy.fft.ifftn(spectrum, axes=axes)
    return result if np.iscomplexobj(x) or np.iscomplexobj(h) else result.real


def assert_close(actual, expected):
    """Within our bound for lengths with large prime factors, and as much for the reference."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    bound = 4 * np.finfo(expected.dtype).eps * np.sqrt(np.log2(expected.size + 2))
    assert np.linalg.norm(actual - expected) <= bound * np.linalg.norm(expected)
