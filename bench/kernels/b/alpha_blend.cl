__kernel void alpha_blend(__global const uchar4 *over, __global const uchar4 *under, __global uchar4 *out, uint count) {
    size_t i = get_global_id(0);
    if (i >= count) return;
    ushort4 top = convert_ushort4(over[i]), bottom = convert_ushort4(under[i]);
    ushort alpha = top.w, rest = 255 - alpha;
    uchar4 mixed = convert_uchar4((top * alpha + bottom * rest + (ushort)127) / (ushort)255);
    mixed.w = 255;
    out[i] = mixed;
}
