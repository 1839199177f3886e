#include "check.h"

typedef struct { char tag; float4 position; short count; } Particle;
struct __attribute__((packed)) Packed { char tag; int value; long wide __attribute__((aligned(2))); };
typedef int Spaced __attribute__((aligned(32)));
struct Aligned { char tag; Spaced value; } __attribute__((aligned(64)));
#pragma pack(push, 2)
struct Pragma { char tag; double value; };
#pragma pack(pop)
struct Nested { int first; union { struct { short low, high; }; uint both; }; int rest[]; };

TEST(layout) {
    CHECK(sizeof(Particle) == 48 && __builtin_offsetof(Particle, count) == 32 && _Alignof(Particle) == 16);
    CHECK(sizeof(struct Packed) == 14 && __builtin_offsetof(struct Packed, wide) == 6);
    CHECK(sizeof(struct Aligned) == 64 && __builtin_offsetof(struct Aligned, value) == 32 && sizeof(Spaced) == 4);
    CHECK(sizeof(struct Pragma) == 10 && sizeof(struct Nested) == 8 && __builtin_offsetof(struct Nested, rest[2]) == 16);
    char array[(size_t)&((Particle *)0)->position];
    CHECK(sizeof array == 16);
}

TEST(members) {
    struct Packed packed = {1, HIDE(-2), 3};
    packed.value *= 4;
    CHECK(packed.tag == 1 && packed.value == -8 && (&packed)->wide == 3);
    struct Nested nested = {.high = HIDE(2), .low = 1};
    CHECK(nested.both == 0x20001 && nested.first == 0);
    union { float real; uint bits; uchar bytes[4]; } pun = {HIDE(1.0f)};
    CHECK(pun.bits == 0x3f800000 && pun.bytes[3] == 0x3f);
}

typedef struct { int values[3]; } Triple;

static Triple reversed(Triple triple) {
    Triple result = {{triple.values[2], triple.values[1], triple.values[0]}};
    triple.values[0] = -1;
    return result;
}

TEST(copies) {
    Triple first = {{HIDE(1), 2, 3}}, second = reversed(first), third;
    CHECK(first.values[0] == 1 && second.values[0] == 3 && reversed(reversed(first)).values[2] == 3);
    first = reversed(first);
    third = second = (Triple){{first.values[1], second.values[0]}};
    CHECK(first.values[2] == 1 && third.values[0] == 2 && third.values[1] == 3 && third.values[2] == 0);
    int is_odd = get_global_id(0) % 2;
    CHECK((is_odd ? first : third).values[0] == 2 + is_odd);
}

struct Link;
struct Link { struct Link *next; int value; };

TEST(tags) {
    struct Link last = {0, HIDE(2)}, first = {&last, 1};
    CHECK(first.next->value == 2 && !first.next->next);
    {
        struct Link { char only; };
        CHECK(sizeof(struct Link) == 1);
    }
    CHECK(sizeof(struct Link) == 16);
}

// Each work-item changes its own copy of the argument.
//! launch by_value global=4
//! value int 10 20 30
//! buffer int -> 60 61 62 63
kernel void by_value(Triple triple, global int *sums) {
    triple.values[get_global_id(0) % 3] += get_global_id(0);
    sums[get_global_id(0)] = triple.values[0] + triple.values[1] + triple.values[2];
}
