// `shuffle` and `shuffle2`. Each bit of a lane's index chooses a half: across work-items those selects cost less than a
// gather, and a constant mask folds them away.

#include "overloads.h"

#define CHOOSE_HALF(x, M) (index & M / 2 ? x.hi : x.lo)

#define LANE_AT(S, M, rest) \
    HELPER ALWAYS_INLINE S lane_at(S##M x, uint index) { return rest; }

#define LANES_AT(S)                                    \
    LANE_AT(S, 2, CHOOSE_HALF(x, 2))                   \
    LANE_AT(S, 4, lane_at(CHOOSE_HALF(x, 4), index))   \
    LANE_AT(S, 8, lane_at(CHOOSE_HALF(x, 8), index))   \
    LANE_AT(S, 16, lane_at(CHOOSE_HALF(x, 16), index))

EACH_ELEMENT(LANES_AT)

#define FROM_ONE(digit, M) lane_at(x, mask.s##digit)
#define FROM_TWO(digit, M) lane_at(mask.s##digit & M ? y : x, mask.s##digit)

// From M lanes to N.
#define SHUFFLES(S, M, N)                                                                            \
    ALWAYS_INLINE S##N shuffle(S##M x, UNSIGNED(S, N) mask) { return (S##N)(LANES_##N(FROM_ONE, M)); } \
    ALWAYS_INLINE S##N shuffle2(S##M x, S##M y, UNSIGNED(S, N) mask) { return (S##N)(LANES_##N(FROM_TWO, M)); }

#define SHUFFLES_FROM(S, M) SHUFFLES(S, M, 2) SHUFFLES(S, M, 4) SHUFFLES(S, M, 8) SHUFFLES(S, M, 16)

EACH_ELEMENT(SHUFFLES_FROM, 2)
EACH_ELEMENT(SHUFFLES_FROM, 4)
EACH_ELEMENT(SHUFFLES_FROM, 8)
EACH_ELEMENT(SHUFFLES_FROM, 16)
