#include "faulty_inner.h"
