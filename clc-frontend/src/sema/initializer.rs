//! Initialisers (C99 6.7.8), which are flattened to pieces at byte offsets, so that the cost follows the source and
//! not the object. A private object's pieces are stored as they come; `data` makes bytes of a global's.

use ir::{Space, Type, Value};
use smallvec::SmallVec;

use super::expression::without_parentheses;
use super::number::{Element, Number};
use super::operand::Operand;
use super::types::{Array, Qualified, Qualifiers, Ty};
use super::{Checked, Sema};
use crate::ast::{Designator, Expr, ExprKind, Initializer, InitializerItem, InitializerList, Location};
use crate::limits;

/// A private object with more constant pieces than this is copied from a table.
const STORED_PIECES: usize = 16;

#[derive(Clone, Copy)]
pub enum Content {
    Value(Operand),
    /// This many bytes of zeros.
    Zeros(u64),
}

/// Later pieces override earlier ones.
#[derive(Clone, Copy)]
pub struct Piece {
    pub offset: u64,
    pub content: Content,
}

/// The object being initialised.
#[derive(Default)]
struct Target {
    /// A private object, which gets its stores at once, as later items may read what earlier ones set.
    place: Option<Operand>,
    pieces: Vec<Piece>,
    /// The end of the furthest piece.
    reached: u64,
    /// Whether the pieces leave bytes out before `reached`.
    has_gaps: bool,
    depth: u32,
}

/// The next item of a list in braces.
struct Cursor<'l, 't> {
    items: &'l [InitializerItem<'t>],
    /// Whether its designators have been obeyed.
    is_placed: bool,
    /// Its value, if it was evaluated to see whether it is a whole struct.
    value: Option<Operand>,
}

impl Cursor<'_, '_> {
    fn advance(&mut self) {
        *self = Self { items: &self.items[1..], is_placed: false, value: None };
    }
}

fn location_of(initializer: Initializer<'_>) -> Location {
    match initializer {
        Initializer::Expr(expr) => expr.location,
        Initializer::List(list) => list.location,
    }
}

