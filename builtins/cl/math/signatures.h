// The functions that float and double compute and half borrows from float, by signature.

#define EACH_UNARY_FUNCTION(MACRO)                                                                                 \
    MACRO(acos) MACRO(acosh) MACRO(acospi) MACRO(asin) MACRO(asinh) MACRO(asinpi) MACRO(atan) MACRO(atanh)         \
    MACRO(atanpi) MACRO(cbrt) MACRO(cos) MACRO(cosh) MACRO(cospi) MACRO(erf) MACRO(erfc) MACRO(exp) MACRO(exp2)    \
    MACRO(exp10) MACRO(expm1) MACRO(lgamma) MACRO(log) MACRO(log2) MACRO(log10) MACRO(log1p) MACRO(logb)           \
    MACRO(rsqrt) MACRO(sin) MACRO(sinh) MACRO(sinpi) MACRO(tan) MACRO(tanh) MACRO(tanpi) MACRO(tgamma)
#define EACH_BINARY_FUNCTION(MACRO) \
    MACRO(atan2) MACRO(atan2pi) MACRO(fmod) MACRO(hypot) MACRO(pow) MACRO(powr) MACRO(remainder)
#define EACH_FUNCTION_WITH_INT(MACRO) MACRO(ldexp) MACRO(pown) MACRO(rootn)
#define EACH_FUNCTION_STORING_INT(MACRO) MACRO(frexp) MACRO(lgamma_r)

// Their vector forms, for a unit that has defined the scalar ones.
#define LIFT_UNARY(name) LIFT_V(real, name, real)
#define LIFT_BINARY(name) LIFT_VV(real, name, real, real)
#define LIFT_WITH_INT(name) LIFT_VV(real, name, real, int)
#define LIFT_STORING_INT(name) LIFT_VP(real, name, real, int)
#define LIFT_ALL                                \
    EACH_UNARY_FUNCTION(LIFT_UNARY)             \
    EACH_BINARY_FUNCTION(LIFT_BINARY)           \
    EACH_FUNCTION_WITH_INT(LIFT_WITH_INT)       \
    EACH_FUNCTION_STORING_INT(LIFT_STORING_INT) \
    LIFT_V(int, ilogb, real)                    \
    LIFT_VS(real, ldexp, real, int)             \
    LIFT_VP(real, sincos, real, real)           \
    LIFT_VVP(real, remquo, real, real, int)
