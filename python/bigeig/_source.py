"""Matrices that are no arrays: what gives their blocks, and what takes eigenvectors."""

import operator
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ._arrays import NUMPY, accept, kind_of, transposed, working_type
from ._kind import Array, DType

# Blocks are cut to this size, so that their copies fit what a plan leaves of a card.
PIECE_BYTES = 2**25
# On the host, a source that computes its blocks is faster if they stay in the cache.
CACHED_BYTES, FEW_COLUMNS = 2**22, 32
# A sink's are a size that malloc keeps for reuse.
SINK_BYTES = 2**24

Sink = Callable[[int, Array, Array], object]


class Visitor(NamedTuple):
    """What C calls, with the transpose of a block, and (row, column, rows, columns).

    The block's memory is C's, so no traceback or result may keep it.
    """

    visit: Callable[[Array, tuple[int, int, int, int]], None]
    on_gpu: bool


@dataclass(frozen=True)
class Source:
    """A matrix of order n that is made block by block, when a solve asks for it.

    ``block(rows, columns)`` gets two slices, and returns that part of the matrix as an
    array. Entries outside the triangle that is used may be anything. The first call is
    for one entry, whose kind, device and type stand for the whole matrix. No
    warning is given if the matrix is not Hermitian.
    """

    n: int
    block: Callable[[slice, slice], Array]


def block_of(source: Source, rows: slice, columns: slice, name: str) -> Array:
    x = accept(source.block(rows, columns), f"a block of {name}")
    shape = rows.stop - rows.start, columns.stop - columns.start
    if x.shape != shape:
        raise ValueError(f"a block of {name} has shape {tuple(x.shape)}, not {shape}")
    return x if kind_of(x).writable(x) else np.asarray(x)


def stand_in(source: Source, name: str) -> Array:
    """An array of the matrix's kind, device, type and shape, which takes no memory."""
    n = operator.index(source.n)
    if n < 1:
        raise ValueError(f"{name} has order {n}; a Source needs at least 1")
    entry = block_of(source, slice(0, 1), slice(0, 1), name)
    kind = kind_of(entry)
    return kind.module.broadcast_to(kind.copy(entry.real, working_type(entry)), (n, n))


def is_column_major(source: Source, name: str) -> bool:
    """Judged by one small block. Copies between the two orders are slow."""
    corner = slice(0, min(source.n, 2))
    x = block_of(source, corner, corner, name)
    strides = kind_of(x).strides(x)
    return strides is not None and abs(strides[0]) < abs(strides[1])


def _part(first: int, columns: int, column_bytes: int, room: int) -> slice:
    most = max(PIECE_BYTES // column_bytes, 1)
    width = min(most, max(room // column_bytes, FEW_COLUMNS))
    return slice(first, min(first + width, columns))


def reader(
    source: Source, name: str, like: Array, is_transposed: bool, lazy: bool
) -> Visitor:
    """C gets the matrix if `is_transposed`, else its transpose; conjugated if lazy."""
    kind, dtype = kind_of(like), working_type(like)
    on_gpu = kind.card(like) is not None

    room = PIECE_BYTES if on_gpu else CACHED_BYTES

    def transposed_part(rows: slice, columns: slice) -> Array:
        nonlocal room
        x = block_of(
            source, *((rows, columns) if is_transposed else (columns, rows)), name
        )
        if kind_of(x) is not kind or working_type(like, x) != dtype:
            raise TypeError(
                f"a block of {name} is a {type(x).__name__} of {x.dtype}, but its "
                f"first entry made it a {type(like).__name__} of {like.dtype}"
            )
        if type(x) is np.ndarray and not x.flags.owndata:
            room = PIECE_BYTES  # a view costs nothing, and a large copy takes threads
        x = x.conj() if lazy else x
        return transposed(x) if is_transposed else x

    def fill(theirs: Array, place: tuple[int, int, int, int]) -> None:
        row, column, height, width = place
        try:
            theirs, part = kind.borrow(theirs), slice(0, 0)
            while part.stop < width:
                part = _part(part.stop, width, height * dtype.itemsize, room)
                columns = slice(column + part.start, column + part.stop)
                x = transposed_part(slice(row, row + height), columns)
                kind.assign(theirs[part], x)
        finally:
            del theirs

    return Visitor(fill, on_gpu)


def writer(sink: Sink, w: Array, dtype: DType, conjugate: bool) -> Visitor:
    """The sink gets arrays of its own, which it may keep."""
    kind = kind_of(w) if kind_of(w).writable(w) else NUMPY
    on_gpu = kind.card(w) is not None
    room = PIECE_BYTES if on_gpu else SINK_BYTES

    def hand_over(theirs: Array, place: tuple[int, int, int, int]) -> None:
        _, first, n, count = place
        try:
            theirs, part = kind.borrow(theirs), slice(0, 0)
            while part.stop < count:
                part = _part(part.stop, count, n * dtype.itemsize, room)
                v = kind.empty(w, (part.stop - part.start, n), dtype)
                kind.assign(v, theirs[part])
                values = w[first + part.start : first + part.stop]
                values = np.array(values) if kind is NUMPY else values + 0
                v = transposed(kind.conjugate(v) if conjugate else v)
                sink(first + part.start, values, v)
        finally:
            del theirs

    return Visitor(hand_over, on_gpu)
