#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void lennard_jones(__global const double4 *position, __global const int *neighbours, __global double4 *force,
                            const int neighbour_count, const double cutoff_squared, const int atoms) {
    uint id = get_global_id(0);
    if (id >= atoms) return;
    double4 mine = position[id], total = (double4)(0.0);
    for (int j = 0; j < neighbour_count; j++) {
        double4 other = position[neighbours[j * atoms + id]];
        double dx = mine.x - other.x, dy = mine.y - other.y, dz = mine.z - other.z;
        double r2 = dx * dx + dy * dy + dz * dz;
        if (r2 < cutoff_squared) {
            double inv2 = 1.0 / r2, inv6 = inv2 * inv2 * inv2;
            double strength = inv2 * inv6 * (48.0 * inv6 - 24.0);
            total.x += dx * strength;
            total.y += dy * strength;
            total.z += dz * strength;
        }
    }
    force[id] = total;
}
