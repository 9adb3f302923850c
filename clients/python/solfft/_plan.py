"""The explicit plan."""

import os

from ._arrays import Array, Library, library_of
from ._run import Job, compile_plan, dtypes, new_output, prepare
from ._transform import Integers, Name, Norm, Transform, read_arguments


class Plan:
    """One transform, compiled now for arrays like `x` and `out`, and held outside the cache.

    `name` is "fft", "ifft", "rfft", "irfft", "hfft" or "ihfft", and `s`, `axes` and `norm` are
    those of its n form. Neither array is written. `out=x` plans a transform in place. `map` is a
    solution map's file, a built-in map's name or "none".
    """

    def __init__(
        self,
        name: Name,
        x: Array,
        s: Integers = None,
        axes: Integers = None,
        norm: Norm = None,
        *,
        out: Array | None = None,
        map: str | os.PathLike[str] | None = None,
    ) -> None:
        library = library_of(x)
        x = library.array(x)
        self._transform = read_arguments(name, x.shape, s, axes, norm)
        self._shape = tuple(x.shape)
        if out is not None:
            self._check_out(library, x, out)
        with library.on_device(x):
            prepared = prepare(library, self._transform, x)
            self._problem = self._job(library, prepared, out).problem
        self._plan = compile_plan(self._problem, None if map is None else os.fspath(map))

    def __call__(self, x: Array, *, out: Array | None = None) -> Array:
        """Transforms `x` into `out`, or into a new array. It never compiles."""
        library = library_of(x)
        x = library.array(x)
        if x.shape != self._shape:
            raise ValueError(f"shape is {tuple(x.shape)}, but the plan was made for {self._shape}")
        if out is not None:
            self._check_out(library, x, out)

        def run(transform: Transform, prepared: Array) -> Array:
            job = self._job(library, prepared, out)
            for field, given, planned in zip(job.problem._fields, job.problem, self._problem):
                if given != planned:
                    raise ValueError(f"{field} is {given}, but the plan was made for {planned}")
            return job.run(self._plan)

        with library.on_device(x):
            result = library.call(run, self._transform, prepare(library, self._transform, x))
        if out is not None:
            library.mark_written(out)
        return result

    @property
    def work_bytes(self) -> int:
        """The scratch memory that each call borrows from the array's library."""
        return self._plan.work_bytes

    def explain(self) -> str:
        """For people: where the plan came from, its tree and its kernels."""
        return self._plan.explain()

    def _job(self, library: Library, x: Array, out: Array | None) -> Job:
        if out is None:
            out = new_output(library, self._transform, x)
        return Job(library, self._transform, x, out)

    def _check_out(self, library: Library, x: Array, out: Array) -> None:
        if not isinstance(out, library.array_type):
            raise TypeError(f"out is a {type(out)}, but it must be a {library.array_type}")
        given = (tuple(out.shape), library.dtype(out), library.device(library.array(out)))
        needed = (
            self._transform.output_shape(x.shape),
            dtypes(self._transform.kind, library.dtype(x))[1],
            library.device(x),
        )
        if given != needed:
            raise ValueError(f"out has the shape, type and device {given}, but needs {needed}")
        if not library.is_writable(out):
            raise ValueError("out must be writable and aligned, with no negative stride")
        if library.is_differentiated(x) or library.is_differentiated(out):
            raise ValueError("a transform into out cannot be differentiated: leave out unset")

    def _run_as(self, transform: Transform, x: Array) -> Array:
        if transform != self._transform:
            raise ValueError(f"the call is {transform}, but the plan is {self._transform}")
        return self(x)
