//! The values of numbers, character constants and strings.

use crate::ast::Element;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Number {
    /// With no regard yet to the width of `int`.
    Integer(Integer),
    Float(f64, Element),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Integer {
    pub value: u64,
    pub is_unsigned: bool,
    is_long: bool,
    is_decimal: bool,
}

impl Integer {
    /// The first type that holds the value, among those that the spelling allows.
    pub fn element(self) -> Element {
        if !self.is_long && !self.is_unsigned && i32::try_from(self.value).is_ok() {
            Element::Int
        } else if !self.is_long && (self.is_unsigned || !self.is_decimal) && u32::try_from(self.value).is_ok() {
            Element::UInt
        } else if !self.is_unsigned && i64::try_from(self.value).is_ok() {
            Element::Long
        } else {
            Element::ULong
        }
    }
}

/// Decodes a preprocessing number. A floating one without a suffix has the type `unsuffixed`.
pub fn number(text: &str, unsuffixed: Element) -> Result<Number, String> {
    let (radix, body) = match text.as_bytes() {
        [b'0', b'x' | b'X', ..] => (16, &text[2..]),
        [b'0', b'b' | b'B', ..] => (2, &text[2..]),
        _ => (10, text),
    };
    let length = body.bytes().take_while(|&byte| char::from(byte).is_digit(radix.max(10))).count();
    let (digits, suffix) = body.split_at(length);
    if matches!((radix, suffix.bytes().next()), (10 | 16, Some(b'.' | b'e' | b'E')) | (16, Some(b'p' | b'P'))) {
        return float(body, radix, unsuffixed).ok_or_else(|| format!("invalid floating constant '{text}'"));
    }
    let radix = if radix == 10 && digits.len() > 1 && digits.starts_with('0') { 8 } else { radix };
    let length_suffix = suffix.strip_prefix(['u', 'U']).or_else(|| suffix.strip_suffix(['u', 'U']));
    let is_long = match length_suffix.unwrap_or(suffix) {
        "" => false,
        "l" | "L" | "ll" | "LL" => true,
        _ => return Err(format!("invalid suffix '{suffix}' on an integer constant")),
    };
    let value = u64::from_str_radix(digits, radix).map_err(|error| match error.kind() {
        std::num::IntErrorKind::PosOverflow => "integer constant is too large for any integer type".to_owned(),
        _ => format!("invalid integer constant '{text}'"),
    })?;
    Ok(Number::Integer(Integer { value, is_unsigned: length_suffix.is_some(), is_long, is_decimal: radix == 10 }))
}

fn float(body: &str, radix: u32, unsuffixed: Element) -> Option<Number> {
    let digits = body.strip_suffix(['f', 'F', 'h', 'H', 'l', 'L']).unwrap_or(body);
    let element = match &body[digits.len()..] {
        "f" | "F" => Element::Float,
        "h" | "H" => Element::Half,
        "l" | "L" => Element::Double,
        _ => unsuffixed,
    };
    let value = match (radix, element) {
        (16, _) => hexadecimal_float(digits, element)?,
        (_, Element::Float) => f64::from(digits.parse::<f32>().ok()?),
        (_, Element::Double) => digits.parse().ok()?,
        _ => {
            // Anything larger is infinite as a half, and the scaling keeps every bit that can affect the rounding.
            let value = digits.parse::<f64>().ok()?.min(1e5);
            round((value * power_of_two(100)) as u128, -100, element)
        }
    };
    Some(Number::Float(value, element))
}

fn hexadecimal_float(text: &str, element: Element) -> Option<f64> {
    let (digits, exponent) = text.split_once(['p', 'P'])?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let is_decimal = exponent.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'+' | b'-'));
    let written = exponent.parse::<f64>().ok().filter(|_| is_decimal && whole.len() + fraction.len() > 0)?;
    let mut exponent = written.clamp(-1e12, 1e12) as i64 - 4 * fraction.len() as i64;
    let mut significand = 0u128;
    for digit in whole.chars().chain(fraction.chars()) {
        let digit = u128::from(digit.to_digit(16)?);
        if significand >> 120 == 0 {
            significand = significand << 4 | digit;
        } else {
            significand |= u128::from(digit != 0);
            exponent += 4;
        }
    }
    Some(round(significand, exponent, element))
}

