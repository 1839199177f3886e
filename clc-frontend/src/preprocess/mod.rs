//! The C99 preprocessor, with clang's extensions: bytes in, tokens out.
//!
//! Tokens come from a stack of pending ones, which macro expansion pushes, and when that is empty from the innermost
//! open file, whose directives are obeyed on the way. A mistake in a directive or a macro call is reported and passed
//! over; a missing header or an exceeded limit stops the build.

mod condition;
mod define;
mod directive;
mod expand;
mod include;
mod predefined;
mod print;

use cranelift_entity::SecondaryMap;
use rustc_hash::FxHashMap;

use self::define::{Binding, Definition};
use self::directive::Conditional;
use self::expand::Scratch;
use self::include::{File, Includes};
pub use self::print::print;
use crate::names::Symbol;
use crate::session::{Session, Stop};
use crate::source::Location;
use crate::token::{Kind, Token};
use crate::{Header, MacroOption, limits};

#[derive(Clone, Copy)]
pub enum Input<'a> {
    Source {
        name: &'a str,
        text: &'a [u8],
        headers: &'a [Header<'a>],
    },
    /// What [`print`] made. No macro is defined in it.
    Preprocessed(&'a [u8]),
}

/// Returns the program's tokens. A pragma among them is a `Pragma`, its words and a `Newline`.
pub fn preprocess<'a>(session: &mut Session<'a>, input: Input<'a>) -> Result<Vec<Token>, Stop> {
    match input {
        Input::Source { name, text, headers } => {
            let mut preprocessor = Preprocessor::new(session, headers, true);
            preprocessor.open_main(name, text)?;
            preprocessor.define_options()?;
            preprocessor.run(text.len())
        }
        Input::Preprocessed(text) => {
            let mut preprocessor = Preprocessor::new(session, &[], false);
            preprocessor.open_main("<preprocessed>", text)?;
            preprocessor.run(text.len())
        }
    }
}

struct Preprocessor<'s, 'a> {
    session: &'s mut Session<'a>,
    /// False for preprocessed text, which has neither macros nor trigraphs.
    is_source: bool,
    /// The innermost open file.
    file: File<'a>,
    outer_files: Vec<File<'a>>,
    includes: Includes<'a>,
    conditionals: Vec<Conditional>,
    bindings: SecondaryMap<Symbol, Binding<'a>>,
    /// What `#pragma push_macro` saved.
    saved_macros: FxHashMap<Symbol, Vec<Option<&'a Definition<'a>>>>,
    /// Tokens to be read before any more of the file, the next one last.
    pending: Vec<Token>,
    spare_scratch: Vec<Scratch>,
    /// How many macro arguments and directives are being expanded, one within another.
    nesting: usize,
    /// Whether `defined` is an operator, as it is in `#if`.
    is_in_condition: bool,
    counter: u32,
    line_directives: usize,
    tokens_left: usize,
    expanded_tokens_left: usize,
    expanded_bytes_left: usize,
}

impl<'s, 'a> Preprocessor<'s, 'a> {
    fn new(session: &'s mut Session<'a>, headers: &'a [Header<'a>], is_source: bool) -> Self {
        Self {
            session,
            is_source,
            file: File::empty(),
            outer_files: Vec::new(),
            includes: Includes::new(headers),
            conditionals: Vec::new(),
            bindings: SecondaryMap::new(),
            saved_macros: FxHashMap::default(),
            pending: Vec::new(),
            spare_scratch: Vec::new(),
            nesting: 0,
            is_in_condition: false,
            counter: 0,
            line_directives: 0,
            tokens_left: limits::TOKENS,
            expanded_tokens_left: limits::EXPANDED_TOKENS,
            expanded_bytes_left: limits::EXPANDED_BYTES,
        }
    }

    /// Obeys `-D` and `-U`, each as a file of one directive.
    fn define_options(&mut self) -> Result<(), Stop> {
        for option in &self.session.options.macros {
            let line = match option {
                MacroOption::Define(text) => {
                    let (name, body) = text.split_once('=').unwrap_or((text, "1"));
                    format!("#define {name} {body}")
                }
                MacroOption::Undefine(name) => format!("#undef {name}"),
            };
            let line = self.session.arena.alloc_str(&line.replace(['\n', '\r'], " "));
            self.open_line("<command line>", line)?;
            let hash = self.lex();
            self.directive(hash)?;
            self.close_file();
        }
        Ok(())
    }

    fn run(mut self, source_bytes: usize) -> Result<Vec<Token>, Stop> {
        const TYPICAL_TOKEN_BYTES: usize = 3;
        let pragma_operator = self.session.names.intern("_Pragma");
        let mut output = Vec::with_capacity((source_bytes / TYPICAL_TOKEN_BYTES).min(limits::TOKENS));
        loop {
            let token = self.next_expanded()?;
            match token.kind {
                Kind::End if !self.close_file() => return Ok(output),
                Kind::End => {}
                Kind::Name if token.symbol == pragma_operator && self.is_source => self.pragma_operator(token)?,
                _ => {
                    self.count_token(token.location)?;
                    output.push(token);
                }
            }
        }
    }

    /// The next token, as it is. Each file ends in an `End`.
    #[inline]
    fn next_unexpanded(&mut self) -> Result<Token, Stop> {
        let mut spacing = 0;
        loop {
            if let Some(mut token) = self.pending.pop() {
                if token.kind == Kind::EndOfMacro {
                    self.bindings[token.symbol].is_expanding = false;
                    spacing |= token.flags;
                    continue;
                }
                token.flags |= spacing;
                return Ok(token);
            }
            let mut token = self.lex();
            let is_first = std::mem::replace(&mut self.file.is_at_line_start, token.kind == Kind::Newline);
            match token.kind {
                Kind::Newline => spacing = Token::SPACED,
                Kind::Hash if is_first => self.directive(token)?,
                _ => {
                    token.flags |= spacing;
                    return Ok(token);
                }
            }
        }
    }

    #[inline]
    fn lex(&mut self) -> Token {
        let mut token = self.file.lexer.next(&mut self.session.names);
        if token.kind == Kind::UnclosedComment {
            self.error(token.location, "comment is not closed");
            token.kind = Kind::Newline;
        }
        token
    }

    fn error(&mut self, location: Location, text: impl Into<String>) {
        self.session.diagnostics.error(location, text);
    }

    #[inline]
    fn count_token(&mut self, location: Location) -> Result<(), Stop> {
        let left = self.tokens_left.checked_sub(1);
        self.tokens_left = left.ok_or_else(|| self.session.exceed(location, "the number of tokens", limits::TOKENS))?;
        Ok(())
    }
}
