// Thirty-two weights of four bits, with one scale.
typedef struct {
    float scale;
    uchar nibbles[16];
} Block;

__kernel void matvec_q4(__global const Block *weights, __global const float *x, __global float *y, int columns) {
    __local float partial[32];
    const int row = get_group_id(0), lid = get_local_id(0), blocks = columns / 32;
    float sum = 0.0f;
    for (int b = lid; b < blocks; b += 32) {
        __global const Block *block = &weights[row * blocks + b];
        float inner = 0.0f;
#pragma unroll
        for (int j = 0; j < 16; j++) {
            uchar pair = block->nibbles[j];
            inner += ((pair & 15) - 8) * x[b * 32 + j] + ((pair >> 4) - 8) * x[b * 32 + j + 16];
        }
        sum += block->scale * inner;
    }
    partial[lid] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lid == 0) {
        for (int i = 1; i < 32; i++) sum += partial[i];
        y[row] = sum;
    }
}
