"""Runs SciPy's installed tests of the transforms, with solfft as the only back end.

usage: python tests/python/scipy_suite.py [basic | real_transforms] [PYTEST_OPTION...]

It needs pytest and hypothesis. It compiles thousands of kernels, so scripts/test leaves it out.
"""

import multiprocessing
import os
import sys
from pathlib import Path

import pytest
import scipy.fft

import solfft


@pytest.fixture(autouse=True, scope="session")
def only_solfft():
    # Unlike set_backend, this holds in the threads that the tests start.
    scipy.fft.set_global_backend(solfft.scipy_backend, only=True)
    # SciPy's set-up has workers start afresh, and those would use its own back end.
    multiprocessing.set_start_method("fork", force=True)
    yield
    info = solfft.plan_cache_info()
    assert info.misses > 0, "no call reached solfft"


def pytest_collection_modifyitems(items):
    for item in items:
        if "longdouble" in item.name:
            item.add_marker(pytest.mark.skip(reason="solfft has no long double"))


if __name__ == "__main__":
    os.environ.setdefault("SCIPY_XSLOW", "1")
    suites, given = ["basic", "real_transforms"], sys.argv[1:]
    if given and given[0] in suites:
        suites = [given.pop(0)]
    fft = Path(scipy.fft.__file__).parent
    tests = [str(fft / "tests" / f"test_{suite}.py") for suite in suites]
    options = ["-p", "scipy_suite", "-p", "no:cacheprovider", "-rs", "-c", os.devnull]
    sys.exit(pytest.main([*tests, *options, "--confcutdir", str(fft.parent), *given]))
