// Common functions.

#include "overloads.h"

// Each takes its bounds, edges or weight as type B: T, or the element beside a vector.
#define WITH_BOUNDS(T, S, B)                                                            \
    T min(T x, B y) { return (T)y < x ? (T)y : x; }                                     \
    T max(T x, B y) { return x < (T)y ? (T)y : x; }                                     \
    T clamp(T x, B low, B high) { return __ir_min(__ir_max(x, (T)low), (T)high); }      \
    T mix(T x, T y, B weight) { return __ir_mul_add(y - x, (T)weight, x); }             \
    T step(B edge, T x) { return x < (T)edge ? (T)0 : (T)1; }                           \
    T smoothstep(B low, B high, T x) {                                                  \
        T along = __ir_min(__ir_max((x - low) / (high - low), (T)0), (T)1);             \
        return along * along * __ir_mul_add(along, (T)-2, (T)3);                        \
    }

#define COMMON(T, S, N)                                        \
    WITH_BOUNDS(T, S, T)                                       \
    T degrees(T angle) { return angle * (S)(180 / M_PI); }     \
    T radians(T angle) { return angle * (S)(M_PI / 180); }     \
    T sign(T x) {                                              \
        T zero = x == x ? x : (T)0;                            \
        T unless_positive = x < (T)0 ? (T)-1 : zero;           \
        return x > (T)0 ? (T)1 : unless_positive;              \
    }

#define SCALAR_BOUNDS(T, S, N) WITH_BOUNDS(T, S, S)

EACH_FLOAT(EACH_WIDTH, COMMON)
EACH_FLOAT(EACH_VECTOR_WIDTH, SCALAR_BOUNDS)
