"""From a transform and an array to a compiled plan and its run."""

import functools
import operator
from typing import NamedTuple

from . import _core
from ._arrays import Array, Library, library_of
from ._core import Kind, View
from ._transform import Shape, Transform

MOST_DIMS = 8  # of a plan: transformed axes, and likewise the others

SINGLE = ("float16", "bfloat16", "float32", "complex32", "complex64")
UNSUPPORTED = ("float96", "float128", "complex192", "complex256")


class Problem(NamedTuple):
    """All that a compiled plan depends on."""

    transform: Transform
    device: str
    dtype: str
    shape: Shape
    input_strides: Shape
    output_strides: Shape
    in_place: bool


def compile_plan(problem: Problem, solution_map: str | None = None) -> _core.Plan:
    transform = problem.transform
    others = [axis for axis in range(len(problem.shape)) if axis not in transform.axes]

    def dims(axes: Shape | list[int], lengths: Shape | list[int]) -> list[list[int]]:
        sides = (problem.input_strides, problem.output_strides)
        return [list(lengths), *([strides[axis] for axis in axes] for strides in sides)]

    return _core.Plan(
        transform.kind,
        problem.dtype not in SINGLE,
        problem.in_place,
        dims(transform.axes, transform.lengths),
        dims(others, [problem.shape[axis] for axis in others]),
        transform.scale,
        problem.device,
        solution_map,
    )


_cached_plan = functools.lru_cache(maxsize=64)(compile_plan)

# A graph points into its plans, and nothing tells us when it is gone.
_captured_plans: set[_core.Plan] = set()


class PlanCacheInfo(NamedTuple):
    hits: int
    misses: int
    maxsize: int
    currsize: int


def plan_cache_info() -> PlanCacheInfo:
    return PlanCacheInfo._make(_cached_plan.cache_info())


def clear_plan_cache() -> None:
    _cached_plan.cache_clear()


def set_plan_cache_size(plans: int) -> None:
    """Empties the cache, which from now on keeps this many of the most recently used plans."""
    global _cached_plan
    if operator.index(plans) < 0:
        raise ValueError(f"the size is {plans}, but it cannot be negative")
    _cached_plan = functools.lru_cache(maxsize=operator.index(plans))(compile_plan)


@functools.cache
def dtypes(kind: Kind, given: str) -> tuple[str, str]:
    """The types of the input and the output, by SciPy's rules."""
    if given in UNSUPPORTED:
        raise TypeError(f"x is {given}, but solfft has no long double: convert it to double")
    if kind == Kind.R2C and given.startswith("complex"):
        raise TypeError(f"x is {given}, but it must be a real sequence")
    real, complex_ = ("float32", "complex64") if given in SINGLE else ("float64", "complex128")
    return (real if kind == Kind.R2C else complex_, real if kind == Kind.C2R else complex_)


def prepare(library: Library, transform: Transform, x: Array) -> Array:
    """The input as the plan takes it, which is a view of `x` wherever that will do."""
    dtype = dtypes(transform.kind, library.dtype(x))[0]
    shape = transform.input_shape(x.shape)
    if shape != x.shape:
        kept = tuple(slice(min(sizes)) for sizes in zip(shape, x.shape))
        x = x[kept]
    # Contiguous axes merge into one loop.
    if shape != x.shape or x.ndim - len(transform.axes) > MOST_DIMS:
        padded = library.empty(x, shape, dtype)
        padded[...] = 0
        padded[tuple(map(slice, x.shape))] = library.convert(x, dtype)
        return padded
    return library.convert(x, dtype)


def new_output(library: Library, transform: Transform, x: Array) -> Array:
    dtype = dtypes(transform.kind, library.dtype(x))[1]
    return library.empty(x, transform.output_shape(x.shape), dtype)


class Job:
    """One run of a transform, from an input that has been prepared."""

    def __init__(self, library: Library, transform: Transform, x: Array, out: Array) -> None:
        if transform.conjugate and transform.kind == Kind.C2R:
            x = library.conjugate(x, library.empty(x, x.shape, library.dtype(x)))
        self._library, self._out = library, out
        self._input, self._output = library.view(x), library.view(out)
        self.problem = Problem(
            transform,
            library.device(x),
            library.dtype(x),
            tuple(x.shape),
            self._input.strides,
            self._output.strides,
            self._input.address == self._output.address and 0 not in x.shape,
        )

    def run(self, plan: _core.Plan) -> Array:
        library, out, transform = self._library, self._out, self.problem.transform
        work: View | None = None
        if plan.work_bytes:
            work = library.view(library.empty(out, (plan.work_bytes,), "uint8"))
        stream = library.stream(out)
        if stream and library.is_capturing(out):
            _captured_plans.add(plan)
        plan.execute(self._input, self._output, work, stream)
        if transform.conjugate and transform.kind == Kind.R2C:
            library.conjugate(out, out)
        return out


def run(transform: Transform, x: Array) -> Array:
    """Transforms any array into a new one, with a plan from the cache."""
    if len(transform.axes) > MOST_DIMS:
        return _run_in_two(transform, x)
    library = library_of(x)

    def run_prepared(transform: Transform, x: Array) -> Array:
        job = Job(library, transform, x, new_output(library, transform, x))
        return job.run(_cached_plan(job.problem))

    with library.on_device(x):
        return library.call(run_prepared, transform, prepare(library, transform, x))


def _run_in_two(transform: Transform, x: Array) -> Array:
    kind, axes, lengths, _, conjugate = transform
    last = transform._replace(axes=axes[-MOST_DIMS:], lengths=lengths[-MOST_DIMS:])
    forward = (kind in (Kind.C2C_FORWARD, Kind.R2C)) != conjugate
    rest_kind = Kind.C2C_FORWARD if forward else Kind.C2C_BACKWARD
    rest = Transform(rest_kind, axes[:-MOST_DIMS], lengths[:-MOST_DIMS], 1.0)
    return run(last, run(rest, x)) if kind == Kind.C2R else run(rest, run(last, x))
