#define RADIX 256

// One pass of a radix sort, within each work-item's own chunk: count, sum, scatter.
__kernel void radix_scatter(__global const uint *in, __global uint *out, uint chunk, uint shift) {
    size_t begin = get_global_id(0) * chunk, end = begin + chunk;
    uint offsets[RADIX] = {0};
    for (size_t i = begin; i < end; i++) offsets[(in[i] >> shift) % RADIX]++;
    uint total = 0;
    for (int digit = 0; digit < RADIX; digit++) {
        uint count = offsets[digit];
        offsets[digit] = total;
        total += count;
    }
    for (size_t i = begin; i < end; i++) {
        uint key = in[i];
        out[begin + offsets[(key >> shift) % RADIX]++] = key;
    }
}
