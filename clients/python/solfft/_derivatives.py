"""PyTorch's derivatives. They are made of recorded calls, so they can be differentiated in turn."""

from typing import Any

import torch

from ._arrays import Array, Runner
from ._convolve import convolve
from ._core import Kind, Mode
from ._run import run
from ._transform import CORRELATIONS, INVERSES, REAL_TO_REAL, Transform

# The samples that a DCT or DST would weigh by sqrt(2) to be orthogonal.
ENDS = {Kind.DCT_I: [0, -1], Kind.DCT_II: [0], Kind.DST_II: [-1]}


class Transformed(torch.autograd.Function):
    @staticmethod
    def forward(runner: Runner, transform: Transform, x: Array) -> Array:
        return runner(transform, x)

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], output: Array) -> None:
        context.transform, context.shape = inputs[1], inputs[2].shape

    @staticmethod
    def jvp(context: Any, *tangents: Array) -> Array:
        return run(context.transform, tangents[2])

    @staticmethod
    def backward(context: Any, *gradients: Array) -> tuple[None, None, Array]:
        padded = _adjoint(context.transform, gradients[0])
        return None, None, padded[tuple(map(slice, context.shape))]


def _adjoint(transform: Transform, y: Array) -> Array:
    if transform.kind in REAL_TO_REAL:
        transposed = transform._replace(kind=INVERSES.get(transform.kind, transform.kind))
        # Only the weights of the ends keep a matrix from being its inverse's transpose.
        return _weigh_ends(transposed, run(transposed, _weigh_ends(transform, y, 2)), 0.5)
    if transform.kind == Kind.R2C:
        # The modes that were left out have no gradient, so they are padded with zeros.
        kind = Kind.C2C_FORWARD if transform.conjugate else Kind.C2C_BACKWARD
        return run(transform._replace(kind=kind, conjugate=False), y).real
    if transform.kind == Kind.C2R:
        # Each mode stood for its mirror image too, unless it is its own.
        x = run(transform._replace(kind=Kind.R2C), y)
        x.narrow(transform.axes[-1], 1, (transform.lengths[-1] - 1) // 2).mul_(2)
        return x
    forward = transform.kind == Kind.C2C_FORWARD
    return run(transform._replace(kind=Kind.C2C_BACKWARD if forward else Kind.C2C_FORWARD), y)


def _weigh_ends(transform: Transform, y: Array, weight: float) -> Array:
    if transform.orthogonal or transform.kind not in ENDS:
        return y
    y = y.clone()
    for axis in transform.axes:
        for end in ENDS[transform.kind]:
            y.select(axis, end).mul_(weight)
    return y


class Convolved(torch.autograd.Function):
    @staticmethod
    def forward(runner: Runner, transform: Transform, x: Array, h: Array) -> Array:
        return runner(transform, x, h)

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], output: Array) -> None:
        context.transform = inputs[1]
        context.save_for_backward(*inputs[2:])
        context.save_for_forward(*inputs[2:])

    @staticmethod
    def jvp(context: Any, *tangents: Array) -> Array:
        transform, (x, h) = context.transform, context.saved_tensors
        how = (transform.axes, transform.mode, transform.kind in CORRELATIONS)
        return convolve(tangents[2], h, *how) + convolve(x, tangents[3], *how)

    @staticmethod
    def backward(context: Any, *gradients: Array) -> tuple[None, None, Array, Array]:
        transform, (x, h), y = context.transform, context.saved_tensors, gradients[0]
        correlates = transform.kind in CORRELATIONS
        sizes = [(x.shape[axis], h.shape[axis], y.shape[axis]) for axis in transform.axes]
        # Where y begins in the full result: each mode is centred in it.
        sizes_and_firsts = [(n, m, k, (n + m - 1 - k) // 2) for n, m, k in sizes]
        of_x = of_h = None
        if context.needs_input_grad[2]:
            part = [(m - 1 - first, n) for n, m, _, first in sizes_and_firsts]
            of_x = _part(transform, y, h, not correlates, part)
        if context.needs_input_grad[3] and correlates:
            part = [(k + first - m, m) for _, m, k, first in sizes_and_firsts]
            of_h = _part(transform, x, y, True, part).sum_to_size(h.shape)
        elif context.needs_input_grad[3]:
            part = [(n - 1 - first, m) for n, m, _, first in sizes_and_firsts]
            of_h = _part(transform, y, x, True, part).sum_to_size(h.shape)
        return None, None, of_x, of_h


def _part(
    transform: Transform, x: Array, h: Array, correlate: bool, part: list[tuple[int, int]]
) -> Array:
    """A first and a count along each axis of the full result. A circular one is taken from 0."""
    axes = transform.axes
    if transform.mode == Mode.CIRCULAR:
        mode, part = Mode.CIRCULAR, [(0, count) for _, count in part]
    elif part == [(h.shape[axis] - 1, x.shape[axis] - h.shape[axis] + 1) for axis in axes]:
        return convolve(x, h, axes, Mode.VALID, correlate)  # whose transforms are shorter
    else:
        mode = Mode.FULL
    result = convolve(x, h, axes, mode, correlate)
    # Mostly negative, to cut. But the ends of a long filter miss the "same" part, and get zeros.
    margins = [0] * (2 * result.ndim)
    for axis, (first, count) in zip(axes, part):
        at = 2 * (result.ndim - 1 - axis)
        margins[at : at + 2] = -first, first + count - result.shape[axis]
    return torch.nn.functional.pad(result, margins) if any(margins) else result
