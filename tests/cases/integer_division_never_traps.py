"""Integer division by zero and MIN / -1 give an unspecified value without a
trap, and leave every other work-item and vector component correct."""

import numpy as np
from harness import build, check, run

TYPES: dict[str, type[np.integer]] = {"char": np.int8, "int": np.int32, "uint": np.uint32, "long": np.int64}
KERNEL = """
kernel void divide_{0}(global const {0} *a, global const {0} *b,
                       global {0} *quotient, global {0} *remainder) {{
    size_t id = get_global_id(0);
    quotient[id] = a[id] / b[id];
    remainder[id] = a[id] % b[id];
}}
"""

program = build("".join(KERNEL.format(t + w) for t in TYPES for w in ("", "4")))
for name, dtype in TYPES.items():
    limits = np.iinfo(dtype)
    edges = np.array([0, 1, -1, 7, -7, 100, limits.min, limits.max]).astype(dtype)
    a, b = np.repeat(edges, 8), np.tile(edges, 8)
    defined = (b != 0) & ~((a == limits.min) & (b == -1))
    want_remainder = np.fmod(a[defined], b[defined])
    want_quotient = (a[defined] - want_remainder) // b[defined]
    for suffix, width in (("", 1), ("4", 4)):
        quotient, remainder = np.zeros_like(a), np.zeros_like(a)
        kernel = f"divide_{name}{suffix}"
        run(program, kernel, (64 // width,), None, a, b, quotient, remainder)
        check(f"{kernel} quotient", quotient[defined], want_quotient)
        check(f"{kernel} remainder", remainder[defined], want_remainder)
