// Geometric functions.
//
// Lengths come from the plain sum of squares. Only when that overflows or nears the subnormals is the vector scaled
// by a power of two and summed again.

#include "overloads.h"

// Fusing one of the two products would keep `cross(p, p)` from being zero.
#pragma OPENCL FP_CONTRACT OFF

#define GEOMETRIC_VECTORS(S, BODY) BODY(S##2, S, 2) BODY(S##3, S, 3) BODY(S##4, S, 4)
#define GEOMETRIC_WIDTHS(S, BODY) BODY(S, S, ) GEOMETRIC_VECTORS(S, BODY)

#define DOT(p, q) (p * q)
#define DOT2(p, q) __ir_mul_add(p.y, q.y, p.x * q.x)
#define DOT3(p, q) __ir_mul_add(p.z, q.z, DOT2(p, q))
#define DOT4(p, q) __ir_mul_add(p.w, q.w, DOT3(p, q))

#define DOT_PRODUCT(T, S, N) \
    S dot(T p, T q) { return DOT##N(p, q); }

GEOMETRIC_WIDTHS(float, DOT_PRODUCT)
GEOMETRIC_WIDTHS(double, DOT_PRODUCT)

#define CROSS_PRODUCT(S)                                                   \
    S##3 cross(S##3 p, S##3 q) { return p.yzx * q.zxy - p.zxy * q.yzx; }   \
    S##4 cross(S##4 p, S##4 q) { return (S##4)(cross(p.xyz, q.xyz), (S)0); }

CROSS_PRODUCT(float)
CROSS_PRODUCT(double)

// Below SMALL a sum has lost bits to subnormal squares. GROW and SHRINK bring any such vector, and any finite one
// whose sum overflows, to where neither happens.
#define SMALL_float 0x1p-120f
#define GROW_float 0x1p100f
#define SHRINK_float 0x1p-66f
#define SMALL_double 0x1p-1016
#define GROW_double 0x1p600
#define SHRINK_double 0x1p-514

#define NEEDS_SCALING(S, sum) RARELY((sum < SMALL_##S) | (sum == (S)INFINITY))
#define SCALE(S, sum) (sum < SMALL_##S ? GROW_##S : SHRINK_##S)

#define VECTOR_LENGTH(T, S, N)                                              \
    S length(T p) {                                                         \
        S sum = DOT##N(p, p);                                               \
        if (NEEDS_SCALING(S, sum)) {                                        \
            S scale = SCALE(S, sum);                                        \
            p *= scale;                                                     \
            return __ir_sqrt(DOT##N(p, p)) / scale;                         \
        }                                                                   \
        return __ir_sqrt(sum);                                              \
    }                                                                       \
    T normalize(T p) {                                                      \
        S sum = DOT##N(p, p);                                               \
        if (NEEDS_SCALING(S, sum)) {                                        \
            p *= SCALE(S, sum);                                             \
            if (DOT##N(p, p) == (S)INFINITY) {                              \
                T direction = p < (S)0 ? (T)-1 : (T)1;                      \
                p = __ir_fabs(p) == (S)INFINITY ? direction : p * (S)0;     \
            }                                                               \
            sum = DOT##N(p, p);                                             \
            sum = sum == 0 ? 1 : sum;                                       \
        }                                                                   \
        return p * (1 / __ir_sqrt(sum));                                    \
    }

#define DISTANCE(T, S, N) \
    S distance(T p, T q) { return length(p - q); }

#define LENGTHS(S)                                                \
    S length(S p) { return __ir_fabs(p); }                        \
    S normalize(S p) { return p > 0 ? 1 : p < 0 ? -1 : p; }       \
    GEOMETRIC_VECTORS(S, VECTOR_LENGTH)                           \
    GEOMETRIC_WIDTHS(S, DISTANCE)

LENGTHS(float)
LENGTHS(double)

#define FAST(T, S, N)                                           \
    S fast_length(T p) { return __ir_sqrt(DOT##N(p, p)); }      \
    S fast_distance(T p, T q) { return fast_length(p - q); }    \
    T fast_normalize(T p) {                                     \
        S sum = DOT##N(p, p), scale = __ir_rsqrt(sum);          \
        return p * (sum < FLT_MIN ? 1.0f : scale);              \
    }

GEOMETRIC_WIDTHS(float, FAST)

#define WIDE(N, p) CONVERT(float##N, p)

#define THROUGH_FLOAT(T, S, N)                                            \
    S dot(T p, T q) { return dot(WIDE(N, p), WIDE(N, q)); }               \
    S length(T p) { return length(WIDE(N, p)); }                          \
    S distance(T p, T q) { return length(WIDE(N, p) - WIDE(N, q)); }      \
    T normalize(T p) { return CONVERT(T, normalize(WIDE(N, p))); }

GEOMETRIC_WIDTHS(half, THROUGH_FLOAT)

half3 cross(half3 p, half3 q) { return CONVERT(half3, cross(WIDE(3, p), WIDE(3, q))); }

half4 cross(half4 p, half4 q) { return CONVERT(half4, cross(WIDE(4, p), WIDE(4, q))); }
