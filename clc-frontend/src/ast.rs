//! The syntax tree: C99, OpenCL C, and the GNU and clang extensions that kernels use.
//!
//! Nodes live in an arena and names are interned. Literals are decoded, and pragmas are recorded on the nodes they
//! affect. A tree exists only for source without syntax errors, and is no taller than [`crate::limits::NESTING`].
//!
//! # Type names
//! Only `void bool char short int long half float double signed unsigned` are keywords. Every other built-in type
//! (`uint`, `float4`, `size_t`, `image2d_t`, `atomic_int`...) acts as a typedef in a scope outside the file's, so a
//! program may hide it or declare it again. It arrives as [`TypeSpecifier::Name`], and where the program has not
//! declared that name, [`BuiltinType::named`] says what it is.

pub use crate::builtin_types::{BuiltinType, Element};
pub use crate::names::Symbol;
pub use crate::source::Location;

#[derive(Clone, Copy, Debug)]
pub enum Item<'a> {
    Declaration(&'a Declaration<'a>),
    Function(&'a FunctionDefinition<'a>),
    StaticAssert(&'a StaticAssert<'a>),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Name {
    pub symbol: Symbol,
    pub location: Location,
}

#[derive(Clone, Copy, Debug)]
pub struct FunctionDefinition<'a> {
    pub specifiers: &'a Specifiers<'a>,
    /// Has a name, and its last derivation is a function.
    pub declarator: &'a Declarator<'a>,
    pub body: Block<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct Declaration<'a> {
    pub specifiers: &'a Specifiers<'a>,
    pub declarators: &'a [InitDeclarator<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct InitDeclarator<'a> {
    /// Has a name.
    pub declarator: &'a Declarator<'a>,
    pub initializer: Option<Initializer<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct StaticAssert<'a> {
    pub location: Location,
    pub condition: &'a Expr<'a>,
    pub message: Option<&'a [u8]>,
}

/// What precedes the declarators. The parser has reported specifiers that contradict each other, such as two storage
/// classes or `short double`, but not those that are out of place, such as `static` on a member.
#[derive(Clone, Copy, Debug)]
pub struct Specifiers<'a> {
    pub location: Location,
    pub storage: Option<Storage>,
    pub is_inline: bool,
    pub is_kernel: bool,
    pub qualifiers: Qualifiers,
    pub ty: TypeSpecifier<'a>,
    /// `_Alignas(x)` is here as `aligned(x)`, and `_Noreturn` is dropped.
    pub attributes: &'a [Attribute<'a>],
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Typedef,
    Extern,
    Static,
    Auto,
    Register,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Qualifiers {
    pub is_const: bool,
    pub is_volatile: bool,
    pub is_restrict: bool,
    pub space: Option<AddressSpace>,
    pub access: Option<ir::ImageAccess>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AddressSpace {
    Private,
    Global,
    Constant,
    Local,
    Generic,
}

#[derive(Clone, Copy, Debug)]
pub enum TypeSpecifier<'a> {
    Void,
    Bool,
    /// `signed char` is `Char`.
    Arithmetic(Element),
    /// `long long`, which OpenCL C reserves and clang accepts.
    LongLong {
        is_unsigned: bool,
    },
    /// A typedef or a [`BuiltinType`].
    Name(Name),
    Record(&'a Record<'a>),
    Enum(&'a Enum<'a>),
    /// The operand may be an [`ExprKind::Type`].
    Typeof(&'a Expr<'a>),
    /// `__auto_type`.
    Inferred,
}

#[derive(Clone, Copy, Debug)]
pub struct Record<'a> {
    pub location: Location,
    pub is_union: bool,
    pub tag: Option<Name>,
    /// `None` without braces.
    pub members: Option<&'a [Member<'a>]>,
    /// Those after the keyword and after the closing brace.
    pub attributes: &'a [Attribute<'a>],
    /// The greatest alignment of a member, from `#pragma pack`.
    pub pack: Option<u8>,
}

#[derive(Clone, Copy, Debug)]
pub enum Member<'a> {
    /// An anonymous struct or union has no fields here.
    Fields(&'a Specifiers<'a>, &'a [Field<'a>]),
    StaticAssert(&'a StaticAssert<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Field<'a> {
    /// Has a name, unless this is a bit-field.
    pub declarator: &'a Declarator<'a>,
    pub bit_width: Option<&'a Expr<'a>>,
}

#[derive(Clone, Copy, Debug)]
pub struct Enum<'a> {
    pub location: Location,
    pub tag: Option<Name>,
    /// `None` without braces.
    pub enumerators: Option<&'a [Enumerator<'a>]>,
    /// Those after the keyword and after the closing brace.
    pub attributes: &'a [Attribute<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Enumerator<'a> {
    pub name: Name,
    pub value: Option<&'a Expr<'a>>,
}

