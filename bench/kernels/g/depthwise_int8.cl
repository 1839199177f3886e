// A quantised 3x3 depthwise convolution with ReLU, channels last, four channels per work-item.
__kernel void depthwise_int8(__global const char *input, __global const char *weights, __global const int *bias,
                             __global char *output, int width, int channels, int zero_point, float rescale) {
    int c = get_global_id(0) * 4, x = get_global_id(1), y = get_global_id(2);
    int4 sum = vload4(0, bias + c);
    for (int ky = 0; ky < 3; ky++)
        for (int kx = 0; kx < 3; kx++) {
            int4 value = convert_int4(vload4(0, input + ((y + ky) * (width + 2) + x + kx) * channels + c));
            sum += (value - zero_point) * convert_int4(vload4(0, weights + (ky * 3 + kx) * channels + c));
        }
    float4 scaled = fmax(convert_float4(sum) * rescale, 0.0f);
    vstore4(convert_char4_sat_rte(scaled), 0, output + (y * width + x) * channels + c);
}
