//! Finds every value's [`Shape`], and where the lanes of a gang part ways.
//!
//! A branch on a condition that is not uniform is *divergent*: its arms run one after the other, under masks. A label
//! is *masked* if lanes may wait for it while others run. That is so when a divergent branch leads straight to it,
//! or when an edge to it leaves a region where other lanes may be waiting, as those must run first. The parameters
//! of a masked label vary, which may make more branches divergent, so the walk repeats until nothing changes.

use cranelift_entity::{EntitySet, SecondaryMap};
use smallvec::SmallVec;
use weftcl_ir::{BinaryOp, Block, Edge, Function, Op, Scalar, Terminator, UnaryOp, Value};

use super::shape::{self, Across, Patterns, Shape, Spread};
use super::tree::{Step, Tree};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Branching {
    #[default]
    Uniform,
    /// Taken as uniform. If the lanes do disagree, the gang has done nothing yet and is left to other code.
    Presumed,
    Divergent,
}

pub(super) struct Divergence {
    shapes: SecondaryMap<Value, Option<Shape>>,
    pub branching: SecondaryMap<Block, Branching>,
    pub masked: EntitySet<Block>,
    /// The labels that some lanes of their region never reach. Any other has the mask that its region began with.
    pub bypassed: EntitySet<Block>,
}

pub(super) struct Setting<'a> {
    pub params: &'a [Shape],
    /// The dimensions in which the gang has several parts.
    pub across: Across,
    pub optimistic: bool,
}

impl Divergence {
    pub fn of(function: &Function, tree: &Tree, setting: &Setting<'_>, patterns: &mut Patterns) -> Self {
        let mut found = Self {
            shapes: SecondaryMap::new(),
            branching: SecondaryMap::new(),
            masked: EntitySet::new(),
            bypassed: EntitySet::new(),
        };
        for (value, inst) in &function.values {
            if let Op::Const(bits) = inst.op {
                found.shapes[value] = Some(Shape::constant(bits));
            }
        }
        for (&param, &shape) in function.blocks[Function::ENTRY].params.iter().zip(setting.params) {
            found.shapes[param] = Some(shape);
        }
        let mut walk = Walk { function, tree, setting, patterns, found, open: Vec::new(), changed: true };
        while std::mem::take(&mut walk.changed) {
            walk.open = vec![Some(tree.last)];
            walk.region(Function::ENTRY, setting.optimistic);
        }
        walk.found
    }

    /// A value that is undefined on every path counts as uniform.
    pub fn shape(&self, value: Value) -> Shape {
        self.shapes[value].unwrap_or(Shape::UNIFORM)
    }

    /// Whether a value is undefined on every path, and so fits any shape.
    pub fn is_undefined(&self, value: Value) -> bool {
        self.shapes[value].is_none()
    }
}

struct Walk<'a> {
    function: &'a Function,
    tree: &'a Tree,
    setting: &'a Setting<'a>,
    patterns: &'a mut Patterns,
    found: Divergence,
    /// The labels of the regions around this point, innermost last. `None` is the waiting arm of a divergent branch.
    open: Vec<Option<Block>>,
    /// Whether something that the walk has already used has changed.
    changed: bool,
}

