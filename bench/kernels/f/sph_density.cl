// Smoothed-particle density from the 27 surrounding unit cells; particles are sorted by cell, and w is mass.
float poly6(float squared) {
    float gap = 1.0f - squared;
    return 315.0f / (64.0f * M_PI_F) * gap * gap * gap;
}

__kernel void sph_density(__global const float4 *particles, __global const uint *cell_start, __global float *density,
                          int side, uint count) {
    uint id = get_global_id(0);
    if (id >= count) return;
    float3 position = particles[id].xyz;
    int3 home = convert_int3(floor(position));
    float sum = 0.0f;
    for (int z = -1; z <= 1; z++)
        for (int y = -1; y <= 1; y++)
            for (int x = -1; x <= 1; x++) {
                int3 cell = home + (int3)(x, y, z);
                if (any(cell < 0) || any(cell >= side)) continue;
                int index = (cell.z * side + cell.y) * side + cell.x;
                for (uint j = cell_start[index]; j < cell_start[index + 1]; j++) {
                    float4 other = particles[j];
                    float3 offset = position - other.xyz;
                    float squared = dot(offset, offset);
                    if (squared < 1.0f) sum += other.w * poly6(squared);
                }
            }
    density[id] = sum;
}
