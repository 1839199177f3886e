//! Rules for operations that move lanes, and for masks.

use cranelift_entity::packed_option::ReservedValue;
use smallvec::SmallVec;
use weftcl_ir::{Conversion, Op, Operands, Type, UnaryOp, Value, eval};

use super::Folder;

impl Folder<'_> {
    /// A lane-wise operation on copies of scalars is done once, on the scalars.
    pub(super) fn sink_splats(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let is_lanewise = match op {
            // A back end may estimate scalars and vectors differently.
            Op::Unary(UnaryOp::Rsqrt | UnaryOp::RsqrtEstimate | UnaryOp::RecipEstimate) => false,
            Op::Convert(_) => self.ty(args[0]).lanes == ty.lanes,
            _ => matches!(op, Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Fma | Op::Select),
        };
        let is_uniform = |&x: &Value| matches!(self.op(x), Op::Splat | Op::Const(_)) || !self.ty(x).is_vector();
        if !ty.is_vector() || !is_lanewise || !args.iter().all(is_uniform) {
            return None;
        }
        let scalars: Operands =
            args.iter().map(|&x| if self.ty(x).is_vector() { self.extract(x, 0) } else { x }).collect();
        let scalar = self.make(op, ty.lane(), &scalars);
        Some(self.make(Op::Splat, ty, &[scalar]))
    }

    fn extract(&mut self, vector: Value, lane: u8) -> Value {
        self.make(Op::Extract(lane), self.ty(vector).lane(), &[vector])
    }

    pub(super) fn simplify_lanes(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let &first = args.first()?;
        if args.iter().all(|&x| self.is_constant(x)) {
            return self.fold_lanes(op, ty, args);
        }
        let inner = self.function.args(first);
        match (op, self.op(first)) {
            (Op::Splat | Op::Extract(_) | Op::Build | Op::Any | Op::All, _) if self.ty(first) == ty => Some(first),
            (Op::Extract(_) | Op::Any | Op::All, Op::Splat) => Some(inner[0]),
            (Op::Extract(lane), Op::Build) => Some(inner[usize::from(lane)]),
            (Op::Extract(lane), Op::Insert(inserted)) if lane == inserted => Some(inner[1]),
            (Op::Half(index), Op::Concat) => Some(inner[usize::from(index)]),
            (Op::Concat, Op::Half(0)) => (self.operand_of(Op::Half(1), args[1]) == Some(inner[0])).then(|| inner[0]),
            (Op::Permute, Op::Splat) => Some(first),
            (Op::Build, _) if self.may_rewrite() && args.iter().all(|&x| x == first) => {
                Some(self.make(Op::Splat, ty, &[first]))
            }
            (Op::Shuffle(list), _) if self.ty(first) == ty => {
                let indices = self.function.lane_list(list);
                let copies =
                    |index: u64| indices.iter().copied().eq((index * u64::from(ty.lanes)..).take(indices.len()));
                (0..2).find(|&index| copies(index)).map(|index| args[index as usize])
            }
            _ => None,
        }
    }

    fn fold_lanes(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        if args.iter().all(|&x| self.op(x) == Op::Undef) && ty.is_vector() {
            return Some(self.leaf(Op::Undef, ty));
        }
        let from = self.ty(args[0]);
        let count = usize::from(from.lanes);
        let joined = |index: usize| self.constant_lane(args[index / count], index % count);
        let lanes = (0..usize::from(ty.lanes)).map(|lane| {
            Some(match op {
                Op::Splat => joined(0),
                Op::Build | Op::Concat => joined(lane),
                Op::Extract(index) => joined(index.into()),
                Op::Insert(index) => joined(if lane == index.into() { count } else { lane }),
                Op::Shuffle(list) => joined(self.function.lane_list(list)[lane] as usize),
                Op::Permute => joined((joined(count + lane) % count as u64) as usize),
                Op::Half(index) => joined(usize::from(index * ty.lanes) + lane),
                Op::Any => (0..count).any(|index| joined(index) != 0).into(),
                Op::All => (0..count).all(|index| joined(index) != 0).into(),
                Op::MaskBits => (0..count).map(|index| joined(index) << index).sum(),
                Op::Convert(Conversion::Bitcast) => eval::bitcast_lane(from.scalar, ty.scalar, lane, joined),
                _ => return None,
            })
        });
        let lanes: SmallVec<_> = lanes.collect::<Option<_>>()?;
        Some(self.constant_lanes(ty, lanes))
    }

    /// Accesses whose mask is all false or all true.
    pub(super) fn simplify_masked(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<Value> {
        let (&mask, rest) = args.split_last()?;
        match (op, self.bits(mask)?) {
            (Op::MaskedLoad(_) | Op::Gather { .. }, 0) => Some(self.constant(ty, 0)),
            (Op::MaskedStore(_) | Op::Scatter { .. }, 0) => Some(Value::reserved_value()),
            (Op::MaskedLoad(access), _) if self.may_rewrite() => Some(self.make(Op::Load(access), ty, rest)),
            (Op::MaskedStore(access), _) if self.may_rewrite() => Some(self.make(Op::Store(access), ty, rest)),
            _ => None,
        }
    }
}
