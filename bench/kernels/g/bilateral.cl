// Edge-preserving smoothing of a grey image; neighbours outside it are left out.
__kernel void bilateral(__global const uchar *src, __global uchar *dst, int width, int height, int radius,
                        float space_factor, float range_factor) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x < width && y < height) {
        float centre = src[mad24(y, width, x)], sum = 0.0f, total = 0.0f;
        for (int dy = -radius; dy <= radius; dy++) {
            for (int dx = -radius; dx <= radius; dx++) {
                if (x + dx < 0 || x + dx >= width || y + dy < 0 || y + dy >= height) continue;
                float value = src[mad24(y + dy, width, x + dx)];
                float weight = exp(-(dx * dx + dy * dy) * space_factor - pown(value - centre, 2) * range_factor);
                sum += weight * value;
                total += weight;
            }
        }
        dst[mad24(y, width, x)] = convert_uchar_sat_rte(sum / total);
    }
}
