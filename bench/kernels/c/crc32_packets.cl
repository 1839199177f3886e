__kernel void crc32_packets(__global const uchar *bytes, __global const uint *offsets, __constant uint *table,
                            __global uint *crcs, uint packets) {
    const uint id = get_global_id(0);
    if (id >= packets) return;
    uint crc = 0xFFFFFFFFu;
    for (uint i = offsets[id], end = offsets[id + 1]; i != end; ++i) crc = table[(crc ^ bytes[i]) & 0xFF] ^ (crc >> 8);
    crcs[id] = ~crc;
}
