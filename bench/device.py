"""What a workload needs from a driver: buffers, one program, launches."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike


class Device:
    """The first device of the first platform."""

    def __init__(self, kernels: Path) -> None:
        self.cl, self.kernels = cl, kernels
        self.context = cl.Context([cl.get_platforms()[0].get_devices()[0]])
        self.queue = cl.CommandQueue(self.context)
        self.build_seconds = 0.0

    def kernel(self, name: str, *args: object) -> cl.Kernel:
        source = (self.kernels / f"{name}.cl").read_text()
        start = time.perf_counter()
        program = cl.Program(self.context, source).build()
        self.build_seconds = time.perf_counter() - start
        kernel = cl.Kernel(program, name)
        self.arguments = args  # a kernel does not keep its buffers alive
        kernel.set_args(*args)
        return kernel

    def put(self, array: np.ndarray) -> cl.Buffer:
        return cl.Buffer(self.context, cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR, hostbuf=array)

    def zeros(self, count: int, dtype: DTypeLike = "f4") -> cl.Buffer:
        return self.put(np.zeros(count, dtype))

    def get(self, buffer: cl.Buffer, dtype: DTypeLike = "f4") -> np.ndarray:
        array = np.empty(buffer.size // np.dtype(dtype).itemsize, dtype)
        cl.enqueue_copy(self.queue, array, buffer)
        return array

    def local(self, size: int) -> cl.LocalMemory:
        return cl.LocalMemory(size)

    def launch(self, kernel: cl.Kernel, size: tuple[int, ...], local_size: tuple[int, ...] | None = None) -> None:
        cl.enqueue_nd_range_kernel(self.queue, kernel, size, local_size)

    def time(self, run: Callable[[], None]) -> float:
        start = time.perf_counter()
        run()
        self.queue.finish()
        return time.perf_counter() - start
