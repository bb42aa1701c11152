"""Sharing a GPU and a process with PyTorch, CuPy and JAX."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import assert_close, assert_solves, hermitian, run_python

import bigeig

POOLED = ["torch-gpu", "cupy-gpu"]
SPIN = """extern "C" __global__ void spin(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}"""


def side_stream(xp):
    """A stream that the default one does not wait for, and a block that enters it."""
    if xp.name == "torch":
        xp.module.cuda.synchronize()
        stream = xp.module.cuda.Stream()
        return stream, xp.module.cuda.stream(stream)
    xp.module.cuda.Device().synchronize()
    stream = xp.module.cuda.Stream(non_blocking=True)
    return stream, stream


def keep_busy(xp, cycles):
    if xp.name == "torch":
        xp.module.cuda._sleep(cycles)
    else:
        xp.module.RawKernel(SPIN, "spin")((1,), (1,), (np.int64(cycles),))


@pytest.mark.kinds(*POOLED)
@pytest.mark.parametrize("how", ["inside", "outside", "named"])
@pytest.mark.parametrize("step", [1, 2])
def test_array_still_being_written(xp, how, step):
    a = hermitian(200)
    source, target = xp.put(a), xp.put(np.zeros_like(a))
    view, expected = target[::step, ::step], a[::step, ::step]
    stream, inside = side_stream(xp)
    options = {"lower": True, "stream": stream if how == "named" else None}
    bigeig.eigh(view, **options)  # loading kernels and allocating would wait too
    with inside:
        keep_busy(xp, 2 * 10**8)
        target[...] = source
        if how == "inside":
            assert_solves(xp, view, expected, **options)
    if how != "inside":
        assert_solves(xp, view, expected, **options)


@pytest.mark.kinds(*POOLED)
def test_named_stream_does_not_wait_for_others(xp):
    a = hermitian(200)
    given = xp.put(a)
    (mine, _), (other, inside) = side_stream(xp), side_stream(xp)
    bigeig.eigvalsh(given, stream=mine)
    with inside:
        keep_busy(xp, 10**9)
    w = bigeig.eigvalsh(given, stream=mine)
    assert not (other.query() if xp.name == "torch" else other.done)
    other.synchronize()
    assert_close(xp.get(w), np.linalg.eigvalsh(a), 200)


@pytest.mark.kinds("jax-gpu")
def test_jax_array_still_being_computed(xp):
    a = hermitian(200)
    reverse = xp.module.jit(
        lambda x: xp.module.lax.fori_loop(0, 20001, lambda _, y: -y[::-1, ::-1], x)
    )
    assert_solves(xp, reverse(xp.put(a)), -a[::-1, ::-1], lower=True)


def empty_pool(xp):
    if xp.name == "torch":
        xp.module.cuda.empty_cache()
    else:
        xp.module.get_default_memory_pool().free_all_blocks()


def fill_pool(xp):
    """Leaves all but 100 MiB of the free memory idle in one block of the pool."""
    cuda = xp.module.cuda
    empty_pool(xp)
    if xp.name == "torch":
        free = lambda: cuda.mem_get_info()[0]  # noqa: E731
        xp.module.empty(free() - (100 << 20), dtype=xp.module.uint8, device="cuda")
    else:
        free = lambda: cuda.Device().mem_info[0]  # noqa: E731
        xp.module.empty(free() - (100 << 20), "u1")
    assert free() < 128 << 20


@pytest.mark.kinds(*POOLED)
def test_pool_holds_the_free_memory(xp, request):
    request.addfinalizer(lambda: empty_pool(xp))  # later tests start other processes
    n = 4000
    a = np.minimum.outer(*[np.arange(1.0, n + 1)] * 2)
    expected = 0.25 / np.sin((2 * np.arange(n, 0, -1) - 1) * np.pi / (4 * n + 2)) ** 2
    given = xp.put(a)
    fill_pool(xp)
    assert_close(xp.get(bigeig.eigh(given)[0]), expected, n)
    fill_pool(xp)
    assert_close(bigeig.eigh(a)[0], expected, n)
    fill_pool(xp)
    assert_close(bigeig.eigvalsh(a, context=bigeig.Context()), expected, n)
    fill_pool(xp)
    assert_close(bigeig.Matrix(a) @ np.ones(n), a.sum(1), n)


@pytest.mark.kinds("jax-gpu")
def test_jax_has_preallocated(xp):
    script = """
import jax, numpy as np, bigeig
print(round(float(bigeig.eigh(2 * jax.numpy.eye(3000))[0].sum())))
n = 10000
while bigeig.plan(n, generalized=True).fits:
    n += 10000
try:
    a, b = np.zeros((n, n)), np.zeros((n, n))  # never touched, so they take no memory
    bigeig.eigh(a, b, overwrite_a=True, overwrite_b=True)
except MemoryError as error:
    print(error)
"""
    output = run_python(script, XLA_PYTHON_CLIENT_PREALLOCATE=None)
    assert output.startswith("6000") and "XLA_PYTHON_CLIENT_PREALLOCATE=false" in output


THEIR_SOLVES = {
    "torch": "torch.linalg.eigh(torch.eye(99, device='cuda') @ torch.eye(99).cuda())",
    "cupy": "cupy.linalg.eigh(cupy.eye(99) @ cupy.eye(99))",
    "jax": "jax.numpy.linalg.eigh(jax.numpy.eye(99) @ jax.numpy.eye(99))",
}
COUNT_LIBRARIES = """
files = {line.split()[-1] for line in open('/proc/self/maps')}
for name in 'libcublas.so', 'libcublasLt.so', 'libcusolver.so':
    found = [file for file in files if name in file]
    assert len(found) == 1, found
"""


@pytest.mark.kinds("torch-gpu", "cupy-gpu", "jax-gpu")
def test_either_order_of_import(xp):
    ours = "import bigeig, numpy; print(round(bigeig.eigh(numpy.eye(30))[0].sum()))\n"
    theirs = (
        f"import {xp.name}; print(round(float({THEIR_SOLVES[xp.name]}[0].sum())))\n"
    )
    scripts = [ours + theirs + COUNT_LIBRARIES, theirs + ours + COUNT_LIBRARIES]
    with ThreadPoolExecutor() as pool:
        assert list(pool.map(run_python, scripts)) == ["30\n99\n", "99\n30\n"]


@pytest.mark.kinds("torch-gpu", "cupy-gpu", "jax-gpu")
def test_gpu_array_on_a_cpu_context(xp):
    with pytest.raises(ValueError, match="only cpu devices"):
        bigeig.eigh(xp.put(np.eye(3)), context=bigeig.Context("cpu"))
