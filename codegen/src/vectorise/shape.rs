//! How a value differs between the work-items of a gang.
//!
//! A value whose lanes are lane 0 plus constant offsets is kept as lane 0 alone, in a scalar register, and each
//! operation on it is the scalar one. Offsets survive shifts, masks and extensions when lane 0's known low bits show
//! that all lanes share their high bits. Kandiah et al. use such shapes in "Parsimony".

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use weftcl_ir::abi::SMALL_ALLOCATION;
use weftcl_ir::{BinaryOp, Conversion, Function, Op, Scalar, UnaryOp, Value, eval};

pub(super) type Offsets = SmallVec<[i64; 16]>;

/// An interned list of each lane's distance from lane 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pattern(u32);

impl Pattern {
    pub const ZERO: Self = Self(0);
}

pub(super) struct Patterns {
    lists: Vec<Offsets>,
    interned: FxHashMap<Offsets, Pattern>,
}

impl Patterns {
    pub fn new(lanes: u8) -> Self {
        let mut patterns = Self { lists: Vec::new(), interned: FxHashMap::default() };
        patterns.intern(smallvec::smallvec![0; lanes.into()]);
        patterns
    }

    pub fn intern(&mut self, offsets: Offsets) -> Pattern {
        *self.interned.entry(offsets).or_insert_with_key(|offsets| {
            self.lists.push(offsets.clone());
            Pattern(self.lists.len() as u32 - 1)
        })
    }

    pub fn get(&self, pattern: Pattern) -> &[i64] {
        &self.lists[pattern.0 as usize]
    }

    pub fn lanes(&self) -> u8 {
        self.lists[0].len() as u8
    }

    /// Whether the lanes are `stride` apart.
    pub fn has_stride(&self, pattern: Pattern, stride: i64) -> bool {
        (0..).zip(self.get(pattern)).all(|(lane, &offset)| offset == lane * stride)
    }
}

/// How the lanes of one vector relate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Spread {
    Exact(Pattern),
    /// Mostly so, as after `clamp` or `%`: worth a test at run time.
    Likely(Pattern),
    Any,
}

impl Spread {
    pub const SAME: Self = Self::Exact(Pattern::ZERO);

    pub fn is_exact(self) -> bool {
        matches!(self, Self::Exact(_))
    }

    pub fn pattern(self) -> Option<Pattern> {
        match self {
            Self::Exact(pattern) | Self::Likely(pattern) => Some(pattern),
            Self::Any => None,
        }
    }

    fn weakened(self) -> Self {
        self.pattern().map_or(Self::Any, Self::Likely)
    }
}

/// The dimensions along which a gang's vectors, its *parts*, may hold different values.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct Across(pub [bool; 2]);

impl std::ops::BitOr for Across {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self([self.0[0] | other.0[0], self.0[1] | other.0[1]])
    }
}

/// The lowest `count` bits of lane 0, in every part.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct LowBits {
    count: u32,
    bits: u32,
}

impl LowBits {
    /// Below the sign bit of an `I32`.
    const MOST: u32 = 31;

    pub fn new(count: u32, bits: u64) -> Self {
        let count = count.min(Self::MOST);
        Self { count, bits: bits as u32 & ((1 << count) - 1) }
    }

    fn zeros(self) -> u32 {
        self.bits.trailing_zeros().min(self.count)
    }

