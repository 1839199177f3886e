typedef struct { float x, y, z, charge; } Atom;

// The electrostatic potential on one slice of a grid.
__kernel void coulomb_grid(__constant Atom *atoms, int count, float spacing, float z, __global float *potential) {
    unsigned int i = get_global_id(0), j = get_global_id(1);
    float x = spacing * i, y = spacing * j, energy = 0.0f;
    for (int n = 0; n < count; n++) {
        float dx = x - atoms[n].x, dy = y - atoms[n].y, dz = z - atoms[n].z;
        energy += atoms[n].charge / sqrt(dx * dx + dy * dy + dz * dz);
    }
    potential[j * get_global_size(0) + i] = energy;
}
