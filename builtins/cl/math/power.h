// Powers and roots: pow, powr, pown, rootn, cbrt, rsqrt and hypot.
//
// x^y = 2^(y log2 x). The product can be as large as BIAS, and its absolute error is the result's relative error, so
// the logarithm is computed as a sum of two numbers, a few bits better than one.

// high + low, where low is at most a hundredth of high.
typedef struct {
    real high;
    real low;
} Logarithm;

// The base-2 logarithm of a positive finite number: with mantissa m near a centre c, log2(m / c) is a series in
// s = (m - c) / (m + c), of which only the first term needs more than working precision.
HELPER Logarithm precise_log2(real x) {
#if REAL_BITS == 32
    Split split = split_finite(x, SQRT_HALF);
    real centre = 1;
    real whole = split.exponent;
#else
    // Larger exponents need a smaller tail, so 3/2 is a second centre. It is short enough to keep the residual exact.
    Split split = split_finite(x, 0.865);
    real halves = split.mantissa > 1.23 ? 1.0 : 0.0;
    real centre = MAD(halves, 0.5, 1);
    real whole = MAD(halves, LOG2_THREE_HALVES_SHORT, split.exponent);
#endif
    real f = split.mantissa - centre;
    real inverse = 1 / (split.mantissa + centre);
    real s = f * inverse;
    real s_low = FMA(-s, f, FMA(-s, centre + centre, f)) * inverse;
    real square = s * s;

    real slope = 2 * LOG2_E_HIGH;
    real high = FMA(s, slope, whole);
    real low = MAD(s_low, MAD(square, slope, slope), FMA(s, slope, whole - high));
#if REAL_BITS == 64
    low = MAD(halves, LOG2_THREE_HALVES_REST, low);
#endif
    Logarithm logarithm = {high, MAD(s, MAD(LOG2_TAIL(square), square, 2 * LOG2_E_LOW), low)};
    return logarithm;
}

// An exponent of two, as an integer n, n + ROUNDER, and a rest of at most a half.
typedef struct {
    real n;
    real rounded;
    real rest;
} Exponent;

HELPER Exponent times(Logarithm logarithm, real y) {
    real rounded = MAD(y, logarithm.high + logarithm.low, ROUNDER);
    real n = rounded - ROUNDER;
    Exponent product = {n, rounded, MAD(y, logarithm.low, FMA(y, logarithm.high, -n))};
    return product;
}

// Whether x^y, whose logarithm is `exponent`, may be other than a normal power of a positive finite number.
HELPER bool is_extreme_power(real x, Exponent exponent) {
    return IS_OUTSIDE(x, TO_REAL(1), INFINITE) | !(ABS(exponent.n) < BIAS - 2);
}

// mantissa 2^n for an ordinary power.
HELPER real ordinary_power(real mantissa, Exponent exponent) {
    return TO_REAL(TO_WORD(mantissa) + (TO_WORD(exponent.rounded) << FRACTION_BITS));
}

// The same for any power of `size`, but NaN for 0^0, infinity^0 and 1^infinity.
INLINE real extreme_power(real mantissa, Exponent exponent, real size, real y) {
    real n = size == 0 ? y * -INFINITE : size < INFINITE ? exponent.n : y * size;
    real finite = scale(mantissa, exponent.rounded + 2 * BIAS);
    return ABS(n) < -LEAST_POWER ? finite : n < 0 ? 0 : n * INFINITE;
}

// Integer powers up to this are products, which are within 13 ulp, and exact where the result can be.
#define GREATEST_SMALL_POWER 7

// For a constant n nothing is left but the multiplications that it needs.
HELPER real small_power(real x, real n) {
    real base = n < 0 ? 1 / x : x;
    real square = base * base;
    real count = ABS(n);
    real below_4 = count >= 4 ? count - 4 : count;
    real below_2 = below_4 >= 2 ? below_4 - 2 : below_4;
    real power = below_2 >= 1 ? base : 1;
    power = below_4 >= 2 ? power * square : power;
    return count >= 4 ? power * (square * square) : power;
}

HELPER bool is_small_power(real y) { return __ir_rint(at_most(ABS(y), GREATEST_SMALL_POWER)) == ABS(y); }

// The sign of x^y for an integer y.
INLINE word sign_of_power(real x, real y) { return __ir_rint(y * 0.5f) == y * 0.5f ? 0 : SIGN_OF(x); }

real pow(real x, real y) {
    if (is_small_power(y)) return small_power(x, y);
    real size = ABS(x);
    Exponent exponent = times(precise_log2(size), y);
    real mantissa = exp2_near_zero(exponent.rest);
    real power = ordinary_power(mantissa, exponent);
    if (RARELY(is_extreme_power(x, exponent))) {
        power = extreme_power(mantissa, exponent, size, y);
        power = x == 1 || (x == -1 && y == y) ? 1 : power;
        real of_integer = FLIP(power, sign_of_power(x, y));
        power = __ir_rint(y) == y ? of_integer : x < 0 && x > -INFINITE ? NOT_A_NUMBER : power;
    }
    return power;
}

