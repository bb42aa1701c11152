"""A call of eigh: its arguments are checked, and solved on the arrays' own memory."""

import math
from typing import Any, NamedTuple

import numpy as np

from ._arrays import NUMPY, accept, kind_of, working_type
from ._context import Context, chosen
from ._factor import Factor
from ._files import as_source, is_dataset
from ._kind import Array
from ._matrix import Matrix
from ._request import (
    Request,
    check_companion,
    check_out,
    selection_of,
    square,
    stacked_alike,
)
from ._solve import solve
from ._source import Sink, Source, stand_in
from ._sparse import Sparse, is_sparse

# Up to this order, C factors a shared b once by itself, and sooner than with a Factor.
LAST_IN_BATCHES = 128


class Call(NamedTuple):
    """The arguments of eigh, with its options read."""

    a: Array
    b: Array = None
    lower: bool | None = None
    vectors: bool = True
    type: int = 1
    by_index: list[int] | None = None
    by_value: list[float] | None = None
    progress: bool = False
    context: Context | None = None
    overwrite_a: bool = False
    out: Array = None
    sink: Sink | None = None
    stream: Any = None
    resident: bool = False


def fits_in_graph(call: Call) -> bool:
    """Whether it takes dense arrays and returns new ones, as a graph's nodes must."""
    if call.out is not None or call.sink is not None or call.resident:
        return False
    return not any(
        isinstance(x, (Source, Matrix, Factor)) or is_sparse(x)
        for x in call[:2]
        if x is not None
    )


def _operand(x: Any, name: str) -> tuple[Array, Any]:
    """An array, and None. Or an array that stands in for a source, and that source."""
    if type(x) is np.ndarray:
        return square(x, name), None
    if isinstance(x, Matrix):
        if name == "b":
            raise TypeError("b cannot be a Matrix; pass an array or a Source")
        if x._scale != 1 or x.dtype != x._held_type:
            raise TypeError(
                "a is a multiple of a Matrix; scale its eigenvalues instead"
            )
        return square(np.broadcast_to(x.dtype.type(), x.shape), name), x
    x = Sparse(x, name) if is_sparse(x) else as_source(x)
    if isinstance(x, Source | Sparse):
        return square(
            x.stand_in if isinstance(x, Sparse) else stand_in(x, name), name
        ), x
    return square(x, name), None


def request_of(call: Call) -> Request:
    b, out, sink, context = call.b, call.out, call.sink, call.context
    a, source_a = _operand(call.a, "a")
    if isinstance(source_a, Matrix):
        context = context or source_a._context
    dtype, source_b, factor = (
        working_type(a),
        None,
        b if isinstance(b, Factor) else None,
    )
    if b is not None:
        b, source_b = _operand(factor._b if factor else b, "b")
        check_companion(b, "b", a)
        dtype = working_type(a, b)
        shared = not source_b and b.ndim == 2 and math.prod(a.shape[:-2]) > 1
        if shared and not factor and a.shape[-1] > LAST_IN_BATCHES:
            factor = Factor(b)
        a, b = stacked_alike(a, b)
    selection = selection_of(a.shape[-1], call.by_index, call.by_value, dtype)
    if sink is not None and not callable(sink):
        raise TypeError(f"sink is {sink!r}; expected a function of (first, w, v)")
    if sink is not None and (out is not None or not call.vectors or a.ndim > 2):
        raise ValueError("sink cannot go with out, eigvals_only or a stack")
    if out is not None:
        if not call.vectors:
            raise ValueError("out is for eigenvectors, and eigvals_only asks for none")
        if isinstance(out, Matrix):
            raise TypeError("out cannot be a Matrix; pass resident=True to get one")
        if not is_dataset(out, "__setitem__") or a.ndim > 2:
            if kind_of(out) is NUMPY and not isinstance(out, np.ndarray):
                raise TypeError("out must be one array, for the eigenvectors")
            out = accept(out, "out")
        check_out(out, a, dtype, selection)
    if call.resident and (out is not None or sink or not call.vectors or a.ndim > 2):
        raise ValueError("resident cannot go with out, sink, eigvals_only or a stack")
    return Request(
        a=a,
        b=b,
        out=out,
        source_a=source_a,
        source_b=source_b,
        factor=factor,
        sink=sink,
        resident=call.resident,
        dtype=dtype,
        card=kind_of(a).card(a),
        lower=call.lower is not False,
        hermitian=call.lower is None,
        vectors=call.vectors,
        overwrite_a=call.overwrite_a,
        itype=0 if b is None else call.type,
        selection=selection,
        progress=call.progress,
        context=chosen(context),
    )


def run(call: Call) -> tuple[Array, Array]:
    """The eigenvalues, and the eigenvectors or None."""
    r = request_of(call)
    size = math.prod(r.a.shape) * r.dtype.itemsize
    w, v = kind_of(r.a).work_on(r.a, call.stream, lambda handle: solve(r, handle), size)
    return w, call.out if v is r.out else v
