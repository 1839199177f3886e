//! Calls of functions.

use ir::{Op, Operands, Type};
use smallvec::SmallVec;

use super::expression::without_parentheses;
use super::operand::Operand;
use super::overload::SetId;
use super::scope::Binding;
use super::types::{Qualified, Qualifiers, Ty};
use super::{Checked, Reported, Sema};
use crate::ast::{Expr, ExprKind, Location, Name};

pub type Arguments = SmallVec<[Operand; 4]>;

impl Sema<'_> {
    pub fn call(&mut self, callee: &Expr<'_>, arguments: &[&Expr<'_>]) -> Checked<Operand> {
        let Expr { location, kind } = *without_parentheses(callee);
        let ExprKind::Name(symbol) = kind else { return self.error(location, "only a function can be called") };
        match self.look_up(symbol) {
            Some(Binding::Functions(set)) => {
                let arguments = self.arguments(arguments)?;
                self.call_function(set, self.text(symbol), &arguments, location)
            }
            Some(Binding::Intrinsic(intrinsic)) => self.intrinsic_call(intrinsic, Name { symbol, location }, arguments),
            Some(Binding::Poisoned) => Err(Reported),
            Some(_) => self.error(location, format!("'{}' is not a function", self.text(symbol))),
            None => {
                self.poison(Name { symbol, location });
                self.error(location, format!("call to undeclared function '{}'", self.text(symbol)))
            }
        }
    }

    pub fn arguments(&mut self, arguments: &[&Expr<'_>]) -> Checked<Arguments> {
        arguments.iter().map(|argument| self.rvalue(argument)).collect()
    }

    pub fn expect_argument_count(
        &mut self,
        name: &str,
        location: Location,
        given: usize,
        wanted: usize,
    ) -> Checked<()> {
        if given == wanted {
            return Ok(());
        }
        self.error(
            location,
            format!("'{name}' takes {wanted} argument{}, not {given}", if wanted == 1 { "" } else { "s" }),
        )
    }

    pub fn call_function(
        &mut self,
        set: SetId,
        name: &str,
        arguments: &[Operand],
        location: Location,
    ) -> Checked<Operand> {
        let (function, in_library) = self.resolve(set, arguments, location)?;
        let signature = self.functions[function].signature.clone();
        self.expect_argument_count(name, location, arguments.len(), signature.parameters.len())?;
        let result = signature.result;
        let mut returned = None;
        if result.is_aggregate() {
            self.complete_layout(result, location, "the result")?;
            returned = Some(self.temporary(result, location));
        }
        let mut values: Operands = returned.iter().map(|place| place.value).collect();
        for (&(mut argument), &parameter) in arguments.iter().zip(&signature.parameters) {
            if in_library && let Some((source, target)) = self.pointees(argument.ty, parameter) {
                // Choosing the overload has checked the address space, by the library's wider rule.
                let qualifiers = Qualifiers { space: target.qualifiers.space, ..source.qualifiers };
                argument.ty = self.types.pointer_to(Qualified { qualifiers, ..source });
            }
            values.push(self.convert_implicitly(argument, parameter)?.value);
        }
        self.code.location = location;
        let call = self.code.push(Op::Call(function), Type::VOID, &values);
        self.code.mentions.calls.push(call);
        match (returned, result) {
            (Some(place), _) => self.read(place),
            (None, Ty::Void) => Ok(Operand::void(location)),
            (None, _) => Ok(Operand::new(result, self.code.push(Op::CallResult(0), result.ir(), &[call]), location)),
        }
    }
}
