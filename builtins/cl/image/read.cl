// Image reads, after the specification's "Image Addressing and Filtering".
//
// Channels stay in memory order and unscaled until after the filter, so each is arranged and scaled once. Outside the
// image they are all zero, which arranging turns into each order's border colour. Samplers are constants, as formats
// are.

#include "image/layout.h"
#include "image/srgb.h"

typedef enum { LINE, LINE_ARRAY, PLANE, PLANE_ARRAY, VOLUME } Shape;

#define ADDRESSING(sampler) (sampler & (CLK_ADDRESS_REPEAT | CLK_ADDRESS_MIRRORED_REPEAT))
#define SIZES(image) (int3)(image->width, image->height, image->depth)

// What a read without a sampler does.
#define PLAIN_SAMPLER CLK_ADDRESS_NONE

// The other modes bring every position into the image.
#define HAS_BORDER(sampler) (ADDRESSING(sampler) == CLK_ADDRESS_NONE || ADDRESSING(sampler) == CLK_ADDRESS_CLAMP)

// The bits of each channel.
FOLDED uint4 fetch(Image image, uint sampler, int3 at) {
    int pixel_bytes = PIXEL_BYTES(image);
    global uchar *pixel = pixel_address(image, at, pixel_bytes);
    uint4 words = 0;
    if (!HAS_BORDER(sampler) || CONTAINS(image, at)) {
        if (pixel_bytes == 1) words.x = *pixel;
        else if (pixel_bytes == 2) words.x = *(global ushort *)pixel;
        else if (pixel_bytes == 4) words.x = *(global uint *)pixel;
        else if (pixel_bytes == 8) words.xy = *(global uint2 *)pixel;
        else words = *(global uint4 *)pixel;
    }
    if (IS_ONE_WORD(image)) words = words.xxxx;
    else if (ELEMENT_BITS(image) == 16) words = words.xxyy;
    return words >> channel_shifts(image) & channel_masks(image);
}

FOLDED int4 sign_extended(Image image, uint4 channels) {
    int unused = 32 - ELEMENT_BITS(image);
    return AS(int4, channels) << unused >> unused;
}

FOLDED float4 unscaled(Image image, uint4 channels) {
    if (image->type == CLK_FLOAT) return AS(float4, channels);
    if (image->type == CLK_HALF_FLOAT) return CONVERT(float4, AS(half4, CONVERT(ushort4, channels)));
    if (IS_IN(image->type, SNORM_TYPES))
        return __ir_max(CONVERT(float4, sign_extended(image, channels)), -channel_ones(image));
    float4 values = CONVERT(float4, AS(int4, channels));
    if (image->order == CLK_sRGBA)
        values.xyz = (float3)(srgb_to_linear[channels.x], srgb_to_linear[channels.y], srgb_to_linear[channels.z]);
    return values;
}

// From memory order to red, green, blue and alpha. `one` is the bits of an opaque alpha.
FOLDED uint4 arranged(Image image, uint4 channels, uint one) {
    if (image->order == CLK_RGBA || image->order == CLK_sRGBA) return channels;
    if (image->order == CLK_BGRA) return channels.zyxw;
    if (image->order == CLK_ARGB) return channels.yzwx;
    if (image->order == CLK_ABGR) return channels.wzyx;
    if (image->order == CLK_RGB) return (uint4)(channels.xyz, one);
    if (image->order == CLK_RG) return (uint4)(channels.xy, 0, one);
    if (image->order == CLK_RA) return (uint4)(channels.x, 0, 0, channels.y);
    if (image->order == CLK_A) return (uint4)(0, 0, 0, channels.x);
    if (image->order == CLK_INTENSITY) return channels.xxxx;
    if (image->order == CLK_LUMINANCE) return (uint4)(channels.xxx, one);
    return (uint4)(channels.x, 0, 0, one);
}

// Multiplying by the reciprocal is within the 1.5 ulp allowed, and takes each channel's highest value to 1 exactly.
FOLDED float4 color_from_unscaled(Image image, float4 values) {
    if (image->order == CLK_sRGBA) values.w *= 1.0f / 255;
    else if (!IS_IN(image->type, FLOAT_TYPES)) values *= 1.0f / channel_ones(image);
    return AS(float4, arranged(image, AS(uint4, values), AS(uint, 1.0f)));
}

#define COLOR_float4(image, channels) color_from_unscaled(image, unscaled(image, channels))
#define COLOR_half4(image, channels) CONVERT(half4, COLOR_float4(image, channels))
#define COLOR_float(image, channels) COLOR_float4(image, channels).x
#define COLOR_int4(image, channels) AS(int4, arranged(image, AS(uint4, sign_extended(image, channels)), 1))
#define COLOR_uint4(image, channels) arranged(image, channels, 1)

// Applies the addressing mode to a position whose slice, in an array, is a layer.
FOLDED int3 addressed(Image image, uint sampler, Shape shape, int3 at) {
    int layer = __ir_min(__ir_max(at.z, 0), (int)image->array_size - 1);
    int3 sizes = SIZES(image);
    if (ADDRESSING(sampler) == CLK_ADDRESS_REPEAT) at = at < 0 ? at + sizes : at < sizes ? at : at - sizes;
    if (!HAS_BORDER(sampler)) at = __ir_min(__ir_max(at, (int3)0), sizes - 1);
    if (shape == LINE || shape == LINE_ARRAY) at.y = 0;
    if (shape == LINE || shape == PLANE) at.z = 0;
    else if (shape != VOLUME) at.z = layer;
    return at;
}