impl Sema<'_> {
    /// Gives the completed type, and the value if it is a constant scalar or vector.
    pub fn initialize_private(&mut self, place: Operand, initializer: Initializer<'_>) -> Checked<(Ty, Option<Value>)> {
        let mut target = Target { place: Some(place), ..Target::default() };
        let access = place.qualifiers.access();
        if !place.ty.is_aggregate() {
            self.whole_object(&mut target, place.ty, initializer)?;
            let value = target.pieces.last().and_then(|piece| match piece.content {
                Content::Value(operand) => Some(operand.value),
                Content::Zeros(_) => None,
            });
            return Ok((place.ty, value.filter(|&value| self.code.is_constant(value))));
        }
        let (block, effects) = (self.code.block, self.code.effects);
        let start = self.code.function.blocks[block].insts.len();
        self.code.location = place.location;
        let clear = self.code.clear(access, place.value, 0);
        let ty = self.whole_object(&mut target, place.ty, initializer)?;
        let size = self.types.size(ty);
        let has_only_stores =
            self.code.block == block && (self.code.effects - effects) as usize == target.pieces.len() + 1;
        let is_dense = size / 256 <= target.pieces.len() as u64;
        if target.pieces.len() > STORED_PIECES
            && has_only_stores
            && is_dense
            && self.are_plain_constants(&target.pieces)
        {
            self.code.function.blocks[block].insts.truncate(start);
            let object = Qualified { ty, qualifiers: Qualifiers::in_space(Space::Constant) };
            let table = self.add_unnamed_global("table", object, place.location);
            self.set_initial_data(table, &target.pieces)?;
            let table = self.global_operand(table, place.location);
            self.code.location = place.location;
            self.write(Operand { ty, ..place }, table);
        } else if target.has_gaps || target.reached < size {
            self.code.function.values[clear].args[1] = self.code.constant(Type::I64, size);
        } else {
            self.code.function.blocks[block].insts.remove(start);
        }
        Ok((ty, None))
    }

    fn are_plain_constants(&self, pieces: &[Piece]) -> bool {
        pieces.iter().all(|piece| match piece.content {
            Content::Value(operand) => !operand.ty.is_aggregate() && self.code.is_constant(operand.value),
            Content::Zeros(_) => true,
        })
    }

    pub fn initialize_global(&mut self, global: ir::Global, initializer: Initializer<'_>) -> Checked<()> {
        let (mut target, ty) = (Target::default(), self.globals[global].object.ty);
        let (ty, is_pure) = self.folding(|sema| sema.whole_object(&mut target, ty, initializer));
        self.set_global_type(global, ty?);
        self.set_initial_data(global, &target.pieces)?;
        if is_pure { Ok(()) } else { self.not_constant(location_of(initializer)) }
    }

    /// Gives the type, with the length that an array may have lacked.
    fn whole_object(&mut self, target: &mut Target, ty: Ty, initializer: Initializer<'_>) -> Checked<Ty> {
        let length = match initializer {
            Initializer::List(list) => self.braced(target, ty, 0, list)?,
            Initializer::Expr(expr) => match self.string_for(ty, expr) {
                Some(length) => self.string_piece(target, ty, 0, expr, length)?,
                None if self.types.array(ty).is_some() => {
                    return self.error(expr.location, "an array's initializer must be in braces");
                }
                None => {
                    let value = self.rvalue(expr)?;
                    self.value_piece(target, ty, 0, value).map(|()| 0)?
                }
            },
        };
        match self.types.array(ty) {
            Some(Array { element, length: None }) => self.array_type(element, Some(length), location_of(initializer)),
            _ => Ok(ty),
        }
    }

    fn add_piece(&mut self, target: &mut Target, offset: u64, content: Content) {
        let size = match content {
            Content::Value(operand) => self.types.size(operand.ty),
            Content::Zeros(size) => size,
        };
        target.has_gaps |= offset > target.reached;
        target.reached = target.reached.max(offset + size);
        target.pieces.push(Piece { offset, content });
        let Some(place) = target.place else { return };
        self.code.location = place.location;
        let address = self.code.offset(place.value, offset);
        match content {
            Content::Value(operand) => self.write(Operand { ty: operand.ty, value: address, ..place }, operand),
            Content::Zeros(size) => _ = self.code.clear(place.qualifiers.access(), address, size),
        }
    }

    fn value_piece(&mut self, target: &mut Target, ty: Ty, offset: u64, value: Operand) -> Checked<()> {
        let ty = if let Ty::Atomic(element) = ty { Ty::scalar(element) } else { ty };
        let value = self.convert_implicitly(value, ty)?;
        self.add_piece(target, offset, Content::Value(value));
        Ok(())
    }

    /// The length of a string literal, if `expr` is one and `ty` is an array of characters.
    fn string_for(&self, ty: Ty, expr: &Expr<'_>) -> Option<u64> {
        let ExprKind::String(bytes) = without_parentheses(expr).kind else { return None };
        matches!(self.types.array(ty)?.element.integer()?, Element::Char | Element::UChar).then_some(bytes.len() as u64)
    }

    /// Gives the length of the array that holds the string and its final zero.
    fn string_piece(&mut self, target: &mut Target, ty: Ty, offset: u64, expr: &Expr<'_>, length: u64) -> Checked<u64> {
        let room = self.types.array(ty).and_then(|array| array.length).unwrap_or(length + 1);
        if length > room {
            self.diagnostics.warning(expr.location, "the string is too long for the array");
        }
        self.reset(target, ty, offset);
        let mut string = self.expression(expr)?;
        string.ty = self.array_type(Ty::CHAR, Some(room.min(length + 1)), expr.location)?;
        self.add_piece(target, offset, Content::Value(string));
        Ok(room)
    }

    /// Forgets what earlier designators put into a subobject that is now initialised as a whole.
    fn reset(&mut self, target: &mut Target, ty: Ty, offset: u64) {
        let size = self.types.size(ty);
        if offset < target.reached && size > 0 {
            self.add_piece(target, offset, Content::Zeros(size));
        }
    }

    /// Gives the number of elements, for an array.
    fn braced(&mut self, target: &mut Target, ty: Ty, offset: u64, list: &InitializerList<'_>) -> Checked<u64> {
        if let [InitializerItem { designators: [], value: Initializer::Expr(expr) }] = list.items
            && let Some(length) = self.string_for(ty, expr)
        {
            return self.string_piece(target, ty, offset, expr, length);
        }
        let mut cursor = Cursor { items: list.items, is_placed: false, value: None };
        let mut length = 0;
        match (ty, list.items) {
            (Ty::Array(_) | Ty::Record(_), _) => {
                self.reset(target, ty, offset);
                length = self.members(target, ty, offset, &mut cursor, None)?;
            }
            (_, []) => {
                let zero = self.integer(ty, 0, list.location);
                self.add_piece(target, offset, Content::Value(zero));
            }
            _ if list.items.iter().any(|item| !item.designators.is_empty()) => {
                return self.error(list.location, format!("'{}' has no members to designate", self.types.spell(ty)));
            }
            (Ty::Number(vector), _) if vector.is_vector() => {
                let value = self.braced_vector(vector, list)?;
                return self.value_piece(target, ty, offset, value).map(|()| 0);
            }
            _ => self.subobject(target, ty, offset, &mut cursor, &[])?,
        }
        if let Some(excess) = cursor.items.first() {
            self.diagnostics.warning(location_of(excess.value), "excess elements in the initializer");
        }
        Ok(length)
    }

    fn braced_vector(&mut self, vector: Number, list: &InitializerList<'_>) -> Checked<Operand> {
        let mut parts = SmallVec::<[Operand; 4]>::new();
        for item in list.items {
            let mut value = item.value;
            while let Initializer::List(InitializerList { items: [only], .. }) = value {
                value = only.value;
            }
            parts.push(match value {
                Initializer::Expr(expr) => self.rvalue(expr)?,
                Initializer::List(inner) if list.items.len() == 1 => self.braced_vector(vector, inner)?,
                Initializer::List(inner) => {
                    return self.error(inner.location, "too many braces in a vector's initializer");
                }
            });
        }
        self.assemble_vector(vector, &parts, list.location)
    }

    /// Gives items to the members of an aggregate, and counts those reached. Without braces of its own, it has the
    /// rest of the designators that led into it as `path`, and stops at the next designator as well as when full.
    fn members(
        &mut self,
        target: &mut Target,
        ty: Ty,
        offset: u64,
        cursor: &mut Cursor<'_, '_>,
        path: Option<&[Designator<'_>]>,
    ) -> Checked<u64> {
        let (mut next, mut length) = (0, 0);
        let mut inherited = path.unwrap_or_default();
        while let Some(item) = cursor.items.first() {
            let mut designators = std::mem::take(&mut inherited);
            if !item.designators.is_empty() && !cursor.is_placed {
                if path.is_some() {
                    break;
                }
                (designators, cursor.is_placed) = (item.designators, true);
            }
            let (first, last, rest) = match designators {
                [] => (next, next, designators),
                _ => self.designate(ty, designators)?,
            };
            let Some((member, start)) = self.member_at(ty, first, !designators.is_empty()) else { break };
            let (remaining, pieces, stride) = (cursor.items.len(), target.pieces.len(), self.types.size(member));
            self.subobject(target, member, offset + start, cursor, rest)?;
            if cursor.items.len() == remaining {
                return self.error(location_of(item.value), "an aggregate without members needs braces of its own");
            }
            self.repeat(target, pieces, last - first, stride, location_of(item.value))?;
            next = last + 1;
            length = next.max(length);
        }
        Ok(length)
    }

    /// The first and last member that the first designator means, and the designators that apply within those.
    fn designate<'d, 't>(
        &mut self,
        ty: Ty,
        designators: &'d [Designator<'t>],
    ) -> Checked<(u64, u64, &'d [Designator<'t>])> {
        let (from, to) = match designators[0] {
            Designator::Member(name) => {
                let (id, index) = self.field_index(ty, name)?;
                let used = usize::from(!self.types.records[id].fields[index].is_anonymous);
                return Ok((index as u64, index as u64, &designators[used..]));
            }
            Designator::Index(index) => (index, index),
            Designator::Range(from, to) => (from, to),
        };
        let array = self.expect_array(ty, from.location)?;
        let length = array.length.unwrap_or(super::types::MAX_OBJECT_BYTES / self.types.size(array.element).max(1));
        let first = self.integer_constant(from)?;
        let last = if std::ptr::eq(from, to) { first } else { self.integer_constant(to)? };
        if first < 0 || last < first || last >= length.into() {
            return self.error(from.location, "the designator is outside the array");
        }
        Ok((first as u64, last as u64, &designators[1..]))
    }

    pub fn expect_array(&mut self, ty: Ty, location: Location) -> Checked<Array> {
        self.types
            .array(ty)
            .map_or_else(|| self.error(location, format!("'{}' is not an array", self.types.spell(ty))), Ok)
    }

    /// The type and offset of a member. Only a designator reaches past the first of a union.
    fn member_at(&self, ty: Ty, index: u64, is_designated: bool) -> Option<(Ty, u64)> {
        if let Ty::Record(id) = ty {
            let record = &self.types.records[id];
            let field =
                record.fields.get(index as usize).filter(|_| is_designated || index == 0 || !record.is_union)?;
            return Some((field.object.ty, field.offset));
        }
        let array = self.types.array(ty).filter(|array| array.length.is_none_or(|length| index < length))?;
        let offset = index.checked_mul(self.types.size(array.element));
        Some((array.element, offset.filter(|&offset| offset <= super::types::MAX_OBJECT_BYTES)?))
    }

    /// Copies the pieces from `first` on to the next `count` elements.
    fn repeat(
        &mut self,
        target: &mut Target,
        first: usize,
        count: u64,
        stride: u64,
        location: Location,
    ) -> Checked<()> {
        let pieces = first..target.pieces.len();
        if count == 0 || pieces.is_empty() {
            return Ok(());
        }
        self.repeated_pieces = self.repeated_pieces.saturating_add(count.saturating_mul(pieces.len() as u64));
        if self.repeated_pieces > limits::RANGE_ELEMENTS {
            return self
                .error(location, format!("range designators set more than {} elements", limits::RANGE_ELEMENTS));
        }
        for element in 1..=count {
            for index in pieces.clone() {
                let Piece { offset, content } = target.pieces[index];
                self.add_piece(target, offset + element * stride, content);
            }
        }
        Ok(())
    }

    /// Initialises one member from the cursor's next item, or from several if braces are left out.
    fn subobject(
        &mut self,
        target: &mut Target,
        ty: Ty,
        offset: u64,
        cursor: &mut Cursor<'_, '_>,
        path: &[Designator<'_>],
    ) -> Checked<()> {
        let item = cursor.items[0].value;
        if path.is_empty() {
            match item {
                Initializer::List(list) => {
                    cursor.advance();
                    return self.braced(target, ty, offset, list).map(drop);
                }
                Initializer::Expr(expr) => {
                    if let Some(length) = self.string_for(ty, expr) {
                        cursor.advance();
                        return self.string_piece(target, ty, offset, expr, length).map(drop);
                    }
                    let value = cursor.value.map_or_else(|| self.rvalue(expr), Ok)?;
                    if !ty.is_aggregate() || value.ty == ty {
                        cursor.advance();
                        return self.value_piece(target, ty, offset, value);
                    }
                    cursor.value = Some(value);
                }
            }
        }
        if target.depth >= limits::UNBRACED_NESTING {
            return self.error(
                location_of(item),
                format!("the initializer enters more than {} levels without braces", limits::UNBRACED_NESTING),
            );
        }
        target.depth += 1;
        self.members(target, ty, offset, cursor, Some(path))?;
        target.depth -= 1;
        Ok(())
    }
}
