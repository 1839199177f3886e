__constant uint IV[8] = {0x6A09E667, 0xBB67AE85, 0x3C6EF372, 0xA54FF53A,
                         0x510E527F, 0x9B05688C, 0x1F83D9AB, 0x5BE0CD19};
__constant uchar SIGMA[10][16] = {
    {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15}, {14, 10, 4, 8, 9, 15, 13, 6, 1, 12, 0, 2, 11, 7, 5, 3},
    {11, 8, 12, 0, 5, 2, 15, 13, 10, 14, 3, 6, 7, 1, 9, 4}, {7, 9, 3, 1, 13, 12, 11, 14, 2, 6, 5, 10, 4, 0, 15, 8},
    {9, 0, 5, 7, 2, 4, 10, 15, 14, 1, 11, 12, 6, 8, 3, 13}, {2, 12, 6, 10, 0, 11, 8, 3, 4, 13, 7, 5, 15, 14, 1, 9},
    {12, 5, 1, 15, 14, 13, 4, 10, 0, 7, 6, 3, 9, 2, 8, 11}, {13, 11, 7, 14, 12, 1, 3, 9, 5, 0, 15, 4, 8, 6, 2, 10},
    {6, 15, 14, 9, 11, 3, 0, 8, 12, 2, 13, 7, 1, 4, 10, 5}, {10, 2, 8, 4, 7, 6, 1, 5, 15, 11, 9, 14, 3, 12, 13, 0}};

#define ROTR(x, n) (((x) >> (n)) | ((x) << (32 - (n))))

void quarter(uint *v, int a, int b, int c, int d, uint x, uint y) {
    v[a] += v[b] + x; v[d] = ROTR(v[d] ^ v[a], 16);
    v[c] += v[d];     v[b] = ROTR(v[b] ^ v[c], 12);
    v[a] += v[b] + y; v[d] = ROTR(v[d] ^ v[a], 8);
    v[c] += v[d];     v[b] = ROTR(v[b] ^ v[c], 7);
}

// One level of a Merkle tree: the BLAKE2s digest (RFC 7693) of each pair of digests.
__kernel void blake2s(__global const uint *children, __global uint *parents) {
    size_t id = get_global_id(0);
    uint m[16], h[8], v[16];
    for (int i = 0; i < 16; i++) m[i] = children[id * 16 + i];
    for (int i = 0; i < 8; i++) h[i] = IV[i];
    h[0] ^= 0x01010020;
    for (int i = 0; i < 8; i++) v[i] = h[i], v[i + 8] = IV[i];
    v[12] ^= 64;
    v[14] = ~v[14];
    for (int r = 0; r < 10; r++) {
        __constant uchar *s = SIGMA[r];
        quarter(v, 0, 4, 8, 12, m[s[0]], m[s[1]]);
        quarter(v, 1, 5, 9, 13, m[s[2]], m[s[3]]);
        quarter(v, 2, 6, 10, 14, m[s[4]], m[s[5]]);
        quarter(v, 3, 7, 11, 15, m[s[6]], m[s[7]]);
        quarter(v, 0, 5, 10, 15, m[s[8]], m[s[9]]);
        quarter(v, 1, 6, 11, 12, m[s[10]], m[s[11]]);
        quarter(v, 2, 7, 8, 13, m[s[12]], m[s[13]]);
        quarter(v, 3, 4, 9, 14, m[s[14]], m[s[15]]);
    }
    for (int i = 0; i < 8; i++) parents[id * 8 + i] = h[i] ^ v[i] ^ v[i + 8];
}
