#include "check.h"

TEST(types) {
    __auto_type doubled = HIDE((short)2) * 2L;
    typeof(zeros[0]) copy = zeros[0];
    typeof(zeros[0]) *same = zeros;
    CHECK(HAS_TYPE(long, doubled) && doubled == 4 && copy == *same);
    CHECK(_Generic(doubled, int: 1, long: 2, default: 3) == 2 && _Generic(1.0f, int: 1, default: 3) == 3);
    CHECK(__builtin_choose_expr(sizeof(int) == 4, 1.5f, 2) == 1.5f && __builtin_constant_p(2 * 3));
    typedef void Unused(int);
    CHECK(((union { uint bits; float real; })HIDE(1.0f)).bits == 0x3f800000);
    _Static_assert(__has_builtin(__builtin_clzll) && !__has_builtin(__builtin_nonsense), "");
}

TEST(bits) {
    CHECK(__builtin_clz(HIDE(1)) == 31 && __builtin_clzll(HIDE(1)) == 63 && __builtin_ctzl(HIDE(8)) == 3);
    CHECK(__builtin_popcount(HIDE(-1)) == 32 && __builtin_parity(HIDE(7)) == 1 && __builtin_abs(HIDE(-3)) == 3);
    CHECK(__builtin_ffs(HIDE(8)) == 4 && __builtin_ffs(HIDE(0)) == 0 && __builtin_bitreverse8(HIDE(3)) == 0xc0);
    CHECK(__builtin_bswap32(HIDE(0x01020304)) == 0x04030201 && __builtin_bswap64(0x0102) == 0x0201000000000000);
    CHECK(__builtin_rotateleft32(HIDE(0x80000001), 1) == 3 && __builtin_rotateright16(HIDE(1), 1) == 0x8000);
}

TEST(overflow) {
    int narrow;
    ulong wide;
    long negative;
    CHECK(__builtin_add_overflow(HIDE(INT_MAX), 1, &narrow) && narrow == INT_MIN);
    CHECK(!__builtin_sub_overflow(HIDE(1u), 2u, &narrow) && narrow == -1 && __builtin_sub_overflow(HIDE(1), 2, &wide));
    CHECK(__builtin_mul_overflow(HIDE(ULONG_MAX), ULONG_MAX, &wide) && wide == 1);
    CHECK(!__builtin_mul_overflow(HIDE(-1L), 1UL << 63, &negative) && negative == LONG_MIN);
    CHECK(!__builtin_add_overflow(HIDE(ULONG_MAX), -1, &wide) && __builtin_add_overflow(HIDE(ULONG_MAX), 1, &wide));
}

TEST(memory_and_vectors) {
    int source[2] = {HIDE(1), 2}, target[2];
    __builtin_memcpy(target, source, sizeof source);
    __builtin_memset(source, 1, HIDE(5));
    CHECK(target[0] == 1 && target[1] == 2 && source[0] == 0x01010101 && source[1] == 1);
    int2 pair = HIDE((int2)(1, 2));
    CHECK(all(__builtin_shufflevector(pair, pair * 10, 3, 0, 2) == (int3)(20, 1, 10)));
    CHECK(all(__builtin_convertvector(pair, float2) == (float2)(1, 2)) && __builtin_fabsf(HIDE(-2)) == 2);
}

TEST(expectations) {
    int is_odd = get_global_id(0) % 2, result = 0;
    if (__builtin_expect(is_odd, 0))
        result = 1;
    if (!__builtin_expect(is_odd < 2, 1))
        __builtin_unreachable();
    CHECK(result == is_odd && __builtin_expect(HIDE(5), 0) == 5);
}

//! launch print
//! prints -3 200 1.50 text 1,2,3 0.5,2
kernel void print(void) {
    printf("%d %u %.2f %s %v3hhd %v2hlg\n", (char)-3, (uchar)200, 1.5f, "text", (char3)(1, 2, 3), (float2)(0.5f, 2));
}