// The coordinate in pixels, less `offset`, and with an array's layer rounded. It ends at most one pixel outside the
// image, NaN too, so that it converts to an integer.
FOLDED float3 in_pixels(Image image, uint sampler, Shape shape, float3 at, float offset) {
    float3 sizes = CONVERT(float3, SIZES(image));
    float layer = __ir_rint(at.z);
    if (ADDRESSING(sampler) == CLK_ADDRESS_REPEAT) at -= __ir_floor(at);
    if (ADDRESSING(sampler) == CLK_ADDRESS_MIRRORED_REPEAT) at = __ir_fabs(at - 2.0f * __ir_rint(0.5f * at));
    if (sampler & CLK_NORMALIZED_COORDS_TRUE) at *= sizes;
    at -= offset;
    if (shape != VOLUME) {
        at.z = layer;
        sizes.z = (int)image->array_size;
    }
    at = at > -1.0f ? at : -1.0f;
    return at < sizes ? at : sizes;
}

FOLDED uint4 nearest(Image image, uint sampler, Shape shape, int3 at) {
    return fetch(image, sampler, addressed(image, sampler, shape, at));
}

FOLDED uint4 nearest(Image image, uint sampler, Shape shape, float3 at) {
    int3 position = CONVERT(int3, __ir_floor(in_pixels(image, sampler, shape, at, 0.0f)));
    return fetch(image, sampler, addressed(image, sampler, shape, position));
}

// Unlike `low + (high - low) * weight`, this neither overflows nor cancels between floats of unlike size.
#define BLEND(low, high, weight) __ir_mul_add(high, (float4)weight, low * (1.0f - weight))

FOLDED float4 blend_in_row(Image image, uint sampler, int3 low, int high_x, float weight) {
    float4 left = unscaled(image, fetch(image, sampler, low));
    float4 right = unscaled(image, fetch(image, sampler, (int3)(high_x, low.yz)));
    return BLEND(left, right, weight);
}

FOLDED float4 blend_in_slice(Image image, uint sampler, Shape shape, int3 low, int2 high, float2 weights) {
    float4 upper = blend_in_row(image, sampler, low, high.x, weights.x);
    if (shape == LINE || shape == LINE_ARRAY) return upper;
    float4 lower = blend_in_row(image, sampler, (int3)(low.x, high.y, low.z), high.x, weights.x);
    return BLEND(upper, lower, weights.y);
}

FOLDED float4 filtered(Image image, uint sampler, Shape shape, float3 at) {
    if (!(sampler & CLK_FILTER_LINEAR)) return COLOR_float4(image, nearest(image, sampler, shape, at));
    at = in_pixels(image, sampler, shape, at, 0.5f);
    float3 corner = __ir_floor(at), weights = at - corner;
    int3 low = addressed(image, sampler, shape, CONVERT(int3, corner));
    int3 high = addressed(image, sampler, shape, CONVERT(int3, corner) + 1);
    float4 values = blend_in_slice(image, sampler, shape, low, high.xy, weights.xy);
    if (shape == VOLUME) {
        float4 behind = blend_in_slice(image, sampler, shape, (int3)(low.xy, high.z), high.xy, weights.xy);
        values = BLEND(values, behind, weights.z);
    }
    return color_from_unscaled(image, values);
}

#define UNFILTERED(COLOR, image, ...) COLOR_##COLOR(image, nearest(image, __VA_ARGS__))

// Only floats read at float coordinates are filtered.
#define AT_FLOAT_float4(...) filtered(__VA_ARGS__)
#define AT_FLOAT_half4(...) CONVERT(half4, filtered(__VA_ARGS__))
#define AT_FLOAT_float(...) filtered(__VA_ARGS__).x
#define AT_FLOAT_int4(...) UNFILTERED(int4, __VA_ARGS__)
#define AT_FLOAT_uint4(...) UNFILTERED(uint4, __VA_ARGS__)

#define SAMPLED_READS(I, SHAPE, N, name, COLOR)                                                         \
    ALWAYS_INLINE COLOR name(read_only I image, sampler_t sampler, int##N at) {                         \
        return UNFILTERED(COLOR, DESCRIBE(image), (uint)sampler, SHAPE, POSITION_##SHAPE(int3, at));    \
    }                                                                                                   \
    ALWAYS_INLINE COLOR name(read_only I image, sampler_t sampler, float##N at) {                       \
        return AT_FLOAT_##COLOR(DESCRIBE(image), (uint)sampler, SHAPE, POSITION_##SHAPE(float3, at));   \
    }

#define PLAIN_READ(I, SHAPE, N, access, name, COLOR)                                                               \
    ALWAYS_INLINE COLOR name(access I image, int##N at) {                                                          \
        return COLOR_##COLOR(DESCRIBE(image), fetch(DESCRIBE(image), PLAIN_SAMPLER, POSITION_##SHAPE(int3, at)));  \
    }

#define READS(EACH_SAMPLED, EACH_PLAIN, name, COLOR)   \
    EACH_SAMPLED(SAMPLED_READS, name, COLOR)           \
    EACH_PLAIN(PLAIN_READ, read_only, name, COLOR)     \
    EACH_PLAIN(PLAIN_READ, read_write, name, COLOR)

READS(EACH_SAMPLED_IMAGE, EACH_COLOR_IMAGE, read_imagef, float4)
READS(EACH_SAMPLED_IMAGE, EACH_COLOR_IMAGE, read_imageh, half4)
READS(EACH_SAMPLED_IMAGE, EACH_COLOR_IMAGE, read_imagei, int4)
READS(EACH_SAMPLED_IMAGE, EACH_COLOR_IMAGE, read_imageui, uint4)
READS(EACH_DEPTH_IMAGE, EACH_DEPTH_IMAGE, read_imagef, float)
