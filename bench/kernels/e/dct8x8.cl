// The two-dimensional cosine transform of each 8x8 block, quantised. `basis` holds the 8x8 matrix of the transform.
__kernel void dct8x8(__global const uchar *image, __global short *out, __constant float *basis, __constant float *steps,
                     uint width) {
    __local float block[8][8], rows[8][8];
    uint u = get_local_id(0), v = get_local_id(1);
    size_t index = get_global_id(1) * width + get_global_id(0);
    block[v][u] = image[index] - 128.0f;
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0.0f;
    for (uint k = 0; k < 8; k++) sum = mad(basis[u * 8 + k], block[v][k], sum);
    rows[v][u] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    sum = 0.0f;
    for (uint k = 0; k < 8; k++) sum = mad(basis[v * 8 + k], rows[k][u], sum);
    out[index] = (short)round(sum / steps[v * 8 + u]);
}
