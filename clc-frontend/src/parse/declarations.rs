//! The grammar's actions for specifiers, declarators and declarations.

use bumpalo::collections::Vec as List;

use super::{Builder, prepare};
use crate::ast::{
    Attribute, Declaration, Declarator, Derivation, Element, Enum, Enumerator, Expr, InitDeclarator, Initializer,
    Location, Member, Name, Parameter, Qualifiers, Record, Specifiers, Storage, Symbol, TypeSpecifier,
};
use crate::token::{Basic, Kind, Qualifier};

#[derive(Clone, Copy)]
pub enum Specifier<'a> {
    Keyword(u32),
    Type(u32, TypeSpecifier<'a>),
    Attributes(&'a [Attribute<'a>]),
}

pub struct PartialSpecifiers<'a> {
    /// Without its attributes, and with a type only if `has_type`.
    specifiers: Specifiers<'a>,
    has_type: bool,
    words: TypeWords,
    attributes: List<'a, Attribute<'a>>,
    /// Where the attributes directly after a closing brace are: they belong to the struct, union or enum.
    body_attributes: Option<std::ops::Range<usize>>,
    follows_body: bool,
}

/// The keywords that spell a basic type.
#[derive(Clone, Copy, Default, PartialEq)]
struct TypeWords {
    base: Option<Basic>,
    sign: Option<Basic>,
    shorts: u8,
    longs: u8,
}

impl TypeWords {
    /// The words with one more, if they still make a type.
    fn with(mut self, word: Basic) -> Option<Self> {
        match word {
            Basic::Short => self.shorts += 1,
            Basic::Long => self.longs += 1,
            Basic::Signed | Basic::Unsigned if self.sign.is_none_or(|sign| sign == word) => self.sign = Some(word),
            Basic::Signed | Basic::Unsigned => return None,
            _ if self.base.is_none() => self.base = Some(word),
            _ => return None,
        }
        self.resolve().map(|_| self)
    }

    fn resolve(self) -> Option<TypeSpecifier<'static>> {
        let is_unsigned = self.sign == Some(Basic::Unsigned);
        let integer = |signed, unsigned| if is_unsigned { unsigned } else { signed };
        let element = match (self.base.unwrap_or(Basic::Int), self.shorts, self.longs, self.sign) {
            (Basic::Void, 0, 0, None) => return Some(TypeSpecifier::Void),
            (Basic::Bool, 0, 0, None) => return Some(TypeSpecifier::Bool),
            (Basic::Int, 0, 2, _) => return Some(TypeSpecifier::LongLong { is_unsigned }),
            (Basic::Half, 0, 0, None) => Element::Half,
            (Basic::Float, 0, 0, None) => Element::Float,
            (Basic::Double, 0, 0, None) => Element::Double,
            (Basic::Char, 0, 0, _) => integer(Element::Char, Element::UChar),
            (Basic::Int, 1, 0, _) => integer(Element::Short, Element::UShort),
            (Basic::Int, 0, 0, _) => integer(Element::Int, Element::UInt),
            (Basic::Int, 0, 1, _) => integer(Element::Long, Element::ULong),
            _ => return None,
        };
        Some(TypeSpecifier::Arithmetic(element))
    }
}

pub struct PartialDeclarator<'a> {
    location: Location,
    name: Option<Symbol>,
    /// From the name outwards.
    derivations: List<'a, Derivation<'a>>,
    attributes: List<'a, Attribute<'a>>,
}

impl<'a> PartialDeclarator<'a> {
    pub fn derive(&mut self, derivation: Derivation<'a>) -> &mut Self {
        self.derivations.push(derivation);
        self
    }
}

pub struct PartialDeclaration<'a> {
    specifiers: &'a Specifiers<'a>,
    declarators: List<'a, InitDeclarator<'a>>,
}

impl<'a> PartialDeclaration<'a> {
    pub fn initialize_last(&mut self, value: Initializer<'a>) -> &mut Self {
        self.declarators.last_mut().expect("an initialiser follows a declarator").initializer = Some(value);
        self
    }
}

fn take_slice<'a, T>(list: &mut List<'a, T>) -> &'a mut [T] {
    std::mem::replace(list, List::new_in(list.bump())).into_bump_slice_mut()
}

/// Fills `slot`, and returns whether that agrees with what it held.
fn agree<T: PartialEq + Copy>(slot: &mut Option<T>, value: T) -> bool {
    slot.replace(value).is_none_or(|old| old == value)
}

/// Adds a qualifier, and returns whether it is one and agrees with the others.
fn qualify(qualifiers: &mut Qualifiers, keyword: Kind) -> bool {
    match keyword {
        Kind::Qualifier(Qualifier::Const) => qualifiers.is_const = true,
        Kind::Qualifier(Qualifier::Volatile) => qualifiers.is_volatile = true,
        Kind::Qualifier(Qualifier::Restrict) => qualifiers.is_restrict = true,
        Kind::Space(space) => return agree(&mut qualifiers.space, space),
        Kind::Access(access) => return agree(&mut qualifiers.access, access),
        _ => return false,
    }
    true
}

