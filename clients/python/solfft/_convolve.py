"""Convolution and correlation."""

import math
from typing import Literal

from ._arrays import Array, Library, library_of
from ._core import Kind, Mode
from ._run import Job, computed_types, is_complex, new_output, prepare
from ._transform import Integers, Shape, Transform, read_axes

ModeName = Literal["full", "same", "valid", "circular"]
MODES = {"full": Mode.FULL, "same": Mode.SAME, "valid": Mode.VALID, "circular": Mode.CIRCULAR}


def fftconvolve(in1: Array, in2: Array, mode: ModeName = "full", axes: Integers = None) -> Array:
    """The convolution of two arrays over `axes`. See scipy.signal.fftconvolve.

    The further mode "circular" takes `in1` as periodic. `in2` must then be no longer.
    """
    return _as_scipy(in1, in2, read_mode(mode), axes, correlate=False)


def fftcorrelate(in1: Array, in2: Array, mode: ModeName = "full", axes: Integers = None) -> Array:
    """The correlation of two arrays over `axes`, with the lags of scipy.signal.correlate.

    In the mode "circular", element k is the sum of in1[(k + j) % n] * conj(in2[j]).
    """
    return _as_scipy(in1, in2, read_mode(mode), axes, correlate=True)


def _as_scipy(x: Array, h: Array, mode: Mode, given_axes: Integers, correlate: bool) -> Array:
    library = library_of(x)
    x = library.array(x)
    h = library.beside(x, h, "in2")
    check_ranks(x, h)
    if x.ndim == 0:
        return _product(x, h, correlate)
    if 0 in x.shape or 0 in h.shape:
        with library.on_device(x):
            return library.empty(x, (0,), "float64")

    axes = [axis for axis in sorted(read_some_axes(given_axes, x.ndim)) if h.shape[axis] > 1]
    with library.on_device(x):
        if mode != Mode.CIRCULAR:
            shorter = [axis for axis in axes if x.shape[axis] < h.shape[axis]]
            if correlate and shorter and (mode == Mode.VALID or 1 in x.shape):
                # Only a convolution can have its inputs swapped or broadcast, as below.
                h, correlate = library.xp.flip(h, tuple(axes)).conj(), False
            axes = [axis for axis in axes if x.shape[axis] > 1]
        broadcast_shape(x.shape, h.shape, tuple(axes))
        if mode == Mode.SAME:  # the result has the shape of x even where that is broadcast
            for axis in range(x.ndim):
                if x.shape[axis] == 1 < h.shape[axis]:
                    middle = (h.shape[axis] - 1) // 2
                    h = h[(*[slice(None)] * axis, slice(middle, middle + 1))]
        if not axes:
            return _product(x, h, correlate)
        if not correlate and _should_swap(x.shape, h.shape, axes, mode):
            x, h = h, x
        return convolve(x, h, tuple(axes), mode, correlate)


def _product(x: Array, h: Array, correlate: bool) -> Array:
    return x * (h.conj() if correlate else h)


def _should_swap(x: Shape, h: Shape, axes: list[int], mode: Mode) -> bool:
    if mode == Mode.FULL:  # each filter costs a spectrum in memory, so have the fewer
        others = [axis for axis in range(len(x)) if axis not in axes]
        return math.prod(x[axis] for axis in others) < math.prod(h[axis] for axis in others)
    if mode != Mode.VALID or all(x[axis] >= h[axis] for axis in axes):
        return False
    if any(x[axis] > h[axis] for axis in axes):
        raise ValueError(
            f"the shapes are {tuple(x)} and {tuple(h)}, but for 'valid' mode, one must be at least "
            "as large as the other in every dimension that is convolved"
        )
    return True


def convolve(x: Array, h: Array, axes: Shape, mode: Mode, correlate: bool) -> Array:
    """Over exactly these axes, with a plan from the cache. The others are broadcast."""
    library = library_of(x)
    types = (library.dtype(x), library.dtype(h))
    dtype = computed_types(*types)[any(map(is_complex, types))]
    taps = tuple(h.shape[axis] for axis in axes)
    transform = describe_convolution(x.shape, taps, axes, mode, dtype, correlate)

    def run_prepared(transform: Transform, x: Array, h: Array) -> Array:
        if not _is_packed(library, h, axes):
            h = packed_copy(library, h, axes, dtype)
        return Job(library, transform, x, new_output(library, transform, x), library.view(h)).run()

    x = prepare(library, transform, library.convert(x, dtype))
    x = broadcast(library, x, broadcast_shape(x.shape, h.shape, axes))
    return library.call(run_prepared, transform, x, library.convert(h, dtype))


def describe_convolution(
    shape: Shape, taps: Shape, axes: Shape, mode: Mode, dtype: str, correlate: bool
) -> Transform:
    lengths = tuple(shape[axis] for axis in axes)
    if mode in (Mode.CIRCULAR, Mode.VALID) and any(m > n for n, m in zip(lengths, taps)):
        raise ValueError(
            f"the input has the lengths {lengths} and the filter {taps}, but in the mode "
            f"{mode.name.lower()!r} the filter must not be the longer"
        )
    if is_complex(dtype):
        kind = Kind.COMPLEX_CORRELATION if correlate else Kind.COMPLEX_CONVOLUTION
    else:
        kind = Kind.REAL_CORRELATION if correlate else Kind.REAL_CONVOLUTION
    return Transform(kind, axes, lengths, 1.0, mode=mode, taps=taps)


def read_mode(mode: ModeName) -> Mode:
    if not isinstance(mode, str) or mode not in MODES:
        raise ValueError(
            f"mode is {mode!r}, but acceptable mode flags are 'valid', 'same', 'full' or 'circular'"
        )
    return MODES[mode]


def read_some_axes(axes: Integers, rank: int) -> Shape:
    if chosen := read_axes(axes, rank):
        return chosen
    raise ValueError("axes cannot be empty: at least 1 axis must be convolved")


def check_ranks(x: Array, h: Array) -> None:
    if x.ndim != h.ndim:
        raise ValueError(
            f"the shapes are {tuple(x.shape)} and {tuple(h.shape)}, but the input and the filter "
            "should have the same dimensionality"
        )


def broadcast_shape(x: Shape, h: Shape, axes: Shape) -> Shape:
    """That of the input, once it is repeated for each filter."""
    if any(n != m and 1 not in (n, m) for axis, (n, m) in enumerate(zip(x, h)) if axis not in axes):
        raise ValueError(
            f"incompatible shapes {tuple(x)} and {tuple(h)}: outside the axes {axes}, their lengths "
            "must be equal or 1"
        )
    return tuple(m if n == 1 and axis not in axes else n for axis, (n, m) in enumerate(zip(x, h)))


def broadcast(library: Library, x: Array, shape: Shape) -> Array:
    return x if x.shape == shape else library.xp.broadcast_to(x, shape)


def _is_packed(library: Library, h: Array, axes: Shape) -> bool:
    """Whether each filter lies in one piece, as the library needs it to."""
    strides, step = library.view(h).strides, 1
    for axis in reversed(axes):
        if h.shape[axis] > 1 and strides[axis] != step:
            return False
        step *= h.shape[axis]
    return True


def packed_copy(library: Library, h: Array, axes: Shape, dtype: str) -> Array:
    order = (*(axis for axis in range(h.ndim) if axis not in axes), *axes)
    packed = library.empty(h, tuple(h.shape[axis] for axis in order), dtype)
    packed = library.xp.moveaxis(packed, tuple(range(h.ndim)), order)
    packed[...] = h
    return packed
