//! Functions: tables of values, blocks and private variables, tied together by typed indices.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use serde::{Deserialize, Serialize};
use smallvec::SmallVec;

use crate::{KernelInfo, Linkage, Op, Type};

/// An instruction, and its result.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// A private variable.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

/// An interned list with a number for each lane.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct LaneList(u32);
entity_impl!(LaneList, "lanes");

pub type Operands = SmallVec<[Value; 4]>;

/// A place in the source. `file` indexes [`crate::Module::files`]; line 0 means no place.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Span {
    pub line: u32,
    pub column: u16,
    pub file: u16,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Inst {
    pub op: Op,
    pub ty: Type,
    pub args: Operands,
    pub span: Span,
}

/// A transfer to `block`, with a value for each of its parameters.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Edge {
    pub block: Block,
    pub args: Operands,
}

impl Edge {
    pub fn new(block: Block, args: &[Value]) -> Self {
        Self { block, args: Operands::from_slice(args) }
    }
}

impl From<Block> for Edge {
    fn from(block: Block) -> Self {
        Self::new(block, &[])
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Terminator {
    Jump(Edge),
    /// Takes the first edge if the scalar `Bool` is true, else the second.
    Branch(Value, [Edge; 2]),
    Return(Operands),
    /// The block is still being built, or nothing leads to it.
    #[default]
    Open,
}

impl Terminator {
    #[inline]
    pub fn edges(&self) -> &[Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_ref(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) | Self::Open => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Self::Jump(edge) => std::slice::from_mut(edge),
            Self::Branch(_, edges) => edges,
            Self::Return(_) | Self::Open => &mut [],
        }
    }

    pub fn successors(&self) -> impl DoubleEndedIterator<Item = Block> + '_ {
        self.edges().iter().map(|edge| edge.block)
    }

    /// The condition or the returned values, then the arguments of each edge.
    pub fn operands(&self) -> impl Iterator<Item = Value> + '_ {
        let own = match self {
            Self::Branch(condition, _) => std::slice::from_ref(condition),
            Self::Return(values) => values.as_slice(),
            Self::Jump(_) | Self::Open => &[],
        };
        own.iter().chain(self.edges().iter().flat_map(|edge| &edge.args)).copied()
    }

    pub fn map_operands(&mut self, mut map: impl FnMut(Value) -> Value) {
        match self {
            Self::Branch(condition, _) => *condition = map(*condition),
            Self::Return(values) => values.iter_mut().for_each(|value| *value = map(*value)),
            Self::Jump(_) | Self::Open => {}
        }
        for value in self.edges_mut().iter_mut().flat_map(|edge| &mut edge.args) {
            *value = map(*value);
        }
    }
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Value>,
    pub terminator: Terminator,
}

/// A slot lasts for one call of its function by one work-item, and starts with any contents.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct SlotData {
    pub size: u64,
    pub align: u32,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Inlining {
    #[default]
    Auto,
    Always,
    Never,
}

/// A definition, or a declaration if it has no blocks. Blocks that the entry does not reach, and values that no
/// such block lists or uses, are garbage that every reader ignores.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Function {
    pub name: String,
    pub linkage: Linkage,
    pub inlining: Inlining,
    pub kernel: Option<Box<KernelInfo>>,
    pub params: Vec<Type>,
    pub results: Vec<Type>,
    pub span: Span,
    pub values: PrimaryMap<Value, Inst>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub slots: PrimaryMap<Slot, SlotData>,
    lane_lists: PrimaryMap<LaneList, Box<[u64]>>,
    interned_lists: FxHashMap<Box<[u64]>, LaneList>,
    interned_leaves: FxHashMap<(Op, Type), Value>,
}

impl Function {
    /// The block whose parameters are the function's. No edge leads to it.
    pub const ENTRY: Block = Block(0);

    pub fn declare(name: impl Into<String>, params: &[Type], results: &[Type]) -> Self {
        Self { name: name.into(), params: params.to_vec(), results: results.to_vec(), ..Self::default() }
    }

