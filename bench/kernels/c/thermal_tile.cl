#define BLOCK 16

// One time step of a chip's temperature, from a tile with a halo in local memory.
__kernel __attribute__((reqd_work_group_size(BLOCK, BLOCK, 1)))
void thermal_tile(__global const float *temperature, __global const float *power, __global float *result,
                  int cols, int rows, float step, float resistance, float ambient) {
    __local float tile[BLOCK + 2][BLOCK + 2];
    int tx = get_local_id(0) + 1, ty = get_local_id(1) + 1;
    int x = get_global_id(0), y = get_global_id(1), index = y * cols + x;
    tile[ty][tx] = temperature[index];
    if (tx == 1) tile[ty][0] = temperature[x > 0 ? index - 1 : index];
    if (tx == BLOCK) tile[ty][BLOCK + 1] = temperature[x < cols - 1 ? index + 1 : index];
    if (ty == 1) tile[0][tx] = temperature[y > 0 ? index - cols : index];
    if (ty == BLOCK) tile[BLOCK + 1][tx] = temperature[y < rows - 1 ? index + cols : index];
    barrier(CLK_LOCAL_MEM_FENCE);
    float t = tile[ty][tx];
    float flow = tile[ty - 1][tx] + tile[ty + 1][tx] + tile[ty][tx - 1] + tile[ty][tx + 1] - 4.0f * t;
    result[index] = t + step * (power[index] + flow / resistance + (ambient - t) * 0.01f);
}
