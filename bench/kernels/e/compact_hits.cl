// Appends the indices of the values over a threshold to a list, with one global atomic for each work-group.
__kernel void compact_hits(__global const float *values, float threshold, __global uint *list, __global uint *length,
                           uint n) {
    __local uint found, base;
    uint id = get_global_id(0), slot = 0;
    if (get_local_id(0) == 0) found = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    bool keep = id < n && values[id] > threshold;
    if (keep) slot = atomic_inc(&found);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0) base = atomic_add(length, found);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (keep) list[base + slot] = id;
}
