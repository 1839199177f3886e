//! Macro expansion (C99 6.10.3).
//!
//! A call is replaced by pushing its result onto the pending tokens, above a marker. Until the marker is popped the
//! macro counts as expanding, and its name, if met, is painted so that it is never expanded. That is why expansion
//! ends. An argument is expanded alone, at most once, by pushing it above an `End`.

use std::ops::Range;

use super::Preprocessor;
use super::define::{Definition, Macro};
use super::predefined::{self, Dynamic};
use crate::session::Stop;
use crate::source::Location;
use crate::token::{Kind, Lexer, Token};
use crate::{limits, literal};

/// The buffers of one call, kept for the next.
#[derive(Default)]
pub struct Scratch {
    written: Vec<Token>,
    expanded: Vec<Token>,
    arguments: Vec<Argument>,
    result: Vec<Token>,
}

struct Argument {
    written: Range<usize>,
    expanded: Option<Range<usize>>,
}

impl<'a> Preprocessor<'_, 'a> {
    #[inline]
    pub(super) fn next_expanded(&mut self) -> Result<Token, Stop> {
        loop {
            let mut token = self.next_unexpanded()?;
            if token.kind != Kind::Name || token.has(Token::PAINTED) {
                return Ok(token);
            }
            let Some(definition) = self.definition(token.symbol) else {
                if self.is_in_condition && self.session.text(token) == "defined" {
                    return self.defined_operator(token);
                }
                return Ok(token);
            };
            if self.bindings[token.symbol].is_expanding {
                token.flags |= Token::PAINTED;
                return Ok(token);
            }
            match definition {
                Definition::Dynamic(dynamic) => return self.expand_dynamic(token, *dynamic),
                Definition::Macro(called) if called.parameter_count.is_none() || self.starts_arguments() => {
                    self.expand(token, called)?;
                }
                Definition::Macro(_) => return Ok(token),
            }
        }
    }

    /// Expands tokens as if nothing came after them.
    pub(super) fn expanded(&mut self, tokens: &[Token]) -> Result<Vec<Token>, Stop> {
        let mut output = Vec::with_capacity(tokens.len());
        self.expand_into(tokens, &mut output)?;
        Ok(output)
    }

    fn expand_into(&mut self, tokens: &[Token], output: &mut Vec<Token>) -> Result<(), Stop> {
        let is_inert = |token: &Token| {
            token.kind != Kind::Name || (!self.is_in_condition && self.definition(token.symbol).is_none())
        };
        let (inert, rest) = tokens.split_at(tokens.iter().copied().take_while(is_inert).count());
        output.extend_from_slice(inert);
        let Some(first) = rest.first() else { return Ok(()) };
        if self.nesting == limits::PREPROCESSOR_NESTING {
            return Err(self.session.exceed(first.location, "the nesting of macro calls", self.nesting));
        }
        self.nesting += 1;
        self.pending.push(Token::new(Kind::End, first.location));
        self.pending.extend(rest.iter().rev());
        loop {
            let token = self.next_expanded()?;
            if token.kind == Kind::End {
                self.nesting -= 1;
                return Ok(());
            }
            output.push(token);
        }
    }

    fn starts_arguments(&self) -> bool {
        let pending = self.pending.iter().rev().map(|token| token.kind).find(|&kind| kind != Kind::EndOfMacro);
        let next = pending.or_else(|| {
            let mut ahead = self.file.lexer.clone();
            std::iter::repeat_with(|| ahead.skip()).find(|&kind| kind != Kind::Newline)
        });
        next == Some(Kind::LeftParenthesis)
    }

    #[inline(never)]
    fn expand(&mut self, name: Token, called: &Macro<'a>) -> Result<(), Stop> {
        let mut scratch = self.spare_scratch.pop().unwrap_or_default();
        if let Some(count) = called.parameter_count {
            self.read_arguments(name, count, called.is_variadic, &mut scratch)?;
        }
        self.charge_tokens(called.body.len() + 1, name.location)?;
        let expansion = self.session.sources.add_expansion(name.symbol, name.location);
        self.substitute(called.body, called.is_variadic, expansion, &mut scratch)?;
        self.push_result(name, &mut scratch.result);
        self.recycle(scratch);
        Ok(())
    }

    fn recycle(&mut self, mut scratch: Scratch) {
        scratch.written.clear();
        scratch.expanded.clear();
        scratch.arguments.clear();
        scratch.result.clear();
        self.spare_scratch.push(scratch);
    }

    fn push_result(&mut self, name: Token, result: &mut Vec<Token>) {
        if let Some(first) = result.first_mut() {
            first.space_like(name);
        }
        // A blank before something that came to nothing goes to the next token, as `#` may show.
        let mut spacing = if result.is_empty() { name.flags & Token::SPACED } else { 0 };
        result.retain_mut(|token| {
            token.flags |= std::mem::take(&mut spacing);
            if token.kind == Kind::Placemarker {
                spacing = token.flags & Token::SPACED;
            }
            token.kind != Kind::Placemarker
        });
        self.bindings[name.symbol].is_expanding = true;
        self.pending.push(Token { kind: Kind::EndOfMacro, flags: spacing, ..name });
        self.pending.extend(result.iter().rev());
    }

    /// Reads from the opening parenthesis to the closing one.
    fn read_arguments(
        &mut self,
        name: Token,
        count: usize,
        is_variadic: bool,
        scratch: &mut Scratch,
    ) -> Result<(), Stop> {
        let Scratch { written, arguments, .. } = scratch;
        self.next_unexpanded()?;
        let (mut start, mut depth, mut surplus) = (0, 0, 0);
        loop {
            let mut token = self.next_unexpanded()?;
            self.charge_tokens(1, name.location)?;
            match token.kind {
                Kind::End => {
                    let text = format!("the call of macro '{}' is not closed", self.session.text(name));
                    return Err(self.session.stop(name.location, text));
                }
                Kind::RightParenthesis if depth == 0 => break,
                Kind::LeftParenthesis => depth += 1,
                Kind::RightParenthesis => depth -= 1,
                Kind::Comma if depth == 0 && !(is_variadic && arguments.len() + 1 == count) => {
                    if arguments.len() < count {
                        arguments.push(Argument { written: start..written.len(), expanded: None });
                    } else {
                        surplus += 1;
                    }
                    start = written.len();
                    continue;
                }
                Kind::Name if self.bindings[token.symbol].is_expanding => token.flags |= Token::PAINTED,
                _ => {}
            }
            written.push(token);
        }
        if count > 0 || !written.is_empty() || surplus > 0 {
            arguments.push(Argument { written: start..written.len(), expanded: None });
        }
        if is_variadic && arguments.len() + 1 == count {
            arguments.push(Argument { written: 0..0, expanded: None });
        }
        if arguments.len() != count {
            let (least, count) = if is_variadic { ("at least ", count - 1) } else { ("", count) };
            let (text, plural) = (self.session.text(name), if count == 1 { "" } else { "s" });
            let given = arguments.len() + surplus;
            let text = format!("macro '{text}' takes {least}{count} argument{plural}, not {given}");
            return Err(self.session.stop(name.location, text));
        }
        Ok(())
    }

    /// Appends the replacement of `body` to `scratch.result`, with a placemarker for whatever came to nothing.
    fn substitute(
        &mut self,
        mut body: &[Token],
        is_variadic: bool,
        expansion: u32,
        scratch: &mut Scratch,
    ) -> Result<(), Stop> {
        let mut is_right_operand = false;
        while let Some(&token) = body.split_off_first() {
            let start = scratch.result.len();
            if !matches!(token.kind, Kind::Parameter | Kind::IfVariadic) {
                let location = self.session.sources.add_expanded(token.location, expansion);
                scratch.result.push(Token { flags: token.flags & Token::SPACED, location, ..token });
            } else {
                if token.kind == Kind::IfVariadic {
                    let optional = body.split_off(..token.number()).expect("the body holds what the token governs");
                    if !self.expanded_argument(scratch.arguments.len() - 1, scratch)?.is_empty() {
                        self.substitute(optional, is_variadic, expansion, scratch)?;
                    }
                } else if is_right_operand || token.has(Token::PASTED | Token::STRINGIZED) {
                    let written = scratch.arguments[token.number()].written.clone();
                    scratch.result.extend_from_slice(&scratch.written[written]);
                } else {
                    let expanded = self.expanded_argument(token.number(), scratch)?;
                    scratch.result.extend_from_slice(&scratch.expanded[expanded]);
                }
                self.charge_tokens(scratch.result.len() - start, scratch.result.get(start).unwrap_or(&token).location)?;
                if token.has(Token::STRINGIZED) {
                    let location = self.session.sources.add_expanded(token.location, expansion);
                    let string = self.stringize(&scratch.result[start..], location)?;
                    scratch.result.splice(start.., [string]);
                } else if scratch.result.len() == start {
                    scratch.result.push(Token::new(Kind::Placemarker, token.location));
                }
                scratch.result[start].space_like(token);
            }
            if is_right_operand {
                let is_rest = is_variadic
                    && token.kind == Kind::Parameter
                    && token.number() + 1 == scratch.arguments.len()
                    && !token.has(Token::STRINGIZED);
                let (left, right) = (scratch.result[start - 1], scratch.result[start]);
                if is_rest && left.kind == Kind::Comma {
                    // GNU's `, ## __VA_ARGS__` pastes nothing, and drops the comma if there are no such arguments.
                    if right.kind == Kind::Placemarker {
                        scratch.result.remove(start - 1);
                    }
                } else {
                    let location = self.session.sources.add_expanded(token.location, expansion);
                    scratch.result[start - 1] = self.paste(left, right, location)?;
                    scratch.result.remove(start);
                }
            }
            is_right_operand = token.has(Token::PASTED);
        }
        Ok(())
    }

    fn expanded_argument(&mut self, number: usize, scratch: &mut Scratch) -> Result<Range<usize>, Stop> {
        let argument = &mut scratch.arguments[number];
        if let Some(known) = &argument.expanded {
            return Ok(known.clone());
        }
        let start = scratch.expanded.len();
        self.expand_into(&scratch.written[argument.written.clone()], &mut scratch.expanded)?;
        Ok(argument.expanded.insert(start..scratch.expanded.len()).clone())
    }

    fn stringize(&mut self, tokens: &[Token], location: Location) -> Result<Token, Stop> {
        let mut text = String::from('"');
        for &token in tokens.iter().filter(|token| token.kind != Kind::Placemarker) {
            let before = text.len();
            if token.has(Token::SPACED) && before > 1 {
                text.push(' ');
            }
            let is_literal = matches!(token.kind, Kind::String | Kind::Character);
            for letter in self.session.text(token).chars() {
                if letter == '"' || (letter == '\\' && is_literal) {
                    text.push('\\');
                }
                text.push(letter);
            }
            self.charge_bytes(text.len() - before, location)?;
        }
        text.push('"');
        Ok(self.single_token(&text, location).unwrap_or_else(|| {
            self.error(location, "'#' does not give a valid string literal");
            self.spelt(Kind::String, "\"\"", location)
        }))
    }

    fn paste(&mut self, left: Token, right: Token, location: Location) -> Result<Token, Stop> {
        let mut pasted = match (left.kind, right.kind) {
            (Kind::Placemarker, _) => right,
            (_, Kind::Placemarker) => left,
            _ => {
                let text = [self.session.text(left), self.session.text(right)].concat();
                self.charge_bytes(text.len(), location)?;
                let token = self.single_token(&text, location);
                token
                    .ok_or_else(|| self.session.stop(location, format!("'##' gives '{text}', which is not a token")))?
            }
        };
        pasted.space_like(left);
        Ok(pasted)
    }

    fn single_token(&mut self, text: &str, location: Location) -> Option<Token> {
        let mut lexer = Lexer::new(text.as_bytes(), Location::NONE);
        let kind = lexer.skip();
        let is_valid = !matches!(kind, Kind::Invalid | Kind::UnclosedComment | Kind::End);
        (is_valid && lexer.slice().len() == text.len()).then(|| self.spelt(kind, text, location))
    }

    fn spelt(&mut self, kind: Kind, text: &str, location: Location) -> Token {
        Token::new(kind, location).spelt(self.session.arena.alloc_slice_copy(text.as_bytes()), &mut self.session.names)
    }

    /// A location for a token that replaces `name` but is written nowhere.
    pub(super) fn generated_location(&mut self, name: Token) -> Location {
        let expansion = self.session.sources.add_expansion(name.symbol, name.location);
        self.session.sources.add_expanded(Location::NONE, expansion)
    }

    fn generated(&mut self, name: Token, kind: Kind, text: &str) -> Result<Token, Stop> {
        self.charge_bytes(text.len(), name.location)?;
        let location = self.generated_location(name);
        Ok(Token { flags: name.flags, ..self.spelt(kind, text, location) })
    }

    fn generated_number(&mut self, name: Token, value: impl Into<u32>) -> Result<Token, Stop> {
        self.generated(name, Kind::Number, &value.into().to_string())
    }

    fn defined_operator(&mut self, operator: Token) -> Result<Token, Stop> {
        let mut operand = self.next_unexpanded()?;
        let is_parenthesized = operand.kind == Kind::LeftParenthesis;
        if is_parenthesized {
            operand = self.next_unexpanded()?;
        }
        if operand.kind != Kind::Name || (is_parenthesized && self.next_unexpanded()?.kind != Kind::RightParenthesis) {
            return Err(self.session.stop(operator.location, "'defined' takes one macro name"));
        }
        let is_defined = self.definition(operand.symbol).is_some();
        self.generated_number(operator, is_defined)
    }

    #[inline(never)]
    fn expand_dynamic(&mut self, name: Token, dynamic: Dynamic) -> Result<Token, Stop> {
        let span = self.session.sources.span(name.location);
        match dynamic {
            Dynamic::Line => self.generated_number(name, span.line),
            Dynamic::File => {
                let text = literal::quote(self.session.sources.file_name(span.file));
                self.generated(name, Kind::String, &text)
            }
            Dynamic::Counter => {
                self.counter += 1;
                self.generated_number(name, self.counter - 1)
            }
            Dynamic::HasInclude => {
                let operand = self.query_operand(name)?;
                let operand = self.expanded(&operand)?;
                let header = self.header_name(&operand, name.location)?;
                let exists = self.find(header, name.location)?.is_some();
                self.generated_number(name, exists)
            }
            Dynamic::Has(query) => {
                let operand = self.query_operand(name)?;
                let answer = matches!(operand[..], [word] if predefined::has(query, self.session.text(word)));
                self.generated_number(name, answer)
            }
        }
    }

    fn query_operand(&mut self, name: Token) -> Result<Vec<Token>, Stop> {
        if !self.starts_arguments() {
            return Err(self.session.stop(name.location, format!("expected '(' after '{}'", self.session.text(name))));
        }
        let mut scratch = Scratch::default();
        self.read_arguments(name, 1, true, &mut scratch)?;
        Ok(scratch.written)
    }

    #[inline]
    fn charge_tokens(&mut self, count: usize, location: Location) -> Result<(), Stop> {
        let exceeded = || self.session.exceed(location, "macro expansion, in tokens,", limits::EXPANDED_TOKENS);
        self.expanded_tokens_left = self.expanded_tokens_left.checked_sub(count).ok_or_else(exceeded)?;
        Ok(())
    }

    fn charge_bytes(&mut self, count: usize, location: Location) -> Result<(), Stop> {
        let exceeded = || self.session.exceed(location, "macro expansion, in bytes,", limits::EXPANDED_BYTES);
        self.expanded_bytes_left = self.expanded_bytes_left.checked_sub(count).ok_or_else(exceeded)?;
        Ok(())
    }

    /// Accounts for a copy of the tokens' text.
    pub(super) fn charge_spelling(&mut self, tokens: &[Token], location: Location) -> Result<(), Stop> {
        self.charge_bytes(tokens.iter().map(|&token| self.session.text(token).len()).sum(), location)
    }
}
