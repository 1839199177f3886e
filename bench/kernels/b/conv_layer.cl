// A 3x3 convolution with zero padding, bias and ReLU, on channels stored as planes.
__kernel void conv_layer(__global const float *restrict input, __global const float *restrict weights,
                         __global const float *restrict bias, __global float *restrict output, int channels, int size) {
    const int x = get_global_id(0), y = get_global_id(1), filter = get_global_id(2);
    float sum = bias[filter];
    for (int c = 0; c < channels; c++) {
        for (int ky = 0; ky < 3; ky++) {
            for (int kx = 0; kx < 3; kx++) {
                int ix = x + kx - 1, iy = y + ky - 1;
                if (ix >= 0 && ix < size && iy >= 0 && iy < size)
                    sum += input[(c * size + iy) * size + ix] * weights[((filter * channels + c) * 3 + ky) * 3 + kx];
            }
        }
    }
    output[(filter * size + y) * size + x] = fmax(sum, 0.0f);
}
