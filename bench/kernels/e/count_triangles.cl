// For each edge, the neighbours that its ends share, by merging their sorted lists.
__kernel void count_triangles(__global const int2 *edges, __global const int *first, __global int *shared, int count) {
    int e = get_global_id(0);
    if (e >= count) return;
    int2 edge = edges[e];
    int i = first[edge.x], i_end = first[edge.x + 1];
    int j = first[edge.y], j_end = first[edge.y + 1];
    int common = 0;
    while (i < i_end && j < j_end) {
        int a = edges[i].y, b = edges[j].y;
        if (a == b) common++;
        if (a <= b) i++;
        if (a >= b) j++;
    }
    shared[e] = common;
}
