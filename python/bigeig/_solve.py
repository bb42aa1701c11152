"""One call of C for a request, with as few copies as its arrays allow.

C is column-major. Given a row-major A it sees A^T, which is conj(A) with the triangles
exchanged, so the eigenvectors that it finds must be conjugated. It writes them to the
rows of a row-major z, and the caller gets the view z^T. `is_transposed` means that the
row-major array for C is the transpose of the user's, so that C sees the user's matrix.
"""

from typing import Any, NamedTuple

import numpy as np

from . import _native
from ._arrays import (
    can_overwrite,
    can_replace,
    in_place,
    is_row_major,
    kind_of,
    overlap,
    precision_letter,
    transpose_in_place,
    transposed,
)
from ._context import advise
from ._files import Columns, Dataset, is_dataset
from ._hermitian import check_dataset, check_sparse, warn_unless_hermitian
from ._kind import Array
from ._matrix import Matrix
from ._progress import Progress, with_progress
from ._request import Request, Selection
from ._source import is_column_major, reader, writer
from ._sparse import Sparse

# Up to this order, batches gain more than it costs to copy a stack into even steps.
SMALL_ORDER = 1024
# On a card, an interval's vectors get room for all n if that takes no more than this.
ROOMY_BYTES = 2**28


class Inputs(NamedTuple):
    """A and B as C takes them."""

    a: Any
    b: Any
    is_transposed: bool
    lazy: bool  # they hold the conjugates of the user's matrices
    copied: bool  # a is a copy
    fact: str  # of b, as in the C API

    def conjugates(self, r: Request) -> bool:
        """Whether C finds the conjugates of the user's eigenvectors."""
        return r.dtype.kind == "c" and self.is_transposed == self.lazy


def _a_for_c(r: Request, lazy: bool) -> tuple[Any, bool, bool]:
    """A, whether C sees it and not its transpose, and whether it is a copy."""
    if isinstance(r.source_a, Matrix):
        return r.source_a._native, not r.source_a._holds_transpose, False
    if isinstance(r.source_a, Sparse):
        return r.source_a.compressed(r.dtype, True, False), True, False
    if r.source_a:
        is_transposed = is_column_major(r.source_a, "a")
        return reader(r.source_a, "a", r.a, is_transposed, False), is_transposed, False
    a = r.a.conj() if lazy else r.a
    view = in_place(a, r.dtype)
    if view and a.ndim > 3 and a.shape[-1] <= SMALL_ORDER:
        view = view if _native.is_evenly_stacked(view[0]) else None
    return (*view, False) if view else (kind_of(a).copy(a, r.dtype), False, True)


def _turned(r: Request, b: Array, is_transposed: bool, lazy: bool) -> Array:
    """From the user's order to C's, or back."""
    b = transposed(b) if is_transposed else b
    return b.conj() if lazy and r.dtype.kind == "c" else b


def _b_like_a(r: Request, a: Any, is_transposed: bool, lazy: bool) -> tuple[Any, str]:
    """B and its fact. C refuses a b that begins where a does, so that is copied."""
    if isinstance(r.source_b, Sparse):
        return r.source_b.compressed(r.dtype, is_transposed, lazy), ""
    if r.source_b:
        return reader(r.source_b, "b", r.b, is_transposed, lazy), ""
    b, fact = r.b, ""
    if r.factor:
        kept = r.factor._kept.get((r.dtype, r.lower))
        b, fact = (r.factor._b, "N") if kept is None else (kept, "F")
    elif b.ndim > 2 and not any((kind_of(b).strides(b) or [1] * b.ndim)[:-2]):
        b = b[(0,) * (b.ndim - 2)]  # C shares it among the stack
    b = _turned(r, b, is_transposed, lazy)
    usable = is_row_major(b, r.dtype) and (r.source_a or not overlap(a, b))
    return b if usable and fact != "N" else kind_of(b).copy(b, r.dtype), fact


