//! The `printf` of kernels: C99's conversions and OpenCL's vector specifier, free of the host's locale.
//!
//! Each call's text stays in one piece. A launch's text is passed on when the buffer fills and when the launch ends,
//! so none is lost.

use std::ffi::CStr;
use std::sync::{Arc, Mutex};

use ir::abi::{PrintArgument, Printer};

use crate::{lock, os};

/// How much text a launch holds back.
pub const PRINTF_BUFFER_BYTES: usize = 1 << 20;
/// The largest field width or precision.
const MAX_FIELD: usize = 1 << 15;

/// Takes kernels' text in place of standard output.
pub type PrintSink = Arc<dyn Fn(&[u8]) + Send + Sync>;

pub(crate) struct PrintBuffer {
    text: Mutex<Vec<u8>>,
    sink: Option<PrintSink>,
}

impl PrintBuffer {
    pub(crate) fn new(sink: Option<PrintSink>) -> Self {
        Self { text: Mutex::default(), sink }
    }

    pub(crate) fn flush(&self) {
        self.drain(&mut lock(&self.text));
    }

    fn drain(&self, text: &mut Vec<u8>) {
        match &self.sink {
            _ if text.is_empty() => {}
            Some(sink) => sink(text),
            None => os::write_standard_output(text),
        }
        text.clear();
    }
}

impl Printer for PrintBuffer {
    unsafe fn print(&self, format: *const u8, arguments: *const u64) -> i32 {
        // SAFETY: the trait's contract.
        let Some(piece) = (unsafe { render(CStr::from_ptr(format.cast()).to_bytes(), arguments) }) else { return -1 };
        let mut text = lock(&self.text);
        text.extend(piece);
        if text.len() >= PRINTF_BUFFER_BYTES {
            self.drain(&mut text);
        }
        0
    }
}

/// `None` if the format is malformed or an argument is missing.
///
/// # Safety
/// As for [`Printer::print`].
unsafe fn render(mut format: &[u8], mut words: *const u64) -> Option<Vec<u8>> {
    let mut text = Vec::new();
    while let Some(&byte) = format.split_off_first() {
        if byte != b'%' || skip(&mut format, b"%") {
            text.push(byte);
            continue;
        }
        let conversion = Conversion::parse(&mut format)?;
        // SAFETY: a header is followed by its lanes, and the zero word that ends the run is never passed.
        let (argument, lanes) = unsafe {
            let argument = PrintArgument::from_word(Some(*words).filter(|&word| word != 0)?);
            let lanes = std::slice::from_raw_parts(words.add(1), argument.lanes.into());
            words = lanes.as_ptr_range().end;
            (argument, lanes)
        };
        for (index, &bits) in lanes.iter().take(conversion.lanes).enumerate() {
            if index > 0 {
                text.push(b',');
            }
            match conversion.letter {
                b's' if bits == 0 => conversion.pad(&mut text, "", b"(null)", false),
                b's' if argument.lane_bytes == 8 && !argument.is_float => {
                    // SAFETY: strings among the arguments end in a zero byte.
                    let string = unsafe { CStr::from_ptr(bits as *const _) }.to_bytes();
                    let length = string.len().min(conversion.precision.unwrap_or(usize::MAX));
                    conversion.pad(&mut text, "", &string[..length], false);
                }
                b'c' => conversion.pad(&mut text, "", &[bits as u8], false),
                b'p' => conversion.pad(&mut text, "0x", format!("{bits:x}").as_bytes(), false),
                b'd' | b'i' | b'o' | b'u' | b'x' | b'X' => conversion.integer(&mut text, bits, argument.lane_bytes),
                b'a' | b'A' | b'e' | b'E' | b'f' | b'F' | b'g' | b'G' => {
                    let value = match argument.lane_bytes {
                        2 => half::f16::from_bits(bits as u16).to_f64(),
                        4 => f32::from_bits(bits as u32).into(),
                        _ => f64::from_bits(bits),
                    };
                    conversion.float(&mut text, value);
                }
                _ => return None,
            }
        }
    }
    Some(text)
}

fn skip(format: &mut &[u8], prefix: &[u8]) -> bool {
    format.strip_prefix(prefix).map(|rest| *format = rest).is_some()
}

