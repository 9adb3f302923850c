"""The explicit plan of a convolution, which holds its filter."""

import math
from typing import Literal

import numpy as np

from ._arrays import Array, Library, library_of
from ._convolve import (
    ModeName,
    broadcast,
    broadcast_shape,
    check_ranks,
    describe_convolution,
    packed_copy,
    read_mode,
    read_some_axes,
)
from ._core import FilterForm, Kind, Mode
from ._plan import Function, Map, Plan, any_differentiated, type_as_read
from ._run import Job, Problem, compile_plan, computed_types, is_complex, run
from ._transform import Integers, Transform

Hold = Literal["samples", "spectrum"] | None

TILE_BYTES = 128 << 10  # about what one pass transforms well, on a GPU or a CPU
LARGEST_DIRECT_PRIME = 61  # that the planner has a butterfly for


class ConvolutionPlan(Plan):
    """A convolution of arrays like `x` with one filter, which the plan holds.

    Give either `filter`, the samples, or for the mode "circular" `spectrum`: what rfftn (for a real
    `x`) or fftn makes of them over `axes`. It may be real. The other axes are broadcast. The
    precision is that of `x`. `hold` says whether the plan keeps `filter` as "samples" or as a
    "spectrum"; the default is whichever should be faster. `out`, `map`, `load` and `store` are as
    in Plan.
    """

    def __init__(
        self,
        x: Array,
        filter: Array | None = None,
        mode: ModeName = "full",
        axes: Integers = None,
        *,
        spectrum: Array | None = None,
        hold: Hold = None,
        correlate: bool = False,
        out: Array | None = None,
        map: Map = None,
        load: Function | None = None,
        store: Function | None = None,
    ) -> None:
        _check_filter_arguments(filter is not None, spectrum is not None, mode, hold)
        library, in_place = library_of(x), out is x
        x = library.array(x)
        name, h = ("spectrum", spectrum) if filter is None else ("filter", filter)
        h = library.beside(x, h, name)
        check_ranks(x, h)
        _refuse_gradients(h)
        axes = read_some_axes(axes, x.ndim)
        self._broadcast_shape = broadcast_shape(x.shape, h.shape, axes)

        given, complex_filter = type_as_read(library, x, load), is_complex(library.dtype(h))
        real, complex_ = computed_types(given)
        dtype = complex_ if is_complex(given) or (complex_filter and filter is not None) else real
        taps = tuple((x if filter is None else h).shape[axis] for axis in axes)
        transform = describe_convolution(x.shape, taps, axes, read_mode(mode), dtype, correlate)
        with library.on_device(x):
            if filter is None:
                _check_spectrum(h, _forward(transform, library.device(x), dtype))
                self._form = FilterForm.SPECTRUM if complex_filter else FilterForm.REAL_SPECTRUM
                dtype = complex_ if complex_filter else real
            elif (hold or _faster_form(transform, dtype, in_place)) == "samples":
                self._form = FilterForm.SAMPLES
            else:
                h = run(_forward(transform, library.device(x), dtype), library.convert(h, dtype))
                self._form, dtype = FilterForm.SPECTRUM, complex_
            self._held = packed_copy(library, h, axes, dtype)
            self._view = library.view(self._held)
        self._compile(transform, x, out, map, load, store)

    @property
    def holds(self) -> Literal["samples", "spectrum"]:
        """Which of its two attributes of those names the plan has."""
        return "samples" if self._form == FilterForm.SAMPLES else "spectrum"

    @property
    def samples(self) -> Array:
        """The filter's. Write into them to change the filter."""
        return self._held_as("samples")

    @property
    def spectrum(self) -> Array:
        """The filter's, with the plan's `lengths`. Write into it to change the filter."""
        return self._held_as("spectrum")

    def _held_as(self, form: str) -> Array:
        if form != self.holds:
            raise AttributeError(
                f"this plan holds its filter's {self.holds}: give it filter and hold={form!r} to "
                f"have its {form}"
            )
        return self._held

    def _prepare(self, library: Library, x: Array, out: Array | None) -> Array:
        _refuse_gradients(x, self._held)
        return broadcast(library, super()._prepare(library, x, out), self._broadcast_shape)

    def _job(self, library: Library, x: Array, out: Array) -> Job:
        return Job(library, self._transform, x, out, self._view, self._form)


def _check_filter_arguments(
    has_filter: bool, has_spectrum: bool, mode: ModeName, hold: Hold
) -> None:
    if has_filter == has_spectrum:
        raise TypeError("give either filter or spectrum, but not both")
    if has_spectrum and mode != "circular":
        raise ValueError(f'mode is {mode!r}, but with a spectrum it must be "circular"')
    if hold not in (None, "samples", "spectrum"):
        raise ValueError(f'hold is {hold!r}, but it must be "samples", "spectrum" or None')
    if has_spectrum and hold == "samples":
        raise ValueError('hold is "samples", but a spectrum was given')


def _check_spectrum(spectrum: Array, forward: Transform) -> None:
    if spectrum.shape != (needed := forward.output_shape(spectrum.shape)):
        raise ValueError(f"spectrum has the shape {tuple(spectrum.shape)}, but needs {needed}")


def _faster_form(transform: Transform, dtype: str, in_place: bool) -> Hold:
    """Samples are transformed in each run. That pays if it lets the library pick better lengths."""
    lengths, points = transform.lengths, TILE_BYTES // np.dtype(dtype).itemsize
    segment = (min(n, 4 * m) for n, m in zip(lengths, transform.taps))
    has_segments = not in_place and math.prod(segment) <= points < math.prod(lengths)
    spares_bluestein = transform.mode == Mode.CIRCULAR and any(map(_has_large_prime, lengths))
    return "samples" if has_segments or spares_bluestein else "spectrum"


def _has_large_prime(n: int) -> bool:
    while n > 1 and (small := math.gcd(n, math.factorial(LARGEST_DIRECT_PRIME))) > 1:
        n //= small
    return n > 1


def _forward(transform: Transform, device: str, dtype: str) -> Transform:
    """What makes the spectrum. A plan with an empty batch has its lengths, and compiles nothing."""
    rank = len(transform.axes)
    alone, zeros = transform._replace(axes=tuple(range(rank))), (0,) * (rank + 1)
    shape = (*transform.lengths, 0)
    problem = Problem(alone, device, dtype, shape, zeros, zeros, False, FilterForm.SAMPLES, zeros)
    kind = Kind.C2C_FORWARD if is_complex(dtype) else Kind.R2C
    return Transform(kind, transform.axes, tuple(compile_plan(problem).lengths), 1.0)


def _refuse_gradients(*arrays: Array) -> None:
    if any_differentiated(*arrays):
        raise ValueError(
            "a ConvolutionPlan cannot be differentiated: call fftconvolve, or detach the tensors"
        )
