//! Conditions, and the operators that may leave an operand unevaluated: `&&`, `||` and `?:`.

use ir::{BinaryOp, Block, Edge, Op, Space, Type, Value};

use super::expression::without_parentheses;
use super::number::Number;
use super::operand::{Kind, Operand};
use super::types::{Qualified, Qualifiers, Ty, encloses};
use super::{Checked, Sema};
use crate::ast::{BinaryOperator, Expr, ExprKind, Location, UnaryOperator};

/// An operand that was lowered aside, before it was known how control reaches it.
#[derive(Clone, Copy)]
struct Arm {
    operand: Operand,
    first: Block,
    last: Block,
    effects: u32,
}

impl Sema<'_> {
    /// Whether a scalar value is not zero, as a `Bool`.
    pub fn truth(&mut self, operand: Operand) -> Checked<Value> {
        match operand.ty {
            Ty::Number(Number { lanes: 1, .. }) | Ty::Pointer(_) => Ok(self.code.is_nonzero(operand.value)),
            ty => self.error(operand.location, format!("a condition must be a scalar, not '{}'", self.types.spell(ty))),
        }
    }

    /// Ends the block with a test of `condition`.
    pub fn branch(&mut self, condition: &Expr<'_>, if_true: Block, if_false: Block) -> Checked<()> {
        match without_parentheses(condition).kind {
            ExprKind::Unary(UnaryOperator::Not, operand) => self.branch(operand, if_false, if_true),
            ExprKind::Binary {
                operator: operator @ (BinaryOperator::LogicalAnd | BinaryOperator::LogicalOr),
                left,
                right,
                ..
            } => {
                let undecided = self.code.add_block();
                match operator {
                    BinaryOperator::LogicalAnd => self.branch(left, undecided, if_false)?,
                    _ => self.branch(left, if_true, undecided)?,
                }
                self.code.block = undecided;
                self.branch(right, if_true, if_false)
            }
            _ => self.rvalue(condition).and_then(|operand| self.branch_on(operand, [if_true, if_false])),
        }
    }

    fn branch_on(&mut self, condition: Operand, mut targets: [Block; 2]) -> Checked<()> {
        let truth = self.truth(condition)?;
        if let Kind::Expected(usual) = condition.kind {
            let test = self.code.detach();
            let rare = std::mem::replace(&mut targets[usize::from(usual)], self.code.block);
            self.code.plain().push(Op::Unlikely, Type::VOID, &[]);
            self.code.jump(rare);
            self.code.block = test;
        }
        self.code.branch(truth, targets[0], targets[1]);
        Ok(())
    }

    fn arm(&mut self, evaluate: impl FnOnce(&mut Self) -> Checked<Operand>) -> Checked<Arm> {
        self.unevaluated(|sema| {
            let (first, before) = (sema.code.block, sema.code.effects);
            let operand = evaluate(sema)?;
            Ok(Arm { operand, first, last: sema.code.block, effects: sema.code.effects - before })
        })
    }

    /// Runs an arm unconditionally.
    fn take(&mut self, arm: Arm) -> Operand {
        self.code.jump(arm.first);
        self.resume(arm)
    }

    /// Goes on at the end of an arm.
    fn resume(&mut self, arm: Arm) -> Operand {
        self.code.block = arm.last;
        self.code.effects += arm.effects;
        arm.operand
    }

    pub fn logical(
        &mut self,
        operator: BinaryOperator,
        left: Operand,
        right: &Expr<'_>,
        location: Location,
    ) -> Checked<Operand> {
        let is_and = operator == BinaryOperator::LogicalAnd;
        let arm = self.arm(|sema| sema.rvalue(right))?;
        self.code.location = location;
        if left.ty.vector().is_some() || arm.operand.ty.vector().is_some() {
            let right = self.take(arm);
            let Some(common) = self.common_type(left, right, location)? else {
                return self.invalid_operands(left, right, location);
            };
            let [x, y] = [left, right].map(|operand| self.converted(operand, common));
            let [x, y] = [x, y].map(|value| self.code.is_nonzero(value));
            let truth = self.code.binary(if is_and { BinaryOp::And } else { BinaryOp::Or }, x, y);
            return Ok(self.truth_value(truth, Ty::Number(common), location));
        }
        let first = self.truth(left)?;
        let truth = match self.code.as_constant(first) {
            Some(known) if (known != 0) == is_and => {
                let right = self.take(arm);
                self.truth(right)?
            }
            Some(_) => self.unevaluated(|sema| sema.truth(arm.operand)).map(|_| first)?,
            None => {
                let join = self.code.add_block();
                let decided = Edge::new(join, &[self.code.constant(Type::BOOL, (!is_and).into())]);
                let [if_true, if_false] =
                    if is_and { [arm.first.into(), decided] } else { [decided, arm.first.into()] };
                self.code.branch(first, if_true, if_false);
                let right = self.resume(arm);
                let second = self.truth(right)?;
                self.code.jump(Edge::new(join, &[second]));
                self.code.block = join;
                self.code.function.add_param(join, Type::BOOL)
            }
        };
        Ok(self.truth_value(truth, Ty::INT, location))
    }

    pub fn conditional(
        &mut self,
        condition: &Expr<'_>,
        then: Option<&Expr<'_>>,
        otherwise: &Expr<'_>,
        location: Location,
    ) -> Checked<Operand> {
        let condition = self.rvalue(condition)?;
        let then = self.arm(|sema| then.map_or(Ok(condition), |then| sema.rvalue(then)))?;
        let otherwise = self.arm(|sema| sema.rvalue(otherwise))?;
        self.code.location = location;
        if let Some(vector) = condition.ty.vector() {
            let (then, otherwise) = (self.take(then), self.take(otherwise));
            return self.select_lanes(condition, vector, then, otherwise, location);
        }
        let ty = self.type_of_arms(then.operand, otherwise.operand, location)?;
        let truth = self.truth(condition)?;
        if let Some(known) = self.code.as_constant(truth) {
            let chosen = self.take(if known != 0 { then } else { otherwise });
            return Ok(self.arm_as(chosen, ty, location));
        }
        self.branch_on(condition, [then.first, otherwise.first])?;
        let join = self.code.add_block();
        // Aggregates meet in a copy: a choice between addresses would keep both objects in memory.
        let copy = ty.is_aggregate().then(|| self.temporary(ty, location));
        let has_value = copy.is_none() && ty != Ty::Void;
        for arm in [then, otherwise] {
            let operand = self.resume(arm);
            let operand = self.arm_as(operand, ty, location);
            if let Some(copy) = copy {
                self.write(copy, operand);
            }
            self.code.jump(Edge::new(join, has_value.then_some(operand.value).as_slice()));
        }
        self.code.block = join;
        match copy {
            Some(copy) => self.read(copy),
            None if has_value => Ok(Operand::new(ty, self.code.function.add_param(join, ty.ir()), location)),
            None => Ok(Operand::void(location)),
        }
    }

    fn arm_as(&mut self, operand: Operand, ty: Ty, location: Location) -> Operand {
        let value = match ty {
            Ty::Void => return Operand::void(location),
            Ty::Number(number) => self.converted(operand, number),
            Ty::Pointer(_) | Ty::Event if operand.ty.integer().is_some() => self.as_index(operand),
            _ => operand.value,
        };
        Operand { ty, value, kind: Kind::Value, location, ..operand }
    }

    fn type_of_arms(&mut self, then: Operand, otherwise: Operand, location: Location) -> Checked<Ty> {
        if let Some(common) = self.common_type(then, otherwise, location)? {
            return Ok(Ty::Number(common));
        }
        let types = (then.ty, otherwise.ty);
        let spell = |sema: &Self| format!("('{}' and '{}')", sema.types.spell(types.0), sema.types.spell(types.1));
        match types {
            (first, second) if first == second => return Ok(first),
            (Ty::Void, _) | (_, Ty::Void) => return Ok(Ty::Void),
            (Ty::Pointer(_) | Ty::Event, _) if self.is_null_constant(otherwise) => return Ok(then.ty),
            (_, Ty::Pointer(_) | Ty::Event) if self.is_null_constant(then) => return Ok(otherwise.ty),
            (pointer @ Ty::Pointer(_), other) | (other, pointer @ Ty::Pointer(_)) if other.integer().is_some() => {
                self.diagnostics.warning(location, format!("'?:' mixes a pointer and an integer {}", spell(self)));
                return Ok(pointer);
            }
            _ => {}
        }
        let Some((first, second)) = self.pointees(then.ty, otherwise.ty) else {
            return self.error(location, format!("the operands of '?:' have incompatible types {}", spell(self)));
        };
        let spaces = [first.qualifiers.space, second.qualifiers.space];
        let generic = self.is_modern().then_some(Some(Space::Generic));
        let holds_both = |&outer: &Option<Space>| spaces.iter().all(|&inner| encloses(outer, inner));
        let Some(space) = spaces.into_iter().chain(generic).find(holds_both) else {
            return self
                .error(location, format!("the operands of '?:' are in different address spaces {}", spell(self)));
        };
        let are_compatible = self.types.are_compatible(first.ty, second.ty);
        if !are_compatible && first.ty != Ty::Void && second.ty != Ty::Void {
            self.diagnostics
                .warning(location, format!("the operands of '?:' are incompatible pointers {}", spell(self)));
        }
        let qualifiers = Qualifiers { space, ..first.qualifiers.union(second.qualifiers) };
        Ok(self.types.pointer_to(Qualified { ty: if are_compatible { first.ty } else { Ty::Void }, qualifiers }))
    }

    /// `?:` with a vector condition, which chooses by the top bit of each lane.
    fn select_lanes(
        &mut self,
        condition: Operand,
        vector: Number,
        then: Operand,
        otherwise: Operand,
        location: Location,
    ) -> Checked<Operand> {
        let result = match then.ty.number().zip(otherwise.ty.number()) {
            Some((first, second)) if !first.is_vector() && !second.is_vector() => {
                Some(vector.with_element(first.element.max(second.element)))
            }
            _ => self.common_type(then, otherwise, location)?,
        };
        let matches = |result: &Number| result.ir().as_int() == vector.ir();
        let Some(result) = result.filter(matches) else {
            let operands = self.types.spell_list([then.ty, otherwise.ty]);
            return self.error(location, format!("a condition of type '{vector}' cannot choose between ({operands})"));
        };
        let mask = self.code.is_negative(condition.value);
        let (x, y) = (self.converted(then, result), self.converted(otherwise, result));
        Ok(Operand::new(Ty::Number(result), self.code.select(mask, x, y), location))
    }
}
