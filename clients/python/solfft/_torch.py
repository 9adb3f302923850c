"""PyTorch tensors."""

from typing import Any

import torch
from torch.autograd import forward_ad
from torch.utils.dlpack import to_dlpack

from ._arrays import Array, Library, Runner
from ._core import View
from ._derivatives import Convolved, Transformed
from ._transform import Shape, Transform


class PyTorch(Library):
    xp = torch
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
        return x if self.is_plain(x) else x.resolve_conj().resolve_neg()

    def is_plain(self, x: Array) -> bool:
        return not (x.is_conj() or x.is_neg())

    def is_writable(self, x: Array) -> bool:
        return self.is_plain(x)

    def is_contiguous(self, x: Array) -> bool:
        return bool(x.is_contiguous())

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

    def call(self, run: Runner, transform: Transform, *arrays: Array) -> Array:
        if any(map(self.is_differentiated, arrays)):
            return (Convolved if transform.taps else Transformed).apply(run, transform, *arrays)
        return run(transform, *arrays)
