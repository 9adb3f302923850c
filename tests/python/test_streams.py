"""Streams and graphs. These need a GPU."""

import numpy as np
import pytest
import scipy.fft
from conftest import Arrays
from signals import assert_close, convolved, noise

import solfft


@pytest.fixture(params=["torch-cuda", "cupy"])
def gpu(request):
    return Arrays(request.param)


def capture(gpu, function, given):
    """The function's result, and what replays it."""
    cuda = gpu.module.cuda
    if gpu.name == "cupy":
        gpu.get(given)
        with cuda.Stream(non_blocking=True) as stream:
            stream.begin_capture()
            return function(given), stream.end_capture().launch
    graph = cuda.CUDAGraph()
    with cuda.graph(graph):
        result = function(given)
    return result, graph.replay


def test_work_follows_the_current_stream(gpu):
    x = noise(1 << 20)
    source, given = gpu.put(x), gpu.put(0 * x)
    solfft.fft(given)
    gpu.get(given)
    cuda = gpu.module.cuda
    stream = cuda.Stream(non_blocking=True) if gpu.name == "cupy" else cuda.Stream()
    with stream:
        ballast = gpu.put(noise((2048, 2048)))
        for _ in range(20):  # a transform on any other stream would overtake these
            ballast @ ballast
        given += source
        result = solfft.fft(given)
    stream.synchronize()
    assert_close(gpu.get(result), scipy.fft.fft(x))


@pytest.mark.parametrize("length", [131, 100003])
def test_a_graph_outlives_the_cache(gpu, length):
    x = noise(length)
    given = gpu.put(x)
    solfft.clear_plan_cache()
    result, replay = capture(gpu, solfft.fft, given)

    solfft.clear_plan_cache()
    solfft.fft(gpu.put(noise(length + 6)))  # whose tables would take the place of freed ones
    for factor in (2, 4, 8):
        given *= 2
        replay()
        assert_close(gpu.get(result), scipy.fft.fft(factor * x))


def test_a_graph_keeps_the_spectrum_of_its_plan(gpu):
    x, h = noise(100), noise(29, seed=2)
    given = gpu.put(x)
    result, replay = capture(gpu, solfft.ConvolutionPlan(given, gpu.put(h)), given)
    others = [gpu.put(np.zeros(128, complex)) for _ in range(20)]  # to take up what was freed
    replay()
    assert_close(gpu.get(result), convolved(x, h))
    assert not any(other.any() for other in others)
