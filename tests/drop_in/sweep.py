"""An ordinary PyTorch or CuPy program, which knows nothing of solfft. See on_gpu.py.

usage: sweep.py torch|cupy FIRST STEP COUNT RESULTS
"""

import importlib
import math
import pickle
import random
import sys
from typing import NamedTuple

import numpy as np

LENGTHS = [2, 3, 7, 8, 12, 16, 17, 25, 30, 32, 49, 60, 64, 81, 96, 100, 127, 128, 210, 256]
LONG_LENGTHS = [1000, 1009, 4096, 10007, 16384, 16807, 44100, 65536, 262144]
VIEWS = {
    "whole": lambda x: x,
    "transposed": lambda x: x.swapaxes(0, -1),
    "every other": lambda x: x[..., ::2],
    "inner": lambda x: x[(slice(1, None),) * x.ndim],
}


class Case(NamedTuple):
    function: str
    shape: tuple
    view: str
    dtype: str
    s: tuple
    axes: tuple
    norm: str
    in_graph: bool


def case_number(number, library):
    draw = random.Random(f"{library} {number}")
    functions = ["fftn", "ifftn", "rfftn", "irfftn"] + ["hfftn", "ihfftn"] * (library == "torch")
    function = draw.choice(functions)
    half = library == "torch" and function in ("fftn", "rfftn") and draw.random() < 0.15
    shape, rank = [1 << 30], draw.randint(1, 4)
    lengths = [8, 16, 32, 64] if half else LENGTHS + LONG_LENGTHS * (rank < 3)
    while math.prod(shape) > 1 << 19:
        shape = draw.choices(lengths, k=rank)
    axes = tuple(draw.sample(range(rank), draw.randint(1, rank)))
    s = tuple(shape[axis] + (0 if half else draw.choice([0, 0, 0, 0, 1, 6])) for axis in axes)

    view = draw.choice(list(VIEWS))
    if view == "transposed":
        shape[0], shape[-1] = shape[-1], shape[0]
    elif view == "every other":
        shape[-1] *= 2
    elif view == "inner":
        shape = [n + 1 for n in shape]
    dtypes = ["float32", "float64"] + ["complex64", "complex128"] * 2 * (function[-4:] == function)
    if function in ("ifftn", "irfftn", "hfftn"):
        dtypes = ["complex64", "complex128"]
    dtype = "float16" if half else draw.choice(dtypes)
    norm = draw.choice(["backward", "ortho", "forward"])
    return Case(function, tuple(shape), view, dtype, s, axes, norm, draw.random() < 0.25)


def input_of(case):
    real, imaginary = np.random.default_rng(1).uniform(-1, 1, (2, *case.shape))
    x = (real + 1j * imaginary if "complex" in case.dtype else real).astype(case.dtype)
    if case.function in ("irfftn", "hfftn"):
        # cuFFT's result is undefined unless the modes that mirror themselves are Hermitian.
        modes = np.moveaxis(VIEWS[case.view](x), case.axes[-1], 0)
        modes[0] = 0
        modes[case.s[-1] // 2 :][: 1 - case.s[-1] % 2] = 0
    return x


def in_graph(xp, function):
    """Captures `function`, and returns its result with a way to replay it."""
    if xp.__name__ == "cupy":
        xp.cuda.Device().synchronize()
        with xp.cuda.Stream(non_blocking=True) as stream:
            stream.begin_capture()
            try:
                result = function()
            finally:
                graph = stream.end_capture()
        return result, graph.launch
    graph = xp.cuda.CUDAGraph()
    with xp.cuda.graph(graph):
        return function(), graph.replay


def result_of(xp, case):
    is_torch = xp.__name__ == "torch"
    whole = xp.tensor(input_of(case), device="cuda") if is_torch else xp.array(input_of(case))
    x = VIEWS[case.view](whole)

    def call(name=case.function):
        return getattr(xp.fft, name)(x, case.s, case.axes, case.norm)

    if case.in_graph:
        # cuFFT cannot plan in a capture. The other direction shares its plan, but not our kernels.
        call("fftn" if case.function == "ifftn" else case.function)
        result, replay = in_graph(xp, call)
        for _ in range(2):
            whole *= 2
            replay()
    else:
        result = call()
    if not is_torch:
        return result.get()
    return (result.cfloat() if case.dtype == "float16" else result).numpy(force=True)


def main(library, first, step, count, path):
    xp = importlib.import_module(library)
    with open(path, "wb") as results:
        for number in range(int(first), int(count), int(step)):
            print(f"case {number}", file=sys.stderr, flush=True)
            try:
                result = result_of(xp, case_number(number, library))
            except Exception as error:  # noqa: BLE001 - it is reported, and the sweep goes on
                result = repr(error)
            pickle.dump((number, result), results)
            results.flush()


if __name__ == "__main__":
    main(*sys.argv[1:])
