"""The ways into bigeig other than its Python package, for features.py to time."""

import ctypes
import ctypes.util
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from wheels import Solver, native_solver

MAGMA_VECTORS, MAGMA_LOWER = 302, 122
ON_RANKS = Path(__file__).parents[1] / "testing/suite/on_ranks.sh"
SCRIPT = """import sys, numpy, torch
w, v = torch.linalg.eigh(torch.as_tensor(numpy.load("a.npy"), device=sys.argv[1]))
numpy.save("theirs", v.cpu().numpy())
print(*w.tolist())"""


def _dsyevd(routine: Any, letters: Any, number: Callable[[int], Any], a: Any) -> Any:
    """As programs call it: first to ask for the workspace, and then to solve."""
    n, w, info = number(len(a)), np.empty(len(a)), ctypes.c_int()

    def call(work: Any, iwork: Any, lengths: tuple[int, int]) -> None:
        spaces = work.ctypes, number(lengths[0]), iwork.ctypes, number(lengths[1])
        routine(*letters, n, a.ctypes, n, w.ctypes, *spaces, ctypes.byref(info))
        if info.value:
            sys.exit(f"{routine.__name__} gave info = {info.value}")

    work, iwork = np.empty(1), np.empty(1, np.intc)
    call(work, iwork, (-1, -1))
    lengths = int(work[0]), int(iwork[0])
    call(np.empty(lengths[0]), np.empty(lengths[1], np.intc), lengths)
    return w, a


def _from_fortran(library: Any, a: Any) -> Any:
    w = np.empty(len(a))
    if status := library.solve_from_fortran(len(a), a.ctypes, w.ctypes):
        sys.exit(f"the Fortran module gave status {status}")
    return w, a


@cache
def library_solvers(build: Path) -> dict[str, Solver]:
    """Each overwrites an array in Fortran's order with its eigenvectors."""
    lapack = ctypes.CDLL(str(build / "lib/libbigeig_lapack.so.0"))
    magma = ctypes.CDLL(str(build / "lib/libbigeig_magma.so.0"))
    magma.magma_init()
    solvers: dict[str, Solver] = {
        "`bigeig_dsyevd` from C": native_solver(build),
        "The LAPACK drop-in": partial(
            _dsyevd,
            lapack.dsyevd_,
            (b"V", b"L"),
            lambda k: ctypes.byref(ctypes.c_int(k)),
        ),
        "The MAGMA drop-in": partial(
            _dsyevd, magma.magma_dsyevd, (MAGMA_VECTORS, MAGMA_LOWER), int
        ),
    }
    for file in build.glob("benchmarks/libfrom_fortran.so"):
        solvers["The Fortran module"] = partial(_from_fortran, ctypes.CDLL(str(file)))
    return solvers


def time_command(build: Path, a: Any, device: str) -> tuple[float, float, Any, Any]:
    """The seconds of both whole processes, and the command's results."""
    with tempfile.TemporaryDirectory() as folder:

        def run(*command: Any) -> tuple[float, bytes]:
            start = time.perf_counter()
            output = subprocess.check_output(command, cwd=folder)
            return time.perf_counter() - start, output

        np.save(f"{folder}/a.npy", a)
        ours, values = run(build / "bin/bigeig", "eig", "a.npy", "--vectors", "v.npy")
        theirs, _ = run(sys.executable, "-c", SCRIPT, device)
        return ours, theirs, np.array(values.split(), float), np.load(f"{folder}/v.npy")


def time_testers(build: Path, orders: list[int]) -> Iterator[tuple[int, float, float]]:
    """Over MPI, if that was built, and in one process. The testers check themselves."""

    def seconds(*command: Any) -> list[float]:
        sizes = [word for n in (orders[0], *orders) for word in ("-N", str(n))]
        output = subprocess.check_output(
            [*command, "-JV", *sizes], text=True, timeout=600
        )
        rows = [line.split() for line in output.splitlines() if line.endswith(" ok")]
        return [float(row[2]) for row in rows[1:]]  # the first is to warm up

    over_mpi = build / "testing/testing_pdsyevd"
    if over_mpi.exists():
        ours = seconds("sh", ON_RANKS, "mpirun", "4", over_mpi, "--grid", "2x2")
        yield from zip(
            orders, ours, seconds(build / "testing/testing_dsyevd"), strict=True
        )


def time_scalapack(build: Path, n: int) -> Iterator[tuple[float, ...]]:
    """The drop-in and ScaLAPACK on four ranks, if both are there."""
    drop_in = build / "lib/libbigeig_scalapack.so.0"
    real = ctypes.util.find_library("scalapack-openmpi")
    if real and drop_in.exists():
        rank = sys.executable, Path(__file__).with_name("scalapack.py"), drop_in, real
        command: Any = ["sh", ON_RANKS, "mpirun", "4", *rank, str(n)]
        yield tuple(map(float, subprocess.check_output(command, timeout=600).split()))
