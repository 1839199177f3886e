// Taking numbers apart into exponent and mantissa, and putting them together: frexp, ldexp, logb and ilogb.

// What a subnormal number is scaled up by, as an exponent.
#define SUBNORMAL_SHIFT (FRACTION_BITS + 1)

// The exponent field of a positive number plus INTEGER_ORIGIN. It takes no conversion, which is slow for 64 bits.
#define EXPONENT_FIELD(bits) TO_REAL((bits) >> FRACTION_BITS | TO_WORD(INTEGER_ORIGIN))
#define EXPONENT_ORIGIN (INTEGER_ORIGIN + BIAS)

// mantissa 2^exponent
typedef struct {
    real mantissa;
    real exponent;
} Split;

// Splits a positive normal number so that its mantissa is from `least`, which is in (1/2, 1], to twice that.
INLINE Split split_normal(real x, real least) {
    word shifted = TO_WORD(x) + (TO_WORD(1) - TO_WORD(least));
    Split split = {TO_REAL((shifted & FRACTION_MASK) + TO_WORD(least)), EXPONENT_FIELD(shifted) - EXPONENT_ORIGIN};
    return split;
}

// The same for subnormal numbers too. The mantissa is in range whatever x is.
HELPER Split split_finite(real x, real least) {
    bool is_subnormal = x < LEAST_NORMAL;
    Split split = split_normal(is_subnormal ? x * TWO_TO(SUBNORMAL_SHIFT) : x, least);
    split.exponent = is_subnormal ? split.exponent - SUBNORMAL_SHIFT : split.exponent;
    return split;
}

// `exponent` if x is positive and finite, else the logarithm of x.
INLINE real or_special_logarithm(real exponent, real x) {
    return x > 0 ? (x < INFINITE ? exponent : x) : x == 0 ? -INFINITE : NOT_A_NUMBER;
}

// Splits any number. If its logarithm is infinite or NaN, the exponent is that logarithm.
HELPER Split split_any(real x, real least) {
    Split split = split_normal(x, least);
    if (RARELY(IS_OUTSIDE(x, LEAST_NORMAL, INFINITE))) {
        split = split_normal(x * TWO_TO(SUBNORMAL_SHIFT), least);
        split.exponent = or_special_logarithm(split.exponent - SUBNORMAL_SHIFT, x);
    }
    return split;
}

// Adding this rounds to an integer, in the form that `scale` takes.
#define SCALE_ROUNDER (ROUNDER + 2 * BIAS)

// x 2^n, where `rounded` is n + SCALE_ROUNDER and |n| < 2 BIAS - 1. With two factors the result can be anything from
// zero to infinity, and is rounded once if x is near 1.
INLINE real scale(real x, real rounded) {
    word fields = TO_WORD(rounded);
    word first = fields >> 1;
    return x * TO_REAL(first << FRACTION_BITS) * TO_REAL((fields - first) << FRACTION_BITS);
}

// The exponent of a positive normal number.
#define NORMAL_EXPONENT(size) ((int)(TO_WORD(size) >> FRACTION_BITS) - BIAS)

int ilogb(real x) {
    real size = ABS(x);
    int exponent = NORMAL_EXPONENT(size);
    if (RARELY(IS_OUTSIDE(size, LEAST_NORMAL, INFINITE))) {
        exponent = NORMAL_EXPONENT(size * TWO_TO(SUBNORMAL_SHIFT)) - SUBNORMAL_SHIFT;
        exponent = size == 0 ? FP_ILOGB0 : size < INFINITE ? exponent : size == INFINITE ? INT_MAX : FP_ILOGBNAN;
    }
    return exponent;
}

real logb(real x) { return split_any(ABS(x), 1).exponent; }

// A normal number with its exponent replaced by -1.
#define BELOW_ONE(x) TO_REAL((TO_WORD(x) & ~EXPONENT_MASK) | TO_WORD(0.5f))

real frexp(real x, int *exponent) {
    real size = ABS(x);
    real mantissa = BELOW_ONE(x);
    int power = NORMAL_EXPONENT(size) + 1;
    if (RARELY(IS_OUTSIDE(size, LEAST_NORMAL, INFINITE))) {
        bool is_subnormal = size > 0 && size < INFINITE;
        real normal = x * TWO_TO(SUBNORMAL_SHIFT);
        mantissa = is_subnormal ? BELOW_ONE(normal) : x;
        power = is_subnormal ? NORMAL_EXPONENT(ABS(normal)) + 1 - SUBNORMAL_SHIFT : 0;
    }
    *exponent = power;
    return mantissa;
}

INLINE int nearest_normal_exponent(int exponent) { return __ir_max(__ir_min(exponent, BIAS), 1 - BIAS); }

real ldexp(real x, int exponent) {
    int last = nearest_normal_exponent(exponent);
    if (RARELY(last != exponent)) {
        // The factor nearest to 1 goes first: if a product before the last is inexact, the result is zero anyway.
        int middle = nearest_normal_exponent(exponent - last);
        int first = nearest_normal_exponent(exponent - last - middle);
        x = x * TWO_TO(first) * TWO_TO(middle);
    }
    return x * TWO_TO(last);
}
