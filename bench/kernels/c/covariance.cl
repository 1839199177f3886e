// Observations are rows. A work-item fills one row of the upper triangle and mirrors it.
__kernel void covariance(__global const float *data, __global const float *mean, __global float *cov, int m, int n) {
    int j1 = get_global_id(0);
    if (j1 >= m) return;
    for (int j2 = j1; j2 < m; j2++) {
        float sum = 0.0f;
        for (int i = 0; i < n; i++) sum += (data[i * m + j1] - mean[j1]) * (data[i * m + j2] - mean[j2]);
        cov[j1 * m + j2] = cov[j2 * m + j1] = sum / (n - 1);
    }
}
