//! Lane-wise arithmetic in vector registers, which also hold the scalar floats.

use smallvec::SmallVec;
use weftcl_ir::{BinaryOp, Conversion, Op, UnaryOp, Value};

use super::super::machine::{Inst, Reg, Source, Symmetry};
use super::super::opcodes::{self, Family};
use super::Selector;

/// The instruction for an operation, and its immediate.
pub(super) fn unary_family(op: UnaryOp) -> Option<(&'static Family, Option<u8>)> {
    /// Keeps `vroundps` from signalling an inexact result.
    const QUIET: u8 = 8;
    Some(match op {
        UnaryOp::Abs => (&opcodes::ABS, None),
        UnaryOp::LeadingZeros => (&opcodes::LEADING_ZEROS, None),
        UnaryOp::PopCount => (&opcodes::POP_COUNT, None),
        UnaryOp::Sqrt => (&opcodes::SQRT, None),
        UnaryOp::RsqrtEstimate => (&opcodes::RSQRT_ESTIMATE, None),
        UnaryOp::RecipEstimate => (&opcodes::RECIP_ESTIMATE, None),
        UnaryOp::Rint => (&opcodes::ROUND, Some(QUIET)),
        UnaryOp::Floor => (&opcodes::ROUND, Some(QUIET | 1)),
        UnaryOp::Ceil => (&opcodes::ROUND, Some(QUIET | 2)),
        UnaryOp::Trunc => (&opcodes::ROUND, Some(QUIET | 3)),
        _ => return None,
    })
}

pub(super) fn binary_family(op: BinaryOp) -> Option<&'static Family> {
    Some(match op {
        BinaryOp::Add | BinaryOp::PtrAdd => &opcodes::ADD,
        BinaryOp::Sub => &opcodes::SUB,
        BinaryOp::Mul => &opcodes::MUL,
        BinaryOp::SMulWide => &opcodes::MUL_EVEN_SIGNED,
        BinaryOp::UMulWide => &opcodes::MUL_EVEN_UNSIGNED,
        BinaryOp::SMin => &opcodes::SMIN,
        BinaryOp::SMax => &opcodes::SMAX,
        BinaryOp::UMin => &opcodes::UMIN,
        BinaryOp::UMax => &opcodes::UMAX,
        BinaryOp::And => &opcodes::AND,
        BinaryOp::Or => &opcodes::OR,
        BinaryOp::Xor => &opcodes::XOR,
        BinaryOp::Shl => &opcodes::SHL,
        BinaryOp::LShr => &opcodes::LSHR,
        BinaryOp::AShr => &opcodes::ASHR,
        BinaryOp::RotateLeft => &opcodes::ROTATE,
        BinaryOp::FAdd => &opcodes::FADD,
        BinaryOp::FSub => &opcodes::FSUB,
        BinaryOp::FMul => &opcodes::FMUL,
        BinaryOp::FDiv => &opcodes::FDIV,
        _ => return None,
    })
}

/// The truth tables of the three sources of `vpternlogd`.
const SOURCE_TABLES: [u8; 3] = [0xf0, 0xcc, 0xaa];

/// The immediate of `vpshufd` that copies each odd lane into the even one below it.
const ODD_LANES: u8 = 0b11_11_01_01;

/// A tree of bitwise operations with at most three distinct leaves.
#[derive(Default)]
struct Tree {
    leaves: SmallVec<[Value; 3]>,
    /// With their truth tables still to be worked out, as the order of the leaves is chosen last.
    operations: SmallVec<[Value; 8]>,
}

