#define WIDTH 4
#define HAS_WIDTH defined(WIDTH)
#if 0
  #error not reached
  #no such directive, and it's 1.2.3
  #if 1 / 0
  #else
  #endif
#elif -1 > 0u && (1 || 1 / 0) && !UNSET && defined WIDTH && 1L << 40 > 'a'
unsigned_and_wide
#elif 1 / 0
#else
#endif
#if HAS_WIDTH && !defined UNSET && true && !false
defined_from_a_macro
#endif
#if 1 + 2 * 3 == 7 && -7 / 2 == -3 && -7 % 2 == -1 && -8 >> 1u == -4 && (1 | 2 ^ 3 & 4) == 3 && ~0 == -1
arithmetic
#endif
#if (0 ? 1 / 0 : 1 ? 2 : 3) == 2 && (1 ? -1 : 0u) > 0 && 0xffffffffffffffff > 0 && 010 == 8 && '\377' < 0
conditional
#endif
#ifdef UNSET
#elifndef WIDTH
#elifdef WIDTH
elifdef
#endif
#undef WIDTH
#ifndef WIDTH
undefined
#endif
#if 0
/*
#endif
*/ "/*"
#else
comment_in_skipped_lines
#endif
