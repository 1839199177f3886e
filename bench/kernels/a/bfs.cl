typedef struct {
    int first_edge;
    int edge_count;
} Node;

// One level of a breadth-first search. Unvisited nodes have a depth of -1.
__kernel void bfs(__global const Node *nodes, __global const int *edges, __global int *depth, int level, int count) {
    int id = get_global_id(0);
    if (id < count && depth[id] == level) {
        for (int e = nodes[id].first_edge; e < nodes[id].first_edge + nodes[id].edge_count; e++) {
            int neighbour = edges[e];
            if (depth[neighbour] < 0) depth[neighbour] = level + 1;
        }
    }
}
