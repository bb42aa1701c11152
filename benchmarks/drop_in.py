#!/usr/bin/env python3
"""Times unchanged PyTorch and CuPy code with and without the cuSOLVER drop-in.

Each side is a process, and they take turns on the card. Every answer is checked.
A row that misses its target is marked, and makes the exit status 1.
"""

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

ORDERS = [2, 30, 256, 511, 512, 1024, 1217, 1473, 2049, 3000, 4096]
JOBS = [
    "Xsyevd",
    "Xsyevd values",
    "XsyevBatched",
    "XsyevBatched values",
    "syevdx tenth",
    "sygvd",
    "sygvdx tenth",
]
STACKS = [*product("sdcz", [8], [2048]), ("d", 16, 2048), ("d", 12, 4096)]
SLOWEST = 1.05  # of the drop-in's time, over that of its peer


class Process:
    """Runs the functions of drop_in_cases.py."""

    def __init__(self, *preloads: Path, **variables: str) -> None:
        preload = " ".join([*map(str, preloads), os.environ.get("LD_PRELOAD", "")])
        self.child = subprocess.Popen(
            [sys.executable, "-B", Path(__file__).with_name("drop_in_cases.py")],
            env=os.environ | variables | {"LD_PRELOAD": preload},
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
        )

    def __call__(self, *call: Any) -> Any:
        assert self.child.stdin and self.child.stdout
        print(json.dumps(call), file=self.child.stdin, flush=True)
        answer = self.child.stdout.readline()
        if not answer:
            sys.exit(f"{call} failed")
        return json.loads(answer)


def race(ours: Process, theirs: Process, mine: Any, peers: Any) -> tuple[float, float]:
    """The least times of two turns each, or of up to five while ours is slower."""
    times: list[tuple[float, float]] = []
    while True:
        times.append((ours(*mine), theirs(*peers)))
        least = min(t[0] for t in times), min(t[1] for t in times)
        if len(times) == 5 or (len(times) > 1 and least[0] <= SLOWEST * least[1]):
            return least


def cell(ours: float, theirs: float, most: float = SLOWEST) -> str:
    mark = "" if ours <= most * theirs else " MISSED"
    return f"{1e3 * ours:.3f} / {1e3 * theirs:.3f} = {ours / theirs:.2f}{mark}"


def row(*cells: Any) -> str:
    return "".join(f"{text!s:<32}" for text in cells).rstrip()


def orders(ours: Process, theirs: Process) -> Iterator[str]:
    ways = list(product(["eigh", "eigvalsh"], ["torch", "cupy"]))
    yield row("ms with / without", *(f"{package} {name}" for name, package in ways))
    for precision, n in product("sdcz", ORDERS):
        calls = [("package", package, name, precision, n) for name, package in ways]
        cells = (cell(*race(ours, theirs, call, call)) for call in calls)
        yield row(f"{precision} {n}", *cells)
    for n in 512, 1024:
        call = "changing_orders", n
        yield row(f"d {n} to {n + 3} in turn", cell(*race(ours, theirs, call, call)))


def large(ours: Process, theirs: Process) -> Iterator[str]:
    yield row("ms, d 16384", "with / without", "with / bigeig.eigh")
    for package in "torch", "cupy":
        call = "package", package, "eigh", "d", 16384
        mine, native = race(ours, ours, call, (*call, True))
        yield row(package, cell(mine, theirs(*call), 1 / 4.5), cell(mine, native))


def huge(ours: Process, theirs: Process) -> Iterator[str]:
    for name, process in ("without", theirs), ("with", ours):
        outcome = process("huge", 50000)
        missed = name == "with" and not outcome.startswith("right")
        yield f"torch, d 50000, {name}: {outcome}{' MISSED' * missed}"
    seconds = ours("routine", True, "Xsyevd", "d", 12000, 1, 2**28)
    yield f"Xsyevd, d 12000, in too small a workspace: right in {seconds:.2f} s"


def routine_rows(process: Process, sizes: list[int], most: float) -> Iterator[str]:
    yield row("ms drop-in / cuSOLVER", *JOBS)
    for precision, n in product("sdcz", sizes):
        times = [process("both_routines", job, precision, n) for job in JOBS]
        yield row(f"{precision} {n}", *(cell(a, b, most) for a, b in times))


def routines(ours: Process) -> Iterator[str]:
    yield from routine_rows(ours, [512, 1537, 3000], SLOWEST)
    for precision, count, n in STACKS:
        times = ours("both_routines", "XsyevBatched", precision, n, count)
        yield row(f"{precision} {count} x {n}", cell(*times))
    for job, n in product(JOBS, [256, 2048, 16384]):
        sizes = ours("workspaces", job, "d", n)
        yield row(f"{job}, d {n}", "MiB drop-in / cuSOLVER", sizes)


def crossovers(eager: Process) -> Iterator[str]:
    """With a method set, bigeig takes every call. These rows have no target."""
    yield from routine_rows(eager, [96, 128, 192, 256, 384, 512, 768], float("inf"))


def main() -> int:
    names = ["orders", "large", "huge", "routines", "crossovers"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("build", type=Path, help="the build folder")
    parser.add_argument("--parts", nargs="+", choices=names, default=names)
    args = parser.parse_args()
    drop_in = args.build.resolve() / "lib/libbigeig_cusolver.so.0"
    ours, theirs = Process(drop_in), Process()
    eager = Process(drop_in, BIGEIG_METHOD="one-stage")
    parts = {
        "orders": orders(ours, theirs),
        "large": large(ours, theirs),
        "huge": huge(ours, theirs),
        "routines": routines(ours),
        "crossovers": crossovers(eager),
    }
    first = [process("first_call") for process in (ours, theirs, eager)]
    print(f"The first call, d 600: {first[0]:.2f} s with, {first[1]:.2f} s without")
    missed = 0
    for name in args.parts:
        print(f"\n== {name}")
        for line in parts[name]:
            print(line, flush=True)
            missed += line.count("MISSED")
        for process in ours, theirs, eager:
            process("release")
    print(f"\n{missed} target(s) missed")
    return int(missed > 0)


if __name__ == "__main__":
    sys.exit(main())
