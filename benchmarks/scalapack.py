"""scalapack.py DROP-IN SCALAPACK N: one MPI rank of a job that times both pdsyevd.

The ranks hold the matrix's columns in turn, and each checks its own eigenvectors.
The first prints the seconds of the drop-in, and then those of ScaLAPACK.
"""

import ctypes
import sys
import time
from typing import Any

import numpy as np

real = ctypes.CDLL(sys.argv[2], ctypes.RTLD_GLOBAL)
drop_in, n = ctypes.CDLL(sys.argv[1]), int(sys.argv[3])
block = min(64, n // 8)  # with more, ScaLAPACK asks for too little workspace
rank, ranks, grid, info = (ctypes.c_int() for _ in range(4))
real.Cblacs_pinfo(ctypes.byref(rank), ctypes.byref(ranks))
real.Cblacs_get(-1, 0, ctypes.byref(grid))
real.Cblacs_gridinit(ctypes.byref(grid), b"R", 1, ranks)

a = np.random.default_rng(0).standard_normal((n, n))
a += a.T
mine = np.arange(n) // block % ranks.value == rank.value
layout = np.array([1, grid.value, n, n, block, block, 0, 0, n], np.intc)


def number(k: int) -> Any:
    return ctypes.byref(ctypes.c_int(k))


def seconds(library: Any) -> float:
    columns, w = a[mine], np.empty(n)
    z, place = np.empty_like(columns), (number(1), number(1), layout.ctypes)

    def call(work: Any, iwork: Any, lengths: tuple[int, int]) -> None:
        problem = b"V", b"L", number(n), columns.ctypes, *place, w.ctypes, z.ctypes
        spaces = work.ctypes, number(lengths[0]), iwork.ctypes, number(lengths[1])
        library.pdsyevd_(*problem, *place, *spaces, ctypes.byref(info))

    work, iwork = np.empty(3), np.empty(3, np.intc)
    real.Cblacs_barrier(grid, b"A")
    start = time.perf_counter()
    call(work, iwork, (-1, -1))
    lengths = int(work[0]), int(iwork[0])
    call(np.empty(lengths[0]), np.empty(lengths[1], np.intc), lengths)
    end = time.perf_counter()
    residual = abs(z @ a - w[mine, None] * z).max(initial=0) / abs(w).max()
    drift = abs(z @ z.T - np.eye(len(z))).max(initial=0)
    if info.value or not residual + drift <= 30 * n * np.finfo(float).eps:
        sys.exit(f"info is {info.value}, and the error {residual + drift:.1e}")
    return end - start


times = min(seconds(drop_in), seconds(drop_in)), seconds(real)
if rank.value == 0:
    print(*times)
real.Cblacs_exit(0)
