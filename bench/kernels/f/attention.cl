// Causal attention with a running softmax: a query per work-item, keys and values staged in local memory.
#define HEAD 32
#define TILE 64
__kernel void attention(__global const float *q, __global const float *k, __global const float *v, __global float *out,
                        int tokens) {
    __local float keys[TILE][HEAD], values[TILE][HEAD];
    int row = get_global_id(0), lane = get_local_id(0), base = get_global_id(1) * tokens * HEAD;
    float query[HEAD], sum[HEAD], peak = -INFINITY, total = 0.0f;
    for (int d = 0; d < HEAD; d++) {
        query[d] = q[base + row * HEAD + d] * rsqrt((float)HEAD);
        sum[d] = 0.0f;
    }
    for (int tile = 0; tile <= get_group_id(0); tile++) {
        for (int d = 0; d < HEAD; d++) {
            keys[lane][d] = k[base + (tile * TILE + lane) * HEAD + d];
            values[lane][d] = v[base + (tile * TILE + lane) * HEAD + d];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int j = 0; j < TILE && tile * TILE + j <= row; j++) {
            float score = 0.0f;
            for (int d = 0; d < HEAD; d++) score += query[d] * keys[j][d];
            float higher = fmax(peak, score), fade = exp(peak - higher), weight = exp(score - higher);
            for (int d = 0; d < HEAD; d++) sum[d] = sum[d] * fade + weight * values[j][d];
            total = total * fade + weight;
            peak = higher;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    for (int d = 0; d < HEAD; d++) out[base + row * HEAD + d] = sum[d] / total;
}
