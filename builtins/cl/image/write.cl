// Image writes. One outside the image does nothing.

#include "image/layout.h"

FOLDED uint4 in_memory_order(Image image, uint4 color) {
    if (image->order == CLK_A) return color.wwww;
    if (image->order == CLK_RA) return color.xwww;
    if (image->order == CLK_BGRA) return color.zyxw;
    if (image->order == CLK_ARGB) return color.wxyz;
    if (image->order == CLK_ABGR) return color.wzyx;
    return color;
}

// Channels that the image lacks end up beyond the bytes that are stored.
FOLDED void store(Image image, int3 at, uint4 color) {
    uint4 words = (in_memory_order(image, color) & channel_masks(image)) << channel_shifts(image);
    if (IS_ONE_WORD(image)) words.x |= words.y | words.z | words.w;
    else if (ELEMENT_BITS(image) == 16) words.xy = words.even | words.odd;

    int pixel_bytes = PIXEL_BYTES(image);
    global uchar *pixel = pixel_address(image, at, pixel_bytes);
    if (!CONTAINS(image, at)) return;
    if (pixel_bytes == 1) *pixel = words.x;
    else if (pixel_bytes == 2) *(global ushort *)pixel = words.x;
    else if (pixel_bytes == 4) *(global uint *)pixel = words.x;
    else if (pixel_bytes == 8) *(global uint2 *)pixel = words.xy;
    else *(global uint4 *)pixel = words;
}

FOLDED uint4 encode(Image image, float4 color) {
    if (image->type == CLK_FLOAT) return AS(uint4, color);
    if (image->type == CLK_HALF_FLOAT) return CONVERT(uint4, AS(ushort4, CONVERT(half4, color)));
    float4 one = channel_ones(image), scaled = color * one, lowest = 0.0f;
    if (IS_IN(image->type, SNORM_TYPES)) {
        scaled = scaled == scaled ? scaled : 0.0f;
        lowest = -1.0f - one;
    }
    scaled = scaled > lowest ? scaled : lowest;
    scaled = scaled < one ? scaled : one;
    // The sum's last place is 1, so adding rounds to an integer, whose two's complement is the low bits.
    return AS(uint4, scaled + 0x1.8p23f);
}

FOLDED uint4 encode(Image image, half4 color) { return encode(image, CONVERT(float4, color)); }

FOLDED uint4 encode(Image image, float depth) { return encode(image, (float4)depth); }

FOLDED uint4 encode(Image image, int4 color) {
    int4 highest = AS(int4, channel_masks(image) >> 1);
    return AS(uint4, __ir_min(__ir_max(color, ~highest), highest));
}

FOLDED uint4 encode(Image image, uint4 color) { return __ir_min(color, channel_masks(image)); }

#define WRITE(I, SHAPE, N, access, name, COLOR)                                                  \
    ALWAYS_INLINE void name(access I image, int##N at, COLOR color) {                            \
        store(DESCRIBE(image), POSITION_##SHAPE(int3, at), encode(DESCRIBE(image), color));      \
    }

#define WRITES(access)                                       \
    EACH_COLOR_IMAGE(WRITE, access, write_imagef, float4)    \
    EACH_COLOR_IMAGE(WRITE, access, write_imageh, half4)     \
    EACH_COLOR_IMAGE(WRITE, access, write_imagei, int4)      \
    EACH_COLOR_IMAGE(WRITE, access, write_imageui, uint4)    \
    EACH_DEPTH_IMAGE(WRITE, access, write_imagef, float)

WRITES(write_only)
WRITES(read_write)
