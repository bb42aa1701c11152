"""The warning for a matrix that is not Hermitian, and the passes behind it."""

import numpy as np
import pytest
from scipy.linalg import block_diag
from support import MUTABLE, TYPES, adjoint, assert_close, definite, general, hermitian

import bigeig
from bigeig import _hermitian

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")


def warns(*arrays):
    """Here the warning is an error, which saves the solve."""
    with pytest.raises(RuntimeWarning, match="a is not Hermitian"):
        bigeig.eigvalsh(*arrays)


@pytest.fixture(params=["own pass", "card's pass"])
def either_pass(request, monkeypatch):
    if request.param == "card's pass":
        monkeypatch.setattr(_hermitian, "_measure_on_host", _hermitian._measure_on_card)
        monkeypatch.setattr(_hermitian, "FEW_ENTRIES", 0)


def test_warning_unless_hermitian(xp):
    symmetric = general((5, 5), "D") + general((5, 5), "D").T
    for a in general((5, 5)), symmetric, np.diag([1, 1j]), np.array([[1, 2], [3, 4]]):
        with pytest.warns(RuntimeWarning, match="a is not Hermitian") as caught:
            bigeig.eigvalsh(xp.put(a))
        assert caught[0].filename == __file__
    with pytest.warns(RuntimeWarning, match="b is not Hermitian"):
        bigeig.eigh(xp.put(hermitian(5)), xp.put(np.tril(definite(5))))


@pytest.mark.parametrize("order", "CF")
def test_what_a_sample_would_miss(xp, order):
    ring, hop, nan = (np.eye(200, k=1) + np.eye(200, k=-1) for _ in range(3))
    ring[0, 199], hop[100, 63], nan[63, 100] = 1, 1, np.nan
    shifted = (2e4 * np.eye(200) + np.triu(general((200, 200)))).astype("f")
    stack = hermitian(3, stack=(2, 9)) * 1e12
    stack[1, 7] = general((3, 3))
    for a in ring, hop, nan, shifted, stack:
        warns(xp.put_in_order(a, order))


@pytest.mark.kinds(*MUTABLE)
@pytest.mark.parametrize("dtype", TYPES)
def test_large_entries_hide_nothing_in_other_rows(xp, dtype, either_pass):
    large = 1e6 if np.finfo(dtype).bits == 32 else 1e13
    small, mixed = np.triu(hermitian(20, dtype)), np.argsort(general(23))
    rounded = large / 4 * hermitian(3, dtype)
    rounded[0, 1] *= 1 + np.finfo(dtype).eps
    blocks = large * np.eye(3), 1e30 * np.eye(3), 1e30 * hermitian(3, dtype), rounded
    penalty = np.triu(hermitian(23, dtype)) + np.diag(large * (mixed < 3))
    for a in *(block_diag(small, block) for block in blocks), penalty:
        warns(xp.put(a.astype(dtype)))
        warns(xp.put(a[mixed][:, mixed].astype(dtype)))


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("order", "CF")
def test_any_one_entry(order, dtype):
    """At the edges of tiles, in a block of a larger array that takes two threads."""
    n, places = 1030, [0, 1, 127, 128, 600, 1023, 1024, 1029]
    a = np.array(hermitian(n + 1, dtype), order=order)[1:, 1:]
    for i in places:
        for j in places:
            if i != j or a.dtype.kind == "c":
                before = a[i, j]
                a[i, j] += 0.01j if a.dtype.kind == "c" and (i + j) % 2 == 0 else 0.01
                warns(a)
                a[i, j] = before


def test_threads_keep_nothing_of_the_matrix_before():
    stack = np.stack([general((1030, 1030)), np.zeros((1030, 1030))] * 4)
    found = _hermitian._measure_on_host(stack, False)
    assert found[:, ::2].all() and not found[:, 1::2].any()


@pytest.mark.parametrize("dtype", TYPES)
def test_each_pass_measures_every_entry(xp, dtype, monkeypatch):
    """The pass for GPUs runs on the host too, with blocks that leave a ragged edge."""

    def largest(x):
        return np.maximum(abs(x.real), abs(x.imag)).max(-1)

    def without_nan(x):
        return np.where(np.isnan(x), np.inf, x)

    a = general((2, 150, 150), dtype)
    a[1, 140, 3] = np.nan
    monkeypatch.setattr(_hermitian, "BLOCK_BYTES", 2 * 60 * 60 * a.itemsize)
    passes = [_hermitian._measure_on_card] + [_hermitian._measure_on_host] * (
        not xp.gpu or xp.name == "numpy"
    )
    for is_transposed in [False, True] if xp.name != "jax" else [False]:
        user = a.swapaxes(1, 2) if is_transposed else a
        used = np.tril(user, -1)
        parts = (
            a - adjoint(a),
            used + adjoint(used),
            a.diagonal(0, 1, 2).real[..., None],
        )
        expected = without_nan([largest(x) for x in parts])
        for measure in passes:
            np.testing.assert_array_equal(
                without_nan(measure(xp.put(a), is_transposed)), expected
            )


@pytest.mark.parametrize("dtype", TYPES)
def test_no_warning_for_rounding_or_a_named_triangle(xp, dtype):
    q, w = np.linalg.qr(general((90, 90), dtype))[0], np.arange(90, dtype="f")
    product = q * w @ adjoint(q)
    ill = np.linalg.inv(
        q * np.geomspace(1, np.finfo(dtype).eps ** 0.4, 90) @ q.conj().T
    )
    for a in product, adjoint(q) @ product @ q, q * (w + 2e4) @ adjoint(q), ill:
        assert_close(xp.get(bigeig.eigvalsh(xp.put(a))), np.linalg.eigvalsh(a), 90)
    assert bigeig.eigvalsh([[1, 5], [0, 1]], lower=True).tolist() == [1, 1]


@pytest.mark.kinds(*MUTABLE)
@pytest.mark.parametrize("dtype", TYPES)
def test_no_warning_for_rows_of_rounding_errors(xp, dtype, either_pass):
    n = 90
    q, scales = (
        np.linalg.qr(general((n, n), dtype))[0],
        np.geomspace(1, 1e-9, n, dtype="f"),
    )
    forms = [
        np.diag(np.arange(n) < n // 2),
        np.diag(np.arange(n) < 1),
        np.diag(scales),
        block_diag([[0, 1], [1, 0]], np.zeros((n - 2, n - 2))),
    ]
    rotated_back = [adjoint(q) @ (q @ x.astype(dtype) @ adjoint(q)) @ q for x in forms]
    for a in *rotated_back, scales[:, None] * adjoint(q) @ (q * scales):
        assert not _hermitian.warn_unless_hermitian(xp.put(a), False, "a")
