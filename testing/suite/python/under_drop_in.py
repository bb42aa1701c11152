"""A PyTorch program that knows nothing of bigeig. test_drop_in.py runs it."""

import sys
from concurrent.futures import ThreadPoolExecutor

import torch

DEVICE, N = "cuda", 600


def hermitian(dtype, *shape):
    x = torch.randn(*shape, shape[-1], dtype=dtype, device=DEVICE)
    return (x + x.mH) / (4 * shape[-1] ** 0.5)


def assert_close(x, y):
    error = (x - y).abs().max().item()
    assert error <= 2 * x.shape[-1] * torch.finfo(x.dtype).eps, error


def check(a, w, v):
    assert_close(a @ v, v * w[..., None, :])
    assert_close(v.mH @ v, torch.eye(a.shape[-1], device=DEVICE))


def gradients():
    """Through the values and the vectors, of Re tr(C A^2)."""
    for dtype in torch.float64, torch.complex128:
        a, c = hermitian(dtype, N).requires_grad_(), hermitian(dtype, N)
        w, v = torch.linalg.eigh(a)
        (c @ (v * w**2) @ v.mH).trace().real.backward()
        assert_close(a.grad, c @ a + a @ c)


def side_stream():
    """The matrix is complete only after other work in that stream."""
    given, busy = hermitian(torch.float64, N), hermitian(torch.float64, 6000)
    a = torch.zeros_like(given)
    torch.cuda.synchronize()
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(5):
            busy = busy @ busy
        check(given, *torch.linalg.eigh(a.copy_(given), UPLO="U"))


def stacks():
    for count, n in (3, 2048), (20, 100):
        a = hermitian(torch.float64, count, n)
        check(a, *torch.linalg.eigh(a))


def threads():
    def solve(n):
        a = hermitian(torch.complex64, n)
        check(a, *torch.linalg.eigh(a))

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(solve, range(N, N + 8)))


def nan():
    a = hermitian(torch.float64, N)
    a[7, 3] = torch.nan
    try:
        torch.linalg.eigh(a)
    except torch.linalg.LinAlgError:
        return
    raise AssertionError("NaN went unreported")


for case in gradients, side_stream, stacks, threads, nan:
    print(f"== {case.__name__}", file=sys.stderr, flush=True)
    case()
