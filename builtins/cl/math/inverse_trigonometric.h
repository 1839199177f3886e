// asin, acos, atan and atan2, in radians and in half turns.
//
// Each reduces to a small angle from a polynomial and a multiple of pi / 4. In half turns the multiple is exact, and
// only the small angle is scaled.

// asin x if |x| <= 1/2, else asin(sqrt((1 - |x|) / 2)), which is half of acos |x|; never negative.
HELPER real small_arcsine(real x) {
    real size = ABS(x);
    real square = at_most(x * x, MAD(size, -0.5f, 0.5f));
    real root = __ir_sqrt(square);
    real sine = size > 0.5f ? root : size;
    return MAD(ASIN_TAIL(square), square * sine, sine);
}

// `radian` and `half_turn` are the sizes of those angles in the result's unit.
HELPER real arcsine(real x, real radian, real half_turn) {
    real small = small_arcsine(x);
    return FLIP(ABS(x) > 0.5f ? MAD(small, -2 * radian, half_turn / 2) : small * radian, SIGN_OF(x));
}

HELPER real arccosine(real x, real radian, real half_turn) {
    real small = FLIP(small_arcsine(x), SIGN_OF(x));
    return ABS(x) > 0.5f ? MAD(small, 2 * radian, x < 0 ? half_turn : 0) : MAD(small, -radian, half_turn / 2);
}

real asin(real x) { return arcsine(x, 1, PI); }
real asinpi(real x) { return arcsine(x, INVERSE_PI, 1); }
real acos(real x) { return arccosine(x, 1, PI); }
real acospi(real x) { return arccosine(x, INVERSE_PI, 1); }

// atan t for |t| <= tan(pi / 8).
HELPER real small_arctangent(real t) {
    real square = t * t;
    return MAD(ATAN_TAIL(square), square * t, t);
}

// The point (1, |x|) is turned back by the nearest multiple of pi / 4.
HELPER real arctangent(real x, real radian, real half_turn) {
    real size = ABS(x);
    bool is_steep = size > 1 / TAN_EIGHTH_PI;
    bool is_turned = size > TAN_EIGHTH_PI;
    real rise = is_steep ? -1 : is_turned ? size - 1 : size;
    real run = is_steep ? size : is_turned ? size + 1 : 1;
    real turned = is_steep ? half_turn / 2 : is_turned ? half_turn / 4 : 0;
    return FLIP(MAD(small_arctangent(rise / run), radian, turned), SIGN_OF(x));
}

real atan(real x) { return arctangent(x, 1, PI); }
real atanpi(real x) { return arctangent(x, INVERSE_PI, 1); }

HELPER real angle_of_point(real y, real x, real radian, real half_turn) {
    real height = ABS(y), width = ABS(x);
    real sum = height + width;
    if (RARELY(IS_OUTSIDE(sum, TWO_TO(8 - BIAS), INFINITE))) {
        // A point in the same direction, or NaN, with which no step below overflows or loses bits.
        real factor = sum < 1 ? TWO_TO(SUBNORMAL_SHIFT + 8) : 0.25f;
        bool is_infinite = height == INFINITE || width == INFINITE;
        height = is_infinite ? (height == INFINITE ? 1 : 0) : height * factor;
        width = is_infinite ? (width == INFINITE ? 1 : 0) : sum == 0 ? 1 : width * factor;
        height = sum == sum ? height : sum;
        sum = height + width;
    }
    // As for atan, but from the nearer end of the x axis. A NaN height reaches `rise`.
    bool is_steep = width < height * TAN_EIGHTH_PI;
    bool is_turned = height > width * TAN_EIGHTH_PI;
    real rise = is_steep ? -width : is_turned ? height - width : height;
    real run = is_steep ? height : is_turned ? sum : width;
    real turned = is_steep ? half_turn / 2 : is_turned ? half_turn / 4 : 0;
    real angle = MAD(small_arctangent(rise / run), radian, turned);
    return FLIP(SIGN_OF(x) ? half_turn - angle : angle, SIGN_OF(y));
}

real atan2(real y, real x) { return angle_of_point(y, x, 1, PI); }
real atan2pi(real y, real x) { return angle_of_point(y, x, INVERSE_PI, 1); }
