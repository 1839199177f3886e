"""Time a library's routine on the only driver in sight, check its result, and print its GFLOPS.

python libraries.py sgemm ORDER | fft BATCH LENGTH...
"""

import ctypes
import sys
import time
from collections.abc import Callable
from ctypes import byref, c_float, c_size_t, c_void_p

import numpy as np
import pyopencl as cl

SECONDS = 1.0
ROW_MAJOR, NO_TRANSPOSE = 101, 111
OUT_OF_PLACE, FORWARD = 2, -1

context = cl.Context(cl.get_platforms()[0].get_devices())
queue = cl.CommandQueue(context)
queue_handle = c_void_p(queue.int_ptr)
random = np.random.default_rng(1)


def upload(array: np.ndarray) -> cl.Buffer:
    return cl.Buffer(context, cl.mem_flags.COPY_HOST_PTR, hostbuf=array)


def succeed(status: int) -> None:
    if status:
        sys.exit(f"a call failed with status {status}")


def best_seconds(call: Callable[[], int], output: cl.Buffer, expected: np.ndarray) -> float:
    """The shortest of the calls that follow the first, or NaN if the result is wrong."""
    times: list[float] = []
    while len(times) < 4 or sum(times[1:]) < SECONDS:
        start = time.perf_counter()
        succeed(call())
        queue.finish()
        times.append(time.perf_counter() - start)
    actual = np.empty_like(expected)
    cl.enqueue_copy(queue, actual, output)
    return min(times[1:]) if np.abs(actual - expected).max() < 1e-5 * np.abs(expected).max() else float("nan")


def sgemm(order: int) -> float:
    multiply = ctypes.CDLL("libclblast.so.1").CLBlastSgemm
    left, right = random.standard_normal((2, order, order), np.float32)
    buffers = [upload(matrix) for matrix in (left, right, np.zeros_like(left))]
    size = c_size_t(order)
    first, second, product = ([c_void_p(buffer.int_ptr), c_size_t(0), size] for buffer in buffers)
    arguments = [ROW_MAJOR, NO_TRANSPOSE, NO_TRANSPOSE, size, size, size, c_float(1), *first, *second, c_float(0)]
    seconds = best_seconds(lambda: multiply(*arguments, *product, byref(queue_handle), None), buffers[2], left @ right)
    return 2e-9 * order**3 / seconds


def fft(batch: int, *shape: int) -> float:
    library, plan = ctypes.CDLL("libclFFT.so.2"), c_size_t()
    signal = random.standard_normal((batch, *shape, 2), np.float32).view(np.complex64)[..., 0]
    buffers = [upload(signal), upload(np.zeros_like(signal))]
    lengths = (c_size_t * len(shape))(*reversed(shape))
    succeed(library.clfftSetup(None))
    succeed(library.clfftCreateDefaultPlan(byref(plan), c_void_p(context.int_ptr), len(shape), lengths))
    succeed(library.clfftSetPlanBatchSize(plan, c_size_t(batch)))
    succeed(library.clfftSetResultLocation(plan, OUT_OF_PLACE))
    handles = [byref(c_void_p(buffer.int_ptr)) for buffer in buffers]
    arguments = [plan, FORWARD, 1, byref(queue_handle), 0, None, None, *handles, None]
    expected = np.ascontiguousarray(np.fft.fftn(signal, axes=range(1, signal.ndim)), np.complex64)
    seconds = best_seconds(lambda: library.clfftEnqueueTransform(*arguments), buffers[1], expected)
    succeed(library.clfftTeardown())
    return 5e-9 * signal.size * np.log2(signal.size / batch) / seconds


if __name__ == "__main__":
    routine, *sizes = sys.argv[1:]
    print(sgemm(int(sizes[0])) if routine == "sgemm" else fft(*map(int, sizes)))
