"""Kernels and functions may reuse names from the C library or the linker, and
each call reaches the program's own definition."""

import numpy as np
from harness import build, check, run

KERNELS = ["init", "fini", "exit", "free", "read", "time", "x" * 300]
SOURCE = """
typedef struct { int words[200]; } Block;

static __attribute__((noinline)) int rand(int x) { return x + 1; }
static __attribute__((noinline)) int memcpy(int x) { return x * 2; }
static __attribute__((noinline)) int memset(int x) { return x - 3; }
static float sinf(float x) { return x + 100; }

int work(global Block *blocks) {
    Block zeros = { { 0 } };
    zeros.words[blocks[0].words[7]] = 1;
    blocks[1] = blocks[0];
    blocks[2] = zeros;
    float angle = blocks[0].words[0];
    return memset(memcpy(rand(blocks[1].words[199]))) + (int)(sinf(angle) + sin(angle));
}
"""
SOURCE += "".join(
    f"kernel void {name}(global Block *b) {{ b[3].words[0] = work(b) + {n}; }}\n" for n, name in enumerate(KERNELS)
)

program = build(SOURCE)
for n, name in enumerate(KERNELS):
    blocks = np.arange(800, dtype=np.int32).reshape(4, 200)
    run(program, name, (1,), None, blocks)
    check(f"{name}: struct copy", blocks[1], np.arange(200))
    check(f"{name}: zeroed struct", blocks[2], np.arange(200) == 7)
    check(f"{name}: calls", blocks[3, 0], 497 + n)
