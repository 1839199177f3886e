//! Merges neighbouring 8- and 16-bit accesses into 32-bit ones.
//!
//! Lanes are 32 bits wide, so a `uchar4` in each work-item is then one vector access and some shifts, and not four
//! accesses and a transposition.

use weftcl_ir::{Access, BinaryOp, Builder, Conversion, Function, Op, Scalar, Type, Value};

use crate::vectorise::without_displacement;

/// Returns whether anything was merged. The function is tidy, so that neighbours differ by a displacement.
pub(super) fn merge(function: &mut Function) -> bool {
    let mut merged = false;
    for block in function.blocks.keys() {
        let insts = std::mem::take(&mut function.blocks[block].insts);
        let impure: Vec<Value> = insts.iter().copied().filter(|&inst| !function.op(inst).is_pure()).collect();
        let mut runs = Vec::new();
        let mut rest = impure.as_slice();
        while !rest.is_empty() {
            let run = word_at_start(function, rest);
            runs.extend(run);
            rest = &rest[run.map_or(1, |(_, pieces)| pieces.len())..];
        }
        merged |= !runs.is_empty();
        let mut runs = runs.into_iter().peekable();
        let mut out = Builder::at(function, block);
        for inst in insts {
            let Some(&(access, pieces)) = runs.peek().filter(|(_, pieces)| pieces.contains(&inst)) else {
                out.function.blocks[block].insts.push(inst);
                continue;
            };
            out.span = out.function.values[inst].span;
            let is_last = inst == pieces[pieces.len() - 1];
            match out.function.op(inst) {
                Op::Load(_) if inst == pieces[0] => load_word(&mut out, access, pieces),
                Op::Store(_) if is_last => store_word(&mut out, access, pieces),
                _ => {}
            }
            runs.next_if(|_| is_last);
        }
    }
    merged
}

/// The first few of `accesses`, if they are alike and cover four bytes in ascending order.
fn word_at_start<'a>(function: &Function, accesses: &'a [Value]) -> Option<(Access, &'a [Value])> {
    let describe = |inst: Value| {
        let (access, data) = match function.op(inst) {
            Op::Load(access) => (access, inst),
            Op::Store(access) => (access, function.args(inst)[1]),
            _ => return None,
        };
        let (base, displacement) = without_displacement(function, function.args(inst)[0]);
        Some(((function.op(inst), access, base, function.ty(data).bytes()), displacement))
    };
    let (kind @ (_, access, _, bytes), first) = describe(accesses[0])?;
    let pieces = accesses.get(..4 / bytes as usize).filter(|_| bytes < 4 && !access.volatile)?;
    let follows = |(index, &inst): (i64, &Value)| describe(inst) == Some((kind, first + index * i64::from(bytes)));
    (0..).zip(pieces).all(follows).then_some((access, pieces))
}

/// Each piece becomes the conversion that takes it out of the word.
fn load_word(out: &mut Builder<'_>, access: Access, pieces: &[Value]) {
    let word = out.load(Type::I32, access, out.function.args(pieces[0])[0]);
    for (index, &piece) in (0..).zip(pieces) {
        let scalar = out.ty(piece).scalar;
        let mut source = out.binary_with(BinaryOp::LShr, word, index * u64::from(scalar.bits()));
        let mut conversion = Conversion::Truncate;
        if scalar.is_float() {
            (source, conversion) = (out.convert(conversion, scalar.as_int(), source), Conversion::Bitcast);
        }
        let inst = &mut out.function.values[piece];
        (inst.op, inst.args) = (Op::Convert(conversion), smallvec::smallvec![source]);
        out.function.blocks[out.block].insts.push(piece);
    }
}

fn store_word(out: &mut Builder<'_>, access: Access, pieces: &[Value]) {
    let mut word = out.constant(Type::I32, 0);
    for (index, &piece) in (0..).zip(pieces) {
        let value = out.function.args(piece)[1];
        let scalar = out.ty(value).scalar;
        let bits = out.convert(Conversion::Bitcast, scalar.as_int(), value);
        let bits = out.convert(Conversion::ZeroExtend, Scalar::I32, bits);
        let placed = out.binary_with(BinaryOp::Shl, bits, index * u64::from(scalar.bits()));
        word = out.binary(BinaryOp::Or, word, placed);
    }
    out.store(access, out.function.args(pieces[0])[0], word);
}
