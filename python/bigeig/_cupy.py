"""CuPy's arrays."""

from collections.abc import Callable, Sequence
from typing import Any

import cupy

from ._kind import BY_TYPE, Array, DType, Kind, Result, room_for


class CuPy(Kind):
    module = cupy

    def accept(self, x: Array, name: str) -> Array:
        return x

    def device(self, x: Array) -> object:
        return x.device.id

    def card(self, x: Array) -> int | None:
        return int(x.device.id)

    def strides(self, x: Array) -> Sequence[int] | None:
        if any(step % x.itemsize for step in x.strides):
            return None
        return [step // x.itemsize for step in x.strides]

    def layout(self, x: Array) -> tuple[int, list[int]]:
        return x.data.ptr, list(x.strides)

    def writable(self, x: Array) -> bool:
        return True

    def to_numpy(self, x: Array, dtype: DType) -> Array:
        return self.copy(x, dtype).get()

    def borrow(self, block: Array) -> Array:
        return cupy.from_dlpack(block)

    def _assign(self, to: Array, x: Array) -> None:
        """CuPy's kernels take only the current card's arrays. copy() takes any card's,
        but does not wait for that card's work."""
        if x.device.id != to.device.id:
            with cupy.cuda.Device(x.device.id):
                x = cupy.ascontiguousarray(x)
                cupy.cuda.get_current_stream().synchronize()
        with cupy.cuda.Device(to.device.id):
            to[...] = x if x.device.id == to.device.id else x.copy()
            cupy.cuda.get_current_stream().synchronize()

    def work_on(
        self, x: Array, stream: Any, work: Callable[[int], Result], size: int = 0
    ) -> Result:
        if stream is not None and not hasattr(stream, "ptr"):
            raise TypeError(f"stream is {stream!r}; expected a cupy.cuda.Stream")
        with cupy.cuda.Device(x.device.id) as device:
            if size and device.mem_info[0] < room_for(size):
                cupy.get_default_memory_pool().free_all_blocks()
            if stream is None:
                device.synchronize()
                return work(0)
            with stream:
                result = work(stream.ptr or cupy.cuda.runtime.streamLegacy)
            stream.synchronize()
            return result


kind = BY_TYPE[cupy.ndarray] = CuPy()
