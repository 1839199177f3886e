//! Copies an instruction as one scalar instruction for each lane.

use weftcl_ir::{BinaryOp, Conversion, Function, Op, Operands, Type, Value};

use super::fields::assemble;
use super::folder::Folder;
use super::walk::Walk;

/// A scalar for each lane of each type.
pub fn lane_types(types: &[Type]) -> Vec<Type> {
    types.iter().flat_map(|ty| std::iter::repeat_n(ty.lane(), ty.lanes.into())).collect()
}

/// Where each value's lanes start if all are laid end to end, and then their end.
pub fn lane_starts(function: &Function) -> Vec<u32> {
    let mut end = 0;
    let ends = function.values.values().map(|inst| {
        end += u32::from(inst.ty.lanes);
        end
    });
    std::iter::once(0).chain(ends).collect()
}

/// For anything but calls and their results.
pub fn copy_lanes(walk: &mut Walk<'_>, out: &mut Folder<'_>, value: Value, has_fma: bool) {
    let source = walk.source;
    let inst = &source.values[value];
    let (op, ty, args) = (inst.op, inst.ty.lane(), &inst.args[..]);
    let lanes = 0..usize::from(inst.ty.lanes);
    let results: Operands = match op {
        Op::Splat => lanes.map(|_| walk.lane(out, args[0], 0)).collect(),
        Op::Build => walk.lanes(out, args),
        Op::Extract(index) => lanes.map(|_| walk.lane(out, args[0], index.into())).collect(),
        Op::Insert(index) => {
            let mut vector = walk.lanes(out, &args[..1]);
            vector[usize::from(index)] = walk.lane(out, args[1], 0);
            vector
        }
        Op::Shuffle(list) => {
            let both = walk.lanes(out, args);
            source.lane_list(list).iter().map(|&index| both[index as usize]).collect()
        }
        Op::Convert(Conversion::Bitcast) => {
            let parts = walk.lanes(out, args);
            let (from, to) = (source.ty(args[0]).scalar.bytes() as usize, ty.bytes() as usize);
            let results = lanes.map(|lane| {
                let overlapping = lane * to / from..((lane + 1) * to).div_ceil(from);
                assemble(out, ty, overlapping.map(|part| (parts[part], (part * from) as i64 - (lane * to) as i64)))
            });
            results.collect()
        }
        Op::Load(_) => {
            let addresses = lane_addresses(walk, out, args[0], inst.ty);
            addresses.iter().map(|&address| out.make(op, ty, &[address])).collect()
        }
        Op::Store(_) => {
            let (addresses, stored) =
                (lane_addresses(walk, out, args[0], source.ty(args[1])), walk.lanes(out, &args[1..]));
            return addresses
                .into_iter()
                .zip(stored)
                .for_each(|(address, lane)| _ = out.make(op, Type::VOID, &[address, lane]));
        }
        _ if inst.ty.is_void() => {
            let args = walk.lanes(out, args);
            out.make(op, Type::VOID, &args);
            return;
        }
        _ => {
            let results = lanes.map(|lane| {
                let own = |&x: &Value| walk.lane(out, x, if source.ty(x).is_vector() { lane } else { 0 });
                let args: Operands = args.iter().map(own).collect();
                match op {
                    Op::MulAdd if has_fma => out.make(Op::Fma, ty, &args),
                    Op::MulAdd => {
                        let product = out.binary(BinaryOp::FMul, args[0], args[1]);
                        out.binary(BinaryOp::FAdd, product, args[2])
                    }
                    _ => out.make(op, ty, &args),
                }
            });
            results.collect()
        }
    };
    walk.define(&[value], &results);
}

fn lane_addresses(walk: &mut Walk<'_>, out: &mut Folder<'_>, address: Value, ty: Type) -> Operands {
    let first = walk.lane(out, address, 0);
    let offsets = (1..u64::from(ty.lanes)).map(|lane| lane * u64::from(ty.scalar.bytes()));
    std::iter::once(first).chain(offsets.map(|offset| out.binary_with(BinaryOp::PtrAdd, first, offset))).collect()
}
