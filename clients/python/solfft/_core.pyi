from collections.abc import Sequence
from enum import IntEnum

version: str

class Kind(IntEnum):
    C2C_FORWARD = 0
    C2C_BACKWARD = 1
    R2C = 2
    C2R = 3

def next_fast_length(kind: Kind, length: int, /) -> int: ...

class View:
    def __init__(self, array: object) -> None: ...
    @property
    def strides(self) -> tuple[int, ...]: ...
    @property
    def address(self) -> int: ...

class Plan:
    def __init__(
        self,
        kind: Kind,
        is_double: bool,
        in_place: bool,
        axes: Sequence[Sequence[int]],
        loops: Sequence[Sequence[int]],
        scale: float,
        device: str,
        map: str | None,
    ) -> None: ...
    @property
    def work_bytes(self) -> int: ...
    def explain(self) -> str: ...
    def execute(self, input: View, output: View, work: View | None, stream: int) -> None: ...
