#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "check.h"

TEST(true_is_one_for_scalars_and_all_bits_for_lanes) {
    CHECK(isless(HIDE(1.0), 2.0) == 1 && signbit(HIDE(-0.0h)) == 1 && isnotequal(HIDE(NAN), NAN) == 1);
    CHECK(all(islessgreater(HIDE((double3)(1, 2, NAN)), (double3)2) == (long3)(-1, 0, 0)));
    CHECK(all(isunordered(HIDE((half2)(1, NAN)), (half2)1) == (short2)(0, -1)));
}

TEST(classes) {
    float4 values = HIDE((float4)(FLT_MIN, 1e-40f, -INFINITY, NAN));
    CHECK(all(isnormal(values) == (int4)(-1, 0, 0, 0)) && all(isfinite(values) == (int4)(-1, -1, 0, 0)));
    CHECK(all(isinf(values) == (int4)(0, 0, -1, 0)) && all(isnan(values) == (int4)(0, 0, 0, -1)));
    CHECK(isnormal(HIDE(0x1p-14h)) && !isnormal(HIDE(0x1p-15h)));
}

TEST(only_top_bits_count) {
    char16 last = HIDE((char16)((char8)1, (char4)1, 1, 1, 1, -1));
    CHECK(any(last) == 1 && all(last) == 0 && any(HIDE(1)) == 0 && all(HIDE((long3)LONG_MIN)) == 1);
    CHECK(all(select((float2)1, (float2)2, HIDE((uint2)(1, 1u << 31))) == (float2)(1, 2)));
}

TEST(selections) {
    CHECK(select(1.0f, 2.0f, HIDE(1)) == 2 && select((char)1, (char)2, HIDE((uchar)0)) == 1);
    CHECK(bitselect(HIDE(3.0), -1.0, -0.0) == -3 && bitselect(HIDE((uchar)0x0f), (uchar)0xf0, (uchar)0x3c) == 0x33);
}

TEST(shuffles) {
    float4 low = HIDE((float4)(0, 1, 2, 3));
    CHECK(all(shuffle(low, (uint2)(3, 4)) == (float2)(3, 0)));
    CHECK(all(shuffle2(low, low + 4, HIDE((uint4)(7, 8, 4, 3))) == (float4)(7, 0, 4, 3)));
    uchar id = get_local_id(0);
    CHECK(shuffle((char2)(5, 6), (uchar16)id).sf == 5 + id % 2);
}