def _inputs(r: Request) -> Inputs:
    resident = isinstance(r.source_a, Matrix) and r.source_a._holds_conjugate
    lazy = resident or kind_of(r.a).lazily_conjugated(r.a)
    a, is_transposed, copied = _a_for_c(r, lazy)
    b, fact = (None, "") if r.b is None else _b_like_a(r, a, is_transposed, lazy)
    given: list[tuple[str, Any, Any]] = [
        ("a", a, r.source_a),
        ("b", None if fact == "F" else b, r.source_b),
    ]
    for name, x, source in given if r.hermitian else []:
        if isinstance(source, Sparse):
            check_sparse(x, is_transposed, name)
        elif isinstance(source, Dataset):
            check_dataset(source, r.dtype, name)
        elif x is not None and not source:
            warn_unless_hermitian(x, is_transposed, name)
    return Inputs(a, b, is_transposed, lazy, copied, fact)


def _spares_input(r: Request, z: Array, a: Any, b: Any) -> bool:
    """Whether C can write to z without spoiling what it has yet to read."""
    if b is not None and not r.source_b and overlap(z, b):
        return False
    return bool(r.source_a) or not overlap(z, a) or can_replace(z, a)


def _room_for_vectors(r: Request, given: Inputs) -> tuple[Array, bool]:
    """z, and whether it is the memory of r.out. None to wait for their number."""
    (*stack, n, _), a, b, copied = r.a.shape, given.a, given.b, given.copied
    if r.out is not None:
        kind_of(r.out).will_write(r.out)
        columns = r.out.shape[-1]
        for z in [transposed(r.out)] + [r.out] * (columns == n):
            if is_row_major(z, r.dtype) and _spares_input(r, z, a, b):
                return z, True
        return kind_of(r.out).empty(r.out, (*stack, columns, n), r.dtype), False
    if copied and r.selection.most == n:
        return a, False
    if r.overwrite_a and not copied and r.source_a is None and can_overwrite(a):
        if r.b is None or r.source_b or not overlap(a, r.b):
            kind_of(a).will_write(a)
            return a, False
    small = r.card is not None and n * n * r.dtype.itemsize <= ROOMY_BYTES
    if r.selection.range == "V" and not stack and not small:
        return None, False
    return kind_of(r.a).empty(r.a, (*stack, r.selection.most, n), r.dtype), False


def _job(r: Request, columns: int) -> _native.Job:
    jobz, letter = "V" if r.vectors else "N", precision_letter(r.dtype)
    return _native.Job(r.a.shape[-1], columns, letter, jobz, r.itype, r.resident)


def _devices(r: Request, job: _native.Job) -> _native.Context:
    if isinstance(r.source_a, Matrix) and r.source_a._context is r.context:
        return r.source_a._devices
    return r.context._for_job(job, r.card)


def call_c(
    r: Request, given: Inputs, w: Array, z: Any, columns: int, stream: int
) -> Array:
    """Returns the part of w that holds eigenvalues."""
    job, s = _job(r, columns), r.selection
    native, z = (z._devices, z._native) if r.resident else (_devices(r, job), z)
    operands = given.a, given.b, ord(given.fact or "\0"), w, z, given.is_transposed
    uplo, bounds = (
        "L" if r.lower == given.is_transposed else "U",
        (s.vl, s.vu, s.il, s.iu),
    )

    def work(show: Progress | None) -> tuple[int, int]:
        return native.solve(job, *operands, uplo, s.range, *bounds, stream, show)

    try:
        fewest, most = with_progress(work) if r.progress else work(None)
    except np.linalg.LinAlgError as error:
        raise kind_of(r.a).linalg_error(*error.args) from None
    except MemoryError as error:
        advise(error, native.gpus()[0] >= 0)
        raise
    if fewest != most:
        raise ValueError(
            f"the interval holds from {fewest} to {most} eigenvalues of the "
            "stack's matrices, which one array cannot hold; solve them one by one"
        )
    if r.factor and given.fact == "N":
        factor = _turned(r, given.b, given.is_transposed, given.lazy)
        r.factor._kept = {(r.dtype, r.lower): factor}
    return w if most == w.shape[-1] else w[..., :most]


