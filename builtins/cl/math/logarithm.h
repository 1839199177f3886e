// Logarithms and inverse hyperbolic functions.
//
// With x = 2^n (1 + f), and s = f / (2 + f), ln x = n ln 2 + 2 atanh s. The series in s has only odd terms and falls
// quickly, so the division replaces more than half of a polynomial in f.

// ln(1 + f) for f in [-1/3, 1/2]. As 2 s = f - s f, the leading term is exact and the error of s hardly counts.
HELPER real log1p_near_zero(real f) {
    real s = f / (2 + f);
    real square = s * s;
    return MAD(s, MAD(LOG_TAIL(square), square, -f), f);
}

real log(real x) {
    Split split = split_any(x, SQRT_HALF);
    return MAD(split.exponent, LN_2, log1p_near_zero(split.mantissa - 1));
}

real log2(real x) {
    Split split = split_any(x, SQRT_HALF);
    return MAD(log1p_near_zero(split.mantissa - 1), LOG2_E, split.exponent);
}

real log10(real x) {
    Split split = split_any(x, SQRT_HALF);
    // The two parts have one sign, so an infinite exponent gives no NaN.
    real low = MAD(log1p_near_zero(split.mantissa - 1), LOG10_E, split.exponent * LOG10_2_REST);
    return MAD(split.exponent, LOG10_2_SHORT, low);
}

// ln(1 + x). If x is huge or computing it has overflowed, it is taken to be `large` 2^doublings.
HELPER real log1p_or_large(real x, real large, int doublings) {
    real origin = EXPONENT_ORIGIN;
    if (RARELY(IS_OUTSIDE(1 + x, LEAST_NORMAL, TWO_TO(BIAS - 4)))) {
        origin -= or_special_logarithm(8 + doublings, large + 1);
        x = large > 0 && large < INFINITE ? large * TWO_TO(-8) : 0;
    }
    // 1 + x is rounded, so it only chooses n. With a mantissa from 3/4, f is exact until x dwarfs the error.
    word shifted = TO_WORD(1 + x) + (TO_WORD(1) - TO_WORD(0.75f));
    real inverse_power = TO_REAL(TO_WORD(TWO_TO(BIAS)) - (shifted & EXPONENT_MASK));
    // Both differences are negated so that -0 stays -0.
    real f = MAD(x, inverse_power, -(1 - inverse_power));
    return MAD(origin - EXPONENT_FIELD(shifted), -LN_2, log1p_near_zero(f));
}

real log1p(real x) { return log1p_or_large(x, x, 0); }

real asinh(real x) {
    real size = ABS(x);
    real square = x * x;
    real excess = size + square / (1 + __ir_sqrt(1 + square));
    return FLIP(log1p_or_large(excess, size, 1), SIGN_OF(x));
}

real acosh(real x) {
    // The root is NaN for every x below 1, and then the value taken for large arguments has no logarithm either.
    real excess = (x - 1) + __ir_sqrt((x - 1) * (ABS(x) + 1));
    return log1p_or_large(excess, x - 3, 1);
}

real atanh(real x) {
    real size = ABS(x);
    real excess = (size + size) / (1 - size);
    return log1p_or_large(excess, excess, 0) * FLIP(0.5f, SIGN_OF(x));
}
