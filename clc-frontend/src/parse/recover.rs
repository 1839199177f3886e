//! Wording a syntax error, and removing the statement that holds it so that parsing can find the next one.

use super::Context;
use super::scopes::Scopes;
use crate::session::Stop;
use crate::source::Location;
use crate::token::{Kind, Token};

/// Says that the token at `position`, or the end, is none of the `expected` terminals.
pub fn describe(
    context: Context,
    tokens: &[Token],
    scopes: &Scopes,
    position: usize,
    expected: &[String],
) -> (Location, String) {
    let text = |token: Token| token.text(context.names);
    let expects = |terminal: &str| expected.iter().any(|quoted| quoted.trim_matches('"') == terminal);
    let previous = tokens[..position].iter().rfind(|token| token.kind != Kind::Skipped).copied();
    let found = tokens.get(position).copied();
    let is_unknown = |token: &Token| token.kind == Kind::Name && !scopes.meaning(token.symbol).is_type;
    let starts_declarator = |token: &Token| matches!(token.kind, Kind::Name | Kind::Star | Kind::Qualifier(_));

    // `flaot x` fails at its first word where only a declaration can start, and else at its second.
    let starts_statement = position < 2
        || matches!(tokens[position - 2].kind, Kind::Semicolon | Kind::LeftBrace | Kind::RightBrace | Kind::Skipped)
        || (position > 2 && tokens[position - 3].kind == Kind::For);
    let unknown_type = found
        .filter(|_| expects("type name") && tokens.get(position + 1).is_some_and(starts_declarator))
        .filter(|_| !expects("name"))
        .or(previous.filter(|_| starts_statement && found.is_some_and(|found| found.kind == Kind::Name)))
        .filter(is_unknown);
    if let Some(name) = unknown_type {
        return (name.location, format!("unknown type name '{}'", text(name)));
    }

    let closer = [";", ")", "]", ":", "}"].into_iter().find(|closer| expects(closer));
    let wanted = match closer {
        _ if found.is_none() && expects("}") => "'}'".to_owned(),
        _ if expects("return") => "a statement".to_owned(),
        _ if expects("number") => "an expression".to_owned(),
        _ if expects("name") => "a name".to_owned(),
        _ if expects("basic type") => if expects(";") { "a declaration" } else { "a type" }.to_owned(),
        Some(closer) => format!("'{closer}'"),
        None => expected.first().map_or_else(|| "the end".to_owned(), |terminal| terminal.replace('"', "'")),
    };
    let place = found.map_or_else(|| "at the end of the source".to_owned(), |it| format!("before '{}'", text(it)));
    // A missing semicolon belongs after the previous token, which is often on an earlier line.
    let location = match previous.filter(|_| wanted == "';'") {
        Some(last) if last.location.is_in_file() => {
            let length = text(last).len().min(context.sources.split_line(last.location).1.len());
            last.location.advanced(length)
        }
        Some(last) => last.location,
        None => found.or(previous).map_or(Location::NONE, |token| token.location),
    };
    (location, format!("expected {wanted} {place}"))
}

