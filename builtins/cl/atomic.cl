// Atomics in the `atomic_`, `atom_` and C11 spellings, and those of cl_ext_float_atomics.
//
// The IR's atomics are sequentially consistent across the whole machine, which satisfies every order and scope. Only
// relaxed loads and stores take a cheaper way.

#include "overloads.h"

#define EACH_ATOMIC_INTEGER(MACRO, ...) \
    MACRO(int, ##__VA_ARGS__) MACRO(uint, ##__VA_ARGS__) MACRO(long, ##__VA_ARGS__) MACRO(ulong, ##__VA_ARGS__)

#define ATOMIC_SUB(object, operand) __ir_atomic_add(object, -operand)

#define LEGACY(T, prefix)                                                                                 \
    T prefix##_add(volatile T *object, T operand) { return __ir_atomic_add(object, operand); }            \
    T prefix##_sub(volatile T *object, T operand) { return ATOMIC_SUB(object, operand); }                 \
    T prefix##_and(volatile T *object, T operand) { return __ir_atomic_and(object, operand); }            \
    T prefix##_or(volatile T *object, T operand) { return __ir_atomic_or(object, operand); }              \
    T prefix##_xor(volatile T *object, T operand) { return __ir_atomic_xor(object, operand); }            \
    T prefix##_min(volatile T *object, T operand) { return __ir_atomic_min(object, operand); }            \
    T prefix##_max(volatile T *object, T operand) { return __ir_atomic_max(object, operand); }            \
    T prefix##_xchg(volatile T *object, T operand) { return __ir_atomic_exchange(object, operand); }      \
    T prefix##_inc(volatile T *object) { return __ir_atomic_add(object, (T)1); }                          \
    T prefix##_dec(volatile T *object) { return __ir_atomic_add(object, (T)-1); }                         \
    T prefix##_cmpxchg(volatile T *object, T expected, T desired) {                                       \
        return __ir_compare_swap(object, expected, desired);                                              \
    }

EACH_ATOMIC_INTEGER(LEGACY, atomic)
EACH_ATOMIC_INTEGER(LEGACY, atom)

// The object as the integer that the IR's atomics work on.
#define WORD(T) SIGNED(T, )
#define WORD_AT(T, object) ((volatile WORD(T) *)object)
#define EXCHANGE(T, object, value) AS(T, __ir_atomic_exchange(WORD_AT(T, object), AS(WORD(T), value)))

float atomic_xchg(volatile float *object, float value) { return EXCHANGE(float, object, value); }

// A C11 function without an order, with one, and with a scope too. The parameters are in parentheses.
#define UNWRAP(...) __VA_ARGS__
#define C11_FORMS(R, name, parameters, ...)                                                                \
    ALWAYS_INLINE R name parameters {                                                                      \
        const memory_order order = memory_order_seq_cst;                                                   \
        __VA_ARGS__                                                                                        \
    }                                                                                                      \
    ALWAYS_INLINE R name##_explicit(UNWRAP parameters, memory_order order) { __VA_ARGS__ }                 \
    ALWAYS_INLINE R name##_explicit(UNWRAP parameters, memory_order order, memory_scope scope) { __VA_ARGS__ }

#define STORE(T, object, value)                                       \
    if (order == memory_order_relaxed) *(volatile T *)object = value; \
    else EXCHANGE(T, object, value);

#define COMPARE_EXCHANGE_BODY(T)                                                            \
    WORD(T) wanted = AS(WORD(T), *expected);                                                \
    WORD(T) seen = __ir_compare_swap(WORD_AT(T, object), wanted, AS(WORD(T), desired));     \
    if (seen != wanted) *expected = AS(T, seen);                                            \
    return seen == wanted;

#define COMPARE_EXCHANGE(T, name)                                                                                  \
    bool name(volatile atomic_##T *object, T *expected, T desired) { COMPARE_EXCHANGE_BODY(T) }                    \
    bool name##_explicit(volatile atomic_##T *object, T *expected, T desired, memory_order success,                \
                         memory_order failure) { COMPARE_EXCHANGE_BODY(T) }                                        \
    bool name##_explicit(volatile atomic_##T *object, T *expected, T desired, memory_order success,                \
                         memory_order failure, memory_scope scope) { COMPARE_EXCHANGE_BODY(T) }

// A volatile load keeps no order with plain accesses, so an ordered one adds zero instead.
#define ANY_ATOMIC(T)                                                                                              \
    void atomic_init(volatile atomic_##T *object, T value) { *(T *)object = value; }                               \
    C11_FORMS(void, atomic_store, (volatile atomic_##T *object, T value), STORE(T, object, value))                 \
    C11_FORMS(T, atomic_load, (volatile atomic_##T *object),                                                       \
              if (order == memory_order_relaxed) return *(volatile T *)object;                                     \
              return AS(T, __ir_atomic_add(WORD_AT(T, object), (WORD(T))0));)                                      \
    C11_FORMS(T, atomic_exchange, (volatile atomic_##T *object, T value), return EXCHANGE(T, object, value);)      \
    COMPARE_EXCHANGE(T, atomic_compare_exchange_strong)                                                            \
    COMPARE_EXCHANGE(T, atomic_compare_exchange_weak)

EACH_ATOMIC_INTEGER(ANY_ATOMIC)
ANY_ATOMIC(float)
ANY_ATOMIC(double)

#define INTEGER_FETCH(T, name, operation) \
    C11_FORMS(T, name, (volatile atomic_##T *object, T operand), return operation((volatile T *)object, operand);)

#define INTEGER_FETCHES(T)                                     \
    INTEGER_FETCH(T, atomic_fetch_add, __ir_atomic_add)     \
    INTEGER_FETCH(T, atomic_fetch_sub, ATOMIC_SUB)          \
    INTEGER_FETCH(T, atomic_fetch_and, __ir_atomic_and)     \
    INTEGER_FETCH(T, atomic_fetch_or, __ir_atomic_or)       \
    INTEGER_FETCH(T, atomic_fetch_xor, __ir_atomic_xor)     \
    INTEGER_FETCH(T, atomic_fetch_min, __ir_atomic_min)     \
    INTEGER_FETCH(T, atomic_fetch_max, __ir_atomic_max)

EACH_ATOMIC_INTEGER(INTEGER_FETCHES)

#define FLOAT_FETCH(T, name, result)                                                                \
    C11_FORMS(T, name, (volatile atomic_##T *object, T operand),                                    \
              WORD(T) seen = *WORD_AT(T, object), expected;                                         \
              do {                                                                                  \
                  expected = seen;                                                                  \
                  T old = AS(T, expected);                                                          \
                  seen = __ir_compare_swap(WORD_AT(T, object), expected, AS(WORD(T), result));      \
              } while (seen != expected);                                                           \
              return AS(T, seen);)

#define FLOAT_FETCHES(T)                                        \
    FLOAT_FETCH(T, atomic_fetch_add, old + operand)             \
    FLOAT_FETCH(T, atomic_fetch_sub, old - operand)             \
    FLOAT_FETCH(T, atomic_fetch_min, __ir_min(old, operand))    \
    FLOAT_FETCH(T, atomic_fetch_max, __ir_max(old, operand))

FLOAT_FETCHES(float)
FLOAT_FETCHES(double)

C11_FORMS(bool, atomic_flag_test_and_set, (volatile atomic_flag *flag), return EXCHANGE(int, flag, 1) != 0;)
C11_FORMS(void, atomic_flag_clear, (volatile atomic_flag *flag), STORE(int, flag, 0))
