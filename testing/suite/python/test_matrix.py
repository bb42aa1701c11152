"""Resident matrices."""

from itertools import product

import numpy as np
import pytest
from support import TYPES, adjoint, assert_close, general, hermitian

import bigeig


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("order", "CF")
def test_general_products(xp, order, dtype):
    a = general((23, 17), dtype)
    m = bigeig.Matrix(xp.put_in_order(a, order))
    assert (m.shape, m.dtype) == (a.shape, a.dtype)
    for count in (), (3,):
        x, y = general((17, *count), dtype, 1), general((23, *count), dtype, 2)
        assert_close(xp.get(m @ xp.put(x)), a @ x, 23)
        assert_close(xp.get(xp.put(y.T) @ m), y.T @ a, 23)
        assert_close(xp.get(m.rmatvec(xp.put(y))), adjoint(a) @ y, 23)


@pytest.mark.parametrize("lower", [True, False])
@pytest.mark.parametrize("order", "CF")
def test_one_triangle(xp, order, lower):
    a, x = hermitian(23, "D"), general(23, "D")
    half = np.tril(a) if lower else np.triu(a)
    m = bigeig.Matrix(xp.put_in_order(half, order), lower=lower)
    assert_close(xp.get(m @ xp.put(x)), a @ x, 23)
    assert_close(xp.get(xp.put(x) @ m), x @ a, 23)


@pytest.mark.parametrize("lower", [None, True])
@pytest.mark.parametrize("real, dtype", ["fF", "dD"])
def test_real_matrix_and_complex_vectors(xp, real, dtype, lower):
    a = hermitian(23, real)
    m = bigeig.Matrix(a, lower=lower)
    for count in (), (1,), (40,):
        x = general((23, *count), dtype)
        for y in m @ xp.put(x), m.rmatvec(xp.put(x)):
            assert xp.get(y).dtype == x.dtype
            assert_close(xp.get(y), a @ x, 23)
        assert_close(xp.get(xp.put(x.T) @ m), x.T @ a, 23)


@pytest.mark.parametrize("real, dtype", ["ff", "DD", "dD"])
@pytest.mark.parametrize("lower", [None, True])
def test_vectors_in_either_order_on_every_route(xp, lower, real, dtype):
    a = hermitian(300, real)
    device = 0 if xp.gpu else "cpu"
    context = bigeig.Context(device, block=128, strict=not xp.gpu)
    m = bigeig.Matrix(a, lower=lower, context=context)
    for count, order in product([1, 5, 70, 290], "CF"):
        x = general((300, count), dtype)
        assert_close(xp.get(m @ xp.put_in_order(x, order)), a @ x, 300)
        assert_close(xp.get(xp.put_in_order(x.T, order) @ m), x.T @ a, 300)
        assert_close(xp.get(m.conj() @ xp.put_in_order(x, order)), a.conj() @ x, 300)


def test_rows_with_gaps(xp):
    a, x = general((5, 7)), general((3, 9))
    assert_close(xp.get(xp.put(x)[:, 1:6] @ bigeig.Matrix(a)), x[:, 1:6] @ a, 5)


def test_other_types_and_strides(xp):
    a, x = general((8, 8)), general(16, "D")
    m = bigeig.Matrix(a[::-1])
    assert_close(xp.get(m @ xp.put(x)[::2]), a[::-1] @ x[::2], 8)
    assert_close(xp.get(m @ xp.put(np.arange(8))), a[::-1] @ np.arange(8), 8)


def test_matrix_is_a_copy_that_outlives_its_context():
    a = np.eye(3)
    m = bigeig.Matrix(a, context=bigeig.Context("cpu"))
    a[:] = 0
    assert (m @ [1, 2, 3]).tolist() == [1, 2, 3]


def test_empty():
    assert (bigeig.Matrix(np.ones((2, 0))) @ np.ones(0)).tolist() == [0, 0]
    assert (bigeig.Matrix(np.ones((2, 3))) @ np.ones((3, 0))).shape == (2, 0)


def test_wrong_shapes():
    with pytest.raises(ValueError, match="expected a matrix"):
        bigeig.Matrix(np.ones(3))
    with pytest.raises(ValueError, match="square"):
        bigeig.Matrix(np.ones((2, 3)), lower=True)
    with pytest.raises(ValueError, match=r"shape \(2,\).*2x3"):
        bigeig.Matrix(np.ones((2, 3))) @ np.ones(2)