/// Replaces the statement or declaration around `position` with an empty one. `tokens` starts at file scope.
/// If the statement has a block for its body, that stays. Returns where the replacement ends.
pub fn remove_statement(tokens: &mut [Token], position: usize) -> Result<usize, Stop> {
    let (start, is_in_function) = statement_start(tokens, position);
    let mut depth = 0usize;
    let mut header_parentheses = 0usize;
    let mut end = start;
    loop {
        let kind = tokens.get(end).ok_or(Stop)?.kind;
        let has_passed = end >= position;
        match kind {
            Kind::LeftBrace if depth == 0 && has_passed && is_in_function && opens_body(tokens, end) => break,
            Kind::LeftBrace => depth += 1,
            Kind::RightBrace if depth == 0 && has_passed && is_in_function => break,
            Kind::RightBrace => depth = depth.saturating_sub(1),
            Kind::LeftParenthesis if header_parentheses > 0 || tokens[end.saturating_sub(1)].kind == Kind::For => {
                header_parentheses += 1;
            }
            Kind::RightParenthesis => header_parentheses = header_parentheses.saturating_sub(1),
            _ => {}
        }
        end += 1;
        let ends_item = kind == Kind::RightBrace && !is_in_function && !continues_declaration(&tokens[end..]);
        if has_passed && depth == 0 && (ends_item || (kind == Kind::Semicolon && header_parentheses == 0)) {
            break;
        }
    }
    if start == end {
        return Err(Stop);
    }
    // An `if (1)` keeps its `else` valid.
    let mut replacement = vec![Kind::If, Kind::LeftParenthesis, Kind::Bool(true), Kind::RightParenthesis];
    let keeps_body = tokens.get(end).is_some_and(|next| next.kind == Kind::LeftBrace);
    if !keeps_body {
        replacement.push(Kind::Semicolon);
    }
    if end - start < replacement.len() || !tokens[start..end].iter().any(|token| token.kind == Kind::If) {
        replacement = vec![Kind::Semicolon];
    }
    let kinds = replacement.into_iter().chain(std::iter::repeat(Kind::Skipped));
    tokens[start..end].iter_mut().zip(kinds).for_each(|(token, kind)| token.kind = kind);
    Ok(end)
}

/// Whether what follows a closing brace at file scope is more of the same declaration.
fn continues_declaration(rest: &[Token]) -> bool {
    let ends = |token: &Token| matches!(token.kind, Kind::Semicolon | Kind::Comma);
    rest.iter().take(2).any(ends) || rest.first().is_some_and(|next| next.kind == Kind::Attribute)
}

/// Whether the brace at `index` seems to open a block or a list of members, rather than an initialiser.
fn opens_body(tokens: &[Token], index: usize) -> bool {
    let mut before = tokens[..index].iter().rev().map(|token| token.kind);
    match (before.next(), before.next()) {
        (Some(Kind::Equals | Kind::Comma | Kind::LeftParenthesis | Kind::Enum), _) | (_, Some(Kind::Enum)) => false,
        (Some(Kind::RightParenthesis), Some(Kind::RightBracket)) => {
            // `(int[]){` is an initialiser, but `if (a[i]) {` is not.
            index < 3 || tokens[index - 3].kind != Kind::LeftBracket
        }
        _ => true,
    }
}

/// Where the statement around `position` starts, and whether it is within braces.
fn statement_start(tokens: &[Token], position: usize) -> (usize, bool) {
    #[derive(Clone, Copy, Default)]
    struct Body {
        start: usize,
        /// Parentheses, brackets and initialisers open within the statement.
        brackets: usize,
        is_members: bool,
    }
    let mut enclosing = Vec::new();
    let mut body = Body::default();
    for (index, token) in tokens[..position].iter().enumerate() {
        match token.kind {
            Kind::LeftBrace if body.brackets == 0 && opens_body(tokens, index) => {
                let mut before = tokens[index.saturating_sub(2)..index].iter();
                let is_members = before.any(|token| matches!(token.kind, Kind::Struct(_) | Kind::Union(_)));
                enclosing.push(std::mem::replace(&mut body, Body { start: index + 1, brackets: 0, is_members }));
            }
            Kind::RightBrace if body.brackets == 0 => {
                let closed = std::mem::replace(&mut body, enclosing.pop().unwrap_or_default());
                if !closed.is_members {
                    body.start = index + 1;
                }
            }
            Kind::LeftBrace | Kind::LeftParenthesis | Kind::LeftBracket => body.brackets += 1,
            Kind::RightBrace | Kind::RightParenthesis | Kind::RightBracket => {
                body.brackets = body.brackets.saturating_sub(1);
            }
            Kind::Semicolon if body.brackets == 0 => body.start = index + 1,
            _ => {}
        }
    }
    (body.start, !enclosing.is_empty())
}
