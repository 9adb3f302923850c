"""Both drop-ins, on the default device. SOLFFT_LIBRARY_DIR says where they are."""

import ctypes
import functools
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_double, c_int, c_int64, c_size_t, c_void_p
from pathlib import Path

import numpy as np
import pytest
import scipy.fft
from binding import (
    C2C,
    C2R,
    D2Z,
    FORWARD,
    INVALID_PLAN,
    INVALID_SIZE,
    INVALID_TYPE,
    INVALID_VALUE,
    INVERSE,
    NO_WORKSPACE,
    NOT_SUPPORTED,
    R2C,
    SETUP_FAILED,
    SUCCESS,
    Z2D,
    Z2Z,
    Buffer,
    Interface,
    ints,
    longs,
)
from signals import assert_close, noise

FOLDER = Path(os.environ["SOLFFT_LIBRARY_DIR"])
os.environ.setdefault("SOLFFT_DEVICE", "auto")  # lets a drop-in run without its vendor's card
SOLFFT = ctypes.CDLL(str(FOLDER / "libsolfft.so.0"))
put = functools.partial(Buffer, SOLFFT)
NEEDS_WORK = 1 << 18  # in place


@pytest.fixture(params=["cufft", "hipfft"])
def api(request):
    return Interface(FOLDER / f"libsolfft_{request.param}.so", request.param)


def test_one_plan_takes_each_placement_and_direction(api):
    x = noise((3, 10), "complex64")
    plan = api.plan("Plan1d", 10, C2C, 3)
    expected = {FORWARD: scipy.fft.fft(x), INVERSE: scipy.fft.ifft(x, norm="forward")}
    for direction in (FORWARD, INVERSE):
        given = put(x)
        for out in (put(0 * x), given):
            assert api.ExecC2C(plan, given, out, direction) == SUCCESS
            assert_close(out.read(x.dtype), expected[direction].ravel())
    assert api.Destroy(plan) == SUCCESS


def test_real_rows_are_padded_only_in_place(api):
    x = noise((3, 6), "float32")
    spectrum = scipy.fft.rfftn(x).ravel()
    forward, backward = api.plan("Plan2d", 3, 6, R2C), api.plan("Plan2d", 3, 6, C2R)
    padded, out = put(np.pad(x, [(0, 0), (0, 2)])), put(0 * spectrum)
    assert api.ExecR2C(forward, put(x), out) == SUCCESS
    assert api.ExecR2C(forward, padded, padded) == SUCCESS
    assert_close(out.read("complex64"), spectrum)
    assert_close(padded.read("complex64"), spectrum)
    assert api.ExecC2R(backward, padded, padded) == SUCCESS
    assert_close(padded.read("float32").reshape(3, 8)[:, :6], 18 * x)


def test_three_dimensions_are_slowest_first(api):
    x = noise((2, 3, 5), "float64")
    spectrum, back = put(np.zeros((2, 3, 3), complex)), put(0 * x)
    assert api.ExecD2Z(api.plan("Plan3d", 2, 3, 5, D2Z), put(x), spectrum) == SUCCESS
    assert api.ExecZ2D(api.plan("Plan3d", 2, 3, 5, Z2D), spectrum, back) == SUCCESS
    assert_close(spectrum.read(complex), scipy.fft.rfftn(x).ravel())
    assert_close(back.read(float), 30 * x.ravel())


def test_an_advanced_layout(api):
    x = noise((2, 4, 5, 3))  # batch, embedding, stride
    expected = np.ones((3, 6, 2), complex)  # embedding, batch
    expected[:, :4] = scipy.fft.fft2(x[:, :3, :4, 0]).transpose(1, 2, 0)
    plan = api.plan("PlanMany", 2, ints(3, 4), ints(4, 5), 3, 60, ints(3, 6), 2, 1, Z2Z, 2)
    given, out = put(x), put(np.ones_like(expected))
    assert api.ExecZ2Z(plan, given, out, FORWARD) == SUCCESS
    assert_close(out.read(complex), expected.ravel())
    assert api.ExecZ2Z(plan, given, given, FORWARD) == NOT_SUPPORTED
    np.testing.assert_array_equal(given.read(complex), x.ravel())


