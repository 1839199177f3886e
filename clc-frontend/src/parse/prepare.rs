//! Turns preprocessed tokens into the grammar's terminals: finds keywords, marks the attributes of loops, and moves
//! the effect of pragmas onto the tokens that they govern.

use cranelift_entity::EntityRef;
use ir::ImageAccess;

use super::nesting;
use crate::ast::{AddressSpace, BuiltinType, Storage};
use crate::session::{Session, Stop};
use crate::token::{Basic, Kind, Pack, Qualifier, Token, parenthesized_length};
use crate::{EXTENSIONS, Standard};

pub const UNROLL_HINT: &str = "opencl_unroll_hint";
pub const ALIGNED: &str = "aligned";

pub struct Prepared {
    pub(super) tokens: Vec<Token>,
    /// For each symbol, whether it names a built-in type.
    pub(super) type_names: Vec<bool>,
}

pub fn prepare(session: &mut Session, tokens: Vec<Token>) -> Result<Prepared, Stop> {
    session.names.intern(ALIGNED);
    let mut preparer = Preparer {
        meanings: vec![Kind::End; session.names.count()],
        session,
        output: Vec::with_capacity(tokens.len()),
        contraction: 0,
        outer_contraction: Vec::new(),
        pack: 0,
        saved_packs: Vec::new(),
        attributes: Vec::new(),
        attributes_end: 0,
        unroll: Vec::new(),
    };
    preparer.convert(&tokens)?;
    let mut type_names: Vec<_> = preparer.meanings.iter().map(|&kind| kind == Kind::TypeName).collect();
    type_names.resize(preparer.session.names.count(), false);
    nesting::check(preparer.session, &preparer.output)?;
    Ok(Prepared { tokens: preparer.output, type_names })
}

struct Preparer<'s, 'a> {
    session: &'s mut Session<'a>,
    output: Vec<Token>,
    /// What each symbol is as a name, or `End` if it has not been met.
    meanings: Vec<Kind>,
    /// The flag that `FP_CONTRACT` gives to tokens, here and outside each open brace.
    contraction: u8,
    outer_contraction: Vec<u8>,
    pack: Pack,
    saved_packs: Vec<Pack>,
    /// Where in the output the latest unbroken run of `__attribute__`s are, and where it ends.
    attributes: Vec<usize>,
    attributes_end: usize,
    /// The latest unrolling pragma as an attribute, which counts only if a loop comes next.
    unroll: Vec<Token>,
}

impl Preparer<'_, '_> {
    fn convert(&mut self, mut tokens: &[Token]) -> Result<(), Stop> {
        while let Some(&(mut token)) = tokens.split_off_first() {
            token.flags |= self.contraction;
            if token.kind == Kind::Name {
                token.kind = self.meaning(token);
            }
            match token.kind {
                Kind::TypeName => token.kind = Kind::Name,
                Kind::Struct(_) => token.kind = Kind::Struct(self.pack),
                Kind::Union(_) => token.kind = Kind::Union(self.pack),
                Kind::LeftBrace => self.outer_contraction.push(self.contraction),
                Kind::RightBrace => self.contraction = self.outer_contraction.pop().unwrap_or(self.contraction),
                Kind::For | Kind::While | Kind::Do => self.start_loop(),
                Kind::Skipped | Kind::Newline => continue,
                Kind::Invalid => {
                    self.report_invalid(token);
                    continue;
                }
                Kind::Pragma => {
                    let length = tokens.iter().take_while(|word| word.kind != Kind::Newline).count();
                    self.pragma(&tokens[..length]);
                    tokens = &tokens[length..];
                    continue;
                }
                Kind::Attribute => {
                    if let Some(length) = parenthesized_length(tokens) {
                        self.attribute(token, &tokens[..length]);
                        tokens = &tokens[length..];
                        continue;
                    }
                    return Err(self.session.stop(token.location, "'__attribute__' needs balanced parentheses"));
                }
                _ => {}
            }
            self.unroll.clear();
            self.output.push(token);
        }
        if self.session.diagnostics.is_full() { Err(Stop) } else { Ok(()) }
    }

    #[inline]
    fn meaning(&mut self, name: Token) -> Kind {
        let meaning = &mut self.meanings[name.symbol.index()];
        if *meaning == Kind::End {
            *meaning = classify(self.session.text(name), self.session.options.standard);
        }
        *meaning
    }

