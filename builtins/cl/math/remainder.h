// fmod, remainder and remquo.
//
// While the quotient has fewer bits than a mantissa, rounding it misses by at most one, and an fma gives the exact
// remainder for it. Longer quotients are first shortened by long division, nearly a mantissa's length at a time.

#define QUOTIENT_BITS 7

// x modulo y, both positive, given their short quotient. For an infinite y that is zero, and GREATEST avoids a NaN.
HELPER real short_modulo(real x, real y, real quotient) {
    real rest = FMA(-__ir_trunc(quotient), at_most(y, GREATEST), x);
    return rest < 0 ? rest + y : rest;
}

// A number with a short quotient by y, and with the remainder and the low quotient bits of x. NaN if there are none.
HELPER NEVER_INLINE real shorten_dividend(real x, real y) {
    if (!(x < INFINITE && y > 0)) return NOT_A_NUMBER;
    while (x / y >= INTEGER_ORIGIN) {
        int shift = ilogb(x) - ilogb(y) - (FRACTION_BITS - 1);
        real multiple = ldexp(y, __ir_max(shift, QUOTIENT_BITS));
        x = short_modulo(x, multiple, x / multiple);
    }
    return x;
}

typedef struct {
    real dividend;
    real quotient;
} Division;

HELPER Division short_division(real x, real y) {
    Division division = {x, x / y};
    if (RARELY(!(division.quotient < INTEGER_ORIGIN))) {
        division.dividend = shorten_dividend(x, y);
        division.quotient = division.dividend / y;
    }
    return division;
}

real fmod(real x, real y) {
    Division division = short_division(ABS(x), ABS(y));
    return FLIP(short_modulo(division.dividend, ABS(y), division.quotient), SIGN_OF(x));
}

real remquo(real x, real y, int *quotient) {
    real divisor = ABS(y);
    Division division = short_division(ABS(x), divisor);
    real rounded = division.quotient + INTEGER_ORIGIN;
    real rest = FMA(INTEGER_ORIGIN - rounded, at_most(divisor, GREATEST), division.dividend);

    // The division may have rounded a quotient that was no tie onto one.
    bool is_off = ABS(rest) + ABS(rest) > divisor;
    rounded = is_off ? rounded + FLIP(1, SIGN_OF(rest)) : rounded;
    rest = is_off ? rest - FLIP(divisor, SIGN_OF(rest)) : rest;

    word low_bits = rest == rest ? TO_WORD(rounded) & ((1 << QUOTIENT_BITS) - 1) : 0;
    *quotient = (int)(SIGN_OF(FLIP(x, TO_WORD(y))) ? -low_bits : low_bits);
    return FLIP(rest, SIGN_OF(x));
}

real remainder(real x, real y) {
    int unused;
    return remquo(x, y, &unused);
}
