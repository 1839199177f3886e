// The math functions for half. All but the basic ones are computed in float, where every half is a normal number, the
// exact functions stay exact, and the others are good to a small fraction of a half's ulp.

#define REAL_BITS 16
#include "math/real.h"

#include "math/basic.h"
#include "math/signatures.h"

#define UNARY(name)    \
    float name(float); \
    half name(half x) { return (half)name((float)x); }
#define BINARY(name)          \
    float name(float, float); \
    half name(half x, half y) { return (half)name((float)x, (float)y); }
#define WITH_INT(name)      \
    float name(float, int); \
    half name(half x, int n) { return (half)name((float)x, n); }
#define STORING_INT(name)     \
    float name(float, int *); \
    half name(half x, int *second) { return (half)name((float)x, second); }

EACH_UNARY_FUNCTION(UNARY)
EACH_BINARY_FUNCTION(BINARY)
EACH_FUNCTION_WITH_INT(WITH_INT)
EACH_FUNCTION_STORING_INT(STORING_INT)

int ilogb(float);
int ilogb(half x) { return ilogb((float)x); }

float remquo(float, float, int *);
half remquo(half x, half y, int *quotient) { return (half)remquo((float)x, (float)y, quotient); }

float sincos(float, float *);
half sincos(half x, half *cosine) {
    float wide_cosine;
    float sine = sincos((float)x, &wide_cosine);
    *cosine = (half)wide_cosine;
    return (half)sine;
}

LIFT_ALL
