#include "check.h"

constant short table[] = {1, 2, 3, 4, 5, 6, 7};

TEST(three_lanes_are_packed) {
    CHECK(all(vload3(HIDE(1), table + 1) == (short3)(5, 6, 7)));
    uchar bytes[8] = {0, 0, 0, 0, 0, 0, 9, 9};
    vstore3((uchar3)(1, 2, 3), HIDE(1), bytes);
    CHECK(all(vload8(0, bytes) == (uchar8)(0, 0, 0, 1, 2, 3, 9, 9)));
}

TEST(halves_need_no_extension) {
    ushort bits[8] __attribute__((aligned(8))) = {0};
    half *halves = (half *)bits;
    vstore_half(HIDE(1.0009f), 0, halves);
    vstore_half_rtz(HIDE(1.0009f), 1, halves);
    vstore_half_rtp(HIDE(1e-30), 2, halves);
    vstorea_half3_rtn(HIDE((float3)(-1e9f, 1e9f, 2)), HIDE(1), halves);
    CHECK(all(vload8(0, bits) == (ushort8)(0x3c01, 0x3c00, 1, 0, 0xfc00, 0x7bff, 0x4000, 0)));
    CHECK(vload_half(2, halves) == 0x1p-24f && all(vload_half3(1, halves) == (float3)(0, -INFINITY, 65504)));
    CHECK(all(vloada_half3(1, halves) == (float3)(-INFINITY, 65504, 2)));
}

// Three-lane vectors are copied whole, padding included.
//! launch copies global=3,2 local=3,2
//! buffer int 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16
//! buffer int -> 16 15 14 13 0 0 0 0 12 11 10 9
kernel void copies(global const int3 *source, global int3 *target) {
    local int3 staged[4], reversed[4];
    prefetch(source, 4);
    event_t event = async_work_group_copy(staged, source, 4, 0);
    wait_group_events(1, &event);
    for (int at = get_local_id(1) * 3 + get_local_id(0); at < 16; at += 6)
        ((local int *)reversed)[at] = ((local int *)staged)[15 - at];
    barrier(CLK_LOCAL_MEM_FENCE);
    event = async_work_group_strided_copy(target, reversed, 2, 2, 0);
    wait_group_events(1, &event);
}
