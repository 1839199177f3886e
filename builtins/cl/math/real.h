// The type `real` that the math functions are written for, and access to its bits.
//
// A unit defines REAL_BITS as 16, 32 or 64 and includes the headers of this folder. Their code is scalar, but it is
// inlined into kernels and run for many work-items at once, so it chooses between values, not between paths. Only
// rare cases get a branch, which costs little as long as no lane takes it.

#include "overloads.h"

#pragma OPENCL FP_CONTRACT OFF

#if REAL_BITS == 16
#define real half
#define word ushort
#define signed_word short
#define FRACTION_BITS 10
#define BIAS 15
#elif REAL_BITS == 32
#define real float
#define word uint
#define signed_word int
#define FRACTION_BITS 23
#define BIAS 127
#else
#define real double
#define word ulong
#define signed_word long
#define FRACTION_BITS 52
#define BIAS 1023
#endif

#define TO_WORD(x) AS(word, (real)(x))
#define TO_REAL(bits) AS(real, (word)(bits))

#define SIGN_MASK ((word)1 << (REAL_BITS - 1))
#define FRACTION_MASK (((word)1 << FRACTION_BITS) - 1)
#define EXPONENT_MASK ((word)(2 * BIAS + 1) << FRACTION_BITS)

// For exponents of normal numbers.
#define TWO_TO(exponent) TO_REAL((word)(BIAS + (exponent)) << FRACTION_BITS)
#define LEAST_NORMAL TWO_TO(1 - BIAS)
#define GREATEST TO_REAL(EXPONENT_MASK - 1)
#define INFINITE TO_REAL(EXPONENT_MASK)
#define NOT_A_NUMBER TO_REAL(EXPONENT_MASK | (word)1 << (FRACTION_BITS - 1))

// Adding this to a small number rounds it to an integer, which the sum's low bits hold in two's complement.
#define ROUNDER ((real)((word)3 << (FRACTION_BITS - 1)))
// The integers below this are the fraction bits of numbers from it to its double.
#define INTEGER_ORIGIN ((real)((word)1 << FRACTION_BITS))

// MAD may round twice; FMA never does, at a high price on CPUs without the instruction.
#define MAD(x, y, z) __ir_mul_add((real)(x), (real)(y), (real)(z))
#define FMA(x, y, z) __ir_fma((real)(x), (real)(y), (real)(z))
#define ABS(x) __ir_fabs(x)

#define SIGN_OF(x) (TO_WORD(x) & SIGN_MASK)
// Flips the sign of x if `sign`, which has no other bit, is set.
#define FLIP(x, sign) TO_REAL(TO_WORD(x) ^ (sign))
// The lowest bit of a sum with ROUNDER, as a sign.
#define SIGN_IF_ODD(rounded) (TO_WORD(rounded) << (REAL_BITS - 1))

// Whether x is NaN or outside [low, high), where low is positive. It takes an addition and one signed comparison.
#define IS_OUTSIDE(x, low, high) \
    ((signed_word)(TO_WORD(x) + (SIGN_MASK - TO_WORD(low))) >= (signed_word)(SIGN_MASK + TO_WORD(high) - TO_WORD(low)))

// A helper that costs less than calling it, even on a rare path.
#define INLINE HELPER ALWAYS_INLINE

// One instruction each. They return x if either operand is NaN.
INLINE real at_most(real x, real limit) { return limit < x ? limit : x; }
INLINE real at_least(real x, real limit) { return limit > x ? limit : x; }
