import numpy as np
import pytest
import scipy.fft
import scipy.signal
from signals import assert_close, noise

import solfft


def calls_served():
    info = solfft.plan_cache_info()
    return info.hits + info.misses


def test_scipys_calls_reach_us():
    x = noise((3, 4))
    expected, before = scipy.fft.fft(x), calls_served()
    with scipy.fft.set_backend(solfft.scipy_backend, only=True):
        assert_close(scipy.fft.fft(x), expected)
        assert_close(scipy.fft.fft(x=x, workers=2), expected)
        assert_close(scipy.fft.fft(x.tolist(), 4, 1, "backward", True), expected)
        assert_close(scipy.fft.fft(x, plan=solfft.Plan("fft", x, axes=1)), expected)
    assert calls_served() == before + 3


def test_so_does_a_dct_with_all_its_arguments():
    x, arguments = noise((3, 5), "float64"), (3, 5, 1, "ortho", False, None, True)
    expected = scipy.fft.idct(x, *arguments)
    with scipy.fft.set_backend(solfft.scipy_backend, only=True):
        assert_close(scipy.fft.idct(x, *arguments), expected)
        assert_close(scipy.fft.idctn(x, type=3, axes=1, norm="ortho"), expected)


def test_so_do_the_calls_inside_scipy():
    a, b = noise(5, "float64"), noise(4, "float64")
    before = calls_served()
    with scipy.fft.set_backend(solfft.scipy_backend, only=True):
        assert_close(scipy.signal.fftconvolve(a, b), np.convolve(a, b))
    assert calls_served() == before + 3


@pytest.mark.parametrize(
    "call", [lambda x: scipy.fft.fft(x.astype(np.longdouble)), lambda x: scipy.fft.fht(x, 1, 0)]
)
def test_what_we_lack_is_left_to_scipy(call):
    x = noise(4, "float64")
    expected = call(x)
    with scipy.fft.set_backend(solfft.scipy_backend):
        assert_close(call(x), expected)
    with scipy.fft.set_backend(solfft.scipy_backend, only=True), pytest.raises(NotImplementedError):
        call(x)
