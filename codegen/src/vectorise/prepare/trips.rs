//! Spreads the trips of one work-item's loops over the lanes, for kernels written as CPU code.
//!
//! Each counter gets a lane's share added, and the vectoriser does the rest. That is right if no trip touches what
//! another stores, and all that the loop carries is counters and integer reductions. Outside such loops all lanes do
//! the same thing, which is harmless unless it is an atomic or a `printf`.

use rustc_hash::FxHashSet;
use weftcl_ir::{
    Access, BinaryOp, Block, Builder, Conversion, Edge, Function, Op, Operands, Scalar, Space, Type, Value,
};

use super::counted::CountedLoop;
use super::{Prepared, Routine};
use crate::vectorise::layout::{ARENA, LANE_CELLS};
use crate::vectorise::touch::Touch;

/// Bounds the pairs that are compared.
const MAX_ACCESSES: usize = 512;

/// The kernel with such loops spread, if it has any. It has two more parameters: the arena and the lane's number.
pub(super) fn spread(prepared: &Prepared, lanes: u8) -> Option<Function> {
    let acts_once = |op: Op| matches!(op, Op::Atomic(..) | Op::CompareSwap(_) | Op::CallAddress);
    if prepared
        .routines
        .iter()
        .flatten()
        .any(|Routine { function, .. }| function.insts().any(|inst| acts_once(function.op(inst))))
    {
        return None;
    }
    let routine = prepared.kernel();
    let mut function = routine.function.clone();
    function.params.extend([Type::ADDRESS, Type::I32]);
    let [arena, lane] = [Type::ADDRESS, Type::I32].map(|ty| function.add_param(Function::ENTRY, ty));
    let mut spread: Vec<Block> = Vec::new();
    for (current, data) in &routine.tree.loops.all {
        if !spread.iter().any(|&inner| routine.tree.loops.contains(current, inner))
            && let Some(found) =
                CountedLoop::of(routine, current).filter(|found| has_independent_trips(prepared, found))
            && let Some(carried) =
                (0..found.params().len()).map(|index| Carried::of(&found, index)).collect::<Option<Vec<_>>>()
        {
            copy_in_front(&mut Builder::at(&mut function, Function::ENTRY), &found, &carried, [arena, lane], lanes);
            spread.push(data.header);
        }
    }
    (!spread.is_empty()).then_some(function)
}

fn has_independent_trips(prepared: &Prepared, found: &CountedLoop<'_>) -> bool {
    let mut touches = Vec::new();
    for inst in found.insts() {
        match found.routine.function.op(inst) {
            Op::Call(callee) if prepared.routine(callee).only_computes => {}
            op if op.is_pure() || matches!(op, Op::Unlikely | Op::CallResult(_)) => {}
            _ => match Touch::of(found.routine, inst) {
                Some(touch) if touches.len() < MAX_ACCESSES => touches.push(touch),
                _ => return false,
            },
        }
    }
    // All that may meet a store must move with it, within the room that one step leaves.
    touches.iter().filter(|touch| touch.is_store).all(|store| {
        let step = found.steps.get(&store.base).map_or(0, |step| step.unsigned_abs().min(1 << 24) as i64);
        touches.iter().filter(|other| other.may_share_allocation(store)).all(|other| {
            let distance = other.displacement.wrapping_sub(store.displacement);
            other.base == store.base && step < 1 << 24 && (store.bytes - step..=step - other.bytes).contains(&distance)
        })
    })
}

/// Whether a function reads nothing that can change and writes nothing, like the rare paths of the math functions.
pub(super) fn only_computes(prepared: &Prepared, function: &Function) -> bool {
    function.insts().all(|inst| match function.op(inst) {
        Op::Load(access) => access.space == Space::Constant,
        Op::Call(callee) => prepared.routine(callee).only_computes,
        op => op.is_pure() || matches!(op, Op::Unlikely | Op::CallResult(_)),
    })
}

#[derive(Clone, Copy)]
enum Carried {
    Counter { step: u64 },
    Reduction(BinaryOp),
}

