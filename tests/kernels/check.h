// For kernels that check themselves. Each `TEST` runs as one work-group.
#pragma once

#define TEST(name) kernel void check_##name(global uint2 *tallies, global const int *zeros)

// Counts a condition that holds, and records the line of one that does not.
#define CHECK(...)                                      \
    do {                                                \
        if (__VA_ARGS__)                                \
            tallies[get_global_id(0)].x++;              \
        else                                            \
            tallies[get_global_id(0)].y = __LINE__;     \
    } while (0)

// A scalar or vector as a value that the compiler cannot know, and that may differ between work-items.
#define HIDE(...) ((typeof(__VA_ARGS__))(zeros[get_global_id(0)] ? (typeof(__VA_ARGS__))0 : (__VA_ARGS__)))

#define HAS_TYPE(type, ...) __builtin_types_compatible_p(type, typeof(__VA_ARGS__))
