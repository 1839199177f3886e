//! Makes a scalar out of the bytes of others, for bitcasts and for memory that is read and written in different sizes.

use weftcl_ir::{BinaryOp, Builder, Conversion, Op, Scalar, Type, Value};

use super::folder::Folder;

/// Either kind of builder.
pub trait Emit {
    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value;
    fn type_of(&self, value: Value) -> Type;
}

impl Emit for Builder<'_> {
    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        if op.is_leaf() { self.function.leaf(op, ty) } else { self.push(op, ty, args) }
    }

    fn type_of(&self, value: Value) -> Type {
        self.ty(value)
    }
}

impl Emit for Folder<'_> {
    fn emit(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        if op.is_leaf() { self.leaf(op, ty) } else { self.make(op, ty, args) }
    }

    fn type_of(&self, value: Value) -> Type {
        self.ty(value)
    }
}

/// The value of type `ty` that memory would hold at offset zero if each part, all of which overlap it, lay at its offset.
pub fn assemble(out: &mut impl Emit, ty: Type, parts: impl IntoIterator<Item = (Value, i64)>) -> Value {
    let mut whole = None;
    for (part, offset) in parts {
        let source = out.type_of(part);
        if source == ty && offset == 0 {
            return part;
        }
        let mut bits = convert(out, Conversion::Bitcast, source.scalar.as_int(), part);
        bits = shift(out, BinaryOp::LShr, bits, -offset);
        let conversion = if source.bytes() > ty.bytes() { Conversion::Truncate } else { Conversion::ZeroExtend };
        bits = convert(out, conversion, ty.scalar.as_int(), bits);
        bits = shift(out, BinaryOp::Shl, bits, offset);
        whole = Some(whole.map_or(bits, |lower| out.emit(Op::Binary(BinaryOp::Or), ty.as_int(), &[lower, bits])));
    }
    match whole {
        Some(bits) => convert(out, Conversion::Bitcast, ty.scalar, bits),
        None => out.emit(Op::Undef, ty, &[]),
    }
}

fn convert(out: &mut impl Emit, conversion: Conversion, to: Scalar, x: Value) -> Value {
    if out.type_of(x).scalar == to { x } else { out.emit(Op::Convert(conversion), Type::new(to, 1), &[x]) }
}

fn shift(out: &mut impl Emit, op: BinaryOp, x: Value, bytes: i64) -> Value {
    if bytes <= 0 {
        return x;
    }
    let ty = out.type_of(x);
    let count = out.emit(Op::Const(8 * bytes as u64), ty, &[]);
    out.emit(Op::Binary(op), ty, &[x, count])
}
