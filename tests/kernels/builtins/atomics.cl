//! options -cl-std=CL3.0
#include "check.h"

//! launch legacy global=100 local=20
//! buffer int 0 0 0 0 -1 0 0 0 -> 4950 -100 -50 49 0 127 100 1
//! buffer ulong 0 0 -> 429496729600 18446744073709551615
kernel void legacy(global int *words, global ulong *longs) {
    int id = get_global_id(0);
    atomic_add(words, id);
    atom_dec(words + 1);
    atomic_min(words + 2, id - 50);
    atomic_max(words + 3, id - 50);
    atomic_and(words + 4, id);
    atomic_or(words + 5, id);
    for (int seen = 0, expected = -1; seen != expected;) seen = atomic_cmpxchg(words + 6, expected = seen, seen + 1);
    atomic_xchg(words + 7, 1);
    atom_add(longs, 1UL << 32);
    atom_max(longs + 1, (ulong)-id);
}

//! launch floats global=100 local=50
//! buffer float 0 1000 nan -> 4950 0 99
//! buffer double 0 -> -50
kernel void floats(global atomic_float *singles, global atomic_double *doubles) {
    float id = get_global_id(0);
    atomic_fetch_add(singles, id);
    atomic_fetch_min_explicit(singles + 1, id, memory_order_relaxed);
    atomic_fetch_max_explicit(singles + 2, id, memory_order_acq_rel, memory_scope_device);
    atomic_fetch_sub(doubles, 0.5);
}

TEST(each_work_item_draws_its_own_ticket) {
    local atomic_uint next;
    local uint holders[64];
    if (get_local_id(0) == 0) atomic_init(&next, 0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE);
    uint ticket = atomic_fetch_add_explicit(&next, 1, memory_order_relaxed, memory_scope_work_group);
    holders[ticket] = get_local_id(0);
    work_group_barrier(CLK_LOCAL_MEM_FENCE, memory_scope_work_group);
    CHECK(holders[ticket] == get_local_id(0) && atomic_load(&next) == get_local_size(0));
}

TEST(a_failed_exchange_reports_what_it_saw) {
    local atomic_float cells[64];
    local atomic_float *mine = &cells[get_local_id(0)];
    atomic_store(mine, 0.0f);
    float expected = -0.0f;
    CHECK(!atomic_compare_exchange_strong(mine, &expected, 1.0f) && !signbit(expected));
    CHECK(atomic_compare_exchange_weak(mine, &expected, 2.0f) && atomic_exchange(mine, 3.0f) == 2);
    CHECK(atomic_load_explicit(mine, memory_order_relaxed) == 3);
}

//! launch spin_lock global=64 local=32
//! buffer int -> 0
//! buffer int -> 64
kernel void spin_lock(global atomic_flag *lock, global int *count) {
    while (atomic_flag_test_and_set_explicit(lock, memory_order_acquire)) {}
    ++*count;
    atomic_flag_clear_explicit(lock, memory_order_release);
}
