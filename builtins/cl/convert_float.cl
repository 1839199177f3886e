// Explicit conversions to floats.
//
// The IR rounds to nearest only. A directed rounding converts that result back to see on which side of the source it
// lies, and moves to its neighbour if that is the wrong one. In each body T, S and N describe the source, and D is
// the element type of the result.

#include "overloads.h"
#include "ranges.h"

#define TO_NEAREST(T, S, N, D)                              \
    D##N convert_##D##N(T x) { return CONVERT(D##N, x); }   \
    D##N convert_##D##N##_rte(T x) { return CONVERT(D##N, x); }

EACH_ELEMENT(EACH_WIDTH, TO_NEAREST, half)
EACH_ELEMENT(EACH_WIDTH, TO_NEAREST, float)
EACH_ELEMENT(EACH_WIDTH, TO_NEAREST, double)

// What to add to the bits of the nearest float: neighbours differ by one, from zero up to infinity.
#define STEP_rtz -(negative ? below : above)
#define STEP_rtp (negative ? -below : below)
#define STEP_rtn (negative ? above : -above)

#define FLOAT_SIDES(S, D) int above = (S)nearest > x, below = (S)nearest < x;

// The highest integers round to a float that does not convert back.
#define INTEGER_SIDES(S, D)                   \
    int fits = nearest < (D)HIGHEST(S);       \
    S back = (S)nearest;                      \
    int above = !fits | (back > x), below = fits & (back < x);

#define LIFTED_CONVERSION(T, S, N, D, mode) \
    D##N convert_##D##N##_##mode(T x) { return (D##N)(LANES_##N(CALL_1, convert_##D##_##mode)); }

#define DIRECTED(S, D, SIDES, mode)                        \
    D convert_##D##_##mode(S x) {                          \
        D nearest = (D)x;                                  \
        SIDES(S, D)                                        \
        SIGNED(D, ) bits = AS(SIGNED(D, ), nearest);       \
        bool negative = bits < 0;                          \
        bits += STEP_##mode;                               \
        return AS(D, bits);                                \
    }                                                      \
    EACH_VECTOR_WIDTH(S, LIFTED_CONVERSION, D, mode)

#define INEXACT(S, D, SIDES) DIRECTED(S, D, SIDES, rtz) DIRECTED(S, D, SIDES, rtp) DIRECTED(S, D, SIDES, rtn)

INEXACT(float, half, FLOAT_SIDES)
INEXACT(double, half, FLOAT_SIDES)
INEXACT(double, float, FLOAT_SIDES)
INEXACT(int, float, INTEGER_SIDES)
INEXACT(uint, float, INTEGER_SIDES)
INEXACT(long, float, INTEGER_SIDES)
INEXACT(ulong, float, INTEGER_SIDES)
INEXACT(long, double, INTEGER_SIDES)
INEXACT(ulong, double, INTEGER_SIDES)

#define EXACT(T, S, N, D)                                           \
    D##N convert_##D##N##_rtz(T x) { return CONVERT(D##N, x); }     \
    D##N convert_##D##N##_rtp(T x) { return CONVERT(D##N, x); }     \
    D##N convert_##D##N##_rtn(T x) { return CONVERT(D##N, x); }

#define EXACT_FROM_16_BITS(D)                                  \
    EACH_WIDTH(char, EXACT, D) EACH_WIDTH(uchar, EXACT, D)     \
    EACH_WIDTH(short, EXACT, D) EACH_WIDTH(ushort, EXACT, D)   \
    EACH_WIDTH(half, EXACT, D)

EACH_WIDTH(half, EXACT, half)
EXACT_FROM_16_BITS(float)
EACH_WIDTH(float, EXACT, float)
EXACT_FROM_16_BITS(double)
EACH_WIDTH(int, EXACT, double)
EACH_WIDTH(uint, EXACT, double)
EACH_WIDTH(float, EXACT, double)
EACH_WIDTH(double, EXACT, double)

// An integer that float does not hold exactly is far beyond half's range either way.
#define INTEGER_TO_HALF(T, S, N)                                                                   \
    half##N convert_half##N##_rtz(T x) { return convert_half##N##_rtz(CONVERT(float##N, x)); }     \
    half##N convert_half##N##_rtp(T x) { return convert_half##N##_rtp(CONVERT(float##N, x)); }     \
    half##N convert_half##N##_rtn(T x) { return convert_half##N##_rtn(CONVERT(float##N, x)); }

EACH_INTEGER(EACH_WIDTH, INTEGER_TO_HALF)
