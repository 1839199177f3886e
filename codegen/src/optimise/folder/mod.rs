//! A builder that simplifies what it is asked for and makes each pure value once. Passes copy code through it.
//!
//! Each rule looks only at an instruction's operands and their ranges, and builds its replacement through the folder
//! again, so every rule must lead to something simpler. Blocks are added after their dominators.

mod address;
mod float;
mod integer;
mod lanes;
mod logic;
#[cfg(test)]
mod tests;
mod width;

use std::collections::hash_map::Entry;

use cranelift_entity::packed_option::ReservedValue;
use cranelift_entity::{EntityRef, PrimaryMap};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weftcl_ir::{BinaryOp, Block, Conversion, Function, Op, Predicate, Scalar, Span, Type, UnaryOp, Value, eval};

use super::range::Range;
use super::{Setting, Stage};

/// How many rules may be at work inside each other. Long chains of rewrites stop there, and so would a cycle.
const MAX_DEPTH: u32 = 24;

pub struct Folder<'s> {
    /// Values are added only through the folder.
    pub function: Function,
    pub span: Span,
    setting: Setting<'s>,
    block: Block,
    nodes: PrimaryMap<Block, Node>,
    /// The current block's dominators, from the entry down to itself.
    path: Vec<Block>,
    notes: PrimaryMap<Value, Note>,
    numbered: FxHashMap<(Op, Type, [Value; 3]), (Value, Block)>,
    depth: u32,
}

#[derive(Clone, Copy)]
struct Node {
    dominator: Block,
    depth: u32,
    is_cold: bool,
    /// A branch was settled here, so what follows is no less likely than what came before.
    is_forced: bool,
}

#[derive(Clone, Copy)]
struct Note {
    range: Range,
    /// Every lane of this `Bool` has this value in what the block dominates.
    truth: Option<(Block, bool)>,
}

impl<'s> Folder<'s> {
    /// Starts the body of a declared function, making room for about `size` values.
    pub fn new(mut function: Function, setting: Setting<'s>, size: usize) -> Self {
        let block = function.add_block();
        function.values.reserve(size);
        let mut folder = Self {
            function,
            span: Span::default(),
            setting,
            block,
            nodes: [Node { dominator: block, depth: 0, is_cold: false, is_forced: false }].into_iter().collect(),
            path: vec![block],
            notes: PrimaryMap::with_capacity(size),
            numbered: FxHashMap::with_capacity_and_hasher(size / 2, Default::default()),
            depth: 0,
        };
        for ty in folder.function.params.clone() {
            folder.add_param(ty, Range::full(ty.scalar));
        }
        folder
    }

    pub fn block(&self) -> Block {
        self.block
    }

    pub fn stage(&self) -> Stage {
        self.setting.stage
    }

    /// Adds a block and moves to it.
    pub fn start_block(&mut self, dominator: Block) {
        let Node { depth, is_cold, .. } = self.nodes[dominator];
        self.nodes.push(Node { dominator, depth: depth + 1, is_cold, is_forced: false });
        let block = self.function.add_block();
        self.move_to(block);
    }

    pub fn move_to(&mut self, mut block: Block) {
        self.block = block;
        self.path.resize(self.nodes[block].depth as usize + 1, Block::reserved_value());
        while std::mem::replace(&mut self.path[self.nodes[block].depth as usize], block) != block {
            block = self.nodes[block].dominator;
        }
    }

    pub fn common_dominator(&self, mut a: Block, mut b: Block) -> Block {
        while a != b {
            let deeper = if self.nodes[a].depth > self.nodes[b].depth { &mut a } else { &mut b };
            *deeper = self.nodes[*deeper].dominator;
        }
        a
    }

    /// Whether the current block is rarely run.
    pub fn is_cold(&self) -> bool {
        self.nodes[self.block].is_cold
    }

    pub fn note_settled_branch(&mut self) {
        self.nodes[self.block].is_forced = true;
    }

    /// Records the value of a condition in the current block and those it dominates.
    pub fn assume(&mut self, condition: Value, truth: bool) {
        let mut work: SmallVec<[(Value, bool); 8]> = SmallVec::from_elem((condition, truth), 1);
        for _ in 0..8 {
            let Some((condition, truth)) = work.pop() else { break };
            if self.refine(condition) != condition {
                continue;
            }
            self.notes[condition].truth = Some((self.block, truth));
            let implied = match (self.op(condition), truth) {
                (Op::Binary(BinaryOp::And) | Op::All, true) | (Op::Binary(BinaryOp::Or) | Op::Any, false) => truth,
                (Op::Unary(UnaryOp::Not), _) => !truth,
                _ => continue,
            };
            work.extend(self.function.args(condition).iter().map(|&operand| (operand, implied)));
        }
    }

    /// The value, or the constant that it is assumed to be here.
    #[inline]
    pub fn refine(&mut self, value: Value) -> Value {
        match self.notes[value].truth {
            Some((block, truth)) if is_on_path(&self.path, &self.nodes, block) => {
                self.constant(self.ty(value), truth.into())
            }
            _ => value,
        }
    }

