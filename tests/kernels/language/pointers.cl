#include "check.h"

static int sum(const int values[3], int (*rows)[2]) { return values[2] + rows[1][1] + sizeof values; }

TEST(arithmetic) {
    int values[6] = {0, 1, 2, 3, 4, 5}, *middle = values + HIDE(3);
    CHECK(middle[HIDE((char)-2)] == 1 && *(middle - HIDE(1u)) == 2 && 2[middle] == 5 && *(1 + middle) == 4);
    CHECK(middle - values == 3 && values - middle == -3 && middle > values && middle != 0 && &*middle == middle);
    CHECK(*middle++ == 3 && *--middle == 3 && *(middle -= 2) == 1);
    CHECK(*(int *)((void *)values + 8) == 2 && *(int *)((size_t)values + 4) == 1 && sum(values, (int (*)[2])values) == 13);
    struct { char bytes[3]; } triples[5];
    CHECK(&triples[HIDE(4)] - triples == 4);
    int *null = HIDE(1) ? NULL : middle, **indirect = &middle;
    CHECK(!null && **indirect == 1);
}

TEST(kernel_scope_variables) {
    local int shared[64];
    constant int scale = 3;
    int id = get_local_id(0), other = get_local_size(0) - 1 - id;
    shared[id] = id * scale;
    barrier(CLK_LOCAL_MEM_FENCE);
    local int *pointer = &shared[other];
    CHECK(*pointer == 3 * other);
}

kernel void add(global int *values, int amount) { values[get_global_id(0)] += amount; }

//! launch add_twice global=3
//! buffer int 1 2 3 -> 11 12 13
//! value int 5
kernel void add_twice(global int *values, int amount) {
    add(values, amount);
    add(values, amount);
}
