//! What the stages of one compilation share.

use bumpalo::Bump;

use crate::Options;
use crate::diagnostics::Diagnostics;
use crate::names::Names;
use crate::source::{Location, Sources};
use crate::token::Token;

pub struct Session<'a> {
    pub arena: &'a Bump,
    pub options: &'a Options,
    pub names: Names<'a>,
    pub sources: Sources<'a>,
    pub diagnostics: Diagnostics,
}

/// Compilation cannot go on. The reason has been reported.
#[derive(Debug)]
pub struct Stop;

impl<'a> Session<'a> {
    pub fn new(arena: &'a Bump, options: &'a Options) -> Self {
        let diagnostics = Diagnostics::new(options);
        Self { arena, options, names: Names::new(arena), sources: Sources::default(), diagnostics }
    }

    #[inline]
    pub fn text(&self, token: Token) -> &'a str {
        token.text(&self.names)
    }

    /// The tokens on one line, with a blank wherever the source had any.
    pub fn spell(&self, tokens: &[Token]) -> String {
        let mut text = String::new();
        for &token in tokens {
            if token.has(Token::SPACED) && !text.is_empty() {
                text.push(' ');
            }
            text.push_str(self.text(token));
        }
        text
    }

    pub fn stop(&mut self, location: Location, text: impl Into<String>) -> Stop {
        self.diagnostics.error(location, text);
        Stop
    }

    /// Reports that the program has more of `what` than `limit`.
    #[cold]
    pub fn exceed(&mut self, location: Location, what: &str, limit: usize) -> Stop {
        self.stop(location, format!("{what} exceeds the limit of {limit}"))
    }
}
