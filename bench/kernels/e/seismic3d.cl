#define RADIUS 4

// An eighth-order Laplacian. Each work-item walks along z with its column's values in a small queue.
__kernel void seismic3d(__global const float *in, __global float *out, __constant float *coefficient,
                        int nx, int ny, int nz) {
    const int x = get_global_id(0) + RADIUS, y = get_global_id(1) + RADIUS;
    if (x >= nx - RADIUS || y >= ny - RADIUS) return;
    const long plane = (long)nx * ny;
    long at = y * nx + x;
    float column[2 * RADIUS + 1];
    for (int i = 1; i <= 2 * RADIUS; i++) column[i] = in[at + (i - 1) * plane];
    at += RADIUS * plane;
    for (int z = RADIUS; z < nz - RADIUS; z++, at += plane) {
        for (int i = 0; i < 2 * RADIUS; i++) column[i] = column[i + 1];
        column[2 * RADIUS] = in[at + RADIUS * plane];
        float value = coefficient[0] * column[RADIUS];
        for (int r = 1; r <= RADIUS; r++)
            value += coefficient[r] * (column[RADIUS - r] + column[RADIUS + r] + in[at - r] + in[at + r] +
                                       in[at - r * nx] + in[at + r * nx]);
        out[at] = value;
    }
}
