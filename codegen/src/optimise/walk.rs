//! Copies a function's blocks through a [`Folder`], in reverse postorder. The pass that drives it copies or replaces
//! the instructions between [`Walk::enter`] and [`Walk::leave`].
//!
//! Branches on constants become jumps, blocks that nothing reaches are skipped, a block with one way in joins its
//! predecessor, and a parameter that always gets one value becomes that value. Every loop gets a preheader: the one
//! block that enters it, by a jump.

use cranelift_entity::packed_option::ReservedValue;
use cranelift_entity::{EntityRef, SecondaryMap};
use smallvec::SmallVec;
use weftcl_ir::flow::Flow;
use weftcl_ir::{Block, Conversion, Edge, Function, Op, Operands, Scalar, Terminator, Type, UnaryOp, Value};

use super::folder::Folder;
use super::range::Range;
use super::trips::latches;
use super::{Setting, Stage, induction};

/// An edge of the copy whose target is yet to be made.
#[derive(Clone)]
struct Arrival {
    from: Block,
    /// Which edge of the branch, or `None` while `from` has no terminator.
    edge: Option<usize>,
    args: Operands,
}

#[derive(Clone, Default)]
struct BlockState {
    arrivals: SmallVec<[Arrival; 1]>,
    /// The copy, if it was made before all its edges were known.
    header: Option<Block>,
    /// The block of the copy in which this one ended.
    end: Option<Block>,
}

pub struct Walk<'a> {
    pub source: &'a Function,
    pub flow: &'a Flow,
    /// If vectors are being split into scalars, where each value's lanes start in `copies`, and then their end.
    starts: Option<&'a [u32]>,
    copies: Vec<Value>,
    blocks: SecondaryMap<Block, BlockState>,
    returns: SmallVec<[Arrival; 1]>,
    /// Blocks may have been copied more than once, so a copy may be left over from an earlier time.
    has_repeated: bool,
}

/// The function with each instruction folded once.
pub fn copy(source: &Function, setting: Setting<'_>) -> Function {
    let flow = Flow::of(source);
    let (mut walk, mut out) = Walk::whole(source, &flow, setting);
    flow.order.iter().for_each(|&block| walk.copy_block(&mut out, block, true));
    walk.finish_function(out)
}

impl<'a> Walk<'a> {
    /// Starts a copy that carries on in the folder's current block.
    pub fn new(source: &'a Function, flow: &'a Flow, starts: Option<&'a [u32]>, from: Block, args: Operands) -> Self {
        let count = starts.map_or(source.values.len(), |starts| starts[source.values.len()] as usize);
        let mut blocks = SecondaryMap::<Block, BlockState>::new();
        blocks.resize(source.blocks.len());
        blocks[Function::ENTRY].arrivals.push(Arrival { from, edge: None, args });
        let copies = vec![Value::reserved_value(); count];
        Self { source, flow, starts, copies, blocks, returns: SmallVec::new(), has_repeated: false }
    }

