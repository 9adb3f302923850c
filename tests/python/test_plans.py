import os
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import scipy.fft
from signals import assert_close, noise

import solfft


def test_a_plan_serves_many_arrays_and_bypasses_the_cache(arrays):
    x = noise((3, 4), "float64")
    before = solfft.plan_cache_info()
    plan = solfft.Plan("rfft", arrays.put(x))
    for factor in (1, 2):
        assert_close(arrays.get(plan(arrays.put(factor * x))), scipy.fft.rfftn(factor * x))
    assert_close(arrays.get(solfft.rfft2(arrays.put(x), plan=plan)), scipy.fft.rfft2(x))
    assert solfft.plan_cache_info() == before
    assert "planner" in plan.explain()


def test_in_place(arrays):
    x = arrays.put(noise((3, 4)))
    assert solfft.Plan("fft", x, out=x)(x, out=x) is x
    assert_close(arrays.get(x), scipy.fft.fftn(noise((3, 4))))


def test_in_place_with_room_for_the_zeros(arrays):
    whole = arrays.put(noise((3, 5), "float64"))
    x = whole[:, :3]
    solfft.Plan("dst", x, 5, type=3, orthogonalize=True, out=whole)(x, out=whole)
    expected = scipy.fft.dst(noise((3, 5), "float64")[:, :3], 3, 5, orthogonalize=True)
    assert_close(arrays.get(whole), expected)


@pytest.mark.parametrize("part", [slice(0, 1), slice(1, 3)])
def test_a_padded_input_may_lie_anywhere_in_out(arrays, part):
    whole = arrays.put(noise((3, 4)))
    solfft.Plan("fft", whole[:, part], 4, out=whole)(whole[:, part], out=whole)
    assert_close(arrays.get(whole), scipy.fft.fft(noise((3, 4))[:, part], 4))


def test_into_a_view(arrays):
    x, whole = noise((3, 4), "float64"), arrays.put(np.zeros((3, 6), complex))
    out = whole[:, 1::2]
    solfft.Plan("ihfft", arrays.put(x), out=out)(arrays.put(x), out=out)
    assert_close(arrays.get(out), scipy.fft.ihfftn(x))
    assert not arrays.get(whole[:, ::2]).any()


def test_a_work_buffer_is_borrowed(arrays):
    x = noise(1 << 18)
    given = arrays.put(x)
    plan = solfft.Plan("fft", given, out=given)
    assert plan.work_bytes > 0
    assert_close(arrays.get(plan(given, out=given)), scipy.fft.fft(x))


@pytest.mark.parametrize(
    "call, error, message",
    [
        (lambda plan, x: plan(x[:2]), ValueError, r"shape is \(2, 4\)"),
        (lambda plan, x: plan(x.astype("complex64")), ValueError, "dtype is complex64"),
        (lambda plan, x: plan(x, out=x), ValueError, "in_place is True"),
        (lambda plan, x: plan(x, out=x.real.copy()), ValueError, "float64"),
        (lambda plan, x: plan(x, out=x[:2].copy()), ValueError, r"\(2, 4\)"),
        (lambda plan, x: plan(x, out=x.tolist()), TypeError, "list"),
        (lambda plan, x: plan(x, out=np.broadcast_to(x.copy(), x.shape)), ValueError, "writable"),
        (lambda plan, x: plan(x, out=x.base[1:]), ValueError, "overlaps"),
        (lambda plan, x: solfft.ifftn(x, plan=plan), ValueError, "but the plan is"),
        (lambda plan, x: solfft.Plan("dft", x), ValueError, "one of fft"),
        (lambda plan, x: solfft.Plan("fft", x, type=2), ValueError, "for a DCT or DST"),
        (lambda plan, x: solfft.Plan("fft", x, map="/no/such.dat"), ValueError, "/no/such.dat"),
    ],
)
def test_a_refused_call_writes_nothing(call, error, message):
    x = noise((4, 4))[:3]
    with pytest.raises(error, match=message):
        call(solfft.Plan("fft", x), x)
    np.testing.assert_array_equal(x.base, noise((4, 4)))


def test_the_cache_keeps_the_most_recent_plans():
    x = noise((3, 4))
    size = solfft.plan_cache_info().maxsize
    try:
        solfft.set_plan_cache_size(2)
        for function in (solfft.fft, solfft.ifft, solfft.fft, solfft.fft2, solfft.fft, solfft.ifft):
            function(x)
        assert solfft.plan_cache_info() == (2, 4, 2, 2)
        solfft.clear_plan_cache()
        assert solfft.plan_cache_info().currsize == 0
        with pytest.raises(ValueError, match="negative"):
            solfft.set_plan_cache_size(-1)
    finally:
        solfft.set_plan_cache_size(size)


def test_threads_share_a_plan():
    inputs = [k * noise((3, 4)) for k in range(1, 65)]
    with ThreadPoolExecutor(8) as pool:
        for x, result in zip(inputs, pool.map(solfft.fft2, inputs)):
            assert_close(result, scipy.fft.fft2(x))


def test_other_threads_run_during_a_transform():
    x = noise(1 << 18)
    plan = solfft.Plan("fft", x, out=x)
    calling, seen = threading.Event(), threading.Event()
    watcher = threading.Thread(target=lambda: calling.wait() and seen.set())
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e6)  # so this thread gives up the lock only where it says so
    try:
        watcher.start()
        calling.set()
        for _ in range(1000):
            if plan(x, out=x) is x and seen.is_set():
                break
        assert seen.is_set()
    finally:
        sys.setswitchinterval(interval)
        watcher.join()


def test_a_missing_compiler_is_an_ordinary_exception():
    program = "import solfft; solfft.fft([1, 2, 3])"
    settings = {**os.environ, "SOLFFT_CXX": "/no/such/c++", "SOLFFT_CACHE_MB": "0"}
    done = subprocess.run(
        [sys.executable, "-c", program], env=settings, capture_output=True, check=False
    )
    assert done.returncode == 1
    assert b"RuntimeError" in done.stderr and b"/no/such/c++" in done.stderr
