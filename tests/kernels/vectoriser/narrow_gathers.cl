// Neighbouring bytes and shorts at scattered addresses share gathered words, at every alignment.

//! launch pixels global=203
//! buffer uchar[1024] random
//! buffer int[203] random=0..1000
//! buffer uint[812]
kernel void pixels(global const uchar *bytes, global const int *places, global uint *out) {
    int id = get_global_id(0);
    global const uchar *at = bytes + places[id];
    if (id % 7 != 3) out[id] = at[2] | at[0] << 8 | at[1] << 16;
    if (id % 5 != 1) out[id + 203] = as_uint(vload4(0, at).wxzy);
    if (id % 3 != 0) out[id + 406] = at[9] + 3 * at[1] + 5 * at[4] + 7 * at[5] + 11 * at[11] + 13 * at[15];
    if (id % 2 != 0) out[id + 609] = at[7] - 3 * at[6];
}

//! launch samples global=203
//! buffer short[512] random
//! buffer int[203] random=2..500
//! buffer int[203]
kernel void samples(global const short *shorts, global const int *places, global int *out) {
    global const short *at = shorts + places[get_global_id(0)];
    out[get_global_id(0)] = at[1] + 3 * at[-2] + 5 * at[0] + 7 * at[2] + 11 * at[4];
}
