#!/usr/bin/env python3
"""Times bigeig's features and interfaces, each beside its best peer, worst ratio first.

Writes a Markdown table. A time is the least of a few runs, each of which waits for the
GPU, and every result of bigeig's is checked. Without a GPU the peers are PyTorch's.
"""

import argparse
import ctypes
import sys
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import scipy.sparse
import torch

import bigeig
from interfaces import library_solvers, time_command, time_scalapack, time_testers

ON_GPU = torch.cuda.is_available()
DEVICE = "cuda" if ON_GPU else "cpu"  # a default device would slow PyTorch's calls
SINGLE, DOUBLE, COMPLEX = torch.float32, torch.float64, torch.complex128
TYPE_NAMES = {SINGLE: "single", DOUBLE: "double", COMPLEX: "complex double"}


class Row(NamedTuple):
    feature: str
    dtype: Any
    peer: str
    ours: float
    theirs: float


def timed(work: Callable[[], Any], prepare: Callable[[], Any] = int) -> Any:
    """The seconds and the result."""
    times: list[float] = []
    wait = torch.cuda.synchronize if ON_GPU else int
    while len(times) < 2 or (sum(times[1:]) < 0.05 and len(times) < 30):
        result = None
        prepare()
        wait()
        start = time.perf_counter()
        result = work()
        wait()
        times.append(time.perf_counter() - start)
    return min(times), result


def require(error: Any, bound: float) -> None:
    if not error <= bound:
        raise AssertionError(f"a wrong answer, with an error of {error:.1e}")


def hermitian(dtype: Any, *shape: int) -> Any:
    x = torch.randn(*shape, shape[-1], dtype=dtype, device=DEVICE)
    return (x + x.mH).contiguous()


def check_pairs(a: Any, w: Any, v: Any) -> None:
    """A V x = V diag(w) x and V^H V x = x, for a random x, to 30 n eps."""
    a, w, v = (torch.as_tensor(x, device=DEVICE) for x in (a, w, v))
    x = torch.randn_like(v[..., :1])
    residual = (a @ (v @ x) - v @ (w[..., None] * x)).abs().max() / w.abs().max()
    error = torch.maximum(residual, (v.mH @ (v @ x) - x).abs().max()) / x.abs().max()
    require(error, 30 * a.shape[-1] * torch.finfo(a.dtype).eps)


def cusolver_batched(a: Any) -> float:
    """The seconds of the call alone: its workspace and its copy of a are ready."""
    library, handle = ctypes.CDLL("libcusolver.so.12"), ctypes.c_void_p()
    count, n = map(ctypes.c_int64, a.shape[:2])
    z, w, kind = a.clone(), torch.empty_like(a[:, 0]), int(a.dtype == DOUBLE)
    info = torch.zeros(len(a), dtype=torch.int32, device=DEVICE)
    sizes = ctypes.c_size_t(), ctypes.c_size_t()

    def at(x: Any) -> ctypes.c_void_p:
        return ctypes.c_void_p(x.data_ptr())

    require(library.cusolverDnCreate(ctypes.byref(handle)), 0)
    problem = handle, None, 1, 0, n, kind, at(z), n, kind, at(w), kind
    query = library.cusolverDnXsyevBatched_bufferSize
    require(query(*problem, *map(ctypes.byref, sizes), count), 0)
    on_card = torch.empty(sizes[0].value, dtype=torch.uint8, device=DEVICE)
    work = at(on_card), sizes[0], ctypes.create_string_buffer(sizes[1].value), sizes[1]
    solve = partial(library.cusolverDnXsyevBatched, *problem, *work, at(info), count)
    seconds, status = timed(solve, lambda: z.copy_(a))
    require(status or library.cusolverDnDestroy(handle), 0)
    return float(seconds)


def solve_row(name: str, a: Any, peer: str, theirs: float, **options: Any) -> Row:
    seconds, (w, v) = timed(lambda: bigeig.eigh(a, **options))
    check_pairs(a, w, v)
    return Row(name, torch.as_tensor(a).dtype, peer, seconds, theirs)


