//! Which memory an address may point into, found by following it back to slots, globals and kernel parameters.
//!
//! Allocations are hashed to the bits of a word, with a run of bits for each address space. Two that share a bit merely
//! seem to overlap.

use cranelift_entity::{EntityRef, SecondaryMap};
use weftcl_ir::flow::Flow;
use weftcl_ir::{Access, BinaryOp, Func, Function, Module, Op, Space, Type, Value};

use super::MAX_SWEEPS;
use super::edit::{Substitution, incoming, is_header, split_address};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Regions(pub u64);

impl Regions {
    pub const NONE: Self = Self(0);
    pub const ALL: Self = Self(u64::MAX);
    /// Never written.
    pub const CONSTANT: Self = Self(1 << 63);
    /// All that other work-items may see.
    const SHARED: Self = Self(u64::MAX << 16);

    pub const fn of_space(space: Space) -> Self {
        match space {
            Space::Private => Self(0xffff),
            Space::Local => Self(0xffff << 16),
            Space::Global => Self(u64::MAX << 32),
            Space::Constant => Self::CONSTANT,
            Space::Generic => Self::ALL,
        }
    }

    /// One allocation, which is apart from those with other numbers. Globals take their numbers from the other end.
    pub fn allocation(space: Space, number: usize, is_global: bool) -> Self {
        let bits = Self::of_space(space).0 & if space == Space::Constant { u64::MAX } else { !Self::CONSTANT.0 };
        let index = (number % bits.count_ones() as usize) as u32;
        Self(1 << (bits.trailing_zeros() + if is_global { bits.count_ones() - 1 - index } else { index }))
    }

    /// All that an operation other than a call may touch or order, whatever its operands.
    pub fn of_op(op: Op) -> Self {
        match op {
            Op::Load(access) | Op::Store(access) | Op::Clear(access) if !access.volatile => {
                Self::of_space(access.space)
            }
            Op::Copy { target, source } => Self::of_op(Op::Store(target)).with(Self::of_op(Op::Load(source))),
            Op::Unlikely => Self::NONE,
            _ if op.has_effect() => Self::ALL,
            _ => Self::NONE,
        }
    }

    pub const fn with(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    /// Whether a write to one may change the other.
    pub const fn meets(self, other: Self) -> bool {
        self.0 & other.0 & !Self::CONSTANT.0 != 0
    }

    fn space(self) -> Option<Space> {
        let spaces = [Space::Private, Space::Local, Space::Constant, Space::Global];
        spaces.into_iter().find(|&space| self.0 & !Self::of_space(space).0 == 0)
    }
}

/// The bytes that an instruction touches.
#[derive(Clone, Copy)]
pub struct Footprint {
    pub regions: Regions,
    /// For a plain load or store: a base address, a displacement and the type.
    pub exact: Option<(Value, i64, Type)>,
    pub reads: bool,
    pub writes: bool,
}

impl Footprint {
    pub const fn anywhere_in(regions: Regions) -> Self {
        Self { regions, exact: None, reads: true, writes: true }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.regions.meets(other.regions)
            && self.exact.zip(other.exact).is_none_or(|((base, start, ty), (other_base, other_start, other_ty))| {
                let distance = other_start.wrapping_sub(start);
                base != other_base || distance < ty.bytes().into() && distance > -i64::from(other_ty.bytes())
            })
    }
}

pub struct RegionsOfValues(SecondaryMap<Value, Regions>);

impl RegionsOfValues {
    /// `params` has the regions of the function's parameters, or is empty. A call gets what its callee may `reach`.
    pub fn find(
        module: &Module,
        function: &Function,
        flow: &Flow,
        params: &[Regions],
        reach: impl Fn(Func) -> Regions,
    ) -> Self {
        let mut regions = SecondaryMap::with_default(Regions::ALL);
        regions.resize(function.values.len());
        for (value, inst) in &function.values {
            regions[value] = match inst.op {
                Op::Call(callee) => reach(callee),
                _ if inst.ty != Type::ADDRESS => continue,
                Op::SlotAddress(slot) => Regions::allocation(Space::Private, slot.index(), false),
                Op::GlobalAddress(global) => Regions::allocation(module.globals[global].space, global.index(), true),
                Op::Param | Op::Undef | Op::Select | Op::Binary(BinaryOp::PtrAdd) => Regions::NONE,
                _ => Regions::ALL,
            };
        }
        for (index, &param) in function.blocks[Function::ENTRY].params.iter().enumerate() {
            regions[param] = params.get(index).copied().unwrap_or(Regions::ALL);
        }
        for _ in 0..MAX_SWEEPS {
            let mut changed = false;
            for &block in &flow.order {
                let data = &function.blocks[block];
                for edge in incoming(function, flow.predecessors(block), block) {
                    for (&param, &argument) in data.params.iter().zip(&edge.args) {
                        let grown = regions[param].with(regions[argument]);
                        changed |= std::mem::replace(&mut regions[param], grown) != grown && is_header(flow, block);
                    }
                }
                for &value in &data.insts {
                    match (function.op(value), function.args(value)) {
                        (Op::Binary(BinaryOp::PtrAdd), &[base, _]) => regions[value] = regions[base],
                        (Op::Select, &[_, x, y]) if function.ty(value) == Type::ADDRESS => {
                            regions[value] = regions[x].with(regions[y]);
                        }
                        _ => {}
                    }
                }
            }
            if !changed {
                return Self(regions);
            }
        }
        Self(SecondaryMap::with_default(Regions::ALL))
    }

