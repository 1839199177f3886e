// The lowest and highest value of each element type, for generic bodies.

#pragma once

#define LOWEST(S) ((S)LOWEST_##S)
#define HIGHEST(S) ((S)HIGHEST_##S)

#define LOWEST_char CHAR_MIN
#define LOWEST_uchar 0
#define LOWEST_short SHRT_MIN
#define LOWEST_ushort 0
#define LOWEST_int INT_MIN
#define LOWEST_uint 0
#define LOWEST_long LONG_MIN
#define LOWEST_ulong 0
#define LOWEST_half -INFINITY
#define LOWEST_float -INFINITY
#define LOWEST_double -INFINITY

#define HIGHEST_char CHAR_MAX
#define HIGHEST_uchar UCHAR_MAX
#define HIGHEST_short SHRT_MAX
#define HIGHEST_ushort USHRT_MAX
#define HIGHEST_int INT_MAX
#define HIGHEST_uint UINT_MAX
#define HIGHEST_long LONG_MAX
#define HIGHEST_ulong ULONG_MAX
#define HIGHEST_half INFINITY
#define HIGHEST_float INFINITY
#define HIGHEST_double INFINITY
