// Sorts many short lists of differing lengths, each by insertion in a private array.
__kernel void sort_segments(__global const float *in, __global const int *starts, __global float *out, int segments) {
    int segment = get_global_id(0);
    if (segment < segments) {
        float list[32];
        int begin = starts[segment], count = starts[segment + 1] - begin;
        for (int i = 0; i < count; i++) {
            float value = in[begin + i];
            int j = i;
            for (; j > 0 && list[j - 1] > value; j--) list[j] = list[j - 1];
            list[j] = value;
        }
        for (int i = 0; i < count; i++) out[begin + i] = list[i];
    }
}