    #[cold]
    fn report_invalid(&mut self, token: Token) {
        let text = self.session.text(token);
        let complaint = match text.chars().find(|letter| !letter.is_alphanumeric() && !matches!(letter, '_' | '$')) {
            Some(quote @ ('"' | '\'')) => format!("the closing {quote} is missing"),
            Some('\\') if text.len() > 1 => "stray byte that is not UTF-8".to_owned(),
            Some(letter) if letter.is_ascii_graphic() => format!("stray '{letter}'"),
            letter => format!("stray character U+{:04X}", letter.map_or(0, u32::from)),
        };
        self.session.diagnostics.error(token.location, complaint);
    }

    /// Converts a token within an attribute or a pragma.
    fn plain(&mut self, token: Token) -> Token {
        match token.kind {
            Kind::Name if self.meaning(token) != Kind::TypeName => Token { kind: self.meaning(token), ..token },
            _ => token,
        }
    }

    /// Converts `__attribute__` and the parentheses after it.
    fn attribute(&mut self, keyword: Token, body: &[Token]) {
        let start = self.output.len();
        self.output.push(keyword);
        let (mut depth, mut expects_name) = (0, false);
        for &token in body {
            let token = if expects_name && token.kind == Kind::Name {
                let text = self.session.text(token);
                let bare = text.strip_prefix("__").and_then(|text| text.strip_suffix("__")).unwrap_or(text);
                if bare == "fallthrough" && body.len() == 5 {
                    // It marks an empty statement, and means nothing.
                    self.output.truncate(start);
                    return;
                }
                Token { kind: Kind::AttributeName, symbol: self.session.names.intern(bare), ..token }
            } else {
                self.plain(token)
            };
            depth += i32::from(token.kind == Kind::LeftParenthesis) - i32::from(token.kind == Kind::RightParenthesis);
            expects_name = depth == 2 && matches!(token.kind, Kind::LeftParenthesis | Kind::Comma);
            self.output.push(token);
        }
        if start != self.attributes_end {
            self.attributes.clear();
        }
        self.attributes.push(start);
        self.attributes_end = self.output.len();
    }

    fn start_loop(&mut self) {
        if self.attributes_end == self.output.len() {
            for start in self.attributes.drain(..) {
                self.output[start].kind = Kind::LoopAttribute;
            }
        }
        self.output.append(&mut self.unroll);
    }

    /// Obeys a pragma. One that is unknown or malformed is ignored.
    fn pragma(&mut self, words: &[Token]) {
        let texts: Vec<_> = words.iter().map(|&word| self.session.text(word)).collect();
        match texts[..] {
            ["OPENCL" | "STDC", "FP_CONTRACT", "OFF"] | ["clang", "fp", "contract", "(", "off", ")"] => {
                self.contraction = Token::UNCONTRACTED;
            }
            ["OPENCL" | "STDC", "FP_CONTRACT", "ON" | "DEFAULT"] | ["clang", "fp", "contract", "(", _, ")"] => {
                self.contraction = 0;
            }
            ["OPENCL", "EXTENSION", name, ":", "enable"] if !EXTENSIONS.contains(&name) => {
                self.session.diagnostics.warning(words[2].location, format!("extension '{name}' is not supported"));
            }
            ["unroll", ..] => self.set_unroll(words[0], &words[1..]),
            ["nounroll"] => {
                let one = Token { kind: Kind::Number, ..words[0] }.spelt(b"1", &mut self.session.names);
                self.set_unroll(words[0], &[one]);
            }
            ["pack", "(", ref operands @ .., ")"] => self.set_pack(words[0], operands),
            _ => {}
        }
    }

    fn set_unroll(&mut self, pragma: Token, count: &[Token]) {
        use Kind::{LeftParenthesis as Left, RightParenthesis as Right};
        let like = |kind| Token { kind, ..pragma };
        let name = Token { symbol: self.session.names.intern(UNROLL_HINT), ..like(Kind::AttributeName) };
        let mut attribute = vec![like(Kind::LoopAttribute), like(Left), like(Left), name, like(Left)];
        attribute.extend(count.iter().map(|&token| self.plain(token)));
        attribute.extend([like(Right); 3]);
        self.unroll = attribute;
    }

