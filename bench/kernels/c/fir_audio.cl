// A filter with Q15 taps on 16-bit samples. The input starts with the history that the first outputs need.
__kernel void fir_audio(__global const short *input, __constant short *taps, __global short *output,
                        const int tap_count, const int samples) {
    const int n = get_global_id(0);
    if (n >= samples) return;
    int accumulator = 1 << 14;
    for (int k = 0; k < tap_count; k++) accumulator += taps[k] * input[n + tap_count - 1 - k];
    output[n] = (short)clamp(accumulator >> 15, -32768, 32767);
}
