typedef struct { double b0, b1, b2, a1, a2; } Biquad;

// A recursive filter for each channel, which one work-item runs from start to end.
__kernel void biquad_bank(__global const Biquad *filters, __global const float *in, __global float *out, int length) {
    int channel = get_global_id(0);
    Biquad f = filters[channel];
    double z1 = 0.0, z2 = 0.0;
    for (int i = channel * length; i < (channel + 1) * length; i++) {
        double x = in[i], y = f.b0 * x + z1;
        z1 = f.b1 * x - f.a1 * y + z2;
        z2 = f.b2 * x - f.a2 * y;
        out[i] = (float)y;
    }
}