impl<'a> Builder<'_, 'a> {
    fn report_clash(&mut self, at: u32) {
        let text = format!("'{}' cannot be combined with what comes before it", self.text(at));
        self.error(self.location(at), text);
    }

    pub(super) fn start_specifiers(&mut self, at: u32, first: Specifier<'a>) -> &'a mut PartialSpecifiers<'a> {
        let specifiers = Specifiers {
            location: self.location(at),
            storage: None,
            is_inline: false,
            is_kernel: false,
            qualifiers: Qualifiers::default(),
            ty: TypeSpecifier::Void,
            attributes: &[],
        };
        let partial = self.arena.alloc(PartialSpecifiers {
            specifiers,
            has_type: false,
            words: TypeWords::default(),
            attributes: List::new_in(self.arena),
            body_attributes: None,
            follows_body: false,
        });
        self.add_specifier(partial, first)
    }

    pub(super) fn add_specifier(
        &mut self,
        partial: &'a mut PartialSpecifiers<'a>,
        specifier: Specifier<'a>,
    ) -> &'a mut PartialSpecifiers<'a> {
        let specifiers = &mut partial.specifiers;
        match specifier {
            Specifier::Attributes(attributes) => {
                partial.attributes.extend_from_slice_copy(attributes);
                if partial.follows_body {
                    let end = partial.attributes.len();
                    partial.body_attributes.get_or_insert(end - attributes.len()..end).end = end;
                }
            }
            Specifier::Type(at, ty) => {
                if std::mem::replace(&mut partial.has_type, true) || partial.words != TypeWords::default() {
                    self.report_clash(at);
                }
                specifiers.ty = ty;
                partial.follows_body = matches!(
                    ty,
                    TypeSpecifier::Record(Record { members: Some(_), .. })
                        | TypeSpecifier::Enum(Enum { enumerators: Some(_), .. })
                );
            }
            Specifier::Keyword(at) => {
                partial.follows_body = false;
                let fits = match self.token(at).kind {
                    Kind::Basic(word) => {
                        partial.words.with(word).map(|words| partial.words = words).is_some() && !partial.has_type
                    }
                    Kind::Storage(storage) => agree(&mut specifiers.storage, storage),
                    keyword @ (Kind::Inline | Kind::Kernel) => {
                        specifiers.is_inline |= keyword == Kind::Inline;
                        specifiers.is_kernel |= keyword == Kind::Kernel;
                        true
                    }
                    keyword => qualify(&mut specifiers.qualifiers, keyword),
                };
                if !fits {
                    self.report_clash(at);
                }
            }
        }
        partial
    }

    pub(super) fn finish_specifiers(&self, partial: &'a mut PartialSpecifiers<'a>) -> &'a Specifiers<'a> {
        let specifiers = &mut partial.specifiers;
        if !partial.has_type {
            specifiers.ty = partial.words.resolve().expect("only words that make a type are kept");
        }
        if let Some(range) = partial.body_attributes.take() {
            let after = List::from_iter_in(partial.attributes.drain(range), self.arena).into_bump_slice();
            let joined = |before| self.concatenate(&[before, after]);
            match &mut specifiers.ty {
                TypeSpecifier::Record(it) => {
                    *it = self.arena.alloc(Record { attributes: joined(it.attributes), ..**it })
                }
                TypeSpecifier::Enum(it) => *it = self.arena.alloc(Enum { attributes: joined(it.attributes), ..**it }),
                _ => {}
            }
        }
        specifiers.attributes = take_slice(&mut partial.attributes);
        specifiers
    }

    pub(super) fn align_as(&mut self, at: u32, arguments: &'a [&'a Expr<'a>]) -> Specifier<'a> {
        let symbol = self.context.names.find(prepare::ALIGNED).expect("preparing has interned it");
        let name = Name { symbol, location: self.location(at) };
        if arguments.len() != 1 {
            self.error(name.location, "'_Alignas' takes one type or value");
        }
        Specifier::Attributes(self.arena.alloc([Attribute { name, arguments }]))
    }

    pub(super) fn record(
        &self,
        at: u32,
        attributes: &'a [Attribute<'a>],
        tag: Option<Name>,
        members: Option<&'a [Member<'a>]>,
    ) -> Specifier<'a> {
        let keyword = self.token(at);
        let pack = match keyword.kind {
            Kind::Struct(pack @ 1..) | Kind::Union(pack @ 1..) => Some(pack),
            _ => None,
        };
        let is_union = matches!(keyword.kind, Kind::Union(_));
        let record = Record { location: keyword.location, is_union, tag, members, attributes, pack };
        Specifier::Type(at, TypeSpecifier::Record(self.arena.alloc(record)))
    }

    pub(super) fn enumeration(
        &self,
        at: u32,
        attributes: &'a [Attribute<'a>],
        tag: Option<Name>,
        enumerators: Option<&'a [Enumerator<'a>]>,
    ) -> Specifier<'a> {
        let enumeration = Enum { location: self.location(at), tag, enumerators, attributes };
        Specifier::Type(at, TypeSpecifier::Enum(self.arena.alloc(enumeration)))
    }

    pub(super) fn start_declarator(&self, location: Location, name: Option<Symbol>) -> &'a mut PartialDeclarator<'a> {
        let (derivations, attributes) = (List::new_in(self.arena), List::new_in(self.arena));
        self.arena.alloc(PartialDeclarator { location, name, derivations, attributes })
    }

    pub(super) fn empty_declarator(&self, at: u32) -> &'a Declarator<'a> {
        self.arena.alloc(Declarator { location: self.location(at), name: None, derivations: &[], attributes: &[] })
    }

    fn qualifiers(&mut self, specifiers: &[Specifier<'a>]) -> Qualifiers {
        let mut qualifiers = Qualifiers::default();
        for &specifier in specifiers {
            // The `static` of `a[static 4]` is only a promise.
            if let Specifier::Keyword(at) = specifier
                && self.token(at).kind != Kind::Storage(Storage::Static)
                && !qualify(&mut qualifiers, self.token(at).kind)
            {
                self.report_clash(at);
            }
        }
        qualifiers
    }

    pub(super) fn pointer(
        &mut self,
        inner: &'a mut PartialDeclarator<'a>,
        specifiers: &[Specifier<'a>],
    ) -> &'a mut PartialDeclarator<'a> {
        for specifier in specifiers {
            if let Specifier::Attributes(attributes) = specifier {
                inner.attributes.extend_from_slice_copy(attributes);
            }
        }
        inner.derive(Derivation::Pointer(self.qualifiers(specifiers)))
    }

    pub(super) fn array(
        &mut self,
        at: u32,
        specifiers: &[Specifier<'a>],
        length: Option<&'a Expr<'a>>,
    ) -> &'a Derivation<'a> {
        let qualifiers = self.qualifiers(specifiers);
        self.arena.alloc(Derivation::Array { location: self.location(at), length, qualifiers })
    }

    pub(super) fn function(&self, at: u32, parameters: &'a [Parameter<'a>], is_variadic: bool) -> &'a Derivation<'a> {
        self.arena.alloc(Derivation::Function { location: self.location(at), parameters, is_variadic })
    }

    pub(super) fn finish_declarator(
        &self,
        partial: &mut PartialDeclarator<'a>,
        trailing: &'a [Attribute<'a>],
    ) -> &'a Declarator<'a> {
        let derivations = take_slice(&mut partial.derivations);
        derivations.reverse();
        let attributes = self.concatenate(&[take_slice(&mut partial.attributes), trailing]);
        self.arena.alloc(Declarator { location: partial.location, name: partial.name, derivations, attributes })
    }

    pub(super) fn with_attributes(
        &self,
        declarator: &'a Declarator<'a>,
        leading: &'a [Attribute<'a>],
    ) -> &'a Declarator<'a> {
        if leading.is_empty() {
            return declarator;
        }
        self.arena.alloc(Declarator { attributes: self.concatenate(&[leading, declarator.attributes]), ..*declarator })
    }

    pub(super) fn start_declaration(&self, specifiers: &'a Specifiers<'a>) -> &'a mut PartialDeclaration<'a> {
        self.arena.alloc(PartialDeclaration { specifiers, declarators: List::with_capacity_in(1, self.arena) })
    }

    pub(super) fn declare(
        &self,
        partial: &'a mut PartialDeclaration<'a>,
        declarator: &'a Declarator<'a>,
    ) -> &'a mut PartialDeclaration<'a> {
        self.enter_name(declarator, partial.specifiers.storage == Some(Storage::Typedef));
        partial.declarators.push(InitDeclarator { declarator, initializer: None });
        partial
    }

    pub(super) fn finish_declaration(&self, partial: &mut PartialDeclaration<'a>) -> &'a Declaration<'a> {
        self.arena
            .alloc(Declaration { specifiers: partial.specifiers, declarators: take_slice(&mut partial.declarators) })
    }

    /// Opens the scope of a function definition's parameters.
    pub(super) fn open_function(&mut self, declarator: &'a Declarator<'a>) {
        self.enter_name(declarator, false);
        self.scopes.open();
        match declarator.derivations.last() {
            Some(Derivation::Function { parameters, .. }) => {
                parameters.iter().for_each(|parameter| self.enter_name(parameter.declarator, false));
            }
            _ => self.error(declarator.location, "only a function can have a body"),
        }
    }

    fn enter_name(&self, declarator: &Declarator, is_type: bool) {
        if let Some(name) = declarator.name {
            self.scopes.declare(name, is_type);
        }
    }
}
