// Functions that are exact or round once, in any of the three types: signs, rounding, minima and neighbours.

#define ONE_OPERAND(T, S, N, name, operation) \
    T name(T x) { return operation(x); }
#define THREE_OPERANDS(T, S, N, name, operation) \
    T name(T x, T y, T z) { return operation(x, y, z); }
// The operations return their second operand for a tie, and these functions their first.
#define EXTREMUM(T, S, N, name, operation) \
    T name(T x, T y) { return operation(y, x); }

EACH_WIDTH(real, ONE_OPERAND, fabs, __ir_fabs)
EACH_WIDTH(real, ONE_OPERAND, floor, __ir_floor)
EACH_WIDTH(real, ONE_OPERAND, ceil, __ir_ceil)
EACH_WIDTH(real, ONE_OPERAND, trunc, __ir_trunc)
EACH_WIDTH(real, ONE_OPERAND, rint, __ir_rint)
EACH_WIDTH(real, ONE_OPERAND, sqrt, __ir_sqrt)
EACH_WIDTH(real, THREE_OPERANDS, fma, __ir_fma)
EACH_WIDTH(real, THREE_OPERANDS, mad, __ir_mul_add)
EACH_WIDTH(real, EXTREMUM, fmin, __ir_min)
EACH_WIDTH(real, EXTREMUM, fmax, __ir_max)
LIFT_VS(real, fmin, real, real)
LIFT_VS(real, fmax, real, real)

real copysign(real x, real y) { return TO_REAL((TO_WORD(x) & ~SIGN_MASK) | SIGN_OF(y)); }

real nan(word code) { return TO_REAL(TO_WORD(NOT_A_NUMBER) | (code & FRACTION_MASK)); }

real round(real x) {
    // A whole half would carry the number just below it up to 1.
    word almost_half = TO_WORD(0.5f) - 1;
    return __ir_trunc(x + TO_REAL(almost_half | SIGN_OF(x)));
}

real fdim(real x, real y) { return x <= y ? (real)0 : x - y; }

real maxmag(real x, real y) {
    real tie = fmax(x, y);
    return ABS(x) > ABS(y) ? x : ABS(y) > ABS(x) ? y : tie;
}

real minmag(real x, real y) {
    real tie = fmin(x, y);
    return ABS(x) < ABS(y) ? x : ABS(y) < ABS(x) ? y : tie;
}

real modf(real x, real *whole) {
    real truncated = __ir_trunc(x);
    *whole = truncated;
    return copysign(x == truncated ? (real)0 : x - truncated, x);
}

real fract(real x, real *whole) {
    real below = __ir_floor(x);
    *whole = below;
    real fraction = at_most(x - below, TO_REAL(TO_WORD(1) - 1));
    return x == 0 || ABS(x) == INFINITE ? TO_REAL(SIGN_OF(x)) : fraction;
}

real nextafter(real x, real y) {
    // A zero steps away from zero, on the side where y is.
    word start = x == 0 ? SIGN_OF(y) : TO_WORD(x);
    word sign = start & SIGN_MASK;
    real next = TO_REAL(FLIP(y, sign) > ABS(x) ? start + 1 : start - 1);
    return x < y || x > y ? next : x == y ? y : NOT_A_NUMBER;
}

LIFT_VV(real, copysign, real, real)
LIFT_V(real, nan, word)
LIFT_V(real, round, real)
LIFT_VV(real, fdim, real, real)
LIFT_VV(real, maxmag, real, real)
LIFT_VV(real, minmag, real, real)
LIFT_VP(real, modf, real, real)
LIFT_VP(real, fract, real, real)
LIFT_VV(real, nextafter, real, real)
