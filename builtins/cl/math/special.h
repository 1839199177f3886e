// The error and gamma functions.
//
// Each is one rational function over its whole range, once a factor that grows or falls too quickly is taken out.
// That is more work for one argument than a table of intervals, but less for a vector of them.

real erf(real x) {
    real size = ABS(x);
    real square = x * x;
    real value = at_most(size * ERF_NUMERATOR(square) / ERF_DENOMINATOR(square), 1);
    return FLIP(size >= ERF_LIMIT ? 1 : value, SIGN_OF(x));
}

real erfc(real x) {
    real size = at_most(ABS(x), ERFC_LIMIT);
    real rounded = MAD(size * size, -LOG2_E, SCALE_ROUNDER);
    real n = rounded - SCALE_ROUNDER;
    // The square is not rounded before its multiple of ln 2 is gone.
    real r = MAD(n, -LN_2_REST, FMA(-size, size, n * -LN_2_SHORT));
    real value = scale(exp_near_zero(r) * (ERFC_NUMERATOR(size) / ERFC_DENOMINATOR(size)), rounded);
    return x < 0 ? 2 - value : value;
}

// The base-2 logarithm of x^(x - 1/2) e^(1 - x), for x from 1 to GAMMA_LIMIT.
HELPER Exponent stirling_exponent(real x) {
    Logarithm logarithm = precise_log2(x);
    real factor = x - 0.5f, steps = x - 1;
    real product = factor * logarithm.high;
    real low = MAD(factor, logarithm.low, MAD(steps, -LOG2_E_LOW, FMA(factor, logarithm.high, -product)));
    real rounded = MAD(steps, -LOG2_E_HIGH, product + low) + ROUNDER;
    real n = rounded - ROUNDER;
    Exponent exponent = {n, rounded, FMA(steps, -LOG2_E_HIGH, product - n) + low};
    return exponent;
}

// With a = |x|: gamma(a) = gamma(a + 1) / a below 1, and gamma(-a) = pi / (sin(-pi a) a gamma(a)).
real tgamma(real x) {
    real size = at_most(ABS(x), GAMMA_LIMIT);
    bool is_small = size < 1, is_negative = SIGN_OF(x);
    real shifted = is_small ? size + 1 : size;
    Exponent exponent = stirling_exponent(shifted);
    real steps = shifted - 1;
    real numerator = GAMMA_NUMERATOR(steps) * exp2_near_zero(exponent.rest);
    real denominator = GAMMA_DENOMINATOR(steps);

    real top = numerator, bottom = is_small ? denominator * size : denominator;
    real rounded = SCALE_ROUNDER + exponent.n;
    if (is_negative) {
        real sine = sinpi(x);
        top = x < 0 && sine == 0 ? NOT_A_NUMBER : denominator;
        bottom = numerator * (sine * (is_small ? INVERSE_PI : size * INVERSE_PI));
        rounded = SCALE_ROUNDER - exponent.n;
    }
    real gamma = scale(top / bottom, rounded);
    // This makes the smaller factorials exact.
    return __ir_rint(x) == x ? __ir_rint(gamma) : gamma;
}

// Stirling's series for large arguments; for others a rational function with the zeros at 1 and 2 taken out. The
// reflection for negative arguments keeps the absolute error small, but not the relative error near their zeros.
real lgamma_r(real x, int *sign) {
    real size = ABS(x);
    bool is_small = size < 1, is_large = size >= STIRLING_START;
    real logarithm = log(size);

    real from_1 = is_small ? size : size - 1;
    real from_2 = is_small ? size - 1 : size - 2;
    real numerator = LGAMMA_NUMERATOR(from_1) * (from_1 * from_2);
    real quotient = (is_large ? 1 : numerator) / (is_large ? size : LGAMMA_DENOMINATOR(from_1));
    real square = quotient * quotient;
    real stirling = MAD(size - 0.5f, logarithm - 1, MAD(STIRLING_TAIL(square), quotient, STIRLING_CONSTANT));
    // lgamma(size + 1) if size is small, else lgamma(size). The sum makes the zero at 1 positive.
    real shifted = is_large ? stirling : quotient + 0;

    real value = is_small ? shifted - logarithm : shifted;
    real signed_like_gamma = x;
    if (x < 0) {
        signed_like_gamma = sinpi(x);
        real reflected = -log(ABS(signed_like_gamma) * (is_small ? INVERSE_PI : size * INVERSE_PI)) - shifted;
        value = ABS(signed_like_gamma) > 0 ? reflected : INFINITE;
    }
    *sign = signed_like_gamma > 0 ? 1 : signed_like_gamma < 0 ? -1 : 0;
    return value;
}

real lgamma(real x) {
    int unused;
    return lgamma_r(x, &unused);
}
