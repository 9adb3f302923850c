"""The functions of scipy.fft."""

import operator
from typing import Any, Protocol, SupportsIndex

from . import _core
from ._arrays import Array, library_of
from ._plan import Plan
from ._run import run
from ._transform import Integers, Name, Norm, Transform, read_arguments


class OneAxis(Protocol):
    def __call__(
        self,
        x: Array,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: Plan | None = None,
    ) -> Array: ...


class ManyAxes(Protocol):
    def __call__(
        self,
        x: Array,
        s: Integers = None,
        axes: Integers = ...,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: Plan | None = None,
    ) -> Array: ...


class OneAxisOfType(Protocol):
    def __call__(
        self,
        x: Array,
        type: SupportsIndex = 2,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Array: ...


class ManyAxesOfType(Protocol):
    def __call__(
        self,
        x: Array,
        type: SupportsIndex = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Array: ...


def family(name: Name, summary: str) -> tuple[OneAxis, ManyAxes, ManyAxes]:
    """A transform over one axis, two axes and any axes."""

    def one_axis(
        x: Array,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        *,
        plan: Plan | None = None,
    ) -> Array:
        x = library_of(x).array(x)
        _check_one_axis(x, n, axis)
        return _apply(read_arguments(name, x.shape, n, axis, norm), x, plan)

    def over(default_axes: Integers) -> ManyAxes:
        def many_axes(
            x: Array,
            s: Integers = None,
            axes: Integers = default_axes,
            norm: Norm = None,
            overwrite_x: bool = False,
            workers: int | None = None,
            *,
            plan: Plan | None = None,
        ) -> Array:
            x = library_of(x).array(x)
            return _apply(read_arguments(name, x.shape, s, axes, norm), x, plan)

        return many_axes

    forms = (one_axis, over((-2, -1)), over(None))
    _publish(name, summary, dict(zip(("", "2", "n"), forms)))
    return forms


def real_to_real_family(name: Name, summary: str) -> tuple[OneAxisOfType, ManyAxesOfType]:
    """A DCT or DST over one axis and over any axes."""

    def one_axis(
        x: Array,
        type: SupportsIndex = 2,
        n: SupportsIndex | None = None,
        axis: SupportsIndex = -1,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Array:
        x = library_of(x).array(x)
        _check_one_axis(x, n, axis)
        return _apply(read_arguments(name, x.shape, n, axis, norm, type, orthogonalize), x)

    def many_axes(
        x: Array,
        type: SupportsIndex = 2,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        overwrite_x: bool = False,
        workers: int | None = None,
        orthogonalize: bool | None = None,
    ) -> Array:
        x = library_of(x).array(x)
        return _apply(read_arguments(name, x.shape, s, axes, norm, type, orthogonalize), x)

    _publish(name, summary, {"": one_axis, "n": many_axes})
    return one_axis, many_axes


def _publish(name: Name, summary: str, functions_by_suffix: dict[str, Any]) -> None:
    for suffix, function in functions_by_suffix.items():
        axes = {"": "one axis", "2": "two axes", "n": "any axes"}[suffix]
        # With its public name, a function can be pickled.
        function.__module__ = __package__
        function.__name__ = function.__qualname__ = name + suffix
        function.__doc__ = f"{summary}, over {axes}. See scipy.fft.{name}{suffix}."


def _check_one_axis(x: Array, n: SupportsIndex | None, axis: SupportsIndex) -> None:
    if not -x.ndim <= operator.index(axis) < x.ndim:
        raise IndexError(f"axis is {axis}, but the array has {x.ndim} dimensions")
    if n is not None and operator.index(n) < 1:  # -1 has a meaning only in s
        raise ValueError(f"invalid number of data points ({n}): it must be at least 1")


def _apply(transform: Transform, x: Array, plan: Plan | None = None) -> Array:
    if plan is None:
        return run(transform, x) if transform.axes else x
    if not isinstance(plan, Plan):
        raise TypeError(f"plan is a {type(plan)}, but it must be a solfft.Plan")
    return plan._run_as(transform, x)


def next_fast_len(target: SupportsIndex, real: bool = False) -> int:
    """The least length of at least `target` that solfft transforms fast."""
    length = operator.index(target)
    if not 0 <= length <= 2**52:
        raise ValueError(f"target is {length}, but it must be 0 to 2**52")
    kind = _core.Kind.R2C if real else _core.Kind.C2C_FORWARD
    return length if length < 2 else _core.next_fast_length(kind, length)
