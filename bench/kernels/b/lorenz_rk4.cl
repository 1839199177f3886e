#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define DIM 3

void derivative(const double *s, double rho, double *d) {
    d[0] = 10.0 * (s[1] - s[0]);
    d[1] = s[0] * (rho - s[2]) - s[1];
    d[2] = s[0] * s[1] - 8.0 / 3.0 * s[2];
}

__kernel void lorenz_rk4(__global const double *rho, __global double *result, double h, int steps) {
    size_t id = get_global_id(0);
    double s[DIM] = {1.0, 1.0, 1.0}, t[DIM], k1[DIM], k2[DIM], k3[DIM], k4[DIM];
    for (int step = 0; step < steps; step++) {
        derivative(s, rho[id], k1);
        for (int i = 0; i < DIM; i++) t[i] = s[i] + 0.5 * h * k1[i];
        derivative(t, rho[id], k2);
        for (int i = 0; i < DIM; i++) t[i] = s[i] + 0.5 * h * k2[i];
        derivative(t, rho[id], k3);
        for (int i = 0; i < DIM; i++) t[i] = s[i] + h * k3[i];
        derivative(t, rho[id], k4);
        for (int i = 0; i < DIM; i++) s[i] += h / 6.0 * (k1[i] + 2.0 * k2[i] + 2.0 * k3[i] + k4[i]);
    }
    for (int i = 0; i < DIM; i++) result[id * DIM + i] = s[i];
}
