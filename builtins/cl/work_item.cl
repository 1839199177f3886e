// Work-item functions, barriers and fences.

#include "overloads.h"
#include "work_item.h"

// The dimension is nearly always a constant, which leaves one arm after inlining.
#define BY_DIMENSION(name, query, beyond)       \
    ALWAYS_INLINE size_t name(uint dimension) { \
        if (dimension == 0) return query(0);    \
        if (dimension == 1) return query(1);    \
        if (dimension == 2) return query(2);    \
        return beyond;                          \
    }

BY_DIMENSION(get_global_id, __ir_global_id, 0)
BY_DIMENSION(get_local_id, __ir_local_id, 0)
BY_DIMENSION(get_group_id, __ir_group_id, 0)
BY_DIMENSION(get_global_offset, __ir_global_offset, 0)
BY_DIMENSION(get_global_size, __ir_global_size, 1)
BY_DIMENSION(get_local_size, __ir_local_size, 1)
BY_DIMENSION(get_enqueued_local_size, __ir_enqueued_local_size, 1)
BY_DIMENSION(get_num_groups, __ir_group_count, 1)

uint get_work_dim(void) { return __ir_dimensions(0); }

size_t get_local_linear_id(void) { return LINEAR_ID; }

#define FROM_OFFSET(dimension) (__ir_global_id(dimension) - __ir_global_offset(dimension))

size_t get_global_linear_id(void) {
    return (FROM_OFFSET(2) * __ir_global_size(1) + FROM_OFFSET(1)) * __ir_global_size(0) + FROM_OFFSET(0);
}

void barrier(cl_mem_fence_flags flags) { __ir_barrier(); }

void work_group_barrier(cl_mem_fence_flags flags) { __ir_barrier(); }

// A group runs on one thread, so only a wider scope needs the processor's fence.
ALWAYS_INLINE void work_group_barrier(cl_mem_fence_flags flags, memory_scope scope) {
    bool reaches_other_groups = scope == memory_scope_device || scope == memory_scope_all_svm_devices;
    if (reaches_other_groups && (flags & CLK_GLOBAL_MEM_FENCE)) __ir_fence();
    __ir_barrier();
}

void mem_fence(cl_mem_fence_flags flags) { __ir_fence(); }

void read_mem_fence(cl_mem_fence_flags flags) { __ir_fence(); }

void write_mem_fence(cl_mem_fence_flags flags) { __ir_fence(); }

// A work-item always sees its own writes, those to images too.
ALWAYS_INLINE void atomic_work_item_fence(cl_mem_fence_flags flags, memory_order order, memory_scope scope) {
    if (order != memory_order_relaxed && scope != memory_scope_work_item) __ir_fence();
}

// `ir::Space::Local`
#define LOCAL_SPACE 2

cl_mem_fence_flags get_fence(const void *pointer) {
    return __ir_space_of(pointer) == LOCAL_SPACE ? CLK_LOCAL_MEM_FENCE : CLK_GLOBAL_MEM_FENCE;
}