    pub fn of(&self, address: Value) -> Regions {
        if self.0[address] == Regions::NONE { Regions::ALL } else { self.0[address] }
    }

    fn accessed(&self, access: Access, address: Value) -> Regions {
        let (by_space, by_origin) = (Regions::of_space(access.space), self.of(address));
        match by_space.0 & by_origin.0 {
            0 => by_space.with(by_origin),
            both => Regions(both),
        }
    }

    /// `None` for an instruction that neither touches nor orders memory.
    pub fn footprint(&self, function: &Function, value: Value) -> Option<Footprint> {
        let args = function.args(value);
        match function.op(value) {
            Op::Load(access) | Op::Store(access) if !access.volatile => {
                let (base, offset) = split_address(function, args[0]);
                let exact = Some((base, offset, function.ty(args.get(1).copied().unwrap_or(value))));
                let writes = args.len() == 2;
                Some(Footprint { regions: self.accessed(access, args[0]), exact, reads: !writes, writes })
            }
            Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) | Op::CompareSwap(access) => {
                Some(Footprint::anywhere_in(self.accessed(access, args[0]).with(Regions::SHARED)))
            }
            Op::Fence => Some(Footprint::anywhere_in(Regions::SHARED)),
            Op::Unlikely => None,
            Op::Call(_) => Some(Footprint::anywhere_in(self.0[value])),
            // A barrier spares private memory, but loading a value again costs less than keeping it across one.
            op => op.has_effect().then_some(Footprint::anywhere_in(Regions::ALL)),
        }
    }
}

/// Gives generic accesses their space and settles `SpaceOf`, where the address shows it. Gives whether one was settled.
pub fn refine_spaces(function: &mut Function, flow: &Flow, regions: &RegionsOfValues) -> bool {
    let (mut substitution, mut has_settled) = (Substitution::default(), false);
    for &block in &flow.order {
        for index in 0..function.blocks[block].insts.len() {
            let value = function.blocks[block].insts[index];
            let inst = &mut function.values[value];
            let space = || regions.of(inst.args[0]).space();
            match &mut inst.op {
                Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) | Op::CompareSwap(access)
                    if access.space == Space::Generic =>
                {
                    access.space = space().unwrap_or(Space::Generic);
                }
                Op::SpaceOf => {
                    let Some(space) = space() else { continue };
                    let number = if space == Space::Constant { Space::Global } else { space } as u64;
                    substitution.set(value, function.constant(Type::I32, number));
                    has_settled = true;
                }
                _ => {}
            }
        }
    }
    substitution.apply(function, &flow.order);
    has_settled
}
