//! `switch`, which becomes a binary search over ranges of values.

use ir::{BinaryOp, Block, Predicate, Value};

use super::number::{Element, Number};
use super::{Checked, Sema};
use crate::ast::{Expr, Location, Stmt};

/// Up to this many cases are tested one after another.
const LINEAR_CASES: usize = 3;

#[derive(Clone, Copy)]
struct Case {
    first: i128,
    last: i128,
    block: Block,
    location: Location,
}

pub struct Switch {
    element: Element,
    cases: Vec<Case>,
    default: Option<Block>,
    statement_expression: Option<usize>,
}

impl Sema<'_> {
    pub fn switch_statement(&mut self, value: &Expr<'_>, body: &Stmt<'_>) -> Checked<()> {
        // The body is checked even if the value has an error.
        let tested = self.switch_value(value);
        let element = tested.map_or(Element::Long, |(element, _)| element);
        let (dispatch, exit) = (self.code.detach(), self.code.add_block());
        let statement_expression = self.body.statement_expression;
        let inner = Switch { element, cases: Vec::new(), default: None, statement_expression };
        let (outer, outer_target) = (self.body.switch.replace(inner), self.body.break_target.replace(exit));
        self.statement(body);
        self.code.enter(exit);
        self.body.break_target = outer_target;
        let Some(switch) = std::mem::replace(&mut self.body.switch, outer) else { return Ok(()) };

        self.body.has_open_switch |= switch.default.is_none();
        let (cases, tested) = (self.sorted_ranges(switch.cases)?, tested?.1);
        (self.code.block, self.code.location) = (dispatch, value.location);
        self.search(tested, element, &cases, switch.default.unwrap_or(exit));
        self.code.block = exit;
        Ok(())
    }

    fn switch_value(&mut self, value: &Expr<'_>) -> Checked<(Element, Value)> {
        let operand = self.rvalue(value)?;
        match operand.ty.integer().map(Element::promoted) {
            Some(element) => Ok((element, self.converted(operand, Number::scalar(element)))),
            None => {
                self.error(value.location, format!("'switch' needs an integer, not '{}'", self.types.spell(operand.ty)))
            }
        }
    }

    /// Joins neighbouring cases that share a block.
    fn sorted_ranges(&mut self, mut cases: Vec<Case>) -> Checked<Vec<Case>> {
        cases.sort_by_key(|case| case.first);
        if let Some([_, repeated]) = cases.array_windows().find(|[lower, upper]| upper.first <= lower.last) {
            return self.error(repeated.location, format!("duplicate case value {}", repeated.first));
        }
        cases.dedup_by(|upper, lower| {
            let continues = upper.block == lower.block && upper.first == lower.last + 1;
            if continues {
                lower.last = upper.last;
            }
            continues
        });
        Ok(cases)
    }

    fn search(&mut self, tested: Value, element: Element, cases: &[Case], default: Block) {
        if cases.len() > LINEAR_CASES {
            let (lower, upper) = cases.split_at(cases.len() / 2);
            let less = if element.is_signed() { Predicate::SLt } else { Predicate::ULt };
            let is_lower = self.code.compare_with(less, tested, upper[0].first as u64);
            let blocks = [self.code.add_block(), self.code.add_block()];
            self.code.branch(is_lower, blocks[0], blocks[1]);
            for (block, half) in blocks.into_iter().zip([lower, upper]) {
                self.code.block = block;
                self.search(tested, element, half, default);
            }
            return;
        }
        for case in cases {
            let matches = if case.first == case.last {
                self.code.compare_with(Predicate::Eq, tested, case.first as u64)
            } else {
                let distance = self.code.binary_with(BinaryOp::Sub, tested, case.first as u64);
                self.code.compare_with(Predicate::ULe, distance, (case.last - case.first) as u64)
            };
            let next = self.code.add_block();
            self.code.branch(matches, case.block, next);
            self.code.block = next;
        }
        self.code.jump(default);
    }

    /// The `switch` that a label here belongs to, and a block that starts at the label.
    fn labelled_block(&mut self, location: Location) -> Checked<(&mut Switch, Block)> {
        let current = &self.code.function.blocks[self.code.block];
        if !current.insts.is_empty() || !current.params.is_empty() {
            let block = self.code.add_block();
            self.code.enter(block);
        }
        match &mut self.body.switch {
            Some(switch) if switch.statement_expression == self.body.statement_expression => {
                Ok((switch, self.code.block))
            }
            _ => {
                self.diagnostics.error(location, "the label is not in a 'switch'");
                Err(super::Reported)
            }
        }
    }

    pub fn case_label(&mut self, first: &Expr<'_>, last: Option<&Expr<'_>>, location: Location) -> Checked<()> {
        let first = self.integer_constant(first)?;
        let last = last.map_or(Ok(first), |last| self.integer_constant(last))?;
        let (switch, block) = self.labelled_block(location)?;
        let [first, last] = [first, last].map(|number| switch.element.wrap(number));
        if first <= last {
            switch.cases.push(Case { first, last, block, location });
        }
        Ok(())
    }

    pub fn default_label(&mut self, location: Location) -> Checked<()> {
        let (switch, block) = self.labelled_block(location)?;
        match switch.default.replace(block) {
            Some(_) => self.error(location, "a 'switch' can have only one 'default'"),
            None => Ok(()),
        }
    }
}
