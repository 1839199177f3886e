uint xorshift(uint *state) {
    uint x = *state;
    x ^= x << 13;
    x ^= x >> 17;
    x ^= x << 5;
    return *state = x;
}

__kernel void monte_carlo_pi(__global const uint *seeds, __global uint *hits, const int samples) {
    size_t id = get_global_id(0);
    uint state = seeds[id], inside = 0;
    for (int i = 0; i < samples; ++i) {
        float x = (xorshift(&state) >> 21) / 2048.0f;
        float y = (xorshift(&state) >> 21) / 2048.0f;
        if (x * x + y * y < 1.0f) inside++;
    }
    hits[id] = inside;
}
