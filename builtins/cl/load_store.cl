// Vector loads and stores, with the forms that keep floats in memory as halves.

#include "overloads.h"

#define VECTOR_ACCESS(T, S, N)                                                                  \
    T vload##N(size_t offset, const S *data) { return __ir_load(data + offset * N, T); }        \
    void vstore##N(T value, size_t offset, S *data) { __ir_store(data + offset * N, value); }

EACH_ELEMENT(EACH_VECTOR_WIDTH, VECTOR_ACCESS)

// How many halves lie between one offset and the next. The aligned forms give three lanes the room of four.
#define PACKED(N) (N + 0 == 0 ? 1 : N + 0)
#define ALIGNED(N) vec_step(half##N)

#define HALF_LOAD(T, S, N, name, STRIDE) \
    T name##N(size_t offset, const half *data) { return CONVERT(T, __ir_load(data + offset * STRIDE(N), half##N)); }

EACH_WIDTH(float, HALF_LOAD, vload_half, PACKED)
EACH_WIDTH(float, HALF_LOAD, vloada_half, ALIGNED)

#define HALF_STORE(T, N, name, STRIDE, mode)                              \
    half##N convert_half##N##mode(T value);                               \
    void name##N##mode(T value, size_t offset, half *data) {              \
        __ir_store(data + offset * STRIDE(N), convert_half##N##mode(value)); \
    }

#define HALF_STORES(T, S, N, name, STRIDE)  \
    HALF_STORE(T, N, name, STRIDE, )        \
    HALF_STORE(T, N, name, STRIDE, _rte)    \
    HALF_STORE(T, N, name, STRIDE, _rtz)    \
    HALF_STORE(T, N, name, STRIDE, _rtp)    \
    HALF_STORE(T, N, name, STRIDE, _rtn)

EACH_WIDTH(float, HALF_STORES, vstore_half, PACKED)
EACH_WIDTH(float, HALF_STORES, vstorea_half, ALIGNED)
EACH_WIDTH(double, HALF_STORES, vstore_half, PACKED)
EACH_WIDTH(double, HALF_STORES, vstorea_half, ALIGNED)
