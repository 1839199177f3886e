"""CL_MEM_USE_HOST_PTR memory aligned only for its element type works with scalar
accesses and vloadn, and mapping it hands back the host's own memory."""

import numpy as np
import pyopencl as cl
from harness import build, check, context, queue, require, run

SOURCE = """
kernel void twice(global float *v) { v[get_global_id(0)] *= 2; }
kernel void wide(global float *v) {
    vstore16(vload16(get_global_id(0), v) + 1, get_global_id(0), v);
}
"""
COUNT = 1024

program = build(SOURCE)
for skip in (1, 2, 3):
    backing = np.arange(COUNT + 8, dtype=np.float32)
    want = backing.copy()
    want[skip : skip + COUNT] = want[skip : skip + COUNT] * 2 + 1
    window = backing[skip : skip + COUNT]
    buffer = cl.Buffer(context(), cl.mem_flags.USE_HOST_PTR, hostbuf=window)
    run(program, "twice", (COUNT,), None, buffer)
    run(program, "wide", (COUNT // 16,), None, buffer)
    mapped, _ = cl.enqueue_map_buffer(queue(), buffer, cl.map_flags.READ, 0, COUNT, "f4")
    require(mapped.ctypes.data == window.ctypes.data, "mapped a different address")
    check(f"{skip} floats in", backing, want)
    mapped.base.release(queue()).wait()