    fn meet(self, other: Self) -> Self {
        Self::new(self.count.min(other.count).min((self.bits ^ other.bits).trailing_zeros()), self.bits.into())
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Shape {
    pub spread: Spread,
    pub across: Across,
    pub low: LowBits,
}

impl Shape {
    pub const UNIFORM: Self = Self::new(Spread::SAME, Across([false; 2]));

    pub const fn new(spread: Spread, across: Across) -> Self {
        Self { spread, across, low: LowBits { count: 0, bits: 0 } }
    }

    pub fn constant(bits: u64) -> Self {
        Self { low: LowBits::new(LowBits::MOST, bits), ..Self::UNIFORM }
    }

    /// The same in the whole gang.
    pub fn is_uniform(self) -> bool {
        self.spread == Spread::SAME && self.across == Across::default()
    }

    /// The shape of a value that is one or the other, in all lanes alike.
    pub fn meet(self, other: Self) -> Self {
        let spread = match (self.spread, other.spread) {
            (a, b) if a == b => a,
            (a, b) if a.pattern() == b.pattern() => a.weakened(),
            _ => Spread::Any,
        };
        Self { spread, across: self.across | other.across, low: self.low.meet(other.low) }
    }

    /// The shape of a value that each lane takes from its own choice of values of this shape.
    pub fn mixed(self, across: Across) -> Self {
        let spread = if self.spread.pattern() == Some(Pattern::ZERO) { Spread::Any } else { self.spread.weakened() };
        Self::new(spread, across)
    }
}

/// The shape of a pure instruction or a load, from those of its operands.
pub(super) fn of_inst(function: &Function, inst: Value, operands: &[Shape], patterns: &mut Patterns) -> Shape {
    let across = operands.iter().fold(Across::default(), |across, shape| across | shape.across);
    let rule = Rule { function, inst, operands, patterns };
    let spread = if operands.iter().all(|shape| shape.spread == Spread::SAME) {
        Spread::SAME
    } else if operands.iter().all(|shape| shape.spread.pattern() == Some(Pattern::ZERO)) {
        Spread::Likely(Pattern::ZERO)
    } else if function.ty(inst).scalar.is_int() {
        rule.spread().unwrap_or(Spread::Any)
    } else {
        Spread::Any
    };
    let low = if spread.is_exact() { low_bits(function, inst, operands) } else { LowBits::default() };
    Shape { spread, across, low }
}

fn low_bits(function: &Function, inst: Value, operands: &[Shape]) -> LowBits {
    use BinaryOp::*;
    let scalar = function.ty(inst).scalar;
    let low = |index: usize| operands[index].low;
    let (count, bits) = match function.op(inst) {
        _ if !scalar.is_int() => (0, 0),
        Op::Binary(op) => {
            let (x, y) = (low(0), low(1));
            let constant = function.as_constant(function.args(inst)[1]);
            let shift = constant.map(|count| count as u32 % scalar.bits());
            let both = x.count.min(y.count);
            let (x_bits, y_bits) = (u64::from(x.bits), u64::from(y.bits));
            match (op, shift) {
                (Add, _) => (both, x_bits + y_bits),
                (Sub, _) => (both, x_bits.wrapping_sub(y_bits)),
                (Mul, _) => ((x.count + y.zeros()).min(y.count + x.zeros()), x_bits * y_bits),
                (And, _) => (both.max(x.zeros()).max(y.zeros()), x_bits & y_bits),
                (Or, _) => (both, x_bits | y_bits),
                (Xor, _) => (both, x_bits ^ y_bits),
                (Shl, Some(shift)) => (x.count + shift, x_bits << shift),
                (LShr | AShr, Some(shift)) => (x.count.min(scalar.bits()).saturating_sub(shift), x_bits >> shift),
                (URem, _) if constant.is_some_and(|divisor| divisor != 0) => (x.count.min(y.zeros()), x_bits),
                _ => (0, 0),
            }
        }
        Op::Convert(Conversion::Truncate | Conversion::ZeroExtend | Conversion::SignExtend) => {
            (low(0).count.min(function.ty(function.args(inst)[0]).scalar.bits()), low(0).bits.into())
        }
        Op::Select => return low(1).meet(low(2)),
        _ => (0, 0),
    };
    LowBits::new(count.min(scalar.bits()), bits)
}

/// Works out the spread of an integer instruction, some of whose operands differ between lanes.
struct Rule<'a> {
    function: &'a Function,
    inst: Value,
    operands: &'a [Shape],
    patterns: &'a mut Patterns,
}

impl Rule<'_> {
    fn spread(mut self) -> Option<Spread> {
        use BinaryOp::*;
        let bits = self.scalar().bits();
        match self.function.op(self.inst) {
            Op::Binary(Add | PtrAdd) => self.linear(&[1, 1]),
            Op::Binary(Sub) => self.linear(&[1, -1]),
            Op::Unary(UnaryOp::Neg | UnaryOp::Not) => self.linear(&[-1]),
            Op::Convert(Conversion::Truncate) => self.linear(&[1]),
            Op::Binary(PtrOffset) => {
                let near = self.offsets(1)?.iter().all(|offset| offset.unsigned_abs() < SMALL_ALLOCATION / 4);
                self.linear(&[1, 1]).filter(|_| near)
            }
            Op::Binary(Mul) => match (self.constant(0), self.constant(1)) {
                (_, Some(factor)) => self.linear(&[factor as i64, 0]),
                (Some(factor), _) => self.linear(&[0, factor as i64]),
                _ => None,
            },
            Op::Binary(Shl) => self.linear(&[1 << (self.constant(1)? % u64::from(bits)), 0]),
            Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend) => {
                let spread = self.operands[0].spread;
                Some(if self.low_lanes(0, u32::MAX).is_some() { spread } else { spread.weakened() })
            }
            Op::Binary(op @ (And | Or | Xor)) => self.bitwise(op).or_else(|| self.mostly_unchanged(op)),
            Op::Binary(LShr | AShr) => self.shift_right(self.constant(1).map(|count| count as u32 % bits)),
            Op::Binary(op @ (UDiv | URem | SDiv | SRem)) => self.division(op),
            Op::Binary(SMin | SMax | UMin | UMax) => self.either(0, 1).map(Spread::Likely),
            Op::Unary(UnaryOp::Abs) => Some(self.operands[0].spread.weakened()),
            Op::Select
                if self.operands[0].spread == Spread::SAME && self.operands[1].spread == self.operands[2].spread =>
            {
                Some(self.operands[1].spread)
            }
            Op::Select => self.either(1, 2).filter(|&pattern| pattern != Pattern::ZERO).map(Spread::Likely),
            _ => None,
        }
    }

    fn scalar(&self) -> Scalar {
        self.function.ty(self.inst).scalar
    }

    fn constant(&self, operand: usize) -> Option<u64> {
        self.function.as_constant(self.function.args(self.inst)[operand])
    }

    fn offsets(&self, operand: usize) -> Option<&[i64]> {
        Some(self.patterns.get(self.operands[operand].spread.pattern()?))
    }

    /// The pattern of lanes with these values, or any that differ from them by the same amount.
    fn pattern_of(&mut self, lanes: &[i64]) -> Pattern {
        let scalar = self.scalar();
        self.patterns.intern(lanes.iter().map(|lane| scalar.signed(lane.wrapping_sub(lanes[0]) as u64)).collect())
    }

    fn linear(&mut self, factors: &[i64]) -> Option<Spread> {
        let mut sum = Offsets::from_slice(self.patterns.get(Pattern::ZERO));
        for (operand, &factor) in factors.iter().enumerate() {
            for (total, &offset) in sum.iter_mut().zip(self.offsets(operand)?) {
                *total = total.wrapping_add(offset.wrapping_mul(factor));
            }
        }
        let spread = Spread::Exact(self.pattern_of(&sum));
        Some(if self.operands.iter().all(|shape| shape.spread.is_exact()) { spread } else { spread.weakened() })
    }

    /// The low bits of each lane, at most `count` of them, if all lanes share the rest and the sign.
    fn low_lanes(&self, operand: usize, count: u32) -> Option<Offsets> {
        let shape = self.operands[operand];
        let scalar = self.function.ty(self.function.args(self.inst)[operand]).scalar;
        let low = LowBits::new(shape.low.count.min(count).min(scalar.bits() - 1), shape.low.bits.into());
        let lanes: Offsets = self.offsets(operand)?.iter().map(|offset| offset.wrapping_add(low.bits.into())).collect();
        (shape.spread.is_exact() && lanes.iter().all(|lane| (0..1 << low.count).contains(lane))).then_some(lanes)
    }

    fn bitwise(&mut self, op: BinaryOp) -> Option<Spread> {
        let count = self.operands[0].low.count.min(self.operands[1].low.count);
        let (x, y) = (self.low_lanes(0, count)?, self.low_lanes(1, count)?);
        let lane = |(&x, &y): (&i64, &i64)| eval::binary(op, Scalar::I64, x as u64, y as u64) as i64;
        let lanes: Offsets = x.iter().zip(&y).map(lane).collect();
        Some(Spread::Exact(self.pattern_of(&lanes)))
    }

    /// A uniform mask mostly keeps the low bits, and uniform flags mostly lie above them.
    fn mostly_unchanged(&self, op: BinaryOp) -> Option<Spread> {
        let pattern = self.either(0, 1)?;
        let span = self.patterns.get(pattern).iter().map(|offset| offset.unsigned_abs()).max()?;
        let low_bits = span.checked_next_power_of_two()?.saturating_mul(2) - 1;
        let wanted = if op == BinaryOp::And { low_bits } else { 0 };
        let harmless = self.constant(1).is_none_or(|bits| bits & low_bits == wanted);
        let uniform_operand = self.operands.iter().any(|shape| shape.spread.pattern() == Some(Pattern::ZERO));
        (harmless && uniform_operand).then_some(Spread::Likely(pattern))
    }

    fn shift_right(&mut self, shift: Option<u32>) -> Option<Spread> {
        if let (Some(shift), Some(lanes)) = (shift, self.low_lanes(0, u32::MAX)) {
            let lanes: Offsets = lanes.iter().map(|lane| lane >> shift).collect();
            return Some(Spread::Exact(self.pattern_of(&lanes)));
        }
        let by_uniform = self.operands[1].spread == Spread::SAME;
        (by_uniform && self.spans_little_of(shift.map(|shift| 1 << shift))?).then_some(Spread::Likely(Pattern::ZERO))
    }

    fn division(&self, op: BinaryOp) -> Option<Spread> {
        let divisor = self.constant(1);
        let is_quotient = matches!(op, BinaryOp::UDiv | BinaryOp::SDiv);
        let pattern = if is_quotient { Pattern::ZERO } else { self.operands[0].spread.pattern()? };
        let aligned = |divisor: u64| divisor != 0 && self.low_lanes(0, divisor.trailing_zeros()).is_some();
        if matches!(op, BinaryOp::UDiv | BinaryOp::URem) && divisor.is_some_and(aligned) {
            return Some(Spread::Exact(pattern));
        }
        let by_uniform = self.operands[1].spread.pattern() == Some(Pattern::ZERO);
        (by_uniform && self.spans_little_of(divisor)?).then_some(Spread::Likely(pattern))
    }

    /// Whether the first operand's lanes mostly fall between the same two multiples of `period`.
    fn spans_little_of(&self, period: Option<u64>) -> Option<bool> {
        let span = self.offsets(0)?.iter().map(|offset| offset.unsigned_abs()).max()?;
        Some(period.is_none_or(|period| span < period / 2))
    }

    /// The pattern that two operands share, or that of one if the other is the same in all lanes.
    fn either(&self, first: usize, second: usize) -> Option<Pattern> {
        match (self.operands[first].spread.pattern()?, self.operands[second].spread.pattern()?) {
            (Pattern::ZERO, pattern) | (pattern, Pattern::ZERO) => Some(pattern),
            (a, b) => (a == b).then_some(a),
        }
    }
}
