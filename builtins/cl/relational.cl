// Relational functions. The operators already give 1 for a true scalar and -1 for a true lane.

#include "overloads.h"

#define LEAST_NORMAL_half 0x1p-14f
#define LEAST_NORMAL_float FLT_MIN
#define LEAST_NORMAL_double DBL_MIN

#define TESTS(T, S, N, R)                                                    \
    R isequal(T x, T y) { return x == y; }                                   \
    R isnotequal(T x, T y) { return x != y; }                                \
    R isgreater(T x, T y) { return x > y; }                                  \
    R isgreaterequal(T x, T y) { return x >= y; }                            \
    R isless(T x, T y) { return x < y; }                                     \
    R islessequal(T x, T y) { return x <= y; }                               \
    R islessgreater(T x, T y) { return (x < y) | (x > y); }                  \
    R isordered(T x, T y) { return (x == x) & (y == y); }                    \
    R isunordered(T x, T y) { return (x != x) | (y != y); }                  \
    R isfinite(T x) { return __ir_fabs(x) < (S)INFINITY; }                   \
    R isinf(T x) { return __ir_fabs(x) == (S)INFINITY; }                     \
    R isnan(T x) { return x != x; }                                          \
    R signbit(T x) { return AS(SIGNED(S, N), x) < (SIGNED(S, ))0; }          \
    R isnormal(T x) {                                                        \
        T magnitude = __ir_fabs(x);                                          \
        return (magnitude >= (S)LEAST_NORMAL_##S) & (magnitude < (S)INFINITY); \
    }

#define VECTOR_TESTS(T, S, N) TESTS(T, S, N, SIGNED(S, N))

EACH_FLOAT(SCALAR_WIDTH, TESTS, int)
EACH_FLOAT(EACH_VECTOR_WIDTH, VECTOR_TESTS)

// The lanes of x joined by an operator.
#define FOLD(x, op) x
#define FOLD2(x, op) x.s0 op x.s1
#define FOLD3(x, op) FOLD2(x, op) op x.s2
#define FOLD4(x, op) FOLD3(x, op) op x.s3
#define FOLD8(x, op) FOLD4(x.lo, op) op FOLD4(x.hi, op)
#define FOLD16(x, op) FOLD8(x.lo, op) op FOLD8(x.hi, op)

#define ANY_AND_ALL(T, S, N)                         \
    int any(T x) { return (FOLD##N(x, |)) < 0; }     \
    int all(T x) { return (FOLD##N(x, &)) < 0; }

EACH_SIGNED(EACH_WIDTH, ANY_AND_ALL)

// `?:` tests a scalar against zero and a lane by its top bit, as `select` does.
#define SELECTIONS(T, S, N)                                                             \
    T select(T x, T y, SIGNED(S, N) takes_y) { return takes_y ? y : x; }                \
    T select(T x, T y, UNSIGNED(S, N) takes_y) { return AS(SIGNED(S, N), takes_y) ? y : x; } \
    T bitselect(T x, T y, T takes_y) {                                                  \
        SIGNED(S, N) bits = AS(SIGNED(S, N), x);                                        \
        bits ^= (bits ^ AS(SIGNED(S, N), y)) & AS(SIGNED(S, N), takes_y);               \
        return AS(T, bits);                                                             \
    }

EACH_ELEMENT(EACH_WIDTH, SELECTIONS)
