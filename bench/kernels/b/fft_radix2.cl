float2 complex_mul(float2 a, float2 b) { return (float2)(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); }

// One pass of a Stockham transform, with a work-item for each butterfly. `span` doubles from 1.
__kernel void fft_radix2(__global const float2 *in, __global float2 *out, int span) {
    int i = get_global_id(0), butterflies = get_global_size(0);
    int k = i & (span - 1);
    float angle = -M_PI_F * k / span;
    float2 even = in[i];
    float2 odd = complex_mul(in[i + butterflies], (float2)(cos(angle), sin(angle)));
    int j = ((i - k) << 1) + k;
    out[j] = even + odd;
    out[j + span] = even - odd;
}