    fn set_pack(&mut self, pragma: Token, operands: &[&str]) {
        match operands.first() {
            None => self.pack = 0,
            Some(&"push") => self.saved_packs.push(self.pack),
            Some(&"pop") => self.pack = self.saved_packs.pop().unwrap_or(self.pack),
            _ => {}
        }
        if let Some(value) = operands.last().filter(|last| last.starts_with(|first: char| first.is_ascii_digit())) {
            match value.parse() {
                Ok(pack @ (0 | 1 | 2 | 4 | 8 | 16)) => self.pack = pack,
                _ => self.session.diagnostics.warning(pragma.location, "'#pragma pack' takes 1, 2, 4, 8 or 16"),
            }
        }
    }
}

/// What a name is before any declaration. The words that mean nothing are `Skipped`.
fn classify(name: &str, standard: Standard) -> Kind {
    match name {
        "void" => Kind::Basic(Basic::Void),
        "bool" | "_Bool" => Kind::Basic(Basic::Bool),
        "char" => Kind::Basic(Basic::Char),
        "short" => Kind::Basic(Basic::Short),
        "int" => Kind::Basic(Basic::Int),
        "long" => Kind::Basic(Basic::Long),
        "half" | "_Float16" | "__fp16" => Kind::Basic(Basic::Half),
        "float" => Kind::Basic(Basic::Float),
        "double" => Kind::Basic(Basic::Double),
        "signed" | "__signed" | "__signed__" => Kind::Basic(Basic::Signed),
        "unsigned" => Kind::Basic(Basic::Unsigned),
        "const" | "__const" | "__const__" => Kind::Qualifier(Qualifier::Const),
        "volatile" | "__volatile" | "__volatile__" => Kind::Qualifier(Qualifier::Volatile),
        "restrict" | "__restrict" | "__restrict__" => Kind::Qualifier(Qualifier::Restrict),
        "private" | "__private" => Kind::Space(AddressSpace::Private),
        "global" | "__global" => Kind::Space(AddressSpace::Global),
        "constant" | "__constant" => Kind::Space(AddressSpace::Constant),
        "local" | "__local" => Kind::Space(AddressSpace::Local),
        "__generic" => Kind::Space(AddressSpace::Generic),
        "generic" if standard >= Standard::Cl20 => Kind::Space(AddressSpace::Generic),
        "read_only" | "__read_only" => Kind::Access(ImageAccess::ReadOnly),
        "write_only" | "__write_only" => Kind::Access(ImageAccess::WriteOnly),
        "read_write" | "__read_write" => Kind::Access(ImageAccess::ReadWrite),
        "typedef" => Kind::Storage(Storage::Typedef),
        "extern" => Kind::Storage(Storage::Extern),
        "static" => Kind::Storage(Storage::Static),
        "auto" => Kind::Storage(Storage::Auto),
        "register" => Kind::Storage(Storage::Register),
        "inline" | "__inline" | "__inline__" => Kind::Inline,
        "kernel" | "__kernel" => Kind::Kernel,
        "true" => Kind::Bool(true),
        "false" => Kind::Bool(false),
        "struct" => Kind::Struct(0),
        "union" => Kind::Union(0),
        "enum" => Kind::Enum,
        "typeof" | "__typeof" | "__typeof__" => Kind::Typeof,
        "__auto_type" => Kind::AutoType,
        "_Alignas" => Kind::AlignAs,
        "__attribute__" | "__attribute" => Kind::Attribute,
        "sizeof" => Kind::SizeOf,
        "_Alignof" | "__alignof" | "__alignof__" => Kind::AlignOf,
        "__builtin_offsetof" => Kind::OffsetOf,
        "_Generic" => Kind::Generic,
        "_Static_assert" => Kind::StaticAssert,
        "if" => Kind::If,
        "else" => Kind::Else,
        "switch" => Kind::Switch,
        "case" => Kind::Case,
        "default" => Kind::Default,
        "while" => Kind::While,
        "do" => Kind::Do,
        "for" => Kind::For,
        "goto" => Kind::Goto,
        "continue" => Kind::Continue,
        "break" => Kind::Break,
        "return" => Kind::Return,
        "__extension__" | "_Noreturn" => Kind::Skipped,
        _ if BuiltinType::named(name, standard).is_some() => Kind::TypeName,
        _ if name.chars().all(|letter| letter.is_alphanumeric() || matches!(letter, '_' | '$')) => Kind::Name,
        _ => Kind::Invalid,
    }
}
