#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "check.h"

TEST(rounding_to_integers) {
    float4 values = HIDE((float4)(-2.5f, -0.5f, 1.5f, 2.25f));
    CHECK(all(convert_int4(values) == (int4)(-2, 0, 1, 2)) && all(convert_long4_rte(values) == (long4)(-2, 0, 2, 2)));
    CHECK(all(convert_char4_rtp(values) == (char4)(-2, 0, 2, 3)));
    CHECK(all(convert_short4_rtn(values) == (short4)(-3, -1, 1, 2)));
}

TEST(saturating_floats) {
    float4 extremes = HIDE((float4)(NAN, -INFINITY, INFINITY, 0x1p31f));
    CHECK(all(convert_char4_sat(extremes) == (char4)(0, -128, 127, 127)));
    CHECK(all(convert_int4_sat(extremes) == (int4)(0, INT_MIN, INT_MAX, INT_MAX)));
    CHECK(all(convert_uint4_sat(extremes) == (uint4)(0, 0, UINT_MAX, 1u << 31)));
    CHECK(all(convert_ulong4_sat(extremes) == (ulong4)(0, 0, ULONG_MAX, 1u << 31)));
    CHECK(convert_int_sat(HIDE(0x1.fffffep30f)) == 0x7fffff80 && convert_long_sat(HIDE(0x1p63)) == LONG_MAX);
    CHECK(convert_int_sat_rtp(HIDE(2147483647.5)) == INT_MAX && convert_uchar_sat_rte(HIDE(254.5f)) == 254);
    CHECK(convert_ushort_sat(HIDE((half)INFINITY)) == 65535 && convert_long_sat(HIDE((half)-INFINITY)) == LONG_MIN);
}

TEST(saturating_integers) {
    CHECK(all(convert_uchar3_sat(HIDE((int3)(-1, 7, 256))) == (uchar3)(0, 7, 255)));
    CHECK(convert_long_sat(HIDE(ULONG_MAX)) == LONG_MAX && convert_ulong_sat_rtn(HIDE((char)-1)) == 0);
    CHECK(convert_char_sat(HIDE((uchar)200)) == 127 && convert_char(HIDE(200)) == -56);
}

TEST(directed_rounding_of_integers) {
    int2 odd = HIDE((int2)(0x1000001, -0x1000001));
    CHECK(all(convert_float2_rtz(odd) == (float2)(0x1p24f, -0x1p24f)));
    CHECK(all(convert_float2_rtp(odd) == (float2)(0x1.000002p24f, -0x1p24f)));
    CHECK(all(convert_float2_rtn(odd) == (float2)(0x1p24f, -0x1.000002p24f)));
    CHECK(convert_float_rtz(HIDE(UINT_MAX)) == 0x1.fffffep31f && convert_float_rtp(HIDE(ULONG_MAX)) == 0x1p64f);
    CHECK(convert_double_rtn(HIDE(LONG_MAX)) == 0x1.fffffffffffffp62 && convert_double_rtp(HIDE(LONG_MIN)) == -0x1p63);
    CHECK(convert_half_rtz(HIDE(LONG_MAX)) == 65504 && convert_half_rtp(HIDE((short)2049)) == 2050);
}

TEST(directed_rounding_of_floats) {
    double4 edges = HIDE((double4)(1e300, -1e300, 1e-300, -1e-300));
    CHECK(all(convert_float4_rtz(edges) == (float4)(FLT_MAX, -FLT_MAX, 0, 0)));
    CHECK(all(convert_float4_rtp(edges) == (float4)(INFINITY, -FLT_MAX, 0x1p-149f, 0)));
    CHECK(all(convert_half4_rtn(edges) == (half4)(65504, -INFINITY, 0, -0x1p-24h)));
    CHECK(isnan(convert_half_rtp(HIDE(NAN))) && convert_half_rtz(HIDE(INFINITY)) == INFINITY);
    // Through float, this would round down to a tie and then to 1.
    CHECK(convert_half(HIDE(1 + 0x1p-11 + 0x1p-40)) == 1 + 0x1p-10);
}
