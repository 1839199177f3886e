//! Masked accesses, gathers, scatters and atomics, for back ends without the instruction.
//!
//! Each lane gets a scalar access of exactly its element. Lanes outside the mask are sent to a dummy slot, so
//! nothing branches on single lanes and nothing touches memory that belongs to them.

use weftcl_ir::{Access, AtomicOp, BinaryOp, Conversion, Op, Predicate, Scalar, Space, Type, Value};

use super::convert::float_of_bits;
use super::expander::Expander;
use super::lanes::LaneValues;

/// How the scratch slot is accessed. It holds two wide vectors, for no longer than one expansion.
pub const SCRATCH: Access = Access::new(Space::Private);
/// The size of the largest wide vector.
pub const WIDE_BYTES: i64 = 128;

impl Expander<'_> {
    /// Stores a vector at `offset` in the scratch slot, and gives its address.
    pub fn spill(&mut self, vector: Value, offset: i64) -> Value {
        let align = u32::from(self.lanes) * 4;
        let scratch = *self.scratch.get_or_insert_with(|| self.out.slot(2 * WIDE_BYTES as u64, align));
        let address = self.out.offset(scratch, offset);
        self.baseline(Op::Store(SCRATCH), Type::VOID, &[address, vector]);
        address
    }

    /// Every lane of a vector. Beyond 128 bits, loads are cheaper than extractions.
    fn scalars(&mut self, vector: Value) -> LaneValues {
        let ty = self.ty(vector);
        if self.lanes <= 4 || self.unsplat(vector) != vector || self.out.function.constant_lane(vector, 0).is_some() {
            return (0..ty.lanes).map(|lane| self.extract(vector, lane)).collect();
        }
        let start = self.spill(vector, 0);
        let load = |lane: u8| {
            let address = self.out.offset(start, (u32::from(lane) * ty.scalar.bytes()).into());
            self.out.load(ty.lane(), SCRATCH, address)
        };
        (0..ty.lanes).map(load).collect()
    }

    /// `table[index]` in each lane, for `I32` indices within the table.
    pub fn look_up(&mut self, table: Value, indices: Value) -> Value {
        let ty = self.ty(table);
        let base = self.spill(table, WIDE_BYTES);
        let all = self.out.constant(ty.mask(), 1);
        self.op(Op::Gather { access: SCRATCH, scale: ty.scalar.bytes() as u8 }, ty, &[base, indices, all])
    }

    /// `MaskedLoad` or `MaskedStore`.
    pub fn masked_access(&mut self, op: Op, access: Access, ty: Type, args: &[Value]) -> Value {
        let (unmasked, mask) = (&args[..args.len() - 1], args[args.len() - 1]);
        let stored = unmasked.get(1).copied();
        let whole = |expander: &mut Self| {
            expander.baseline(if stored.is_some() { Op::Store(access) } else { Op::Load(access) }, ty, unmasked)
        };
        if self.as_constant(mask) == Some(1) {
            return whole(self);
        }
        if let Some(result) = self.native(op, ty, args) {
            return result;
        }
        let partial = |expander: &mut Self| {
            let element = stored.map_or(ty, |value| expander.ty(value)).scalar;
            let bytes = access.extension.map_or(element.bytes(), |extension| extension.bytes());
            let offsets = (0..u32::from(expander.lanes)).map(|lane| (lane * bytes).into());
            let offsets = expander.out.function.constant_lanes(Type::new(Scalar::I64, expander.lanes), offsets);
            let addresses = expander.masked_addresses(args[0], offsets, mask);
            expander.access_each(access, ty, &addresses, stored)
        };
        let is_full = self.reduce_mask(Op::All, mask);
        self.choose(is_full, ty, whole, |expander| {
            expander.out.push(Op::Unlikely, Type::VOID, &[]);
            // A gang is skipped only when all its vectors are empty, so one that is comes here often.
            let has_lanes = expander.reduce_mask(Op::Any, mask);
            expander.choose(has_lanes, ty, partial, |expander| stored.unwrap_or_else(|| expander.out.undef(ty)))
        })
    }

    /// `Gather` or `Scatter`.
    pub fn indexed_access(&mut self, op: Op, access: Access, scale: u8, ty: Type, args: &[Value]) -> Value {
        if let Some(result) = self.native(op, ty, args) {
            return result;
        }
        let (base, indices, mask) = (args[0], args[1], args[args.len() - 1]);
        let addresses = if self.as_constant(mask) == Some(1) {
            let indices = self.scalars(indices);
            let address = |index| {
                let offset = self.scale(index, scale);
                if self.as_constant(base) == Some(0) { offset } else { self.binary(BinaryOp::PtrAdd, base, offset) }
            };
            indices.into_iter().map(address).collect()
        } else {
            let offsets = self.scale(indices, scale);
            self.masked_addresses(base, offsets, mask)
        };
        self.access_each(access, ty, &addresses, ty.is_void().then(|| args[2]))
    }

    fn scale(&mut self, index: Value, scale: u8) -> Value {
        let index = self.convert(Conversion::SignExtend, Scalar::I64, index);
        if scale == 1 { index } else { self.binary_with(BinaryOp::Shl, index, scale.ilog2().into()) }
    }

    fn masked_addresses(&mut self, base: Value, offsets: Value, mask: Value) -> LaneValues {
        let dummy = *self.dummy.get_or_insert_with(|| self.out.slot(8, 8));
        let [base, dummy] = [base, dummy].map(|address| self.splat(address, self.lanes));
        let addresses = self.binary(BinaryOp::Add, base, offsets);
        let addresses = self.select(mask, addresses, dummy);
        self.scalars(addresses)
    }

    /// Stores the lanes of `stored` in order, or loads a `ty`.
    fn access_each(&mut self, access: Access, ty: Type, addresses: &[Value], stored: Option<Value>) -> Value {
        let Some(stored) = stored else {
            // Floats go straight to a vector register, where integers might pass through a general one.
            let kind = match access.extension {
                Some(_) => Scalar::I32,
                None => float_of_bits(ty.scalar.bits()),
            };
            let load = |&address| self.out.load(Type::new(kind, 1), access, address);
            let lanes: LaneValues = addresses.iter().map(load).collect();
            let vector = self.build(&lanes);
            return self.convert(Conversion::Bitcast, ty.scalar, vector);
        };
        for (&address, lane) in addresses.iter().zip(self.scalars(stored)) {
            self.out.store(access, address, lane);
        }
        stored
    }

    pub fn atomic(&mut self, op: AtomicOp, access: Access, result: Type, address: Value, operand: Value) -> Value {
        let (ty, args) = (self.ty(operand), [address, operand]);
        let Some(combine) = op.operator().filter(|_| op != AtomicOp::Add) else {
            return self.out.push(Op::Atomic(op, access), ty, &args);
        };
        if let Some(old) = self.native(Op::Atomic(op, access), result, &args) {
            return old;
        }
        let guess = self.out.load(ty, Access { volatile: true, ..access }, address);
        self.repeat(guess, |expander, expected| {
            let replacement = expander.binary(combine, expected, operand);
            let found = expander.out.push(Op::CompareSwap(access), ty, &[address, expected, replacement]);
            (found, expander.compare(Predicate::Ne, found, expected))
        })
    }
}
