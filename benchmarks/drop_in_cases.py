"""One side of drop_in.py. A line of input names a function and its arguments."""

import ctypes
import json
import sys
import time
from collections.abc import Callable
from functools import cache, lru_cache
from importlib import import_module
from typing import Any

import cupy
import torch

DEVICE = "cuda"
TYPES = {
    "s": torch.float32,
    "d": torch.float64,
    "c": torch.complex64,
    "z": torch.complex128,
}
CUDA_TYPES = {"s": (0, 0), "d": (1, 1), "c": (4, 0), "z": (5, 1)}  # of A and of w
PREFIXES = {"s": "Ssy", "d": "Dsy", "c": "Che", "z": "Zhe"}
RANGE_OF_INDICES = 1002
COLUMNS = 8192  # in one product, since cuBLAS can go wrong past 2^31 entries


def least_time(work: Callable[[], Any], prepare: Callable[[], Any] = int) -> Any:
    """Of the runs that fill 5 ms, and the last one's result."""
    runs: list[float] = []
    while sum(runs) < 0.005:
        prepare()
        torch.cuda.synchronize()
        start = time.perf_counter()
        result = work()
        torch.cuda.synchronize()
        runs.append(time.perf_counter() - start)
    return min(runs), result


def times(m: Any, x: Any) -> Any:
    pairs = zip(m.split(COLUMNS, -1), x.split(COLUMNS, -2), strict=True)
    return sum(columns @ rows for columns, rows in pairs)


def adjoint_times(m: Any, x: Any) -> Any:
    return torch.cat([columns.mH @ x for columns in m.split(COLUMNS, -1)], -2)


class Problem:
    """A random stack, and its eigenvalues once they have been checked."""

    def __init__(self, precision: str, n: int, count: int) -> None:
        torch.manual_seed(n)
        x = torch.randn(count, n, n, dtype=TYPES[precision], device=DEVICE)
        self.a, self.w = (x + x.mH).div_(4 * n**0.5), None

    def b(self) -> Any:
        b = self.a.flip(-1, -2)
        b.diagonal(0, -1, -2).add_(2)
        return b

    def require(self, error: Any) -> None:
        units = float(error) / self.a.shape[-1] / torch.finfo(self.a.dtype).eps
        if not units <= 30:
            sys.exit(f"a wrong answer, with an error of {units:.3g} n eps")

    def check(self, w: Any, v: Any = None, b: Any = None) -> None:
        """Without v, the same values must have been checked with their vectors."""
        if v is None:
            self.require((w - self.w).abs().max())
            return
        x = torch.randn_like(v[..., :1, :].mT)
        y, scaled = times(v, x), times(v, w[..., None] * x)
        by, scaled = (y, scaled) if b is None else (b @ y, b @ scaled)
        self.require((adjoint_times(self.a.mH, y) - scaled).norm() / x.norm())
        self.require((adjoint_times(v, by) - x).norm() / x.norm())
        if b is None and w.shape[-1] == self.a.shape[-1]:
            self.w = w.clone()


problem = lru_cache(1)(Problem)


def release() -> None:
    problem.cache_clear()
    torch.cuda.empty_cache()
    cupy.get_default_memory_pool().free_all_blocks()


def package(
    name: str, function: str, precision: str, n: int, native: bool = False
) -> Any:
    """The seconds of the package's function, or of bigeig's on the package's array."""
    p = problem(precision, n, 1)
    a = p.a[0] if name == "torch" else cupy.from_dlpack(p.a[0])
    module = import_module("bigeig" if native else f"{name}.linalg")
    seconds, result = least_time(lambda: getattr(module, function)(a))
    parts = result if function == "eigh" else [result]
    p.check(*(x if name == "torch" else torch.from_dlpack(x) for x in parts))
    return seconds


def changing_orders(first: int) -> Any:
    """The seconds of four calls, each of which needs another amount of memory."""
    problems = [Problem("d", n, 1) for n in range(first, first + 4)]
    seconds, results = least_time(lambda: [torch.linalg.eigh(p.a[0]) for p in problems])
    for p, result in zip(problems, results, strict=True):
        p.check(*result)
    return seconds


def first_call() -> Any:
    """The seconds of one that follows a call of cuSOLVER."""
    package("torch", "eigh", "d", 50)
    return package("torch", "eigh", "d", 600)


def huge(n: int) -> str:
    problem("d", n, 1)
    torch.cuda.empty_cache()
    torch.cuda.reset_peak_memory_stats()
    try:
        seconds = package("torch", "eigh", "d", n)
        peak = torch.cuda.max_memory_allocated() / 2**30
        outcome = f"right in {seconds:.1f} s, with {peak:.1f} GiB of PyTorch's memory"
    except RuntimeError as error:
        outcome = str(error)[:200]
    release()
    return outcome


# ---- The routines that PyTorch and CuPy do not call, as a C program calls them ----


