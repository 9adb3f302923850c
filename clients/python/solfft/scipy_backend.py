"""For scipy.fft.set_backend and set_global_backend. What solfft lacks is left to the next back end."""

from collections.abc import Callable
from typing import Any

import solfft

from ._arrays import library_of
from ._run import UNSUPPORTED

__ua_domain__ = "numpy.scipy.fft"


def __ua_function__(
    method: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]
) -> Any:
    function = getattr(solfft, method.__name__, None)
    if function is None:
        return NotImplemented
    kwargs = dict(kwargs)
    x, *rest = args or [kwargs.pop("x")]
    library = library_of(x)
    x = library.array(x)
    if library.dtype(x) in UNSUPPORTED or not isinstance(kwargs.get("plan"), solfft.Plan | None):
        return NotImplemented
    return function(x, *rest, **kwargs)