/// One entry of `__attribute__((...))`, known or not.
#[derive(Clone, Copy, Debug)]
pub struct Attribute<'a> {
    /// Without the underscores of the `__packed__` spelling.
    pub name: Name,
    /// Each may be an [`ExprKind::Type`], and a name need not be declared.
    pub arguments: &'a [&'a Expr<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct Declarator<'a> {
    /// Of the name, if there is one.
    pub location: Location,
    pub name: Option<Symbol>,
    /// To be applied to the specifiers' type in this order: `*a[2][3]` is pointer, array of 3, array of 2.
    pub derivations: &'a [Derivation<'a>],
    /// From anywhere in the declarator, or just after it.
    pub attributes: &'a [Attribute<'a>],
}

#[derive(Clone, Copy, Debug)]
pub enum Derivation<'a> {
    Pointer(Qualifiers),
    /// The qualifiers are those within the brackets, as in the parameter `a[const 4]`.
    Array {
        location: Location,
        length: Option<&'a Expr<'a>>,
        qualifiers: Qualifiers,
    },
    /// `f()` has no parameters; `f(void)` has one, without a name.
    Function {
        location: Location,
        parameters: &'a [Parameter<'a>],
        is_variadic: bool,
    },
}

#[derive(Clone, Copy, Debug)]
pub struct Parameter<'a> {
    pub specifiers: &'a Specifiers<'a>,
    pub declarator: &'a Declarator<'a>,
}

#[derive(Clone, Copy, Debug)]
pub struct TypeName<'a> {
    pub specifiers: &'a Specifiers<'a>,
    /// Has no name.
    pub declarator: &'a Declarator<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Initializer<'a> {
    Expr(&'a Expr<'a>),
    List(&'a InitializerList<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct InitializerList<'a> {
    pub location: Location,
    /// May be empty.
    pub items: &'a [InitializerItem<'a>],
}

#[derive(Clone, Copy, Debug)]
pub struct InitializerItem<'a> {
    pub designators: &'a [Designator<'a>],
    pub value: Initializer<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum Designator<'a> {
    Member(Name),
    Index(&'a Expr<'a>),
    /// `[first ... last]`.
    Range(&'a Expr<'a>, &'a Expr<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Block<'a> {
    pub statements: &'a [Stmt<'a>],
    /// Of the closing brace.
    pub end: Location,
}

#[derive(Clone, Copy, Debug)]
pub struct Stmt<'a> {
    pub location: Location,
    pub kind: StmtKind<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum StmtKind<'a> {
    Empty,
    Expr(&'a Expr<'a>),
    Declaration(&'a Declaration<'a>),
    StaticAssert(&'a StaticAssert<'a>),
    Block(Block<'a>),
    If {
        condition: &'a Expr<'a>,
        then: &'a Stmt<'a>,
        otherwise: Option<&'a Stmt<'a>>,
    },
    Switch {
        value: &'a Expr<'a>,
        body: &'a Stmt<'a>,
    },
    Loop(&'a Loop<'a>),
    /// A label marks the statement after it in its block. Where a labelled statement is the body of another, as in
    /// `if (x) here: f();`, the parser has put a block around the two.
    Label(Symbol),
    /// A label too: `case first:` or `case first ... last:`.
    Case {
        first: &'a Expr<'a>,
        last: Option<&'a Expr<'a>>,
    },
    /// A label too.
    Default,
    Goto(Name),
    Continue,
    Break,
    Return(Option<&'a Expr<'a>>),
}

/// A `for`, `while` or `do` statement.
#[derive(Clone, Copy, Debug)]
pub struct Loop<'a> {
    /// An expression or a declaration.
    pub start: Option<&'a Stmt<'a>>,
    pub condition: Option<&'a Expr<'a>>,
    pub step: Option<&'a Expr<'a>>,
    pub body: &'a Stmt<'a>,
    /// False for `do`.
    pub tests_first: bool,
    pub unroll: Option<Unroll<'a>>,
}

/// From `opencl_unroll_hint`, `#pragma unroll` or `#pragma nounroll`.
#[derive(Clone, Copy, Debug)]
pub enum Unroll<'a> {
    Full,
    /// Should be a positive integer constant; 1 means not at all.
    By(&'a Expr<'a>),
}

#[derive(Clone, Copy, Debug)]
pub struct Expr<'a> {
    /// Of the operator, or else the first token.
    pub location: Location,
    pub kind: ExprKind<'a>,
}

