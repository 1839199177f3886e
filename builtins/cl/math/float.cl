// The math functions for float.

#define REAL_BITS 32
#include "math/functions.h"

#include "math/quick.h"
