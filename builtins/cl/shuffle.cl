// `shuffle` and `shuffle2`. The lanes go through a private array, which a constant mask lets the optimiser remove.

#include "overloads.h"

#define PICK(digit, count) lanes[mask.s##digit & (count - 1)]

// From M lanes to N.
#define SHUFFLES(S, M, N)                                                  \
    ALWAYS_INLINE S##N shuffle(S##M x, UNSIGNED(S, N) mask) {              \
        S lanes[M];                                                        \
        __ir_store(&lanes[0], x);                                          \
        return (S##N)(LANES_##N(PICK, M));                                 \
    }                                                                      \
    ALWAYS_INLINE S##N shuffle2(S##M x, S##M y, UNSIGNED(S, N) mask) {     \
        S lanes[2 * M];                                                    \
        __ir_store(&lanes[0], x);                                          \
        __ir_store(&lanes[M], y);                                          \
        return (S##N)(LANES_##N(PICK, 2 * M));                             \
    }

#define SHUFFLES_FROM(S, M) SHUFFLES(S, M, 2) SHUFFLES(S, M, 4) SHUFFLES(S, M, 8) SHUFFLES(S, M, 16)

EACH_ELEMENT(SHUFFLES_FROM, 2)
EACH_ELEMENT(SHUFFLES_FROM, 4)
EACH_ELEMENT(SHUFFLES_FROM, 8)
EACH_ELEMENT(SHUFFLES_FROM, 16)
