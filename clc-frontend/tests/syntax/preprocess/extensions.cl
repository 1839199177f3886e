#define named(first, rest...) first(rest)
#define log(format, ...) printf(format, ## __VA_ARGS__)
#define optional(a, ...) a __VA_OPT__(, x ## a __VA_ARGS__) #__VA_OPT__(some)
named(f, 1, 2) named(g) log("a") log("b", 1, 2) optional(1) optional(1, 2)
__COUNTER__ __COUNTER__
#define KEPT 1
#pragma push_macro("KEPT")
#undef KEPT
KEPT
#pragma pop_macro("KEPT")
KEPT
#define N 4
#define PRAGMA(words) _Pragma(#words)
#define same(x) x
before PRAGMA(unroll N) after
#pragma OPENCL FP_CONTRACT N
#pragma it's ignored
same(a
#ifdef N
  b
#pragma nounroll
#endif
  c)
__has_attribute(packed) __has_attribute(nonsense) __has_builtin(__builtin_offsetof) __has_extension(c_static_assert)
