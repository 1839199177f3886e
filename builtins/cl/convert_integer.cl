// Explicit conversions to integers.
//
// In each body T, S and N describe the source, and D is the element type of the result.

#include "overloads.h"
#include "ranges.h"

// The four rounding modes of one function, whose default is towards zero.
#define FROM_FLOAT_ROUNDED(R, name, T, toward_zero)                    \
    R name##_rtz(T x) { return toward_zero(R, name, x); }              \
    R name##_rte(T x) { return toward_zero(R, name, __ir_rint(x)); }   \
    R name##_rtp(T x) { return toward_zero(R, name, __ir_ceil(x)); }   \
    R name##_rtn(T x) { return toward_zero(R, name, __ir_floor(x)); }

#define BY_CAST(R, name, x) CONVERT(R, x)
#define BY_CALL(R, name, x) name(x)

// Half has too little range for the limits of most integers.
#define WORKING_half float
#define WORKING_float float
#define WORKING_double double

// The lowest integer is zero or a power of two, so every working type W holds it. The highest is one less than a
// power of two, and rounds up to it unless W is the wider type.
#define SATURATE_FLOAT(T, N, D, W)                                                        \
    D##N convert_##D##N##_sat(T source) {                                                 \
        PASTE(W, N) x = CONVERT(PASTE(W, N), source), low = LOWEST(D), high = HIGHEST(D); \
        if (LOWEST(D) < 0) x = x == x ? x : (PASTE(W, N))0;                               \
        x = x > low ? x : low;                                                            \
        if (sizeof(W) > sizeof(D)) return CONVERT(D##N, x < high ? x : high);             \
        D##N converted = CONVERT(D##N, x);                                                \
        return CONVERT(SIGNED(D, N), x < high) ? converted : (D##N)HIGHEST(D);            \
    }

#define FROM_FLOAT(T, S, N, D)                                   \
    D##N convert_##D##N(T x) { return CONVERT(D##N, x); }        \
    FROM_FLOAT_ROUNDED(D##N, convert_##D##N, T, BY_CAST)         \
    SATURATE_FLOAT(T, N, D, WORKING_##S)                         \
    FROM_FLOAT_ROUNDED(D##N, convert_##D##N##_sat, T, BY_CALL)

// Integers need no rounding, but take the suffixes.
#define FROM_INTEGER_ROUNDED(R, name, T, convert)           \
    R name##_rtz(T x) { return convert(R, name, x); }       \
    R name##_rte(T x) { return convert(R, name, x); }       \
    R name##_rtp(T x) { return convert(R, name, x); }       \
    R name##_rtn(T x) { return convert(R, name, x); }

#define FROM_INTEGER(T, S, N, D)                                                    \
    D##N convert_##D##N(T x) { return CONVERT(D##N, x); }                           \
    FROM_INTEGER_ROUNDED(D##N, convert_##D##N, T, BY_CAST)                          \
    D##N convert_##D##N##_sat(T x) {                                                \
        if ((long)LOWEST(D) > (long)LOWEST(S)) x = __ir_max(x, (T)LOWEST(D));       \
        if ((ulong)HIGHEST(D) < (ulong)HIGHEST(S)) x = __ir_min(x, (T)HIGHEST(D));  \
        return CONVERT(D##N, x);                                                    \
    }                                                                               \
    FROM_INTEGER_ROUNDED(D##N, convert_##D##N##_sat, T, BY_CALL)

#define CONVERSIONS_TO(D) EACH_INTEGER(EACH_WIDTH, FROM_INTEGER, D) EACH_FLOAT(EACH_WIDTH, FROM_FLOAT, D)

CONVERSIONS_TO(char)
CONVERSIONS_TO(uchar)
CONVERSIONS_TO(short)
CONVERSIONS_TO(ushort)
CONVERSIONS_TO(int)
CONVERSIONS_TO(uint)
CONVERSIONS_TO(long)
CONVERSIONS_TO(ulong)
