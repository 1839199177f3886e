//! Statements, but for `switch`.

use std::ops::Range;

use ir::{Block, Func, Space, Value};
use rustc_hash::FxHashMap;

use super::operand::Operand;
use super::switch::Switch;
use super::types::{Qualified, Qualifiers, Ty};
use super::{Checked, Sema};
use crate::ast::{self, Expr, Location, Loop, Name, Stmt, StmtKind, Symbol, Unroll};
use crate::limits;

struct Label {
    block: Block,
    /// Its place and its statement expression, once it has been seen.
    definition: Option<(Location, Option<usize>)>,
}

/// What the statements of the function being defined refer to.
#[derive(Default)]
pub struct Body {
    pub function: Option<Func>,
    pub name: Option<Symbol>,
    /// Where an aggregate result goes.
    pub result_address: Option<Value>,
    pub break_target: Option<Block>,
    continue_target: Option<Block>,
    open_loops: u32,
    pub switch: Option<Switch>,
    /// Whether a `switch` has no `default`, and so may only seem to let control past.
    pub has_open_switch: bool,
    labels: FxHashMap<Symbol, Label>,
    gotos: Vec<Name>,
    /// For each statement expression, the `gotos` within it.
    statement_expressions: Vec<Range<usize>>,
    /// The innermost open one. Nothing may jump into it, as the enclosing expression would be half evaluated.
    pub statement_expression: Option<usize>,
}

