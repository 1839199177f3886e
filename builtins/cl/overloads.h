// Macros that spell one function for every type and width.
//
// A generic body is a macro `BODY(T, S, N, ...)`: T is the type (`float4`), S its element (`float`) and N its width
// (`4`, or nothing for a scalar). `EACH_WIDTH(float, BODY)` expands it six times; further arguments are passed on.
// A function written for scalars alone gets its vector forms from a `LIFT_` macro.
//
// Vectors are split into scalars before work-items are vectorised, so both ways give the same machine code. A
// generic body saves the inliner a call for each lane; lifting keeps a long body out of the library five times over.

#pragma once

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_fp64 : enable

// A function of this unit alone. Those that are not static are overloadable without saying so.
#define HELPER static __attribute__((overloadable))
#define ALWAYS_INLINE __attribute__((always_inline))
#define NEVER_INLINE __attribute__((noinline))
#define RARELY(condition) __builtin_expect(condition, 0)

#define PASTE(left, right) PASTE_EXPANDED(left, right)
#define PASTE_EXPANDED(left, right) left##right

// The same bits as another type, and C's conversion lane by lane.
#define AS(T, value) __builtin_astype(value, T)
#define CONVERT(T, value) __builtin_convertvector(value, T)

// The integer types as wide as element S, with width N.
#define SIGNED(S, N) PASTE(SIGNED_##S, N)
#define UNSIGNED(S, N) PASTE(u, SIGNED(S, N))
#define BITS(S) (8 * (int)sizeof(S))

#define SIGNED_char char
#define SIGNED_uchar char
#define SIGNED_short short
#define SIGNED_ushort short
#define SIGNED_half short
#define SIGNED_int int
#define SIGNED_uint int
#define SIGNED_float int
#define SIGNED_long long
#define SIGNED_ulong long
#define SIGNED_double long

