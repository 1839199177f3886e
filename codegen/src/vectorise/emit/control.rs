//! Control flow for a gang: uniform branches stay branches, and divergent ones run their arms in turn under masks.
//!
//! An edge to a label records its lanes and arguments among the `pending` values, and then jumps to the innermost
//! place where lanes wait, which is the label itself if there is no other. `divergence` walks in the same order and
//! has marked as masked every label that can be made to wait. A region is skipped when its mask is empty, unless it
//! is cheaper than the test. The effect is that of Moll and Hack's partial linearisation.

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use weftcl_ir::{BinaryOp, Block, Edge, Function, Op, Operands, Terminator, Type, Value};

use super::{Emitter, Parts};
use crate::vectorise::divergence::Branching;
use crate::vectorise::tree::Step;

/// The weight, over all parts, from which skipping a region pays for a branch that may be mispredicted.
const WORTH_SKIPPING: u32 = 24;

/// A place that lanes may be sent to: a block, or with `None` the waiting arm of a divergent branch.
pub(super) struct Label {
    block: Option<Block>,
    masked: bool,
    /// Its share of the pending values: a mask for each part if it is bypassed, then each parameter's parts.
    share: std::ops::Range<usize>,
    /// The mask when its region began.
    mask: Parts,
    may_be_empty: bool,
    arrivals: Vec<Arrival>,
}

/// A block that is to jump to a label.
struct Arrival {
    from: Block,
    pending: Vec<Value>,
    may_be_empty: bool,
}

impl Emitter<'_, '_> {
    pub(super) fn function_body(&mut self) -> Vec<Parts> {
        self.open_label(self.tree.last);
        self.region(Function::ENTRY);
        let returns = self.close_label();
        let results = &self.source.blocks[self.tree.last].params;
        let mut result = |value: Value| {
            let never = self.out.undef(self.source.ty(value).with_lanes(self.lanes));
            self.each_part(|this, part| if returns { this.vector(value, part) } else { never })
        };
        results.iter().map(|&value| result(value)).collect()
    }

    fn region(&mut self, block: Block) {
        if self.tree.weight(block).saturating_mul(self.gang.part_count() as u32) >= WORTH_SKIPPING {
            self.skip_if_empty();
        }
        if !self.tree.is_header(block) {
            return self.block_and_labels(block);
        }
        let exit = self.tree.exit(block);
        if let Some(exit) = exit {
            self.open_label(exit);
        }
        self.enter_loop(block);
        self.block_and_labels(block);
        self.headers.pop();
        if let Some(exit) = exit
            && self.close_label()
        {
            self.rename_params(exit);
            self.region(exit);
        }
    }

    /// Gives what leaves a loop a definition outside it, so that it is saved for a barrier once and not in each trip.
    fn rename_params(&mut self, exit: Block) {
        let mut edge = Edge::from(self.out.function.add_block());
        for &param in &self.source.blocks[exit].params {
            for part in self.gang.distinct_parts(self.shape(param).across) {
                let held = self.values[param][part];
                edge.args.push(held);
                self.values[param][part] = self.out.function.add_param(edge.block, self.out.function.ty(held));
            }
        }
        let renamed = edge.block;
        self.out.jump(edge);
        self.out.block = renamed;
    }

    fn block_and_labels(&mut self, block: Block) {
        self.instructions(block);
        let labels = self.tree.labels(block);
        labels.iter().rev().for_each(|&label| self.open_label(label));
        match &self.source.blocks[block].terminator {
            Terminator::Branch(condition, edges) => self.branch(block, *condition, edges),
            other => other.edges().iter().for_each(|edge| self.follow(block, edge)),
        }
        for &label in labels {
            if self.close_label() {
                self.region(label);
            }
        }
    }

    fn branch(&mut self, block: Block, condition: Value, edges: &[Edge; 2]) {
        let agreed = match self.divergence.branching[block] {
            Branching::Uniform => self.held(condition, 0),
            Branching::Presumed => self.presume(condition),
            Branching::Divergent => return self.diverge(block, condition, edges),
        };
        let arms = [self.out.function.add_block(), self.out.function.add_block()];
        self.out.branch(agreed, arms[0], arms[1]);
        let before = (self.mask.clone(), self.may_be_empty, self.pending.clone());
        for (arm, edge) in arms.into_iter().zip(edges) {
            (self.mask, self.may_be_empty, self.pending) = before.clone();
            self.out.block = arm;
            self.follow(block, edge);
        }
    }

    /// The condition that all lanes agree on. If they do not, the gang declines.
    fn presume(&mut self, condition: Value) -> Value {
        let across = self.shape(condition).across;
        let lanes: Parts = self.gang.distinct_parts(across).map(|part| self.held(condition, part)).collect();
        let all = self.all(&lanes);
        let agreed = self.choose(
            all,
            |this| smallvec![this.out.constant(Type::BOOL, 1)],
            |this| {
                let (any, none) = (this.any(&lanes), this.out.function.add_block());
                this.out.branch(any, this.decline.unwrap_or(none), none);
                this.out.block = none;
                smallvec![this.out.constant(Type::BOOL, 0)]
            },
        );
        agreed[0]
    }