def small_solves(dtype: Any, shrink: int) -> Iterator[Row]:
    for n in 5, 30:
        a = hermitian(dtype, n)
        theirs = timed(partial(torch.linalg.eigh, a))[0]
        yield solve_row(f"One matrix of order {n}", a, "PyTorch", theirs)
    for count, n in (3000, 12), (300, 100), (200, 400), (40, 1000), (6, 2000):
        a = hermitian(dtype, max(count // shrink, 2), max(n // shrink, 2))
        name = f"{len(a)} matrices of order {a.shape[-1]}"
        if ON_GPU:
            yield solve_row(name, a, "`XsyevBatched`", cusolver_batched(a))
        else:
            yield solve_row(name, a, "PyTorch", timed(partial(torch.linalg.eigh, a))[0])


def generalized_stack(count: int, n: int) -> Row:
    a, b = hermitian(DOUBLE, count, n), hermitian(DOUBLE, n)
    b += 4 * n * torch.eye(n, dtype=DOUBLE, device=DEVICE)
    inverse = partial(torch.linalg.solve_triangular, upper=False)

    def by_pytorch() -> Any:
        factor = torch.linalg.cholesky(b)
        w, v = torch.linalg.eigh(inverse(factor, inverse(factor, a).mH))
        return w, inverse(factor.mH, v, upper=True)

    seconds, (w, v) = timed(partial(bigeig.eigh, a, b))
    factor = torch.linalg.cholesky(b)
    check_pairs(inverse(factor, inverse(factor, a).mH), w, factor.mH @ v)
    name = f"{count} generalized problems of order {n}, with one B"
    return Row(name, DOUBLE, "PyTorch", seconds, timed(by_pytorch)[0])


def products(dtype: Any, n: int, counts: list[int]) -> Iterator[Row]:
    a = hermitian(dtype, n)
    for shape, lower in ("Hermitian", True), ("General", None):
        resident = bigeig.Matrix(a, lower=lower)
        for count in counts:
            x = torch.randn(n, count, dtype=dtype, device=DEVICE).squeeze(1)
            theirs, right = timed(partial(torch.matmul, a, x))
            seconds, y = timed(partial(resident.__matmul__, x))
            bound = 30 * n**0.5 * torch.finfo(dtype).eps
            require((y - right).abs().max() / right.abs().max(), bound)
            name = (
                f"{shape} matrix of order {n} times {count} vector{'s' * (count > 1)}"
            )
            yield Row(name, dtype, "cuBLAS", seconds, theirs)


def host_arrays(shrink: int) -> Iterator[Row]:
    a = hermitian(DOUBLE, 100_000 // shrink, 3).numpy(force=True)
    theirs = timed(partial(np.linalg.eigh, a))[0]
    name = f"{len(a)} matrices of order 3, on the CPU"
    yield solve_row(name, a, "NumPy", theirs, context=bigeig.Context("cpu"))

    a = hermitian(DOUBLE, 15_000 // shrink).numpy(force=True)
    source, v = bigeig.Source(len(a), lambda i, j: a[i, j]), np.empty_like(a, order="F")

    def keep(first: int, values: Any, vectors: Any) -> None:
        v[:, first : first + len(values)] = vectors

    theirs = timed(lambda: bigeig.eigh(a, lower=True))[0]
    seconds, w = timed(lambda: bigeig.eigh(source, sink=keep))
    check_pairs(a, w, v)
    name = f"A `Source` of order {len(a)}, and a sink that keeps every vector"
    yield Row(name, DOUBLE, "bigeig on an array", seconds, theirs)


def from_sparse_to_states(n: int) -> Iterator[Row]:
    a = scipy.sparse.random_array((n, n), density=8 / n, rng=0)
    a = (a + a.T + scipy.sparse.diags_array(np.arange(n) / n)).tocsr()
    dense = a.toarray()
    theirs = timed(partial(bigeig.eigh, dense))[0]
    seconds, (w, v) = timed(partial(bigeig.eigh, a, resident=True))
    plain = torch.as_tensor(v[:, :], device=DEVICE)
    check_pairs(dense, w, plain)
    name = f"A sparse matrix of order {n}, to resident eigenvectors"
    yield Row(name, DOUBLE, "bigeig on an array", seconds, theirs)

    psi, phases = torch.randn(2, n, dtype=COMPLEX, device=DEVICE)

    def times(m: Any, x: Any) -> Any:
        return torch.view_as_complex(m @ torch.view_as_real(x))

    theirs, right = timed(lambda: times(plain, phases * times(plain.T, psi)))
    seconds, y = timed(lambda: v @ (phases * (v.H @ psi)))
    require((y - right).abs().max(), 30 * n * torch.finfo(DOUBLE).eps)
    yield Row(
        "With those, one step of a complex state", DOUBLE, "cuBLAS", seconds, theirs
    )


def library_rows(build: Path, n: int) -> Iterator[Row]:
    """From host array to host array."""
    a = hermitian(DOUBLE, n).numpy(force=True)
    z = np.empty_like(a, order="F")

    def by_pytorch() -> Any:
        return [x.cpu() for x in torch.linalg.eigh(torch.as_tensor(a, device=DEVICE))]

    theirs = timed(by_pytorch)[0]
    for name, solve in library_solvers(build).items():
        seconds, (w, v) = timed(partial(solve, z), partial(np.copyto, z, a.T))
        check_pairs(a, w, v)
        yield Row(
            f"{name}, order {n}", DOUBLE, "PyTorch with its copies", seconds, theirs
        )


def program_rows(build: Path, shrink: int) -> Iterator[Row]:
    a = hermitian(DOUBLE, 5000 // shrink).numpy(force=True)
    seconds, theirs, w, v = time_command(build, a, DEVICE)
    check_pairs(a, w, v)
    name = f"`bigeig eig`, from file to file, order {len(a)}"
    yield Row(name, DOUBLE, "A script with PyTorch", seconds, theirs)
    for n, seconds, theirs in time_testers(build, [3000 // shrink, 30_000 // shrink]):
        name = f"A block-cyclic matrix of order {n}, on four ranks"
        yield Row(name, DOUBLE, "bigeig on an array", seconds, theirs)
    for seconds, theirs in time_scalapack(build, 3000 // shrink):
        name = f"The ScaLAPACK drop-in on four ranks, order {3000 // shrink}"
        yield Row(name, DOUBLE, "ScaLAPACK", seconds, theirs)


def all_rows(build: Path, shrink: int) -> Iterator[Row]:
    for dtype in SINGLE, DOUBLE:
        yield from small_solves(dtype, shrink)
        yield from products(dtype, 2500 // shrink, [1, 100])
        yield from products(dtype, 25_001 // shrink, [1, 100, 1000])
    yield from products(COMPLEX, 12_001 // shrink, [1, 100])
    for count, n in (200, 40), (12, 1500):
        yield generalized_stack(max(count // shrink, 2), max(n // shrink, 2))
    yield from host_arrays(shrink)
    yield from from_sparse_to_states(15_000 // shrink)
    for n in 300, 6000:
        yield from library_rows(build, n // shrink)
    torch.cuda.empty_cache()
    yield from program_rows(build, shrink)


def line(row: Row) -> str:
    times = (f"{float(f'{1000 * t:.3g}'):g}" for t in (row.ours, row.theirs))
    cells = row.feature, TYPE_NAMES[row.dtype], row.peer, *times
    return f"| {' | '.join(cells)} | {row.ours / row.theirs:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--shrink", type=int, default=1, help="divides the sizes")
    arguments = parser.parse_args()
    torch.manual_seed(0)
    rows = []
    for row in all_rows(arguments.build.resolve(), arguments.shrink):
        print(line(row), file=sys.stderr, flush=True)  # to show progress
        rows.append(row)
    print("| Feature | Precision | Peer | bigeig, ms | Peer, ms | Ratio |")
    print("|---|---|---|---|---|---|")
    for row in sorted(rows, key=lambda row: row.theirs / row.ours):
        print(line(row))


if __name__ == "__main__":
    main()
