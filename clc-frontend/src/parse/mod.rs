//! From preprocessed tokens to the syntax tree.
//!
//! `prepare` turns the tokens into the grammar's terminals, `nesting` bounds the height of the tree, and the parser
//! that lalrpop generates from `grammar.lalrpop` calls [`Builder`] for each node. After a syntax error, `recover`
//! removes the faulty statement and parsing starts again from the function or declaration that held it.

mod declarations;
mod expressions;
mod nesting;
mod prepare;
mod recover;
mod scopes;

lalrpop_util::lalrpop_mod!(
    #[allow(clippy::all, clippy::undocumented_unsafe_blocks)]
    grammar,
    "/parse/grammar.rs"
);

use bumpalo::Bump;
use bumpalo::collections::Vec as List;
use lalrpop_util::ParseError;

use self::expressions::Waiting;
use self::scopes::Scopes;
use crate::ast::{Attribute, Block, Item, Location, Loop, Name, Stmt, StmtKind, Unit, Unroll};
use crate::session::{Session, Stop};
use crate::token::{Kind, Token};

/// How many tokens may be parsed again, in all, to find further syntax errors.
const RECOVERY_TOKENS: usize = 2_000_000;

pub fn parse<'a>(session: &mut Session<'a>, tokens: Vec<Token>) -> Result<Unit<'a>, Stop> {
    let (mut tokens, type_names) = prepare::prepare(session, tokens)?;
    nesting::check(session, &tokens)?;
    let scopes = Scopes::new(type_names);
    let (mut start, mut repeated, mut removed_end) = (0, 0, 0);
    loop {
        let mut builder = Builder::new(session, &tokens, &scopes, start, repeated > 0);
        let terminals = Terminals { tokens: &tokens, scopes: &scopes, next: start, has_paused: false };
        let (position, expected) = match grammar::UnitParser::new().parse(&mut builder, terminals) {
            Ok(()) if builder.session.diagnostics.has_errors() => return Err(Stop),
            Ok(()) => return Ok(Unit { items: builder.arena.alloc_slice_copy(&builder.items) }),
            Err(ParseError::UnrecognizedToken { token: (position, ..), expected }) => (position as usize, expected),
            Err(ParseError::UnrecognizedEof { expected, .. }) => (tokens.len(), expected),
            Err(_) => (tokens.len(), Vec::new()),
        };
        start = builder.items_end;
        // A removal can break the statement around it, such as a `do`; that is not the program's fault.
        if position >= removed_end {
            recover::report(session, &tokens, &scopes, position, &expected);
        }
        repeated += position - start + 1;
        if session.diagnostics.is_full() || repeated > RECOVERY_TOKENS {
            return Err(Stop);
        }
        let end = start + recover::remove_statement(&mut tokens[start..], position - start)?;
        if end <= removed_end {
            return Err(Stop);
        }
        removed_end = end;
        scopes.close_all();
    }
}

/// Feeds the parser, telling the names of types from the others by the declarations parsed so far.
///
/// The parser reads one token ahead, so a name just after a loop is read before the loop's scope closes. Where that
/// could matter, a `Pause` goes first (after Jourdan and Pottier, "A Simple, Possibly Correct LR Parser for C11").
struct Terminals<'t> {
    tokens: &'t [Token],
    scopes: &'t Scopes,
    next: usize,
    has_paused: bool,
}

impl Iterator for Terminals<'_> {
    type Item = (u32, Kind, u32);

    #[inline]
    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let token = self.tokens.get(self.next)?;
            let position = self.next as u32;
            let mut kind = token.kind;
            if kind == Kind::Name {
                let meaning = self.scopes.meaning(token.symbol);
                self.has_paused = meaning.has_varied && !self.has_paused;
                if self.has_paused {
                    return Some((position, Kind::Pause, position));
                }
                if meaning.is_type {
                    kind = Kind::TypeName;
                }
            }
            self.next += 1;
            if kind != Kind::Skipped {
                return Some((position, kind, position + 1));
            }
        }
    }
}