impl Walk<'_> {
    /// `untouched` says that the gang may still be abandoned here; the result says so of every way out.
    fn region(&mut self, block: Block, untouched: bool) -> bool {
        let exit = self.tree.exit(block);
        self.open.extend(exit.map(Some));
        let mut untouched = untouched && !self.tree.is_header(block);
        for &inst in &self.function.blocks[block].insts {
            self.found.shapes[inst] = Some(self.shape_of(inst));
            untouched &= !self.function.op(inst).has_effect();
        }
        let labels = self.tree.labels(block);
        self.open.extend(labels.iter().rev().copied().map(Some));
        untouched = self.terminator(block, untouched);
        for &label in labels.iter().chain(&exit) {
            self.open.pop();
            untouched = self.region(label, untouched);
        }
        untouched
    }

    fn shape_of(&mut self, inst: Value) -> Shape {
        match self.function.op(inst) {
            _ if self.patterns.lanes() == 1 => Shape::UNIFORM,
            Op::Atomic(..) | Op::CompareSwap(_) | Op::Call(_) | Op::CallResult(_) | Op::CallAddress => {
                Shape::new(Spread::Any, self.setting.across)
            }
            _ => {
                let operands: SmallVec<[Shape; 3]> =
                    self.function.args(inst).iter().map(|&arg| self.found.shape(arg)).collect();
                shape::of_inst(self.function, inst, &operands, self.patterns)
            }
        }
    }

    fn terminator(&mut self, block: Block, untouched: bool) -> bool {
        let terminator = &self.function.blocks[block].terminator;
        let branching = match *terminator {
            Terminator::Branch(condition, _) if !self.found.shape(condition).is_uniform() => {
                let may_presume = untouched && self.found.branching[block] != Branching::Divergent;
                if may_presume && self.rarely_splits(condition, 0) { Branching::Presumed } else { Branching::Divergent }
            }
            _ => self.found.branching[block],
        };
        self.found.branching[block] = branching;
        let edges = terminator.edges();
        if branching != Branching::Divergent {
            return edges.iter().fold(true, |all, edge| self.follow(block, edge, untouched) & all);
        }
        let is_direct = |edge: &Edge| self.tree.step(block, edge.block) == Step::ToLabel;
        for edge in edges.iter().filter(|edge| is_direct(edge)) {
            self.changed |= self.found.masked.insert(edge.block);
        }
        let second_waits = !edges.iter().any(is_direct);
        self.open.extend(second_waits.then_some(None));
        self.follow(block, &edges[0], false);
        if second_waits {
            self.open.pop();
        }
        self.follow(block, &edges[1], false);
        false
    }

    /// Whether a condition only compares ids that rise or fall steadily, as a bounds check does.
    fn rarely_splits(&self, condition: Value, depth: u32) -> bool {
        const MAX_DEPTH: u32 = 8;
        let is_steady = |value: &Value| {
            let offsets = self.found.shape(*value).spread.pattern().map(|pattern| self.patterns.get(pattern));
            let row = offsets.map(|offsets| &offsets[..offsets.len().min(4)]);
            row.is_some_and(|row| row.is_sorted() || row.iter().rev().is_sorted())
        };
        let args = self.function.args(condition);
        match self.function.op(condition) {
            _ if self.found.shape(condition).is_uniform() => true,
            Op::Compare(_) => self.function.ty(args[0]).scalar.is_int() && args.iter().all(is_steady),
            Op::Binary(BinaryOp::And | BinaryOp::Or) | Op::Unary(UnaryOp::Not) | Op::Select => {
                let is_logic = self.function.ty(condition).scalar == Scalar::Bool;
                is_logic && depth < MAX_DEPTH && args.iter().all(|&arg| self.rarely_splits(arg, depth + 1))
            }
            _ => false,
        }
    }

    fn follow(&mut self, from: Block, edge: &Edge, untouched: bool) -> bool {
        let step = self.tree.step(from, edge.block);
        if step == Step::ToLabel {
            self.leave_regions(edge.block);
        }
        let masked = self.found.masked.contains(edge.block);
        for (&param, &arg) in self.function.blocks[edge.block].params.iter().zip(&edge.args) {
            let Some(shape) = self.found.shapes[arg] else { continue };
            let old = self.found.shapes[param];
            let met = old.map_or(shape, |old| old.meet(shape));
            let new = Some(if masked { met.mixed(self.setting.across) } else { met });
            self.changed |= step == Step::Repeat && new != old;
            self.found.shapes[param] = new;
        }
        if step == Step::Enter { self.region(edge.block, untouched) } else { untouched }
    }

    fn leave_regions(&mut self, label: Block) {
        let mut others_wait = false;
        for &passed in self.open.iter().rev().take_while(|&&open| open != Some(label)) {
            others_wait |= passed.is_none_or(|passed| self.found.masked.contains(passed));
            if let Some(passed) = passed {
                self.found.bypassed.insert(passed);
            }
        }
        if others_wait {
            self.changed |= self.found.masked.insert(label);
        }
    }
}
