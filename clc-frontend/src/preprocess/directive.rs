//! Directives, and the pragmas that concern the preprocessor.

use super::Preprocessor;
use crate::session::{Session, Stop};
use crate::source::Location;
use crate::token::{Kind, Lexer, Token};
use crate::{limits, literal};

/// An `#if` whose `#endif` is yet to come.
pub struct Conditional {
    pub location: Location,
    has_taken_branch: bool,
    has_else: bool,
}

pub fn count_line_directive(session: &mut Session, count: &mut usize, location: Location) -> Result<(), Stop> {
    *count += 1;
    if *count > limits::LINE_DIRECTIVES {
        return Err(session.exceed(location, "the number of line directives", limits::LINE_DIRECTIVES));
    }
    Ok(())
}

impl<'a> Preprocessor<'_, 'a> {
    /// Obeys the rest of the line that `hash` starts.
    #[inline(never)]
    pub(super) fn directive(&mut self, hash: Token) -> Result<(), Stop> {
        let name = self.lex();
        match self.session.text(name) {
            "" => {}
            "define" => self.define(name)?,
            "undef" => {
                if let Some(symbol) = self.macro_operand(name)? {
                    self.bind(symbol, None);
                }
            }
            "include" => self.include(name)?,
            "if" | "ifdef" | "ifndef" => {
                if self.conditionals.len() == limits::NESTING as usize {
                    return Err(self.session.exceed(name.location, "the nesting of '#if'", limits::NESTING as usize));
                }
                let is_taken = self.test(name)?;
                let conditional = Conditional { location: name.location, has_taken_branch: is_taken, has_else: false };
                self.conditionals.push(conditional);
                if !is_taken {
                    self.skip_branches()?;
                }
            }
            "elif" | "elifdef" | "elifndef" | "else" | "endif" => {
                if !self.next_branch(name)? {
                    self.skip_branches()?;
                }
            }
            "line" => {
                let line = self.expanded_line()?;
                self.renumber(name, &line)?;
            }
            "error" | "warning" => {
                let line = self.rest_of_line()?;
                let text = if line.is_empty() { self.session.spell(&[hash, name]) } else { self.session.spell(&line) };
                match self.session.text(name) {
                    "error" => self.error(name.location, text),
                    _ => self.session.diagnostics.warning(name.location, text),
                }
            }
            "pragma" => {
                let words = self.rest_of_line()?;
                self.pragma(hash.location, words)?;
            }
            "ident" | "sccs" => self.skip_line(),
            _ if name.kind == Kind::Number => {
                let mut line = self.rest_of_line()?;
                line.insert(0, name);
                self.renumber(name, &line)?;
            }
            unknown => {
                self.error(name.location, format!("unknown directive '#{unknown}'"));
                self.skip_line();
            }
        }
        self.file.is_at_line_start = true;
        if self.session.diagnostics.is_full() { Err(Stop) } else { Ok(()) }
    }

    pub(super) fn rest_of_line(&mut self) -> Result<Vec<Token>, Stop> {
        let mut line = Vec::new();
        loop {
            let token = self.lex();
            if matches!(token.kind, Kind::Newline | Kind::End) {
                return Ok(line);
            }
            if line.len() == limits::TOKENS {
                return Err(self.session.exceed(token.location, "the number of tokens", limits::TOKENS));
            }
            line.push(token);
        }
    }

    pub(super) fn expanded_line(&mut self) -> Result<Vec<Token>, Stop> {
        let line = self.rest_of_line()?;
        self.expanded(&line)
    }

    pub(super) fn end_directive(&mut self, name: Token) -> Result<(), Stop> {
        let rest = self.rest_of_line()?;
        self.warn_of_extra_tokens(name, &rest);
        Ok(())
    }

    pub(super) fn warn_of_extra_tokens(&mut self, directive: Token, rest: &[Token]) {
        if let Some(extra) = rest.first() {
            let text = format!("extra tokens at the end of '#{}'", self.session.text(directive));
            self.session.diagnostics.warning(extra.location, text);
        }
    }

    fn skip_line(&mut self) {
        while !matches!(self.file.lexer.skip(), Kind::Newline | Kind::End) {}
    }

    /// Evaluates the rest of a conditional directive.
    fn test(&mut self, name: Token) -> Result<bool, Stop> {
        let text = self.session.text(name);
        if !text.ends_with("def") {
            return self.condition(name);
        }
        let symbol = self.macro_operand(name)?;
        Ok(symbol.is_some_and(|symbol| self.definition(symbol).is_some() != text.ends_with("ndef")))
    }

    /// Obeys `#elif`, `#else` or `#endif`, and returns whether the lines after it count.
    fn next_branch(&mut self, name: Token) -> Result<bool, Stop> {
        let text = self.session.text(name);
        if self.conditionals.len() == self.file.outer_conditionals {
            self.error(name.location, format!("'#{text}' without '#if'"));
            self.skip_line();
            return Ok(true);
        }
        let mut conditional = self.conditionals.pop().expect("the file has an open conditional");
        if text == "endif" {
            self.end_directive(name)?;
            return Ok(true);
        }
        if conditional.has_else {
            self.error(name.location, format!("'#{text}' after '#else'"));
        }
        let is_taken = if text == "else" {
            conditional.has_else = true;
            self.end_directive(name)?;
            !conditional.has_taken_branch
        } else if conditional.has_taken_branch {
            self.skip_line();
            false
        } else {
            self.test(name)?
        };
        conditional.has_taken_branch |= is_taken;
        self.conditionals.push(conditional);
        Ok(is_taken)
    }

    /// Passes over lines until a branch of the innermost conditional is taken, or it ends.
    fn skip_branches(&mut self) -> Result<(), Stop> {
        let mut depth = 0usize;
        loop {
            match self.file.lexer.skip() {
                Kind::End => return Ok(()),
                Kind::Newline => {}
                Kind::Hash => {
                    let name = self.lex();
                    match self.session.text(name) {
                        "" => continue,
                        "if" | "ifdef" | "ifndef" => depth += 1,
                        "endif" if depth > 0 => depth -= 1,
                        "elif" | "elifdef" | "elifndef" | "else" | "endif" if depth == 0 => {
                            if self.next_branch(name)? {
                                return Ok(());
                            }
                            continue;
                        }
                        _ => {}
                    }
                    self.skip_line();
                }
                _ => self.skip_line(),
            }
        }
    }

    fn renumber(&mut self, directive: Token, line: &[Token]) -> Result<(), Stop> {
        count_line_directive(self.session, &mut self.line_directives, directive.location)?;
        let number = line.first().and_then(|&number| self.session.text(number).parse().ok());
        let Some(number) = number else {
            self.error(directive.location, "a line directive needs a decimal line number");
            return Ok(());
        };
        let mut name = None;
        if let Some(&token) = line.get(1) {
            let mut bytes = Vec::new();
            self.charge_spelling(&[token], token.location)?;
            if token.kind != Kind::String || literal::string(self.session.text(token), &mut bytes).is_err() {
                self.error(token.location, "expected a file name in double quotes");
                return Ok(());
            }
            name = Some(&*self.session.arena.alloc_str(&String::from_utf8_lossy(&bytes)));
        }
        self.session.sources.renumber(self.file.lexer.location(), number, name);
        Ok(())
    }

    /// Obeys `_Pragma("...")`.
    pub(super) fn pragma_operator(&mut self, operator: Token) -> Result<(), Stop> {
        let mut operand = operator;
        for expected in [Kind::LeftParenthesis, Kind::String, Kind::RightParenthesis] {
            let token = self.next_expanded()?;
            if token.kind != expected {
                self.error(operator.location, "'_Pragma' takes a string literal in parentheses");
                self.pending.push(token);
                return Ok(());
            }
            if expected == Kind::String {
                operand = token;
            }
        }
        self.charge_spelling(&[operand], operator.location)?;
        let (_, body) = literal::split_quoted(self.session.text(operand));
        let pieces: Vec<_> = body.split("\\\\").map(|piece| piece.replace("\\\"", "\"")).collect();
        let mut words = self.tokens_of(self.session.arena.alloc_str(&pieces.join("\\")));
        for word in &mut words {
            word.location = self.generated_location(operator);
        }
        self.pragma(operator.location, words)
    }

    /// The tokens of a text that is in no file. They have no location.
    pub(super) fn tokens_of(&mut self, text: &'a str) -> Vec<Token> {
        let mut lexer = Lexer::new(text.as_bytes(), Location::NONE);
        let tokens = std::iter::repeat_with(|| lexer.next(&mut self.session.names));
        tokens.take_while(|token| !matches!(token.kind, Kind::End | Kind::UnclosedComment)).collect()
    }

    /// Obeys a pragma, or passes it on to the parser.
    fn pragma(&mut self, location: Location, mut words: Vec<Token>) -> Result<(), Stop> {
        let word = |index: usize| words.get(index).map_or("", |&word| self.session.text(word));
        match [word(0), word(1), word(2), word(3)] {
            ["once", ..] => self.include_once(),
            [action @ ("push_macro" | "pop_macro"), "(", quoted, ")"] if words[2].kind == Kind::String => {
                let symbol = self.session.names.intern(literal::split_quoted(quoted).1);
                if action == "push_macro" {
                    let definition = self.definition(symbol);
                    self.saved_macros.entry(symbol).or_default().push(definition);
                } else if let Some(definition) = self.saved_macros.get_mut(&symbol).and_then(Vec::pop) {
                    self.bind(symbol, definition);
                }
            }
            [first, ..] => {
                if matches!(first, "unroll" | "pack") {
                    let operands = self.expanded(&words[1..])?;
                    words.splice(1.., operands);
                }
                // A stray quote or backslash would not survive printing, and no pragma that matters has one.
                if words.iter().all(|word| !matches!(word.kind, Kind::Invalid | Kind::Pragma | Kind::Newline)) {
                    self.pending.push(Token::new(Kind::Newline, location));
                    self.pending.extend(words.iter().rev().map(|&word| Token { flags: Token::PAINTED, ..word }));
                    self.pending.push(Token::new(Kind::Pragma, location));
                }
            }
        }
        Ok(())
    }
}
