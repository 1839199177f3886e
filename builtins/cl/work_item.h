// A work-item's place in its group, counted along all dimensions.

#pragma once

#define GROUP_SIZE (__ir_local_size(0) * __ir_local_size(1) * __ir_local_size(2))
#define LINEAR_ID ((__ir_local_id(2) * __ir_local_size(1) + __ir_local_id(1)) * __ir_local_size(0) + __ir_local_id(0))
