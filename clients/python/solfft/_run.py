"""From a transform and an array to a compiled plan and its run."""

import functools
import operator
from typing import NamedTuple

from . import _core
from ._arrays import Array, Library, library_of
from ._core import FilterForm, Kind, View
from ._transform import REAL_TO_REAL, Shape, Transform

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
    filter_form: FilterForm
    filter_strides: Shape


def compile_plan(
    problem: Problem,
    solution_map: str | None = None,
    load: tuple[str | None, int] = (None, 0),
    store: tuple[str | None, int] = (None, 0),
) -> _core.Plan:
    """`load` and `store` are a function's source and the size of an element in its array."""
    transform, shape = problem.transform, problem.shape
    others = [axis for axis in range(len(shape)) if axis not in transform.axes]
    # A DCT or DST takes complex numbers as pairs of real ones, with a loop over the two parts.
    parts = 2 if transform.kind in REAL_TO_REAL and is_complex(problem.dtype) else 1

    def dims(axes: Shape | list[int], lengths: Shape | list[int]) -> list[list[int]]:
        sides = (problem.input_strides, problem.output_strides)
        return [list(lengths), *([parts * strides[axis] for axis in axes] for strides in sides)]

    loops = dims(others, [shape[axis] for axis in others])
    if parts == 2:
        loops = [[*values, last] for values, last in zip(loops, (2, 1, 1))]
    description = _core.Description(
        dims(transform.axes, transform.lengths),
        loops,
        transform.scale,
        problem.device,
        solution_map,
    )
    description.set_functions(*load, *store)
    if shape != transform.input_shape(shape):
        description.set_input_counts([shape[axis] for axis in transform.axes])
    if transform.orthogonal:
        description.set_orthogonal()
    if transform.taps:
        distances = [problem.filter_strides[axis] for axis in others]
        description.set_filter(transform.mode, problem.filter_form, transform.taps, distances)
    return _core.Plan(transform.kind, problem.dtype not in SINGLE, problem.in_place, description)


_cached_plan = functools.lru_cache(maxsize=64)(compile_plan)

# A graph points into its plans, and nothing tells us when it is gone.
_captured_plans: dict[_core.Plan, object] = {}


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


def is_complex(dtype: str) -> bool:
    return dtype.startswith("complex")


def computed_types(*given: str) -> tuple[str, str]:
    """The real and the complex type in which arrays of these types are combined."""
    for dtype in given:
        if dtype in UNSUPPORTED:
            raise TypeError(f"x is {dtype}, but solfft has no long double: convert it to double")
    single = all(dtype in SINGLE for dtype in given)
    return ("float32", "complex64") if single else ("float64", "complex128")


@functools.cache
def dtypes(kind: Kind, given: str) -> tuple[str, str]:
    """The types of the input and the output, by SciPy's rules."""
    real, complex_ = computed_types(given)
    if kind in (Kind.R2C, Kind.REAL_CONVOLUTION, Kind.REAL_CORRELATION):
        if is_complex(given):
            raise TypeError(f"x is {given}, but it must be a real sequence")
        return real, complex_ if kind == Kind.R2C else real
    if kind in REAL_TO_REAL and not is_complex(given):
        return real, real
    return complex_, real if kind == Kind.C2R else complex_


def truncate(transform: Transform, x: Array) -> Array:
    """Leaves out what lies past the transform's lengths. The plan supplies what is missing."""
    shape = transform.input_shape(x.shape)
    return x if shape == x.shape else x[tuple(map(slice, shape))]


def prepare(library: Library, transform: Transform, x: Array) -> Array:
    """The input as the plan takes it, which is a view of `x` wherever that will do."""
    dtype = dtypes(transform.kind, library.dtype(x))[0]
    x = library.convert(truncate(transform, x), dtype)
    if 0 in x.shape:  # a range cannot be empty
        zeros = library.empty(x, transform.input_shape(x.shape), dtype)
        zeros[...] = x.sum()  # which is 0, and passes a gradient on
        return zeros
    if x.ndim - len(transform.axes) + (transform.kind in REAL_TO_REAL) > MOST_DIMS:
        return library.copy(x)  # whose axes merge into few loops
    return x


def new_output(library: Library, transform: Transform, x: Array) -> Array:
    dtype = dtypes(transform.kind, library.dtype(x))[1]
    return library.empty(x, transform.output_shape(x.shape), dtype)


class Job:
    """One run of a transform, from an input that has been prepared and a filter that is packed."""

    def __init__(
        self,
        library: Library,
        transform: Transform,
        x: Array,
        out: Array,
        filter: View | None = None,
        filter_form: FilterForm = FilterForm.SAMPLES,
    ) -> None:
        if transform.conjugate and transform.kind == Kind.C2R:
            x = library.conjugate(x, library.empty(x, x.shape, library.dtype(x)))
        self._library, self._out, self._filter = library, out, filter
        self._input, self._output = library.view(x), library.view(out)
        self.problem = Problem(
            transform,
            library.device(x),
            library.dtype(x),
            tuple(x.shape),
            self._input.strides,
            self._output.strides,
            self._input.address == self._output.address and 0 not in x.shape,
            filter_form,
            filter.strides if filter else (),
        )

    def run(
        self,
        plan: _core.Plan | None = None,
        load_user: View | None = None,
        store_user: View | None = None,
    ) -> Array:
        """Takes its plan from the cache, unless one is given."""
        library, out, transform = self._library, self._out, self.problem.transform
        is_explicit = plan is not None
        plan = plan or _cached_plan(self.problem)
        work: View | None = None
        if plan.work_bytes:
            work = library.view(library.empty(out, (plan.work_bytes,), "uint8"))
        stream = library.stream(out)
        if stream and library.is_capturing(out):
            # A cached plan borrows its arrays, but an explicit one holds them.
            held = (self._filter, load_user, store_user)
            _captured_plans[plan] = held if is_explicit else None
        plan.execute(self._input, self._output, work, stream, self._filter, load_user, store_user)
        if transform.conjugate and transform.kind == Kind.R2C:
            library.conjugate(out, out)
        return out


def run(transform: Transform, x: Array) -> Array:
    """Transforms any array into a new one, with a plan from the cache."""
    if len(transform.axes) > MOST_DIMS:
        return _run_in_two(transform, x)
    library = library_of(x)

    def run_prepared(transform: Transform, x: Array) -> Array:
        return Job(library, transform, x, new_output(library, transform, x)).run()

    with library.on_device(x):
        return library.call(run_prepared, transform, prepare(library, transform, x))


def _run_in_two(transform: Transform, x: Array) -> Array:
    kind, axes, lengths = transform.kind, transform.axes, transform.lengths
    last = transform._replace(axes=axes[-MOST_DIMS:], lengths=lengths[-MOST_DIMS:])
    rest = transform._replace(axes=axes[:-MOST_DIMS], lengths=lengths[:-MOST_DIMS], scale=1.0)
    if kind in (Kind.R2C, Kind.C2R):
        forward = (kind == Kind.R2C) != transform.conjugate
        rest = rest._replace(
            kind=Kind.C2C_FORWARD if forward else Kind.C2C_BACKWARD, conjugate=False
        )
    return run(last, run(rest, x)) if kind == Kind.C2R else run(rest, run(last, x))
