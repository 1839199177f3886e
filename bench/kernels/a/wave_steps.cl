// One leapfrog step of a string with fixed ends. The new displacement replaces the oldest.
__kernel void wave_steps(__global const float *now, __global float *before, float courant2, unsigned int n) {
    unsigned int i = get_global_id(0);
    if (i > 0 && i < n - 1)
        before[i] = 2.0f * now[i] - before[i] + courant2 * (now[i + 1] - 2.0f * now[i] + now[i - 1]);
}
