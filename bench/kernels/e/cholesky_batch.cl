#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define N 6

// Factors many small positive definite matrices, one for each work-item.
__kernel void cholesky_batch(__global const double *matrices, __global double *factors, int count) {
    int id = get_global_id(0);
    if (id >= count) return;
    __global const double *a = matrices + id * N * N;
    double l[N][N] = {{0.0}};
    for (int i = 0; i < N; i++) {
        for (int j = 0; j <= i; j++) {
            double sum = a[i * N + j];
            for (int k = 0; k < j; k++) sum -= l[i][k] * l[j][k];
            l[i][j] = i == j ? sqrt(sum) : sum / l[j][j];
        }
    }
    for (int i = 0; i < N * N; i++) factors[id * N * N + i] = l[i / N][i % N];
}