#[derive(Clone, Copy, Debug)]
pub enum ExprKind<'a> {
    /// Includes `__func__` and its kin.
    Name(Symbol),
    /// The type is `Int`, `UInt`, `Long` or `ULong`, chosen by C's rules. A character constant is an `Int`, and
    /// its value is sign-extended if negative.
    Integer(u64, Element),
    /// The type is `Half`, `Float` or `Double`, and the value is already rounded to it.
    /// `-cl-single-precision-constant` has been obeyed.
    Float(f64, Element),
    Bool(bool),
    /// Adjacent literals joined, without the final zero.
    String(&'a [u8]),
    /// A type where an expression could be: only as an argument of a call or an attribute, or as the operand of
    /// `sizeof`, `_Alignof` or `typeof`. So `vec_step`, `__builtin_astype`, `__builtin_convertvector`, `__ir_load` and
    /// `__builtin_types_compatible_p` are ordinary calls.
    Type(&'a TypeName<'a>),
    Parenthesized(&'a Expr<'a>),
    Unary(UnaryOperator, &'a Expr<'a>),
    /// `may_contract` is the state of `FP_CONTRACT` at the operator.
    Binary {
        operator: BinaryOperator,
        may_contract: bool,
        left: &'a Expr<'a>,
        right: &'a Expr<'a>,
    },
    Assign {
        operator: Option<BinaryOperator>,
        may_contract: bool,
        target: &'a Expr<'a>,
        value: &'a Expr<'a>,
    },
    /// `then` is `None` in `a ?: b`.
    Conditional {
        condition: &'a Expr<'a>,
        then: Option<&'a Expr<'a>>,
        otherwise: &'a Expr<'a>,
    },
    /// Two or more operands.
    Comma(&'a [&'a Expr<'a>]),
    Call(&'a Expr<'a>, &'a [&'a Expr<'a>]),
    Index(&'a Expr<'a>, &'a Expr<'a>),
    /// A member or a swizzle.
    Member {
        base: &'a Expr<'a>,
        name: Name,
        is_arrow: bool,
    },
    /// Where the operand starts with a parenthesis, as in `(T)(a, b).x`, the meaning depends on the type. If it is a
    /// vector type, `if_vector` replaces this whole node: it is a `VectorLiteral` within the postfix operators.
    Cast {
        ty: &'a TypeName<'a>,
        operand: &'a Expr<'a>,
        if_vector: Option<&'a Expr<'a>>,
    },
    /// One or more parts. With one, this is a cast.
    VectorLiteral(&'a TypeName<'a>, &'a [&'a Expr<'a>]),
    CompoundLiteral(&'a TypeName<'a>, &'a InitializerList<'a>),
    SizeOf(&'a Expr<'a>),
    AlignOf(&'a Expr<'a>),
    /// The first designator is a member, and none is a range.
    OffsetOf(&'a TypeName<'a>, &'a [Designator<'a>]),
    Generic(&'a Expr<'a>, &'a [Association<'a>]),
    /// `({ ... })`.
    Statements(Block<'a>),
}

/// An arm of `_Generic`.
#[derive(Clone, Copy, Debug)]
pub struct Association<'a> {
    /// `None` for `default`.
    pub ty: Option<&'a TypeName<'a>>,
    pub value: &'a Expr<'a>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum UnaryOperator {
    Plus,
    Negate,
    Complement,
    Not,
    Dereference,
    AddressOf,
    PreIncrement,
    PreDecrement,
    PostIncrement,
    PostDecrement,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BinaryOperator {
    Multiply,
    Divide,
    Remainder,
    Add,
    Subtract,
    ShiftLeft,
    ShiftRight,
    Less,
    Greater,
    LessEqual,
    GreaterEqual,
    Equal,
    NotEqual,
    BitAnd,
    BitXor,
    BitOr,
    LogicalAnd,
    LogicalOr,
}

impl BinaryOperator {
    /// Higher binds tighter.
    pub fn precedence(self) -> u8 {
        match self {
            Self::Multiply | Self::Divide | Self::Remainder => 10,
            Self::Add | Self::Subtract => 9,
            Self::ShiftLeft | Self::ShiftRight => 8,
            Self::Less | Self::Greater | Self::LessEqual | Self::GreaterEqual => 7,
            Self::Equal | Self::NotEqual => 6,
            Self::BitAnd => 5,
            Self::BitXor => 4,
            Self::BitOr => 3,
            Self::LogicalAnd => 2,
            Self::LogicalOr => 1,
        }
    }
}
