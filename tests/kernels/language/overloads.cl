#include "check.h"

#define OVERLOAD __attribute__((overloadable))

OVERLOAD int which(int value) { return 1; }
OVERLOAD int which(double value) { return 2; }
OVERLOAD int which(float4 value) { return 3; }
OVERLOAD int which(global const int *pointer) { return 4; }
OVERLOAD int which(int *pointer) { return 5; }
OVERLOAD int which(const int *pointer) { return 6; }

TEST(ranks) {
    int variable = 0;
    const int fixed = 0;
    CHECK(which((char)1) == 1 && which(true) == 1 && which(1.0f) == 2 && which((float4)1) == 3);
    CHECK(which(zeros) == 4 && which(&variable) == 5 && which(&fixed) == 6);
}

typedef struct { int value; } Boxed;
OVERLOAD int min(Boxed first, Boxed second) { return min(first.value, second.value); }
OVERLOAD float sqrt(float value);
int step(int value) { return value + 1; }
inline int twice(int value) { return 2 * value; }

constant float CONSTANTS[2] = {1, 2};

TEST(beside_the_library) {
    int length = 3;
    CHECK(min((Boxed){2}, (Boxed){1}) == 1 && step(length) == 4 && step(1.0f, 2.0f) == 1 && twice(4) == 8 && sqrt(HIDE(4.0f)) == 2);
    CHECK(HAS_TYPE(int, max(true, 2)) && HAS_TYPE(float4, clamp((float4)1, 0, 1)) && HAS_TYPE(float, pow(2.0f, 2)));
    CHECK(vload2(0, CONSTANTS).y == 2 && vload2(0, zeros).y == 0);
}

// What is never called need not be defined.
int missing(void);
static int unused(void) { return missing(); }

TEST(unevaluated_calls) { CHECK(sizeof missing() == 4 && (1 || missing())); }
