"""Whether the triangle that a solve does not use agrees with the one that it does.

In each row, an entry of A - A^H counts as rounding up to

      eps^(1/2) (the row's largest entry off the diagonal)
    + eps^(3/4) (its entry on the diagonal)
    + 8 eps (the largest entry of all rows that differ from their mirror images)

The first term allows for products and inverses that have lost half their digits. The
second is smaller, so that a shift of the spectrum hides little. The third is for rows
that hold only the rounding errors of others, as in Q^H A Q if A has a null space. A row
that is exactly Hermitian shows no such errors, so padding of any size hides nothing.
"""

import math
import warnings
from collections.abc import Callable, Iterator
from functools import partial
from inspect import currentframe
from typing import Any

import numpy as np

from . import _native
from ._arrays import NUMPY, kind_of, transposed
from ._kind import Array, DType, Kind
from ._source import Source, block_of
from ._sparse import Compressed

# Of a block on a GPU. The pass holds a few temporary arrays of this size.
BLOCK_BYTES = 2**25
# So few are copied to the host, which is quicker than starting the pass's many kernels.
FEW_ENTRIES = 2**14


def _sizes(library: Any, x: Array, imaginary: Array = None) -> Array:
    return abs(x) if imaginary is None else library.maximum(abs(x), abs(imaginary))


def _measure_block(library: Any, central: bool, own: Array, image: Array) -> Array:
    """For the block's rows, and for its columns, which are the rows of its image.

    By real and imaginary parts, as conj() does not hold in PyTorch's operators.
    """
    image, used = transposed(image), library.tril(own, -1) if central else own
    if own.dtype == own.real.dtype:
        gaps, sizes = _sizes(library, own - image), _sizes(library, used)
    else:
        gaps = _sizes(library, own.real - image.real, own.imag + image.imag)
        sizes = _sizes(library, used.real, used.imag)
    return [
        library.stack([library.amax(gaps, axis), library.amax(sizes, axis)])
        for axis in (-1, -2)
    ]


def _mirrored_blocks(
    block: Callable[[int, int, int], Array], n: int, size: int
) -> Iterator[tuple[int, int, Array, Array]]:
    for i in range(0, n, size):
        for j in range(0, i + 1, size):
            yield i, j, block(i, j, size), block(j, i, size)


def measure_blocks(
    kind: Kind, blocks: Iterator[tuple[int, int, Array, Array]]
) -> Array:
    """As asymmetry.h. It does not wait for a card."""
    library = kind.module
    measure, diagonal = kind.compiled(_measure_block, constants=2), []
    found: dict[int, Array] = {}
    for i, j, own, image in blocks:
        rows, columns = measure(library, i == j, own, image)
        for k, here in (i, rows), (j, columns):
            found[k] = library.maximum(found[k], here) if k in found else here
        if i == j:
            diagonal.append(abs(own.diagonal(0, -2, -1).real)[None])
    parts = [library.concatenate(p, -1) for p in (list(found.values()), diagonal)]
    return library.concatenate(parts)


