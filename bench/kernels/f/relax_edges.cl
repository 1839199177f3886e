// One Bellman-Ford round over a graph in compressed rows.
__kernel void relax_edges(__global const int *first, __global const int *heads, __global const uint *weights,
                          __global const uint *distance, __global uint *updated, int vertices) {
    int v = get_global_id(0);
    if (v >= vertices || distance[v] == UINT_MAX) return;
    for (int e = first[v]; e < first[v + 1]; e++) {
        uint candidate = distance[v] + weights[e];
        if (candidate < distance[heads[e]]) atomic_min(&updated[heads[e]], candidate);
    }
}