/// The value of the type that is nearest to `significand * 2^exponent`, with ties to even.
fn round(significand: u128, exponent: i64, element: Element) -> f64 {
    let (precision, least_exponent, greatest) = match element {
        Element::Half => (11, -24, 65504.0),
        Element::Float => (24, -149, f64::from(f32::MAX)),
        _ => (53, -1074, f64::MAX),
    };
    let width = i64::from(u128::BITS - significand.leading_zeros());
    let dropped = (width - precision).max(least_exponent - exponent).max(0);
    if significand == 0 || dropped > width {
        return 0.0;
    }
    let kept = significand >> dropped;
    let (twice_rest, unit) = ((significand - (kept << dropped)) * 2, 1 << dropped);
    let kept = kept + u128::from(twice_rest > unit || (twice_rest == unit && kept % 2 == 1));
    // Two factors, because the whole scale may be beyond a normal double.
    let scale = (exponent + dropped).min(2000);
    let value = kept as f64 * power_of_two(scale / 2) * power_of_two(scale - scale / 2);
    if value > greatest { f64::INFINITY } else { value }
}

fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

/// The value of a character constant. Several characters pack into an `int`, the first highest.
pub fn character(text: &str) -> Result<i32, String> {
    let (prefix, body) = split_quoted(text);
    let mut units = Vec::new();
    for piece in (Pieces { rest: body }) {
        match piece? {
            Piece::Character(letter) if !prefix.is_empty() => units.push(letter.into()),
            Piece::Unit(unit) if !prefix.is_empty() => units.push(unit),
            piece => units.extend(piece.bytes(&mut [0; 4])?.iter().map(|&byte| u32::from(byte))),
        }
    }
    match units[..] {
        [] => Err("empty character constant".to_owned()),
        [unit] if prefix.is_empty() => Ok(i32::from(unit as i8)),
        _ => Ok(units.iter().fold(0, |value, &unit| value << 8 | unit) as i32),
    }
}

/// Appends the bytes of a string literal.
pub fn string(text: &str, bytes: &mut Vec<u8>) -> Result<(), String> {
    let (prefix, body) = split_quoted(text);
    if !matches!(prefix, "" | "u8") {
        return Err("wide string literals are not supported".to_owned());
    }
    for piece in (Pieces { rest: body }) {
        bytes.extend_from_slice(piece?.bytes(&mut [0; 4])?);
    }
    Ok(())
}

/// A string literal, on one line, whose value is `text`.
pub fn quote(text: &str) -> String {
    let escaped = text.replace('\\', "\\\\").replace('"', "\\\"").replace('\n', "\\n").replace('\r', "\\r");
    format!("\"{escaped}\"")
}

/// The prefix of a literal, and what is between its quotes.
pub fn split_quoted(text: &str) -> (&str, &str) {
    text[..text.len() - 1].split_once(['"', '\'']).unwrap_or_default()
}

enum Piece {
    Character(char),
    /// From an octal or hexadecimal escape.
    Unit(u32),
}

impl Piece {
    fn bytes(self, buffer: &mut [u8; 4]) -> Result<&[u8], String> {
        match self {
            Self::Character(letter) => Ok(letter.encode_utf8(buffer).as_bytes()),
            Self::Unit(unit) => {
                buffer[0] = u8::try_from(unit).map_err(|_| "escape sequence is out of range")?;
                Ok(&buffer[..1])
            }
        }
    }
}

struct Pieces<'t> {
    rest: &'t str,
}

impl Pieces<'_> {
    fn letter(&mut self) -> Option<char> {
        let letter = self.rest.chars().next()?;
        self.rest = &self.rest[letter.len_utf8()..];
        Some(letter)
    }

    fn digits(&mut self, radix: u32, count: std::ops::RangeInclusive<usize>) -> Option<u32> {
        let length = self.rest.chars().take(*count.end()).take_while(|digit| digit.is_digit(radix)).count();
        let (digits, rest) = self.rest.split_at(length);
        self.rest = rest;
        u32::from_str_radix(digits, radix).ok().filter(|_| count.contains(&length))
    }

    fn escape(&mut self) -> Option<Piece> {
        if let Some(unit) = self.digits(8, 1..=3) {
            return Some(Piece::Unit(unit));
        }
        Some(Piece::Character(match self.letter()? {
            'x' => return self.digits(16, 1..=usize::MAX).map(Piece::Unit),
            'u' => char::from_u32(self.digits(16, 4..=4)?)?,
            'U' => char::from_u32(self.digits(16, 8..=8)?)?,
            'a' => '\x07',
            'b' => '\x08',
            'e' | 'E' => '\x1b',
            'f' => '\x0c',
            'n' => '\n',
            'r' => '\r',
            't' => '\t',
            'v' => '\x0b',
            other => other,
        }))
    }
}

impl Iterator for Pieces<'_> {
    type Item = Result<Piece, String>;

    fn next(&mut self) -> Option<Self::Item> {
        Some(match self.letter()? {
            '\\' => self.escape().ok_or_else(|| "invalid escape sequence".to_owned()),
            letter => Ok(Piece::Character(letter)),
        })
    }
}