def _blocks_on_card(x: Array) -> Iterator[tuple[int, int, Array, Array]]:
    size = max(math.isqrt(BLOCK_BYTES // x.itemsize // math.prod(x.shape[:-2])), 1)
    return _mirrored_blocks(partial(kind_of(x).block, x), x.shape[-1], size)


def _measure_on_card(x: Array, is_transposed: bool) -> Array:
    kind, blocks = kind_of(x), _blocks_on_card(transposed(x) if is_transposed else x)
    return kind.to_numpy(measure_blocks(kind, blocks), np.dtype(float))


def _is_exactly_hermitian(x: Array) -> bool:
    if math.prod(x.shape) * x.itemsize <= 2 * BLOCK_BYTES:
        return _are_images(x, x)
    return all(_are_images(own, image) for _, _, own, image in _blocks_on_card(x))


def _are_images(x: Array, image: Array) -> bool:
    """Most matrices are exactly Hermitian, and two kernels can tell."""
    kind, image = kind_of(x), transposed(image)
    if kind.dtype(x).kind != "c":
        return kind.equal(x, image)
    return bool(((x.real == image.real) & (x.imag == -image.imag)).all())


def _measure_on_host(x: Array, is_transposed: bool) -> Array:
    found = np.empty((*x.shape[:-1], 3))
    _native.measure_asymmetry(x, not is_transposed, found)  # C sees the transpose of x
    return np.moveaxis(found, -1, 0)


def _callers_level() -> int:
    """For a warning of this function's caller: the first frame that is the user's."""
    frame, level = currentframe(), 0
    while frame and frame.f_globals.get("__name__", "").startswith(
        ("bigeig.", "torch.")
    ):
        frame, level = frame.f_back, level + 1
    return level


def warn_unless_hermitian(x: Array, is_transposed: bool, name: str) -> bool:
    """x is row-major, and may be the transpose of the user's. True if it warns."""
    kind = kind_of(x)
    if kind.card(x) is None:
        found = _measure_on_host(x, is_transposed)
    elif _is_exactly_hermitian(x):
        return False
    elif math.prod(x.shape) <= FEW_ENTRIES:
        on_host = np.ascontiguousarray(kind.to_numpy(x, kind.dtype(x)))
        found = _measure_on_host(on_host, is_transposed)
    else:
        found = _measure_on_card(x, is_transposed)
    return bool(warn_of_gaps(found, kind.dtype(x), name).any())


def check_dataset(source: Source, dtype: DType, name: str) -> None:
    """Reads it once, or twice if it is not exactly Hermitian."""

    def block(row: int, column: int, size: int) -> Array:
        rows, columns = (slice(k, min(k + size, source.n)) for k in (row, column))
        return np.asarray(block_of(source, rows, columns, name), dtype)

    blocks = partial(
        _mirrored_blocks, block, source.n, math.isqrt(BLOCK_BYTES // dtype.itemsize)
    )
    if not all(_are_images(own, image) for _, _, own, image in blocks()):
        warn_of_gaps(measure_blocks(NUMPY, blocks()).astype(float), dtype, name)


@np.errstate(invalid="ignore")
def check_sparse(x: Compressed, is_transposed: bool, name: str) -> None:
    n = len(x.starts) - 1
    i, j = np.repeat(np.arange(n), np.diff(x.starts)), x.columns
    places, mirrored = i * n + j, j * n + i
    at = np.minimum(np.searchsorted(places, mirrored), len(places) - 1)
    gaps = x.values - np.where(places[at] == mirrored, x.values[at].conj(), 0)
    sizes, used = (
        _sizes(np, x.values.real, x.values.imag),
        i < j if is_transposed else i > j,
    )
    found = np.zeros((3, n))
    for rows in i, j:
        np.maximum.at(found[0], rows, _sizes(np, gaps.real, gaps.imag))
        np.maximum.at(found[1], rows[used], sizes[used])
    found[2, i[i == j]] = abs(x.values[i == j].real)
    warn_of_gaps(found, x.values.dtype, name)


def warn_of_gaps(found: Array, dtype: DType, name: str) -> Array:
    """For each matrix, whether the warning is about it."""
    gap, off_diagonal, diagonal = found
    largest = np.maximum(off_diagonal, diagonal)
    # What is not finite in the lower triangle is an error, which C reports.
    if not gap.any() or not np.isfinite(largest).all():
        return np.zeros(gap.shape[:-1], bool)
    eps = float(np.finfo(dtype).eps)
    spread = 8 * eps * largest.max(-1, where=gap != 0, initial=0, keepdims=True)
    differs = ~(gap <= eps**0.5 * off_diagonal + eps**0.75 * diagonal + spread).all(-1)
    if differs.any():
        warnings.warn(
            f"{name} is not Hermitian (symmetric, if real), and only its lower "
            "triangle is used; pass lower=True or lower=False if that is meant",
            RuntimeWarning,
            stacklevel=_callers_level(),
        )
    return differs
