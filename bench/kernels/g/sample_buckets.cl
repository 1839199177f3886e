// The first pass of a sample sort: finds each key's bucket among 255 splitters, and counts the buckets.
__kernel void sample_buckets(__global const uint *keys, __global const uint *splitters, __global uchar *buckets,
                             __global uint *sizes, uint count) {
    __local uint bounds[256], tally[256];
    uint lane = get_local_id(0);
    bounds[lane] = lane < 255 ? splitters[lane] : UINT_MAX;
    tally[lane] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
        uint key = keys[i], low = 0, high = 255;
        while (low < high) {
            uint middle = (low + high) / 2;
            if (bounds[middle] < key) low = middle + 1;
            else high = middle;
        }
        buckets[i] = low;
        atomic_inc(&tally[low]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    atomic_add(&sizes[lane], tally[lane]);
}