/// Reads digits; none make 0.
fn number(format: &mut &[u8]) -> Option<usize> {
    let digits = format.split_off(..format.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
    digits
        .iter()
        .try_fold(0, |value, digit| Some(value * 10 + usize::from(digit - b'0')).filter(|&sum| sum <= MAX_FIELD))
}

#[derive(Default)]
struct Conversion {
    left: bool,
    plus: bool,
    space: bool,
    alternative: bool,
    zeros: bool,
    width: usize,
    precision: Option<usize>,
    lanes: usize,
    /// What the length modifier says an integer has.
    integer_bytes: u8,
    letter: u8,
}

impl Conversion {
    /// Reads what follows a `%`.
    fn parse(format: &mut &[u8]) -> Option<Self> {
        let mut conversion = Self::default();
        loop {
            *match format.first()? {
                b'-' => &mut conversion.left,
                b'+' => &mut conversion.plus,
                b' ' => &mut conversion.space,
                b'#' => &mut conversion.alternative,
                b'0' => &mut conversion.zeros,
                _ => break,
            } = true;
            format.split_off_first();
        }
        conversion.width = number(format)?;
        conversion.precision = if skip(format, b".") { Some(number(format)?) } else { None };
        conversion.lanes = if skip(format, b"v") { number(format)? } else { 1 };
        let modifiers = [("hh", 1), ("hl", 4), ("h", 2), ("ll", 8), ("l", 8), ("z", 8), ("t", 8), ("j", 8)];
        let modifier = modifiers.into_iter().find(|(spelling, _)| skip(format, spelling.as_bytes()));
        conversion.integer_bytes = modifier.map_or(4, |(_, bytes)| bytes);
        conversion.letter = *format.split_off_first()?;
        Some(conversion)
    }

    fn pad(&self, text: &mut Vec<u8>, prefix: &str, body: &[u8], takes_zeros: bool) {
        let gap = self.width.saturating_sub(prefix.len() + body.len());
        let (before, zeros, after) = match (self.left, self.zeros && takes_zeros) {
            (true, _) => (0, 0, gap),
            (false, true) => (0, gap, 0),
            (false, false) => (gap, 0, 0),
        };
        let start = text.len();
        text.resize(text.len() + before, b' ');
        text.extend(prefix.bytes());
        text.resize(text.len() + zeros, b'0');
        text.extend(body);
        text.resize(text.len() + after, b' ');
        if self.letter.is_ascii_uppercase() {
            text[start..].make_ascii_uppercase();
        }
    }

    fn sign(&self, negative: bool) -> &'static str {
        match (negative, self.plus, self.space) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (_, _, true) => " ",
            _ => "",
        }
    }

    fn integer(&self, text: &mut Vec<u8>, bits: u64, lane_bytes: u8) {
        let unused = 64 - 8 * u32::from(self.integer_bytes.min(lane_bytes));
        let (signed, unsigned) = (((bits << unused) as i64) >> unused, bits << unused >> unused);
        let least = self.precision.unwrap_or(1);
        let (prefix, mut digits) = match self.letter {
            b'd' | b'i' => (self.sign(signed < 0), format!("{:0least$}", signed.unsigned_abs())),
            b'u' => ("", format!("{unsigned:0least$}")),
            b'o' => ("", format!("{unsigned:0least$o}")),
            _ => (if self.alternative && unsigned != 0 { "0x" } else { "" }, format!("{unsigned:0least$x}")),
        };
        if least == 0 && unsigned == 0 {
            digits.clear();
        }
        if self.letter == b'o' && self.alternative && !digits.starts_with('0') {
            digits.insert(0, '0');
        }
        self.pad(text, prefix, digits.as_bytes(), self.precision.is_none());
    }

    fn float(&self, text: &mut Vec<u8>, value: f64) {
        let (sign, magnitude) = (self.sign(value.is_sign_negative()), value.abs());
        if !value.is_finite() {
            return self.pad(text, sign, if value.is_nan() { b"nan" } else { b"inf" }, false);
        }
        let precision = self.precision.unwrap_or(6);
        let letter = self.letter.to_ascii_lowercase();
        let fixed = |precision: usize| (format!("{magnitude:.precision$}"), String::new());
        let (mut digits, exponent) = match letter {
            b'a' => hexadecimal(magnitude, self.precision),
            b'f' => fixed(precision),
            _ => {
                let decimals = if letter == b'g' { precision.saturating_sub(1) } else { precision };
                let scientific = format!("{magnitude:.decimals$e}");
                let (digits, power) = scientific.split_once('e').unwrap_or_default();
                match power.parse::<isize>().unwrap_or(0) {
                    power if letter == b'g' && (-4..=decimals as isize).contains(&power) => {
                        fixed(decimals.saturating_add_signed(-power))
                    }
                    power => (digits.to_owned(), format!("e{power:+03}")),
                }
            }
        };
        if !digits.contains('.') {
            digits.push('.');
        }
        let trims = (letter == b'g' && !self.alternative) || (letter == b'a' && self.precision.is_none());
        let digits = if trims { digits.trim_end_matches('0') } else { &digits };
        let digits = if self.alternative { digits } else { digits.trim_end_matches('.') };
        let prefix = [sign, if letter == b'a' { "0x" } else { "" }].concat();
        self.pad(text, &prefix, [digits, &exponent].concat().as_bytes(), true);
    }
}

