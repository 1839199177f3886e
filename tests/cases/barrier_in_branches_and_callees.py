"""Barriers hold inside callees reached from if, switch, ?: and && arms, and
after a return that a whole work-group takes together."""

import numpy as np
from harness import build, check, random_uints, run

SOURCE = """
uint borrow(local uint *seats, uint value, uint distance) {
    seats[get_local_id(0)] = value;
    barrier(CLK_LOCAL_MEM_FENCE);
    value = seats[(get_local_id(0) + distance) % get_local_size(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    return value;
}

kernel void route(global uint *data, global const uint *modes) {
    local uint seats[24];
    uint mode = modes[get_global_id(0)];
    uint value = data[get_global_id(0)];
    if (mode == 7) return;
    switch (mode & 3) {
    case 0: value += borrow(seats, value, 1);
    case 1: value ^= borrow(seats, value, 2); break;
    case 2: break;
    default: value = borrow(seats, value, 3);
    }
    value -= mode & 4 ? borrow(seats, value, 4) : 9;
    if (mode > 1 && (borrow(seats, value, 5) & 1)) value = ~value;
    data[get_global_id(0)] = value;
}
"""


def expected(value: np.ndarray, mode: int) -> np.ndarray:
    if mode == 7:
        return value
    if mode & 3 == 0:
        value = value + np.roll(value, -1)
    if mode & 3 <= 1:
        value = value ^ np.roll(value, -2)
    if mode & 3 == 3:
        value = np.roll(value, -3)
    value = value - (np.roll(value, -4) if mode & 4 else 9)
    return np.where(np.roll(value, -5) & 1, ~value, value) if mode > 1 else value


data = random_uints((8, 24))
want = [expected(row.copy(), mode) for mode, row in enumerate(data)]
modes = np.repeat(np.arange(8, dtype=np.uint32), 24)
run(build(SOURCE), "route", (data.size,), (24,), data, modes)
check("routed values", data, want)
