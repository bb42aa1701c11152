"""PyTorch's tensors."""

import sys
from collections.abc import Callable, Sequence
from functools import cache
from typing import Any

import numpy as np
import torch

from ._kind import (
    BY_TYPE,
    NARROW_COMPLEX,
    NARROW_REAL,
    Array,
    DType,
    Kind,
    Result,
    room_for,
)

CUDA_STREAM_LEGACY = 1
SMALL_BYTES = 2**20  # PyTorch cuts no tensor up to this size from a big block


class LinAlgError(np.linalg.LinAlgError, torch.linalg.LinAlgError):  # type: ignore[misc]
    """For handlers of NumPy's error and of PyTorch's."""


def _is_recorded(x: Array) -> bool:
    """By jit.trace or make_fx, or by a subclass such as FakeTensor."""
    fx = sys.modules.get("torch.fx.experimental.proxy_tensor")
    return bool(
        torch.jit.is_tracing()
        or (hasattr(fx, "get_proxy_mode") and fx and fx.get_proxy_mode())
        or type(x).__torch_dispatch__ is not torch.Tensor.__torch_dispatch__
    )


@cache
def _numpy_type(dtype: torch.dtype) -> DType:
    if dtype.is_floating_point and dtype.itemsize < 4:
        return NARROW_REAL
    if dtype.is_complex and dtype.itemsize < 8:
        return NARROW_COMPLEX
    return np.dtype(str(dtype).removeprefix("torch."))


@cache
def _torch_type(dtype: DType) -> Any:
    return getattr(torch, dtype.name)


class Torch(Kind):
    module = torch
    linalg_error = LinAlgError

    def accept(self, x: Array, name: str) -> Array:
        if self.is_sparse(x):
            raise ValueError(f"{name} is sparse; pass {name}.to_dense()")
        if not (x.is_cuda or x.is_cpu):
            raise ValueError(f"{name} is on {x.device}; it must be on cpu or cuda")
        if _is_recorded(x):
            raise TypeError(
                f"{name} is being traced, or is a subclass that hides its memory. Only "
                "eigh and eigvalsh of plain tensors can be traced, without out or sink"
            )
        try:
            x.data_ptr()
        except RuntimeError:
            raise TypeError(
                f"{name} has no memory that bigeig could read, as under torch.func; "
                "use torch.autograd for gradients, and a stack in place of vmap"
            ) from None
        return x.detach()

    def is_sparse(self, x: Array) -> bool:
        return bool(x.layout != torch.strided)

    def dtype(self, x: Array) -> DType:
        return _numpy_type(x.dtype)

    def device(self, x: Array) -> object:
        return x.device

    def card(self, x: Array) -> int | None:
        return int(x.get_device()) if x.is_cuda else None

    def strides(self, x: Array) -> Sequence[int] | None:
        return None if x.is_conj() or x.is_neg() else tuple(x.stride())

    def layout(self, x: Array) -> tuple[int, list[int]]:
        return x.data_ptr(), [step * x.itemsize for step in x.stride()]

    def writable(self, x: Array) -> bool:
        return True

    def will_write(self, x: Array) -> None:
        torch.autograd.graph.increment_version(x)

    def needs_gradient(self, x: Array) -> bool:
        if torch.autograd.forward_ad.unpack_dual(x).tangent is not None:
            raise NotImplementedError("bigeig has no jvp, for forward-mode gradients")
        return bool(x.requires_grad and torch.is_grad_enabled())

    def is_traced(self, x: Array) -> bool:
        return bool(torch.compiler.is_compiling() or _is_recorded(x))

    def record(self, call: Any) -> Any:
        from ._operator import record

        return record(call)

    def lazily_conjugated(self, x: Array) -> bool:
        return bool(x.is_conj())

    def empty(self, like: Array, shape: tuple[int, ...], dtype: DType) -> Array:
        return torch.empty(shape, dtype=_torch_type(dtype), device=like.device)

    def copy(self, x: Array, dtype: DType) -> Array:
        return self.empty(x, x.shape, dtype).copy_(x)

    def conjugate(self, x: Array) -> Array:
        return x.conj_physical_()

    def equal(self, x: Array, y: Array) -> bool:
        return bool(torch.equal(x, y))

    def to_numpy(self, x: Array, dtype: DType) -> Array:
        return self.copy(x, dtype).cpu().numpy()

    def from_numpy(self, like: Array, x: Array) -> Array:
        return torch.from_numpy(x).to(like.device)

    def borrow(self, block: Array) -> Array:
        return torch.from_dlpack(block)

    def _assign(self, to: Array, x: Array) -> None:
        """A copy between cards makes the current stream of each wait for it."""
        to.copy_(x)
        if to.is_cuda:
            torch.cuda.current_stream(to.device).synchronize()

    def work_on(
        self, x: Array, stream: Any, work: Callable[[int], Result], size: int = 0
    ) -> Result:
        if not x.is_cuda:
            return super().work_on(x, stream, work)
        if stream is not None and not isinstance(stream, torch.cuda.Stream):
            raise TypeError(f"stream is {stream!r}; expected a torch.cuda.Stream")
        if stream is not None and stream.device != x.device:
            raise ValueError(f"stream is on {stream.device}, the array on {x.device}")
        card = x.get_device()  # PyTorch reads a number faster than a torch.device
        with torch.cuda.device(card):
            if size > SMALL_BYTES and torch.cuda.mem_get_info(card)[0] < room_for(size):
                torch.cuda.empty_cache()
            if stream is None:
                torch.cuda.synchronize(card)
                return work(0)
            with torch.cuda.stream(stream):
                result = work(stream.cuda_stream or CUDA_STREAM_LEGACY)
            stream.synchronize()
            return result


kind = BY_TYPE[torch.Tensor] = Torch()
