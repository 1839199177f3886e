// Where an image's pixels lie, and how their channels are packed.
//
// A kernel is compiled for one channel order and type of each image, so every test of them here folds away. The host
// keeps a slice under 2^31 pixels, which lets gathers use 32-bit indices.

#pragma once

#include "overloads.h"

#define FOLDED HELPER ALWAYS_INLINE

// `ir::abi::ImageDescriptor`
typedef struct {
    uint order, type;
    ulong data;
    uint width, height, depth, array_size;
    ulong row_pitch, slice_pitch;
} Descriptor;

typedef constant Descriptor *Image;

#define DESCRIBE(image) ((Image)(ulong)image)

// A position is (x, y, slice), where the slice is an array's layer or a volume's depth, and what is missing is zero.
#define POSITION_LINE(V, at) (V)(at, 0, 0)
#define POSITION_LINE_ARRAY(V, at) (V)(at.x, 0, at.y)
#define POSITION_PLANE(V, at) (V)(at, 0)
#define POSITION_PLANE_ARRAY(V, at) at.xyz
#define POSITION_VOLUME(V, at) at.xyz

// MACRO(image type, shape, width of a coordinate, ...)
#define EACH_SAMPLED_IMAGE(MACRO, ...)                       \
    MACRO(image1d_t, LINE, , __VA_ARGS__)                    \
    MACRO(image1d_array_t, LINE_ARRAY, 2, __VA_ARGS__)       \
    MACRO(image2d_t, PLANE, 2, __VA_ARGS__)                  \
    MACRO(image2d_array_t, PLANE_ARRAY, 4, __VA_ARGS__)      \
    MACRO(image3d_t, VOLUME, 4, __VA_ARGS__)
#define EACH_COLOR_IMAGE(MACRO, ...) \
    EACH_SAMPLED_IMAGE(MACRO, __VA_ARGS__) MACRO(image1d_buffer_t, LINE, , __VA_ARGS__)
#define EACH_DEPTH_IMAGE(MACRO, ...) \
    MACRO(image2d_depth_t, PLANE, 2, __VA_ARGS__) MACRO(image2d_array_depth_t, PLANE_ARRAY, 4, __VA_ARGS__)

// Sets of orders or of types. The codes of each differ in their low five bits.
#define MEMBER(code) (1u << ((code) & 31))
#define IS_IN(code, set) ((MEMBER(code) & (set)) != 0)

#define TWO_CHANNELS (MEMBER(CLK_RG) | MEMBER(CLK_RA))
#define FOUR_CHANNELS (MEMBER(CLK_RGBA) | MEMBER(CLK_BGRA) | MEMBER(CLK_ARGB) | MEMBER(CLK_ABGR) | MEMBER(CLK_sRGBA))

#define SNORM_TYPES (MEMBER(CLK_SNORM_INT8) | MEMBER(CLK_SNORM_INT16))
#define FLOAT_TYPES (MEMBER(CLK_HALF_FLOAT) | MEMBER(CLK_FLOAT))
#define PACKED_TYPES (MEMBER(CLK_UNORM_SHORT_565) | MEMBER(CLK_UNORM_SHORT_555) | MEMBER(CLK_UNORM_INT_101010))
#define BYTE_TYPES \
    (MEMBER(CLK_SNORM_INT8) | MEMBER(CLK_UNORM_INT8) | MEMBER(CLK_SIGNED_INT8) | MEMBER(CLK_UNSIGNED_INT8))
#define WORD_TYPES \
    (MEMBER(CLK_SIGNED_INT32) | MEMBER(CLK_UNSIGNED_INT32) | MEMBER(CLK_FLOAT) | MEMBER(CLK_UNORM_INT_101010))

// Of a channel, or of the whole pixel if it is packed.
#define ELEMENT_BITS(image) (IS_IN(image->type, BYTE_TYPES) ? 8 : IS_IN(image->type, WORD_TYPES) ? 32 : 16)
#define ELEMENT_COUNT(image) (IS_IN(image->order, FOUR_CHANNELS) ? 4 : IS_IN(image->order, TWO_CHANNELS) ? 2 : 1)
#define PIXEL_BYTES(image) (ELEMENT_BITS(image) / 8 * ELEMENT_COUNT(image))

// Each channel with all its bits set.
FOLDED uint4 channel_masks(Image image) {
    if (image->type == CLK_UNORM_SHORT_565) return (uint4)(31, 63, 31, 0);
    if (image->type == CLK_UNORM_SHORT_555) return (uint4)(31, 31, 31, 0);
    if (image->type == CLK_UNORM_INT_101010) return (uint4)(1023, 1023, 1023, 0);
    return UINT_MAX >> (32 - ELEMENT_BITS(image));
}

// Where each channel starts in the 32-bit word that holds it.
FOLDED uint4 channel_shifts(Image image) {
    if (image->type == CLK_UNORM_SHORT_565) return (uint4)(11, 5, 0, 0);
    if (image->type == CLK_UNORM_SHORT_555) return (uint4)(10, 5, 0, 0);
    if (image->type == CLK_UNORM_INT_101010) return (uint4)(20, 10, 0, 0);
    return (uint4)(0, 1, 2, 3) * (uint)ELEMENT_BITS(image) & 31u;
}

// Whether all channels lie in the first word.
#define IS_ONE_WORD(image) IS_IN(image->type, BYTE_TYPES | PACKED_TYPES)

// The value that stands for 1.0 in each normalised channel.
FOLDED float4 channel_ones(Image image) {
    uint4 masks = channel_masks(image);
    return CONVERT(float4, IS_IN(image->type, SNORM_TYPES) ? masks >> 1 : masks);
}

// Compares with the last index, so that the test of a coordinate that is always zero folds away.
#define CONTAINS(image, at)                                             \
    (((uint)at.x < image->width) & ((uint)at.y <= image->height - 1) & \
     ((uint)at.z <= image->depth * image->array_size - 1))

FOLDED global uchar *pixel_address(Image image, int3 at, int pixel_bytes) {
    global uchar *slice = (global uchar *)image->data + (uint)at.z * image->slice_pitch;
    int row_pixels = image->row_pitch / (ulong)pixel_bytes;
    return slice + (long)(at.y * row_pixels + at.x) * pixel_bytes;
}
