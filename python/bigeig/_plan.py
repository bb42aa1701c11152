"""What a solve would take."""

import math
import operator
from dataclasses import dataclass

import numpy as np
from numpy.typing import DTypeLike

from . import _native
from ._arrays import NUMPY, lapack_type, precision_letter
from ._context import Context, chosen, spelled
from ._options import bounds, flag, indices, problem_type
from ._request import selection_of


def _size(count: int) -> str:
    """Rounded up, so that it is enough."""
    unit, name = (2**30, "GiB") if count >= 2**30 else (2**20, "MiB")
    return f"{math.ceil(10 * count / unit) / 10} {name}"


@dataclass(frozen=True, repr=False)
class Plan:
    """The result of ``plan``. Bytes leave out the caller's arrays."""

    fits: bool
    reason: str
    """If the job does not fit, what it needs and what would fit."""
    method: str
    devices: int
    rounds: int
    """Batches of eigenvectors. There are several if memory is short."""
    device_bytes: int
    """On the fullest device."""
    host_bytes: int
    seconds: float
    """A rough time. Absent GPUs count as H100s. 0 for cpu devices, or if the job does
    not fit."""
    exact_seconds: float
    """The same if the eigenvalues are too crowded for any vector to be sampled."""

    def __repr__(self) -> str:
        devices = f"{self.devices} device{'s' * (self.devices != 1)}"
        rounds = f", eigenvectors in {self.rounds} rounds" * (self.rounds > 1)
        lines = [
            f"fits:     {'yes' if self.fits else 'no: ' + self.reason}",
            f"method:   {self.method} on {devices}{rounds}",
            f"device:   {_size(self.device_bytes)}, besides your arrays",
            f"host:     {_size(self.host_bytes)}, besides your arrays",
        ]
        if self.seconds:
            time = f"about {self.seconds:.1f}" if self.seconds >= 0.1 else "under 0.1"
            lines.append(f"estimate: {time} s")
        if self.exact_seconds > self.seconds:
            lines[-1] += f", or {self.exact_seconds:.1f} s for crowded eigenvalues"
        return "\n".join(lines)


def plan(
    n: int,
    dtype: DTypeLike = np.float64,
    *,
    eigvals_only: bool = False,
    subset_by_index: tuple[int, int] | None = None,
    subset_by_value: tuple[float, float] | None = None,
    resident: bool = False,
    generalized: bool = False,
    type: int | None = None,
    devices: int | None = None,
    device_memory: float | str | None = None,
    host_memory: float | str | None = None,
    context: Context | None = None,
) -> Plan:
    """Say whether and how a solve of order n would run, without running it.

    Parameters
    ----------
    dtype
        The matrix's type, as NumPy names it.
    eigvals_only, subset_by_index, resident, context
        As for ``eigh``.
    subset_by_value
        As for ``eigh``. The interval may hold every eigenvalue, so it is planned for
        all eigenvectors, as ``eigh`` itself plans it when it is not given ``out``.
    generalized, type
        Either says that there is a matrix b. ``type`` is as for ``eigh``, or else 1.
    devices, device_memory
        Plan for so many GPUs (one by default) of this size, such as ``"80GiB"``, and
        not for a context. They need not be present, and CUDA is not started.
    host_memory
        What their host offers for the part that they cannot hold.
    """
    n = operator.index(n)
    if not 0 <= n < 2**63:
        raise ValueError(f"n is {n}, which is not the order of a matrix")
    given = NUMPY.dtype(np.empty(0, dtype))
    if given.kind not in "biufc":
        raise ValueError(f"dtype is {np.dtype(dtype)}; it must be a type of number")
    working = lapack_type(given)
    by_index, by_value = indices(subset_by_index), bounds(subset_by_value)
    columns = selection_of(n, by_index, by_value, working).most
    jobz = "N" if flag(eigvals_only, "eigvals_only") else "V"
    itype = int(flag(generalized, "generalized"))
    itype = itype if type is None else problem_type(type)
    job = _native.Job(
        n, columns, precision_letter(working), jobz, itype, flag(resident, "resident")
    )
    if devices is None and device_memory is None and host_memory is None:
        return Plan(**chosen(context)._for_job(job, None).plan(job))
    if device_memory is None or context is not None:
        raise ValueError("a plan for absent GPUs needs device_memory, and no context")
    count = 1 if devices is None else operator.index(devices)
    settings = {} if host_memory is None else {"host_memory": spelled(host_memory)}
    return Plan(**_native.plan_on(count, spelled(device_memory), settings, job))
