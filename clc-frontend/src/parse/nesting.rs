//! Bounds the height of the syntax tree before it is built, and with it the stack of the parser and of later stages.
//!
//! Within one pair of brackets, each operator and each statement with a body may add a level, until the expression or
//! the statement ends. The estimate errs only upwards, give or take a constant for each level.

use crate::ast::BinaryOperator;
use crate::limits;
use crate::session::{Session, Stop};
use crate::token::{Kind, Token};

/// The levels counted so far within one pair of brackets.
#[derive(Clone, Copy, Default)]
struct Bracket {
    /// The levels above it.
    outer: u32,
    statements: u32,
    /// Operators between terms, which bind no tighter than `+`.
    links: u32,
    /// Operators within the current term, and the height of the tallest bracket in it.
    term_operators: u32,
    term_bracket: u32,
    tallest_term: u32,
    /// The height of the tallest finished expression, with its statements.
    tallest: u32,
    /// Each `?` whose `:` is yet to come.
    questions: u32,
    /// Each `do` whose `while` is yet to come.
    open_loops: u32,
    is_call: bool,
}

impl Bracket {
    fn end_term(&mut self) {
        self.tallest_term = self.tallest_term.max(self.term_operators + self.term_bracket);
        (self.term_operators, self.term_bracket) = (0, 0);
    }

    fn end_expression(&mut self) {
        self.tallest = self.tallest.max(self.height());
        self.end_term();
        (self.links, self.tallest_term) = (0, 0);
    }

    fn height(&self) -> u32 {
        self.statements + self.links + self.tallest_term.max(self.term_operators + self.term_bracket)
    }

    /// Ends a statement, and with it those around it unless `next` continues one of them.
    fn end_statement(&mut self, next: Kind) {
        self.end_expression();
        if next == Kind::While && self.open_loops > 0 {
            // The `while` will be counted in place of its `do`.
            self.open_loops -= 1;
            self.statements -= 1;
        } else if next != Kind::Else {
            (self.statements, self.questions, self.open_loops) = (0, 0, 0);
        }
    }
}

pub fn check(session: &mut Session, tokens: &[Token]) -> Result<(), Stop> {
    // No token adds more than a level.
    if tokens.len() <= limits::NESTING as usize {
        return Ok(());
    }
    let mut enclosing = Vec::new();
    let mut bracket = Bracket::default();
    // Whether the previous token certainly ends an operand. A parenthesis might end a cast.
    let mut follows_operand = false;
    for (index, token) in tokens.iter().enumerate() {
        let next = || tokens.get(index + 1).map_or(Kind::End, |next| next.kind);
        let was_operand = std::mem::take(&mut follows_operand);
        match token.kind {
            Kind::Name | Kind::Number => {
                follows_operand = true;
                continue;
            }
            Kind::LeftParenthesis | Kind::LeftBracket | Kind::LeftBrace => {
                bracket.term_operators += 1;
                enclosing.push(bracket);
                let outer = bracket.outer + bracket.statements + bracket.links + bracket.term_operators;
                bracket = Bracket { outer, is_call: was_operand, ..Bracket::default() };
            }
            Kind::RightParenthesis | Kind::RightBracket | Kind::RightBrace => {
                bracket.end_expression();
                let inner = std::mem::replace(&mut bracket, enclosing.pop().unwrap_or_default());
                bracket.term_bracket = bracket.term_bracket.max(inner.tallest);
                follows_operand = inner.is_call || token.kind == Kind::RightBracket;
                // Only an operator or a closing bracket can follow a compound literal.
                if token.kind == Kind::RightBrace && (next().punctuation().is_none() || next() == Kind::LeftBrace) {
                    bracket.end_statement(next());
                }
            }
            Kind::Semicolon => bracket.end_statement(next()),
            Kind::Comma | Kind::Colon if bracket.questions == 0 => bracket.end_expression(),
            Kind::Colon => bracket.questions -= 1,
            Kind::If | Kind::Switch | Kind::For | Kind::While | Kind::Do => {
                bracket.end_expression();
                bracket.statements += 1;
                bracket.open_loops += u32::from(token.kind == Kind::Do);
            }
            Kind::Binary(BinaryOperator::Divide | BinaryOperator::Remainder) => bracket.term_operators += 1,
            Kind::PrefixOrBinary(_) if !was_operand => bracket.term_operators += 1,
            Kind::PrefixOrBinary(_) | Kind::Binary(_) | Kind::Equals | Kind::Assign(_) | Kind::Question => {
                bracket.end_term();
                bracket.links += 1;
                bracket.questions += u32::from(token.kind == Kind::Question);
            }
            Kind::Star | Kind::Prefix(_) | Kind::Step(_) | Kind::Dot | Kind::Arrow | Kind::SizeOf | Kind::AlignOf => {
                bracket.term_operators += 1;
            }
            _ => continue,
        }
        if bracket.outer + bracket.height() > limits::NESTING {
            let what = "the nesting of brackets, operators and statements";
            return Err(session.exceed(token.location, what, limits::NESTING as usize));
        }
    }
    Ok(())
}
