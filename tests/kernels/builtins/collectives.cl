//! options -cl-std=CL3.0
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#include "check.h"

// Calls follow each other with no barrier between, and change the element's size.
TEST(reductions) {
    int id = get_local_id(0), count = get_local_size(0);
    CHECK(work_group_reduce_add(id) == count * (count - 1) / 2);
    CHECK(work_group_reduce_min(5.0 - id) == 6 - count);
    CHECK(work_group_reduce_max((uint)-id) == UINT_MAX);
    CHECK(work_group_reduce_add(0.5h) == count * 0.5h);
}

TEST(scans) {
    int id = get_local_id(0);
    CHECK(work_group_scan_inclusive_add(id) == id * (id + 1) / 2);
    CHECK(work_group_scan_exclusive_add(1L << 40) == (long)id << 40);
    CHECK(work_group_scan_exclusive_min((float)-id) == (id ? 1 - id : INFINITY));
    CHECK(work_group_scan_exclusive_max(id % 8) == (id ? min(id - 1, 7) : INT_MIN));
}

TEST(votes_and_broadcasts) {
    int id = get_local_id(0);
    CHECK(work_group_any(id == 36 ? -2 : 0));
    CHECK(!work_group_all(id != 20));
    CHECK(work_group_broadcast(id * 1.5, 10) == 15);
    CHECK(work_group_broadcast(id, HIDE(33)) == 33);
}

// Groups smaller than a row of the reduction, the last of them narrower.
//! launch planes global=5,2 local=3,2
//! buffer int -> 36 36 36 34 34 36 36 36 34 34
//! buffer int -> 0 1 3 3 7 13 24 36 20 34
//! buffer int -> 11 11 11 14 14 11 11 11 14 14
kernel void planes(global int *sums, global int *scans, global int *broadcasts) {
    int value = 10 * get_global_id(1) + get_global_id(0);
    sums[get_global_linear_id()] = work_group_reduce_add(value);
    scans[get_global_linear_id()] = work_group_scan_inclusive_add(value);
    broadcasts[get_global_linear_id()] = work_group_broadcast(value, 1, 1);
}
