// BT.601 in fixed point. A work-item converts the four pixels that share one colour sample.
uchar4 to_rgba(int luma, int u, int v) {
    int c = 298 * (luma - 16) + 128;
    return convert_uchar4_sat((int4)((c + 409 * v) >> 8, (c - 100 * u - 208 * v) >> 8, (c + 516 * u) >> 8, 255));
}

__kernel void nv12_to_rgba(__global const uchar *frame, __global uchar *rgba, int width, int height) {
    int x = get_global_id(0) * 2, y = get_global_id(1) * 2;
    if (x < width && y < height) {
        __global const uchar *chroma = frame + mad24(height + y / 2, width, x);
        int u = chroma[0] - 128, v = chroma[1] - 128;
        int top = mad24(y, width, x), bottom = top + width;
        vstore4(to_rgba(frame[top], u, v), top, rgba);
        vstore4(to_rgba(frame[top + 1], u, v), top + 1, rgba);
        vstore4(to_rgba(frame[bottom], u, v), bottom, rgba);
        vstore4(to_rgba(frame[bottom + 1], u, v), bottom + 1, rgba);
    }
}
