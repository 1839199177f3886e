// Copies between global and local memory. Each work-item copies its share at once, and waiting is a barrier.

#include "overloads.h"
#include "work_item.h"

// The loop runs equally often for all work-items, and neighbours take neighbouring elements: that vectorises best.
#define SHARE_OUT(count, copy)                                       \
    for (size_t first = 0; first < count; first += GROUP_SIZE) {     \
        size_t at = first + LINEAR_ID;                               \
        if (at < count) copy;                                        \
    }

// Three lanes are copied as four.
#define PADDED_(S) S
#define PADDED_2(S) S##2
#define PADDED_3(S) S##4
#define PADDED_4(S) S##4
#define PADDED_8(S) S##8
#define PADDED_16(S) S##16

// Element `at` of the target is at `at * TARGET_STRIDE`, and likewise for the source.
#define COPIES(T, S, N, TARGET, SOURCE, TARGET_STRIDE, SOURCE_STRIDE)                                              \
    event_t async_work_group_copy(TARGET T *target, const SOURCE T *source, size_t count, event_t event) {         \
        size_t lanes = count * vec_step(T);                                                                        \
        SHARE_OUT(lanes, ((TARGET S *)target)[at] = ((const SOURCE S *)source)[at])                                \
        return event;                                                                                              \
    }                                                                                                              \
    event_t async_work_group_strided_copy(TARGET T *target, const SOURCE T *source, size_t count, size_t stride,   \
                                          event_t event) {                                                         \
        TARGET PADDED_##N(S) *to = (TARGET PADDED_##N(S) *)target;                                                 \
        const SOURCE PADDED_##N(S) *from = (const SOURCE PADDED_##N(S) *)source;                                   \
        SHARE_OUT(count, to[at * TARGET_STRIDE] = from[at * SOURCE_STRIDE])                                        \
        return event;                                                                                              \
    }

EACH_ELEMENT(EACH_WIDTH, COPIES, local, global, 1, stride)
EACH_ELEMENT(EACH_WIDTH, COPIES, global, local, stride, 1)

void wait_group_events(int count, event_t *events) { __ir_barrier(); }

// The processor prefetches by itself.
#define PREFETCH(T, S, N) \
    void prefetch(const global T *data, size_t count) {}

EACH_ELEMENT(EACH_WIDTH, PREFETCH)
