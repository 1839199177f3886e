// Solves many tridiagonal systems, stored interleaved, by the Thomas algorithm.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define MAX_ROWS 64
__kernel void thomas_solve(__global const double *lower, __global const double *diagonal, __global const double *upper,
                           __global const double *rhs, __global double *x, int rows, int systems) {
    int s = get_global_id(0);
    if (s >= systems) return;
    double c[MAX_ROWS], d[MAX_ROWS];
    c[0] = upper[s] / diagonal[s];
    d[0] = rhs[s] / diagonal[s];
    for (int i = 1; i < rows; i++) {
        int at = i * systems + s;
        double pivot = diagonal[at] - lower[at] * c[i - 1];
        c[i] = upper[at] / pivot;
        d[i] = (rhs[at] - lower[at] * d[i - 1]) / pivot;
    }
    x[(rows - 1) * systems + s] = d[rows - 1];
    for (int i = rows - 2; i >= 0; i--)
        x[i * systems + s] = d[i] - c[i] * x[(i + 1) * systems + s];
}
