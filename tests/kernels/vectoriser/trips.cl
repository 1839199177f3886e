// Few work-items with long loops, whose trips go in the lanes unless one depends on another.

//! launch chunks global=2
//! buffer float[300] random=-1000000..1000000
//! buffer float[300] random=-9..9
//! buffer uint[10] random
//! value int 141
kernel void chunks(global const float *in, global float *out, global uint *totals, int chunk) {
    int id = get_global_id(0), end = min((id + 1) * chunk, 277);
    uint sum = totals[0], parity = totals[1], most = 0;
    long count = -3;
    for (int i = id * chunk; i < end; i++) {
        if (in[i] > 0) {
            out[i] += sin(in[i]);
            count += i;
        }
        sum += as_uint(in[i]);
        parity ^= as_uint(in[299 - i]);
        most = max(most, as_uint(in[i]) << 9);
    }
    vstore4((uint4)(sum, parity, most, count), id, totals + 2);
}

//! launch filter global=1
//! buffer float[300] random=-9..9
//! buffer float[300] random=-9..9
//! buffer int 5
kernel void filter(global const float *in, global float *out, global const int *taps) {
    for (int x = 0; x <= 90; x++) {
        float sum = 0;
        for (int tap = 0; tap < *taps; tap++)
            sum += in[x + tap];
        out[3 * x] = sum, out[3 * x + 2] -= sum;
    }
}

//! launch dependent global=1
//! buffer int[300] random
//! buffer int[300] random
kernel void dependent(global int *data, global int *other) {
    int n = 90 + (data[0] & 1), running = 0, history[4] = {0};
    for (int i = 0; i < n; i++)
        data[i + 1] += data[i];
    for (int i = 0; i < n; i++)
        other[i] = running += data[i];
    for (int i = 0; i < n; i++)
        data[2 * i + 2] = data[2 * i] ^ other[i];
    for (int i = 0; i < n; i++)
        other[100 + i] = history[data[i] & 3]++;
    for (int i = 0; i < n; i++)
        other[200 + i / 2] += i;
    for (int i = 0; i < n; i++)
        running = running * 3 + data[i];
    other[299] = running;
}
