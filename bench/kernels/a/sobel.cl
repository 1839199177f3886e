uchar pixel(__global const uchar *image, int x, int y, int width, int height) {
    x = min(max(x, 0), width - 1);
    y = min(max(y, 0), height - 1);
    return image[y * width + x];
}

__kernel void sobel(__global const uchar *src, __global uchar *dst, int width, int height) {
    const int weights[3][3] = {{-1, 0, 1}, {-2, 0, 2}, {-1, 0, 1}};
    int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    int gx = 0, gy = 0;
    for (int i = 0; i < 3; i++) {
        for (int j = 0; j < 3; j++) {
            int value = pixel(src, x + j - 1, y + i - 1, width, height);
            gx += weights[i][j] * value;
            gy += weights[j][i] * value;
        }
    }
    dst[y * width + x] = convert_uchar_sat((abs(gx) + abs(gy)) / 2);
}
