"""What bigeig needs from a kind of array, and how NumPy's arrays give it."""

import traceback
from collections.abc import Callable, Sequence
from typing import Any, TypeVar

import numpy as np

from . import _native

Array = Any  # of NumPy, PyTorch, CuPy or JAX
DType = np.dtype[Any]
Result = TypeVar("Result")

# A type that NumPy lacks passes for one that is converted alike.
NARROW_REAL, NARROW_COMPLEX = np.dtype(np.float16), np.dtype("F").newbyteorder()


def room_for(size: int) -> int:
    """More bytes than the results, the copies and the solve of so many bytes take."""
    return 5 * size + 2**30


def _has_whole_rows(x: Array) -> bool:
    down, across = x.strides
    return x.flags.aligned and across == x.itemsize and down > 0 and not down % across


def _has_mask(x: Array) -> bool:
    """NumPy drops the masks of a list's members."""
    if isinstance(x, Sequence) and not isinstance(x, str | bytes | memoryview):
        return not set(map(type, x)) <= {int, float} and any(map(_has_mask, x))
    return bool(np.ma.is_masked(x))


class Kind:
    """The other kinds override what differs. All name dtypes as NumPy does."""

    module: Any = np
    linalg_error: type[Exception] = np.linalg.LinAlgError

    def accept(self, x: Array, name: str) -> Array:
        """x as a plain array of this kind, or an error that says why it is none."""
        if type(x) is np.ndarray:
            return x
        if hasattr(x, "toarray"):
            raise ValueError(f"{name} is sparse; pass {name}.toarray()")
        if hasattr(x, "__array__") and not _has_mask(x):
            x = np.asanyarray(x)  # a netCDF variable gives a masked array
        if _has_mask(x):
            raise ValueError(f"{name} has masked entries; fill them first")
        return np.asarray(x)

    def is_sparse(self, x: Array) -> bool:
        return False

    def dtype(self, x: Array) -> DType:
        dtype: DType = x.dtype
        if dtype.isbuiltin == 2:  # another package's, such as bfloat16
            if np.can_cast(dtype, np.float32):
                return NARROW_REAL
            if np.can_cast(dtype, np.complex64):
                return NARROW_COMPLEX
        return dtype

    def supported(self, dtype: DType) -> DType:
        """The type that stands in for one of LAPACK's four."""
        return dtype

    def device(self, x: Array) -> object:
        return None

    def card(self, x: Array) -> int | None:
        """CUDA's number for x's GPU, or None on the host."""
        return None

    def strides(self, x: Array) -> Sequence[int] | None:
        """In entries. None if memory does not simply hold x's values."""
        if not x.flags.aligned or any(step % x.itemsize for step in x.strides):
            return None
        return [step // x.itemsize for step in x.strides]

    def layout(self, x: Array) -> tuple[int, list[int]]:
        """The address of x's first entry, and its strides in bytes."""
        return x.ctypes.data, list(x.strides)

    def writable(self, x: Array) -> bool:
        return bool(x.flags.writeable)

    def will_write(self, x: Array) -> None:
        """Tells x's library of a change that it would not see."""

    def needs_gradient(self, x: Array) -> bool:
        return False

    def is_traced(self, x: Array) -> bool:
        """Whether x's library is recording a graph of what is done to it."""
        return False

    def record(self, call: Any) -> Any:
        """Solves within the graph, or with a gradient."""
        raise TypeError("NumPy's arrays are not traced")

    def lazily_conjugated(self, x: Array) -> bool:
        """If so, x.conj() is a view whose memory holds its values."""
        return False

    def empty(self, like: Array, shape: tuple[int, ...], dtype: DType) -> Array:
        """A new row-major array on like's device."""
        return self.module.empty(shape, dtype)

    def copy(self, x: Array, dtype: DType) -> Array:
        """A new row-major array with x's values."""
        return x.astype(dtype, order="C")

    def conjugate(self, x: Array) -> Array:
        """In place, if this kind of array can change."""
        return self.module.conjugate(x, out=x)

    def equal(self, x: Array, y: Array) -> bool:
        return bool((x == y).all())

    def to_numpy(self, x: Array, dtype: DType) -> Array:
        return np.asarray(x, dtype)

    def from_numpy(self, like: Array, x: Array) -> Array:
        """On like's device, which is current. It may share x's memory."""
        return self.module.asarray(x)

    def block(self, x: Array, row: int, column: int, size: int) -> Array:
        """Square, unless it meets an edge."""
        return x[..., row : row + size, column : column + size]

    def compiled(self, function: Callable[..., Array], constants: int) -> Any:
        """For many calls. So many of the first arguments are no arrays."""
        return function

    def borrow(self, block: Array) -> Array:
        """An array of this kind on C's memory."""
        return block

    def assign(self, to: Array, x: Array) -> None:
        """to[...] = x, for a row-major `to`. It works between cards, and then waits.

        Either may be on C's memory, so no traceback may keep them.
        """
        try:
            self._assign(to, x)
        except BaseException as error:
            del to, x
            traceback.clear_frames(error.__traceback__)
            raise

    def _assign(self, to: Array, x: Array) -> None:
        if type(x) is np.ndarray and x.dtype == to.dtype and _has_whole_rows(x):
            _native.copy(to, x)  # on several threads
        else:
            to[...] = x

    def work_on(
        self, x: Array, stream: Any, work: Callable[[int], Result], size: int = 0
    ) -> Result:
        """Calls work with x safe to read and its device current. It gets C's stream.

        For a solve of `size` bytes, a pool first gives back its idle memory if too
        little is free. Later it could not: results that are cut from a big idle block
        pin all of it.

        This is no context manager, because Ctrl-C can land between a generator's yield
        and the with block, and the device and stream would then stay current.
        """
        if stream is not None:
            raise TypeError("stream is only for PyTorch and CuPy arrays on a GPU")
        return work(0)


# Each kind enters its usual type of array, which is then quick to tell.
BY_TYPE: dict[type, Kind] = {}
