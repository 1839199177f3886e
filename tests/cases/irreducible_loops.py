"""A loop with several entries either computes the C result or, as the
specification allows, is refused at build time with a log that says why."""

import sys

import pyopencl as cl
from harness import build, check, random_uints, require, run

SOURCE = """
kernel void tangle(global uint *data) {
    uint x = data[get_global_id(0)];
    int fuel = x >> 28, rounds = (x >> 8) & 3;
    if (x & 1) goto odd;
even:
    x = x * 3 + 1;
    if (--fuel < 0) goto done;
    if (x & 16) goto even;
odd:
    x ^= x >> 3;
    if (--fuel >= 0) goto even;
done:
    switch (x % 3) {
    case 0: do { x += 7;
    case 1:      x *= 5;
    case 2:      x ^= 0x55;
            } while (rounds-- > 0);
    }
    data[get_global_id(0)] = x;
}
"""
MASK = 2**32 - 1


def expected(x: int) -> int:
    fuel, rounds, odd = x >> 28, (x >> 8) & 3, x & 1
    for _ in range(fuel + 1):
        x = x ^ x >> 3 if odd else (x * 3 + 1) & MASK
        odd = not odd and not x & 16
    for step in range(x % 3, 3 * (rounds + 1)):
        x = (x + 7, x * 5, x ^ 0x55)[step % 3] & MASK
    return x


try:
    program = build(SOURCE)
except cl.RuntimeError as error:
    require("irreducible" in str(error).lower(), str(error))
    sys.exit(0)
data = random_uints(510)
want = [expected(x) for x in data.tolist()]
run(program, "tangle", (510,), (34,), data)
check("tangled loops", data, want)