impl Selector<'_> {
    pub(super) fn vector_unary(&mut self, result: Reg, op: UnaryOp, value: Value) -> Option<Inst> {
        let (x, ty) = (self.arg(value, 0), self.ty(value));
        let sign = 1 << (ty.scalar.bits() - 1);
        let (family, bits) = match op {
            UnaryOp::Not if self.isa.is_avx512() => return Some(self.ternary(result, value, &self.tree(value))),
            UnaryOp::Not => (&opcodes::XOR, ty.scalar.ones()),
            UnaryOp::FNeg => (&opcodes::XOR, sign),
            UnaryOp::FAbs => (&opcodes::AND, sign - 1),
            UnaryOp::Neg => {
                let zero = self.constant(ty, 0);
                return Some(self.member(&opcodes::SUB, ty).def(result).read(zero).source(self.source(x)));
            }
            _ => {
                let (family, immediate) = unary_family(op)?;
                let inst = self.member(family, ty).def(result);
                let inst = self.sole_source(inst, x);
                return Some(immediate.into_iter().fold(inst, Inst::byte));
            }
        };
        let bits = self.constant(self.isa.integers(ty), bits).viewed(result.view);
        Some(self.member(family, ty).def(result).read(self.reg(x)).read_anywhere(bits))
    }

    /// Gives an instruction its only source. Scalar forms copy their upper lanes from a second one; naming the same
    /// register twice keeps them from waiting for anything else.
    pub(super) fn sole_source(&mut self, inst: Inst, x: Value) -> Inst {
        if self.ty(x).is_vector() { inst.source(self.source(x)) } else { inst.read(self.reg(x)).read(self.reg(x)) }
    }

    pub(super) fn vector_binary(&mut self, result: Reg, op: BinaryOp, value: Value) -> Option<Inst> {
        let ty = self.ty(value);
        let args = self.args(value);
        let [x, y] = if op.is_commutative() { self.commuted(args) } else { args };
        match op {
            BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr | BinaryOp::RotateLeft => {
                return self.vector_shift(result, op, args);
            }
            BinaryOp::SMulHigh => return Some(self.multiply_high_dwords(result, &opcodes::MUL_EVEN_SIGNED, [x, y])),
            BinaryOp::UMulHigh => return Some(self.multiply_high_dwords(result, &opcodes::MUL_EVEN_UNSIGNED, [x, y])),
            BinaryOp::And | BinaryOp::Or | BinaryOp::Xor => {
                if let Some(inst) = self.combined_logic(result, op, value) {
                    return Some(inst);
                }
            }
            _ => {}
        }
        let inst = self.member(binary_family(op)?, ty).def(result).read(self.reg(x)).source(self.source(y));
        Some(if op.is_commutative() { inst.symmetric(Symmetry::Commutative) } else { inst })
    }

    /// One instruction for a bitwise operation and others that feed it.
    fn combined_logic(&mut self, result: Reg, op: BinaryOp, value: Value) -> Option<Inst> {
        let tree = self.isa.is_avx512().then(|| self.tree(value));
        if op == BinaryOp::And && tree.as_ref().is_none_or(|tree| tree.leaves.len() < 3) {
            let [x, y] = self.args(value);
            for (inverse, other) in [(x, y), (y, x)] {
                if let (inverted, true) = self.strip(inverse, UnaryOp::Not) {
                    let and_not = self.member(&opcodes::AND_NOT, self.ty(value)).def(result);
                    return Some(and_not.read(self.reg(inverted)).source(self.source(other)));
                }
            }
        }
        tree.filter(|tree| tree.operations.len() > 1).map(|tree| self.ternary(result, value, &tree))
    }

    /// The deepest tree under a bitwise operation.
    fn tree(&self, root: Value) -> Tree {
        let mut tree = Tree::default();
        // At depth 1 there are at most two leaves, so some depth succeeds.
        (1..=4).rev().find(|&depth| self.grow(&mut tree, root, depth));
        tree
    }

    /// Adds an operation with its operands to a tree, or else leaves the tree as it was.
    fn grow(&self, tree: &mut Tree, value: Value, depth: u32) -> bool {
        let before = (tree.leaves.len(), tree.operations.len());
        tree.operations.push(value);
        for index in 0..self.function.args(value).len() {
            let arg = self.arg(value, index);
            let is_inner = match self.op(arg) {
                Op::Unary(UnaryOp::Not) => true,
                Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor) => self.is_foldable(arg),
                _ => false,
            };
            if tree.leaves.contains(&arg) || (is_inner && depth > 1 && self.grow(tree, arg, depth - 1)) {
                continue;
            }
            if tree.leaves.len() == 3 {
                tree.leaves.truncate(before.0);
                tree.operations.truncate(before.1);
                return false;
            }
            tree.leaves.push(arg);
        }
        true
    }

    fn ternary(&mut self, result: Reg, root: Value, tree: &Tree) -> Inst {
        let leaves: [Value; 3] = std::array::from_fn(|index| tree.leaves[index % tree.leaves.len()]);
        let sources = self.three_address_order(leaves, None).map(|index| leaves[index]);
        let table = self.truth_table(root, &sources);
        let inst = self.member(&opcodes::TERNARY, self.ty(root));
        self.three_sources(inst, result, sources).byte(table).symmetric(Symmetry::Ternary)
    }

    fn truth_table(&self, value: Value, sources: &[Value; 3]) -> u8 {
        if let Some(index) = sources.iter().position(|&source| source == value) {
            return SOURCE_TABLES[index];
        }
        let table = |index| self.truth_table(self.arg(value, index), sources);
        match self.op(value) {
            Op::Binary(BinaryOp::And) => table(0) & table(1),
            Op::Binary(BinaryOp::Or) => table(0) | table(1),
            Op::Binary(BinaryOp::Xor) => table(0) ^ table(1),
            _ => !table(0),
        }
    }

    /// Orders three sources, of which the first is overwritten and the last may be in memory.
    fn three_address_order(&self, sources: [Value; 3], overwritten: Option<Value>) -> [usize; 3] {
        let gain = |&index: &usize| {
            let source = sources[index];
            let dies = self.dies_here(source) && self.memory_rank(source) < 2;
            // Overwriting what a loop carries leaves the new value where the next round wants it.
            (Some(source) == overwritten, dies, dies && self.op(source) == Op::Param, self.memory_rank(source) >= 2)
        };
        let first = (0..3).max_by_key(gain).unwrap_or(0);
        let [second, third] = [(first + 1) % 3, (first + 2) % 3];
        let swaps = self.memory_rank(sources[second]) > self.memory_rank(sources[third]);
        if swaps { [first, third, second] } else { [first, second, third] }
    }

    fn three_sources(&mut self, inst: Inst, result: Reg, [first, second, third]: [Value; 3]) -> Inst {
        let inst = inst.update(result, self.reg(first)).read(self.reg(second));
        if third == first || third == second { inst.read(self.reg(third)) } else { inst.source(self.source(third)) }
    }

    /// If `overwritten` is an operand, it is the one that the result replaces.
    pub(super) fn fma(&mut self, result: Reg, value: Value, overwritten: Option<Value>) -> Inst {
        let [(x, negates_x), (y, negates_y), (z, negates_z)] =
            self.args(value).map(|arg| self.strip(arg, UnaryOp::FNeg));
        let order = self.three_address_order([x, y, z], overwritten);
        let addend = order.iter().position(|&index| index == 2).unwrap_or(0);
        let families = &opcodes::FMA[usize::from(negates_x != negates_y)][usize::from(negates_z)];
        let forms = families.each_ref().map(|family| self.isa.member(family, self.ty(value)));
        let inst = Inst::new(forms[addend]).symmetric(Symmetry::Fma(forms));
        self.three_sources(inst, result, order.map(|index| [x, y, z][index]))
    }

    fn vector_shift(&mut self, result: Reg, op: BinaryOp, [x, count]: [Value; 2]) -> Option<Inst> {
        let ty = self.ty(x);
        if let Some(count) = self.count(count) {
            let family = match op {
                BinaryOp::Shl => &opcodes::SHL_BY,
                BinaryOp::LShr => &opcodes::LSHR_BY,
                BinaryOp::AShr => &opcodes::ASHR_BY,
                _ if self.isa.is_avx512() => &opcodes::ROTATE_BY,
                _ => {
                    let (size, turn) = (ty.scalar.bytes() as u8, count / 8);
                    return Some(
                        self.shuffle_bytes(result, x, |byte| byte / size * size + (byte + size - turn) % size),
                    );
                }
            };
            let x = if self.isa.is_avx512() { self.source(x) } else { Source::Register(self.reg(x)) };
            return Some(self.member(family, ty).def(result).source(x).byte(count));
        }
        // The rotation takes its count modulo the width, but the shifts do not.
        let limit = u64::from(ty.scalar.bits() - 1);
        let count = match self.op(count) {
            _ if op == BinaryOp::RotateLeft => self.source(self.unreduced(count)),
            _ if self.upper_bound(count) <= limit => self.source(count),
            Op::ConstLanes(list) => {
                let counts: Vec<u64> = self.function.lane_list(list).iter().map(|count| count & limit).collect();
                Source::Anywhere(self.constant_lanes(ty, &counts))
            }
            _ => {
                let reduce = self.member(&opcodes::AND, ty).def(self.vector()).read(self.reg(count));
                Source::Register(reduce.read_anywhere(self.constant(ty, limit)).result(self))
            }
        };
        Some(self.member(binary_family(op)?, ty).def(result).read(self.reg(x)).source(count))
    }

    /// Takes each byte from the place, in the same 16 bytes, that `origin` gives for its own.
    pub(super) fn shuffle_bytes(&mut self, result: Reg, x: Value, origin: impl Fn(u8) -> u8) -> Inst {
        let word = |index: u8| u32::from_le_bytes([0, 1, 2, 3].map(|byte| origin(4 * index + byte))).into();
        let origins = self.constant_lanes(self.isa.dwords(), &[0, 1, 2, 3].map(word));
        self.inst(opcodes::SHUFFLE_BYTES).def(result).read(self.reg(x)).read_anywhere(origins)
    }

    /// A number that no lane exceeds, judging by the last operation alone.
    pub(super) fn upper_bound(&self, value: Value) -> u64 {
        let ones = self.ty(value).scalar.ones();
        match self.op(value) {
            Op::Const(bits) => bits,
            Op::Splat => self.upper_bound(self.arg(value, 0)),
            Op::Binary(BinaryOp::And) => self.function.as_constant(self.arg(value, 1)).unwrap_or(ones),
            Op::Binary(BinaryOp::LShr) => ones >> self.count(self.arg(value, 1)).unwrap_or(0),
            Op::Convert(Conversion::ZeroExtend) => self.ty(self.arg(value, 0)).scalar.ones(),
            _ => ones,
        }
    }

    /// A vector whose even 32-bit lanes are the odd ones of `x`.
    fn odd_lanes(&mut self, x: Value) -> Reg {
        match self.op(x) {
            Op::Const(_) | Op::Splat => self.reg(x),
            _ => self.inst(opcodes::SHUFFLE_DWORDS).def(self.vector()).read(self.reg(x)).byte(ODD_LANES).result(self),
        }
    }

    fn multiply_high_dwords(&mut self, result: Reg, multiply: &Family, [x, y]: [Value; 2]) -> Inst {
        let factors = [[self.reg(x), self.reg(y)], [self.odd_lanes(x), self.odd_lanes(y)]];
        let [even, odd] = factors
            .map(|[x, y]| self.member(multiply, self.isa.qwords()).def(self.vector()).read(x).read(y).result(self));
        let lanes = self.isa.lanes();
        let uppers: SmallVec<[u8; 16]> = (0..lanes).map(|lane| (lane | 1) + lanes * (lane & 1)).collect();
        self.shuffle_two(result, even, odd, &uppers)
    }
}