impl Carried {
    fn of(found: &CountedLoop<'_>, index: usize) -> Option<Self> {
        use BinaryOp::*;
        let (function, param) = (&found.routine.function, found.params()[index]);
        if let Some(&step) = found.steps.get(&param) {
            return Some(Self::Counter { step: step as u64 });
        }
        // The values that hold a running total: each must be one such value with more added, or a choice among them.
        let mut totals = FxHashSet::from_iter([param]);
        let mut known = 0;
        while std::mem::replace(&mut known, totals.len()) != known {
            for inst in found.insts() {
                if function.args(inst).iter().any(|arg| totals.contains(arg)) {
                    totals.insert(inst);
                }
            }
            for edge in found.inner_edges() {
                let passed = function.blocks[edge.block].params.iter().zip(&edge.args);
                totals.extend(
                    passed.filter(|(_, arg)| totals.contains(arg)).map(|(&param, _)| param).collect::<Operands>(),
                );
            }
        }
        let mut operator = None;
        for inst in found.insts().filter(|inst| totals.contains(inst)) {
            let held: Vec<bool> = function.args(inst).iter().map(|arg| totals.contains(arg)).collect();
            match (function.op(inst), held.as_slice()) {
                (
                    Op::Binary(op @ (Add | And | Or | Xor | SMin | SMax | UMin | UMax)),
                    [true, false] | [false, true],
                ) if *operator.get_or_insert(op) == op => {}
                (Op::Select, [false, true, true]) => {}
                _ => return None,
            }
        }
        let keeps_apart = |edge: &Edge| {
            function.blocks[edge.block]
                .params
                .iter()
                .zip(&edge.args)
                .all(|(param, arg)| totals.contains(param) == totals.contains(arg))
        };
        let only_itself =
            found.next_params().iter().enumerate().all(|(other, next)| totals.contains(next) == (other == index));
        (function.ty(param).scalar.is_int() && only_itself && found.inner_edges().all(keeps_apart))
            .then_some(Self::Reduction(operator?))
    }
}

fn copy_in_front(
    out: &mut Builder<'_>,
    found: &CountedLoop<'_>,
    carried: &[Carried],
    [arena, lane]: [Value; 2],
    lanes: u8,
) {
    let (head, done) = found.open_copy(out, lanes.into());
    let params = out.function.blocks[head].params.clone();
    let in_lane = |(&param, carried): (&Value, &Carried)| {
        let Carried::Counter { step } = *carried else { return param };
        let lane = resized(out, lane, out.ty(param).scalar);
        let ahead = out.binary_with(BinaryOp::Mul, lane, step);
        out.binary(BinaryOp::Add, param, ahead)
    };
    let own: Operands = params.iter().zip(carried).map(in_lane).collect();
    let mut next = found.copy_trip(out, &own);
    for ((next, &param), carried) in next.iter_mut().zip(&params).zip(carried) {
        if let Carried::Counter { step } = *carried {
            *next = out.binary_with(BinaryOp::Add, param, step.wrapping_mul(lanes.into()));
        }
    }
    out.jump(Edge::new(head, &next));

    // Every lane starts from the same value, so a sum or an exclusive or must take it back out of all lanes but one.
    let preheader = found.routine.tree.flow.predecessors(found.blocks[0])[0];
    let initial = out.function.blocks[preheader].terminator.edges()[0].args.clone();
    out.block = done;
    let finish = |((&param, carried), start): ((&Value, &Carried), Value)| {
        let Carried::Reduction(op) = *carried else { return param };
        let total = across_lanes(out, op, param, [arena, lane], lanes);
        match op {
            BinaryOp::Add => {
                let extra = out.binary_with(BinaryOp::Mul, start, u64::from(lanes) - 1);
                out.binary(BinaryOp::Sub, total, extra)
            }
            BinaryOp::Xor => out.binary(op, total, start),
            _ => total,
        }
    };
    let results: Operands = params.iter().zip(carried).zip(initial).map(finish).collect();
    out.jump(Edge::new(found.blocks[0], &results));
}

/// Combines all lanes of a value, through the arena.
fn across_lanes(out: &mut Builder<'_>, op: BinaryOp, value: Value, [arena, lane]: [Value; 2], lanes: u8) -> Value {
    // Volatile, so that nothing takes these for one work-item's accesses and forwards them.
    let (ty, access) = (out.ty(value), Access { volatile: true, ..ARENA });
    let cell = out.offset(arena, LANE_CELLS as i64);
    let offset = out.binary_with(BinaryOp::Mul, lane, ty.bytes().into());
    let own = out.binary(BinaryOp::PtrOffset, cell, offset);
    out.store(access, own, value);
    let first = out.load(ty, access, cell);
    (1..u32::from(lanes)).fold(first, |total, other| {
        let address = out.offset(cell, (other * ty.bytes()).into());
        let other = out.load(ty, access, address);
        out.binary(op, total, other)
    })
}

fn resized(out: &mut Builder<'_>, value: Value, to: Scalar) -> Value {
    out.convert(if out.ty(value).scalar < to { Conversion::ZeroExtend } else { Conversion::Truncate }, to, value)
}
