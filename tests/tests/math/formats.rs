//! The three float types, their edge values, and errors in their ulps. Every value is held as an `f64`.

use half::f16;

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Half,
    Float,
    Double,
}

impl Format {
    pub fn name(self) -> &'static str {
        ["half", "float", "double"][self as usize]
    }

    fn fraction_bits(self) -> i32 {
        [10, 23, 52][self as usize]
    }

    pub fn bias(self) -> i32 {
        [15, 127, 1023][self as usize]
    }

    pub fn least_normal(self) -> f64 {
        libm::ldexp(1.0, 1 - self.bias())
    }

    /// The distance between neighbours at a finite value.
    pub fn ulp(self, value: f64) -> f64 {
        libm::ldexp(1.0, libm::ilogb(value).max(1 - self.bias()) - self.fraction_bits())
    }

    pub fn round(self, value: f64) -> f64 {
        if !value.is_finite() {
            return value;
        }
        let rounded = (value / self.ulp(value)).round_ties_even() * self.ulp(value);
        if libm::ilogb(rounded) > self.bias() { value * f64::INFINITY } else { rounded }
    }

    pub fn with_bits(self, bits: u64) -> f64 {
        match self {
            Self::Half => f16::from_bits(bits as u16).into(),
            Self::Float => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// Where the specification prescribes results, and where algorithms change their course.
    pub fn edges(self) -> Vec<f64> {
        let top = libm::ldexp(1.0, self.bias());
        let integers = libm::ldexp(1.0, self.fraction_bits());
        let tiny = self.ulp(0.0);
        let sizes = [
            [0.0, tiny, 2.0 * tiny, 3.0 * tiny, self.least_normal() - tiny, self.least_normal()],
            [0.5 - self.ulp(0.25), 0.5, 1.0 - self.ulp(0.5), 1.0, 1.0 + self.ulp(1.0), 1.5],
            [2.0, 3.0, 8.0, 9.0, integers - 0.5, integers + 1.0],
            // The first two are the float and the double nearest to a multiple of pi / 2.
            [
                libm::ldexp(16367173.0, 72),
                libm::ldexp(6381956970095103.0, 797),
                top,
                top - self.ulp(top) + top,
                f64::INFINITY,
                f64::NAN,
            ],
        ];
        sizes.as_flattened().iter().flat_map(|&size| [self.round(size), -self.round(size)]).collect()
    }

    /// In ulps. It is infinite for a wrong sign, and for missing a zero, an infinity or a NaN.
    pub fn error(self, actual: f64, exact: f64) -> f64 {
        if actual.is_nan() && exact.is_nan() || actual.to_bits() == exact.to_bits() {
            return 0.0;
        }
        let is_prescribed = !exact.is_finite() || exact == 0.0;
        if is_prescribed || actual.is_nan() || actual.is_sign_negative() != exact.is_sign_negative() {
            return f64::INFINITY;
        }
        if actual.is_infinite() {
            // It stands for every value from the first power of two that is too large.
            let top = libm::ldexp(1.0, self.bias());
            return (top - exact.abs() + top).max(0.0) / self.ulp(top);
        }
        (actual - exact).abs() / self.ulp(exact)
    }
}
