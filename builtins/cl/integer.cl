// Integer functions.
//
// Scalar `char` and `short` operands are promoted to `int` while vectors of them are not, so a body casts to T
// wherever it counts on wrapping.

#include "overloads.h"
#include "ranges.h"

#define ANY_INTEGER(T, S, N)                                                                                    \
    UNSIGNED(S, N) abs_diff(T x, T y) { return CONVERT(UNSIGNED(S, N), __ir_max(x, y) - __ir_min(x, y)); }      \
    T hadd(T x, T y) { return (x & y) + ((x ^ y) >> (S)1); }                                                    \
    T rhadd(T x, T y) { return (x | y) - ((x ^ y) >> (S)1); }                                                   \
    T min(T x, T y) { return __ir_min(x, y); }                                                                  \
    T max(T x, T y) { return __ir_max(x, y); }                                                                  \
    T clamp(T x, T low, T high) { return __ir_min(__ir_max(x, low), high); }                                    \
    T clz(T x) { return __ir_clz(x); }                                                                          \
    T ctz(T x) { return __ir_ctz(x); }                                                                          \
    T popcount(T x) { return __ir_popcount(x); }                                                                \
    T rotate(T x, T count) { return __ir_rotate(x, count); }                                                    \
    T mul_hi(T x, T y) { return __ir_mul_hi(x, y); }                                                            \
    T mad_hi(T x, T y, T z) { return __ir_mul_hi(x, y) + z; }

EACH_INTEGER(EACH_WIDTH, ANY_INTEGER)

#define SCALAR_BOUNDS(T, S, N)                       \
    T min(T x, S y) { return __ir_min(x, (T)y); }    \
    T max(T x, S y) { return __ir_max(x, (T)y); }    \
    T clamp(T x, S low, S high) { return __ir_min(__ir_max(x, (T)low), (T)high); }

EACH_INTEGER(EACH_VECTOR_WIDTH, SCALAR_BOUNDS)

// The end of the range on the side of x.
#define NEAREST_LIMIT(T, S, x) (T)((x >> (S)(BITS(S) - 1)) ^ HIGHEST(S))

#define SIGNED_INTEGER(T, S, N)                                                       \
    UNSIGNED(S, N) abs(T x) { return AS(UNSIGNED(S, N), __ir_abs(x)); }               \
    T add_sat(T x, T y) {                                                             \
        T sum = x + y, limit = NEAREST_LIMIT(T, S, x);                                \
        return ((sum ^ x) & (sum ^ y)) < (S)0 ? limit : sum;                          \
    }                                                                                 \
    T sub_sat(T x, T y) {                                                             \
        T difference = x - y, limit = NEAREST_LIMIT(T, S, x);                         \
        return ((difference ^ x) & (x ^ y)) < (S)0 ? limit : difference;              \
    }

EACH_SIGNED(EACH_WIDTH, SIGNED_INTEGER)

#define UNSIGNED_INTEGER(T, S, N)                             \
    T abs(T x) { return x; }                                  \
    T add_sat(T x, T y) { return x + __ir_min(y, (T)~x); }    \
    T sub_sat(T x, T y) { return __ir_max(x, y) - y; }

EACH_UNSIGNED(EACH_WIDTH, UNSIGNED_INTEGER)

// For types that have one twice as wide, WIDE, which holds any product and sum.
#define WIDENING(T, S, N, WIDE)                                                                     \
    T mad_sat(T x, T y, T z) {                                                                      \
        WIDE##N exact = CONVERT(WIDE##N, x) * CONVERT(WIDE##N, y) + CONVERT(WIDE##N, z);            \
        return CONVERT(T, __ir_min(__ir_max(exact, (WIDE##N)LOWEST(S)), (WIDE##N)HIGHEST(S)));      \
    }                                                                                               \
    WIDE##N upsample(T high, UNSIGNED(S, N) low) {                                                  \
        return CONVERT(WIDE##N, high) << (WIDE)BITS(S) | CONVERT(WIDE##N, low);                     \
    }

EACH_WIDTH(char, WIDENING, short)
EACH_WIDTH(uchar, WIDENING, ushort)
EACH_WIDTH(short, WIDENING, int)
EACH_WIDTH(ushort, WIDENING, uint)
EACH_WIDTH(int, WIDENING, long)
EACH_WIDTH(uint, WIDENING, ulong)

long mad_sat(long x, long y, long z) {
    long low = x * y + z;
    long carry = (ulong)low < (ulong)z;
    long high = __ir_mul_hi(x, y) + (z >> 63) + carry;
    long limit = NEAREST_LIMIT(long, long, high);
    return high == low >> 63 ? low : limit;
}

ulong mad_sat(ulong x, ulong y, ulong z) {
    ulong low = x * y + z;
    return (__ir_mul_hi(x, y) != 0) | (low < z) ? ULONG_MAX : low;
}

LIFT_VVV(long, mad_sat, long, long, long)
LIFT_VVV(ulong, mad_sat, ulong, ulong, ulong)

// Operands of over 24 bits may give anything, and a full multiplication costs less than cutting them.
#define FAST_INTEGER(T, S, N)               \
    T mul24(T x, T y) { return x * y; }     \
    T mad24(T x, T y, T z) { return x * y + z; }

EACH_WIDTH(int, FAST_INTEGER)
EACH_WIDTH(uint, FAST_INTEGER)
