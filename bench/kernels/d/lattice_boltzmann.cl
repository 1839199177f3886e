__constant int EX[9] = {0, 1, 0, -1, 0, 1, -1, -1, 1};
__constant int EY[9] = {0, 0, 1, 0, -1, 1, 1, -1, -1};
__constant int OPPOSITE[9] = {0, 3, 4, 1, 2, 7, 8, 5, 6};
__constant float WEIGHT[9] = {4.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 9, 1.f / 36, 1.f / 36, 1.f / 36, 1.f / 36};

// One D2Q9 step on a periodic grid: stream, then collide or bounce back.
__kernel void lattice_boltzmann(__global const float *src, __global float *dst, __global const uchar *solid,
                                int nx, int ny, float omega) {
    int x = get_global_id(0), y = get_global_id(1), cell = y * nx + x, cells = nx * ny;
    float f[9], rho = 0.0f, ux = 0.0f, uy = 0.0f;
    for (int q = 0; q < 9; q++) {
        int sx = x - EX[q], sy = y - EY[q];
        if (sx < 0) sx += nx; else if (sx >= nx) sx -= nx;
        if (sy < 0) sy += ny; else if (sy >= ny) sy -= ny;
        f[q] = src[q * cells + sy * nx + sx];
        rho += f[q];
        ux += EX[q] * f[q];
        uy += EY[q] * f[q];
    }
    if (solid[cell]) {
        for (int q = 0; q < 9; q++) dst[q * cells + cell] = f[OPPOSITE[q]];
        return;
    }
    ux /= rho;
    uy /= rho;
    for (int q = 0; q < 9; q++) {
        float eu = EX[q] * ux + EY[q] * uy;
        float equilibrium = WEIGHT[q] * rho * (1.0f + 3.0f * eu + 4.5f * eu * eu - 1.5f * (ux * ux + uy * uy));
        dst[q * cells + cell] = f[q] + omega * (equilibrium - f[q]);
    }
}