real powr(real x, real y) {
    Exponent exponent = times(precise_log2(x), y);
    real mantissa = exp2_near_zero(exponent.rest);
    real power = ordinary_power(mantissa, exponent);
    if (RARELY(is_extreme_power(x, exponent))) {
        power = extreme_power(mantissa, exponent, x < 0 ? NOT_A_NUMBER : x, y);
    }
    return power;
}

// The sign of x if n is odd.
#define SIGN_OF_ODD_POWER(x, n) (TO_WORD(x) & (word)(n) << (REAL_BITS - 1))

real pown(real x, int n) {
    real y = n;
    if (ABS(y) <= GREATEST_SMALL_POWER) return small_power(x, y);
    real size = ABS(x);
    Logarithm logarithm = precise_log2(size);
    Exponent exponent = times(logarithm, y);
#if REAL_BITS == 32
    // What the conversion of n lost.
    real y_low = ((real)(n & ~0xff) - y) + (real)(n & 0xff);
    exponent.rest = MAD(y_low, logarithm.high, exponent.rest);
#endif
    real mantissa = exp2_near_zero(exponent.rest);
    real power = ordinary_power(mantissa, exponent);
    if (RARELY(is_extreme_power(size, exponent))) power = extreme_power(mantissa, exponent, size, y);
    return FLIP(power, SIGN_OF_ODD_POWER(x, n));
}

// The exponent of x is divided with an exact remainder, so a plain logarithm of the mantissa is good enough.
real rootn(real x, int n) {
    real size = ABS(x);
    real y = n;
    real inverse = 1 / y;
    Split split = split_finite(size, SQRT_HALF);
    real fraction = log1p_near_zero(split.mantissa - 1) * LOG2_E;
    real rounded = MAD(split.exponent + fraction, inverse, ROUNDER);
    real whole = rounded - ROUNDER;
    Exponent exponent = {whole, rounded, (MAD(-whole, y, split.exponent) + fraction) * inverse};
    real mantissa = exp2_near_zero(exponent.rest);
    real root = ordinary_power(mantissa, exponent);
    word sign = SIGN_OF_ODD_POWER(x, n);
    real unsigned_x = FLIP(x, sign);
    if (RARELY(is_extreme_power(unsigned_x, exponent))) {
        root = extreme_power(mantissa, exponent, unsigned_x < 0 || y == 0 ? NOT_A_NUMBER : size, y);
    }
    return FLIP(root, sign);
}

// The guess has so few fraction bits that its square is exact.
#define GUESS_BITS 11
// Four thirds of the bits of 1, less the shift that evens out the error of reading bits as a logarithm.
#define GUESS_OFFSET ((4.0 * BIAS / 3 - 0.0662) * (1 << GUESS_BITS))

// A number's bits are nearly its logarithm, so minus a third of them is a guess g at x^(-1/3), good to 3.5%. Then
// cbrt x = x g^2 (1 - miss)^(-2/3), where miss = 1 - x g^3.
real cbrt(real x) {
    bool is_subnormal = ABS(x) < LEAST_NORMAL;
    real size = is_subnormal ? ABS(x) * TWO_TO(3 * 18) : ABS(x);
    real top_bits = TO_REAL(TO_WORD(size) >> (FRACTION_BITS - GUESS_BITS) | TO_WORD(INTEGER_ORIGIN)) - INTEGER_ORIGIN;
    real rounded = MAD(top_bits, -1.0 / 3, INTEGER_ORIGIN + GUESS_OFFSET);
    real guess = TO_REAL(TO_WORD(rounded) << (FRACTION_BITS - GUESS_BITS));
    real rough = size * (guess * guess);
    real miss = MAD(-rough, guess, 1);
    real root = MAD(rough, CBRT_TAIL(miss) * miss, rough);
    root = is_subnormal ? root * TWO_TO(-18) : root;
    return size < INFINITE ? FLIP(root, SIGN_OF(x)) : x;
}

real rsqrt(real x) { return __ir_rsqrt(x); }

real hypot(real x, real y) {
    real sum = MAD(x, x, y * y);
    real length = __ir_sqrt(sum);
    if (RARELY(IS_OUTSIDE(sum, 4 * LEAST_NORMAL, INFINITE))) {
        real factor = sum < 1 ? TWO_TO(3 * BIAS / 4) : TWO_TO(-3 * BIAS / 4);
        x = ABS(x) * factor;
        y = ABS(y) * factor;
        length = __ir_sqrt(MAD(x, x, y * y)) / factor;
        length = x == INFINITE || y == INFINITE ? INFINITE : length;
    }
    return length;
}
