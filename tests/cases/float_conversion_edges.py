"""Conversions honour saturation, rounding mode and NaN, an out-of-range cast
does not trap, and FP_CONTRACT OFF keeps a multiply and an add separate."""

import numpy as np
from harness import build, check, run

SOURCE = """
#pragma OPENCL FP_CONTRACT OFF
kernel void edges(global const float *in, global long *ints, global int *ignored,
                  global float *floats, float near_one, uint odd) {
    size_t id = get_global_id(0);
    float x = in[id];
    ints[4 * id] = convert_int_sat(x);
    ints[4 * id + 1] = convert_uint_sat_rte(x);
    ints[4 * id + 2] = convert_char_sat_rtn(x);
    ints[4 * id + 3] = convert_ushort_sat_rtp(x);
    ignored[id] = (int)x;
    global float *row = floats + 6 * id;
    row[0] = fmin(x, 1.0f);
    row[1] = round(x);
    row[2] = near_one * near_one - 1.0f;
    row[3] = fma(near_one, near_one, -1.0f);
    row[4] = convert_float_rtz(odd);
    row[5] = (float)odd;
}
"""
VALUES = [np.nan, np.inf, -np.inf, 2**31, -(2**31), 2**32, 3e9, 1e30]
VALUES += [0.5, 1.5, 2.5, -0.5, -2.5, 0.49999997, 8388609, -128.5, 65534.5]


def saturated(values: np.ndarray, dtype: type[np.integer]) -> np.ndarray:
    return np.clip(np.nan_to_num(values), np.iinfo(dtype).min, np.iinfo(dtype).max)


given = np.array(VALUES, np.float32)
x = given.astype(np.float64)
ints, floats = np.zeros((x.size, 4), np.int64), np.zeros((x.size, 6), np.float32)
ignored = np.zeros(x.size, np.int32)
scalars = np.float32(1 + 2**-12), np.uint32(2**32 - 1)
run(build(SOURCE), "edges", (x.size,), None, given, ints, ignored, floats, *scalars)

check("int_sat", ints[:, 0], saturated(np.trunc(x), np.int32))
check("uint_sat_rte", ints[:, 1], saturated(np.rint(x), np.uint32))
check("char_sat_rtn", ints[:, 2], saturated(np.floor(x), np.int8))
check("ushort_sat_rtp", ints[:, 3], saturated(np.ceil(x), np.uint16))
check("fmin", floats[:, 0], np.fmin(x, 1))
check("round", floats[:, 1], np.copysign(np.floor(np.abs(x) + 0.5), x))
check("unfused product", floats[:, 2], 2**-11)
check("fused product", floats[:, 3], 2**-11 + 2**-24)
check("uint to float, towards zero", floats[:, 4], 2**32 - 256)
check("uint to float, to nearest", floats[:, 5], 2**32)
