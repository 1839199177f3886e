//! Tokens, from the lexer's patterns to the grammar's terminals.

use cranelift_entity::EntityRef;
use logos::{Filter, Logos};

use crate::ast::{AddressSpace, BinaryOperator as Binary, Storage, UnaryOperator as Unary};
use crate::names::{Names, Symbol};
use crate::source::Location;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Logos)]
#[logos(utf8 = false)]
// The last two blanks are the no-break space of code copied from a web page, and the byte-order mark of a joined file.
#[logos(skip br"([ \t\x0b\x0c\x00]|\xc2\xa0|\xef\xbb\xbf)+")]
#[logos(subpattern letter = br"[A-Za-z_$\x80-\xc1\xc3-\xee\xf0-\xff]|\xc2[\x80-\x9f\xa1-\xbf]|\xef[\x80-\xba\xbc-\xbf]")]
pub enum Kind {
    /// To the grammar, a name that is not a type's.
    #[regex(br"(?&letter)((?&letter)|[0-9])*")]
    Name,
    #[regex(br"\.?[0-9]([0-9A-Za-z_.]|[eEpP][+-])*")]
    Number,
    #[regex(b"[LuU]?'", |lexer| finish_literal(lexer, b'\''))]
    Character,
    #[regex(b"(u8|[LuU])?\"", |lexer| finish_literal(lexer, b'"'))]
    String,
    /// A stray character, or a literal that its line does not close.
    Invalid,
    #[regex(b"\r?\n|\r")]
    Newline,
    #[token(b"//", skip_line_comment)]
    #[token(b"/*", skip_block_comment)]
    UnclosedComment,

    #[token(b"(")]
    LeftParenthesis,
    #[token(b")")]
    RightParenthesis,
    #[token(b"[")]
    #[token(b"<:")]
    LeftBracket,
    #[token(b"]")]
    #[token(b":>")]
    RightBracket,
    #[token(b"{")]
    #[token(b"<%")]
    LeftBrace,
    #[token(b"}")]
    #[token(b"%>")]
    RightBrace,
    #[token(b"#")]
    #[token(b"%:")]
    Hash,
    #[token(b"##")]
    #[token(b"%:%:")]
    HashHash,
    #[token(b".")]
    Dot,
    #[token(b"->")]
    Arrow,
    #[token(b",")]
    Comma,
    #[token(b";")]
    Semicolon,
    #[token(b":")]
    Colon,
    #[token(b"?")]
    Question,
    #[token(b"...")]
    Ellipsis,
    #[token(b"=")]
    Equals,
    #[token(b"*")]
    Star,
    /// An operator that may be binary or prefix, other than `*`.
    #[token(b"+", |_| Binary::Add)]
    #[token(b"-", |_| Binary::Subtract)]
    #[token(b"&", |_| Binary::BitAnd)]
    PrefixOrBinary(Binary),
    #[token(b"/", |_| Binary::Divide)]
    #[token(b"%", |_| Binary::Remainder)]
    #[token(b"<<", |_| Binary::ShiftLeft)]
    #[token(b">>", |_| Binary::ShiftRight)]
    #[token(b"<", |_| Binary::Less)]
    #[token(b">", |_| Binary::Greater)]
    #[token(b"<=", |_| Binary::LessEqual)]
    #[token(b">=", |_| Binary::GreaterEqual)]
    #[token(b"==", |_| Binary::Equal)]
    #[token(b"!=", |_| Binary::NotEqual)]
    #[token(b"^", |_| Binary::BitXor)]
    #[token(b"|", |_| Binary::BitOr)]
    #[token(b"&&", |_| Binary::LogicalAnd)]
    #[token(b"||", |_| Binary::LogicalOr)]
    Binary(Binary),
    #[token(b"*=", |_| Binary::Multiply)]
    #[token(b"/=", |_| Binary::Divide)]
    #[token(b"%=", |_| Binary::Remainder)]
    #[token(b"+=", |_| Binary::Add)]
    #[token(b"-=", |_| Binary::Subtract)]
    #[token(b"<<=", |_| Binary::ShiftLeft)]
    #[token(b">>=", |_| Binary::ShiftRight)]
    #[token(b"&=", |_| Binary::BitAnd)]
    #[token(b"^=", |_| Binary::BitXor)]
    #[token(b"|=", |_| Binary::BitOr)]
    Assign(Binary),
    #[token(b"~", |_| Unary::Complement)]
    #[token(b"!", |_| Unary::Not)]
    Prefix(Unary),
    #[token(b"++", |_| Unary::PreIncrement)]
    #[token(b"--", |_| Unary::PreDecrement)]
    Step(Unary),

    // The preprocessor's own.
    /// The end of a file, a directive or a macro argument.
    End,
    /// The end of the expansion of the macro that the symbol names.
    EndOfMacro,
    /// In a macro's body; the token's number is the parameter's.
    Parameter,
    /// `__VA_OPT__` in a macro's body; the token's number says how many of the next tokens it governs.
    IfVariadic,
    /// An empty operand of `##`.
    Placemarker,
    /// The words of a pragma follow, up to a `Newline`.
    Pragma,

