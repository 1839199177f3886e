// Every math function for float or double. Each header may use those before it.

#include "real.h"

#include "coefficients.h"
#include "signatures.h"

#include "basic.h"
#include "exponent.h"
#include "remainder.h"
#include "exponential.h"
#include "logarithm.h"
#include "power.h"
#include "angle.h"
#include "trigonometric.h"
#include "inverse_trigonometric.h"
#include "special.h"

LIFT_ALL
