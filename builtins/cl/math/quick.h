// Float functions that trade accuracy or range for speed: native_, half_, and the replacements that
// -cl-fast-relaxed-math and -cl-unsafe-math-optimizations choose.
//
// The transcendental native_ functions are the relaxed ones, good to about six digits. The reciprocals are the CPU's
// estimates. Subnormal arguments and results may be taken as zero.

// Rounding n down lets one factor cover the range: its exponent field is all zeros or all ones at the two ends.
real native_exp2(real x) {
    x = at_most(at_least(x, -BIAS), BIAS + 1);
    real n = __ir_floor(x);
    real r = x - n;
    return MAD(QUICK_EXP2_TAIL(r), r, 1) * POWER_OF(n + POWER_ROUNDER(0));
}

real native_exp(real x) { return native_exp2(x * LOG2_E); }
real native_exp10(real x) { return native_exp2(x * LOG2_10); }

// log2 x for a finite x, with `of_zero` for everything below the normal numbers.
HELPER real quick_log2(real x, real of_zero) {
    Split split = split_normal(x, SQRT_HALF);
    real s = (split.mantissa - 1) / (split.mantissa + 1);
    real square = s * s;
    real logarithm = MAD(QUICK_LOG2(square), s, split.exponent);
    return x < LEAST_NORMAL ? of_zero : logarithm;
}

real native_log2(real x) { return quick_log2(x, -INFINITE); }
real native_log(real x) { return native_log2(x) * LN_2; }
real native_log10(real x) { return native_log2(x) * LOG10_2; }

// A finite logarithm of zero makes 0^0 come out as 1.
real native_powr(real x, real y) { return native_exp2(y * quick_log2(x, -GREATEST)); }

real __relaxed_pow(real x, real y) {
    if (is_small_power(y)) return small_power(x, y);
    return FLIP(native_powr(ABS(x), y), sign_of_power(x, y));
}

real __relaxed_pown(real x, int n) {
    real y = n;
    if (ABS(y) <= GREATEST_SMALL_POWER) return small_power(x, y);
    return FLIP(native_powr(ABS(x), y), SIGN_OF_ODD_POWER(x, n));
}

real __relaxed_rootn(real x, int n) { return FLIP(native_exp2(native_log2(ABS(x)) / n), SIGN_OF_ODD_POWER(x, n)); }

// The absolute error grows with x, but stays below the distance between x and its neighbours.
real native_sin(real x) {
    real rounded = MAD(x, INVERSE_PI, ROUNDER);
    real r = MAD(x, INVERSE_PI, ROUNDER - rounded);
    real square = r * r;
    return FLIP(QUICK_SINPI(square) * r, SIGN_IF_ODD(rounded));
}

real native_cos(real x) {
    real rounded = MAD(x, INVERSE_PI, ROUNDER);
    real r = MAD(x, INVERSE_PI, ROUNDER - rounded);
    real square = r * r;
    return FLIP(MAD(QUICK_COSPI_TAIL(square), square, 1), SIGN_IF_ODD(rounded));
}

real __relaxed_sincos(real x, real *cosine) {
    *cosine = native_cos(x);
    return native_sin(x);
}

real native_tan(real x) { return tangent_of(reduce_ordinary_angle(x, QUARTER_TURNS, false)); }

// The angle of a point in the first quadrant.
HELPER real quick_arctangent(real height, real width) {
    real t = at_most(height, width) / at_least(height, width);
    real square = t * t;
    real angle = QUICK_ATAN(square) * t;
    return height > width ? PI / 2 - angle : angle;
}

real __relaxed_atan(real x) { return FLIP(quick_arctangent(ABS(x), 1), SIGN_OF(x)); }

real __relaxed_atan2(real y, real x) {
    // The least subnormal keeps the origin from giving NaN.
    real angle = quick_arctangent(ABS(y), at_least(ABS(x), TO_REAL(1)));
    return FLIP(SIGN_OF(x) ? PI - angle : angle, SIGN_OF(y));
}

real __relaxed_acos(real x) {
    real size = ABS(x);
    real angle = QUICK_ACOS(size) * __ir_sqrt(1 - size);
    return x < 0 ? PI - angle : angle;
}

real native_recip(real x) { return __ir_recip_estimate(x); }
real native_divide(real x, real y) { return x * __ir_recip_estimate(y); }
real native_rsqrt(real x) { return __ir_rsqrt_estimate(x); }

// The half_ functions keep every edge case. So the quotient by a huge number must not be zero, and trigonometry needs
// the full reduction for its relative error.
real half_divide(real x, real y) { return x / y; }
real half_powr(real x, real y) { return native_exp2(y * log2(x)); }

#define ALIAS_1(name, target) \
    real name(real x) { return target(x); } \
    LIFT_V(real, name, real)
#define ALIAS_2(name, target) \
    real name(real x, real y) { return target(x, y); } \
    LIFT_VV(real, name, real, real)

ALIAS_1(__relaxed_exp, native_exp)
ALIAS_1(__relaxed_exp2, native_exp2)
ALIAS_1(__relaxed_exp10, native_exp10)
ALIAS_1(__relaxed_log, native_log)
ALIAS_1(__relaxed_log2, native_log2)
ALIAS_1(__relaxed_log10, native_log10)
ALIAS_1(__relaxed_sin, native_sin)
ALIAS_1(__relaxed_cos, native_cos)
ALIAS_2(__relaxed_powr, native_powr)
ALIAS_1(native_sqrt, sqrt)
ALIAS_1(half_exp, native_exp)
ALIAS_1(half_exp2, native_exp2)
ALIAS_1(half_exp10, native_exp10)
ALIAS_1(half_log, log)
ALIAS_1(half_log2, log2)
ALIAS_1(half_log10, log10)
ALIAS_1(half_sin, sin)
ALIAS_1(half_cos, cos)
ALIAS_1(half_tan, tan)
ALIAS_1(half_sqrt, sqrt)
ALIAS_1(half_recip, native_recip)
ALIAS_1(half_rsqrt, native_rsqrt)

LIFT_V(real, native_exp, real)
LIFT_V(real, native_exp2, real)
LIFT_V(real, native_exp10, real)
LIFT_V(real, native_log, real)
LIFT_V(real, native_log2, real)
LIFT_V(real, native_log10, real)
LIFT_V(real, native_sin, real)
LIFT_V(real, native_cos, real)
LIFT_V(real, native_tan, real)
LIFT_V(real, native_recip, real)
LIFT_V(real, native_rsqrt, real)
LIFT_V(real, __relaxed_atan, real)
LIFT_V(real, __relaxed_acos, real)
LIFT_VV(real, native_powr, real, real)
LIFT_VV(real, native_divide, real, real)
LIFT_VV(real, half_divide, real, real)
LIFT_VV(real, half_powr, real, real)
LIFT_VV(real, __relaxed_pow, real, real)
LIFT_VV(real, __relaxed_atan2, real, real)
LIFT_VV(real, __relaxed_pown, real, int)
LIFT_VV(real, __relaxed_rootn, real, int)
LIFT_VP(real, __relaxed_sincos, real, real)
