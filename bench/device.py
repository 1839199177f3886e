"""What a workload needs from a driver: buffers, one program, launches."""

import time
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pyopencl as cl
from numpy.typing import DTypeLike

# Fills outputs before a checked run. Repeated, it is a huge number of any type wider than a byte.
POISON = 0x7B


class Device:
    """The first device of the first platform."""

    def __init__(self, kernels: Path) -> None:
        self.cl, self.kernels = cl, kernels
        self.context = cl.Context([cl.get_platforms()[0].get_devices()[0]])
        self.queue = cl.CommandQueue(self.context)
        self.build_seconds = 0.0
        self.forget()

    def forget(self) -> None:
        """Let go of the last workload's memory."""
        self.arguments: list[object] = []  # a kernel does not keep its buffers alive
        self.outputs: list[cl.MemoryObject] = []
        self.states: list[tuple[cl.Buffer, np.ndarray]] = []

    def kernel(self, name: str, *args: object) -> cl.Kernel:
        """Build the file of this name, and return its kernel of this name."""
        source = (self.kernels / f"{name}.cl").read_text()
        start = time.perf_counter()
        self.program = cl.Program(self.context, source).build()
        self.build_seconds = time.perf_counter() - start
        return self.another(name, *args)

    def another(self, name: str, *args: object) -> cl.Kernel:
        """A further kernel object from the program last built."""
        kernel = cl.Kernel(self.program, name)
        self.arguments += args
        kernel.set_args(*args)
        return kernel

    def put(self, array: np.ndarray) -> cl.Buffer:
        flags = cl.mem_flags.READ_WRITE | cl.mem_flags.COPY_HOST_PTR
        return cl.Buffer(self.context, flags, hostbuf=np.ascontiguousarray(array))

    def zeros(self, count: int, dtype: DTypeLike = "f4") -> cl.Buffer:
        return self.put(np.zeros(count, dtype))

    def output(self, count: int, dtype: DTypeLike = "f4") -> cl.Buffer:
        """A buffer that a run overwrites, whatever it held."""
        self.outputs.append(self.zeros(count, dtype))
        return self.outputs[-1]

    def state(self, array: np.ndarray) -> cl.Buffer:
        """A buffer that a run updates in place, and that must hold `array` when each run starts."""
        self.states.append((self.put(array), array.copy()))
        return self.states[-1][0]

    def image(self, pixels: np.ndarray, access: int = cl.mem_flags.READ_ONLY) -> cl.Image:
        """A 2D image of normalised bytes or of floats: RGBA if `pixels` has a third axis, else one channel."""
        order = cl.channel_order.RGBA if pixels.ndim == 3 else cl.channel_order.R
        channel = cl.channel_type.UNORM_INT8 if pixels.dtype == np.uint8 else cl.channel_type.FLOAT
        flags, shape = access | cl.mem_flags.COPY_HOST_PTR, pixels.shape[1::-1]
        return cl.create_image(self.context, flags, cl.ImageFormat(order, channel), shape, hostbuf=pixels)

    def output_image(self, width: int, height: int) -> cl.Image:
        """An RGBA image of bytes that a run overwrites."""
        self.outputs.append(self.image(np.zeros((height, width, 4), np.uint8), cl.mem_flags.WRITE_ONLY))
        return self.outputs[-1]

    def get(self, buffer: cl.Buffer, dtype: DTypeLike = "f4") -> np.ndarray:
        array = np.empty(buffer.size // np.dtype(dtype).itemsize, dtype)
        cl.enqueue_copy(self.queue, array, buffer)
        return array

    def get_image(self, image: cl.Image) -> np.ndarray:
        pixels = np.empty((image.height, image.width, 4), np.uint8)
        cl.enqueue_copy(self.queue, pixels, image, origin=(0, 0), region=image.shape)
        return pixels

    def local(self, size: int) -> cl.LocalMemory:
        return cl.LocalMemory(size)

    def launch(self, kernel: cl.Kernel, size: tuple[int, ...], local_size: tuple[int, ...] | None = None) -> None:
        cl.enqueue_nd_range_kernel(self.queue, kernel, size, local_size)

    def poison(self) -> None:
        """Spoil the outputs, so that an earlier run's answer cannot pass for the next one's."""
        for output in self.outputs:
            if isinstance(output, cl.Image):
                pixels = np.full((output.height, output.width, 4), POISON, np.uint8)
                cl.enqueue_copy(self.queue, output, pixels, origin=(0, 0), region=output.shape)
            else:
                cl.enqueue_copy(self.queue, output, np.full(output.size, POISON, np.uint8))
        self.queue.finish()

    def time(self, run: Callable[[], None]) -> float:
        if self.states:
            for buffer, array in self.states:
                cl.enqueue_copy(self.queue, buffer, array)
            self.queue.finish()
        start = time.perf_counter()
        run()
        self.queue.finish()
        return time.perf_counter() - start