// BODY(T, S, N, ...) for the widths of element S.
#define SCALAR_WIDTH(S, BODY, ...) BODY(S, S, , ##__VA_ARGS__)
#define EACH_VECTOR_WIDTH(...) VECTOR_WIDTHS_OF_EXPANDED(__VA_ARGS__)
#define VECTOR_WIDTHS_OF_EXPANDED(S, BODY, ...) \
    BODY(S##2, S, 2, ##__VA_ARGS__)     \
    BODY(S##3, S, 3, ##__VA_ARGS__)     \
    BODY(S##4, S, 4, ##__VA_ARGS__)     \
    BODY(S##8, S, 8, ##__VA_ARGS__)     \
    BODY(S##16, S, 16, ##__VA_ARGS__)
#define EACH_WIDTH(S, ...) SCALAR_WIDTH(S, __VA_ARGS__) EACH_VECTOR_WIDTH(S, __VA_ARGS__)

// MACRO(S, ...) for each element type of a kind. `EACH_FLOAT(EACH_WIDTH, BODY)` gives all eighteen float types.
#define EACH_SIGNED(MACRO, ...) \
    MACRO(char, ##__VA_ARGS__) MACRO(short, ##__VA_ARGS__) MACRO(int, ##__VA_ARGS__) MACRO(long, ##__VA_ARGS__)
#define EACH_UNSIGNED(MACRO, ...) \
    MACRO(uchar, ##__VA_ARGS__) MACRO(ushort, ##__VA_ARGS__) MACRO(uint, ##__VA_ARGS__) MACRO(ulong, ##__VA_ARGS__)
#define EACH_FLOAT(MACRO, ...) MACRO(half, ##__VA_ARGS__) MACRO(float, ##__VA_ARGS__) MACRO(double, ##__VA_ARGS__)
#define EACH_INTEGER(...) EACH_SIGNED(__VA_ARGS__) EACH_UNSIGNED(__VA_ARGS__)
#define EACH_ELEMENT(...) EACH_INTEGER(__VA_ARGS__) EACH_FLOAT(__VA_ARGS__)

// LANE(digit, ...) for each lane of a vector, separated by commas. `s##digit` is the lane and `0x##digit` its number.
#define LANES_2(LANE, ...) LANE(0, __VA_ARGS__), LANE(1, __VA_ARGS__)
#define LANES_3(LANE, ...) LANES_2(LANE, __VA_ARGS__), LANE(2, __VA_ARGS__)
#define LANES_4(LANE, ...) LANES_3(LANE, __VA_ARGS__), LANE(3, __VA_ARGS__)
#define LANES_8(LANE, ...) \
    LANES_4(LANE, __VA_ARGS__), LANE(4, __VA_ARGS__), LANE(5, __VA_ARGS__), LANE(6, __VA_ARGS__), LANE(7, __VA_ARGS__)
#define LANES_16(LANE, ...)                                                                             \
    LANES_8(LANE, __VA_ARGS__), LANE(8, __VA_ARGS__), LANE(9, __VA_ARGS__), LANE(a, __VA_ARGS__),       \
        LANE(b, __VA_ARGS__), LANE(c, __VA_ARGS__), LANE(d, __VA_ARGS__), LANE(e, __VA_ARGS__),         \
        LANE(f, __VA_ARGS__)

// LIFT_kinds(R, name, A, ...) defines the five vector forms of the scalar `R name(A, ...)`. There is a letter for
// each parameter: V becomes a vector, S stays a scalar, and P points to a second result of that element type.
#define LIFT_V(R, name, A) EACH_VECTOR_WIDTH(R, LIFTED_1, name, A)
#define LIFT_VV(R, name, A, B) EACH_VECTOR_WIDTH(R, LIFTED_2, name, V, A, V, B)
#define LIFT_VS(R, name, A, B) EACH_VECTOR_WIDTH(R, LIFTED_2, name, V, A, S, B)
#define LIFT_SV(R, name, A, B) EACH_VECTOR_WIDTH(R, LIFTED_2, name, S, A, V, B)
#define LIFT_VVV(R, name, A, B, C) EACH_VECTOR_WIDTH(R, LIFTED_3, name, A, B, C)
#define LIFT_VP(R, name, A, P) EACH_VECTOR_WIDTH(R, LIFTED_1_POINTER, name, A, P)
#define LIFT_VVP(R, name, A, B, P) EACH_VECTOR_WIDTH(R, LIFTED_2_POINTER, name, A, B, P)

#define PARAMETER_V(A, N) A##N
#define PARAMETER_S(A, N) A
#define ARGUMENT_V(value, digit) value.s##digit
#define ARGUMENT_S(value, digit) value
#define ELEMENT_AT(digit, array) array[0x##digit]

#define CALL_1(digit, name) name(x.s##digit)
#define LIFTED_1(T, R, N, name, A) \
    T name(A##N x) { return (T)(LANES_##N(CALL_1, name)); }

#define CALL_2(digit, name, X, Y) name(ARGUMENT_##X(x, digit), ARGUMENT_##Y(y, digit))
#define LIFTED_2(T, R, N, name, X, A, Y, B) \
    T name(PARAMETER_##X(A, N) x, PARAMETER_##Y(B, N) y) { return (T)(LANES_##N(CALL_2, name, X, Y)); }

#define CALL_3(digit, name) name(x.s##digit, y.s##digit, z.s##digit)
#define LIFTED_3(T, R, N, name, A, B, C) \
    T name(A##N x, B##N y, C##N z) { return (T)(LANES_##N(CALL_3, name)); }

#define CALL_1_POINTER(digit, name) name(x.s##digit, &seconds[0x##digit])
#define LIFTED_1_POINTER(T, R, N, name, A, P)           \
    T name(A##N x, P##N *second) {                      \
        P seconds[N];                                   \
        T first = (T)(LANES_##N(CALL_1_POINTER, name)); \
        *second = (P##N)(LANES_##N(ELEMENT_AT, seconds)); \
        return first;                                   \
    }

#define CALL_2_POINTER(digit, name) name(x.s##digit, y.s##digit, &seconds[0x##digit])
#define LIFTED_2_POINTER(T, R, N, name, A, B, P)        \
    T name(A##N x, B##N y, P##N *second) {              \
        P seconds[N];                                   \
        T first = (T)(LANES_##N(CALL_2_POINTER, name)); \
        *second = (P##N)(LANES_##N(ELEMENT_AT, seconds)); \
        return first;                                   \
    }