    // The parser's own.
    TypeName,
    /// Stands before a name whose meaning the grammar's pending reductions may change.
    Pause,
    AttributeName,
    /// Removed by error recovery.
    Skipped,
    Bool(bool),
    Basic(Basic),
    Qualifier(Qualifier),
    Space(AddressSpace),
    Access(ir::ImageAccess),
    Storage(Storage),
    Inline,
    Kernel,
    Struct(Pack),
    Union(Pack),
    Enum,
    Typeof,
    AutoType,
    AlignAs,
    Attribute,
    /// An `__attribute__` before a loop.
    LoopAttribute,
    SizeOf,
    AlignOf,
    OffsetOf,
    Generic,
    StaticAssert,
    If,
    Else,
    Switch,
    Case,
    Default,
    While,
    Do,
    For,
    Goto,
    Continue,
    Break,
    Return,
}

/// The value of `#pragma pack`, or 0.
pub type Pack = u8;

/// A keyword that is all or part of a type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Basic {
    Void,
    Bool,
    Char,
    Short,
    Int,
    Long,
    Half,
    Float,
    Double,
    Signed,
    Unsigned,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Qualifier {
    Const,
    Volatile,
    Restrict,
}

fn finish_literal(lexer: &mut logos::Lexer<Kind>, quote: u8) -> bool {
    let rest = lexer.remainder();
    let mut length = 0;
    let mut is_escaped = false;
    while let Some(&byte) = rest.get(length).filter(|byte| !matches!(byte, b'\n' | b'\r')) {
        length += 1;
        if byte == quote && !is_escaped {
            lexer.bump(length);
            return true;
        }
        is_escaped = byte == b'\\' && !is_escaped;
    }
    lexer.bump(length);
    false
}

fn skip_line_comment(lexer: &mut logos::Lexer<Kind>) -> Filter<()> {
    let rest = lexer.remainder();
    lexer.bump(memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len()));
    Filter::Skip
}

fn skip_block_comment(lexer: &mut logos::Lexer<Kind>) -> Filter<()> {
    let rest = lexer.remainder();
    let slash = memchr::memchr_iter(b'/', rest).find(|&slash| rest[..slash].ends_with(b"*"));
    lexer.bump(slash.map_or(rest.len(), |slash| slash + 1));
    if slash.is_some() { Filter::Skip } else { Filter::Emit(()) }
}

impl Kind {
    /// The operator that this is between two operands, assignments aside.
    pub fn as_binary(self) -> Option<Binary> {
        match self {
            Self::Star => Some(Binary::Multiply),
            Self::Binary(operator) | Self::PrefixOrBinary(operator) => Some(operator),
            _ => None,
        }
    }

    /// The operator that this is before an operand.
    pub fn as_prefix(self) -> Option<Unary> {
        match self {
            Self::Star => Some(Unary::Dereference),
            Self::PrefixOrBinary(Binary::Add) => Some(Unary::Plus),
            Self::PrefixOrBinary(Binary::Subtract) => Some(Unary::Negate),
            Self::PrefixOrBinary(_) => Some(Unary::AddressOf),
            Self::Prefix(operator) | Self::Step(operator) => Some(operator),
            _ => None,
        }
    }

    /// The spelling, for the kinds whose tokens have no symbol.
    pub fn punctuation(self) -> Option<&'static str> {
        Some(match self {
            Self::LeftParenthesis => "(",
            Self::RightParenthesis => ")",
            Self::LeftBracket => "[",
            Self::RightBracket => "]",
            Self::LeftBrace => "{",
            Self::RightBrace => "}",
            Self::Hash => "#",
            Self::HashHash => "##",
            Self::Dot => ".",
            Self::Arrow => "->",
            Self::Comma => ",",
            Self::Semicolon => ";",
            Self::Colon => ":",
            Self::Question => "?",
            Self::Ellipsis => "...",
            Self::Equals => "=",
            Self::Star => "*",
            Self::Binary(operator) | Self::PrefixOrBinary(operator) => {
                let spelling = spelling_with_equals(operator);
                &spelling[..spelling.len() - 1]
            }
            Self::Assign(operator) => spelling_with_equals(operator),
            Self::Prefix(Unary::Not) => "!",
            Self::Prefix(_) => "~",
            Self::Step(Unary::PreIncrement) => "++",
            Self::Step(_) => "--",
            Self::Pragma => "#pragma",
            Self::Newline | Self::End | Self::Placemarker | Self::UnclosedComment => "",
            _ => return None,
        })
    }
}

