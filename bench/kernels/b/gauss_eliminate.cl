// Clears the column under one pivot. The entries under it are left as they were.
__kernel void gauss_eliminate(__global float *a, int n, int pivot) {
    int col = pivot + 1 + get_global_id(0);
    int row = pivot + 1 + get_global_id(1);
    if (row < n && col < n) {
        float multiplier = a[row * n + pivot] / a[pivot * n + pivot];
        a[row * n + col] -= multiplier * a[pivot * n + col];
    }
}
