// Two small kernels alternate: one shares out each page's rank, and the other gathers the shares.
__kernel void share_rank(__global const float *rank, __global const int *out_degree, __global float *share, int pages) {
    int page = get_global_id(0);
    if (page < pages) share[page] = out_degree[page] ? rank[page] / out_degree[page] : 0.0f;
}

__kernel void pagerank(__global const int *first_link, __global const int *sources, __global const float *share,
                       __global float *rank, float damping, int pages) {
    int page = get_global_id(0);
    if (page >= pages) return;
    float sum = 0.0f;
    for (int link = first_link[page]; link < first_link[page + 1]; link++) sum += share[sources[link]];
    rank[page] = (1.0f - damping) + damping * sum;
}