fn spelling_with_equals(operator: Binary) -> &'static str {
    match operator {
        Binary::Multiply => "*=",
        Binary::Divide => "/=",
        Binary::Remainder => "%=",
        Binary::Add => "+=",
        Binary::Subtract => "-=",
        Binary::ShiftLeft => "<<=",
        Binary::ShiftRight => ">>=",
        Binary::Less => "<=",
        Binary::Greater => ">=",
        Binary::LessEqual => "<==",
        Binary::GreaterEqual => ">==",
        Binary::Equal => "===",
        Binary::NotEqual => "!==",
        Binary::BitAnd => "&=",
        Binary::BitXor => "^=",
        Binary::BitOr => "|=",
        Binary::LogicalAnd => "&&=",
        Binary::LogicalOr => "||=",
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Token {
    pub kind: Kind,
    pub flags: u8,
    /// The spelling of a name or keyword. A literal, `Parameter` or `IfVariadic` keeps its number here.
    pub symbol: Symbol,
    pub location: Location,
}

impl Token {
    /// Blanks, a comment or a line break come before it.
    pub const SPACED: u8 = 1;
    /// A name that may never be expanded, because it was met within its own expansion.
    pub const PAINTED: u8 = 2;
    /// In a macro's body, `##` follows.
    pub const PASTED: u8 = 4;
    /// In a macro's body, `#` comes before.
    pub const STRINGIZED: u8 = 8;
    /// For the parser, `FP_CONTRACT` is off here.
    pub const UNCONTRACTED: u8 = 16;

    pub fn new(kind: Kind, location: Location) -> Self {
        Self { kind, flags: 0, symbol: Symbol::new(0), location }
    }

    pub fn has(self, flag: u8) -> bool {
        self.flags & flag != 0
    }

    /// Takes the spacing of the token that this one replaces.
    pub fn space_like(&mut self, other: Self) {
        self.flags = self.flags & !Self::SPACED | other.flags & Self::SPACED;
    }

    pub fn number(self) -> usize {
        self.symbol.index()
    }

    pub fn numbered(self, kind: Kind, number: usize) -> Self {
        Self { kind, symbol: Symbol::new(number), ..self }
    }

    #[inline]
    pub fn text<'a>(self, names: &Names<'a>) -> &'a str {
        match self.kind {
            Kind::Name => names.text(self.symbol),
            Kind::Number | Kind::Character | Kind::String => names.literal(self.number()),
            kind => kind.punctuation().unwrap_or_else(|| names.text(self.symbol)),
        }
    }

    /// The token with this spelling, if its kind has any choice of one.
    #[inline]
    pub fn spelt<'a>(self, bytes: &'a [u8], names: &mut Names<'a>) -> Self {
        match self.kind {
            Kind::Name | Kind::Invalid => Self { symbol: names.intern_source(bytes), ..self },
            Kind::Number | Kind::Character | Kind::String => self.numbered(self.kind, names.add_literal(bytes)),
            _ => self,
        }
    }
}

/// Reads the tokens of one text.
#[derive(Clone)]
pub struct Lexer<'a> {
    patterns: logos::Lexer<'a, Kind>,
    /// The location of the first byte; if `NONE`, so is every token's.
    base: Location,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a [u8], base: Location) -> Self {
        Self { patterns: Kind::lexer(text), base }
    }

    /// Steps over a token without interning it.
    #[inline]
    pub fn skip(&mut self) -> Kind {
        self.patterns.next().map_or(Kind::End, |kind| kind.unwrap_or(Kind::Invalid))
    }

    #[inline]
    pub fn next(&mut self, names: &mut Names<'a>) -> Token {
        let previous_end = self.patterns.span().end;
        let mut token = Token::new(self.skip(), self.location());
        if self.patterns.span().start != previous_end {
            token.flags = Token::SPACED;
        }
        token.spelt(self.slice(), names)
    }

    /// The bytes of the last token.
    pub fn slice(&self) -> &'a [u8] {
        self.patterns.slice()
    }

    /// The place of the last token.
    pub fn location(&self) -> Location {
        if self.base == Location::NONE { self.base } else { self.base.advanced(self.patterns.span().start) }
    }

    /// Reads `"name"` or `<name>` with its delimiters, if that comes next. Neither has escapes or comments within.
    pub fn header_name(&mut self) -> Option<&'a [u8]> {
        let rest = self.patterns.remainder();
        let start = rest.iter().position(|byte| !matches!(byte, b' ' | b'\t'))?;
        let closing = match rest[start] {
            b'"' => b'"',
            b'<' => b'>',
            _ => return None,
        };
        let last = start + 1 + memchr::memchr3(closing, b'\n', b'\r', &rest[start + 1..])?;
        (rest[last] == closing).then(|| {
            self.patterns.bump(last + 1);
            &rest[start..=last]
        })
    }
}

/// If `tokens` starts with a parenthesis that it closes, how many tokens that takes.
pub fn parenthesized_length(tokens: &[Token]) -> Option<usize> {
    let mut depth = 0;
    let last = tokens.iter().position(|token| {
        depth += i32::from(token.kind == Kind::LeftParenthesis) - i32::from(token.kind == Kind::RightParenthesis);
        depth <= 0
    })?;
    (last > 0).then_some(last + 1)
}
