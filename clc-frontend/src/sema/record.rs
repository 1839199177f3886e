//! Structs and unions: their tags, members and layout, which is clang's.

use std::fmt;

use rustc_hash::FxHashMap;

use super::attributes::Attributes;
use super::declarator::{Declared, name_of};
use super::scope::Tag;
use super::types::{Layout, MAX_OBJECT_BYTES, Qualified, RecordId, Ty};
use super::{Checked, Reported, Sema};
use crate::ast::{self, Location, Member, Name, Specifiers, Symbol, TypeSpecifier};
use crate::limits;

#[derive(Clone, Copy)]
pub struct Field {
    pub object: Qualified,
    pub offset: u64,
    /// An anonymous struct or union, whose members count as those of the enclosing one.
    pub is_anonymous: bool,
}

#[derive(Default)]
pub struct Record<'a> {
    pub is_union: bool,
    tag: Option<&'a str>,
    /// The first typedef of a record without a tag.
    pub alias: Option<&'a str>,
    pub fields: Vec<Field>,
    /// For each member, the index of the field that is it or holds it.
    pub members: FxHashMap<Symbol, usize>,
    /// `None` until the closing brace.
    pub layout: Option<Layout>,
    is_defined: bool,
    /// How many levels of anonymous records it holds.
    anonymous_depth: u32,
    /// Whether a member had an error, so that missing members are not news.
    is_broken: bool,
    pub has_const_member: bool,
    pub has_bool_member: bool,
}

impl Record<'_> {
    /// Whether GNU C casts a `member` to this type.
    pub fn is_union_of(&self, member: Ty) -> bool {
        self.is_union && self.fields.iter().any(|field| field.object.ty == member)
    }
}

impl fmt::Display for Record<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let keyword = if self.is_union { "union" } else { "struct" };
        match (self.tag, self.alias) {
            (None, Some(alias)) => out.write_str(alias),
            (tag, _) => write!(out, "{keyword} {}", tag.unwrap_or("<unnamed>")),
        }
    }
}

/// A record between its braces.
struct Draft {
    id: RecordId,
    layout: Layout,
    is_packed: bool,
    greatest_alignment: u32,
    /// Where an array without a length was, which only the last member may be.
    open_array: Option<Location>,
}