    /// Starts a copy into a new function like the source.
    pub fn whole<'s>(source: &'a Function, flow: &'a Flow, setting: Setting<'s>) -> (Self, Folder<'s>) {
        let out = Folder::new(source.without_body(), setting, source.values.len());
        let params = out.function.blocks[Function::ENTRY].params[..].into();
        (Self::new(source, flow, None, out.block(), params), out)
    }

    /// Ends a copy whose returns stay returns.
    pub fn finish_function(self, out: Folder<'_>) -> Function {
        let mut function = out.function;
        for Arrival { from, args, .. } in self.returns {
            function.blocks[from].terminator = Terminator::Return(args);
        }
        function
    }

    /// Ends a copy at one block that all returns lead to, and gives the results; `None` if it never returns.
    pub fn finish_inlined(self, out: &mut Folder<'_>) -> Option<Operands> {
        (!self.returns.is_empty()).then(|| join(out, self.returns))
    }

    fn positions(&self, value: Value) -> std::ops::Range<usize> {
        let index = value.index();
        self.starts.map_or(index..index + 1, |starts| starts[index] as usize..starts[index + 1] as usize)
    }

    /// The copy of a value, or of one lane of a vector that is being split.
    #[inline]
    pub fn lane(&mut self, out: &mut Folder<'_>, value: Value, lane: usize) -> Value {
        let position = self.positions(value).start + lane;
        if self.copies[position].is_reserved_value() {
            self.copies[position] = self.import_leaf(out, value, lane);
        }
        out.refine(self.copies[position])
    }

    fn import_leaf(&self, out: &mut Folder<'_>, leaf: Value, lane: usize) -> Value {
        let ty = if self.starts.is_some() { self.source.ty(leaf).lane() } else { self.source.ty(leaf) };
        let op = match self.source.op(leaf) {
            Op::ConstLanes(list) if self.starts.is_some() => Op::Const(self.source.lane_list(list)[lane]),
            Op::SlotAddress(slot) => Op::SlotAddress(out.function.slots.push(self.source.slots[slot])),
            other => out.function.import_op(self.source, other),
        };
        debug_assert!(op.is_leaf() && op != Op::Param, "{leaf} is used before its definition is copied");
        out.leaf(op, ty)
    }

    /// The copies of all lanes of these values.
    pub fn lanes(&mut self, out: &mut Folder<'_>, values: &[Value]) -> Operands {
        let mut lanes = Operands::new();
        for &value in values {
            for lane in 0..self.positions(value).len() {
                lanes.push(self.lane(out, value, lane));
            }
        }
        lanes
    }

    /// Sets the copies of all lanes of these values.
    pub fn define(&mut self, values: &[Value], lanes: &[Value]) {
        let mut lanes = lanes.iter();
        for &value in values {
            let positions = self.positions(value);
            self.copies[positions].iter_mut().zip(&mut lanes).for_each(|(copy, &lane)| *copy = lane);
        }
    }

    /// Copies an instruction that has no vectors to split.
    pub fn copy_inst(&mut self, out: &mut Folder<'_>, value: Value) {
        let inst = &self.source.values[value];
        let mut args = inst.args.clone();
        args.iter_mut().for_each(|operand| *operand = self.lane(out, *operand, 0));
        out.span = inst.span;
        let op = out.function.import_op(self.source, inst.op);
        let position = self.positions(value).start;
        self.copies[position] = out.make(op, inst.ty, &args);
    }

    pub fn copy_block(&mut self, out: &mut Folder<'_>, block: Block, may_loop: bool) {
        if self.enter(out, block, may_loop) {
            self.source.blocks[block].insts.iter().for_each(|&value| self.copy_inst(out, value));
            self.leave(out, block);
        }
    }

    /// Makes the edges that wait at a block into one, and gives its arguments; `None` if there is no such edge.
    pub fn gather(&mut self, out: &mut Folder<'_>, block: Block) -> Option<Operands> {
        let arrivals = std::mem::take(&mut self.blocks[block].arrivals);
        let args = (!arrivals.is_empty()).then(|| join(out, arrivals))?;
        self.blocks[block].arrivals.push(Arrival { from: out.block(), edge: None, args: args.clone() });
        Some(args)
    }

    /// Moves the folder to where the block's instructions go; false if nothing leads there. Unless it `may_loop`,
    /// back edges wait for the next time that the block is entered.
    pub fn enter(&mut self, out: &mut Folder<'_>, block: Block, may_loop: bool) -> bool {
        let (flow, params) = (self.flow, &self.source.blocks[block].params);
        self.has_repeated |= !may_loop;
        let BlockState { arrivals, .. } = std::mem::take(&mut self.blocks[block]);
        let later = latches(flow, block);
        let args = if later.iter().any(|&from| !flow.dominates(block, from)) {
            // A cycle with several entries: an edge that is yet to come may be the only one, and come from anywhere.
            let Some(dominator) = flow.dominator(block).and_then(|above| self.blocks[above].end) else { return false };
            self.start_header(out, block, dominator, &arrivals, &[])
        } else if arrivals.is_empty() {
            return false;
        } else if later.is_empty() || !may_loop {
            join(out, arrivals)
        } else {
            let args = join(out, arrivals);
            let counters = match (out.stage(), self.starts) {
                (Stage::Scalar, None) => induction::ranges(self, out, block, later, &args),
                _ => Vec::new(),
            };
            self.start_header(out, block, out.block(), &[Arrival { from: out.block(), edge: None, args }], &counters)
        };
        self.define(params, &args);
        true
    }

    /// The copy of a value that a loop uses, asked on entering the loop: `None` unless it is defined outside.
    pub fn copy_from_outside(&self, value: Value) -> Option<Value> {
        Some(self.copies[self.positions(value).start]).filter(|copy| !copy.is_reserved_value() && !self.has_repeated)
    }

    fn start_header(
        &mut self,
        out: &mut Folder<'_>,
        block: Block,
        dominator: Block,
        arrivals: &[Arrival],
        counters: &[(usize, Range)],
    ) -> Operands {
        out.start_block(dominator);
        let header = out.block();
        self.blocks[block].header = Some(header);
        let mut args = Operands::new();
        for &param in &self.source.blocks[block].params {
            let ty = if self.starts.is_some() { self.source.ty(param).lane() } else { self.source.ty(param) };
            for _ in self.positions(param) {
                let counter = counters.iter().find(|&&(index, _)| index == args.len());
                let range = counter.map_or(Range::full(ty.scalar), |&(_, range)| range);
                args.push(if ty == Type::I64 && range.survives(Conversion::SignExtend, Scalar::I32) {
                    let (low, high) = range.ends();
                    let word = out.add_param(Type::I32, Range::between(Scalar::I32, low, high));
                    out.convert(Conversion::SignExtend, Scalar::I64, word)
                } else {
                    out.add_param(ty, range)
                });
            }
        }
        for arrival in arrivals {
            connect_to_header(out, arrival.clone(), header);
        }
        out.move_to(header);
        args
    }

    /// Copies the block's terminator.
    pub fn leave(&mut self, out: &mut Folder<'_>, block: Block) {
        let from = out.block();
        self.blocks[block].end = Some(from);
        match &self.source.blocks[block].terminator {
            Terminator::Jump(edge) => self.follow(out, block, edge, None),
            Terminator::Branch(condition, [yes, no]) => {
                let mut condition = self.lane(out, *condition, 0);
                let mut edges = [yes, no];
                if let Some(inverse) = out.operand_of(Op::Unary(UnaryOp::Not), condition) {
                    condition = out.refine(inverse);
                    edges.reverse();
                }
                if out.is_constant(condition) {
                    out.note_settled_branch();
                    return self.follow(out, block, edges[usize::from(out.op(condition) != Op::Const(1))], None);
                }
                out.function.blocks[from].terminator = Terminator::Branch(condition, [from.into(), from.into()]);
                (0..2).for_each(|index| self.follow(out, block, edges[index], Some(index)));
            }
            Terminator::Return(values) => {
                let args = self.lanes(out, values);
                self.returns.push(Arrival { from, edge: None, args });
            }
            Terminator::Open => {}
        }
    }

    fn follow(&mut self, out: &mut Folder<'_>, block: Block, edge: &Edge, index: Option<usize>) {
        let arrival = Arrival { from: out.block(), edge: index, args: self.lanes(out, &edge.args) };
        // An edge into a loop must not go to the copy from an earlier trip of an unrolled loop around it.
        let goes_back = self.flow.position(edge.block) <= self.flow.position(block);
        match self.blocks[edge.block].header.filter(|_| goes_back) {
            Some(header) => connect_to_header(out, arrival, header),
            None => self.blocks[edge.block].arrivals.push(arrival),
        }
    }
}