    fn diverge(&mut self, block: Block, condition: Value, edges: &[Edge; 2]) {
        match edges.iter().position(|edge| self.tree.step(block, edge.block) == Step::ToLabel) {
            Some(direct) => {
                // The other lanes' arguments may be written too: if they come to this label, they write again.
                let depth = self.record_arguments(&edges[direct]);
                if self.divergence.bypassed.contains(edges[direct].block) {
                    let leaving = self.lanes_where(condition, direct == 0);
                    self.record_lanes(depth, &leaving);
                }
                (self.mask, self.may_be_empty) = (self.lanes_where(condition, direct != 0), true);
                self.follow(block, &edges[1 - direct]);
            }
            None => {
                let [first, second] = [true, false].map(|side| self.lanes_where(condition, side));
                (self.mask, self.may_be_empty) = (second, true);
                self.push_label(None, true, self.pending.len());
                self.mask = first;
                self.follow(block, &edges[0]);
                if self.close_label() {
                    self.follow(block, &edges[1]);
                }
            }
        }
    }

    /// The running lanes in which a condition has this value.
    fn lanes_where(&mut self, condition: Value, value: bool) -> Parts {
        self.each_part(|this, part| this.narrowed(this.mask[part], condition, value, part, 0))
    }

    /// Takes conjunctions apart, so that a back end can make each comparison under the mask so far.
    fn narrowed(&mut self, mask: Value, condition: Value, value: bool, part: usize, depth: u32) -> Value {
        const MAX_DEPTH: u32 = 4;
        let conjunction = Op::Binary(if value { BinaryOp::And } else { BinaryOp::Or });
        if self.source.op(condition) == conjunction && depth < MAX_DEPTH && !self.shape(condition).spread.is_exact() {
            let terms = self.source.args(condition).iter();
            return terms.fold(mask, |mask, &term| self.narrowed(mask, term, value, part, depth + 1));
        }
        let lanes = self.vector(condition, part);
        let wanted = if value { lanes } else { self.inverse(lanes) };
        self.both(mask, wanted)
    }

    fn follow(&mut self, from: Block, edge: &Edge) {
        match self.tree.step(from, edge.block) {
            Step::Enter => {
                self.bind_params(edge);
                self.region(edge.block);
            }
            Step::Repeat => {
                self.skip_if_empty();
                // Arms that are still to be written see this iteration's values.
                let params = &self.source.blocks[edge.block].params;
                let current: Vec<Parts> = params.iter().map(|&param| self.values[param].clone()).collect();
                self.bind_params(edge);
                let args = self.carried(edge.block).into();
                params.iter().zip(current).for_each(|(&param, parts)| self.values[param] = parts);
                self.out.jump(Edge { block: self.headers[self.headers.len() - 1], args });
            }
            Step::ToLabel => {
                let target = self.record_arguments(edge);
                if self.divergence.bypassed.contains(edge.block) {
                    self.record_lanes(target, &self.mask.clone());
                }
                self.depart(self.innermost_waiting().map_or(target, |waiting| waiting.max(target)));
            }
        }
    }

    /// The arguments of an edge in one part, as its target holds them.
    fn argument(&mut self, param: Value, arg: Value, part: usize) -> Value {
        if self.divergence.is_undefined(arg) {
            self.out.undef(self.held_type(param))
        } else {
            self.held_as(arg, self.shape(param).spread, part)
        }
    }

    fn bind_params(&mut self, edge: &Edge) {
        let params = &self.source.blocks[edge.block].params;
        let mut bound = Vec::new();
        for (&param, &arg) in params.iter().zip(&edge.args) {
            for part in self.gang.distinct_parts(self.shape(param).across) {
                bound.push((param, part, self.argument(param, arg, part)));
            }
        }
        bound.into_iter().for_each(|(param, part, held)| self.define(param, part, held));
    }

    /// What changes from one iteration to the next: the header's parameters and, if lanes leave one by one, the mask
    /// and what those lanes left at the exit.
    fn carried(&mut self, header: Block) -> Vec<Value> {
        let mut values = Vec::new();
        self.visit_carried(header, |_, value| values.push(*value));
        values
    }

    fn visit_carried(&mut self, header: Block, mut visit: impl FnMut(&mut Function, &mut Value)) {
        for &param in &self.source.blocks[header].params {
            for part in self.gang.distinct_parts(self.shape(param).across) {
                visit(self.out.function, &mut self.values[param][part]);
            }
        }
        let exit = self.tree.exit(header);
        if let Some(label) = self.open.last().filter(|label| exit.is_some() && label.block == exit && label.masked) {
            for value in self.mask.iter_mut().chain(&mut self.pending[label.share.clone()]) {
                visit(self.out.function, value);
            }
        }
    }

    fn enter_loop(&mut self, header: Block) {
        let block = self.out.function.add_block();
        let args = self.carried(header).into();
        self.out.jump(Edge { block, args });
        self.out.block = block;
        self.headers.push(block);
        self.visit_carried(header, |function, value| *value = function.add_param(block, function.ty(*value)));
    }

