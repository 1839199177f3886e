// Particle-in-cell deposition: each particle shares its charge among four points of a periodic grid.
typedef struct { float x, y, charge; } Particle;

inline void add_atomically(volatile __global float *target, float amount) {
    union { uint bits; float value; } seen, wanted;
    do {
        seen.value = *target;
        wanted.value = seen.value + amount;
    } while (atomic_cmpxchg((volatile __global uint *)target, seen.bits, wanted.bits) != seen.bits);
}

__kernel void deposit_charge(__global const Particle *particles, __global float *grid, int side) {
    Particle p = particles[get_global_id(0)];
    int left = (int)p.x, top = (int)p.y, right = (left + 1) % side, bottom = (top + 1) % side;
    float u = p.x - left, v = p.y - top;
    add_atomically(grid + top * side + left, p.charge * (1 - u) * (1 - v));
    add_atomically(grid + top * side + right, p.charge * u * (1 - v));
    add_atomically(grid + bottom * side + left, p.charge * (1 - u) * v);
    add_atomically(grid + bottom * side + right, p.charge * u * v);
}
