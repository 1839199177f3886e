// Every math function for float or double. Each header may use those before it.

#include "math/real.h"

#include "math/coefficients.h"
#include "math/signatures.h"

#include "math/basic.h"
#include "math/exponent.h"
#include "math/remainder.h"
#include "math/exponential.h"
#include "math/logarithm.h"
#include "math/power.h"
#include "math/angle.h"
#include "math/trigonometric.h"
#include "math/inverse_trigonometric.h"
#include "math/special.h"

LIFT_ALL
