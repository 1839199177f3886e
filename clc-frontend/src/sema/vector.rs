//! Vectors: literals, swizzles, subscripts and reinterpretation.

use ir::Value;
use smallvec::SmallVec;

use super::code::LaneIndices;
use super::number::{Element, Number};
use super::operand::{Kind, Operand};
use super::types::Ty;
use super::{Checked, Sema};
use crate::ast::{Expr, Location, Name};

/// Stands for the missing fourth lane of three, which `.hi` and `.odd` choose. No vector has a lane of this number.
const PADDING: u8 = 16;

/// A choice of lanes from a vector of `width`. Lanes past the width read as any value, and are not written.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Swizzle {
    chosen: [u8; 16],
    count: u8,
    width: u8,
}

impl Swizzle {
    fn new(width: u8, lanes: impl IntoIterator<Item = u8>) -> Self {
        let mut swizzle = Self { chosen: [0; 16], count: 0, width };
        for lane in lanes {
            swizzle.chosen[usize::from(swizzle.count)] = lane;
            swizzle.count += 1;
        }
        swizzle
    }

    fn parse(text: &str, vector: Number) -> Result<Self, String> {
        let (width, half) = (vector.lanes, vector.padded_lanes() / 2);
        let (letters, alphabet) = match text {
            "lo" => return Ok(Self::new(width, 0..half)),
            "hi" => return Ok(Self::new(width, half..2 * half)),
            "even" => return Ok(Self::new(width, (0..half).map(|lane| 2 * lane))),
            "odd" => return Ok(Self::new(width, (0..half).map(|lane| 2 * lane + 1))),
            _ if text.starts_with(['s', 'S']) => (&text[1..], None),
            _ if text.starts_with(['r', 'g', 'b', 'a']) => (text, Some("rgba")),
            _ => (text, Some("xyzw")),
        };
        let lane = |letter: char| match alphabet {
            Some(alphabet) => alphabet.find(letter).map(|lane| lane as u8),
            None => letter.to_digit(16).map(|lane| lane as u8),
        };
        let lanes: Option<SmallVec<[u8; 16]>> = letters.chars().map(lane).collect();
        match lanes.filter(|lanes| !lanes.is_empty() && lanes.iter().all(|&lane| lane < width)) {
            Some(lanes) if lanes.len() == 1 || Number::is_vector_width(lanes.len() as u64) => {
                Ok(Self::new(width, lanes))
            }
            Some(lanes) => Err(format!("no vector has the {} components of '{text}'", lanes.len())),
            None => Err(format!("'{vector}' has no component '{text}'")),
        }
    }

    fn lane(self, index: u8) -> u8 {
        self.chosen[usize::from(index)]
    }

    fn lanes(self) -> impl Iterator<Item = u8> {
        (0..self.count).map(move |index| self.lane(index))
    }

    /// The lanes to read from a value, which has no padding.
    fn indices(self) -> LaneIndices {
        self.lanes().map(|lane| lane.min(self.width - 1).into()).collect()
    }

    pub fn repeats(self) -> bool {
        self.lanes().fold(0_u32, |seen, lane| seen | 1 << lane).count_ones() < self.count.into()
    }

    /// The first lane, if the others follow it and none is padding.
    fn run(self) -> Option<u8> {
        let first = self.lane(0);
        (first + self.count <= self.width && self.lanes().eq(first..first + self.count)).then_some(first)
    }
}

