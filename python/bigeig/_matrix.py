"""Resident matrices."""

import copy
import operator
from typing import Any, NoReturn, SupportsIndex

import numpy as np

from . import _native
from ._arrays import (
    accept,
    is_row_major,
    kind_of,
    precision_letter,
    row_major,
    transposed,
    working_type,
)
from ._context import Context, advise, chosen
from ._files import as_source
from ._kind import Array, DType, Kind
from ._options import triangle
from ._source import Source, is_column_major, reader, stand_in
from ._sparse import Sparse, is_sparse


def _span(index: Any, length: int) -> range:
    if isinstance(index, slice):
        span = range(length)[index]
        if span.step != 1:
            raise IndexError("a Matrix takes only slices with a step of 1")
        return span
    if not isinstance(index, SupportsIndex) or getattr(index, "ndim", 0) != 0:
        raise IndexError(f"a Matrix takes integers and slices, but not {index!r}")
    first = operator.index(index)
    if not -length <= first < length:
        raise IndexError(f"index {first} is outside an axis of length {length}")
    return range(first % length, first % length + 1)


class Matrix:
    """A copy of a matrix that stays on the context's devices, for repeated products.

    ``m @ x`` and ``x @ m`` take a vector or a matrix of any kind that ``eigh`` takes,
    and give the same kind, in the precision of m. SciPy's ``eigsh``, ``cg`` and their
    relatives accept it as an operator. ``m.T``, ``m.H``, ``m.conj()`` and ``2 * m``
    share m's memory. ``m[rows, columns]`` reads or sets a block.

    Parameters
    ----------
    a : (m, n) array, sparse matrix, dataset or Source
    lower
        If given, a is symmetric or Hermitian, and only its lower (True) or upper
        (False) triangle is kept. That halves a large matrix's memory and time.
    stream, context
        As for ``eigh``.
    """

    ndim = 2
    shape: tuple[int, int]
    dtype: np.dtype[Any]
    __array_ufunc__ = None  # so that NumPy and CuPy leave x @ m to __rmatmul__

    # The matrix is _scale times what C holds, transposed and conjugated as these say.
    _holds_transpose = _holds_conjugate = False
    _scale: complex = 1

    def __init__(
        self,
        a: Any,
        *,
        lower: bool | None = None,
        stream: Any = None,
        context: Context | None = None,
    ) -> None:
        if isinstance(a, Matrix):
            raise TypeError("a is a Matrix already; a[:, :] reads it into an array")
        a, lower = Sparse(a, "a") if is_sparse(a) else as_source(a), triangle(lower)
        if isinstance(a, Source | Sparse):
            like = a.stand_in if isinstance(a, Sparse) else stand_in(a, "a")
        else:
            like = a = accept(a, "a")
        if like.ndim != 2 or (lower is not None and like.shape[0] != like.shape[1]):
            expected = "a matrix" if lower is None else "a square matrix"
            raise ValueError(f"a has shape {tuple(like.shape)}; expected {expected}")
        self._describe(like.shape, working_type(like), chosen(context))
        kind_of(like).work_on(
            like, stream, lambda handle: self._upload(a, like, lower, handle)
        )

    @classmethod
    def _for_vectors(
        cls,
        shape: tuple[int, int],
        dtype: DType,
        context: Context,
        devices: _native.Context,
        conjugate: bool,
    ) -> "Matrix":
        """Of zeros. With `conjugate`, C is to write the vectors' conjugates."""
        self = cls.__new__(cls)
        self._describe(shape, dtype, context)
        self._holds_conjugate = conjugate
        self._allocate(devices, "G")
        return self

    def _describe(self, shape: tuple[int, int], dtype: DType, context: Context) -> None:
        self.shape = shape[0], shape[1]
        self.dtype = self._held_type = dtype
        self._complex_type = np.result_type(dtype, np.complex64)
        self._context = context

    def _allocate(self, devices: _native.Context, shape: str) -> None:
        self._devices, self._is_hermitian = devices, shape != "G"
        self._has_gpus = devices.gpus()[0] >= 0
        m, n = self.shape[:: -1 if self._holds_transpose else 1]
        try:
            self._native = _native.Matrix(
                devices, precision_letter(self.dtype), shape, m, n
            )
        except MemoryError as error:
            advise(error, self._has_gpus)
            raise

    def _upload(self, a: Any, like: Array, lower: bool | None, stream: int) -> None:
        """To its own card if that holds it, and else to all."""
        if isinstance(a, Sparse):
            a, is_transposed = a.compressed(self.dtype, True, False), True
        elif isinstance(a, Source):
            is_transposed = is_column_major(a, "a")
            a = reader(a, "a", like, is_transposed, False)
        else:
            a, is_transposed = row_major(a, self.dtype)
        self._holds_transpose = not is_transposed
        shape = "G" if lower is None else "L" if lower == is_transposed else "U"
        for card in self._context._home(kind_of(like).card(like)), None:
            try:
                self._allocate(self._context._on(card), shape)
                break
            except MemoryError:
                if card is None:
                    raise
        self._native.fill(a, stream)

    def __repr__(self) -> str:
        return f"<{self.shape[0]}x{self.shape[1]} bigeig.Matrix of {self.dtype}>"

    def __array__(self, *_: Any, **__: Any) -> NoReturn:
        """The host may have no room for it, so nothing converts it unasked."""
        raise TypeError("a Matrix m is not an array; m[:, :] reads it into one")

    # ---- Views ----

    @property
    def T(self) -> "Matrix":
        """The transpose."""
        view = copy.copy(self)
        view.shape, view._holds_transpose = self.shape[::-1], not self._holds_transpose
        return view

    def conj(self) -> "Matrix":
        """The complex conjugate."""
        view = copy.copy(self)
        view._holds_conjugate = (
            self._held_type.kind == "c" and not self._holds_conjugate
        )
        view._scale = self._scale.conjugate()
        return view

    @property
    def H(self) -> "Matrix":
        """The conjugate transpose."""
        return self.conj().T

    def __mul__(self, factor: Any) -> "Matrix":
        if not isinstance(factor, int | float | complex | np.number):
            return NotImplemented
        view = copy.copy(self)
        view._scale = self._scale * complex(factor)
        view.dtype = self._complex_type if np.iscomplexobj(factor) else self.dtype
        return view

    __rmul__ = __mul__

    def __truediv__(self, divisor: Any) -> "Matrix":
        return self * (1 / divisor)  # type: ignore[no-any-return]

    def __neg__(self) -> "Matrix":
        return self * -1

    # ---- Blocks ----

    def _locate(self, key: Any) -> tuple[range, range, tuple[int, ...]]:
        """The rows, the columns, and the shape that NumPy would give the block."""
        key = key if isinstance(key, tuple) else (key, slice(None))
        if len(key) != 2:
            raise IndexError(f"a Matrix has two axes, but {len(key)} were indexed")
        rows, columns = map(_span, key, self.shape)
        kept = zip(key, (rows, columns), strict=True)
        return rows, columns, tuple(len(s) for k, s in kept if isinstance(k, slice))

    def __getitem__(self, key: Any) -> Array:
        rows, columns, shape = self._locate(key)
        if self._holds_transpose:
            rows, columns = columns, rows
        x = np.empty((len(columns), len(rows)), self._held_type)
        self._native.move_block(False, rows.start, columns.start, x)
        x = np.conjugate(x, out=x) if self._holds_conjugate else x
        x = x if self._holds_transpose else x.T
        scale = self._scale if self.dtype.kind == "c" else self._scale.real
        x = x.astype(self.dtype, copy=False) if scale == 1 else x * scale
        return x.reshape(shape)[()]

    def __setitem__(self, key: Any, values: Array) -> None:
        rows, columns, shape = self._locate(key)
        x = accept(values, "the block")
        kind = kind_of(x)
        if self._scale != 1 or self.dtype != self._held_type:
            raise TypeError("a multiple of a Matrix cannot be set")
        if kind.dtype(x).kind == "c" and self.dtype.kind != "c":
            raise TypeError(f"the block is complex, which does not fit {self}")
        self._check_kind(kind, x)

        def move(rows: range, columns: range, x: Array) -> None:
            x = x if is_row_major(x, self.dtype) else kind.copy(x, self.dtype)
            self._native.move_block(True, rows.start, columns.start, x)

        def set_block(_: int) -> None:
            y = kind.module.broadcast_to(x, shape).reshape(len(rows), len(columns))
            y = y.conj() if self._holds_conjugate else y
            block = (
                (columns, rows, y) if self._holds_transpose else (rows, columns, y.T)
            )
            if self._is_hermitian:  # C ignores the entries outside its triangle
                move(block[1], block[0], block[2].T.conj())
            move(*block)

        kind.work_on(x, None, set_block)

    # ---- Products ----

    def __matmul__(self, x: Array) -> Array:
        return self._product(x, by_rows=False)

    def __rmatmul__(self, x: Array) -> Array:
        return self._product(x, by_rows=True)

    matvec = matmat = __matmul__

    def rmatvec(self, x: Array) -> Array:
        """``m.H @ x``."""
        return self.H @ x

    rmatmat = rmatvec

    def _check_kind(self, kind: Kind, x: Array) -> None:
        if kind.supported(self.dtype) != self.dtype:
            raise TypeError(f"JAX has no {self.dtype} unless jax_enable_x64 is set")
        if not self._has_gpus and kind.card(x) is not None:
            self._devices.check_reach(x)

    def _product(self, x: Array, by_rows: bool) -> Array:
        x = accept(x, "x")
        kind = kind_of(x)
        length = self.shape[not by_rows]
        if x.ndim not in (1, 2) or x.shape[-1 if by_rows else 0] != length:
            raise ValueError(f"x has shape {tuple(x.shape)}, which does not fit {self}")
        self._check_kind(kind, x)
        dtype = self._complex_type if kind.dtype(x).kind == "c" else self.dtype
        return kind.work_on(x, None, lambda _: self._apply(kind, x, dtype, by_rows))

    def _apply(self, kind: Kind, x: Array, dtype: DType, by_rows: bool) -> Array:
        """m @ x, or x @ m if the vectors are x's rows."""
        trans = "N" if by_rows == self._holds_transpose else "TC"[self._holds_conjugate]
        mirrored = self._holds_conjugate and trans == "N"  # BLAS has no letter for it
        x, scale = (x.conj(), self._scale.conjugate()) if mirrored else (x, self._scale)
        length = self.shape[by_rows]
        if x.ndim == 1:
            x = x if is_row_major(x, dtype) else kind.copy(x, dtype)
            count, across, y = 1, False, kind.empty(x, (length,), dtype)
        else:
            count = x.shape[not by_rows]
            x, is_transposed = row_major(x, dtype)
            across, y = is_transposed == by_rows, kind.empty(x, (count, length), dtype)
        (address, strides), shape = kind.layout(x), x.shape
        step = strides[0] // dtype.itemsize if len(shape) > 1 and shape[0] > 1 else 0
        self._native.multiply(
            precision_letter(dtype),
            trans,
            count,
            scale,
            address,
            max(step, shape[-1], 1),
            across,
            kind.layout(y)[0],
            max(length, 1),
        )
        y = kind.conjugate(y) if mirrored else y
        return y if by_rows or len(shape) == 1 else transposed(y)
