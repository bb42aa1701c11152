"""Solves from a Source or a Matrix, and into a sink."""

import tracemalloc

import numpy as np
import pytest
from support import MUTABLE, TYPES, assert_close, assert_pairs, definite, hermitian

import bigeig

N = 45


@pytest.fixture(autouse=True)
def small_pieces(monkeypatch):
    monkeypatch.setattr(bigeig._source, "PIECE_BYTES", 2000)


def source_of(xp, a, lower=True, order="C"):
    """The other triangle is NaN."""
    kept = np.tri(len(a), dtype=bool)
    x = np.where(kept if lower else kept.T, a, np.nan).astype(a.dtype)
    x = xp.put_in_order(x, order)
    return bigeig.Source(len(a), lambda rows, columns: x[rows, columns])


def as_numpy(xp, x):
    """JAX's blocks go through the host."""
    return x if xp.name == "jax" and isinstance(x, np.ndarray) else xp.get(x)


@pytest.mark.parametrize("dtype", TYPES)
@pytest.mark.parametrize("lower", [True, False])
def test_source(xp, dtype, lower):
    a, b = hermitian(N, dtype), definite(N, dtype)
    results = bigeig.eigh(source_of(xp, a, lower), lower=lower)
    assert_pairs(a, *(as_numpy(xp, x) for x in results))
    results = bigeig.eigh(source_of(xp, a, lower), source_of(xp, b, lower), lower=lower)
    assert_pairs(a, *(as_numpy(xp, x) for x in results), b)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("lower", [True, False])
def test_source_in_either_order_and_a_sink(xp, order, lower):
    a, b = hermitian(N, np.complex128), definite(N, np.complex128)
    v = np.zeros_like(a)

    def keep(first, values, vectors):
        v[:, first : first + len(values)] = as_numpy(xp, vectors)

    source = source_of(xp, a, lower, order)
    given_b = b if xp.name.startswith("jax") else xp.put(b)  # its blocks become NumPy's
    w = bigeig.eigh(source, given_b, lower=lower, sink=keep)
    assert_pairs(a, as_numpy(xp, w), v, b)


@pytest.mark.parametrize("order", "CF")
def test_blocks_are_copied_in_their_own_order(order, monkeypatch):
    a, steps = np.array(hermitian(N), order=order), set()

    def assign(to, x):
        steps.add((to.strides[-1], x.strides[-1]))
        to[...] = x

    monkeypatch.setattr(bigeig._arrays.NUMPY, "_assign", assign)
    bigeig.eigvalsh(bigeig.Source(N, lambda i, j: a[i, j]))
    assert steps == {(a.itemsize, a.itemsize)}


@pytest.mark.parametrize("order", "CF")
def test_arrays_beside_a_source_and_a_sink(xp, order):
    a, b = hermitian(N, np.complex128), definite(N, np.complex128)
    parts = {}
    w = bigeig.eigh(
        xp.put_in_order(a.conj(), order).conj(),
        source_of(xp, b),
        subset_by_index=(3, 40),
        sink=lambda first, values, vectors: parts.update({first: (values, vectors)}),
    )
    values, v = (
        np.concatenate([as_numpy(xp, parts[k][i]) for k in sorted(parts)], axis=-1)
        for i in (0, 1)
    )
    assert np.array_equal(values, xp.get(w)) and len(values) == 38
    assert_pairs(a, values, v, b)


@pytest.mark.parametrize("order", "CF")
@pytest.mark.parametrize("lower", [None, True, False])
def test_resident_matrix(xp, order, lower):
    a, b = hermitian(N, np.complex128), definite(N, np.complex128)
    m = bigeig.Matrix(xp.put_in_order(a, order), lower=lower)
    assert_pairs(a, *bigeig.eigh(m))
    assert_pairs(a, *bigeig.eigh(m, b, type=2), b, 2)
    assert_close(m @ np.ones(N), a.sum(axis=1), N)


