#include "check.h"

typedef struct { int x, y; } Point;
typedef struct { char name[4]; Point corners[2]; float2 scale; } Shape;

// Each case is tried as a private variable and as a constant one.
#define BOTH(declaration, condition, ...)              \
    {                                                  \
        declaration = __VA_ARGS__;                     \
        CHECK(condition);                              \
    }                                                  \
    {                                                  \
        static constant declaration = __VA_ARGS__;     \
        CHECK(condition);                              \
    }

TEST(arrays) {
    BOTH(int a[], sizeof a == 12 && a[HIDE(2)] == 3, {1, 2, 3})
    BOTH(int a[4], a[HIDE(0)] == 1 && a[HIDE(3)] == 0, {1})
    BOTH(int a[2], a[HIDE(1)] == 0, {})
    BOTH(int a[], sizeof a == 28 && a[HIDE(6)] == 2 && a[HIDE(1)] == 3 && !a[HIDE(2)], {[5] = 1, 2, [1] = 3})
    BOTH(int a[][2], sizeof a == 24 && a[1][HIDE(0)] == 3 && a[2][HIDE(0)] == 5 && !a[2][1], {1, 2, {3}, 5})
    BOTH(int a[6], a[HIDE(1)] == 7 && a[HIDE(2)] == 8 && a[HIDE(3)] == 7 && a[4] == 9, {[1 ... 3] = 7, 9, [2] = 8})
    BOTH(short a[40], a[HIDE(19)] == 19 && !a[HIDE(39)], {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19})
    BOTH(int3 a[2], a[HIDE(1)].z == 6 && a[HIDE(0)].y == 2, {{1, 2, 3}, (int3)(4, 5, 6)})
}

TEST(strings) {
    BOTH(char a[], sizeof a == 3 && a[HIDE(1)] == 'b' && !a[HIDE(2)], "ab")
    BOTH(uchar a[2], a[HIDE(1)] == 255, {"a\xff"})
    BOTH(char a[][4], sizeof a == 8 && a[HIDE(1)][0] == 'c' && !a[HIDE(0)][3], {"ab", "c"})
    CHECK("xyz"[HIDE(1)] == 'y' && sizeof "xyz" == 4 && __func__[HIDE(6)] == 's');
}

TEST(structs) {
    BOTH(Shape a, a.name[1] == 'b' && a.corners[HIDE(1)].x == 3 && a.scale.y == 5, {"ab", 1, 2, 3, 4, {5, 5}})
    BOTH(Shape a, a.corners[HIDE(0)].y == 1 && a.corners[HIDE(1)].x == 2, {.corners[0].y = 1, 2})
    BOTH(Point a[1], a[HIDE(0)].x == 3 && a[HIDE(0)].y == 0, {{1, 2}, [0] = {3}})
    BOTH(Point a[2], a[HIDE(0)].y == 2 && a[HIDE(1)].x == 3, {(Point){1, 2}, 3})
    BOTH(union { char small; int large; } a, a.large == 256, {.large = 256})
    BOTH(int a, a == 4, {4})
}

TEST(order) {
    int count = HIDE(0);
    int chain[3] = {++count, chain[0] + 1, chain[1] * 2};
    Point point = {count++, 7}, points[2] = {point, count};
    CHECK(count == 2 && chain[2] == 4 && points[0].y == 7 && points[1].x == 2);
    for (int round = 0; round < 2; round++) {
        int fresh[3] = {round};
        CHECK(fresh[HIDE(2)]++ == 0);
    }
}

constant int COUNT = 2 + 1;
constant float TABLE[COUNT] = {1.0f / 4, (int)2.9, COUNT > 2 ? -1 : 1 / 0};
constant float *constant LAST = &TABLE[COUNT] - 1;
constant char *constant WORDS[] = {"one", "two" + 1, 0};
constant float4 MIXED = (float4)((float2)(1, 2).yx, as_float(0x40400000), TABLE[0]) * 2;
constant long DISTANCE = &TABLE[2] - TABLE;

TEST(constants) {
    const int twice = 2 * COUNT;
    int sized[twice];
    CHECK(sizeof sized == 24 && TABLE[HIDE(1)] == 2 && *LAST == -1 && DISTANCE == 2);
    CHECK(WORDS[HIDE(1)][0] == 'w' && !WORDS[HIDE(2)] && all(MIXED == (float4)(4, 2, 6, 0.5f)));
}
