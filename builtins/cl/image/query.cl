// Image queries.

#include "image/layout.h"

#define HEIGHT(I) \
    int get_image_height(I image) { return DESCRIBE(image)->height; }

#define LAYERS(I) \
    size_t get_image_array_size(I image) { return DESCRIBE(image)->array_size; }

#define SIZES_LINE(I)
#define SIZES_LINE_ARRAY(I) LAYERS(I)
#define SIZES_PLANE(I) \
    HEIGHT(I)          \
    int2 get_image_dim(I image) { return (int2)(DESCRIBE(image)->width, DESCRIBE(image)->height); }
#define SIZES_PLANE_ARRAY(I) SIZES_PLANE(I) LAYERS(I)
#define SIZES_VOLUME(I)                                                                           \
    HEIGHT(I)                                                                                     \
    int get_image_depth(I image) { return DESCRIBE(image)->depth; }                               \
    int4 get_image_dim(I image) {                                                                 \
        return (int4)(DESCRIBE(image)->width, DESCRIBE(image)->height, DESCRIBE(image)->depth, 0); \
    }

#define QUERIES(I, SHAPE, N, access)                                                      \
    int get_image_width(access I image) { return DESCRIBE(image)->width; }                \
    int get_image_channel_order(access I image) { return DESCRIBE(image)->order; }        \
    int get_image_channel_data_type(access I image) { return DESCRIBE(image)->type; }     \
    SIZES_##SHAPE(access I)

#define ALL_QUERIES(access) EACH_COLOR_IMAGE(QUERIES, access) EACH_DEPTH_IMAGE(QUERIES, access)

ALL_QUERIES(read_only)
ALL_QUERIES(write_only)
ALL_QUERIES(read_write)