def test_no_array_of_the_matrix():
    n, traces = 600, []
    counts = np.arange(1.0, n + 1)
    a = bigeig.Source(n, lambda i, j: np.minimum.outer(counts[i], counts[j]))
    with bigeig.Context("cpu", method="two-stage", band=16, block=32):
        tracemalloc.start()
        bigeig.eigh(a, sink=lambda _, w, v: traces.append((w * v * v).sum()))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
    assert peak < 8 * n * n / 2
    assert sum(traces) == pytest.approx(counts.sum(), rel=1e-12)


@pytest.mark.kinds(*MUTABLE)
def test_an_exception_cancels(xp):
    a = hermitian(N)

    def refuse(*_):
        raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        bigeig.eigh(xp.put(a), sink=refuse)
    later = bigeig.Source(N, lambda i, j: refuse() if i.stop > 1 else xp.put(a[i, j]))
    with pytest.raises(KeyError, match="mine") as caught:
        bigeig.eigh(later)
    assert not any("theirs" in entry.locals for entry in caught.traceback)
    assert_pairs(a, *map(xp.get, bigeig.eigh(source_of(xp, a))))


def test_a_sink_may_change_its_arrays(xp):
    def spoil(_, w, v):
        w *= 0

    a = hermitian(N)
    assert_close(xp.get(bigeig.eigh(xp.put(a), sink=spoil)), np.linalg.eigvalsh(a), N)


def test_bad_sources_and_sinks():
    a = hermitian(N)
    with pytest.raises(ValueError, match=r"a block of a has shape \(45, 45\)"):
        bigeig.eigh(bigeig.Source(N, lambda i, j: a))
    with pytest.raises(TypeError, match="complex128, but its first entry"):
        bigeig.eigh(bigeig.Source(N, lambda i, j: a[i, j] * (1j if i.stop > 1 else 1)))
    with pytest.raises(ValueError, match="order 0"):
        bigeig.eigh(bigeig.Source(0, print))
    for options in {"out": np.empty((N, N))}, {"eigvals_only": True}:
        with pytest.raises(ValueError, match="sink"):
            bigeig.eigh(a, sink=print, **options)
    with pytest.raises(ValueError, match="sink"):
        bigeig.eigh(np.stack([a, a]), sink=print)
    with pytest.raises(TypeError, match="sink is 3"):
        bigeig.eigh(a, sink=3)
    with pytest.raises(TypeError, match="b cannot be a Matrix"):
        bigeig.eigh(a, bigeig.Matrix(a))
    with pytest.raises(ValueError, match="another context"):
        bigeig.eigh(bigeig.Matrix(a), context=bigeig.Context("cpu"))


def test_plan_with_host_memory():
    alone = bigeig.plan(92673, device_memory="24GiB")
    helped = bigeig.plan(92673, device_memory="24GiB", host_memory="64GiB")
    assert not alone.fits and helped.fits and helped.host_bytes > 2 * 92673**2


def test_blocks_that_several_threads_copy():
    n, diagonals = 1600, np.cos(np.arange(3199) ** 2)
    a = np.lib.stride_tricks.sliding_window_view(diagonals, n)  # its rows overlap
    v = np.empty((n, n))

    def keep(first, w, vectors):
        v[:, first : first + len(w)] = vectors

    context = bigeig.Context("cpu", block=2048)
    for x in a, a.copy():
        source = bigeig.Source(n, lambda i, j, x=x: x[i, j])
        w = bigeig.eigh(source, sink=keep, context=context)
        assert_close((v * w) @ v.T, a, n)


@pytest.mark.parametrize("device", ["cpu", pytest.param(0, marks=pytest.mark.gpu)])
def test_a_tiny_matrix_has_every_way_out(device):
    a, context, got = hermitian(8), bigeig.Context(device), []
    w, v = bigeig.eigh(a, resident=True, context=context)
    assert_pairs(a, w, v[:, :])
    w = bigeig.eigh(a, sink=lambda first, w, v: got.append(v), context=context)
    assert_pairs(a, w, np.hstack(got))
