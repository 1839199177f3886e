"""Counts bytes with atomics, through PyOpenCL.

pip install pyopencl && weftcl run -- python examples/histogram.py
"""

import sys

import numpy as np
import pyopencl as cl
from pyopencl import array

SOURCE = """
kernel void count(global const uchar *bytes, global uint *bins) {
    atomic_inc(&bins[bytes[get_global_id(0)]]);
}
"""

context = cl.create_some_context(interactive=False)
queue = cl.CommandQueue(context)
data = np.random.default_rng(1).binomial(255, 0.5, 1 << 20).astype(np.uint8)
on_device, bins = array.to_device(queue, data), array.zeros(queue, 256, np.uint32)
cl.Program(context, SOURCE).build().count(queue, data.shape, None, on_device.data, bins.data)

counts = bins.get()
for first in range(104, 152, 4):
    print(f"{first:3} {'#' * int(counts[first : first + 4].sum() // 4000)}")
sys.exit(0 if np.array_equal(counts, np.bincount(data, minlength=256)) else "the counts are wrong")
