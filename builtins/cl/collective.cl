// Work-group collectives.
//
// Barriers cost far more than arithmetic here, so each function has two, whatever the group's size. The order of
// operations depends on that size alone, which gives floats the same result on every launch. A function's last step
// reads nothing that another work-item writes in the first step of the next, so calls need no barrier between them.

#include "overloads.h"
#include "ranges.h"
#include "work_item.h"

// A reduction first combines the values in this many columns, one vector of work-items at a time.
#define COLUMNS 16

// A value for each work-item. Each size has its own, so that an entry belongs to one work-item in every call.
local uint __collective_values_int[MAX_GROUP_SIZE];
local ulong __collective_values_long[MAX_GROUP_SIZE];
local ulong __collective_columns[COLUMNS];
local ulong __collective_broadcast;

#define VALUES(T) ((local T *)PASTE(__collective_values_, SIGNED(T, )))

#define ADD(x, y) (x + y)

#define COLLECTIVES(T, operation, COMBINE, identity)                                        \
    T work_group_reduce_##operation(T x) {                                                  \
        size_t id = LINEAR_ID, count = GROUP_SIZE;                                          \
        local T *columns = (local T *)__collective_columns;                                 \
        VALUES(T)[id] = x;                                                                  \
        __ir_barrier();                                                                     \
        if (id < COLUMNS) {                                                                 \
            T column = x;                                                                   \
            for (size_t row = COLUMNS; row < count; row += COLUMNS)                         \
                if (row + id < count) column = COMBINE(column, VALUES(T)[row + id]);        \
            columns[id] = column;                                                           \
        }                                                                                   \
        __ir_barrier();                                                                     \
        T total = columns[0];                                                               \
        for (size_t at = 1; at < __ir_min(count, (size_t)COLUMNS); at++)                    \
            total = COMBINE(total, columns[at]);                                            \
        return total;                                                                       \
    }                                                                                       \
    T work_group_scan_exclusive_##operation(T x) {                                          \
        size_t id = LINEAR_ID, count = GROUP_SIZE;                                          \
        VALUES(T)[id] = x;                                                                  \
        __ir_barrier();                                                                     \
        if (id == 0) {                                                                      \
            T before = identity;                                                            \
            for (size_t at = 0; at < count; at++) {                                         \
                T value = VALUES(T)[at];                                                    \
                VALUES(T)[at] = before;                                                     \
                before = COMBINE(before, value);                                            \
            }                                                                               \
        }                                                                                   \
        __ir_barrier();                                                                     \
        return VALUES(T)[id];                                                               \
    }                                                                                       \
    T work_group_scan_inclusive_##operation(T x) { return COMBINE(work_group_scan_exclusive_##operation(x), x); }

#define ARITHMETIC(T)                              \
    COLLECTIVES(T, add, ADD, 0)                    \
    COLLECTIVES(T, min, __ir_min, HIGHEST(T))      \
    COLLECTIVES(T, max, __ir_max, LOWEST(T))

#define BROADCASTS(T)                                                                      \
    HELPER T broadcast_from(bool is_source, T value) {                                     \
        if (is_source) *(local T *)&__collective_broadcast = value;                        \
        __ir_barrier();                                                                    \
        value = *(local T *)&__collective_broadcast;                                       \
        __ir_barrier();                                                                    \
        return value;                                                                      \
    }                                                                                      \
    T work_group_broadcast(T value, size_t x) { return broadcast_from(LINEAR_ID == x, value); } \
    T work_group_broadcast(T value, size_t x, size_t y) {                                  \
        return broadcast_from(LINEAR_ID == y * __ir_local_size(0) + x, value);             \
    }                                                                                      \
    T work_group_broadcast(T value, size_t x, size_t y, size_t z) {                        \
        size_t row = z * __ir_local_size(1) + y;                                           \
        return broadcast_from(LINEAR_ID == row * __ir_local_size(0) + x, value);           \
    }

#define ALL_COLLECTIVES(T) ARITHMETIC(T) BROADCASTS(T)

ALL_COLLECTIVES(int)
ALL_COLLECTIVES(uint)
ALL_COLLECTIVES(long)
ALL_COLLECTIVES(ulong)
ALL_COLLECTIVES(float)
ALL_COLLECTIVES(double)
BROADCASTS(half)

#define THROUGH_FLOAT(name)                                           \
    half name##_add(half x) { return name##_add((float)x); }          \
    half name##_min(half x) { return name##_min((float)x); }          \
    half name##_max(half x) { return name##_max((float)x); }

THROUGH_FLOAT(work_group_reduce)
THROUGH_FLOAT(work_group_scan_exclusive)
THROUGH_FLOAT(work_group_scan_inclusive)

int work_group_any(int predicate) { return work_group_reduce_max(predicate != 0); }

int work_group_all(int predicate) { return work_group_reduce_min(predicate != 0); }
