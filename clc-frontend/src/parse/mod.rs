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
pub use self::prepare::{Prepared, prepare};
use self::scopes::Scopes;
use crate::Options;
use crate::ast::{Attribute, Block, Item, Location, Loop, Name, Stmt, StmtKind, Unroll};
use crate::diagnostics::Diagnostics;
use crate::names::Names;
use crate::session::Stop;
use crate::source::Sources;
use crate::token::{Kind, Token};

/// How many tokens may be parsed again, in all, to find further syntax errors.
const RECOVERY_TOKENS: usize = 2_000_000;

/// Hands out the tree one item at a time, so that each is checked while it is in the cache, and its memory used again.
pub struct Parser<'p> {
    context: Context<'p>,
    tokens: Vec<Token>,
    scopes: Scopes,
    /// The token after the last whole item.
    start: usize,
    /// Once the source is known to be faulty, it is parsed only to find more faults.
    has_failed: bool,
    /// How many tokens recovery has sent back to be parsed again, and where its last removal ended.
    repeated: usize,
    removed_end: usize,
}

#[derive(Clone, Copy)]
pub struct Context<'c> {
    pub names: &'c Names<'c>,
    pub sources: &'c Sources<'c>,
    pub options: &'c Options,
}

/// How the grammar returns: it would otherwise go on to the end of the tokens.
pub struct ItemIsWhole;

impl<'p> Parser<'p> {
    pub fn new(context: Context<'p>, prepared: Prepared, diagnostics: &Diagnostics) -> Self {
        let (tokens, scopes) = (prepared.tokens, Scopes::new(prepared.type_names));
        Self { context, tokens, scopes, start: 0, has_failed: diagnostics.has_errors(), repeated: 0, removed_end: 0 }
    }

    /// The next item. After a syntax error there is none, but the rest of the source is searched for more.
    pub fn next_item<'a>(&mut self, arena: &'a Bump, diagnostics: &mut Diagnostics) -> Option<Item<'a>> {
        while !diagnostics.is_full() {
            let (tokens, scopes) = (&self.tokens[..], &self.scopes);
            let mut builder = Builder {
                arena,
                context: self.context,
                diagnostics: (self.repeated == 0).then_some(&mut *diagnostics),
                tokens,
                scopes,
                has_failed: self.has_failed,
                item: None,
                statements: List::new_in(arena),
                operators: List::new_in(arena),
            };
            let terminals = Terminals { tokens, scopes, next: self.start, has_paused: false };
            let outcome = grammar::UnitParser::new().parse(&mut builder, terminals);
            let item = builder.item;
            self.has_failed = builder.has_failed;
            drop(builder);
            let (position, expected) = match outcome {
                Err(ParseError::UnrecognizedToken { token, expected }) => (token.0 as usize, expected),
                Err(ParseError::UnrecognizedEof { expected, .. }) => (self.tokens.len(), expected),
                _ => {
                    let (item, end) = item?;
                    self.start = end as usize;
                    if self.has_failed {
                        continue;
                    }
                    return Some(item);
                }
            };
            self.recover(position, &expected, diagnostics).ok()?;
        }
        None
    }

    fn recover(&mut self, position: usize, expected: &[String], diagnostics: &mut Diagnostics) -> Result<(), Stop> {
        self.has_failed = true;
        // A removal can break the statement around it, such as a `do`; that is not the program's fault.
        if position >= self.removed_end {
            let (location, text) = recover::describe(self.context, &self.tokens, &self.scopes, position, expected);
            diagnostics.error(location, text);
        }
        self.repeated += position - self.start + 1;
        let end = self.start + recover::remove_statement(&mut self.tokens[self.start..], position - self.start)?;
        if self.repeated > RECOVERY_TOKENS || end <= std::mem::replace(&mut self.removed_end, end) {
            return Err(Stop);
        }
        self.scopes.close_all();
        Ok(())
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
    context: Context<'b>,
    /// `None` once there has been a syntax error: what is parsed again must not be reported again.
    diagnostics: Option<&'b mut Diagnostics>,
    tokens: &'b [Token],
    scopes: &'b Scopes,
    has_failed: bool,
    /// The result, and the token after it.
    item: Option<(Item<'a>, u32)>,
    /// The statements so far of every open block.
    statements: List<'a, Stmt<'a>>,
    operators: List<'a, Waiting<'a>>,
}

impl<'b, 'a> Builder<'b, 'a> {
    fn text(&self, at: u32) -> &'b str {
        self.token(at).text(self.context.names)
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
        self.has_failed = true;
        if let Some(diagnostics) = &mut self.diagnostics {
            diagnostics.error(location, text);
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

    fn finish_item(&mut self, item: Item<'a>, end: u32) -> Result<(), ParseError<u32, Kind, ItemIsWhole>> {
        self.item = Some((item, end));
        Err(ParseError::User { error: ItemIsWhole })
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
            attributes.rfind(|attribute| self.context.names.text(attribute.name.symbol) == prepare::UNROLL_HINT)?;
        Some(hint.arguments.first().map_or(Unroll::Full, |count| Unroll::By(count)))
    }
}
