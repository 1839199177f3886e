// sin, cos, sincos and tan, and their forms in half turns.
//
// Sine and cosine reduce by half turns, so that one odd polynomial serves every argument. Rounding could carry that
// past 1, which callers of acos or sqrt would not forgive, so it is clamped.

// sin(angle), for steps of half a turn, with its sign flipped by `sign`.
HELPER real sine_of(Angle angle, word sign) {
    real size = ABS(angle.rest);
    real square = angle.rest * angle.rest;
    real sine = at_most(MAD(SIN_TAIL(square), square * size, size), 1);
    return FLIP(sine, SIGN_OF(TO_REAL(TO_WORD(angle.rest) ^ sign ^ angle.steps << (REAL_BITS - 1))));
}

real sin(real x) { return sine_of(reduce_angle(ABS(x), HALF_TURNS, false), TO_WORD(x)); }

real cos(real x) { return sine_of(reduce_angle(ABS(x), HALF_TURNS, true), 0); }

real sincos(real x, real *cosine) {
    Angle angle = reduce_angle(ABS(x), QUARTER_TURNS, false);
    real square = angle.rest * angle.rest;
    real odd = MAD(QUADRANT_SIN_TAIL(square), square * angle.rest, angle.rest);
    real even = MAD(QUADRANT_COS_TAIL(square), square, 1);
    bool is_swapped = angle.steps & 1;
    word second_bit = angle.steps << (REAL_BITS - 2);
    *cosine = FLIP(is_swapped ? -odd : even, second_bit & SIGN_MASK);
    return FLIP(is_swapped ? even : odd, (second_bit ^ TO_WORD(x)) & SIGN_MASK);
}

// The tangent, `steps` quarter turns on from where it is numerator / denominator.
HELPER real turned_tangent(real numerator, real denominator, word steps) {
    bool is_swapped = steps & 1;
    return (is_swapped ? -denominator : numerator) / (is_swapped ? numerator : denominator);
}

HELPER real tangent_of(Angle angle) {
    real square = angle.rest * angle.rest;
    return turned_tangent(TAN_NUMERATOR(square) * angle.rest, TAN_DENOMINATOR(square), angle.steps);
}

real tan(real x) { return FLIP(tangent_of(reduce_angle(ABS(x), QUARTER_TURNS, false)), SIGN_OF(x)); }

// x less the nearest even integer: exact, and in [-1, 1].
HELPER real within_turn(real x) { return MAD(__ir_rint(x * 0.5f), -2, x); }

// sin(pi r) for r in [0, 1/2], with the sign of `sign`.
HELPER real sinpi_near_zero(real r, real sign) {
    real square = r * r;
    return FLIP(at_most(SINPI(square) * r, 1), SIGN_OF(sign));
}

real sinpi(real x) {
    real rest = within_turn(x);
    real r = at_most(ABS(rest), 1 - ABS(rest));
    return sinpi_near_zero(r, r == 0 ? x : rest);
}

real cospi(real x) {
    real r = 0.5f - ABS(within_turn(x));
    return sinpi_near_zero(ABS(r), r);
}

real tanpi(real x) {
    real rest = within_turn(ABS(x));
    real rounded = MAD(rest, 2, ROUNDER);
    real r = MAD(rounded - ROUNDER, -0.5f, rest);
    real square = r * r;
    real tangent = MAD(r, PI_HIGH, r * MAD(TANPI_TAIL(square), square, PI_MIDDLE));
    // The zeros and poles after one and two quarter turns are reached from below.
    word steps = TO_WORD(rounded);
    tangent = r == 0 ? TO_REAL((steps + 1) << (REAL_BITS - 2) & SIGN_MASK) : tangent;
    return FLIP(steps & 1 ? -1 / tangent : tangent, SIGN_OF(x));
}
