"""The explicit plan."""

import dataclasses
import os
from typing import Any, SupportsIndex

from ._arrays import Array, Library, dtype_name, library_of
from ._core import View
from ._run import Job, compile_plan, dtypes, is_complex, prepare, truncate
from ._transform import (
    KINDS_BY_TYPE,
    REAL_TO_REAL,
    Integers,
    Name,
    Norm,
    Shape,
    Transform,
    read_arguments,
)

Map = str | os.PathLike[str] | None


@dataclasses.dataclass(frozen=True, eq=False)
class Function:
    """A load or store function, which is compiled into a plan's first or last pass.

    `source` is its text, as solfft.h describes it. `dtype` is the type of what it makes: a load
    function's result, or the elements of a store function's output. `user` is a contiguous array,
    whose address is its last argument. The plan holds that array, not a copy.
    """

    source: str
    dtype: Any = None
    user: Array | None = None

    def __post_init__(self) -> None:
        if not isinstance(self.source, str):
            raise TypeError(f"source is a {type(self.source)}, but it must be a str")
        if "\0" in self.source:
            raise ValueError("source has a null character: was it read in the wrong encoding?")


def _check_function(function: Function | None, name: str) -> None:
    if function is not None and not isinstance(function, Function):
        raise TypeError(f"{name} is a {type(function)}, but it must be a solfft.Function")


def type_as_read(library: Library, x: Array, load: Function | None) -> str:
    """The type that the transform sees in `x`."""
    _check_function(load, "load")
    return library.dtype(x) if load is None or load.dtype is None else dtype_name(load.dtype)


