// Normal deviates by the Box-Muller transform of a PCG generator (O'Neill), a stream per work-item.
typedef struct { ulong state, increment; } Generator;

float next_uniform(Generator *generator) {
    ulong old = generator->state;
    generator->state = old * 6364136223846793005UL + generator->increment;
    uint bits = rotate((uint)(((old >> 18) ^ old) >> 27), 32 - (uint)(old >> 59));
    return ((bits >> 8) + 1) * (1.0f / 16777216.0f);
}

__kernel void normal_noise(__global const ulong *seeds, __global float2 *out, uint pairs) {
    size_t id = get_global_id(0);
    Generator generator = {seeds[id], 2 * id + 1};
    for (uint i = 0; i < pairs; i++) {
        float radius = sqrt(-2.0f * log(next_uniform(&generator)));
        float angle = 2.0f * M_PI_F * next_uniform(&generator);
        out[i * get_global_size(0) + id] = (float2)(radius * cos(angle), radius * sin(angle));
    }
}
