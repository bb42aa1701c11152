from collections.abc import Callable
from typing import Any

version: str
cuda_major: int  # 0 without CUDA

def strides(x: Any, /) -> list[int]: ...
def is_evenly_stacked(x: Any, /) -> bool: ...
def measure_asymmetry(x: Any, upper: bool, found: Any, /) -> None: ...
def copy(to: Any, x: Any, /) -> None: ...
def visible_gpus() -> int: ...
def check_settings(settings: dict[str, str], /) -> None: ...
def plan_on(
    gpus: int, size: str, settings: dict[str, str], job: Job, /
) -> dict[str, Any]: ...

class Job:
    def __init__(
        self,
        n: int,
        columns: int,
        precision: str,
        jobz: str,
        itype: int,
        resident: bool,
        /,
    ) -> None: ...

class Context:
    def __init__(
        self, settings: dict[str, str], release_pools: Callable[[list[int]], None], /
    ) -> None: ...
    def gpus(self) -> list[int]: ...
    def check_reach(self, x: Any, /) -> None: ...
    def plan(self, job: Job, /) -> dict[str, Any]: ...
    def holds(self, job: Job, with_host_memory: bool, /) -> bool: ...
    def solve(
        self,
        job: Job,
        a: Any,
        b: Any,
        fact: int,
        w: Any,
        z: Any,
        is_transposed: bool,
        uplo: str,
        range: str,
        vl: float,
        vu: float,
        il: int,
        iu: int,
        stream: int,
        progress: Callable[[str, float], object] | None,
    ) -> tuple[int, int]: ...

class Matrix:
    def __init__(
        self, on: Context, precision: str, shape: str, m: int, n: int, /
    ) -> None: ...
    def fill(self, source: Any, stream: int, /) -> None: ...
    def move_block(self, setting: bool, row: int, col: int, x: Any, /) -> None: ...
    def multiply(
        self,
        precision: str,
        trans: str,
        count: int,
        alpha: complex,
        x: int,
        ldx: int,
        x_by_rows: bool,
        y: int,
        ldy: int,
        /,
    ) -> None: ...
