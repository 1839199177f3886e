//! The math functions, with the specification's error limits and a reference for each in `f64`.

use std::f64::consts::PI;
use std::ops::Range;

/// An expression in `x`, `y` and `n`, which is `y` as an `int`. It may store to `second` and `whole`.
pub struct Function {
    pub expression: &'static str,
    pub reference: fn(f64, f64) -> f64,
    /// In ulps, for float and double; zero means correctly rounded.
    pub limit: f64,
    /// Where most of the algorithm's cases are.
    pub range: Range<f64>,
}

const fn function(expression: &'static str, limit: f64, range: Range<f64>, reference: fn(f64, f64) -> f64) -> Function {
    Function { expression, reference, limit, range }
}

const UNIT: Range<f64> = -1.0..1.0;
const SMALL: Range<f64> = -9.0..9.0;
const EXPONENTS: Range<f64> = -1100.0..1100.0;
const ANGLES: Range<f64> = -3e5..3e5;
const BASES: Range<f64> = 0.6..1.8;

pub const PRECISE: &[Function] = &[
    function("acos(x)", 4.0, UNIT, |x, _| x.acos()),
    function("acosh(x)", 4.0, 1.0..1.5, |x, _| if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
    function("acospi(x)", 5.0, UNIT, |x, _| x.acos() / PI),
    function("asin(x)", 4.0, UNIT, |x, _| x.asin()),
    function("asinh(x)", 4.0, SMALL, |x, _| libm::asinh(x)),
    function("asinpi(x)", 5.0, UNIT, |x, _| x.asin() / PI),
    function("atan(x)", 5.0, SMALL, |x, _| x.atan()),
    function("atan2(x, y)", 6.0, SMALL, f64::atan2),
    function("atan2pi(x, y)", 6.0, SMALL, |x, y| x.atan2(y) / PI),
    function("atanh(x)", 5.0, UNIT, |x, _| libm::atanh(x)),
    function("atanpi(x)", 5.0, SMALL, |x, _| x.atan() / PI),
    function("cbrt(x)", 2.0, SMALL, |x, _| libm::cbrt(x)),
    function("ceil(x)", 0.0, SMALL, |x, _| x.ceil()),
    function("copysign(x, y)", 0.0, SMALL, f64::copysign),
    function("cos(x)", 4.0, ANGLES, |x, _| libm::cos(x)),
    function("cosh(x)", 4.0, EXPONENTS, |x, _| x.cosh()),
    function("cospi(x)", 4.0, SMALL, |x, _| cospi(x)),
    function("erf(x)", 16.0, SMALL, |x, _| libm::erf(x)),
    function("erfc(x)", 16.0, -2.0..28.0, |x, _| libm::erfc(x)),
    function("exp(x)", 3.0, EXPONENTS, |x, _| x.exp()),
    function("exp10(x)", 3.0, EXPONENTS, |x, _| 10_f64.powf(x)),
    function("exp2(x)", 3.0, EXPONENTS, |x, _| x.exp2()),
    function("expm1(x)", 3.0, EXPONENTS, |x, _| x.exp_m1()),
    function("fabs(x)", 0.0, SMALL, |x, _| x.abs()),
    function("fdim(x, y)", 0.0, SMALL, libm::fdim),
    function("floor(x)", 0.0, SMALL, |x, _| x.floor()),
    function("fma(x, y, -x)", 0.0, SMALL, |x, y| x.mul_add(y, -x)),
    function("fmax(x, y)", 0.0, SMALL, fmax),
    function("fmin(x, y)", 0.0, SMALL, fmin),
    function("fmod(x, y)", 0.0, SMALL, |x, y| x % y),
    // It stays below 1 even where the difference rounds to 1.
    function("fract(x, &second)", 1.0, SMALL, |x, _| fract(x)),
    function("(fract(x, &second), second)", 0.0, SMALL, |x, _| x.floor()),
    function("frexp(x, &whole)", 0.0, SMALL, |x, _| libm::frexp(x).0),
    function("(frexp(x, &whole), whole)", 0.0, SMALL, |x, _| libm::frexp(x).1.into()),
    function("hypot(x, y)", 4.0, SMALL, f64::hypot),
    function("isfinite(x) && x != 0 ? ilogb(x) : logb(x)", 0.0, SMALL, |x, _| logb(x)),
    function("ldexp(x, n)", 0.0, -2200.0..2200.0, |x, y| libm::ldexp(x, integer(y) as i32)),
    // The specification sets no limit. Near the zeros below -2 only the absolute error is small.
    function("lgamma(fabs(x))", 16.0, SMALL, |x, _| libm::lgamma(x.abs())),
    function("fabs(lgamma(x)) + 8.0f", 16.0, SMALL, |x, _| libm::lgamma(x).abs() + 8.0),
    function("(lgamma_r(x, &whole), whole)", 0.0, SMALL, |x, _| sign_of_gamma(x)),
    function("log(x)", 3.0, BASES, |x, _| x.ln()),
    function("log10(x)", 3.0, BASES, |x, _| x.log10()),
    function("log1p(x)", 2.0, UNIT, |x, _| x.ln_1p()),
    function("log2(x)", 3.0, BASES, |x, _| x.log2()),
    function("logb(x)", 0.0, SMALL, |x, _| logb(x)),
    function("maxmag(x, y)", 0.0, SMALL, |x, y| by_size(x, y, x.abs() - y.abs(), fmax)),
    function("minmag(x, y)", 0.0, SMALL, |x, y| by_size(x, y, y.abs() - x.abs(), fmin)),
    function("modf(x, &second)", 0.0, SMALL, |x, _| libm::modf(x).0),
    function("(modf(x, &second), second)", 0.0, SMALL, |x, _| x.trunc()),
    function("pow(x, y)", 16.0, BASES, f64::powf),
    function("pown(x, n)", 16.0, SMALL, |x, y| x.powf(integer(y))),
    function("powr(x, y)", 16.0, BASES, powr),
    function("remainder(x, y)", 0.0, SMALL, libm::remainder),
    function("(remquo(x, y, &whole), whole)", 0.0, SMALL, |x, y| (libm::remquo(x, y).1 % 128).into()),
    function("rint(x)", 0.0, SMALL, |x, _| x.round_ties_even()),
    function("rootn(x, n)", 16.0, SMALL, |x, y| rootn(x, integer(y))),
    function("round(x)", 0.0, SMALL, |x, _| x.round()),
    function("rsqrt(x)", 2.0, BASES, |x, _| 1.0 / x.sqrt()),
    function("sin(x)", 4.0, ANGLES, |x, _| libm::sin(x)),
    function("sincos(x, &second)", 4.0, ANGLES, |x, _| libm::sin(x)),
    function("(sincos(x, &second), second)", 4.0, ANGLES, |x, _| libm::cos(x)),
    function("sinh(x)", 4.0, EXPONENTS, |x, _| x.sinh()),
    function("sinpi(x)", 4.0, SMALL, |x, _| sinpi(x)),
    function("sqrt(x)", 0.0, BASES, |x, _| x.sqrt()),
    function("tan(x)", 5.0, ANGLES, |x, _| libm::tan(x)),
    function("tanh(x)", 5.0, -20.0..20.0, |x, _| x.tanh()),
    function("tanpi(x)", 6.0, SMALL, |x, _| sinpi(x) / cospi(x)),
    function("tgamma(x)", 16.0, -190.0..190.0, |x, _| libm::tgamma(x)),
    function("trunc(x)", 0.0, SMALL, |x, _| x.trunc()),
];

/// For float alone. Subnormal arguments and results may be taken as zero.
pub const HALF_PREFIXED: &[Function] = &[
    function("half_cos(x)", 8192.0, ANGLES, |x, _| libm::cos(x)),
    function("half_divide(x, y)", 8192.0, SMALL, |x, y| x / y),
    function("half_exp(x)", 8192.0, EXPONENTS, |x, _| x.exp()),
    function("half_exp10(x)", 8192.0, EXPONENTS, |x, _| 10_f64.powf(x)),
    function("half_exp2(x)", 8192.0, EXPONENTS, |x, _| x.exp2()),
    function("half_log(x)", 8192.0, BASES, |x, _| x.ln()),
    function("half_log10(x)", 8192.0, BASES, |x, _| x.log10()),
    function("half_log2(x)", 8192.0, BASES, |x, _| x.log2()),
    function("half_powr(x, y)", 8192.0, BASES, powr),
    function("half_recip(x)", 8192.0, SMALL, |x, _| 1.0 / x),
    function("half_rsqrt(x)", 8192.0, BASES, |x, _| 1.0 / x.sqrt()),
    function("half_sin(x)", 8192.0, ANGLES, |x, _| libm::sin(x)),
    function("half_sqrt(x)", 8192.0, BASES, |x, _| x.sqrt()),
    function("half_tan(x)", 8192.0, ANGLES, |x, _| libm::tan(x)),
];

/// For float under `-cl-fast-relaxed-math`, within their ranges. The limits are those of `docs/math.md`; adding 3
/// turns a limit on the absolute error into one in ulps of 2^-22.
pub const RELAXED: &[Function] = &[
    function("acos(x)", 100.0, UNIT, |x, _| x.acos()),
    function("atan(x)", 600.0, SMALL, |x, _| x.atan()),
    function("atan2(x, y)", 600.0, SMALL, f64::atan2),
    function("cos(x) + 3", 6.0, -PI..PI, |x, _| x.cos() + 3.0),
    function("exp(x)", 3.0, -0.5..0.5, |x, _| x.exp()),
    function("native_exp(x)", 90.0, -87.0..88.0, |x, _| x.exp()),
    function("exp10(x)", 128.0, -37.0..38.0, |x, _| 10_f64.powf(x)),
    function("exp2(x)", 3.0, -126.0..128.0, |x, _| x.exp2()),
    function("log(x)", 3.0, 2.0..9.0, |x, _| x.ln()),
    function("log(x) + 3", 2.0, 0.5..2.0, |x, _| x.ln() + 3.0),
    function("log10(x)", 3.0, 0.0..0.5, |x, _| x.log10()),
    function("log2(x)", 3.0, 2.0..1e6, |x, _| x.log2()),
    function("pow(x, rint(y))", 64.0, SMALL, |x, y| x.powf(y.round_ties_even())),
    function("pown(x, n)", 64.0, SMALL, |x, y| x.powf(integer(y))),
    function("powr(x, y)", 64.0, 0.0..9.0, powr),
    function("rootn(x, n | 1)", 64.0, SMALL, |x, y| rootn(x, (y as i32 | 1).into())),
    function("sin(x) + 3", 6.0, -PI..PI, |x, _| x.sin() + 3.0),
    function("sincos(x, &second) + 3", 6.0, -PI..PI, |x, _| x.sin() + 3.0),
    function("(sincos(x, &second), second + 3)", 6.0, -PI..PI, |x, _| x.cos() + 3.0),
    function("native_divide(x, y)", 8192.0, SMALL, |x, y| x / y),
    function("native_tan(x)", 5.0, ANGLES, |x, _| libm::tan(x)),
];

/// What `convert_int_sat` gives.
fn integer(y: f64) -> f64 {
    (y as i32).into()
}

fn fmax(x: f64, y: f64) -> f64 {
    if x < y || x.is_nan() { y } else { x }
}

fn fmin(x: f64, y: f64) -> f64 {
    if y < x || x.is_nan() { y } else { x }
}

fn by_size(x: f64, y: f64, lead_of_x: f64, tie: fn(f64, f64) -> f64) -> f64 {
    match lead_of_x {
        _ if lead_of_x > 0.0 => x,
        _ if lead_of_x < 0.0 => y,
        _ => tie(x, y),
    }
}

fn fract(x: f64) -> f64 {
    if x == 0.0 || x.is_infinite() { 0_f64.copysign(x) } else { x - x.floor() }
}

fn logb(x: f64) -> f64 {
    if x != 0.0 && x.is_finite() { libm::ilogb(x).into() } else { x.abs().ln() }
}

fn sinpi(x: f64) -> f64 {
    let turn = x.abs() % 2.0;
    let rest = turn % 1.0;
    let sine = (PI * rest.min(1.0 - rest)).sin();
    x.signum() * if turn > 1.0 { -sine } else { sine }
}

fn cospi(x: f64) -> f64 {
    let turn = x.abs() % 2.0;
    (PI * (0.5 - turn.min(2.0 - turn))).sin()
}

fn sign_of_gamma(x: f64) -> f64 {
    let signed = if x < 0.0 { sinpi(x) } else { x };
    f64::from(i8::from(signed > 0.0) - i8::from(signed < 0.0))
}

fn powr(x: f64, y: f64) -> f64 {
    if (y * x.ln()).is_nan() { f64::NAN } else { x.abs().powf(y) }
}

fn rootn(x: f64, n: f64) -> f64 {
    let is_odd = n % 2.0 != 0.0;
    if n == 0.0 || (x < 0.0 && !is_odd) {
        return f64::NAN;
    }
    let inverse = 1.0 / n;
    let mut root = x.abs().powf(inverse);
    if root.is_normal() {
        // Makes up for the rounding of the inverse, which the logarithm magnifies.
        root += root * (x.abs().ln() * inverse * inverse.mul_add(-n, 1.0));
    }
    if is_odd { root.copysign(x) } else { root }
}
