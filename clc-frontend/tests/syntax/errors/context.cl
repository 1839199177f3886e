// options: -I headers
#include "nested/faulty.h"
#line 4242 "generated.cl"
int 1;
