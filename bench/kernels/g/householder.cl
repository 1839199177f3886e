// Applies one Householder reflection to a row-major matrix, a column per work-item.
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
__kernel void householder(__global double *a, __global const double *reflectors, int rows, int columns, int step) {
    int column = get_global_id(0);
    if (column >= columns) return;
    __global const double *v = reflectors + step * rows;
    double projection = 0.0;
    for (int i = step; i < rows; i++) projection += v[i] * a[i * columns + column];
    for (int i = step; i < rows; i++) a[i * columns + column] -= 2.0 * projection * v[i];
}
