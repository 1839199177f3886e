// Each work-item makes a 4x4 block of C. The sizes count float4s along a row.
__kernel void gemm_float4(__global const float4 *a, __global const float4 *b, __global float4 *c, uint k4, uint n4) {
    uint col = get_global_id(0), row = get_global_id(1) * 4;
    float4 sum[4] = {(float4)(0.0f), (float4)(0.0f), (float4)(0.0f), (float4)(0.0f)};
    for (uint k = 0; k < k4; k++) {
        float4 b0 = b[(4 * k + 0) * n4 + col], b1 = b[(4 * k + 1) * n4 + col];
        float4 b2 = b[(4 * k + 2) * n4 + col], b3 = b[(4 * k + 3) * n4 + col];
        for (int r = 0; r < 4; r++) {
            float4 v = a[(row + r) * k4 + k];
            sum[r] += v.x * b0 + v.y * b1 + v.z * b2 + v.w * b3;
        }
    }
    for (int r = 0; r < 4; r++) c[(row + r) * n4 + col] = sum[r];
}
