#include "check.h"

#define SAME(left, ...) CHECK(all((left) == (__VA_ARGS__)))

TEST(literals) {
    int2 pair = HIDE((int2)(2, 3));
    SAME((int4)(1, pair, 4), (int4)(1, 2, 3, 4));
    SAME((int8)(pair, pair.yx, (int3)(7), 2.9f), (int8)(2, 3, 3, 2, 7, 7, 7, 2));
    SAME((float3)HIDE(2), (float3)(2.0f, 2.0f, 2.0f));
    bool truth = HIDE(true);
    SAME((uchar4)truth, (uchar4)(255));
    SAME((uchar4)(truth), (uchar4)(1));
    CHECK((int4)(5, 6, pair).z == 2);
    int4 braced = {pair, 8, 9}, assigned = 3;
    SAME(braced + assigned, (int4)(5, 6, 11, 12));
}

TEST(swizzles) {
    int8 lanes = HIDE((int8)(0, 1, 2, 3, 4, 5, 6, 7));
    SAME(lanes.s7531, lanes.odd.wzyx);
    SAME(lanes.hi.lo, (int2)(4, 5));
    SAME((lanes + 1).even.xxy, (int3)(1, 1, 3));
    SAME(lanes.lo.xy.xyxyxyxyxyxyxyxy.hi.hi, (int4)(0, 1, 0, 1));
    lanes.s70 = lanes.s07;
    lanes.even.hi += 10;
    lanes.y++;
    SAME(lanes, (int8)(7, 2, 2, 3, 14, 5, 16, 0));
}

TEST(three_lanes) {
    struct { int3 lanes; int after; } holder = {HIDE((int3)(1, 2, 3)), 9};
    CHECK(sizeof(int3) == 16 && _Alignof(char3) == 4 && vec_step(int3) == 4 && vec_step(holder.after) == 1);
    CHECK(holder.lanes.hi.x == 3 && (holder.lanes * 2).odd.x == 4);
    holder.lanes.hi = (int2)(5, 6);
    holder.lanes.odd = (int2)(7, 8);
    SAME(holder.lanes, (int3)(1, 7, 5));
    CHECK(holder.after == 9);
}

TEST(subscripts) {
    int4 lanes = HIDE((int4)(10, 11, 12, 13));
    int index = get_global_id(0) % 4;
    CHECK(lanes[index] == 10 + index && (lanes * 2)[index] == 20 + 2 * index && lanes.wzyx[index] == 13 - index);
    lanes[index] = 0;
    lanes.wz[1] += 0;
    CHECK(lanes.x + lanes.y + lanes.z + lanes.w == 36 - index);
}

TEST(operators) {
    char4 small = HIDE((char4)(100, -100, 0, 1));
    SAME(small + small, (char4)(-56, 56, 0, 2));
    SAME(small << 9, (char4)(-56, 56, 0, 2));
    SAME(small >> (char4)(1, 2, 3, 8), (char4)(50, -25, 0, 1));
    SAME(small > (char)0, (char4)(-1, 0, 0, -1));
    SAME(!small, (char4)(0, 0, -1, 0));
    SAME(small && small.wzyx, (char4)(-1, 0, 0, -1));
    SAME((char)0 || small, (char4)(-1, -1, 0, -1));
    SAME(small++, (char4)(100, -100, 0, 1));
    SAME(-small, (char4)(-101, 99, -1, -2));
    double2 wide = HIDE((double2)(1, NAN));
    SAME(wide == wide, (long2)(-1, 0));
    SAME(2 / wide.xx - 0.5f, (double2)(1.5));
}

TEST(selection) {
    int4 condition = HIDE((int4)(-1, 1, INT_MIN, 0));
    SAME(condition ? 1.0f : 2.0f, (float4)(1, 2, 1, 2));
    SAME(condition != 0 ? condition : 5, (int4)(-1, 1, INT_MIN, 5));
    SAME(condition.y ? condition.xy : 7, (int2)(-1, 1));
}

typedef float quad __attribute__((ext_vector_type(4)));
typedef short shorts __attribute__((vector_size(16)));

TEST(reinterpretation) {
    CHECK(HAS_TYPE(float4, quad) && HAS_TYPE(short8, shorts));
    CHECK(as_uint(HIDE((uchar4)(1, 2, 3, 4))) == 0x04030201 && as_uint((uchar4)(1, 2, 3, 4)) == 0x04030201);
    SAME(as_ushort4(HIDE(0x0004000300020001)), (ushort4)(1, 2, 3, 4));
    SAME(as_float3(HIDE((int4)(0x3f800000))), (float3)(1));
    CHECK(as_long2(HIDE((int3)(1, 1, 1))).x == 0x100000001);
}

// Neighbouring work-items write different lanes of one vector.
//! launch own_lanes global=8
//! buffer int[16] -> 0 1 0 1 2 3 2 3 4 5 4 5 6 7 6 7
kernel void own_lanes(global int4 *vectors) {
    int id = get_global_id(0);
    if (id % 2)
        vectors[id / 2].odd = id;
    else
        vectors[id / 2].zx = id;
}