impl Sema<'_> {
    pub fn statements(&mut self, statements: &[Stmt<'_>]) {
        statements.iter().for_each(|statement| self.statement(statement));
    }

    pub fn statement(&mut self, statement: &Stmt<'_>) {
        if !self.diagnostics.is_full() {
            let _ = self.checked_statement(statement);
        }
    }

    fn checked_statement(&mut self, &Stmt { location, kind }: &Stmt<'_>) -> Checked<()> {
        match kind {
            StmtKind::Empty => {}
            StmtKind::Expr(expr) => self.discard(expr)?,
            StmtKind::Declaration(declaration) => self.declaration(declaration),
            StmtKind::StaticAssert(assertion) => self.static_assertion(assertion),
            StmtKind::Block(block) => self.in_scope(|sema| sema.statements(block.statements)),
            StmtKind::If { condition, then, otherwise } => self.if_statement(condition, then, otherwise),
            StmtKind::Switch { value, body } => self.switch_statement(value, body)?,
            StmtKind::Loop(repetition) => self.in_scope(|sema| sema.loop_statement(repetition)),
            StmtKind::Label(symbol) => self.define_label(Name { symbol, location })?,
            StmtKind::Case { first, last } => self.case_label(first, last, location)?,
            StmtKind::Default => self.default_label(location)?,
            StmtKind::Goto(name) => {
                self.body.gotos.push(name);
                let target = self.label(name.symbol).block;
                self.leave_for(target);
            }
            StmtKind::Continue => match self.body.continue_target {
                Some(target) => self.leave_for(target),
                None => return self.error(location, "'continue' is not in a loop"),
            },
            StmtKind::Break => match self.body.break_target {
                Some(target) => self.leave_for(target),
                None => return self.error(location, "'break' is not in a loop or switch"),
            },
            StmtKind::Return(value) => {
                let result = self.return_statement(value, location);
                self.code.detach();
                return result;
            }
        }
        Ok(())
    }

    fn discard(&mut self, expr: &Expr<'_>) -> Checked<()> {
        self.rvalue(expr).map(drop)
    }

    fn leave_for(&mut self, target: Block) {
        self.code.jump(target);
        self.code.detach();
    }

    fn if_statement(&mut self, condition: &Expr<'_>, then: &Stmt<'_>, otherwise: Option<&Stmt<'_>>) {
        let (if_true, if_false) = (self.code.add_block(), self.code.add_block());
        let _ = self.branch(condition, if_true, if_false);
        self.code.block = if_true;
        self.statement(then);
        let Some(otherwise) = otherwise else { return self.code.enter(if_false) };
        let join = self.code.add_block();
        self.code.jump(join);
        self.code.block = if_false;
        self.statement(otherwise);
        self.code.enter(join);
    }

    fn loop_statement(&mut self, repetition: &Loop<'_>) {
        if let Some(Unroll::By(factor)) = repetition.unroll
            && self.integer_constant(factor).is_ok_and(|factor| factor < 0)
        {
            self.diagnostics.error(factor.location, "an unroll factor cannot be negative");
        }
        if let Some(start) = repetition.start {
            self.statement(start);
        }
        let [test, body, next, exit] = std::array::from_fn(|_| self.code.add_block());
        let end_with_test = |sema: &mut Self| {
            sema.code.enter(test);
            match repetition.condition {
                Some(condition) => _ = sema.branch(condition, body, exit),
                None => sema.code.jump(body),
            }
        };
        if repetition.tests_first {
            end_with_test(self);
            self.code.block = next;
            if let Some(step) = repetition.step {
                let _ = self.discard(step);
            }
            self.code.jump(test);
        } else {
            self.code.jump(body);
        }
        self.code.block = body;
        let outer = (self.body.break_target.replace(exit), self.body.continue_target.replace(next));
        self.body.open_loops += 1;
        if self.body.open_loops == limits::LOOP_NESTING + 1 {
            self.diagnostics
                .error(repetition.body.location, format!("loops nest more than {} deep", limits::LOOP_NESTING));
        }
        self.statement(repetition.body);
        self.body.open_loops -= 1;
        (self.body.break_target, self.body.continue_target) = outer;
        self.code.enter(next);
        if !repetition.tests_first {
            end_with_test(self);
        }
        self.code.block = exit;
    }

    fn label(&mut self, symbol: Symbol) -> &mut Label {
        self.body.labels.entry(symbol).or_insert_with(|| Label { block: self.code.add_block(), definition: None })
    }

    fn define_label(&mut self, name: Name) -> Checked<()> {
        let definition = (name.location, self.body.statement_expression);
        let label = self.label(name.symbol);
        let block = label.block;
        if let Some((earlier, _)) = label.definition.replace(definition) {
            return self.conflict(name.location, "redefinition of the label", name.symbol, earlier);
        }
        self.code.enter(block);
        Ok(())
    }

    pub fn check_gotos(&mut self) {
        for (index, name) in self.body.gotos.iter().enumerate() {
            let problem = match self.body.labels[&name.symbol].definition {
                None => "use of undeclared label",
                Some((_, Some(around))) if !self.body.statement_expressions[around].contains(&index) => {
                    "cannot jump into the statement expression that holds"
                }
                Some(_) => continue,
            };
            self.diagnostics.error(name.location, format!("{problem} '{}'", self.names.text(name.symbol)));
        }
    }

    fn return_statement(&mut self, value: Option<&Expr<'_>>, location: Location) -> Checked<()> {
        let result = self.body.function.map_or(Ty::Void, |function| self.functions[function].signature.result);
        let value = value.map_or(Ok(Operand::void(location)), |value| self.rvalue(value))?;
        let value = match (result, value.ty) {
            (Ty::Void, Ty::Void) => None,
            (Ty::Void, _) => return self.error(value.location, "a 'void' function cannot return a value"),
            (_, Ty::Void) => return self.error(location, "the function must return a value"),
            _ => Some(self.convert_implicitly(value, result)?),
        };
        self.code.location = location;
        if let (Some(value), Some(address)) = (value, self.body.result_address) {
            let object = Qualified { ty: result, qualifiers: Qualifiers::in_space(Space::Private) };
            self.write(Operand::object(object, address, location), value);
            self.code.unplaced().ret(&[]);
        } else {
            self.code.unplaced().ret(value.map(|value| value.value).as_slice());
        }
        Ok(())
    }

    pub fn statement_expression(&mut self, block: ast::Block<'_>, location: Location) -> Checked<Operand> {
        if self.body.function.is_none() {
            return self.error(location, "a statement expression must be in a function");
        }
        let index = self.body.statement_expressions.len();
        self.body.statement_expressions.push(self.body.gotos.len()..usize::MAX);
        let outer = self.body.statement_expression.replace(index);
        let result = self.in_scope(|sema| {
            let count = block.statements.iter().rposition(|statement| !matches!(statement.kind, StmtKind::Empty));
            match &block.statements[..count.map_or(0, |last| last + 1)] {
                [before @ .., Stmt { kind: StmtKind::Expr(last), .. }] => {
                    sema.statements(before);
                    sema.rvalue(last)
                }
                statements => {
                    sema.statements(statements);
                    Ok(Operand::void(location))
                }
            }
        });
        self.body.statement_expression = outer;
        self.body.statement_expressions[index].end = self.body.gotos.len();
        Ok(Operand { kind: super::operand::Kind::Value, ..result? })
    }
}
