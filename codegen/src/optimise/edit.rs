//! Small tools for passes that change a function in place.

use cranelift_entity::SecondaryMap;
use cranelift_entity::packed_option::PackedOption;
use weftcl_ir::flow::Flow;
use weftcl_ir::{
    Access, BinaryOp, Block, Builder, Conversion, Edge, Function, Op, Predicate, Scalar, Space, Terminator, Value,
};

pub const PRIVATE: Access = Access::new(Space::Private);

/// The edges from these blocks to `block`. A branch that is listed twice gives its edges twice.
pub fn incoming<'f>(function: &'f Function, from: &'f [Block], block: Block) -> impl Iterator<Item = &'f Edge> {
    from.iter().flat_map(|&from| function.blocks[from].terminator.edges()).filter(move |edge| edge.block == block)
}

/// Whether an edge leads to the block from itself or from later in the order.
pub fn is_header(flow: &Flow, block: Block) -> bool {
    flow.predecessors(block).last().is_some_and(|&from| flow.position(from) >= flow.position(block))
}

/// The one block that enters a loop, if it does so by a jump.
pub fn preheader(function: &Function, flow: &Flow, header: Block) -> Option<Block> {
    let jumps_in =
        |&above: &Block| matches!(&function.blocks[above].terminator, Terminator::Jump(edge) if edge.block == header);
    flow.dominator(header).filter(jumps_in)
}

/// The block that defines each value; the entry, for leaves.
pub fn homes(function: &Function, flow: &Flow) -> SecondaryMap<Value, Block> {
    let mut homes = SecondaryMap::with_default(Function::ENTRY);
    homes.resize(function.values.len());
    for &block in &flow.order {
        let data = &function.blocks[block];
        data.params.iter().chain(&data.insts).for_each(|&value| homes[value] = block);
    }
    homes
}

/// The blocks that [`Op::Unlikely`] covers.
pub fn cold_blocks(function: &Function, flow: &Flow) -> SecondaryMap<Block, bool> {
    let mut cold = SecondaryMap::new();
    for &block in &flow.order {
        cold[block] = flow.dominator(block).is_some_and(|above| cold[above])
            || function.blocks[block].insts.iter().any(|&value| matches!(function.op(value), Op::Unlikely));
    }
    cold
}

/// An address as another one and a constant displacement.
pub fn split_address(function: &Function, address: Value) -> (Value, i64) {
    match (function.op(address), function.args(address)) {
        (Op::Binary(BinaryOp::PtrAdd), &[base, offset]) => {
            function.as_constant(offset).map_or((address, 0), |bits| (base, bits as i64))
        }
        _ => (address, 0),
    }
}

/// Rewrites the operands of a block's instructions and terminator.
pub fn map_operands(function: &mut Function, block: Block, mut map: impl FnMut(Value) -> Value) {
    let data = &mut function.blocks[block];
    for &value in &data.insts {
        function.values[value].args.iter_mut().for_each(|operand| *operand = map(*operand));
    }
    data.terminator.map_operands(map);
}

/// Values that stand for others, which may stand for others in turn.
#[derive(Default)]
pub struct Substitution {
    replacements: SecondaryMap<Value, PackedOption<Value>>,
}

impl Substitution {
    pub fn set(&mut self, old: Value, new: Value) {
        self.replacements[old] = new.into();
    }

    pub fn resolve(&mut self, value: Value) -> Value {
        let Some(mut last) = self.replacements[value].expand() else { return value };
        while let Some(next) = self.replacements[last].expand() {
            last = next;
        }
        self.set(value, last);
        last
    }

    pub fn apply(mut self, function: &mut Function, blocks: &[Block]) {
        if !self.replacements.is_empty() {
            blocks.iter().for_each(|&block| map_operands(function, block, |value| self.resolve(value)));
        }
    }
}

/// Passes values through slots where `is_cut(defining block, using block)`, so that the control flow between them may
/// change. Promotion later rebuilds SSA form.
pub fn demote(function: &mut Function, flow: &Flow, is_cut: impl Fn(Block, Block) -> bool) {
    let homes = homes(function, flow);
    let mut slots = SecondaryMap::<Value, Option<Value>>::new();
    let mut reloaded = SecondaryMap::<Value, Option<(Block, Value)>>::new();
    let stored_type = |function: &Function, value| match function.ty(value) {
        ty if ty.scalar == Scalar::Bool => ty.with_scalar(Scalar::I8),
        ty => ty,
    };
    let mut stores = Vec::new();
    for &block in &flow.order {
        let data = &function.blocks[block];
        let used = data.insts.iter().flat_map(|&value| function.args(value)).copied().chain(data.terminator.operands());
        let is_variable = |&value: &Value| function.op(value) == Op::Param || !function.op(value).is_leaf();
        let mut cut: Vec<Value> =
            used.filter(|&value| homes[value] != block && is_cut(homes[value], block)).filter(is_variable).collect();
        cut.sort_unstable();
        cut.dedup();
        if cut.is_empty() {
            continue;
        }
        let rest = std::mem::take(&mut function.blocks[block].insts);
        let mut builder = Builder::at(function, block);
        for value in cut {
            let ty = stored_type(builder.function, value);
            let slot = *slots[value].get_or_insert_with(|| {
                stores.push(value);
                builder.slot(ty.bytes().into(), ty.scalar.bytes())
            });
            let loaded = builder.load(ty, PRIVATE, slot);
            let is_widened = ty != builder.ty(value);
            let same = if is_widened { builder.compare_with(Predicate::Ne, loaded, 0) } else { loaded };
            reloaded[value] = Some((block, same));
        }
        function.blocks[block].insts.extend(rest);
        map_operands(function, block, |value| {
            reloaded[value].filter(|&(at, _)| at == block).map_or(value, |(_, same)| same)
        });
    }
    for value in stores {
        let kind = stored_type(function, value).scalar;
        let mut builder = Builder::at(function, homes[value]);
        let stored = builder.convert(Conversion::ZeroExtend, kind, value);
        slots[value].into_iter().for_each(|slot| builder.store(PRIVATE, slot, stored));
    }
}