    /// What a condition that was made before is assumed to be here.
    fn assumed(&self, op: Op, ty: Type, [x, y]: [Value; 2]) -> Option<bool> {
        let &(condition, _) = self.numbered.get(&(op, ty, [x, y, Value::reserved_value()]))?;
        let (block, truth) = self.notes[condition].truth?;
        is_on_path(&self.path, &self.nodes, block).then_some(truth)
    }

    /// Gives the current block a parameter.
    pub fn add_param(&mut self, ty: Type, range: Range) -> Value {
        self.notes.push(Note { range, truth: None });
        self.function.add_param(self.block, ty)
    }

    pub fn leaf(&mut self, op: Op, ty: Type) -> Value {
        let leaf = self.function.leaf(op, ty);
        self.note_leaf(leaf)
    }

    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let leaf = self.function.constant(ty, bits);
        self.note_leaf(leaf)
    }

    fn constant_lanes(&mut self, ty: Type, lanes: SmallVec<[u64; 16]>) -> Value {
        let leaf = self.function.constant_lanes(ty, lanes);
        self.note_leaf(leaf)
    }

    fn note_leaf(&mut self, leaf: Value) -> Value {
        if leaf.index() == self.notes.len() {
            let kind = self.ty(leaf).scalar;
            let exactly = |&bits: &u64| Range::exactly(kind, bits);
            let range = match self.op(leaf) {
                Op::Const(bits) => Some(exactly(&bits)),
                Op::ConstLanes(list) => self.function.lane_list(list).iter().map(exactly).reduce(Range::union),
                _ => None,
            };
            self.notes.push(Note { range: range.unwrap_or(Range::full(kind)), truth: None });
        }
        leaf
    }

    /// A value equal to this instruction's result; for a void instruction, any value.
    pub fn make(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        if !op.is_pure() {
            return self
                .simplify_effect(op, ty, args)
                .unwrap_or_else(|| self.append(op, ty, args, Range::full(ty.scalar)));
        }
        let swapped;
        let args = match args {
            &[x, y] if is_commutative(op) && (self.is_constant(x), x) > (self.is_constant(y), y) => {
                swapped = [y, x];
                &swapped
            }
            _ => args,
        };
        if let Some(constant) = self.fold_constants(op, ty, args) {
            return constant;
        }
        let range = self.range_of(op, ty, args);
        if let Some(bits) = range.single() {
            return self.constant(ty, bits);
        }

        self.depth += 1;
        let simpler = match self.depth {
            ..MAX_DEPTH => self.simplify(op, ty, args).or_else(|| self.narrow(op, ty, args, range)),
            _ => None,
        };
        self.depth -= 1;
        simpler.unwrap_or_else(|| self.number(op, ty, args, range))
    }

    fn simplify(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        if self.may_rewrite() {
            let simpler = self.fold_choice(op, ty, args).or_else(|| self.sink_splats(op, ty, args));
            if simpler.is_some() {
                return simpler;
            }
        }
        match (op, args) {
            (Op::Unary(_) | Op::Binary(_) | Op::Fma, _) if ty.scalar.is_float() => self.simplify_float(op, ty, args),
            (Op::Unary(op), &[x]) => self.simplify_unary(op, x),
            (Op::Binary(op @ (BinaryOp::PtrAdd | BinaryOp::PtrOffset)), &[x, y]) => self.simplify_address(op, x, y),
            (Op::Binary(op), &[x, y]) => self.simplify_binary(op, x, y),
            (Op::Compare(predicate), &[x, y]) => self.simplify_compare(predicate, x, y),
            (Op::Convert(conversion), &[x]) => self.simplify_conversion(conversion, ty, x),
            (Op::Select, &[condition, x, y]) => self.simplify_select(condition, x, y),
            _ => self.simplify_lanes(op, ty, args),
        }
    }

    /// Whether rules may make operations that were not there.
    fn may_rewrite(&self) -> bool {
        self.setting.stage != Stage::Legal
    }

    fn fold_constants(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let from = self.ty(*args.first()?);
        if from.lanes != ty.lanes || !args.iter().all(|&operand| self.is_constant(operand)) {
            return None;
        }
        let is_uniform = args.iter().all(|&operand| !matches!(self.op(operand), Op::ConstLanes(_)));
        let lanes = (0..if is_uniform { 1 } else { ty.lanes.into() }).map(|lane| {
            let operands: SmallVec<[u64; 4]> = args.iter().map(|&operand| self.constant_lane(operand, lane)).collect();
            eval::fold(op, from.scalar, ty.scalar, &operands)
        });
        let lanes = lanes.collect::<Option<_>>()?;
        Some(self.constant_lanes(ty, lanes))
    }

    fn range_of(&self, op: Op, ty: Type, args: &[Value]) -> Range {
        let kind = ty.scalar;
        match (op, args) {
            _ if !kind.is_int() || !self.may_rewrite() => Range::full(kind),
            (Op::Unary(op), &[x]) => Range::unary(op, kind, self.range(x)),
            (Op::Binary(op), &[x, y]) => Range::binary(op, kind, self.range(x), self.range(y)),
            (Op::Convert(conversion), &[x]) => Range::convert(conversion, self.ty(x).scalar, kind, self.range(x)),
            (Op::Select, &[_, x, y]) => self.range(x).union(self.range(y)),
            (Op::Splat | Op::Extract(_), &[x]) => self.range(x),
            (Op::WorkItem(query, dimension), _) => self.setting.launch.map_or(Range::full(kind), |launch| {
                let range = (launch.facts.query_range)(query, dimension);
                Range::between(kind, (*range.start()).into(), (*range.end()).into())
            }),
            _ => Range::full(kind),
        }
    }

    /// An equal instruction that dominates this place, or else a new one.
    fn number(&mut self, op: Op, ty: Type, args: &[Value], range: Range) -> Value {
        let mut operands = [Value::reserved_value(); 3];
        if let Some(used) = operands.get_mut(..args.len()) {
            used.copy_from_slice(args);
            match self.numbered.entry((op, ty, operands)) {
                Entry::Occupied(old) if is_on_path(&self.path, &self.nodes, old.get().1) => return old.get().0,
                entry => _ = entry.insert_entry((self.function.values.next_key(), self.block)),
            }
        }
        self.append(op, ty, args, range)
    }

    fn append(&mut self, op: Op, ty: Type, args: &[Value], range: Range) -> Value {
        let value = self.function.add_inst(op, ty, args, self.span);
        self.function.blocks[self.block].insts.push(value);
        self.notes.push(Note { range, truth: None });
        value
    }

    fn simplify_effect(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        match op {
            Op::Unlikely => {
                let node = &mut self.nodes[self.block];
                let is_useless = node.is_forced || std::mem::replace(&mut node.is_cold, true);
                is_useless.then(Value::reserved_value)
            }
            Op::Load(access) if !access.volatile => self.fold_load(ty, args[0]),
            _ => self.simplify_masked(op, ty, args),
        }
    }

    pub fn op(&self, value: Value) -> Op {
        self.function.op(value)
    }

    pub fn ty(&self, value: Value) -> Type {
        self.function.ty(value)
    }

    pub fn range(&self, value: Value) -> Range {
        self.notes[value].range
    }

    fn bits(&self, value: Value) -> Option<u64> {
        self.function.as_constant(value)
    }

    /// An undefined value counts as zero.
    pub fn is_constant(&self, value: Value) -> bool {
        self.op(value).is_constant_or_undef()
    }

    fn constant_lane(&self, value: Value, lane: usize) -> u64 {
        self.function.constant_lane(value, lane).unwrap_or_default()
    }

    /// The operand, if `value` is this operation on one.
    pub fn operand_of(&self, op: Op, value: Value) -> Option<Value> {
        let inst = &self.function.values[value];
        (inst.op == op).then(|| inst.args[0])
    }

    fn operands_of(&self, op: BinaryOp, value: Value) -> Option<(Value, Value)> {
        let inst = &self.function.values[value];
        matches!(inst.op, Op::Binary(found) if found == op).then(|| (inst.args[0], inst.args[1]))
    }

    /// As `operands_of`, where the second is a constant.
    fn operand_and_bits(&self, op: BinaryOp, value: Value) -> Option<(Value, u64)> {
        let (x, y) = self.operands_of(op, value)?;
        Some((x, self.bits(y)?))
    }

    fn unary(&mut self, op: UnaryOp, x: Value) -> Value {
        self.make(Op::Unary(op), self.ty(x), &[x])
    }

    pub fn binary(&mut self, op: BinaryOp, x: Value, y: Value) -> Value {
        self.make(Op::Binary(op), self.ty(x), &[x, y])
    }

    pub fn binary_with(&mut self, op: BinaryOp, x: Value, bits: u64) -> Value {
        let y = self.constant(self.ty(x), bits);
        self.binary(op, x, y)
    }

    fn compare(&mut self, predicate: Predicate, x: Value, y: Value) -> Value {
        self.make(Op::Compare(predicate), self.ty(x).mask(), &[x, y])
    }

    fn select(&mut self, condition: Value, x: Value, y: Value) -> Value {
        self.make(Op::Select, self.ty(x), &[condition, x, y])
    }

    /// Converts each lane; `x` itself if it already has lanes of that kind.
    pub fn convert(&mut self, conversion: Conversion, to: Scalar, x: Value) -> Value {
        let ty = self.ty(x);
        if ty.scalar == to { x } else { self.make(Op::Convert(conversion), ty.with_scalar(to), &[x]) }
    }
}

fn is_on_path(path: &[Block], nodes: &PrimaryMap<Block, Node>, block: Block) -> bool {
    path.get(nodes[block].depth as usize) == Some(&block)
}

fn is_commutative(op: Op) -> bool {
    match op {
        Op::Binary(op) => op.is_commutative(),
        Op::Compare(predicate) => matches!(predicate, Predicate::Eq | Predicate::Ne | Predicate::FEq | Predicate::FNe),
        _ => false,
    }
}
