// Each work-item sums one long block, as a thread would.
__kernel void adler32(__global const uchar *data, ulong block_size, __global uint *sums) {
    __global const uchar *p = data + get_global_id(0) * block_size;
    ulong left = block_size;
    uint a = 1, b = 0;
    while (left > 0) {
        uint run = left < 5552 ? (uint)left : 5552;
        left -= run;
        while (run--) {
            a += *p++;
            b += a;
        }
        a %= 65521;
        b %= 65521;
    }
    sums[get_global_id(0)] = (b << 16) | a;
}
