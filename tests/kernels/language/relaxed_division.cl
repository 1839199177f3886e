//! options -cl-fast-relaxed-math
#include "check.h"

constant float QUOTIENT = 5.0f / 3;

TEST(division_by_constants) {
    CHECK(HIDE(5.0f) / 3 == 5.0f * (1.0f / 3) && all(HIDE((double2)(6, 9)) / 3 == (double2)(2, 3)));
    CHECK(QUOTIENT == 0x1.aaaaaap0f && 5.0f / 3 == QUOTIENT);
    // The reciprocals of these divisors are no normal floats.
    CHECK(HIDE(0x1p-130f) / 0x1p-140f == 1024 && HIDE(0x1.8p127f) / 0x1.8p127f == 1);
}