fn connect_to_header(out: &mut Folder<'_>, mut arrival: Arrival, header: Block) {
    out.move_to(arrival.from);
    for (index, argument) in arrival.args.iter_mut().enumerate() {
        let kind = out.ty(out.function.blocks[header].params[index]).scalar;
        *argument = out.convert(Conversion::Truncate, kind, *argument);
    }
    connect(&mut out.function, arrival, header);
}

fn connect(function: &mut Function, arrival: Arrival, block: Block) {
    let (terminator, edge) = (&mut function.blocks[arrival.from].terminator, Edge { block, args: arrival.args });
    match arrival.edge {
        Some(index) => terminator.edges_mut()[index] = edge,
        None => *terminator = Terminator::Jump(edge),
    }
}

/// Moves the folder to a block that all these edges lead to, and gives the values that their arguments have there.
fn join(out: &mut Folder<'_>, mut arrivals: SmallVec<[Arrival; 1]>) -> Operands {
    if let [Arrival { from, edge: None, args }] = &mut arrivals[..] {
        out.move_to(*from);
        return std::mem::take(args);
    }
    // Latest first, so that a long chain of predecessors is climbed once.
    let dominator = arrivals.iter().rev().map(|arrival| arrival.from).reduce(|a, b| out.common_dominator(a, b));
    out.start_block(dominator.unwrap_or(Function::ENTRY));
    if let [Arrival { from, edge: Some(edge), .. }] = arrivals[..]
        && let Terminator::Branch(condition, _) = out.function.blocks[from].terminator
    {
        out.assume(condition, edge == 0);
    }
    let given: SmallVec<[Operands; 2]> = arrivals.iter_mut().map(|arrival| std::mem::take(&mut arrival.args)).collect();
    let joined = (0..given[0].len()).map(|index| {
        let column: Operands = given.iter().map(|args| args[index]).collect();
        if column.iter().all(|&value| value == column[0]) {
            return column[0];
        }
        let kinds: &[Scalar] = if out.stage() == Stage::Scalar { &[Scalar::Bool, Scalar::I32] } else { &[] };
        let (ty, narrowed) = (out.ty(column[0]), out.common_extension(&column, kinds));
        let passed = narrowed.as_ref().map_or(&column, |(_, _, narrow)| narrow);
        arrivals.iter_mut().zip(passed).for_each(|(arrival, &value)| arrival.args.push(value));
        let range = passed[1..].iter().fold(out.range(passed[0]), |range, &value| range.union(out.range(value)));
        let param = out.add_param(out.ty(passed[0]), range);
        narrowed.map_or(param, |(extension, ..)| out.convert(extension, ty.scalar, param))
    });
    let joined = joined.collect();
    let block = out.block();
    arrivals.into_iter().for_each(|arrival| connect(&mut out.function, arrival, block));
    joined
}
