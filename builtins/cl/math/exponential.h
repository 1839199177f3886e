// Exponentials and hyperbolic functions.
//
// The argument is written as n ln 2 + r, with n an integer and |r| <= ln 2 / 2; a polynomial gives e^r, and n goes into
// the exponent. ln 2 is subtracted in two parts, the first so short that its product with n is exact (Cody and Waite).

// Beyond these powers of two every result is zero or infinite.
#define LEAST_POWER ((real)-(BIAS + FRACTION_BITS + 2))
#define GREATEST_POWER ((real)(BIAS + 2))

// x - n ln 2
HELPER real minus_octaves(real x, real n) { return MAD(n, -LN_2_REST, MAD(n, -LN_2_SHORT, x)); }

HELPER real exp_near_zero(real r) { return MAD(EXP_TAIL(r), r, 1); }
HELPER real exp2_near_zero(real r) { return MAD(EXP2_TAIL(r), r, 1); }

real exp(real x) {
    x = at_most(at_least(x, LEAST_POWER * LN_2), GREATEST_POWER * LN_2);
    real rounded = MAD(x, LOG2_E, SCALE_ROUNDER);
    return scale(exp_near_zero(minus_octaves(x, rounded - SCALE_ROUNDER)), rounded);
}

real exp2(real x) {
    x = at_most(at_least(x, LEAST_POWER), GREATEST_POWER);
    real rounded = x + SCALE_ROUNDER;
    return scale(exp2_near_zero(x - (rounded - SCALE_ROUNDER)), rounded);
}

real exp10(real x) {
    x = at_most(at_least(x, LEAST_POWER * LOG10_2), GREATEST_POWER * LOG10_2);
    real rounded = MAD(x, LOG2_10, SCALE_ROUNDER);
    real n = rounded - SCALE_ROUNDER;
    real r = MAD(n, -LOG10_2_REST, MAD(n, -LOG10_2_SHORT, x));
    return scale(MAD(EXP10_TAIL(r), r, 1), rounded);
}

// Adding POWER_ROUNDER(k) rounds to an integer n, and POWER_OF gives 2^(n + k) from the sum, if that is normal.
#define POWER_ROUNDER(k) (ROUNDER + (BIAS + (k)))
#define POWER_OF(rounded) TO_REAL(TO_WORD(rounded) << FRACTION_BITS)

real expm1(real x) {
    x = at_most(at_least(x, -(FRACTION_BITS + 3) * LN_2), (BIAS + 1.25f) * LN_2);
    // Half the result is computed, since 2^n can overflow where the result does not.
    real rounded = MAD(x, LOG2_E, POWER_ROUNDER(-1));
    real r = minus_octaves(x, rounded - POWER_ROUNDER(-1));
    real near_zero = MAD(EXPM1_TAIL(r), r * r, r);
    real power = POWER_OF(rounded);
    real halved = MAD(power, near_zero, power - 0.5f);
    // Halving would cost a subnormal its last bit, and zero has lost its sign.
    return near_zero == x ? x : halved + halved;
}

// For x = n ln 2 + r: a half of sinh(n ln 2) and of cosh(n ln 2), which cannot overflow, with sinh r and cosh r - 1.
typedef struct {
    real half_sinh;
    real half_cosh;
    real odd;
    real even;
} Hyperbolic;

HELPER Hyperbolic split_hyperbolic(real size) {
    size = at_most(size, (BIAS + 2.25f) * LN_2);
    real rounded = MAD(size, LOG2_E, POWER_ROUNDER(-2));
    real r = minus_octaves(size, rounded - POWER_ROUNDER(-2));
    real square = r * r;
    real up = POWER_OF(rounded);
    // Where 2^(-n - 2) would underflow, the subtraction borrows from the sign.
    real down = at_least(TO_REAL(TO_WORD(TWO_TO(BIAS - 4)) - TO_WORD(up)), 0);
    Hyperbolic parts = {up - down, up + down, MAD(SINH_TAIL(square), square * r, r), COSH_TAIL(square) * square};
    return parts;
}

real sinh(real x) {
    Hyperbolic parts = split_hyperbolic(ABS(x));
    real halved = parts.half_sinh + MAD(parts.half_cosh, parts.odd, parts.half_sinh * parts.even);
    return parts.odd == ABS(x) ? x : FLIP(halved + halved, SIGN_OF(x));
}

real cosh(real x) {
    Hyperbolic parts = split_hyperbolic(ABS(x));
    real halved = parts.half_cosh + MAD(parts.half_sinh, parts.odd, parts.half_cosh * parts.even);
    return halved + halved;
}

// The addition theorem, for x = n ln 2 / 2 + r, where tanh(n ln 2 / 2) = (2^n - 1) / (2^n + 1). The curve flattens
// faster than the error of a one-part ln 2 grows.
real tanh(real x) {
    real size = at_most(ABS(x), (FRACTION_BITS + 5) / 2 * LN_2);
    real rounded = MAD(size, 2 * LOG2_E, POWER_ROUNDER(0));
    real r = MAD(rounded - POWER_ROUNDER(0), -LN_2 / 2, size);
    real square = r * r;
    real near_zero = MAD(TANH_TAIL(square), square * r, r);
    real below = POWER_OF(rounded) - 1;
    real above = POWER_OF(rounded) + 1;
    return FLIP(MAD(above, near_zero, below) / MAD(below, near_zero, above), SIGN_OF(x));
}
