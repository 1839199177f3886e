// Merges pairs of sorted runs: each key finds its place by a binary search of the other run.
__kernel void merge_pass(__global const int *in, __global int *out, int run, int n) {
    int i = get_global_id(0);
    if (i >= n) return;
    int key = in[i];
    int mine = i / run, start = (mine ^ 1) * run;
    int low = start, high = start + run;
    while (low < high) {
        int middle = (low + high) >> 1;
        int other = in[middle];
        if (other < key || (other == key && (mine & 1)))
            low = middle + 1;
        else
            high = middle;
    }
    out[(mine & ~1) * run + i % run + (low - start)] = key;
}
