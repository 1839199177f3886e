"""Host threads, even ones with small stacks, may build and run the same and
different programs on one context at the same time."""

import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyopencl as cl
from harness import build, check, context, upload

THREADS = 4
SOURCE = """
kernel void shift(global int *v) { v[get_global_id(0)] += %s; }
"""


def work(thread: int) -> None:
    own_queue = cl.CommandQueue(context())
    for terms in (1, 100 + thread):
        start_line.wait(10)
        kernel = cl.Kernel(build(SOURCE % " + ".join(["v[64]"] * terms)), "shift")
        values = np.arange(65, dtype=np.int32)
        buffer = upload(values)
        kernel.set_args(buffer)
        for _ in range(50):
            cl.enqueue_nd_range_kernel(own_queue, kernel, (64,), (16,))
        cl.enqueue_copy(own_queue, values, buffer)
        check(f"thread {thread}", values[:64], np.arange(64) + 50 * 64 * terms)


context()
start_line = threading.Barrier(THREADS)
threading.stack_size(512 * 1024)
with ThreadPoolExecutor(THREADS) as pool:
    list(pool.map(work, range(THREADS)))
