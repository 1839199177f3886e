//! Lists of numbers in a test's text, as bytes.

use std::ops::Range;
use std::str::FromStr;

use half::f16;

use crate::Result;

/// A scalar type.
#[derive(Clone, Copy)]
pub struct Kind {
    bytes: usize,
    class: Class,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Signed,
    Unsigned,
    Float,
}

impl FromStr for Kind {
    type Err = String;

    fn from_str(name: &str) -> Result<Self, String> {
        let (bytes, class) = match name {
            "char" => (1, Class::Signed),
            "uchar" => (1, Class::Unsigned),
            "short" => (2, Class::Signed),
            "ushort" => (2, Class::Unsigned),
            "int" => (4, Class::Signed),
            "uint" => (4, Class::Unsigned),
            "long" => (8, Class::Signed),
            "ulong" => (8, Class::Unsigned),
            "half" => (2, Class::Float),
            "float" => (4, Class::Float),
            "double" => (8, Class::Float),
            _ => return Err(format!("{name:?} is no scalar type")),
        };
        Ok(Self { bytes, class })
    }
}

fn parse_integer(text: &str) -> Result<i128> {
    Ok(text.strip_prefix("0x").map_or_else(|| text.parse(), |digits| i128::from_str_radix(digits, 16))?)
}

fn parse_range(text: &str) -> Result<Range<i128>> {
    let (start, end) = text.split_once("..").ok_or_else(|| format!("{text:?} is no range"))?;
    Ok(parse_integer(start)?..parse_integer(end)?)
}

impl Kind {
    pub const UINT: Self = Self { bytes: 4, class: Class::Unsigned };

    /// The bytes of a list, which is repeated to fill `length` elements if that is given.
    pub fn bytes_of(self, list: &str, length: Option<usize>, seed: u64) -> Result<Vec<u8>> {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut values = Vec::new();
        for word in list.split_whitespace() {
            if let Some(range) = word.strip_prefix("random") {
                let range = range.strip_prefix('=').map(parse_range).transpose()?;
                let length = length.ok_or("random values need a length")?;
                values.resize_with(length, || self.random(&mut random, range.clone()));
            } else if word.contains("..") {
                values.extend(parse_range(word)?.map(|number| self.integer_bits(number)));
            } else if self.class == Class::Float && !word.starts_with("0x") {
                values.push(self.float_bits(word.parse()?));
            } else {
                values.push(parse_integer(word)? as u64);
            }
        }
        let length = length.unwrap_or(values.len());
        if values.len() > length {
            return Err(format!("{} values do not fit in {length} elements", values.len()).into());
        }
        let values = values.into_iter().cycle().chain(std::iter::repeat(0)).take(length);
        Ok(values.flat_map(|bits| bits.to_le_bytes().into_iter().take(self.bytes)).collect())
    }

    fn random(self, random: &mut fastrand::Rng, range: Option<Range<i128>>) -> u64 {
        match (self.class, range) {
            (_, None) => random.u64(..),
            (Class::Float, Some(Range { start, end })) => {
                self.float_bits(start as f64 + random.f64() * (end - start) as f64)
            }
            (_, Some(range)) => random.i128(range) as u64,
        }
    }

    fn integer_bits(self, number: i128) -> u64 {
        if self.class == Class::Float { self.float_bits(number as f64) } else { number as u64 }
    }

    fn float_bits(self, number: f64) -> u64 {
        match self.bytes {
            2 => f16::from_f64(number).to_bits().into(),
            4 => (number as f32).to_bits().into(),
            _ => number.to_bits(),
        }
    }

    fn float_value(self, bits: u64) -> f64 {
        match self.bytes {
            2 => f16::from_bits(bits as u16).into(),
            4 => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits),
        }
    }

    fn show(self, bits: u64) -> String {
        let unused = 64 - 8 * self.bytes;
        match self.class {
            Class::Signed => ((bits << unused) as i64 >> unused).to_string(),
            Class::Unsigned => bits.to_string(),
            Class::Float => format!("{:?} ({bits:#x})", self.float_value(bits)),
        }
    }

    fn are_close(self, first: u64, second: u64, ulps: u64) -> bool {
        let are_nan = [first, second].map(|bits| self.float_value(bits).is_nan());
        match self.class {
            Class::Float if are_nan.contains(&true) => !are_nan.contains(&false),
            Class::Float => first.abs_diff(second) <= ulps,
            _ => first == second,
        }
    }

    fn elements(self, bytes: &[u8]) -> impl Iterator<Item = u64> {
        bytes.chunks(self.bytes).map(|element| element.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)))
    }

    /// Any NaN equals any other.
    pub fn compare(self, actual: &[u8], expected: &[u8], ulps: u64) -> Result<(), String> {
        if actual.len() != expected.len() {
            return Err("the initial and the expected values differ in number".into());
        }
        let pairs = self.elements(actual).zip(self.elements(expected)).enumerate();
        let mut wrong = pairs.filter(|&(_, (actual, expected))| !self.are_close(actual, expected, ulps));
        let Some((index, (actual, expected))) = wrong.next() else { return Ok(()) };
        let (actual, expected, others) = (self.show(actual), self.show(expected), wrong.count());
        Err(format!("element {index} is {actual}, not {expected}; {others} more differ"))
    }
}
