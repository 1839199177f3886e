//! The expressions of `#if` and `#elif`, in 64-bit arithmetic that wraps.

use super::Preprocessor;
use crate::ast::{BinaryOperator, Element, UnaryOperator};
use crate::limits;
use crate::literal::{self, Number};
use crate::names::Names;
use crate::session::Stop;
use crate::source::Location;
use crate::token::{Kind, Token};

impl Preprocessor<'_, '_> {
    /// Evaluates the rest of the line. A faulty expression is reported and counts as false.
    pub(super) fn condition(&mut self, directive: Token) -> Result<bool, Stop> {
        self.is_in_condition = true;
        let tokens = self.expanded_line()?;
        self.is_in_condition = false;
        self.charge_spelling(&tokens, directive.location)?;
        let end = Token::new(Kind::End, self.file.lexer.location());
        let mut evaluator = Evaluator { tokens: &tokens, end, names: &self.session.names, depth: 0 };
        let value = evaluator.expression(true).and_then(|value| {
            evaluator.expect(Kind::End, "expected an operator")?;
            Ok(value.bits != 0)
        });
        Ok(value.unwrap_or_else(|(location, text)| {
            self.error(location, text);
            false
        }))
    }
}

#[derive(Clone, Copy)]
struct Value {
    bits: u64,
    is_unsigned: bool,
}

impl Value {
    fn signed(value: impl Into<i64>) -> Self {
        Self { bits: value.into() as u64, is_unsigned: false }
    }

    fn exact(self, is_unsigned: bool) -> i128 {
        if is_unsigned { self.bits.into() } else { (self.bits as i64).into() }
    }
}

type Outcome<T = Value> = Result<T, (Location, String)>;

/// Each method's `is_live` is false within an operand that is not evaluated, where dividing by zero is harmless.
struct Evaluator<'e> {
    tokens: &'e [Token],
    end: Token,
    names: &'e Names<'e>,
    depth: usize,
}

impl Evaluator<'_> {
    fn peek(&self) -> Token {
        *self.tokens.first().unwrap_or(&self.end)
    }

    fn next(&mut self) -> Token {
        *self.tokens.split_off_first().unwrap_or(&self.end)
    }

    fn expect(&mut self, kind: Kind, complaint: &str) -> Outcome<()> {
        let token = self.next();
        if token.kind == kind { Ok(()) } else { Err((token.location, complaint.to_owned())) }
    }

    fn nested(&mut self, parse: impl FnOnce(&mut Self) -> Outcome) -> Outcome {
        if self.depth == limits::PREPROCESSOR_NESTING {
            return Err((self.peek().location, format!("the nesting in '#if' exceeds the limit of {}", self.depth)));
        }
        self.depth += 1;
        let value = parse(self);
        self.depth -= 1;
        value
    }

    fn expression(&mut self, is_live: bool) -> Outcome {
        loop {
            let value = self.conditional(is_live)?;
            if self.peek().kind != Kind::Comma {
                return Ok(value);
            }
            self.next();
        }
    }

    fn conditional(&mut self, is_live: bool) -> Outcome {
        let condition = self.binary(1, is_live)?;
        if self.peek().kind != Kind::Question {
            return Ok(condition);
        }
        self.next();
        let holds = condition.bits != 0;
        let then = self.nested(|this| this.expression(is_live && holds))?;
        self.expect(Kind::Colon, "expected ':'")?;
        let otherwise = self.nested(|this| this.conditional(is_live && !holds))?;
        let bits = if holds { then.bits } else { otherwise.bits };
        Ok(Value { bits, is_unsigned: then.is_unsigned || otherwise.is_unsigned })
    }

    fn binary(&mut self, least_precedence: u8, is_live: bool) -> Outcome {
        let mut left = self.unary(is_live)?;
        while let Some(operator) = self.peek().kind.as_binary().filter(|next| next.precedence() >= least_precedence) {
            let location = self.next().location;
            let is_decided = match operator {
                BinaryOperator::LogicalAnd => left.bits == 0,
                BinaryOperator::LogicalOr => left.bits != 0,
                _ => false,
            };
            let right = self.binary(operator.precedence() + 1, is_live && !is_decided)?;
            if matches!(operator, BinaryOperator::Divide | BinaryOperator::Remainder) && right.bits == 0 && is_live {
                return Err((location, "division by zero in '#if'".to_owned()));
            }
            left = apply(operator, left, right);
        }
        Ok(left)
    }

    fn unary(&mut self, is_live: bool) -> Outcome {
        let token = self.next();
        let text = token.text(self.names);
        let located = |complaint: String| (token.location, complaint);
        let mut operand = || self.nested(|this| this.unary(is_live));
        match (token.kind, token.kind.as_prefix()) {
            (_, Some(UnaryOperator::Plus)) => operand(),
            (_, Some(UnaryOperator::Negate)) => operand().map(|it| Value { bits: it.bits.wrapping_neg(), ..it }),
            (_, Some(UnaryOperator::Complement)) => operand().map(|it| Value { bits: !it.bits, ..it }),
            (_, Some(UnaryOperator::Not)) => operand().map(|it| Value::signed(it.bits == 0)),
            (Kind::Name, _) => Ok(Value::signed(text == "true")),
            (Kind::Character, _) => literal::character(text).map(Value::signed).map_err(located),
            (Kind::Number, _) => match literal::number(text, Element::Double).map_err(located)? {
                Number::Integer(it) => Ok(Value { bits: it.value, is_unsigned: it.is_unsigned || it.value >> 63 != 0 }),
                Number::Float(..) => Err(located("a floating constant is not allowed in '#if'".to_owned())),
            },
            (Kind::LeftParenthesis, _) => {
                let value = self.nested(|this| this.expression(is_live))?;
                self.expect(Kind::RightParenthesis, "expected ')'")?;
                Ok(value)
            }
            _ => Err(located("expected a value".to_owned())),
        }
    }
}

fn apply(operator: BinaryOperator, left: Value, right: Value) -> Value {
    use BinaryOperator::*;
    let is_unsigned = left.is_unsigned || (right.is_unsigned && !matches!(operator, ShiftLeft | ShiftRight));
    let (first, second) = (left.exact(is_unsigned), right.exact(is_unsigned));
    let result = match operator {
        Multiply => first.wrapping_mul(second),
        Divide => first.checked_div(second).unwrap_or(0),
        Remainder => first.checked_rem(second).unwrap_or(0),
        Add => first + second,
        Subtract => first - second,
        ShiftLeft => first << right.bits.min(64),
        ShiftRight => first >> right.bits.min(64),
        BitAnd => first & second,
        BitXor => first ^ second,
        BitOr => first | second,
        Less => return Value::signed(first < second),
        Greater => return Value::signed(first > second),
        LessEqual => return Value::signed(first <= second),
        GreaterEqual => return Value::signed(first >= second),
        Equal => return Value::signed(first == second),
        NotEqual => return Value::signed(first != second),
        LogicalAnd => return Value::signed(first != 0 && second != 0),
        LogicalOr => return Value::signed(first != 0 || second != 0),
    };
    Value { bits: result as u64, is_unsigned }
}