def succeed(status: int) -> None:
    if status:
        sys.exit(f"cuSOLVER's status is {status}")


@cache
def library(drop_in: bool) -> Any:
    return ctypes.CDLL(None if drop_in else "libcusolver.so.12")


@cache
def handle() -> ctypes.c_void_p:
    made = ctypes.c_void_p()
    succeed(library(False).cusolverDnCreate(ctypes.byref(made)))
    return made


def at(x: Any) -> ctypes.c_void_p:
    return ctypes.c_void_p(0 if x is None else x.data_ptr())


class Routine:
    """A job is a routine's name, and then "values" or the lowest "tenth" if wanted."""

    def __init__(
        self, drop_in: bool, job: str, precision: str, n: int, count: int
    ) -> None:
        name = job.split()[0]
        self.job, self.precision, self.n = job, precision, n
        self.generic, self.found = name[0] == "X", ctypes.c_int(n)
        name = "cusolverDn" + (name if self.generic else PREFIXES[precision] + name[2:])
        self.solver = getattr(library(drop_in), name)
        self.query = getattr(library(drop_in), name + "_bufferSize")
        self.tail = [ctypes.c_int64(count)] * ("Batched" in job)

    def head(self, a: Any = None, b: Any = None, w: Any = None) -> list[Any]:
        n, jobz = self.n, int("values" not in self.job)
        if self.generic:
            (kind, real_kind), wide = CUDA_TYPES[self.precision], ctypes.c_int64(n)
            return [
                handle(),
                None,
                jobz,
                0,
                wide,
                kind,
                at(a),
                wide,
                real_kind,
                at(w),
                kind,
            ]
        bound = (ctypes.c_float if self.precision in "sc" else ctypes.c_double)(0)
        pencil, subset = "gv" in self.job, "tenth" in self.job
        options = [1] * pencil + [jobz] + [RANGE_OF_INDICES] * subset
        arrays = [0, n, at(a), n] + [at(b), n] * pencil
        bounds = [bound, bound, 1, n // 10, ctypes.byref(self.found)] * subset
        return [handle(), *options, *arrays, *bounds, at(w)]

    def sizes(self) -> tuple[int, int]:
        """In bytes, on the device and on the host."""
        device, host, length = ctypes.c_size_t(), ctypes.c_size_t(), ctypes.c_int()
        answers = map(ctypes.byref, [device, host] if self.generic else [length])
        succeed(self.query(*self.head(), *answers, *self.tail))
        return device.value + length.value * TYPES[self.precision].itemsize, host.value

    def solve(self, head: list[Any], info: Any, given: int) -> None:
        on_device, on_host = self.sizes()
        work = torch.empty(given or on_device, dtype=torch.uint8, device=DEVICE)
        host = (ctypes.c_char * on_host)()
        lengths: list[Any] = [len(work) // TYPES[self.precision].itemsize]
        if self.generic:
            lengths = [ctypes.c_size_t(len(work)), host, ctypes.c_size_t(on_host)]
        succeed(self.solver(*head, at(work), *lengths, at(info), *self.tail))
        torch.cuda.synchronize()


def routine(
    drop_in: bool, job: str, precision: str, n: int, count: int, given: int = 0
) -> Any:
    """The seconds of the query and the solve. `given` bytes replace the answer."""
    p, call = problem(precision, n, count), Routine(drop_in, job, precision, n, count)
    b = p.b() if "gv" in job else None
    z, factor = (
        torch.empty(p.a.shape, dtype=p.a.dtype, device=DEVICE).mT for _ in "ab"
    )
    w = torch.empty(count, n, dtype=p.a.real.dtype, device=DEVICE)
    info = torch.ones(count, dtype=torch.int32, device=DEVICE)
    head = call.head(z, factor, w)
    seconds, _ = least_time(
        lambda: call.solve(head, info, given),
        lambda: (z.copy_(p.a), b is None or factor.copy_(b)),
    )
    found = n // 10 if "tenth" in job else n
    if info.any() or call.found.value != found:
        sys.exit(f"info is {info.tolist()}, and {call.found.value} were found")
    p.check(w[:, :found], None if "values" in job else z[..., :found], b)
    return seconds


def both_routines(job: str, precision: str, n: int, count: int = 1) -> list[float]:
    turns = [
        [routine(drop_in, job, precision, n, count) for drop_in in (True, False)]
        for _ in range(1 if count * n > 30000 else 2)
    ]
    return [min(side) for side in zip(*turns, strict=True)]


def workspaces(job: str, precision: str, n: int) -> str:
    sizes = (Routine(side, job, precision, n, 1).sizes() for side in (True, False))
    return " / ".join(
        f"{device / 2**20:.1f} + {host / 2**20:.1f}" for device, host in sizes
    )


if __name__ == "__main__":
    for line in sys.stdin:
        function, *arguments = json.loads(line)
        print(json.dumps(globals()[function](*arguments)), flush=True)
