#define MIN3(a, b, c) min(min(a, b), c)

// One row of a dynamic programme: the cheapest way down a grid, moving at most one column at each step.
__kernel void cheapest_path(__global const int *grid, __global const int *previous, __global int *current,
                            int columns, int row) {
    int x = get_global_id(0);
    if (x >= columns) return;
    int left = x == 0 ? INT_MAX : previous[x - 1];
    int right = x == columns - 1 ? INT_MAX : previous[x + 1];
    current[x] = grid[row * columns + x] + MIN3(left, previous[x], right);
}
