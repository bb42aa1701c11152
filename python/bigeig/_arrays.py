"""Brings arrays of any kind, type and strides into the form that _native takes."""

import sys
from contextlib import suppress
from types import SimpleNamespace
from typing import Any

import numpy as np

from ._kind import BY_TYPE, Array, DType, Kind

NUMPY = BY_TYPE[np.ndarray] = Kind()


def _is_instance(x: Array, module: str, name: str) -> bool:
    """Imports nothing: a library that is not loaded has made no array."""
    return isinstance(x, getattr(sys.modules.get(module), name, ()))


def kind_of(x: Array) -> Kind:
    if kind := BY_TYPE.get(type(x)):
        return kind
    if _is_instance(x, "torch", "Tensor"):
        from . import _torch

        return _torch.kind
    if _is_instance(x, "cupy", "ndarray"):
        from . import _cupy

        return _cupy.kind
    if _is_instance(x, "jax", "Array"):
        from . import _jax

        return _jax.kind
    return NUMPY


def refuse_gradient(x: Array, name: str) -> None:
    """Only bigeig's operator takes a tensor with a gradient."""
    if kind_of(x).needs_gradient(x):
        raise NotImplementedError(
            f"{name} needs a gradient, but there is no gradient with b, out, sink, a "
            "sparse matrix, a Source or a Matrix; detach the tensors, or use no_grad"
        )


def accept(x: Array, name: str) -> Array:
    """x's values alone."""
    refuse_gradient(x, name)
    kind, given = kind_of(x), type(x).__name__
    x = kind.accept(x, name)
    if kind.dtype(x).kind not in "biufc":
        fault = f"has dtype {x.dtype}" if x.ndim else f"is a {given}"
        raise ValueError(f"{name} {fault}; it must be an array of numbers")
    return x


def lapack_type(*types: Any) -> DType:
    """As in SciPy, single precision if that holds every value of the types."""
    common = np.result_type(np.float32, *types)
    if common.kind == "c":
        return np.dtype(np.complex64 if common.itemsize == 8 else np.complex128)
    return np.dtype(np.float32 if common.itemsize == 4 else np.float64)


def working_type(*arrays: Array) -> DType:
    types = [kind_of(x).dtype(x) for x in arrays]
    return kind_of(arrays[0]).supported(lapack_type(*types))


def precision_letter(dtype: DType) -> str:
    return {"f": "s", "d": "d", "F": "c", "D": "z"}[dtype.char]


def transposed(x: Array) -> Array:
    return x.swapaxes(-1, -2)


def is_row_major(x: Array, dtype: DType) -> bool:
    """Whether C can take x where it is. Rows may have gaps. A vector is one row."""
    kind = kind_of(x)
    strides = kind.strides(x) if kind.dtype(x) == dtype else None
    if strides is None or min(strides) < 0:
        return False
    rows, columns = (1, *x.shape)[-2:]
    return (columns < 2 or strides[-1] == 1) and (rows < 2 or strides[-2] >= columns)


def in_place(x: Array, dtype: DType) -> tuple[Array, bool] | None:
    """A row-major view of x or of its transpose, and whether it is the transpose."""
    if is_row_major(x, dtype):
        return x, False
    if is_row_major(transposed(x), dtype):
        return transposed(x), True
    return None


def row_major(x: Array, dtype: DType) -> tuple[Array, bool]:
    """As in_place, with a copy if there is no such view."""
    return in_place(x, dtype) or (kind_of(x).copy(x, dtype), False)


def _addresses(x: Array) -> Array:
    """A NumPy array that lies where x does. That may be a GPU, so it is never read."""
    address, strides = kind_of(x).layout(x)
    interface = {
        "version": 3,
        "data": (address, True),
        "typestr": f"|V{x.itemsize}",
        "shape": tuple(x.shape),
        "strides": tuple(strides),
    }
    return np.asarray(SimpleNamespace(__array_interface__=interface))


def overlap(x: Array, y: Array) -> bool:
    """For arrays of any kinds. True too where it would take long to tell."""
    effort: Any = 10**5  # NumPy's annotation allows only none, or no limit
    return bool(np.may_share_memory(_addresses(x), _addresses(y), max_work=effort))


def can_replace(z: Array, a: Array) -> bool:
    """Whether each matrix of z begins where a's does, and meets no other of a's."""
    return kind_of(z).layout(z) == kind_of(a).layout(a) and can_overwrite(a)


def can_overwrite(x: Array) -> bool:
    """False too if entries may share memory, as in a broadcast view."""
    kind = kind_of(x)
    strides = kind.strides(x) if kind.writable(x) else None
    if strides is None:
        return False
    reach = 0
    for step, length in sorted(zip(map(abs, strides), x.shape, strict=True)):
        if length > 1 and step <= reach:
            return False
        reach += step * (length - 1)
    return True


def transpose_in_place(x: Array, dtype: DType) -> None:
    """Of square matrices, with two blocks of scratch."""
    kind, n, size = kind_of(x), x.shape[-1], 512
    for i in range(0, n, size):
        for j in range(i, n, size):
            upper = x[..., i : i + size, j : j + size]
            lower = x[..., j : j + size, i : i + size]
            old_upper, old_lower = kind.copy(upper, dtype), kind.copy(lower, dtype)
            upper[...], lower[...] = transposed(old_lower), transposed(old_upper)


def release_pools(gpus: list[int]) -> None:
    """Gives CUDA the memory that PyTorch and CuPy keep idle. -1 is a cpu device."""
    gpus = [gpu for gpu in gpus if gpu >= 0]
    if torch := sys.modules.get("torch"):
        torch.cuda.empty_cache()
    if cupy := sys.modules.get("cupy"):
        with suppress(cupy.cuda.runtime.CUDARuntimeError):  # there may be no driver
            for gpu in gpus or [cupy.cuda.runtime.getDevice()]:
                with cupy.cuda.Device(gpu):
                    cupy.get_default_memory_pool().free_all_blocks()
