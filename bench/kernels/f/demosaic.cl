// Bilinear demosaicing of a 12-bit RGGB sensor image to RGBA bytes.
inline int fetch(__global const ushort *raw, int x, int y, int width, int height) {
    return raw[clamp(y, 0, height - 1) * width + clamp(x, 0, width - 1)];
}
#define RAW(dx, dy) fetch(raw, x + (dx), y + (dy), width, height)

__kernel void demosaic(__global const ushort *raw, __global uchar4 *rgba, int width, int height) {
    const int x = get_global_id(0), y = get_global_id(1);
    if (x >= width || y >= height) return;
    int centre = RAW(0, 0);
    int across = (RAW(-1, 0) + RAW(1, 0)) / 2, down = (RAW(0, -1) + RAW(0, 1)) / 2;
    int corners = (RAW(-1, -1) + RAW(1, -1) + RAW(-1, 1) + RAW(1, 1)) / 4;
    int3 rgb;
    switch ((y & 1) * 2 + (x & 1)) {
    case 0: rgb = (int3)(centre, (across + down) / 2, corners); break;
    case 1: rgb = (int3)(across, centre, down); break;
    case 2: rgb = (int3)(down, centre, across); break;
    default: rgb = (int3)(corners, (across + down) / 2, centre);
    }
    rgba[y * width + x] = (uchar4)(convert_uchar3_sat(rgb >> 4), 255);
}
