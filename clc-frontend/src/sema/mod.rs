//! Type checking and lowering to IR, in one walk over the syntax tree.
//!
//! There is no typed tree. Checking an expression emits its code, and operations on constants fold as they are
//! emitted, so a constant expression is one that leaves a constant and no effect. Operands that are not evaluated go
//! to blocks that nothing leads to. An error abandons the statement or declarator it is in; the names that this
//! leaves undeclared are poisoned, so that their uses fail silently.

mod attributes;
mod binary;
mod call;
mod code;
mod condition;
mod constant;
mod convert;
mod data;
mod declarator;
mod enumeration;
mod expression;
mod function;
mod gnu;
mod initializer;
mod intrinsic;
mod kernel;
mod number;
mod operand;
mod overload;
mod primitive;
mod prune;
mod record;
mod scope;
mod spelling;
mod statement;
mod switch;
mod types;
mod unary;
mod variable;
mod vector;

use bumpalo::Bump;
use cranelift_entity::PrimaryMap;
use ir::{Func, Global, Module, Space};
use rustc_hash::FxHashMap;

use crate::ast::{Item, Location, Symbol};
use crate::diagnostics::Diagnostics;
use crate::names::Names;
use crate::parse::Parser;
use crate::source::Sources;
use crate::{Library, Options, Standard};
use code::Code;
use function::FunctionInfo;
use number::Number;
use overload::{OverloadSet, SetId};
use scope::{Binding, Scopes};
use statement::Body;
use types::Types;
use variable::GlobalInfo;

pub use gnu::has_builtin;

/// Checks a translation unit. The module is meaningless if `diagnostics` has errors afterwards.
pub fn lower<'a>(
    mut parser: Parser<'_>,
    names: &'a Names<'a>,
    options: &'a Options,
    library: &'a dyn Library,
    sources: &'a Sources<'a>,
    diagnostics: &'a mut Diagnostics,
) -> Module {
    let mut sema = Sema {
        names,
        sources,
        options,
        library,
        diagnostics,
        standard: if options.library_mode { Standard::Cl30 } else { options.standard },
        types: Types::default(),
        scopes: Scopes::default(),
        linked: FxHashMap::default(),
        module: Module::default(),
        functions: PrimaryMap::new(),
        globals: PrimaryMap::new(),
        overload_sets: PrimaryMap::new(),
        library_sets: FxHashMap::default(),
        initial_bytes: 0,
        repeated_pieces: 0,
        literal_type: None,
        code: Code::scratch(sources),
        body: Body::default(),
    };
    let mut arena = Bump::new();
    while let Some(item) = parser.next_item(&arena, sema.diagnostics) {
        match item {
            Item::Declaration(declaration) => sema.declaration(declaration),
            Item::Function(definition) => sema.function_definition(definition),
            Item::StaticAssert(assertion) => sema.static_assertion(assertion),
        }
        arena.reset();
    }
    // After a syntax error, the rest of the source is not seen.
    if !sema.diagnostics.has_errors() {
        sema.complete_tentative_definitions();
    }
    if sema.diagnostics.has_errors() { Module::default() } else { sema.into_used_part() }
}

/// An error that is already in the log.
#[derive(Clone, Copy)]
struct Reported;

type Checked<T> = Result<T, Reported>;

struct Sema<'a> {
    names: &'a Names<'a>,
    sources: &'a Sources<'a>,
    options: &'a Options,
    library: &'a dyn Library,
    diagnostics: &'a mut Diagnostics,
    standard: Standard,

    types: Types<'a>,
    scopes: Scopes,
    /// The functions and variables with linkage, whatever scope declared them.
    linked: FxHashMap<Symbol, Binding>,

    module: Module,
    functions: PrimaryMap<Func, FunctionInfo>,
    globals: PrimaryMap<Global, GlobalInfo>,
    overload_sets: PrimaryMap<SetId, OverloadSet<'a>>,
    library_sets: FxHashMap<&'a str, Option<SetId>>,

    /// What initialisers have used of their limits.
    initial_bytes: u64,
    repeated_pieces: u64,
    /// The type of a cast that turned out to start a vector literal, which is evaluated next.
    literal_type: Option<Number>,

    /// The function being defined; at program scope, one that is thrown away.
    code: Code<'a>,
    body: Body,
}

impl<'a> Sema<'a> {
    #[cold]
    fn error<T>(&mut self, location: Location, text: impl Into<String>) -> Checked<T> {
        self.diagnostics.error(location, text);
        Err(Reported)
    }

    /// An error about a name, with a note on where it was declared before.
    #[cold]
    fn conflict<T>(&mut self, location: Location, problem: &str, name: Symbol, earlier: Location) -> Checked<T> {
        self.diagnostics.error(location, format!("{problem} '{}'", self.text(name)));
        if earlier != Location::NONE {
            self.diagnostics.note(earlier, "the earlier declaration is here");
        }
        Err(Reported)
    }

    fn text(&self, symbol: Symbol) -> &'a str {
        self.names.text(symbol)
    }

    /// Whether the language has the generic address space and program-scope `global` variables.
    fn is_modern(&self) -> bool {
        self.standard >= Standard::Cl20
    }

    /// Where a pointer points if its declaration does not say.
    fn default_pointee_space(&self) -> Space {
        if self.is_modern() { Space::Generic } else { Space::Private }
    }
}