def make_typed(api, plan, n, batch, input_type, output_type, execution_type):
    """As PyTorch does, with no embeddings and distances of 1."""
    one, size = c_int64(1), byref(c_size_t())
    sides = (None, one, one, input_type, None, one, one, output_type)
    return api.XtMakePlanMany(plan, 1, longs(n), *sides, c_int64(batch), size, execution_type)


def test_half_precision_with_no_embeddings(api):
    x = noise((3, 8), "float16")
    plan, out = api.plan("Create"), put(np.zeros((3, 10), "float16"))
    assert make_typed(api, plan, 8, 3, 2, 6, 6) == SUCCESS
    assert api.XtExec(plan, put(x), out, 0) == SUCCESS
    expected = scipy.fft.rfft(x).view("float32").ravel()
    np.testing.assert_allclose(out.read("float16"), expected, rtol=2**-11, atol=1e-6)


def test_each_way_to_ask_gives_the_same_size(api):
    n, one = NEEDS_WORK, c_int64(1)
    many = (1, ints(n), None, 1, 1, None, 1, 1, Z2Z, 1)
    many64 = (1, longs(n), None, one, one, None, one, one, Z2Z, one)
    size = api.size("Estimate1d", n, Z2Z, 1)
    assert size > 0
    forms = {"1d": (n, Z2Z, 1), "2d": (1, n, Z2Z), "3d": (1, 1, n, Z2Z), "Many": many}
    for form, arguments in {**forms, "Many64": many64}.items():
        plan = api.plan("Create")
        assert api.size("GetSize" + form, plan, *arguments) == size
        assert api.size("MakePlan" + form, plan, *arguments) == size
        assert api.size("GetSize", plan) == size
    for form, arguments in forms.items():
        assert api.size("Estimate" + form, *arguments) == size


def test_work_areas(api):
    x = noise(NEEDS_WORK)
    given, automatic = put(x), put(x)
    plan = api.plan("Create")
    assert api.SetAutoAllocation(plan, 0) == SUCCESS
    size = api.size("MakePlan1d", plan, NEEDS_WORK, Z2Z, 1)
    assert api.ExecZ2Z(plan, given, given, FORWARD) == NO_WORKSPACE

    area = put(np.full(size + 16, 255, "uint8"))
    assert api.SetWorkArea(plan, area) == SUCCESS
    assert api.ExecZ2Z(plan, given, given, FORWARD) == SUCCESS
    assert_close(given.read(complex), scipy.fft.fft(x))
    untouched = area.read("uint8") == 255
    assert untouched[size:].all() and not untouched.all()

    plan = api.plan("Plan1d", NEEDS_WORK, Z2Z, 1)
    assert api.ExecZ2Z(plan, automatic, automatic, FORWARD) == SUCCESS
    np.testing.assert_array_equal(automatic.read(complex), given.read(complex))


def test_threads_with_their_own_plans_and_streams(api):
    def transform(factor):
        x = factor * noise((3, 10), "complex64")
        plan, given, stream = api.plan("Plan1d", 10, C2C, 3), put(x), c_void_p()
        assert SOLFFT.solfft_stream_create(None, byref(stream)) == 0
        assert api.SetStream(plan, stream) == SUCCESS
        assert api.ExecC2C(plan, given, given, FORWARD) == SUCCESS
        assert api.Destroy(plan) == SUCCESS  # as programs do, before the work has finished
        assert SOLFFT.solfft_synchronize(None, stream) == 0
        assert SOLFFT.solfft_stream_destroy(stream) == 0
        assert_close(given.read(x.dtype), scipy.fft.fft(x).ravel())

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(transform, range(1, 17)))


def test_bad_plans_are_refused(api):
    plan = byref(api.handle())
    assert api.Plan1d(None, 8, C2C, 1) == INVALID_VALUE
    assert api.Plan1d(plan, 0, C2C, 1) == INVALID_SIZE
    assert api.Plan1d(plan, 8, C2C, -1) == INVALID_SIZE
    assert api.Plan1d(plan, 8, 7, 1) == INVALID_TYPE
    assert api.Plan3d(plan, 2**30, 2**30, 2**30, C2C) == INVALID_SIZE
    assert api.PlanMany(plan, 4, ints(2, 2, 2, 2), None, 1, 1, None, 1, 1, C2C, 1) == INVALID_VALUE
    assert api.PlanMany(plan, 1, ints(8), ints(8), 1, 8, None, 1, 8, C2C, 1) == INVALID_VALUE
    assert api.PlanMany(plan, 1, None, None, 1, 1, None, 1, 1, C2C, 1) == INVALID_VALUE
    assert api.PlanMany(plan, 1, ints(8), ints(8), 1, 8, ints(8), 1, 4, C2C, 2) == INVALID_VALUE
    assert make_typed(api, api.plan("Create"), 8, 1, 0, 5, 5) == INVALID_TYPE
    assert api.MakePlan1d(api.plan("Plan1d", 8, C2C, 1), 8, C2C, 1, None) == INVALID_PLAN