impl Sema<'_> {
    pub fn record_type(&mut self, record: &ast::Record<'_>) -> Checked<Ty> {
        let id = self.tagged_record(record, record.members.is_some())?;
        let Some(members) = record.members else { return Ok(Ty::Record(id)) };
        self.types.records[id].is_defined = true;
        let attributes = Attributes::from(record.attributes);
        let align = self.requested_alignment(attributes).unwrap_or_default().unwrap_or(1);
        let mut draft = Draft {
            id,
            layout: Layout { size: 0, align },
            is_packed: self.has_attribute(attributes, "packed"),
            greatest_alignment: record.pack.map_or(u32::MAX, u32::from),
            open_array: None,
        };
        for member in members {
            match *member {
                Member::StaticAssert(assertion) => self.static_assertion(assertion),
                Member::Fields(specifiers, fields) => {
                    let is_broken = self.member_declaration(&mut draft, specifiers, fields).is_err();
                    self.types.records[id].is_broken |= is_broken;
                }
            }
        }
        let Layout { size, align } = draft.layout;
        self.types.records[id].layout = Some(Layout { size: size.next_multiple_of(align.into()), align });
        Ok(Ty::Record(id))
    }

    /// The record that a specifier means. One that `declares` its tag ignores enclosing scopes.
    pub fn tagged_record(&mut self, record: &ast::Record<'_>, declares: bool) -> Checked<RecordId> {
        let tags = &self.scopes.tags;
        let find = |tag: Name| if declares { tags.in_this_scope(tag.symbol) } else { tags.visible(tag.symbol) };
        if let (Some(tag), Some(earlier)) = (record.tag, record.tag.and_then(find)) {
            let problem = match earlier.meaning {
                Tag::Record(id) if self.types.records[id].is_union == record.is_union => {
                    if record.members.is_none() || !self.types.records[id].is_defined {
                        return Ok(id);
                    }
                    "redefinition of"
                }
                _ => "another kind of type already has the tag",
            };
            return self.conflict(tag.location, problem, tag.symbol, earlier.location);
        }
        let tag = record.tag.map(|tag| self.text(tag.symbol));
        let id = self.types.records.push(Record { is_union: record.is_union, tag, ..Record::default() });
        if let Some(tag) = record.tag {
            self.scopes.tags.bind(tag, Tag::Record(id));
        }
        Ok(id)
    }

    fn member_declaration(
        &mut self,
        draft: &mut Draft,
        specifiers: &Specifiers<'_>,
        fields: &[ast::Field<'_>],
    ) -> Checked<()> {
        self.forbid_storage(specifiers, "a member")?;
        let base = self.specified_type(specifiers)?;
        match specifiers.ty {
            _ if !fields.is_empty() => {}
            TypeSpecifier::Record(ast::Record { tag: None, .. }) => {
                self.add_field(draft, None, specifiers.location, base, specifiers.attributes.into())?;
            }
            _ => self.diagnostics.warning(specifiers.location, "this declares no member"),
        }
        for &ast::Field { declarator, bit_width } in fields {
            if let Some(width) = bit_width {
                return self.error(width.location, "OpenCL C has no bit-fields");
            }
            let declared = self.declared_type(base, specifiers, declarator)?;
            let attributes = Attributes::of(specifiers, declarator);
            self.add_field(draft, name_of(declarator), declarator.location, declared, attributes)?;
        }
        Ok(())
    }

    fn add_field(
        &mut self,
        draft: &mut Draft,
        name: Option<Name>,
        location: Location,
        declared: Declared,
        attributes: Attributes<'_>,
    ) -> Checked<()> {
        let object = declared.object();
        if let Some(earlier) = draft.open_array.take() {
            return self.error(earlier, "only the last member can be an array without a length");
        }
        if matches!(object.ty, Ty::Image(..) | Ty::Sampler | Ty::Event) {
            return self.error(location, format!("a member cannot have type '{}'", self.types.spell(object.ty)));
        }
        if object.qualifiers.space.is_some() {
            return self.error(location, "a member cannot have an address space");
        }
        let mut ty = object.ty;
        if let Some(array) = self.types.array(ty).filter(|array| array.length.is_none()) {
            draft.open_array = Some(location);
            ty = self.array_type(array.element, Some(0), location)?;
        }
        let natural = self.complete_layout(ty, location, "the member")?;
        let is_packed = draft.is_packed || self.has_attribute(attributes, "packed");
        let align = if is_packed { 1 } else { declared.align.unwrap_or(natural.align) };
        let align = align.max(self.requested_alignment(attributes)?.unwrap_or(1)).min(draft.greatest_alignment);
        let is_union = self.types.records[draft.id].is_union;
        let offset = if is_union { 0 } else { draft.layout.size.next_multiple_of(align.into()) };
        if offset + natural.size > MAX_OBJECT_BYTES {
            return self.error(location, "the struct is too large");
        }
        draft.layout =
            Layout { size: draft.layout.size.max(offset + natural.size), align: draft.layout.align.max(align) };
        let field = Field { object: Qualified { ty, ..object }, offset, is_anonymous: name.is_none() };
        self.enter_field(draft.id, field, name, location)
    }

    fn enter_field(&mut self, id: RecordId, field: Field, name: Option<Name>, location: Location) -> Checked<()> {
        let mut symbols: smallvec::SmallVec<[Symbol; 1]> = name.iter().map(|name| name.symbol).collect();
        let (mut has_const, mut has_bool) = (field.object.qualifiers.is_const, field.object.ty == Ty::BOOL);
        let mut depth = 0;
        if let Ty::Record(inner) = field.object.ty {
            let inner = &self.types.records[inner];
            has_const |= inner.has_const_member;
            has_bool |= inner.has_bool_member;
            if field.is_anonymous {
                depth = inner.anonymous_depth + 1;
                if depth > limits::ANONYMOUS_NESTING {
                    return self.error(
                        location,
                        format!("anonymous members nest more than {} deep", limits::ANONYMOUS_NESTING),
                    );
                }
                symbols.extend(inner.members.keys().copied());
            }
        }
        let record = &mut self.types.records[id];
        record.has_const_member |= has_const;
        record.has_bool_member |= has_bool;
        record.anonymous_depth = record.anonymous_depth.max(depth);
        record.fields.push(field);
        let index = record.fields.len() - 1;
        match symbols.into_iter().filter(|&symbol| record.members.insert(symbol, index).is_some()).min() {
            Some(symbol) => self.error(location, format!("duplicate member '{}'", self.text(symbol))),
            None => Ok(()),
        }
    }

    /// The record that has a member `name`, and the index of the field that is or holds that member.
    pub fn field_index(&mut self, ty: Ty, name: Name) -> Checked<(RecordId, usize)> {
        let Ty::Record(id) = ty else {
            return self.error(name.location, format!("'{}' is not a struct or union", self.types.spell(ty)));
        };
        self.complete_layout(ty, name.location, "the object")?;
        let record = &self.types.records[id];
        match record.members.get(&name.symbol) {
            Some(&index) => Ok((id, index)),
            None if record.is_broken => Err(Reported),
            None => self.error(name.location, format!("no member named '{}' in '{record}'", self.text(name.symbol))),
        }
    }

    /// A member, with its offset and qualifiers added up through anonymous records.
    pub fn find_member(&mut self, ty: Ty, name: Name) -> Checked<Field> {
        let mut found = Field { object: ty.into(), offset: 0, is_anonymous: true };
        while found.is_anonymous {
            let (id, index) = self.field_index(found.object.ty, name)?;
            let mut field = self.types.records[id].fields[index];
            field.offset += found.offset;
            field.object.qualifiers = field.object.qualifiers.union(found.object.qualifiers);
            found = field;
        }
        Ok(found)
    }
}
