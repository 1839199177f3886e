// One colour of a successive over-relaxation sweep for Poisson's equation, in place.
#define AT(x, y) ((y) * width + (x))
__kernel void red_black_sor(__global float *u, __global const float *source, int width, int height, float omega,
                            int colour) {
    int x = get_global_id(0), y = get_global_id(1);
    if (x > 0 && x < width - 1 && y > 0 && y < height - 1 && (x + y) % 2 == colour) {
        float around = u[AT(x - 1, y)] + u[AT(x + 1, y)] + u[AT(x, y - 1)] + u[AT(x, y + 1)];
        u[AT(x, y)] += omega * (0.25f * (around - source[AT(x, y)]) - u[AT(x, y)]);
    }
}
