//! 8- and 16-bit values, `F16` among them, held in the low bits of `I32` lanes.
//!
//! The bits above may hold anything. An operation that reads them extends its operand first, unless
//! [`Expander::width`] shows that to be done already.

use weftcl_ir::{Access, BinaryOp, Conversion, Extension, Op, Operands, Predicate, Scalar, Type, UnaryOp, Value};

use super::expander::Expander;
use super::usage::reads_sign;

pub fn is_narrow(scalar: Scalar) -> bool {
    matches!(scalar, Scalar::I8 | Scalar::I16 | Scalar::F16)
}

/// The type that holds values of `ty`.
pub fn widened(ty: Type) -> Type {
    if is_narrow(ty.scalar) { ty.with_scalar(Scalar::I32) } else { ty }
}

impl Expander<'_> {
    /// Does an operation whose result `ty` or whose `data` is narrow, on widened operands.
    pub fn narrow(&mut self, op: Op, ty: Type, data: Scalar, args: &[Value], prefers_sign: bool) -> Value {
        let extension = Some(match (data.bits(), prefers_sign) {
            (8, false) => Extension::U8,
            (8, true) => Extension::S8,
            (_, false) => Extension::U16,
            (_, true) => Extension::S16,
        });
        let op = match op {
            Op::Convert(conversion) => return self.convert_narrow(conversion, data, ty.scalar, args[0]),
            Op::Unary(_) | Op::Binary(_) | Op::Compare(_) | Op::Fma if data == Scalar::F16 => {
                return self.half_arithmetic(op, args);
            }
            Op::Unary(unary) => return self.narrow_unary(unary, data.bits(), args[0]),
            Op::Binary(binary) => return self.narrow_binary(binary, data.bits(), args[0], args[1]),
            Op::Compare(predicate) => return self.narrow_compare(predicate, data.bits(), args[0], args[1]),
            Op::Load(access) => Op::Load(Access { extension, ..access }),
            Op::Store(access) => Op::Store(Access { extension, ..access }),
            Op::MaskedLoad(access) => Op::MaskedLoad(Access { extension, ..access }),
            Op::MaskedStore(access) => Op::MaskedStore(Access { extension, ..access }),
            Op::Gather { access, scale } => Op::Gather { access: Access { extension, ..access }, scale },
            Op::Scatter { access, scale } => Op::Scatter { access: Access { extension, ..access }, scale },
            moves_lanes => moves_lanes,
        };
        self.op(op, widened(ty), args)
    }

    /// Fills all but the lowest `bits` with zeros or the sign.
    pub fn extend(&mut self, x: Value, bits: u32, signed: bool) -> Value {
        let (width, unused) = (self.width(x), 32 - bits);
        if bits >= if signed { width.signed } else { width.unsigned } {
            x
        } else if !signed {
            self.binary_with(BinaryOp::And, x, (1 << bits) - 1)
        } else if let Some(constant) = self.as_constant(x) {
            self.constant_like(x, (((constant as i32) << unused) >> unused) as u64)
        } else {
            let raised = self.binary_with(BinaryOp::Shl, x, unused.into());
            self.binary_with(BinaryOp::AShr, raised, unused.into())
        }
    }

    fn narrow_unary(&mut self, op: UnaryOp, bits: u32, x: Value) -> Value {
        let x = match op {
            UnaryOp::Not | UnaryOp::Neg => x,
            UnaryOp::TrailingZeros => self.binary_with(BinaryOp::Or, x, 1 << bits),
            _ => self.extend(x, bits, reads_sign(Op::Unary(op))),
        };
        let result = self.unary(op, x);
        if op == UnaryOp::LeadingZeros { self.binary_with(BinaryOp::Sub, result, (32 - bits).into()) } else { result }
    }

    fn narrow_binary(&mut self, op: BinaryOp, bits: u32, x: Value, y: Value) -> Value {
        use BinaryOp::*;
        let signed = reads_sign(Op::Binary(op));
        match op {
            Add | Sub | Mul | And | Or | Xor => self.binary(op, x, y),
            Shl | LShr | AShr => {
                let x = if op == Shl { x } else { self.extend(x, bits, signed) };
                let count = self.modulo(y, bits);
                self.binary(op, x, count)
            }
            RotateLeft => {
                let x = self.extend(x, bits, false);
                self.rotate_by_shifts(x, y, bits)
            }
            _ => {
                let [x, y] = [x, y].map(|side| self.extend(side, bits, signed));
                if !matches!(op, SMulHigh | UMulHigh) {
                    return self.binary(op, x, y);
                }
                let product = self.binary(Mul, x, y);
                self.binary_with(if signed { AShr } else { LShr }, product, bits.into())
            }
        }
    }

    fn narrow_compare(&mut self, predicate: Predicate, bits: u32, x: Value, y: Value) -> Value {
        // Sign extension keeps the unsigned order too, so it serves every predicate.
        let has_sign = |side| self.as_constant(side).is_some() || self.width(side).signed <= bits;
        let signed = reads_sign(Op::Compare(predicate)) || (has_sign(x) && has_sign(y));
        let [x, y] = [x, y].map(|side| self.extend(side, bits, signed));
        self.compare(predicate, x, y)
    }

    fn convert_narrow(&mut self, conversion: Conversion, from: Scalar, to: Scalar, x: Value) -> Value {
        use Conversion::*;
        let x = match from {
            _ if matches!(conversion, Bitcast | Truncate) => x,
            Scalar::F16 => self.half_to_float(x),
            Scalar::I8 | Scalar::I16 => self.extend(x, from.bits(), reads_sign(Op::Convert(conversion))),
            _ => x,
        };
        match to {
            Scalar::F16 if conversion != Bitcast => {
                // An integer that `F32` would round is beyond the largest half either way.
                let float = match from {
                    Scalar::F64 => self.narrow_to_odd(x),
                    _ => self.convert(conversion, Scalar::F32, x),
                };
                self.float_to_half(float)
            }
            _ if !is_narrow(to) => self.convert(conversion, to, x),
            _ if conversion == FloatToUnsigned => self.convert(FloatToSigned, Scalar::I32, x),
            _ => self.convert(conversion, Scalar::I32, x),
        }
    }

    /// `F32` has more than twice the precision, so rounding twice changes none of these results but `Fma`'s.
    fn half_arithmetic(&mut self, op: Op, args: &[Value]) -> Value {
        match op {
            Op::Unary(UnaryOp::FNeg) => return self.binary_with(BinaryOp::Xor, args[0], 0x8000),
            Op::Unary(UnaryOp::FAbs) => return self.binary_with(BinaryOp::And, args[0], 0x7fff),
            _ => {}
        }
        let args: Operands = args.iter().map(|&arg| self.half_to_float(arg)).collect();
        let result = match op {
            Op::Compare(predicate) => return self.compare(predicate, args[0], args[1]),
            Op::Fma => self.multiply_add_to_odd(args[0], args[1], args[2]),
            Op::Unary(UnaryOp::RsqrtEstimate) => self.reciprocal_root(args[0]),
            Op::Unary(UnaryOp::RecipEstimate) => self.reciprocal(args[0]),
            _ => self.op(op, self.ty(args[0]), &args),
        };
        self.float_to_half(result)
    }
}
