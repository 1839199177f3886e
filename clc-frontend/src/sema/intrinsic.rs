//! The functions of OpenCL C that no declaration could describe: `as_type`, `vec_step`, `printf` and `to_global`.

use ir::abi::PrintArgument;
use ir::{Access, Conversion, Op, Predicate, Scalar, Space, Type};

use super::gnu::Gnu;
use super::number::{Element, Number};
use super::operand::Operand;
use super::primitive::Primitive;
use super::types::{Qualified, Qualifiers, Ty};
use super::{Checked, Sema};
use crate::ast::{BuiltinType, Expr, ExprKind, Location, Name};

#[derive(Clone, Copy)]
pub enum Intrinsic {
    Reinterpret(Number),
    VecStep,
    Printf,
    ToSpace(Space),
    Gnu(Gnu),
    Primitive(Primitive),
}

impl Sema<'_> {
    pub fn intrinsic_named(&self, name: &str) -> Option<Intrinsic> {
        if let Some(ty) = name.strip_prefix("as_") {
            return Ty::from(BuiltinType::named(ty, self.standard)?).number().map(Intrinsic::Reinterpret);
        }
        if let Some(rest) = name.strip_prefix("__ir_").filter(|_| self.options.library_mode) {
            return Primitive::named(rest).map(Intrinsic::Primitive);
        }
        match name {
            "vec_step" => Some(Intrinsic::VecStep),
            "printf" | "__builtin_printf" => Some(Intrinsic::Printf),
            "to_global" if self.is_modern() => Some(Intrinsic::ToSpace(Space::Global)),
            "to_local" if self.is_modern() => Some(Intrinsic::ToSpace(Space::Local)),
            "to_private" if self.is_modern() => Some(Intrinsic::ToSpace(Space::Private)),
            _ => Gnu::named(name).map(Intrinsic::Gnu),
        }
    }

    pub fn intrinsic_call(&mut self, intrinsic: Intrinsic, name: Name, arguments: &[&Expr<'_>]) -> Checked<Operand> {
        let location = name.location;
        match intrinsic {
            Intrinsic::Reinterpret(number) => {
                let [operand] = self.values(name, arguments)?;
                self.reinterpret(operand, Ty::Number(number), location)
            }
            Intrinsic::VecStep => {
                let [operand] = self.exactly(name, arguments)?;
                let ty = self.type_of(operand)?.ty;
                let lanes = self.expect_number(ty, operand.location)?.padded_lanes();
                Ok(self.integer(Ty::INT, lanes.into(), location))
            }
            Intrinsic::Printf => self.printf(arguments, location),
            Intrinsic::ToSpace(space) => {
                let [pointer] = self.values(name, arguments)?;
                self.narrow_pointer(pointer, space, location)
            }
            Intrinsic::Gnu(builtin) => self.gnu_call(builtin, name, arguments),
            Intrinsic::Primitive(primitive) => self.primitive_call(primitive, name, arguments),
        }
    }

    pub fn exactly<'t, const COUNT: usize>(
        &mut self,
        name: Name,
        arguments: &[&'t Expr<'t>],
    ) -> Checked<[&'t Expr<'t>; COUNT]> {
        self.expect_argument_count(self.text(name.symbol), name.location, arguments.len(), COUNT)?;
        Ok(std::array::from_fn(|index| arguments[index]))
    }

    /// Evaluates a fixed number of arguments.
    pub fn values<const COUNT: usize>(&mut self, name: Name, arguments: &[&Expr<'_>]) -> Checked<[Operand; COUNT]> {
        let values = self.exactly::<COUNT>(name, arguments).and_then(|arguments| self.arguments(&arguments))?;
        self.code.location = name.location;
        Ok(std::array::from_fn(|index| values[index]))
    }

    pub fn type_argument(&mut self, argument: &Expr<'_>) -> Checked<Ty> {
        match argument.kind {
            ExprKind::Type(name) => Ok(self.type_name(name)?.ty),
            _ => self.error(argument.location, "expected a type"),
        }
    }

    pub fn expect_number(&mut self, ty: Ty, location: Location) -> Checked<Number> {
        match ty {
            Ty::Number(number) => Ok(number),
            _ => self.error(location, format!("a scalar or vector number is needed, not '{}'", self.types.spell(ty))),
        }
    }

    /// A pointer into `space` if `pointer` points there, else null.
    fn narrow_pointer(&mut self, pointer: Operand, space: Space, location: Location) -> Checked<Operand> {
        let Qualified { ty, qualifiers } = self.expect_pointer(pointer)?;
        let null = self.code.constant(Type::ADDRESS, 0);
        let value = match qualifiers.access().space {
            Space::Constant => return self.error(pointer.location, "a 'constant' pointer is not a generic pointer"),
            Space::Generic => {
                let actual = self.code.push(Op::SpaceOf, Type::I32, &[pointer.value]);
                let is_there = self.code.compare_with(Predicate::Eq, actual, space as u64);
                self.code.select(is_there, pointer.value, null)
            }
            named if named == space => pointer.value,
            _ => null,
        };
        let qualifiers = Qualifiers { space: Some(space), ..qualifiers };
        Ok(Operand::new(self.types.pointer_to(Qualified { ty, qualifiers }), value, location))
    }

    fn printf(&mut self, arguments: &[&Expr<'_>], location: Location) -> Checked<Operand> {
        let arguments = self.arguments(arguments)?;
        let Some((&format, arguments)) = arguments.split_first() else {
            return self.error(location, "'printf' needs a format");
        };
        let string =
            self.types.pointer_to(Qualified { ty: Ty::CHAR, qualifiers: Qualifiers::in_space(Space::Constant) });
        let format = self.convert_implicitly(format, string)?;
        self.code.location = location;
        let mut words = Vec::new();
        for &argument in arguments {
            let number = match argument.ty {
                Ty::Pointer(_) => Number::scalar(Element::ULong),
                Ty::Number(Number { element, lanes: 1 }) if element.is_float() => Number::scalar(Element::Double),
                ty => self.expect_number(ty, argument.location)?.promoted(),
            };
            let (lanes, element) = (number.lanes, number.element);
            let header = PrintArgument { lanes, lane_bytes: element.bytes() as u8, is_float: element.is_float() };
            words.push(self.code.constant(Type::I64, header.to_word()));
            let value = self.converted(argument, number);
            let bits = self.code.bitcast(number.ir().as_int(), value);
            for lane in 0..lanes.into() {
                let lane = self.code.pick(bits, &[lane]);
                words.push(self.code.convert(Conversion::ZeroExtend, Scalar::I64, lane));
            }
        }
        words.push(self.code.constant(Type::I64, 0));
        let packed = self.code.unplaced().slot(8 * words.len() as u64, 8);
        for (index, word) in (0..).zip(words) {
            let address = self.code.offset(packed, 8 * index);
            self.code.store(Access::new(Space::Private), address, word);
        }
        Ok(Operand::new(Ty::INT, self.code.push(Op::Printf, Type::I32, &[format.value, packed]), location))
    }
}
