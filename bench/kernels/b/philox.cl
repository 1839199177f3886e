// The Philox 4x32 generator with ten rounds (Salmon, Moraes, Dror and Shaw, 2011), as floats below one.
inline uint4 philox_round(uint4 c, uint2 key) {
    ulong p0 = (ulong)0xD2511F53u * c.x;
    ulong p1 = (ulong)0xCD9E8D57u * c.z;
    return (uint4)((uint)(p1 >> 32) ^ c.y ^ key.x, (uint)p1, (uint)(p0 >> 32) ^ c.w ^ key.y, (uint)p0);
}

__kernel void philox(__global float4 *out, uint2 key) {
    uint4 counter = (uint4)((uint)get_global_id(0), 0, 0, 0);
    for (int r = 0; r < 10; r++) {
        counter = philox_round(counter, key);
        key += (uint2)(0x9E3779B9u, 0xBB67AE85u);
    }
    out[get_global_id(0)] = convert_float4(counter >> 8) * 0x1p-24f;
}