    /// A declaration with this function's name, signature and attributes.
    pub fn without_body(&self) -> Self {
        Self {
            linkage: self.linkage,
            inlining: self.inlining,
            kernel: self.kernel.clone(),
            span: self.span,
            ..Self::declare(self.name.clone(), &self.params, &self.results)
        }
    }

    pub fn is_defined(&self) -> bool {
        !self.blocks.is_empty()
    }

    #[inline]
    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    #[inline]
    pub fn op(&self, value: Value) -> Op {
        self.values[value].op
    }

    #[inline]
    pub fn args(&self, value: Value) -> &[Value] {
        &self.values[value].args
    }

    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let param = self.add_inst(Op::Param, ty, &[], Span::default());
        self.blocks[block].params.push(param);
        param
    }

    /// Makes an instruction that no block lists yet.
    #[inline]
    pub fn add_inst(&mut self, op: Op, ty: Type, args: &[Value], span: Span) -> Value {
        self.values.push(Inst { op, ty, args: Operands::from_slice(args), span })
    }

    /// The one value for this leaf, which is not a `Param`.
    pub fn leaf(&mut self, op: Op, ty: Type) -> Value {
        let make = || self.values.push(Inst { op, ty, args: Operands::new(), span: Span::default() });
        *self.interned_leaves.entry((op, ty)).or_insert_with(make)
    }

    /// The constant with `bits`, cut to the lane width, in every lane.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        self.leaf(Op::Const(bits & ty.scalar.ones()), ty)
    }

    /// The constant with these lanes, each cut to the lane width.
    pub fn constant_lanes(&mut self, ty: Type, lanes: impl IntoIterator<Item = u64>) -> Value {
        let lanes: SmallVec<[u64; 16]> = lanes.into_iter().map(|bits| bits & ty.scalar.ones()).collect();
        if lanes.iter().all(|&bits| bits == lanes[0]) {
            return self.constant(ty, lanes[0]);
        }
        let list = self.intern_lanes(&lanes);
        self.leaf(Op::ConstLanes(list), ty)
    }

    pub fn intern_lanes(&mut self, lanes: &[u64]) -> LaneList {
        if let Some(&list) = self.interned_lists.get(lanes) {
            return list;
        }
        let list = self.lane_lists.push(lanes.into());
        self.interned_lists.insert(lanes.into(), list);
        list
    }

    #[inline]
    pub fn lane_list(&self, list: LaneList) -> &[u64] {
        &self.lane_lists[list]
    }

    /// An operation of `source`, made valid in this function by copying the lane list that it may name.
    pub fn import_op(&mut self, source: &Function, op: Op) -> Op {
        match op {
            Op::ConstLanes(list) => Op::ConstLanes(self.intern_lanes(source.lane_list(list))),
            Op::Shuffle(list) => Op::Shuffle(self.intern_lanes(source.lane_list(list))),
            other => other,
        }
    }

    /// The bits of a constant that is the same in every lane.
    #[inline]
    pub fn as_constant(&self, value: Value) -> Option<u64> {
        match self.op(value) {
            Op::Const(bits) => Some(bits),
            _ => None,
        }
    }

    /// One lane of any constant.
    #[inline]
    pub fn constant_lane(&self, value: Value, lane: usize) -> Option<u64> {
        match self.op(value) {
            Op::Const(bits) => Some(bits),
            Op::ConstLanes(list) => Some(self.lane_list(list)[lane]),
            _ => None,
        }
    }

    /// Rewrites every operation in place. `map` must keep distinct leaves distinct.
    pub fn map_ops(&mut self, mut map: impl FnMut(Op) -> Op) {
        self.values.values_mut().for_each(|inst| inst.op = map(inst.op));
        let leaves = self.interned_leaves.values().map(|&leaf| ((self.op(leaf), self.ty(leaf)), leaf));
        self.interned_leaves = leaves.collect();
    }

    /// The instructions of every block, reachable or not.
    pub fn insts(&self) -> impl Iterator<Item = Value> + '_ {
        self.blocks.values().flat_map(|block| &block.insts).copied()
    }
}
