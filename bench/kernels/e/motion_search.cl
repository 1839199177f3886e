#define BLOCK 8

// For each block of a frame, the offset into the padded reference with the least sum of absolute differences.
__kernel void motion_search(__global const uchar *frame, __global const uchar *reference, __global short2 *motion,
                            int width, int range) {
    int bx = get_global_id(0), by = get_global_id(1), pitch = width + 2 * range;
    uint best = UINT_MAX;
    short2 best_offset = (short2)(0, 0);
    for (int dy = 0; dy <= 2 * range; dy++) {
        for (int dx = 0; dx <= 2 * range; dx++) {
            uint sad = 0;
            for (int y = by * BLOCK; y < (by + 1) * BLOCK; y++)
                for (int x = bx * BLOCK; x < (bx + 1) * BLOCK; x++)
                    sad += abs_diff(frame[y * width + x], reference[(y + dy) * pitch + x + dx]);
            if (sad < best) {
                best = sad;
                best_offset = (short2)(dx - range, dy - range);
            }
        }
    }
    motion[by * get_global_size(0) + bx] = best_offset;
}
