#error tile size isn't supported
#warning "slow path"
#frobnicate
#define
#define TWICE(a, a) a
#define OPEN(a
#define TEXT(a) #b
#define GLUE(a) a ##
#define VALUE 1
#define VALUE  1 /* the same */
#define VALUE 2
#if 1 +
#elif 2 / (VALUE - 2)
#elif 1.5
#else extra
#else
#endif
#endif
#line x
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#ifdef VALUE
