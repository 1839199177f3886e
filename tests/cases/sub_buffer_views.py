"""Sub-buffers are views: kernels, fills, copies and maps respect their origin,
overlapping views agree in queue order, and a view outlives its parent's handle."""

import numpy as np
import pyopencl as cl
from harness import build, check, device, download, queue, require, run, upload

SOURCE = """
kernel void add(global uchar *to, global const uchar *from) {
    to[get_global_id(0)] += from[get_global_id(0)];
}
"""
UNIT = device().mem_base_addr_align // 8

want = (np.arange(6 * UNIT) % 251).astype(np.uint8)
parent = upload(want)
low = parent.get_sub_region(UNIT, 2 * UNIT - 1)
middle = parent.get_sub_region(2 * UNIT, 2 * UNIT)
high = parent.get_sub_region(4 * UNIT, 2 * UNIT - 1)
program = build(SOURCE)

run(program, "add", (low.size,), None, low, high)
want[UNIT : 3 * UNIT - 1] += want[4 * UNIT : -1]
run(program, "add", (high.size,), None, high, middle)
want[4 * UNIT : -1] += want[2 * UNIT : 4 * UNIT - 1]
cl.enqueue_fill_buffer(queue(), middle, np.uint8(9), 3, 5)
want[2 * UNIT + 3 : 2 * UNIT + 8] = 9
cl.enqueue_copy(queue(), high, low, byte_count=7, src_offset=UNIT, dst_offset=1)
want[4 * UNIT + 1 : 4 * UNIT + 8] = want[2 * UNIT : 2 * UNIT + 7]
mapped, _ = cl.enqueue_map_buffer(queue(), low, cl.map_flags.WRITE, 2, 4, np.uint8)
mapped[:] = want[UNIT + 2 : UNIT + 6] = 77
mapped.base.release(queue())
check("parent", download(parent, np.uint8), want)

try:
    cl.enqueue_copy(queue(), middle, low, byte_count=8, src_offset=UNIT, dst_offset=4)
except cl.Error as error:
    require(error.code == cl.status_code.MEM_COPY_OVERLAP, str(error))
else:
    raise AssertionError("an overlapping copy between views was accepted")

parent.release()
check("view of a released parent", download(middle, np.uint8), want[2 * UNIT : 4 * UNIT])