class Plan:
    """One transform, compiled now for arrays like `x` and `out`, and held outside the cache.

    `name` is "fft", "rfft", "hfft", "dct", "dst" or one of their inverses. `s`, `axes`, `norm`,
    `type` and `orthogonalize` are those of its n form. Neither array is written. `out=x` plans a
    transform in place. `map` is a solution map's file, a built-in map's name or "none". `load` reads
    the input and `store` writes the output.
    """

    def __init__(
        self,
        name: Name,
        x: Array,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        *,
        type: SupportsIndex | None = None,
        orthogonalize: bool | None = None,
        out: Array | None = None,
        map: Map = None,
        load: Function | None = None,
        store: Function | None = None,
    ) -> None:
        if name not in KINDS_BY_TYPE and not (type is None and orthogonalize is None):
            raise ValueError(f"type and orthogonalize are for a DCT or DST, but this is {name!r}")
        x = library_of(x).array(x)
        type = 2 if type is None else type
        transform = read_arguments(name, x.shape, s, axes, norm, type, orthogonalize)
        self._compile(transform, x, out, map, load, store)

    def __call__(self, x: Array, *, out: Array | None = None) -> Array:
        """Transforms `x` into `out`, or into a new array. It never compiles."""
        library = library_of(x)
        x = library.array(x)
        if x.shape != self._shape:
            raise ValueError(f"shape is {tuple(x.shape)}, but the plan was made for {self._shape}")

        def run(transform: Transform, prepared: Array) -> Array:
            job = self._job(library, prepared, self._output(library, prepared, out))
            for field, given, planned in zip(job.problem._fields, job.problem, self._problem):
                if given != planned:
                    raise ValueError(f"{field} is {given}, but the plan was made for {planned}")
            return job.run(self._plan, *self._users)

        with library.on_device(x):
            result = library.call(run, self._transform, self._prepare(library, x, out))
        if out is not None:
            library.mark_written(out)
        if self._store and self._store.user is not None:
            library_of(self._store.user).mark_written(self._store.user)
        return result

    @property
    def lengths(self) -> Shape:
        """What is transformed along each of the axes, zeros included."""
        return tuple(self._plan.lengths)

    @property
    def work_bytes(self) -> int:
        """The scratch memory that each call borrows from the array's library."""
        return self._plan.work_bytes

    def explain(self) -> str:
        """For people: where the plan came from, its tree and its kernels."""
        return self._plan.explain()

    def _compile(
        self,
        transform: Transform,
        x: Array,
        out: Array | None,
        map: Map,
        load: Function | None,
        store: Function | None,
    ) -> None:
        library = library_of(x)
        _check_function(store, "store")
        self._transform, self._shape = transform, tuple(x.shape)
        self._load, self._store = load, store
        types = dtypes(transform.kind, type_as_read(library, x, load))
        with library.on_device(x):
            self._users = [self._user(library, x, function) for function in (load, store)]
            prepared = self._prepare(library, x, out)
            output = self._output(library, prepared, out)
            self._problem = self._job(library, prepared, output).problem
        if load or store:
            self._check_fusable(types, (library.dtype(prepared), library.dtype(output)))
        self._plan = compile_plan(
            self._problem._replace(dtype=types[0]),
            None if map is None else os.fspath(map),
            (load.source if load else None, prepared.itemsize),
            (store.source if store else None, output.itemsize),
        )

    def _check_fusable(self, computed: tuple[str, str], stored: tuple[str, str]) -> None:
        if self._transform.conjugate:
            raise ValueError(
                "hfft and ihfft take no load or store function: plan irfft or rfft, and conjugate "
                "in the function"
            )
        if self._transform.kind in REAL_TO_REAL and is_complex(computed[0]):
            raise TypeError(f"the input is {computed[0]}, but with a function a DCT or DST is real")
        if self._problem.in_place and stored != computed:
            raise ValueError(
                f"the input and the output are {stored}, but in place they must be {computed}"
            )

    def _user(self, library: Library, x: Array, function: Function | None) -> View | None:
        if function is None or function.user is None:
            return None
        user = library.beside(x, function.user, "user")
        if not isinstance(function.user, library.array_type):  # its changes would not be seen
            raise TypeError(f"user is a {type(function.user)}, but it must be an array")
        if not (library.is_plain(user) and library.is_contiguous(user)):
            raise ValueError("user must be C-contiguous, aligned and in the machine's byte order")
        return library.view(user)

    def _prepare(self, library: Library, x: Array, out: Array | None) -> Array:
        self._check_no_gradient(x, out)
        if not self._load:
            return prepare(library, self._transform, x)
        # A copy would lack what the function may read beside an element.
        if not library.is_plain(x):
            raise ValueError(
                "a load function reads x where it lies, so it must be aligned and in the machine's "
                "byte order, with no negative stride and no lazy conjugation"
            )
        return truncate(self._transform, x)

    def _check_no_gradient(self, x: Array, out: Array | None) -> None:
        if out is not None and any_differentiated(x, out):
            raise ValueError("a transform into out cannot be differentiated: leave out unset")
        if not (self._load or self._store):
            return
        if any_differentiated(x, *(f.user for f in (self._load, self._store) if f)):
            raise ValueError(
                "a load or store function cannot be differentiated: detach the tensors"
            )

    def _output(self, library: Library, x: Array, out: Array | None) -> Array:
        shape = self._transform.output_shape(x.shape)
        if self._store and self._store.dtype is not None:
            dtype = dtype_name(self._store.dtype)
        else:
            dtype = dtypes(self._transform.kind, type_as_read(library, x, self._load))[1]
        if out is None:
            return library.empty(x, shape, dtype)
        if not isinstance(out, library.array_type):
            raise TypeError(f"out is a {type(out)}, but it must be a {library.array_type}")
        given = (tuple(out.shape), library.dtype(out), library.device(library.array(out)))
        needed = (shape, dtype, library.device(x))
        if given != needed:
            raise ValueError(f"out has the shape, type and device {given}, but needs {needed}")
        if not library.is_writable(out):
            raise ValueError("out must be writable and aligned, with no negative stride")
        return out

    def _job(self, library: Library, x: Array, out: Array) -> Job:
        is_padded = x.shape != self._transform.input_shape(x.shape)
        if is_padded and not self._load and _overlap_unevenly(library, x, out):
            x = library.copy(x)
        return Job(library, self._transform, x, out)

    def _run_as(self, transform: Transform, x: Array) -> Array:
        if transform != self._transform:
            raise ValueError(f"the call is {transform}, but the plan is {self._transform}")
        return self(x)


def _overlap_unevenly(library: Library, x: Array, out: Array) -> bool:
    """Whether they may share memory, other than with each element of `x` in its place in `out`."""

    def extent(array: Array) -> tuple[int, int, Shape]:
        view = library.view(array)
        last = sum((n - 1) * stride for n, stride in zip(array.shape, view.strides))
        return view.address, view.address + (last + 1) * array.itemsize, view.strides

    (start, end, strides), (out_start, out_end, out_strides) = extent(x), extent(out)
    in_place = (start, strides, x.dtype) == (out_start, out_strides, out.dtype)
    return start < out_end and out_start < end and not in_place


def any_differentiated(*arrays: Array) -> bool:
    return any(library_of(x).is_differentiated(x) for x in arrays)
