//! The grammar's actions for expressions: literals, operator precedence and vector literals.

use super::Builder;
use crate::ast::{Element, Expr, ExprKind, TypeName, UnaryOperator};
use crate::literal::{self, Number};
use crate::token::{Kind, Token};

/// An operator that has its left operand, and its middle one if it is `?:`.
pub struct Waiting<'a> {
    left: &'a Expr<'a>,
    middle: Option<&'a Expr<'a>>,
    operator: Token,
    /// Higher binds tighter.
    level: u8,
}

const ASSIGNMENT_LEVEL: u8 = 0;
const CONDITIONAL_LEVEL: u8 = 1;

impl<'a> Builder<'_, 'a> {
    #[inline]
    pub(super) fn expr(&self, at: u32, kind: ExprKind<'a>) -> &'a Expr<'a> {
        self.arena.alloc(Expr { location: self.location(at), kind })
    }

    /// Reports a faulty literal, and stands in for it.
    fn literal(&mut self, at: u32, kind: Result<ExprKind<'a>, String>) -> &'a Expr<'a> {
        let kind = kind.unwrap_or_else(|text| {
            self.error(self.location(at), text);
            ExprKind::Integer(0, Element::Int)
        });
        self.expr(at, kind)
    }

    pub(super) fn number(&mut self, at: u32) -> &'a Expr<'a> {
        let unsuffixed = if self.context.options.single_precision_constant { Element::Float } else { Element::Double };
        let kind = literal::number(self.text(at), unsuffixed).map(|number| match number {
            Number::Integer(integer) => ExprKind::Integer(integer.value, integer.element()),
            Number::Float(value, element) => ExprKind::Float(value, element),
        });
        if matches!(kind, Ok(ExprKind::Float(f64::INFINITY, _)))
            && let Some(diagnostics) = &mut self.diagnostics
        {
            diagnostics.warning(self.tokens[at as usize].location, "constant is too large for its type");
        }
        self.literal(at, kind)
    }

    pub(super) fn character(&mut self, at: u32) -> &'a Expr<'a> {
        let value = literal::character(self.text(at));
        self.literal(at, value.map(|value| ExprKind::Integer(i64::from(value) as u64, Element::Int)))
    }

    pub(super) fn string(&mut self, start: u32, end: u32) -> &'a [u8] {
        let mut bytes = Vec::new();
        for &token in self.tokens[start as usize..end as usize].iter().filter(|token| token.kind == Kind::String) {
            if let Err(text) = literal::string(token.text(self.context.names), &mut bytes) {
                self.error(token.location, text);
            }
        }
        self.arena.alloc_slice_copy(&bytes)
    }

    pub(super) fn prefix(&self, at: u32, operand: &'a Expr<'a>) -> &'a Expr<'a> {
        let operator = self.token(at).kind.as_prefix().expect("the grammar takes only prefix operators");
        self.expr(at, ExprKind::Unary(operator, operand))
    }

    pub(super) fn postfix_step(&self, at: u32, operand: &'a Expr<'a>) -> &'a Expr<'a> {
        let operator = match self.token(at).kind {
            Kind::Step(UnaryOperator::PreIncrement) => UnaryOperator::PostIncrement,
            _ => UnaryOperator::PostDecrement,
        };
        self.expr(at, ExprKind::Unary(operator, operand))
    }

    /// Adds to the list of operators that starts at `base` on the stack, or starts one. Returns its base.
    pub(super) fn push_operator(
        &mut self,
        base: Option<usize>,
        left: &'a Expr<'a>,
        at: u32,
        middle: Option<&'a Expr<'a>>,
    ) -> usize {
        let base = base.unwrap_or(self.operators.len());
        let operator = self.token(at);
        let level = match operator.kind.as_binary() {
            Some(binary) => CONDITIONAL_LEVEL + binary.precedence(),
            None if operator.kind == Kind::Question => CONDITIONAL_LEVEL,
            None => ASSIGNMENT_LEVEL,
        };
        let groups_rightwards = level <= CONDITIONAL_LEVEL;
        let left = self.apply_operators(base, left, level + u8::from(groups_rightwards));
        self.operators.push(Waiting { left, middle, operator, level });
        base
    }

    /// Gives `right` to the waiting operators of at least `level`, innermost first.
    pub(super) fn apply_operators(&mut self, base: usize, mut right: &'a Expr<'a>, level: u8) -> &'a Expr<'a> {
        while self.operators[base..].last().is_some_and(|last| last.level >= level)
            && let Some(Waiting { left, middle, operator: token, .. }) = self.operators.pop()
        {
            let may_contract = !token.has(Token::UNCONTRACTED);
            let assign = |operator| ExprKind::Assign { operator, may_contract, target: left, value: right };
            let kind = match (token.kind.as_binary(), token.kind) {
                (Some(operator), _) => ExprKind::Binary { operator, may_contract, left, right },
                (_, Kind::Question) => ExprKind::Conditional { condition: left, then: middle, otherwise: right },
                (_, Kind::Assign(operator)) => assign(Some(operator)),
                _ => assign(None),
            };
            right = self.arena.alloc(Expr { location: token.location, kind });
        }
        right
    }

    pub(super) fn cast(&self, at: u32, ty: &'a TypeName<'a>, operand: &'a Expr<'a>) -> &'a Expr<'a> {
        self.expr(at, ExprKind::Cast { ty, operand, if_vector: self.vector_reading(at, ty, operand) })
    }

    /// `operand`, with the parenthesized list that its postfix operators apply to made a vector literal.
    fn vector_reading(&self, at: u32, ty: &'a TypeName<'a>, operand: &'a Expr<'a>) -> Option<&'a Expr<'a>> {
        let reading = |base| self.vector_reading(at, ty, base);
        let kind = match operand.kind {
            ExprKind::Parenthesized(inner) => {
                let parts = match inner.kind {
                    ExprKind::Comma(parts) => parts,
                    _ => std::slice::from_ref(self.arena.alloc(inner)),
                };
                return Some(self.expr(at, ExprKind::VectorLiteral(ty, parts)));
            }
            ExprKind::Member { base, name, is_arrow } => ExprKind::Member { base: reading(base)?, name, is_arrow },
            ExprKind::Index(base, index) => ExprKind::Index(reading(base)?, index),
            _ => return None,
        };
        Some(self.arena.alloc(Expr { kind, ..*operand }))
    }
}
