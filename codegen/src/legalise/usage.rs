//! How values are used, where that decides the form in which they are best made.

use cranelift_entity::SecondaryMap;
use weftcl_ir::flow::Flow;
use weftcl_ir::{BinaryOp, Conversion, Function, Inst, Op, Predicate, Scalar, Type, UnaryOp, Value};

/// Each use casts a vote. For a mask, a positive sum asks for halves; for a narrow integer, for sign extension.
pub struct Usage {
    votes: SecondaryMap<Value, i32>,
}

impl Usage {
    pub fn of(function: &Function, flow: &Flow) -> Self {
        let mut votes = SecondaryMap::<Value, i32>::with_capacity(function.values.len());
        for &block in flow.order.iter().rev() {
            let data = &function.blocks[block];
            for edge in data.terminator.edges() {
                for (&arg, &param) in edge.args.iter().zip(&function.blocks[edge.block].params) {
                    votes[arg] += votes[param].signum();
                }
            }
            for &value in data.insts.iter().rev() {
                let inst = &function.values[value];
                let (voted_on, vote) = match inst.op {
                    _ if is_mask_logic(inst) => (&inst.args[..], votes[value].signum()),
                    Op::Select | Op::Convert(_) if function.ty(inst.args[0]).scalar == Scalar::Bool => {
                        (&inst.args[..1], if inst.ty.scalar.bits() == 64 { 1 } else { -1 })
                    }
                    Op::MaskedLoad(_) | Op::MaskedStore(_) | Op::Gather { .. } | Op::Scatter { .. } => {
                        let is_wide = data_type(function, inst).scalar.bits() == 64;
                        (&inst.args[inst.args.len() - 1..], if is_wide { 1 } else { -1 })
                    }
                    op if reads_sign(op) => (&inst.args[..], 1),
                    Op::Convert(Conversion::ZeroExtend | Conversion::UnsignedToFloat) => (&inst.args[..], -1),
                    _ => continue,
                };
                voted_on.iter().for_each(|&arg| votes[arg] += vote);
            }
        }
        Self { votes }
    }

    pub fn prefers_halves(&self, mask: Value) -> bool {
        self.votes[mask] > 0
    }

    pub fn prefers_sign(&self, integer: Value) -> bool {
        self.votes[integer] > 0
    }
}

pub fn is_mask_logic(inst: &Inst) -> bool {
    inst.ty.scalar == Scalar::Bool
        && inst.ty.is_vector()
        && matches!(inst.op, Op::Unary(UnaryOp::Not) | Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor))
}

/// Whether the operation takes its operands as signed integers.
pub fn reads_sign(op: Op) -> bool {
    use BinaryOp::*;
    matches!(
        op,
        Op::Unary(UnaryOp::Abs)
            | Op::Binary(SMulHigh | SDiv | SRem | SMin | SMax | AShr)
            | Op::Compare(Predicate::SLt | Predicate::SLe)
            | Op::Convert(Conversion::SignExtend | Conversion::SignedToFloat)
    )
}

/// The type that an instruction works on: what it stores, compares or converts, or else its result.
pub fn data_type(function: &Function, inst: &Inst) -> Type {
    match inst.op {
        Op::Compare(_) | Op::Convert(_) => function.ty(inst.args[0]),
        Op::Store(_) | Op::MaskedStore(_) => function.ty(inst.args[1]),
        Op::Scatter { .. } => function.ty(inst.args[2]),
        _ => inst.ty,
    }
}
