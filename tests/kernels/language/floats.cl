#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "check.h"

TEST(conversions) {
    CHECK((int)HIDE(-2.75f) == -2 && (uchar)HIDE(200.9) == 200 && (ulong)HIDE(1e19) == 10000000000000000000UL);
    CHECK((float)HIDE(0xffffffffu) == 0x1p32f && (double)HIDE((char)-5) == -5);
    CHECK(HIDE(0.1f) != 0.1 && (float)HIDE(0.1) == 0.1f && HAS_TYPE(double, 1.0f * 1.0));
    int truncated = HIDE(7);
    truncated *= 0.5f;
    CHECK(truncated == 3);
}

TEST(special_values) {
    float nan = HIDE(NAN);
    CHECK(nan != nan && !(nan == nan) && !(nan < 1) && !(nan >= 1) && !!nan);
    CHECK(as_uint(-HIDE(0.0f)) == 0x80000000 && 1 / HIDE(0.0f) == INFINITY);
}

TEST(halves) {
    half large = HIDE(2048.0h);
    CHECK(large + 1 == 2048 && large + 1.0f == 2049 && HAS_TYPE(half, large * 2));
    CHECK(as_ushort(large) == 0x6800 && (half)HIDE(65520.0f) == INFINITY);
    half4 lanes = (half4)(large, 1, 2, 3) / 2;
    CHECK(lanes.x == 1024 && lanes.w == 1.5h && HAS_TYPE(short4, lanes < 1));
}

// The square of `near_one` is 1 + 2^-11 + 2^-24, and only a fused operation keeps the last term.
TEST(contraction) {
    float near_one = HIDE(0x1.001p0f), rounded = HIDE(0x1.002p0f), square = near_one * near_one;
    float error = mad(near_one, near_one, -rounded), sum = -rounded, difference = rounded;
    sum += near_one * near_one;
    difference -= near_one * near_one;
    CHECK(near_one * near_one - rounded == error && -rounded + (near_one * near_one) == error && sum == error);
    CHECK(rounded - near_one * near_one == -error && difference == -error);
    CHECK(square - rounded == 0 && (square = near_one * near_one) - rounded == 0);
    {
#pragma OPENCL FP_CONTRACT OFF
        CHECK(near_one * near_one - rounded == 0);
    }
}
