#include "check.h"

TEST(absolute_values) {
    CHECK(abs(HIDE((char)-128)) == 128 && abs(HIDE(LONG_MIN)) == 1UL << 63 && HAS_TYPE(uint4, abs((int4)0)));
    CHECK(abs_diff(HIDE(INT_MIN), INT_MAX) == UINT_MAX && abs_diff(HIDE((uchar)3), (uchar)250) == 247);
    CHECK(all(abs_diff(HIDE((char2)(-128, 5)), (char2)(127, -5)) == (uchar2)(255, 10)));
}

TEST(saturation) {
    CHECK(all(add_sat(HIDE((char3)(100, -100, 1)), (char3)(100, -100, -2)) == (char3)(127, -128, -1)));
    CHECK(add_sat(HIDE((short)-30000), (short)-30000) == SHRT_MIN && add_sat(HIDE((uchar)200), (uchar)56) == 255);
    CHECK(add_sat(HIDE(ULONG_MAX - 1), 5UL) == ULONG_MAX && add_sat(HIDE(LONG_MAX), -1L) == LONG_MAX - 1);
    CHECK(sub_sat(HIDE(0), INT_MIN) == INT_MAX && sub_sat(HIDE(-2), INT_MAX) == INT_MIN);
    CHECK(sub_sat(HIDE(3u), 4u) == 0 && sub_sat(HIDE((ushort)9), (ushort)4) == 5);
}

TEST(saturating_products) {
    CHECK(mad_sat(HIDE((ushort)65535), (ushort)65535, (ushort)65535) == 65535);
    CHECK(mad_sat(HIDE(65536), 32768, -1) == INT_MAX && mad_sat(HIDE(65536), 32768, -2) == INT_MAX - 1);
    CHECK(mad_sat(HIDE(1L << 32), 1L << 31, -2L) == LONG_MAX - 1 && mad_sat(HIDE(-1L), 1L, 1L) == 0);
    CHECK(mad_sat(HIDE(LONG_MIN), 1L, -1L) == LONG_MIN && mad_sat(HIDE(LONG_MIN), LONG_MIN, LONG_MIN) == LONG_MAX);
    CHECK(all(mad_sat(HIDE((ulong2)(1UL << 63, 3)), (ulong2)1, (ulong2)(1UL << 63, 4)) == (ulong2)(ULONG_MAX, 7)));
}

TEST(halves_and_high_parts) {
    CHECK(hadd(HIDE(UINT_MAX), UINT_MAX - 1) == UINT_MAX - 1 && rhadd(HIDE(UINT_MAX), UINT_MAX - 1) == UINT_MAX);
    CHECK(hadd(HIDE((char)-3), (char)0) == -2 && rhadd(HIDE((char)-3), (char)0) == -1);
    CHECK(mul_hi(HIDE((char)-128), (char)3) == -2 && mul_hi(HIDE(ULONG_MAX), ULONG_MAX) == ULONG_MAX - 1);
    CHECK(mad_hi(HIDE(1 << 30), 16, 3) == 7 && mad24(HIDE(-4000), 4000, 1) == -15999999);
    CHECK(upsample(HIDE((char)-1), (uchar)0x80) == -128 && upsample(HIDE(1u), UINT_MAX) == 0x1ffffffffUL);
}

TEST(bits) {
    CHECK(clz(HIDE((uchar)1)) == 7 && clz(HIDE((short)0)) == 16 && clz(HIDE(-1L)) == 0);
    CHECK(ctz(HIDE((char)0)) == 8 && ctz(HIDE(1UL << 40)) == 40 && popcount(HIDE((char)-1)) == 8);
    CHECK(rotate(HIDE((uchar)0x81), (uchar)9) == 3 && rotate(HIDE(1), -1) == INT_MIN);
}

TEST(bounds) {
    CHECK(all(clamp(HIDE((short4)(-9, 0, 5, 9)), (short)-1, (short)6) == (short4)(-1, 0, 5, 6)));
    CHECK(min(HIDE(-1), 1) == -1 && min(HIDE(UINT_MAX), 1u) == 1);
    CHECK(all(max(HIDE((long2)(-5, 5)), 0L) == (long2)(0, 5)));
}
