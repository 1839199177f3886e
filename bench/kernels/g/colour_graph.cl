// One Jones-Plassmann round: an uncoloured vertex that outranks its uncoloured neighbours takes the first free colour.
__kernel void colour_graph(__global const int *neighbours, __global const float *priority, __global const int *colours,
                           __global int *updated, int degree, int vertices) {
    int v = get_global_id(0);
    if (v >= vertices) return;
    int colour = colours[v];
    if (colour < 0) {
        uint used = 0;
        bool wins = true;
        for (int i = 0; i < degree; i++) {
            int other = neighbours[i * vertices + v];
            if (colours[other] >= 0) {
                used |= 1u << colours[other];
            } else if (priority[other] > priority[v]) {
                wins = false;
                break;
            }
        }
        if (wins) colour = 31 - clz(~used & (used + 1));
    }
    updated[v] = colour;
}
