// Sorts each work-group's keys with their indices, by counting the keys that go before each.
__kernel void sort_tiles(__global const float *keys, __global uint *order, __local float *tile) {
    size_t lid = get_local_id(0), size = get_local_size(0), base = get_group_id(0) * size;
    event_t copied = async_work_group_copy(tile, keys + base, size, 0);
    wait_group_events(1, &copied);
    float mine = tile[lid];
    uint rank = 0;
    for (size_t j = 0; j < size; j++) {
        bool before = tile[j] < mine || (tile[j] == mine && j < lid);
        rank += before ? 1 : 0;
    }
    order[base + rank] = lid;
}
