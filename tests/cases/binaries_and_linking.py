"""Separately compiled units link with their static names kept apart, and the
binary of the result runs at local sizes it has never been launched with."""

import pyopencl as cl
from harness import check, context, device, random_uints, run

LIBRARY = """
static uint tweak(uint x) { return x * 3; }
uint mirror(local uint *seats, uint x) {
    seats[get_local_id(0)] = tweak(x);
    barrier(CLK_LOCAL_MEM_FENCE);
    return seats[get_local_size(0) - 1 - get_local_id(0)];
}
"""
MAIN = """
uint mirror(local uint *seats, uint x);
static uint tweak(uint x) { return x + 5; }
kernel void flip(global uint *data) {
    local uint seats[30];
    data[get_global_id(0)] = tweak(mirror(seats, data[get_global_id(0)]));
}
"""


def verify(program: cl.Program, size: int) -> None:
    data = random_uints((60 // size, size))
    want = data[:, ::-1] * 3 + 5
    run(program, "flip", (60,), (size,), data)
    check(f"local size {size}", data, want)


units = [cl.Program(context(), text).compile() for text in (LIBRARY, MAIN)]
linked = cl.link_program(context(), units)
verify(linked, 4)
restored = cl.Program(context(), [device()], linked.binaries).build()
for size in (1, 15, 30):
    verify(restored, size)
