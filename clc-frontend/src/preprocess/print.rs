//! Preprocessed text, which program binaries hold, so later releases must go on reading it.
//!
//! It has tokens, `#line` directives and `#pragma` lines. Every token keeps its file and line, and its column too
//! unless a macro earlier on the line has grown.

use std::io::Write;

use super::directive::count_line_directive;
use crate::session::{Session, Stop};
use crate::source::Location;
use crate::token::{Kind, Token};
use crate::{limits, literal};

/// The widest gap that is filled with empty lines, rather than a `#line`.
const MOST_EMPTY_LINES: u32 = 8;
/// Tokens beyond this column are not lined up.
const LAST_COLUMN: usize = 200;

pub fn print(session: &mut Session, tokens: &[Token]) -> Result<Vec<u8>, Stop> {
    const TYPICAL_TOKEN_BYTES: usize = 4;
    let mut text = Vec::with_capacity(tokens.len() * TYPICAL_TOKEN_BYTES);
    let (mut file, mut line, mut line_start) = (None, 0u32, 0);
    let mut line_directives = 0;
    let mut is_in_pragma = false;
    // Where a token must be written to have touched the previous one in the source.
    let mut adjacent = Location::NONE;
    for &token in tokens {
        let span = session.sources.span(token.location);
        if token.kind == Kind::Newline || (token.kind == Kind::Pragma && text.len() > line_start) {
            text.push(b'\n');
            (line, line_start, is_in_pragma) = (line.wrapping_add(1), text.len(), false);
            if token.kind == Kind::Newline {
                continue;
            }
        }
        if !is_in_pragma && (file != Some(span.file) || line != span.line) {
            let gap = span.line.wrapping_sub(line);
            if file == Some(span.file) && gap <= MOST_EMPTY_LINES {
                text.resize(text.len() + gap as usize, b'\n');
            } else {
                count_line_directive(session, &mut line_directives, token.location)?;
                let line_end = if text.len() > line_start { "\n" } else { "" };
                let _ = write!(text, "{line_end}#line {}", span.line);
                if file != Some(span.file) {
                    let _ = write!(text, " {}", literal::quote(session.sources.file_name(span.file)));
                }
                text.push(b'\n');
            }
            (file, line, line_start) = (Some(span.file), span.line, text.len());
        }
        let column = usize::from(span.column);
        let needs_blank = text.len() > line_start && token.location != adjacent;
        let aligned = if column <= LAST_COLUMN && !is_in_pragma { line_start + column.saturating_sub(1) } else { 0 };
        text.resize(aligned.max(text.len() + usize::from(needs_blank)), b' ');
        let spelling = session.text(token);
        match spelling.as_bytes() {
            [only] => text.push(*only),
            bytes => text.extend_from_slice(bytes),
        }
        is_in_pragma |= token.kind == Kind::Pragma;
        let can_touch = token.location.is_in_file() && token.kind != Kind::Pragma;
        adjacent = if can_touch { token.location.advanced(spelling.len()) } else { Location::NONE };
        if text.len() >= limits::EXPANDED_BYTES {
            return Err(session.exceed(token.location, "the preprocessed source, in bytes,", limits::EXPANDED_BYTES));
        }
    }
    if text.len() > line_start {
        text.push(b'\n');
    }
    Ok(text)
}