/// The digits and the exponent of `%a`, rounded to nearest even.
fn hexadecimal(magnitude: f64, precision: Option<usize>) -> (String, String) {
    const FRACTION_DIGITS: usize = 13;
    let (biased, fraction) = ((magnitude.to_bits() >> 52) as i32, magnitude.to_bits() & ((1 << 52) - 1));
    let power = if magnitude == 0.0 { 0 } else { biased.max(1) - 1023 };
    let significand = u64::from(biased != 0) << 52 | fraction;
    let precision = precision.unwrap_or(FRACTION_DIGITS);
    let kept = precision.min(FRACTION_DIGITS);
    let unit = 1 << (4 * (FRACTION_DIGITS - kept));
    let (quotient, remainder) = (significand / unit, significand % unit);
    let rounded = quotient + u64::from(2 * remainder + quotient % 2 > unit);
    let mut digits = format!("{rounded:0width$x}{}", "0".repeat(precision - kept), width = kept + 1);
    digits.insert(1, '.');
    (digits, format!("p{power:+}"))
}

#[cfg(test)]
mod tests {
    use std::ffi::CString;

    use super::*;

    fn ours(format: &str, lanes: &[u64], lane_bytes: u8, is_float: bool) -> Option<String> {
        let header = PrintArgument { lanes: lanes.len() as u8, lane_bytes, is_float }.to_word();
        let words = [&[header], lanes, &[0]].concat();
        // SAFETY: the words are one argument and the end mark, and no format here takes a string.
        unsafe { render(format.as_bytes(), words.as_ptr()) }.map(|text| String::from_utf8(text).unwrap())
    }

    macro_rules! theirs {
        ($format:expr, $value:expr) => {{
            let (format, mut text) = (CString::new($format.as_str()).unwrap(), [0u8; 512]);
            // SAFETY: the format takes one argument of this type, and the length is the buffer's.
            let length = unsafe { libc::snprintf(text.as_mut_ptr().cast(), text.len(), format.as_ptr(), $value) };
            Some(String::from_utf8(text[..length as usize].to_vec()).unwrap())
        }};
    }

    #[test]
    fn scalars_agree_with_the_c_library() {
        let floats = [0.0, -0.0, 0.5, 1.5, 2.5, 1.0, 100.0, 0.1, -1e-5, 1e-4, 99999.25, 1e6, 1e100, 5e-324];
        for flags in ["", "-", "+", " ", "#", "0", "+#0", "-0 "] {
            for field in ["", "9", ".0", ".1", "12.4", "30.17"] {
                for letters in ["d", "hhi", "hu", "o", "x", "X", "ld", "lx"] {
                    for value in [0i64, 1, -1, 8, 300, -70000, i32::MIN.into(), i64::MIN] {
                        let format = format!("[%{flags}{field}{letters}]");
                        assert_eq!(ours(&format, &[value as u64], 8, false), theirs!(format, value), "{format}");
                    }
                }
                for letter in "aAeEfFgG".chars() {
                    for value in floats.into_iter().chain([f64::NEG_INFINITY, f64::NAN]) {
                        let format = format!("[%{flags}{field}{letter}]");
                        assert_eq!(ours(&format, &[value.to_bits()], 8, true), theirs!(format, value), "{format}");
                    }
                }
            }
        }
    }

    #[test]
    fn vectors_are_converted_by_lane() {
        assert_eq!(ours("%3v2hhd%%", &[0xff, 2], 1, false).unwrap(), " -1,  2%");
        assert_eq!(ours("%.1v2hf", &[0x3c00, 0xc100], 2, true).unwrap(), "1.0,-2.5");
    }

    #[test]
    fn malformed_calls_fail() {
        for format in ["%", "%y", "%d %d", "%99999999999999999999d", "%s"] {
            assert_eq!(ours(format, &[1], 4, false), None, "{format}");
        }
    }
}