def _solve_to_array(
    r: Request, given: Inputs, w: Array, stream: int
) -> tuple[Array, Array]:
    kind, n = kind_of(r.a), r.a.shape[-1]
    z, in_out = _room_for_vectors(r, given)
    if z is None:
        z = np.empty((0, n), r.dtype)  # on the host, as the solve may fill a card

        def allocate(columns: int) -> Array:
            nonlocal z
            z = np.empty((columns, n), r.dtype)
            return z

        w = call_c(r, given, w, allocate, 0, stream)
        z = kind.from_numpy(r.a, z)
    else:
        w = call_c(r, given, w, z, z.shape[-2], stream)
    found = w.shape[-1]
    used = z if found == z.shape[-2] else z[..., :found, :]
    if given.conjugates(r):
        used = kind_of(z).conjugate(used)
    if r.out is None:
        if found < z.shape[-2] and not r.overwrite_a:
            used = kind.copy(used, r.dtype)  # a view would keep all of z alive
        return w, transposed(used)
    if z is r.out:
        transpose_in_place(z, r.dtype)
    elif not in_out:
        r.out[..., :found] = transposed(used)
    return w, r.out if found == r.out.shape[-1] else r.out[..., :found]


def _solve_to_dataset(
    r: Request, given: Inputs, w: Array, stream: int
) -> tuple[Array, Array]:
    columns = Columns(r.out, r.dtype, given.conjugates(r))
    w = call_c(r, given, w, columns.visitor(), r.out.shape[-1], stream)
    columns.finish()
    return w, r.out


def _resident_vectors(r: Request, conjugate: bool) -> Matrix:
    shape = r.a.shape[-1], r.selection.most
    devices = _devices(r, _job(r, r.selection.most))
    return Matrix._for_vectors(shape, r.dtype, r.context, devices, conjugate)


def _solve_interval_to_resident(r: Request, stream: int) -> tuple[Array, Array]:
    """The resident matrix is made before the solve, so its columns are counted.

    The eigenvalues are those that were counted. The others might round past a bound.
    """
    s, everything = r.selection, Selection("A", r.a.shape[-1])
    counting = r._replace(vectors=False, resident=False, selection=everything)
    w, _ = solve(counting, stream)
    on_host = kind_of(w).to_numpy(w, np.dtype(float))
    first, end = map(int, np.searchsorted(on_host, [s.vl, s.vu], side="right"))
    selection = Selection("I", end - first, il=first + 1, iu=end)
    _, v = solve(r._replace(hermitian=False, selection=selection), stream)
    return w[first:end], v


def solve(r: Request, stream: int) -> tuple[Array, Array]:
    """The eigenvalues, and the eigenvectors or None."""
    kind = kind_of(r.a)
    *stack, n, _ = r.a.shape
    if r.resident and r.selection.range == "V":
        return _solve_interval_to_resident(r, stream)
    w = kind.empty(r.a, (*stack, r.selection.most), np.finfo(r.dtype).dtype)
    if 0 in w.shape:
        if r.resident:
            return w, _resident_vectors(r, False)
        v = kind.empty(r.a, (*stack, n, r.selection.most), r.dtype)
        return w, v if r.out is None else r.out

    given = _inputs(r)
    if r.resident:
        v = _resident_vectors(r, given.conjugates(r))
        return call_c(r, given, w, v, r.selection.most, stream), v
    if r.sink is not None or not r.vectors:
        sink = (
            None if r.sink is None else writer(r.sink, w, r.dtype, given.conjugates(r))
        )
        return call_c(r, given, w, sink, 0, stream), None
    if r.out is not None and is_dataset(r.out, "__setitem__"):
        return _solve_to_dataset(r, given, w, stream)
    return _solve_to_array(r, given, w, stream)
