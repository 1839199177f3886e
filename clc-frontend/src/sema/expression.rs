//! Expressions: the dispatch, and those that name, select or measure objects.

use ir::Space;

use super::number::Element;
use super::operand::{Kind, Operand};
use super::scope::Binding;
use super::types::{Qualified, Qualifiers, Ty};
use super::{Checked, Reported, Sema};
use crate::ast::{Association, BinaryOperator, Designator, Expr, ExprKind, Location, Name, Symbol, TypeName};

pub fn without_parentheses<'e, 't>(mut expr: &'e Expr<'t>) -> &'e Expr<'t> {
    while let ExprKind::Parenthesized(inner) = expr.kind {
        expr = inner;
    }
    expr
}

impl Sema<'_> {
    pub fn expression(&mut self, expr: &Expr<'_>) -> Checked<Operand> {
        let Expr { location, kind } = *without_parentheses(expr);
        match kind {
            ExprKind::Name(symbol) => self.named(symbol, location),
            ExprKind::Integer(bits, element) => Ok(self.integer(Ty::scalar(element), bits, location)),
            ExprKind::Float(number, element) => {
                let ty = Ty::scalar(element);
                Ok(Operand::new(ty, self.code.unplaced().float(ty.ir(), number), location))
            }
            ExprKind::Bool(truth) => Ok(self.integer(Ty::BOOL, truth.into(), location)),
            ExprKind::String(bytes) => self.string(bytes, location),
            ExprKind::Type(_) => self.error(location, "expected an expression, not a type"),
            ExprKind::Parenthesized(inner) => self.expression(inner),
            ExprKind::Unary(operator, operand) => self.unary(operator, operand, location),
            ExprKind::Binary { operator, may_contract, left, right } => {
                let left = self.rvalue(left)?;
                if matches!(operator, BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr) {
                    return self.logical(operator, left, right, location);
                }
                let right = self.rvalue(right)?;
                self.binary(operator, may_contract, left, right, location)
            }
            ExprKind::Assign { operator, may_contract, target, value } => {
                self.assignment(operator, may_contract, target, value, location)
            }
            ExprKind::Conditional { condition, then, otherwise } => {
                self.conditional(condition, then, otherwise, location)
            }
            ExprKind::Comma(operands) => operands.iter().try_fold(Operand::void(location), |_, next| self.rvalue(next)),
            ExprKind::Call(callee, arguments) => self.call(callee, arguments),
            ExprKind::Index(base, index) => self.subscript(base, index, location),
            ExprKind::Member { base, name, is_arrow } => self.member(base, name, is_arrow),
            ExprKind::Cast { ty, operand, if_vector } => {
                let ty = self.type_name(ty)?.ty;
                match if_vector.zip(ty.vector()) {
                    Some((literal, vector)) => {
                        self.literal_type = Some(vector);
                        self.expression(literal)
                    }
                    None => self.rvalue(operand).and_then(|operand| self.cast(operand, ty, location)),
                }
            }
            ExprKind::VectorLiteral(_, parts) => self.vector_literal(parts, location),
            ExprKind::CompoundLiteral(ty, list) => self.compound_literal(ty, list, location),
            ExprKind::SizeOf(operand) => {
                let size = match self.type_of(operand)?.ty {
                    Ty::Void => 1,
                    ty => self.complete_layout(ty, location, "the operand of 'sizeof'")?.size,
                };
                Ok(self.integer(Ty::ULONG, size, location))
            }
            ExprKind::AlignOf(operand) => {
                let align = self.alignment_of(operand)?;
                Ok(self.integer(Ty::ULONG, align.into(), location))
            }
            ExprKind::OffsetOf(ty, designators) => self.offset_of(ty, designators, location),
            ExprKind::Generic(control, associations) => self.generic_selection(control, associations),
            ExprKind::Statements(block) => self.statement_expression(block, location),
        }
    }

    fn named(&mut self, symbol: Symbol, location: Location) -> Checked<Operand> {
        let problem = match self.look_up(symbol) {
            Some(Binding::Private { object, address, known }) => {
                let kind = known.map_or(Kind::Object, Kind::Known);
                return Ok(Operand { kind, ..Operand::object(object, address, location) });
            }
            Some(Binding::Global(global)) => return Ok(self.global_operand(global, location)),
            Some(Binding::Enumerator(element, bits)) => return Ok(self.integer(Ty::scalar(element), bits, location)),
            Some(Binding::Poisoned) => return Err(Reported),
            Some(Binding::Type(_) | Binding::FunctionType) => "expected an expression, not the type",
            Some(Binding::Functions(_) | Binding::Intrinsic(_)) => "OpenCL C has no pointers to functions, such as",
            None if matches!(self.text(symbol), "__func__" | "__FUNCTION__" | "__PRETTY_FUNCTION__") => {
                let name = self.body.name.map_or("", |name| self.text(name));
                return self.string(name.as_bytes(), location);
            }
            None => {
                self.poison(Name { symbol, location });
                "use of undeclared identifier"
            }
        };
        self.error(location, format!("{problem} '{}'", self.text(symbol)))
    }

    fn string(&mut self, bytes: &[u8], location: Location) -> Checked<Operand> {
        let ty = self.array_type(Ty::CHAR, Some(bytes.len() as u64 + 1), location)?;
        let object = Qualified { ty, qualifiers: Qualifiers::in_space(Space::Constant) };
        let global = self.add_unnamed_global("string", object, location);
        self.module.globals[global].initial = Some(bytes.to_vec());
        self.globals[global].is_fixed = true;
        Ok(self.global_operand(global, location))
    }

    fn subscript(&mut self, base: &Expr<'_>, index: &Expr<'_>, location: Location) -> Checked<Operand> {
        let base = self.expression(base)?;
        if let Some(vector) = base.ty.vector() {
            return self.vector_subscript(base, vector, index, location);
        }
        let (base, index) = (self.read(base)?, self.rvalue(index)?);
        let (pointer, index) = if index.ty.is_pointer() { (index, base) } else { (base, index) };
        if !pointer.ty.is_pointer() {
            let ty = self.types.spell(pointer.ty);
            return self.error(location, format!("a subscript needs an array, pointer or vector, not '{ty}'"));
        }
        self.expect_index(index)?;
        let element = self.binary(BinaryOperator::Add, false, pointer, index, location)?;
        self.dereference(element, location)
    }

    pub fn expect_index(&mut self, index: Operand) -> Checked<()> {
        match index.ty.integer() {
            Some(_) => Ok(()),
            None => {
                self.error(index.location, format!("an index must be an integer, not '{}'", self.types.spell(index.ty)))
            }
        }
    }

    pub fn dereference(&mut self, pointer: Operand, location: Location) -> Checked<Operand> {
        Ok(Operand::object(self.expect_pointer(pointer)?, pointer.value, location))
    }

    pub fn expect_pointer(&mut self, operand: Operand) -> Checked<Qualified> {
        match self.types.pointee(operand.ty) {
            Some(pointee) => Ok(pointee),
            None => {
                self.error(operand.location, format!("a pointer is needed, not '{}'", self.types.spell(operand.ty)))
            }
        }
    }

    fn member(&mut self, base: &Expr<'_>, name: Name, is_arrow: bool) -> Checked<Operand> {
        let mut base = self.expression(base)?;
        if is_arrow {
            let pointer = self.read(base)?;
            base = self.dereference(pointer, name.location)?;
        }
        self.code.location = name.location;
        if let Some(vector) = base.ty.vector() {
            return self.swizzle(base, vector, name);
        }
        let field = self.find_member(base.ty, name)?;
        let object = Qualified { ty: field.object.ty, qualifiers: base.qualifiers.union(field.object.qualifiers) };
        let member = Operand::object(object, self.code.offset(base.value, field.offset), name.location);
        match member.ty {
            Ty::Array(_) => Ok(member),
            _ if base.is_lvalue() => Ok(member),
            _ => self.read(member),
        }
    }

    pub fn alignment_of(&mut self, operand: &Expr<'_>) -> Checked<u32> {
        let declared = self.type_of(operand)?;
        let natural = self.complete_layout(declared.ty, operand.location, "the operand of '_Alignof'")?.align;
        let variable = match without_parentheses(operand).kind {
            ExprKind::Name(symbol) => self.look_up(symbol).and_then(|binding| self.variable_alignment(binding)),
            _ => None,
        };
        Ok(variable.or(declared.align).unwrap_or(natural))
    }

    fn offset_of(&mut self, ty: &TypeName<'_>, designators: &[Designator<'_>], location: Location) -> Checked<Operand> {
        let mut ty = self.type_name(ty)?.ty;
        let mut offset = self.code.constant(ir::Type::I64, 0);
        for designator in designators {
            let (count, stride) = match *designator {
                Designator::Member(name) => {
                    let field = self.find_member(ty, name)?;
                    ty = field.object.ty;
                    (self.code.constant(ir::Type::I64, 1), field.offset)
                }
                Designator::Index(index) | Designator::Range(index, _) => {
                    ty = self.expect_array(ty, index.location)?.element;
                    let index = self.rvalue(index)?;
                    self.expect_index(index)?;
                    (self.as_index(index), self.types.size(ty))
                }
            };
            let bytes = self.code.binary_with(ir::BinaryOp::Mul, count, stride);
            offset = self.code.binary(ir::BinaryOp::Add, offset, bytes);
        }
        Ok(Operand::new(Ty::scalar(Element::ULong), offset, location))
    }

    fn generic_selection(&mut self, control: &Expr<'_>, associations: &[Association<'_>]) -> Checked<Operand> {
        let ty = self.unevaluated(|sema| sema.rvalue(control))?.ty;
        let mut chosen = None;
        for association in associations {
            match association.ty.map(|name| self.type_name(name)).transpose()? {
                Some(declared) if declared.ty == ty && !declared.qualifiers.is_const => {
                    return self.expression(association.value);
                }
                Some(_) => {}
                None => chosen = Some(association.value),
            }
        }
        match chosen {
            Some(value) => self.expression(value),
            None => self.error(control.location, format!("'_Generic' has no case for '{}'", self.types.spell(ty))),
        }
    }
}
