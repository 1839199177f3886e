#include "check.h"

// Loops whose ends are a constant apart are unrolled, unless the far end may wrap.
TEST(constant_distance) {
    int x = get_global_id(0), sum = 0;
    for (int i = x - 1; i <= x + 1; i++)
        for (int j = 8 * x; j < 8 * (x + 1); j++)
            sum += i * j;
    CHECK(sum == 3 * x * (64 * x + 28));

    int trips = 0, high = INT_MAX - HIDE(x);
    for (int i = high; i < high + 3; i++)
        trips++;
    CHECK(trips == (x >= 3 ? 3 : 0));
    uint count = 0, below = x - 2;
    for (uint i = below; i < below + 4; i++)
        count++;
    CHECK(count == (x >= 2 ? 4 : 0));
}