impl Sema<'_> {
    pub fn swizzle(&mut self, base: Operand, vector: Number, name: Name) -> Checked<Operand> {
        let location = name.location;
        let chosen = Swizzle::parse(self.text(name.symbol), vector).or_else(|problem| self.error(location, problem))?;
        let ty = Ty::Number(vector.with_lanes(chosen.count));
        let chosen = match base.kind {
            Kind::Object | Kind::Element => chosen,
            Kind::Lanes(outer) => Swizzle::new(
                outer.width,
                chosen.lanes().map(|lane| if lane < outer.count { outer.lane(lane) } else { PADDING }),
            ),
            _ => {
                let value = self.read(base)?.value;
                return Ok(Operand::new(ty, self.code.pick(value, &chosen.indices()), location));
            }
        };
        Ok(Operand { ty, kind: Kind::Lanes(chosen), location, ..base })
    }

    fn lane_address(&mut self, place: Operand, lane: u8) -> Value {
        self.code.offset(place.value, u64::from(place.ty.ir().scalar.bytes()) * u64::from(lane))
    }

    pub fn load_lanes(&mut self, place: Operand, swizzle: Swizzle) -> Value {
        if let Some(first) = swizzle.run() {
            let address = self.lane_address(place, first);
            return self.load(place.ty, place.qualifiers, address);
        }
        let whole = place.ty.number().map_or(place.ty, |chosen| Ty::Number(chosen.with_lanes(swizzle.width)));
        let whole = self.load(whole, place.qualifiers, place.value);
        self.code.pick(whole, &swizzle.indices())
    }

    /// Writes only the chosen lanes: other work-items may be writing the rest.
    pub fn store_lanes(&mut self, place: Operand, swizzle: Swizzle, value: Value) {
        let access = place.qualifiers.access();
        if let Some(first) = swizzle.run() {
            let address = self.lane_address(place, first);
            return self.code.store(access, address, value);
        }
        for (index, lane) in (0..).zip(swizzle.lanes()).filter(|&(_, lane)| lane < swizzle.width) {
            let (address, element) = (self.lane_address(place, lane), self.code.pick(value, &[index]));
            self.code.store(access, address, element);
        }
    }

    pub fn vector_subscript(
        &mut self,
        mut base: Operand,
        vector: Number,
        index: &Expr<'_>,
        location: Location,
    ) -> Checked<Operand> {
        let index = self.rvalue(index)?;
        self.expect_index(index)?;
        self.code.location = location;
        let (ty, index) = (Ty::scalar(vector.element), self.as_index(index));
        let known = self.code.as_constant(index).filter(|&lane| lane < vector.lanes.into());
        if let (Kind::Lanes(outer), Some(lane)) = (base.kind, known) {
            let kind = Kind::Lanes(Swizzle::new(outer.width, [outer.lane(lane as u8)]));
            return Ok(Operand { ty, kind, location, ..base });
        }
        let is_in_memory = base.kind == Kind::Object;
        if !is_in_memory {
            let value = self.read(base)?;
            if let Some(lane) = known {
                return Ok(Operand::new(ty, self.code.pick(value.value, &[lane]), location));
            }
            base = self.temporary(base.ty, location);
            self.write(base, value);
        }
        let address = self.code.advance(base.value, index, vector.element.bytes().into());
        let element = Operand { ty, kind: Kind::Element, value: address, location, ..base };
        if is_in_memory { Ok(element) } else { self.read(element) }
    }

    pub fn vector_literal(&mut self, parts: &[&Expr<'_>], location: Location) -> Checked<Operand> {
        let Some(vector) = self.literal_type.take() else { return self.error(location, "expected a vector type") };
        let parts = self.arguments(parts)?;
        self.assemble_vector(vector, &parts, location)
    }

    /// A vector of one scalar in every lane, or of scalars and vectors that fill its lanes exactly.
    pub fn assemble_vector(&mut self, vector: Number, parts: &[Operand], location: Location) -> Checked<Operand> {
        let ty = Ty::Number(vector);
        let mut lanes = SmallVec::<[Value; 16]>::new();
        for &part in parts {
            match part.ty.vector() {
                Some(whole) if whole == vector && parts.len() == 1 => {
                    return Ok(Operand::new(ty, part.value, location));
                }
                Some(piece) if piece.element == vector.element => {
                    lanes.extend((0..piece.lanes.into()).map(|lane| self.code.pick(part.value, &[lane])));
                }
                Some(piece) => return self.error(part.location, format!("a '{piece}' cannot be part of a '{vector}'")),
                None => lanes.push(self.convert_implicitly(part, Ty::scalar(vector.element))?.value),
            }
        }
        self.code.location = location;
        match lanes[..] {
            [scalar] => Ok(Operand::new(ty, self.code.splat(scalar, vector.lanes), location)),
            _ if lanes.len() == vector.lanes.into() => Ok(Operand::new(ty, self.code.build(&lanes), location)),
            _ => self.error(location, format!("'{vector}' has {} elements, not {}", vector.lanes, lanes.len())),
        }
    }

    /// The same bytes as another type.
    pub fn reinterpret(&mut self, operand: Operand, to: Ty, location: Location) -> Checked<Operand> {
        let as_number = |ty: Ty| match ty {
            Ty::Pointer(_) => Some(Number::scalar(Element::ULong)),
            _ => ty.number().filter(|number| number.element != Element::Bool),
        };
        let Some((source, target)) = as_number(operand.ty).zip(as_number(to)).filter(|(x, y)| x.bytes() == y.bytes())
        else {
            let (from, to) = (self.types.spell(operand.ty), self.types.spell(to));
            return self
                .error(location, format!("cannot reinterpret '{from}' as '{to}': they must be numbers of one size"));
        };
        self.code.location = location;
        let mut value = operand.value;
        if source.lanes == target.lanes {
            return Ok(Operand::new(to, self.code.bitcast(target.ir(), value), location));
        }
        if source.lanes == 3 {
            value = self.code.pick(value, &[0, 1, 2, 2]);
        }
        value = self.code.bitcast(target.with_lanes(target.padded_lanes()).ir(), value);
        if target.lanes == 3 {
            value = self.code.pick(value, &[0, 1, 2]);
        }
        Ok(Operand::new(to, value, location))
    }
}
