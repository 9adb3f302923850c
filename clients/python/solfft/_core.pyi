from collections.abc import Sequence
from enum import IntEnum

version: str

class Kind(IntEnum):
    C2C_FORWARD = 0
    C2C_BACKWARD = 1
    R2C = 2
    C2R = 3
    DCT_I = 4
    DCT_II = 5
    DCT_III = 6
    DCT_IV = 7
    DST_I = 8
    DST_II = 9
    DST_III = 10
    DST_IV = 11
    COMPLEX_CONVOLUTION = 12
    REAL_CONVOLUTION = 13
    COMPLEX_CORRELATION = 14
    REAL_CORRELATION = 15

class Mode(IntEnum):
    CIRCULAR = 0
    FULL = 1
    SAME = 2
    VALID = 3

class FilterForm(IntEnum):
    SAMPLES = 0
    SPECTRUM = 1
    REAL_SPECTRUM = 2

def next_fast_length(kind: Kind, length: int, /) -> int: ...

class View:
    def __init__(self, array: object) -> None: ...
    @property
    def strides(self) -> tuple[int, ...]: ...
    @property
    def address(self) -> int: ...

class Description:
    def __init__(
        self,
        axes: Sequence[Sequence[int]],
        loops: Sequence[Sequence[int]],
        scale: float,
        device: str,
        map: str | None,
    ) -> None: ...
    def set_input_counts(self, counts: Sequence[int], /) -> None: ...
    def set_orthogonal(self) -> None: ...
    def set_filter(
        self, mode: Mode, form: FilterForm, taps: Sequence[int], distances: Sequence[int], /
    ) -> None: ...
    def set_functions(
        self, load: str | None, loaded_bytes: int, store: str | None, stored_bytes: int
    ) -> None: ...

class Plan:
    def __init__(
        self, kind: Kind, is_double: bool, in_place: bool, description: Description
    ) -> None: ...
    @property
    def lengths(self) -> list[int]: ...
    @property
    def work_bytes(self) -> int: ...
    def explain(self) -> str: ...
    def execute(
        self,
        input: View,
        output: View,
        work: View | None,
        stream: int,
        filter: View | None,
        load_user: View | None,
        store_user: View | None,
    ) -> None: ...
