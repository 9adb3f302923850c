"""SciPy's arguments, read into a value that says what to compute."""

import functools
import math
import operator
from collections.abc import Iterable
from typing import Literal, NamedTuple, SupportsIndex

from ._core import Kind, Mode

Name = Literal["fft", "ifft", "rfft", "irfft", "hfft", "ihfft", "dct", "idct", "dst", "idst"]
Norm = Literal["backward", "ortho", "forward"] | None
Integers = SupportsIndex | Iterable[SupportsIndex] | None
Shape = tuple[int, ...]

KINDS = {
    "fft": Kind.C2C_FORWARD,
    "ifft": Kind.C2C_BACKWARD,
    "rfft": Kind.R2C,
    "irfft": Kind.C2R,
    "hfft": Kind.C2R,
    "ihfft": Kind.R2C,
}

DCTS = (Kind.DCT_I, Kind.DCT_II, Kind.DCT_III, Kind.DCT_IV)
DSTS = (Kind.DST_I, Kind.DST_II, Kind.DST_III, Kind.DST_IV)
REAL_TO_REAL = DCTS + DSTS
KINDS_BY_TYPE = {"dct": DCTS, "idct": DCTS, "dst": DSTS, "idst": DSTS}
# Up to a scale. The other types are their own inverses.
INVERSES = {
    Kind.DCT_II: Kind.DCT_III,
    Kind.DCT_III: Kind.DCT_II,
    Kind.DST_II: Kind.DST_III,
    Kind.DST_III: Kind.DST_II,
}
CORRELATIONS = (Kind.REAL_CORRELATION, Kind.COMPLEX_CORRELATION)


class Transform(NamedTuple):
    kind: Kind
    axes: Shape  # a real transform halves the last
    lengths: Shape
    scale: float
    conjugate: bool = False  # the complex side of a real transform, which reverses its sign
    orthogonal: bool = False  # of a DCT or DST
    mode: Mode = Mode.CIRCULAR  # of a convolution
    taps: Shape = ()  # the lengths of its filter

    def input_shape(self, shape: Shape) -> Shape:
        """What an array of this shape is cut or padded to."""
        return _resized(self.axes, self.lengths, shape, halved=self.kind == Kind.C2R)

    def output_shape(self, shape: Shape) -> Shape:
        lengths = self.lengths
        if self.taps:
            growth = {Mode.FULL: 1, Mode.VALID: -1}.get(self.mode, 0)
            lengths = tuple(n + growth * (m - 1) for n, m in zip(lengths, self.taps))
        return _resized(self.axes, lengths, shape, halved=self.kind == Kind.R2C)


# These caches spare a repeated call some microseconds, which is as long as a small transform takes.
@functools.lru_cache(maxsize=256)
def _resized(axes: Shape, lengths: Shape, shape: Shape, halved: bool) -> Shape:
    result = list(shape)
    for axis, length in zip(axes, lengths):
        result[axis] = length
    if halved:
        result[axes[-1]] = lengths[-1] // 2 + 1
    return tuple(result)


def read_arguments(
    name: Name,
    shape: Shape,
    s: Integers,
    axes: Integers,
    norm: Norm,
    type: SupportsIndex = 2,
    orthogonalize: bool | None = None,
) -> Transform:
    given, axes = _integers(s, "s"), _integers(axes, "axes")
    orthogonal = norm == "ortho" if orthogonalize is None else bool(orthogonalize)
    return _transform(name, shape, given, axes, norm, operator.index(type), orthogonal)


def read_axes(axes: Integers, rank: int) -> Shape:
    """Counted from 0. None stands for all."""
    return _axes(_integers(axes, "axes"), rank, rank)


@functools.lru_cache(maxsize=256)
def _transform(
    name: Name,
    shape: Shape,
    given: Shape | None,
    axes: Shape | None,
    norm: Norm,
    type: int,
    orthogonal: bool,
) -> Transform:
    kind = _kind(name, type)
    chosen = _axes(axes, len(shape), len(shape) if given is None else len(given))
    if not chosen and kind in (Kind.R2C, Kind.C2R):
        raise ValueError("at least 1 axis must be transformed")

    if given is None:
        lengths = [shape[axis] for axis in chosen]
        if kind == Kind.C2R:
            lengths[-1] = 2 * (lengths[-1] - 1)
    elif len(given) == len(chosen):
        lengths = [shape[axis] if n == -1 else n for axis, n in zip(chosen, given)]
    else:
        raise ValueError(f"s is {given} and axes is {chosen}, but they must be equally long")
    if min(lengths, default=1) < 1:
        raise ValueError(f"invalid number of data points ({lengths}): each must be at least 1")
    if kind == Kind.DCT_I and 1 in lengths:
        raise ValueError(f"invalid number of data points ({lengths}): a DCT-I needs at least 2")

    scale = _scale(norm, math.prod(_period(kind, n) for n in lengths), inverse=name[0] == "i")
    orthogonal = orthogonal and (kind == Kind.DCT_I or kind in INVERSES)  # the rest always are
    return Transform(kind, chosen, tuple(lengths), scale, name in ("hfft", "ihfft"), orthogonal)


def _kind(name: Name, type: int) -> Kind:
    if name in KINDS:
        return KINDS[name]
    if name not in KINDS_BY_TYPE:
        names = ", ".join([*KINDS, *KINDS_BY_TYPE])
        raise ValueError(f"the transform is {name!r}, but it must be one of {names}")
    if not 1 <= type <= 4:
        raise ValueError(f"invalid {name[-3:].upper()} type ({type}): it must be 1, 2, 3 or 4")
    kind = KINDS_BY_TYPE[name][type - 1]
    return INVERSES.get(kind, kind) if name[0] == "i" else kind


def _period(kind: Kind, length: int) -> int:
    """What a transform and its inverse together multiply by, along one axis."""
    if kind not in REAL_TO_REAL:
        return length
    return 2 * (length - (kind == Kind.DCT_I) + (kind == Kind.DST_I))


def _integers(values: Integers, name: str) -> Shape | None:
    if values is None:
        return None
    try:
        if isinstance(values, Iterable) and getattr(values, "ndim", None) != 0:
            return tuple(map(operator.index, values))
        return (operator.index(values),)  # type: ignore[arg-type]
    except TypeError:
        raise ValueError(f"{name} is {values!r}, but it must hold integers") from None


def _axes(axes: Shape | None, rank: int, default_count: int) -> Shape:
    given = tuple(range(-default_count, 0)) if axes is None else axes
    if not all(-rank <= axis < rank for axis in given):
        raise ValueError(f"the axes are {given}, but the array has {rank} dimensions")
    chosen = tuple(axis % rank for axis in given)
    if len(set(chosen)) < len(chosen):
        raise ValueError(f"the axes are {given}, but all axes must be unique")
    return chosen


def _scale(norm: Norm, points: int, inverse: bool) -> float:
    if norm == "ortho":
        return 1 / math.sqrt(points)
    if norm not in (None, "backward", "forward"):
        raise ValueError(f'norm is {norm!r}, but it must be "backward", "ortho" or "forward"')
    return 1 / points if inverse != (norm == "forward") else 1.0
