// Accesses that become vector accesses and shuffles. Results are compared with the interpreter's.

//! launch interleaved global=70
//! buffer float[490] random=-9..9
//! buffer float[490] random=-9..9
//! buffer long[210] random
kernel void interleaved(global const float *in, global float *out, global long *wide) {
    size_t i = get_global_id(0);
    vstore3(vload4(i, in).wzy + in[7 * i + 5] + in[69 - i], i, out);
    out[210 + 4 * i] = in[2 * i];
    out[210 + 4 * i + 2] = in[2 * i + 1];
    vstore3(vload3(i, wide).yzx, i, wide);
}

//! launch narrow global=70
//! buffer uchar[280] random
//! buffer uchar[490] random
//! buffer short[280] random
kernel void narrow(global const uchar *in, global uchar *out, global short *pairs) {
    size_t i = get_global_id(0);
    vstore4(vload4(i, in).wzyx, i, out);
    vstore3(vload3(i, in).zxy, i, out + 280);
    if (i % 3)
        vstore4(vload4(i, pairs).yxwz + convert_short4(vload4(in[i] % 70, in)), i, pairs);
}

//! launch blocks global=70
//! buffer int[70] random=0..69
//! buffer float[560] random=-9..9
//! buffer float[560] random=-9..9
//! buffer double[140] random=-9..9
kernel void blocks(global const int *where, global const float *in, global float *out, global double *wide) {
    int i = get_global_id(0), shuffled = i * 11 % 70;
    vstore4(vload4(where[i], in) + vload8(where[69 - i], in).odd, shuffled, out);
    if (where[i] & 1) {
        vstore3(vload3(where[i], in), shuffled, out + 280);
        vstore2(vload2(shuffled, wide).yx, shuffled, wide);
    }
}

// A load may not move above a store to the same place, nor a store below a load.
//! launch in_order global=64
//! buffer int[512] random
kernel void in_order(global int *data) {
    global int *own = data + 8 * get_global_id(0), *same = own + (own[7] & 1);
    own[0] = own[1] + 1;
    same[1] += own[0];
    own[3] = own[2] ^ own[1];
    own[4] = same[2];
    own[0] = own[4] + own[3];
}

//! launch rows global=48
//! buffer float[1776] random=-9..9
//! buffer float[1776] random=-9..9
//! buffer uchar[1776] random
//! value int 37
//! launch rows global=48
//! buffer float[1776] random=-9..9
//! buffer float[1776] random=-9..9
//! buffer uchar[1776] random
//! value int 0
kernel void rows(global const float *in, global float *out, global uchar *bytes, int n) {
    int row = get_global_id(0);
    float sum = 0;
    for (int j = 0; j < n; j++)
        out[row * 37 + j] = sum += in[row * 37 + j];
    for (uint j = get_global_offset(0) + in[0] * in[0] / 20; j != 37; j++)
        bytes[row * 37 + j] += bytes[row * 37 + j] >> 3;
}

constant int SQUARES[] = {0, 1, 4, 9, 16, 25, 36, 49, 64, 81, 100, 121, 144, 169, 196, 225, 256, 289, 324};
constant uchar DIGITS[] = "0123456789abcdef";
constant double HALVES[] = {0.5, 1.5, 2.5, 3.5, 4.5};

//! launch tables global=70
//! buffer uint[70] random
kernel void tables(global uint *data) {
    uint x = data[get_global_id(0)], digit = x % 19 + 48;
    data[get_global_id(0)] = SQUARES[digit - 48] + DIGITS[x >> 28] + (uint)(2 * HALVES[x % 5]);
}

//! launch mostly_contiguous global=96,3
//! buffer int[288] random
//! buffer int[288]
//! value int 96
//! value int 5
kernel void mostly_contiguous(global const int *in, global int *out, int n, int gap) {
    int x = get_global_id(0), row = get_global_id(1) * n;
    out[row + (x + 7) % n] = in[row + clamp(x - 2, 0, n - 1)] + in[row + (x ^ gap)] + in[x / 40] + in[3 * min(x, 80)];
}

// Memory follows the second dimension, so the lanes may too.
//! launch by_columns global=37,70
//! buffer float[2590] random=-9..9
//! buffer float[2590] random=-9..9
//! buffer float[2590] random=-9..9
kernel void by_columns(global const float *in, global float *sums, global float *turned) {
    int row = get_global_id(0), column = get_global_id(1);
    if (row == 36)
        return;
    for (int k = 0; k < 30; k++)
        sums[row * 70 + column] += in[row * 70 + k] * in[k * 70 + (column ^ 1)];
    turned[column * 37 + row] += in[row * 70 + column];
}