def test_bad_runs_are_refused(api):
    x = noise((3, 10), "complex64")
    plan, given = api.plan("Plan1d", 10, C2C, 3), put(x)
    assert api.ExecC2C(plan, given, None, FORWARD) == INVALID_VALUE
    assert api.ExecC2C(plan, given, given, 0) == INVALID_VALUE
    assert api.ExecZ2Z(plan, given, given, FORWARD) == INVALID_TYPE
    assert api.ExecR2C(plan, given, given) == INVALID_TYPE
    assert api.ExecC2C(api.plan("Create"), given, given, FORWARD) == INVALID_PLAN
    assert api.XtSetGPUs(plan, 2, ints(0, 1)) == NOT_SUPPORTED
    assert api.XtSetCallback(plan, None, 0, None) == NOT_SUPPORTED
    assert api.Destroy(plan) == SUCCESS
    assert api.ExecC2C(plan, given, given, FORWARD) == INVALID_PLAN
    assert api.Destroy(plan) == INVALID_PLAN
    np.testing.assert_array_equal(given.read(x.dtype), x.ravel())


def test_the_version(api):
    version, major = c_int(), c_int()
    assert api.GetVersion(byref(version)) == api.GetProperty(0, byref(major)) == SUCCESS
    assert (version.value, major.value) == {"cufft": (12000, 12), "hipfft": (10000, 1)}[api.prefix]
    assert api.GetProperty(3, byref(major)) == INVALID_TYPE


def test_hipffts_scale_factor():
    api = Interface(FOLDER / "libsolfft_hipfft.so", "hipfft")
    x = noise(4)
    plan, given = api.plan("Create"), put(x)
    assert api.ExtPlanScaleFactor(plan, c_double(0.25)) == SUCCESS
    api.size("MakePlan1d", plan, 4, Z2Z, 1)
    assert api.ExtPlanScaleFactor(plan, c_double(2)) == INVALID_PLAN
    assert api.ExecZ2Z(plan, given, given, INVERSE) == SUCCESS
    assert_close(given.read(complex), scipy.fft.ifft(x))


def test_with_no_card_the_log_says_why_planning_fails():
    program = (
        f"from ctypes import *; library = CDLL({str(FOLDER / 'libsolfft_cufft.so')!r});"
        f"exit(library.cufftPlan1d(byref(c_int()), 8, {C2C}, 1))"
    )
    settings = {**os.environ, "SOLFFT_LOG": "1", "CUDA_VISIBLE_DEVICES": ""}
    del settings["SOLFFT_DEVICE"]
    done = subprocess.run(
        [sys.executable, "-c", program], env=settings, capture_output=True, check=False
    )
    assert done.returncode == SETUP_FAILED
    assert b"cufftPlan1d returns 7" in done.stderr and b"no device cuda:0" in done.stderr


def test_a_preload_leaves_a_program_its_own_libstdcxx(tmp_path):
    """As conda's Python has one, through its RPATH."""
    system = subprocess.check_output(["c++", "-print-file-name=libstdc++.so.6"], text=True).strip()
    (tmp_path / "libstdc++.so.6").symlink_to(system)
    (tmp_path / "main.c").write_text("int main(void) { return 0; }")
    link = f"-Wl,--disable-new-dtags,-rpath,{tmp_path}"
    subprocess.check_call(["cc", "main.c", link], cwd=tmp_path)
    settings = {"LD_PRELOAD": FOLDER / "libsolfft_cufft.so", "LD_TRACE_LOADED_OBJECTS": "1"}
    loaded = subprocess.check_output([tmp_path / "a.out"], env=settings, text=True)
    assert f"{tmp_path}/libstdc++.so.6" in loaded
