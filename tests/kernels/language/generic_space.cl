//! options -cl-std=CL3.0
#include "check.h"

int counters[64] = {[1] = 5};
global int *global second = &counters[1];
int tentative;
int tentative;
const int *literal = (int[]){7, 8};
global atomic_int total = ATOMIC_VAR_INIT(40);

static int space_of(int *pointer) { return !!to_private(pointer) + 2 * !!to_local(pointer) + 4 * !!to_global(pointer); }

TEST(generic_pointers) {
    local int shared[64];
    int own = 0, id = get_global_id(0), choice = id % 3;
    int *pointer = choice == 0 ? &own : choice == 1 ? &shared[id] : (int *)&counters[id];
    *pointer = id;
    CHECK(space_of(pointer) == 1 << choice && space_of(NULL) == 0);
    CHECK((choice == 0 ? own : choice == 1 ? *(local int *)pointer : counters[id]) == id);
}

TEST(program_scope_variables) {
    static int seen[64];
    CHECK(seen[get_global_id(0)]++ == 0 && *second == 5 && tentative == 0 && literal[HIDE(1)] == 8);
    atomic_fetch_add_explicit(&total, 1, memory_order_relaxed, memory_scope_device);
    barrier(CLK_GLOBAL_MEM_FENCE);
    CHECK(atomic_load(&total) == 40 + get_local_size(0));
}

// A variable keeps its value from one launch to the next.
//! launch count
//! buffer int -> 1
//! launch count
//! buffer int -> 2
kernel void count(global int *result) {
    static int launches;
    *result = ++launches;
}
