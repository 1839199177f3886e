ulong mix64(ulong z) {
    z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9UL;
    z = (z ^ (z >> 27)) * 0x94D049BB133111EBUL;
    return z ^ (z >> 31);
}

__kernel void bloom_insert(__global const ulong *keys, volatile __global uint *filter, ulong bits, int hashes) {
    ulong key = keys[get_global_id(0)];
    for (int i = 0; i < hashes; i++) {
        ulong bit = mix64(key + i * 0x9E3779B97F4A7C15UL) % bits;
        atomic_or(filter + bit / 32, 1u << (bit % 32));
    }
}
