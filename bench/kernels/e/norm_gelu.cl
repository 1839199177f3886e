float gelu(float x) { return 0.5f * x * (1.0f + tanh(0.7978845608f * (x + 0.044715f * x * x * x))); }

// Layer normalisation and then GELU, on activations stored as halves. One work-item takes each token.
__kernel void norm_gelu(__global const half *in, __global const float *gain, __global const float *bias,
                        __global half *out, int width) {
    size_t row = get_global_id(0) * width;
    float mean = 0.0f, variance = 0.0f;
    for (int i = 0; i < width; i++) mean += vload_half(row + i, in);
    mean /= width;
    for (int i = 0; i < width; i++) {
        float d = vload_half(row + i, in) - mean;
        variance += d * d;
    }
    float inverse = rsqrt(variance / width + 1e-5f);
    for (int i = 0; i < width; i++)
        vstore_half(gelu((vload_half(row + i, in) - mean) * inverse * gain[i] + bias[i]), row + i, out);
}
