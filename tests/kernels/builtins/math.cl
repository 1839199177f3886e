// Results that must be exact, and the vector forms. The `math` test measures the errors of the others.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "check.h"

#define EXACT_RESULTS(T, PI, TINY, EPSILON)                                                                        \
    TEST(prescribed_##T) {                                                                                         \
        T zero = HIDE((T)0), one = HIDE((T)1), infinity = HIDE((T)INFINITY);                                       \
        CHECK(exp(zero) == 1 && exp2(-zero) == 1 && exp10(zero) == 1 && expm1(-infinity) == -1);                   \
        CHECK(cos(zero) == 1 && cospi(zero) == 1 && cosh(zero) == 1 && tanh(-infinity) == -1);                     \
        CHECK(erf(infinity) == 1 && erfc(-infinity) == 2 && atan(infinity) == PI / 2 && atanpi(-infinity) == -0.5f); \
        CHECK(atan2(zero, -zero) == PI && atan2(-one, zero) == -PI / 2 && atan2(infinity, infinity) == PI / 4);    \
        CHECK(atan2pi(-zero, -one) == -1 && atan2pi(infinity, -infinity) == 0.75f && atan2pi(one, zero) == 0.5f);  \
        CHECK(pow(one, (T)NAN) == 1 && pow(-one, infinity) == 1 && pow((T)NAN, zero) == 1);                        \
        CHECK(powr(one * 3, zero) == 1 && powr(one, one * 99) == 1 && pown(infinity, HIDE(0)) == 1);               \
        CHECK(ilogb(zero) == FP_ILOGB0 && ilogb(infinity) == INT_MAX && ilogb(zero * infinity) == FP_ILOGBNAN);    \
        T whole;                                                                                                   \
        CHECK(fract(-one * TINY, &whole) == 1 - EPSILON / 2 && whole == -1);                                       \
    }                                                                                                              \
    TEST(expected_##T) {                                                                                           \
        T one = HIDE((T)1);                                                                                        \
        CHECK(sin(one * PI / 2) == 1 && sinpi(one / 2) == 1 && tanpi(one / 4) == 1 && acos(-one) == PI);           \
        CHECK(exp2(one * 10) == 1024 && log2(one / 8) == -3 && log10(one * 1000) == 3 && cbrt(one * -27) == -3);   \
        CHECK(pow(one * -5, one * 3) == -125 && pow(one * 2, one * 11) == 2048 && pown(one * 3, HIDE(6)) == 729);  \
        CHECK(tgamma(one * 7) == 720 && hypot(one * 3, one * 4) == 5);                                             \
        CHECK(pow(one * (T)1.1f, (T)7) == pow(one * (T)1.1f, one * 7));                                            \
    }                                                                                                              \
    TEST(neighbours_##T) {                                                                                         \
        T zero = HIDE((T)0), one = HIDE((T)1), infinity = HIDE((T)INFINITY);                                       \
        CHECK(nextafter(one, infinity) == 1 + EPSILON && nextafter(-one, zero) == EPSILON / 2 - 1);                \
        CHECK(nextafter(zero, -one) == -TINY && nextafter(-zero, one) == TINY && signbit(nextafter(zero, -zero))); \
        CHECK(signbit(nextafter(-one * TINY, one)) && isfinite(nextafter(infinity, zero)));                        \
        CHECK(nextafter(nextafter(infinity, zero), infinity) == infinity && isnan(nextafter(one, (T)NAN)));        \
    }

EXACT_RESULTS(half, M_PI_H, 0x1p-24h, HALF_EPSILON)
EXACT_RESULTS(float, M_PI_F, 0x1p-149f, FLT_EPSILON)
EXACT_RESULTS(double, M_PI, 0x1p-1074, DBL_EPSILON)

TEST(nan_codes) {
    CHECK(isnan(nan(HIDE((ushort)0))) && all(isnan(nan(HIDE((uint2)(0, ~0u))))) && isnan(nan(HIDE(0UL))));
}

TEST(multiply_add) {
    // Rounded to float first, this sum would be a tie, and go up.
    CHECK(fma(HIDE(3.0h), 685.0h, -0x1p-24h) == 2054);
    CHECK(all(mad(HIDE((float2)(2, 3)), (float2)4, (float2)1) == (float2)(9, 13)));
}

TEST(vectors) {
    CHECK(all(exp2(HIDE((float3)(0, 1, -2))) == (float3)(1, 2, 0.25f)));
    CHECK(all(fmax(HIDE((double2)(NAN, 3)), 2.0) == (double2)(2, 3)));
    CHECK(all(ldexp(HIDE((half4)(1, 2, 3, 4)), 2) == (half4)(4, 8, 12, 16)));
    CHECK(all(ilogb(HIDE((double2)(8, 0.3))) == (int2)(3, -2)));
    int2 whole;
    CHECK(all(frexp(HIDE((float2)(8, -3)), &whole) == (float2)(0.5f, -0.75f)) && all(whole == (int2)(4, 2)));
    CHECK(all(remquo(HIDE((double2)(7, -200)), (double2)(2, 1), &whole) == (double2)(-1, 0)));
    CHECK(all(whole == (int2)(4, -72)));
}