    fn open_label(&mut self, block: Block) {
        let start = self.pending.len();
        if self.divergence.bypassed.contains(block) {
            let none = self.constant_mask(false);
            self.pending.resize(start + self.gang.part_count(), none);
        }
        for &param in &self.source.blocks[block].params {
            let undefined = self.out.undef(self.held_type(param));
            self.pending.extend(self.gang.distinct_parts(self.shape(param).across).map(|_| undefined));
        }
        self.push_label(Some(block), self.divergence.masked.contains(block), start);
    }

    fn push_label(&mut self, block: Option<Block>, masked: bool, start: usize) {
        let (mask, may_be_empty) = (self.mask.clone(), self.may_be_empty);
        self.open.push(Label {
            block,
            masked,
            share: start..self.pending.len(),
            mask,
            may_be_empty,
            arrivals: Vec::new(),
        });
    }

    /// Notes that some lanes are bound for the bypassed label at `depth`.
    fn record_lanes(&mut self, depth: usize, mask: &[Value]) {
        for (index, &lanes) in self.open[depth].share.clone().zip(mask) {
            self.pending[index] = self.either(self.pending[index], lanes);
        }
    }

    /// Notes the running lanes' arguments on an edge to a label, whose depth is returned.
    fn record_arguments(&mut self, edge: &Edge) -> usize {
        let depth = self.open.iter().rposition(|label| label.block == Some(edge.block)).unwrap_or(0);
        let (masked, mut next) = (self.open[depth].masked, self.open[depth].share.start);
        if self.divergence.bypassed.contains(edge.block) {
            next += self.gang.part_count();
        }
        for (&param, &arg) in self.source.blocks[edge.block].params.iter().zip(&edge.args) {
            for part in self.gang.distinct_parts(self.shape(param).across) {
                if !self.divergence.is_undefined(arg) {
                    let new = self.argument(param, arg, part);
                    self.pending[next] =
                        if masked { self.blend(self.mask[part], new, self.pending[next]) } else { new };
                }
                next += 1;
            }
        }
        depth
    }

    fn innermost_waiting(&self) -> Option<usize> {
        self.open.iter().rposition(|label| label.masked)
    }

    /// Ends the current block with a jump to the label at `depth`.
    fn depart(&mut self, depth: usize) {
        let label = &mut self.open[depth];
        let pending = self.pending[..label.share.end].to_vec();
        label.arrivals.push(Arrival { from: self.out.block, pending, may_be_empty: self.may_be_empty });
    }

    /// If no lanes wait anywhere, those that are missing never end, and the mask is not empty.
    fn skip_if_empty(&mut self) {
        if let (true, Some(waiting)) = (self.may_be_empty, self.innermost_waiting()) {
            let any = self.any(&self.mask.clone());
            let [run, skip] = [self.out.function.add_block(), self.out.function.add_block()];
            self.out.branch(any, run, skip);
            self.out.block = skip;
            self.depart(waiting);
            self.out.block = run;
        }
        self.may_be_empty = false;
    }

    /// Starts the innermost label's block, with its mask and parameters. Returns whether anything leads there.
    fn close_label(&mut self) -> bool {
        let Some(label) = self.open.pop() else { return false };
        self.out.block = self.out.function.add_block();
        if label.arrivals.is_empty() {
            self.pending.truncate(label.share.start);
            return false;
        }
        self.pending = self.merge(&label.arrivals);
        let mut share = self.pending.split_off(label.share.start).into_iter();
        (self.mask, self.may_be_empty) = (label.mask, label.may_be_empty);
        let Some(block) = label.block else { return true };
        if self.divergence.bypassed.contains(block) {
            self.mask = share.by_ref().take(self.gang.part_count()).collect();
            self.may_be_empty = label.masked || label.arrivals.iter().any(|arrival| arrival.may_be_empty);
        }
        for &param in &self.source.blocks[block].params {
            for (part, held) in self.gang.distinct_parts(self.shape(param).across).zip(&mut share) {
                self.define(param, part, held);
            }
        }
        true
    }

    /// Joins the arrivals in the current block, with a parameter for each pending value on which they differ.
    fn merge(&mut self, arrivals: &[Arrival]) -> Vec<Value> {
        let (function, join) = (&mut *self.out.function, self.out.block);
        let mut edges = vec![Edge::from(join); arrivals.len()];
        let mut params = FxHashMap::<Operands, Value>::default();
        let merged = (0..arrivals[0].pending.len()).map(|index| {
            let first = arrivals[0].pending[index];
            if arrivals.iter().all(|arrival| arrival.pending[index] == first) {
                return first;
            }
            *params.entry(arrivals.iter().map(|arrival| arrival.pending[index]).collect()).or_insert_with_key(
                |column| {
                    edges.iter_mut().zip(column).for_each(|(edge, &value)| edge.args.push(value));
                    function.add_param(join, function.ty(first))
                },
            )
        });
        let merged = merged.collect();
        for (arrival, edge) in arrivals.iter().zip(edges) {
            function.blocks[arrival.from].terminator = Terminator::Jump(edge);
        }
        merged
    }
}
