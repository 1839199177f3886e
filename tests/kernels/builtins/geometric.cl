#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "check.h"

TEST(products) {
    CHECK(dot(HIDE((float4)(1, 2, 3, 4)), (float4)(5, 6, 7, 8)) == 70 && dot(HIDE(3.0), 4.0) == 12);
    CHECK(all(cross(HIDE((float4)(1, 2, 3, 9)), (float4)(4, 5, 6, 9)) == (float4)(-3, 6, -3, 0)));
    float3 inexact = HIDE((float3)(0.1f, 0.7f, 1.3f));
    CHECK(all(cross(inexact, inexact) == 0));
}

TEST(lengths_neither_overflow_nor_underflow) {
    CHECK(length(HIDE((float2)(3, 4))) == 5 && distance(HIDE((double3)(1, 2, 3)), (double3)(2, 4, 5)) == 3);
    CHECK(length(HIDE((float2)(0x3p125f, 0x4p125f))) == 0x5p125f);
    CHECK(length(HIDE((float2)(0x3p-149f, 0x4p-149f))) == 0x5p-149f);
    CHECK(length(HIDE((double2)(0x3p1021, 0x4p1021))) == 0x5p1021);
    CHECK(length(HIDE((double2)(0x3p-1074, 0x4p-1074))) == 0x5p-1074);
    CHECK(length(HIDE((half2)(3000, 4000))) == 5000 && length(HIDE((float3)0)) == 0);
    CHECK(length(HIDE((float2)(INFINITY, 1))) == INFINITY && isnan(length(HIDE((float2)(NAN, 1)))));
}

TEST(normalising) {
    CHECK(all(normalize(HIDE((float4)0x1p127f)) == 0.5f) && all(normalize(HIDE((double4)-0x1p-1074)) == -0.5));
    CHECK(all(normalize(HIDE((float3)(-INFINITY, FLT_MAX, 1))) == (float3)(-1, 0, 0)));
    CHECK(all(as_int2(normalize(HIDE((float2)(0, -0.0f)))) == (int2)(0, INT_MIN)));
    CHECK(all(isnan(normalize(HIDE((float2)(NAN, 1))))) && normalize(HIDE(-1e-30f)) == -1);
}

TEST(fast_forms) {
    CHECK(fast_distance(HIDE((float2)(4, 6)), (float2)(1, 2)) == 5 && all(fast_normalize(HIDE((float2)0)) == 0));
    CHECK(distance(fast_normalize(HIDE((float2)(3, 4))), (float2)(0.6f, 0.8f)) < 1e-6f);
}
