"""SciPy's arguments, read into a value that says what to compute."""

import functools
import math
import operator
from collections.abc import Iterable
from typing import Literal, NamedTuple, SupportsIndex

from ._core import Kind

Name = Literal["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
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


class Transform(NamedTuple):
    kind: Kind
    axes: Shape  # a real transform halves the last
    lengths: Shape
    scale: float
    conjugate: bool = False  # the complex side of a real transform, which reverses its sign

    def input_shape(self, shape: Shape) -> Shape:
        """What an array of this shape is cut or padded to."""
        return _resized(self, shape, halved=self.kind == Kind.C2R)

    def output_shape(self, shape: Shape) -> Shape:
        return _resized(self, shape, halved=self.kind == Kind.R2C)


# These caches spare a repeated call some microseconds, which is as long as a small transform takes.
@functools.lru_cache(maxsize=256)
def _resized(transform: Transform, shape: Shape, halved: bool) -> Shape:
    result = list(shape)
    for axis, length in zip(transform.axes, transform.lengths):
        result[axis] = length
    if halved:
        result[transform.axes[-1]] = transform.lengths[-1] // 2 + 1
    return tuple(result)


def read_arguments(name: Name, shape: Shape, s: Integers, axes: Integers, norm: Norm) -> Transform:
    return _transform(name, shape, _integers(s, "s"), _integers(axes, "axes"), norm)


@functools.lru_cache(maxsize=256)
def _transform(
    name: Name, shape: Shape, given: Shape | None, axes: Shape | None, norm: Norm
) -> Transform:
    if name not in KINDS:
        raise ValueError(f"the transform is {name!r}, but it must be one of {', '.join(KINDS)}")
    kind = KINDS[name]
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

    scale = _scale(norm, math.prod(lengths), inverse=name[0] == "i")
    return Transform(kind, chosen, tuple(lengths), scale, name in ("hfft", "ihfft"))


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
