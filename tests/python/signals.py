"""Input and comparison for the tests that are written in Python."""

import numpy as np


def noise(shape, dtype="complex128"):
    real, imaginary = np.random.default_rng(1).uniform(-1, 1, (2, *np.atleast_1d(shape)))
    return (real + 1j * imaginary if np.dtype(dtype).kind == "c" else real).astype(dtype)


def noise_for(name, shape, double=True):
    """Of the type that the function `name` takes as it is."""
    if name.startswith(("rfft", "ihfft")):
        return noise(shape, "float64" if double else "float32")
    return noise(shape, "complex128" if double else "complex64")


def assert_close(actual, expected):
    """Within our bound for lengths with large prime factors, and as much for the reference."""
    assert (actual.shape, actual.dtype) == (expected.shape, expected.dtype)
    bound = 4 * np.finfo(expected.dtype).eps * np.sqrt(np.log2(expected.size + 2))
    assert np.linalg.norm(actual - expected) <= bound * np.linalg.norm(expected)
