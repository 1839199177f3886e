#define AT(x, y, z) ((x) + nx * ((y) + ny * (z)))

__kernel void heat3d(__global const float *u, __global float *next, float rate, int nx, int ny, int nz) {
    int x = get_global_id(0) + 1, y = get_global_id(1) + 1, z = get_global_id(2) + 1;
    if (x >= nx - 1 || y >= ny - 1 || z >= nz - 1) return;
    float around = u[AT(x - 1, y, z)] + u[AT(x + 1, y, z)] + u[AT(x, y - 1, z)] + u[AT(x, y + 1, z)] +
                   u[AT(x, y, z - 1)] + u[AT(x, y, z + 1)];
    next[AT(x, y, z)] = u[AT(x, y, z)] + rate * (around - 6.0f * u[AT(x, y, z)]);
}
