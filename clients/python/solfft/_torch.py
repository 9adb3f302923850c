"""PyTorch tensors and their derivatives."""

from typing import Any

import torch
from torch.autograd import forward_ad
from torch.utils.dlpack import to_dlpack

from ._arrays import Array, Library, Runner
from ._core import Kind, View
from ._run import run
from ._transform import Shape, Transform


class PyTorch(Library):
    array_type = torch.Tensor

    def array(self, x: Any) -> Array:
        if x.layout != torch.strided or x.device.type not in ("cpu", "cuda"):
            raise TypeError(
                f"the tensor is {x.layout} on {x.device}, but it must be dense, on cpu or cuda"
            )
        return x

    def dtype(self, x: Array) -> str:
        return str(x.dtype).removeprefix("torch.")

    def convert(self, x: Array, dtype: str) -> Array:
        if x.dtype != getattr(torch, dtype):
            x = x.to(getattr(torch, dtype))
        return x.resolve_conj().resolve_neg() if x.is_conj() or x.is_neg() else x

    def is_writable(self, x: Array) -> bool:
        return not (x.is_conj() or x.is_neg())

    def mark_written(self, x: Array) -> None:
        # So that a backward pass that has saved the old values fails, and does not use the new.
        if not x.is_inference():
            torch.autograd.graph.increment_version(x)

    def empty(self, like: Array, shape: Shape, dtype: str) -> Array:
        return torch.empty(shape, dtype=getattr(torch, dtype), device=like.device)

    def conjugate(self, x: Array, out: Array) -> Array:
        return out.conj_physical_() if out is x else out.copy_(x.conj())

    def view(self, x: Array) -> View:
        return View(to_dlpack(x))

    def device(self, x: Array) -> str:
        if not x.is_cuda:
            return super().device(x)
        return f"{'hip' if torch.version.hip else 'cuda'}:{x.get_device()}"

    def stream(self, x: Array) -> int:
        return torch.cuda.current_stream(x.get_device()).cuda_stream if x.is_cuda else 0

    def is_capturing(self, x: Array) -> bool:
        return torch.cuda.is_current_stream_capturing()

    def is_differentiated(self, x: Array) -> bool:
        backward = x.requires_grad and torch.is_grad_enabled()
        return backward or forward_ad.unpack_dual(x).tangent is not None

    def call(self, run: Runner, transform: Transform, x: Array) -> Array:
        if self.is_differentiated(x):
            return _Differentiated.apply(run, transform, x)
        return run(transform, x)


class _Differentiated(torch.autograd.Function):
    @staticmethod
    def forward(runner: Runner, transform: Transform, x: Array) -> Array:
        return runner(transform, x)

    @staticmethod
    def setup_context(context: Any, inputs: tuple[Any, ...], output: Array) -> None:
        context.transform = inputs[1]

    @staticmethod
    def jvp(context: Any, *tangents: Array) -> Array:
        return run(context.transform, tangents[2])

    @staticmethod
    def backward(context: Any, *gradients: Array) -> tuple[None, None, Array]:
        return None, None, _adjoint(context.transform, gradients[0])


def _adjoint(transform: Transform, y: Array) -> Array:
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
