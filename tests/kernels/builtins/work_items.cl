//! options -cl-std=CL3.0
#include "check.h"

TEST(unused_dimensions) {
    CHECK(get_work_dim() == 1 && get_global_size(2) == 1 && get_local_id(1) == 0);
    CHECK(get_global_id(HIDE(3)) == 0 && get_num_groups(HIDE(UINT_MAX)) == 1 && get_local_size(7) == 1);
    CHECK(get_global_id(HIDE(0)) == get_local_id(0));
}

TEST(fences_of_pointers) {
    local int shared;
    CHECK(get_fence(&shared) == CLK_LOCAL_MEM_FENCE && get_fence(zeros) == CLK_GLOBAL_MEM_FENCE);
}

// The last group of the first dimension is narrower.
//! launch linear_ids global=3,2,2 local=2,1,2 offset=5,6,7
//! buffer int -> 0 1 0 0 1 0 2 3 1 2 3 1
//! buffer int -> 22 22 12 22 22 12 22 22 12 22 22 12
kernel void linear_ids(global int *local_ids, global int *sizes) {
    local_ids[get_global_linear_id()] = get_local_linear_id();
    sizes[get_global_linear_id()] = 10 * get_local_size(0) + get_enqueued_local_size(0);
}