/// The grammar's actions. Each `at` is an index into the tokens.
pub struct Builder<'b, 'a> {
    arena: &'a Bump,
    session: &'b mut Session<'a>,
    tokens: &'b [Token],
    scopes: &'b Scopes,
    /// Set once there has been a syntax error: what is parsed again must not be reported again.
    is_quiet: bool,
    items: Vec<Item<'a>>,
    /// The token after the last whole item.
    items_end: usize,
    /// The statements so far of every open block.
    statements: Vec<Stmt<'a>>,
    operators: Vec<Waiting<'a>>,
}

impl<'b, 'a> Builder<'b, 'a> {
    fn new(
        session: &'b mut Session<'a>,
        tokens: &'b [Token],
        scopes: &'b Scopes,
        start: usize,
        is_quiet: bool,
    ) -> Self {
        let (items, statements, operators) = Default::default();
        Self { arena: session.arena, session, tokens, scopes, is_quiet, items, items_end: start, statements, operators }
    }

    fn token(&self, at: u32) -> Token {
        self.tokens[at as usize]
    }

    fn location(&self, at: u32) -> Location {
        self.token(at).location
    }

    fn name(&self, at: u32) -> Name {
        let token = self.token(at);
        Name { symbol: token.symbol, location: token.location }
    }

    fn error(&mut self, location: Location, text: impl Into<String>) {
        if !self.is_quiet {
            self.session.diagnostics.error(location, text);
        }
    }

    fn list_of<T>(&self, first: T) -> List<'a, T> {
        let mut list = List::with_capacity_in(2, self.arena);
        list.push(first);
        list
    }

    fn flatten<T>(&self, list: List<'a, Option<T>>) -> &'a [T] {
        List::from_iter_in(list.into_iter().flatten(), self.arena).into_bump_slice()
    }

    fn concatenate<T: Copy>(&self, parts: &[&'a [T]]) -> &'a [T] {
        match parts {
            [only] | [only, []] | [[], only] => only,
            _ => List::from_iter_in(parts.iter().copied().flatten().copied(), self.arena).into_bump_slice(),
        }
    }

    fn finish_item(&mut self, item: Item<'a>, end: u32) {
        self.items.push(item);
        self.items_end = end as usize;
    }

    fn stmt(&self, at: u32, kind: StmtKind<'a>) -> Stmt<'a> {
        Stmt { location: self.location(at), kind }
    }

    fn open_block(&mut self) -> usize {
        self.scopes.open();
        self.statements.len()
    }

    fn push_statement(&mut self, base: usize, statement: Stmt<'a>) -> usize {
        self.statements.push(statement);
        base
    }

    fn close_block(&mut self, base: usize) -> &'a [Stmt<'a>] {
        self.scopes.close();
        let statements = self.arena.alloc_slice_copy(&self.statements[base..]);
        self.statements.truncate(base);
        statements
    }

    fn labelled(&self, mut labels: List<'a, Stmt<'a>>, statement: Stmt<'a>) -> &'a Stmt<'a> {
        let location = labels[0].location;
        labels.push(statement);
        let block = Block { statements: labels.into_bump_slice(), end: statement.location };
        self.arena.alloc(Stmt { location, kind: StmtKind::Block(block) })
    }

    /// An endless loop with an empty body.
    fn new_loop(hints: Option<Option<Unroll<'a>>>) -> Loop<'a> {
        let body = &Stmt { location: Location::NONE, kind: StmtKind::Empty };
        Loop { start: None, condition: None, step: None, body, tests_first: true, unroll: hints.flatten() }
    }

    fn unroll_hint(&self, groups: &[&'a [Attribute<'a>]]) -> Option<Unroll<'a>> {
        let mut attributes = groups.iter().copied().flatten();
        let hint =
            attributes.rfind(|attribute| self.session.names.text(attribute.name.symbol) == prepare::UNROLL_HINT)?;
        Some(hint.arguments.first().map_or(Unroll::Full, |count| Unroll::By(count)))
    }
}
