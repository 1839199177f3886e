// options: -cl-std=CL3.0 -w
;
typedef int T, *Pointer, Row[3];
typedef unsigned int uint;
typedef float Wide __attribute__((ext_vector_type(4)));
enum Colour { RED, GREEN __attribute__((unused)) = 4, BLUE, };
struct __attribute__((packed)) Packed { char c; int i;; };
struct Outer { int T; union { int a; float b; }; struct { Row rows[2]; } inner; _Static_assert(1, "in " "members"); };
static inline __attribute__((always_inline, const)) long unsigned int twice(T const x) { return 2 * x; }
int takes(int, T, global float *, int[static 3], int (*)[2], local T *const restrict named);

int hides_a_type(int T) { return T * 2; }
T after_the_function(void);

int scopes(void) {
    int sum = 0;
    for (int T = 0; T < 3; T++) sum += T;
    T after_the_loop = 1;
    { T T = 2; sum += T; }
    T after_the_block = 2;
    { enum { T = 3 }; sum += T; }
    { int float4 = 1, size_t = 2; sum += float4 * size_t; }
    { typedef char sum; sum small = 1; }
T:  sum++;
    if (sum < 0) goto T;
    return sum + after_the_loop + after_the_block;
}

kernel __attribute__((reqd_work_group_size(1, 1, 1))) void statements(global int *out) __attribute__((vec_type_hint(int4))) {
    int x = 1, __attribute__((unused)) y = 2, *__attribute__((unused)) z = &x;
    if (x) if (y) x++; else y++;
    if (x) here: x--; else there: ;
    switch (x) {
    case 1 ... 3: x++; __attribute__((fallthrough));
    case BLUE: default: int declared_after_a_label;
    }
    #pragma unroll 2 * 2
    for (;;) break;
    __attribute__((opencl_unroll_hint)) while (x < 0) continue;
    #pragma nounroll
    do x++; while (x < 3);
    struct Outer outer = { .T = 1, .inner.rows = { [0 ... 1] = { 1, [2] = 3, } } }, empty = {};
    __auto_type inferred = __extension__ ({ typeof(x) copy = x; (__typeof__(int))copy ?: 1; });
    float4 v = (float4)(1, (float2)(2), 3).wzyx;
    _Alignas(16) int aligned = (int[]){ 1, 2 }[1] + (int)(v).x + _Generic(v, float4: 1, default: 2);
    *out = (x, y), out[1] = sizeof x + sizeof(T) - _Alignof(Row) + __builtin_offsetof(struct Outer, inner.rows[1]);
}
