"""The arguments of a solve, and the checks on them."""

from typing import NamedTuple

import numpy as np

from ._arrays import NUMPY, accept, can_overwrite, kind_of
from ._context import Context
from ._factor import Factor
from ._files import is_dataset
from ._kind import Array, DType
from ._matrix import Matrix
from ._source import Sink, Source
from ._sparse import Sparse


class Selection(NamedTuple):
    """Part of a spectrum, in the terms of the C API."""

    range: str
    most: int
    vl: float = 0
    vu: float = 0
    il: int = 0
    iu: int = 0


class Request(NamedTuple):
    """Where there is a source, the array only stands in for it."""

    a: Array
    b: Array
    out: Array
    source_a: Source | Sparse | Matrix | None
    source_b: Source | Sparse | None
    factor: Factor | None  # of a b that all of a stack share
    sink: Sink | None
    resident: bool
    dtype: DType
    card: int | None  # a's GPU
    lower: bool
    hermitian: bool  # no triangle was named, so the other one should agree
    vectors: bool
    overwrite_a: bool
    itype: int
    selection: Selection
    progress: bool
    context: Context


def selection_of(
    n: int, by_index: list[int] | None, by_value: list[float] | None, dtype: DType
) -> Selection:
    if by_index is not None and by_value is not None:
        raise ValueError("give subset_by_index or subset_by_value, not both")
    if by_index is not None:
        first, last = by_index
        if not 0 <= first <= last < n:
            raise ValueError(
                f"subset_by_index is [{first}, {last}]; "
                f"it must have 0 <= low <= high < {n}"
            )
        return Selection("I", last - first + 1, il=first + 1, iu=last + 1)
    if by_value is not None:
        low, high = by_value
        if not low < high:
            raise ValueError(f"subset_by_value is ({low}, {high}]; it needs low < high")
        # As in SciPy, a bound of 0.1 equals an eigenvalue of 0.1 in any precision.
        with np.errstate(all="ignore"):
            low, high = np.array(by_value, np.finfo(dtype).dtype).tolist()
        if low == high:  # C needs an interval. This one holds no float32 either.
            low, high = 1e-300, 2e-300
        return Selection("V", n, vl=low, vu=high)
    return Selection("A", n)


def check_square(x: Array, name: str) -> None:
    if x.ndim < 2 or x.shape[-1] != x.shape[-2]:
        raise ValueError(
            f"{name} has shape {tuple(x.shape)}; expected a square matrix, or a stack"
        )


def square(x: Array, name: str) -> Array:
    x = accept(x, name)
    check_square(x, name)
    return x


def check_companion(x: Array, name: str, a: Array) -> None:
    kind = kind_of(x)
    alike = kind is kind_of(a) and kind.device(x) == kind.device(a)
    if kind is not NUMPY and not alike:
        raise TypeError(f"{name} must be a NumPy array, or of a's kind and device")


def stacked_alike(a: Array, b: Array) -> tuple[Array, Array]:
    if a.shape == b.shape:
        return a, b
    try:
        stack = np.broadcast_shapes(a.shape[:-2], b.shape[:-2])
    except ValueError:
        stack = None
    if stack is None or a.shape[-1] != b.shape[-1]:
        raise ValueError(f"a has shape {tuple(a.shape)}, but b has {tuple(b.shape)}")
    shape = (*stack, *a.shape[-2:])
    a, b = (
        x if x.shape == shape else kind_of(x).module.broadcast_to(x, shape)
        for x in (a, b)
    )
    return a, b


def check_out(out: Array, a: Array, dtype: DType, selection: Selection) -> None:
    """An interval's vectors may go to any number of columns that holds them."""
    check_companion(out, "out", a)
    columns = selection.most
    if selection.range == "V" and len(out.shape) == a.ndim and out.shape[-1]:
        columns = out.shape[-1]
    shape = (*a.shape[:-1], columns)
    if tuple(out.shape) != shape or kind_of(out).dtype(out) != dtype:
        raise ValueError(
            f"out has shape {tuple(out.shape)} and dtype {out.dtype}; "
            f"the eigenvectors need {shape} and {dtype}"
        )
    if 0 not in shape and not is_dataset(out, "__setitem__") and not can_overwrite(out):
        raise ValueError("out is read-only, or a view that cannot be written")
