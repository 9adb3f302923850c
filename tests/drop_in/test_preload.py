"""The drop-in in front of the real cuFFT. These need the CUDA toolkit, but no GPU."""

import os
import subprocess
from pathlib import Path

import pytest

FOLDER = Path(os.environ["SOLFFT_LIBRARY_DIR"])
DROP_IN = FOLDER / "libsolfft_cufft.so"
CUDA = Path(os.environ.get("CUDA_PATH", "/usr/local/cuda"))
CUFFT = CUDA / "lib64" / "libcufft.so"
HERE = Path(__file__).parent

pytestmark = pytest.mark.skipif(not CUFFT.exists(), reason="cuFFT is not installed")


def functions(library):
    table = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return {line.split()[2].split("@")[0] for line in table.splitlines() if " T " in line}


def test_no_function_is_left_to_the_real_library():
    assert "cufftExecC2C" in functions(CUFFT)
    assert functions(CUFFT) <= functions(DROP_IN)
    assert all("cufft" in name for name in functions(DROP_IN))


def test_an_unchanged_program_is_served(tmp_path):
    program = tmp_path / "program"
    includes = [f"-I{CUDA}/include", f"-I{HERE.parents[1]}/library/include"]
    libraries = [CUFFT, FOLDER / "libsolfft.so.0", "-lm", f"-Wl,-rpath,{CUFFT.parent}:{FOLDER}"]
    subprocess.check_call(["cc", HERE / "cufft_program.c", *includes, *libraries, "-o", program])

    settings = {"SOLFFT_DEVICE": "auto", **os.environ, "LD_PRELOAD": DROP_IN, "SOLFFT_LOG": "1"}
    done = subprocess.run([program], env=settings, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "cufftXtMakePlanMany served: r2c single 4, batch 2" in done.stderr
    assert "cufftExecR2C served" in done.stderr
    assert "cufftXtSetGPUs returns 16" in done.stderr
