#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "check.h"

TEST(bounds) {
    CHECK(all(clamp(HIDE((float4)(-2, 0.5f, 7, NAN)), 0.0f, 1.0f) == (float4)(0, 0.5f, 1, 0)));
    CHECK(min(HIDE(1.0), -2.0) == -2 && all(max(HIDE((half2)(1, 3)), 2.0h) == (half2)(2, 3)));
}

TEST(blends) {
    CHECK(all(mix(HIDE((float2)(0, 8)), (float2)(4, 0), 0.25f) == (float2)(1, 6)));
    CHECK(all(step(1.0, HIDE((double3)(0, 1, 2))) == (double3)(0, 1, 1)));
    CHECK(all(smoothstep(2.0f, 6.0f, HIDE((float4)(1, 3, 4, 7))) == (float4)(0, 0.15625f, 0.5f, 1)));
}

TEST(angles_and_signs) {
    CHECK(degrees(HIDE(M_PI)) == 180 && radians(HIDE(180.0f)) == M_PI_F);
    CHECK(all(as_int4(sign(HIDE((float4)(-0.0f, NAN, 1e-40f, -INFINITY)))) == as_int4((float4)(-0.0f, 0, 1, -1))));
}
