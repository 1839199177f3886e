// Polyphase resampling of 16-bit audio by up/down; each work-item converts one long chunk, as a CPU thread would.
#define TAPS 16
__kernel void resample_audio(__global const short *in, __global const short *filters, __global short *out, int up,
                             int down, int count) {
    int chunk = (count + get_global_size(0) - 1) / get_global_size(0);
    int begin = get_global_id(0) * chunk, end = min(begin + chunk, count);
    for (int i = begin; i < end; i++) {
        long time = (long)i * down;
        __global const short *samples = in + time / up, *filter = filters + time % up * TAPS;
        int sum = 1 << 14;
        for (int t = 0; t < TAPS; t++) sum += samples[t] * filter[t];
        out[i] = convert_short_sat(sum >> 15);
    }
}
