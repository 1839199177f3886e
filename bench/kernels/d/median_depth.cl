// A 3x3 median of a 16-bit depth map, by a partial selection sort.
__kernel void median_depth(__global const ushort *src, __global ushort *dst, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    ushort window[9];
    int count = 0;
    for (int j = y - 1; j <= y + 1; j++)
        for (int i = x - 1; i <= x + 1; i++)
            window[count++] = src[clamp(j, 0, height - 1) * width + clamp(i, 0, width - 1)];
    for (int i = 0; i < 5; i++) {
        for (int j = i + 1; j < 9; j++) {
            if (window[j] < window[i]) {
                ushort swapped = window[i];
                window[i] = window[j];
                window[j] = swapped;
            }
        }
    }
    dst[y * width + x] = window[4];
}
