"""What differs between NumPy, CuPy and PyTorch. Neither of the last two is imported unasked."""

import functools
import os
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from ._core import View
from ._transform import Shape, Transform

Array = Any
Runner = Callable[..., Array]  # takes a transform, its input and any filter

# The two devices that can read the host's memory.
HOST = "emulator" if "emulator" in os.environ.get("SOLFFT_DEVICE", "").lower() else "cpu"


class Library:
    """NumPy, and the interface of the others. Types are passed by name, as in "complex64"."""

    xp: Any = np
    array_type: Any = np.ndarray

    def array(self, x: Any) -> Array:
        return np.asarray(x)

    def dtype(self, x: Array) -> str:
        return _name_of(x.dtype)

    def convert(self, x: Array, dtype: str) -> Array:
        """The same values in memory that a kernel can read: `x` itself, if it can."""
        x = x.astype(dtype, copy=False)
        return x if self.is_plain(x) else x.copy()

    def is_plain(self, x: Array) -> bool:
        """Whether an address and strides, none negative, tell all there is to know."""
        return (
            x.dtype.isnative
            and getattr(x.flags, "aligned", True)
            and all(step >= 0 and step % x.itemsize == 0 for step in x.strides)
        )

    def is_writable(self, x: Array) -> bool:
        return self.is_plain(x) and getattr(x.flags, "writeable", True)

    def is_contiguous(self, x: Array) -> bool:
        return bool(x.flags.c_contiguous)

    def mark_written(self, x: Array) -> None:
        pass

    def empty(self, like: Array, shape: Shape, dtype: str) -> Array:
        return self.xp.empty(shape, dtype)

    def copy(self, x: Array) -> Array:
        """A C-contiguous one."""
        result = self.empty(x, x.shape, self.dtype(x))
        result[...] = x
        return result

    def conjugate(self, x: Array, out: Array) -> Array:
        return self.xp.conjugate(x, out=out)

    def view(self, x: Array) -> View:
        # Before 2.1, NumPy's DLPack cannot export a read-only array. The buffer protocol then does.
        return View(x)

    def device(self, x: Array) -> str:
        return HOST

    def on_device(self, x: Array) -> AbstractContextManager[Any]:
        """The scope in which the library can work on `x`."""
        return nullcontext()

    def stream(self, x: Array) -> int:
        return 0

    def is_capturing(self, x: Array) -> bool:
        return False

    def is_differentiated(self, x: Array) -> bool:
        return False

    def call(self, run: Runner, transform: Transform, *arrays: Array) -> Array:
        """run(transform, *arrays), recorded for differentiation where that is wanted."""
        return run(transform, *arrays)

    def beside(self, x: Array, other: Any, name: str) -> Array:
        """`other` as an array, which one kernel must be able to read together with `x`."""
        if type(library_of(other)) is not type(self):
            raise TypeError(f"{name} is a {type(other)}, but the input is a {self.array_type}")
        other = self.array(other)
        if self.device(other) != self.device(x):
            raise ValueError(
                f"{name} is on {self.device(other)}, but the input is on {self.device(x)}"
            )
        return other


class CuPy(Library):
    def __init__(self) -> None:
        self.xp = sys.modules["cupy"]
        self.array_type = self.xp.ndarray
        self._vendor = "hip" if self.xp.cuda.runtime.is_hip else "cuda"

    def array(self, x: Any) -> Array:
        return x

    def view(self, x: Array) -> View:
        return View(x.__dlpack__(stream=-1))  # no wait: we join the stream that CuPy is on

    def device(self, x: Array) -> str:
        return f"{self._vendor}:{x.device.id}"

    def on_device(self, x: Array) -> AbstractContextManager[Any]:
        return x.device

    def stream(self, x: Array) -> int:
        return int(self.xp.cuda.get_current_stream().ptr)

    def is_capturing(self, x: Array) -> bool:
        return bool(self.xp.cuda.get_current_stream().is_capturing())


@functools.cache
def _name_of(dtype: Any) -> str:
    return str(dtype.name)  # which NumPy takes microseconds to work out


def dtype_name(dtype: Any) -> str:
    """Of a type of any of the libraries, or of whatever numpy.dtype takes."""
    text = str(dtype)
    return text.removeprefix("torch.") if text.startswith("torch.") else _name_of(np.dtype(dtype))


def library_of(x: Any) -> Library:
    return _library_of(x.__class__)


@functools.cache
def _library_of(array_type: type) -> Library:
    if "torch" in sys.modules and issubclass(array_type, sys.modules["torch"].Tensor):
        from ._torch import PyTorch

        return PyTorch()
    if "cupy" in sys.modules and issubclass(array_type, sys.modules["cupy"].ndarray):
        return CuPy()
    return Library()
