//! Moving lanes about, and masks.

use smallvec::SmallVec;
use weftcl_ir::{BinaryOp, Conversion, Op, Operands, Predicate, Scalar, Type, Value};

use super::expander::Expander;

pub type LaneValues = SmallVec<[Value; 16]>;

impl Expander<'_> {
    /// A vector of copies of a scalar. A value that has that many lanes already stays as it is.
    pub fn splat(&mut self, x: Value, lanes: u8) -> Value {
        let ty = self.ty(x);
        if ty.lanes == lanes {
            return x;
        }
        if self.is_wide(ty.with_lanes(lanes)) && !matches!(self.out.function.op(x), Op::Const(_) | Op::Undef) {
            let half = self.out.splat(x, lanes / 2);
            return self.concat(half, half);
        }
        self.out.splat(x, lanes)
    }

    /// The scalar that every lane is known to be a copy of, or else the value itself.
    pub fn unsplat(&mut self, value: Value) -> Value {
        let function = &mut *self.out.function;
        match (function.op(value), function.args(value)) {
            (Op::Splat, &[scalar]) => scalar,
            (Op::Concat, &[lower, upper]) if lower == upper && function.op(lower) == Op::Splat => {
                function.args(lower)[0]
            }
            (op @ Op::Const(_), _) => function.leaf(op, function.ty(value).lane()),
            _ => value,
        }
    }

    pub fn extract(&mut self, vector: Value, lane: u8) -> Value {
        let (source, ty) = (self.unsplat(vector), self.ty(vector));
        if source != vector {
            return source;
        }
        if let Some(bits) = self.out.function.constant_lane(vector, lane.into()) {
            return self.out.constant(ty.lane(), bits);
        }
        if self.is_wide(ty) {
            let half = self.half(vector, lane / (ty.lanes / 2));
            return self.out.extract(half, lane % (ty.lanes / 2));
        }
        self.out.extract(vector, lane)
    }

    pub fn insert(&mut self, vector: Value, lane: u8, x: Value) -> Value {
        let ty = self.ty(vector);
        if ty.scalar == Scalar::Bool {
            return self.on_mask_lanes([vector, x], |expander, [vector, x]| expander.insert(vector, lane, x));
        }
        if !self.is_wide(ty) {
            return self.out.insert(vector, lane, x);
        }
        let mut halves = [0, 1].map(|half| self.half(vector, half));
        let changed = &mut halves[usize::from(lane / (ty.lanes / 2))];
        *changed = self.out.insert(*changed, lane % (ty.lanes / 2), x);
        self.concat(halves[0], halves[1])
    }

    pub fn build(&mut self, lanes: &[Value]) -> Value {
        let ty = self.ty(lanes[0]).with_lanes(lanes.len() as u8);
        if self.is_wide(ty) {
            let (lower, upper) = lanes.split_at(lanes.len() / 2);
            let [lower, upper] = [lower, upper].map(|half| self.build(half));
            return self.concat(lower, upper);
        }
        let others = lanes.iter().filter(|&&x| x != lanes[0]).count();
        if others * 2 >= lanes.len()
            && let Some(vector) = self.native(Op::Build, ty, lanes)
        {
            return vector;
        }
        let mut vector = self.splat(lanes[0], ty.lanes);
        for (lane, &x) in (0..).zip(lanes).filter(|&(_, &x)| x != lanes[0]) {
            vector = self.insert(vector, lane, x);
        }
        vector
    }

    pub fn shuffle(&mut self, x: Value, y: Value, indices: &[u64]) -> Value {
        let ty = self.ty(x);
        if ty.scalar == Scalar::Bool {
            return self.on_mask_lanes([x, y], |expander, [x, y]| expander.shuffle(x, y, indices));
        }
        if !self.is_wide(ty) {
            return self.out.shuffle(x, y, indices);
        }
        let registers = [(x, 0), (x, 1), (y, 0), (y, 1)].map(|(vector, half)| self.half(vector, half));
        let (lower, upper) = indices.split_at(indices.len() / 2);
        let [lower, upper] = [lower, upper].map(|indices| self.shuffle_registers(&registers, indices));
        self.concat(lower, upper)
    }

    /// Picks lanes from any number of registers, merging one more into the result at each step.
    fn shuffle_registers(&mut self, registers: &[Value], indices: &[u64]) -> Value {
        let lanes = indices.len() as u64;
        let source = |index: u64| registers[(index / lanes) as usize];
        let mut result = source(indices[0]);
        let mut merged = Operands::from_slice(&[result]);
        let mut picks: SmallVec<[u64; 8]> = indices.iter().map(|index| index % lanes).collect();
        for register in indices.iter().map(|&index| source(index)) {
            if merged.contains(&register) {
                continue;
            }
            merged.push(register);
            for (pick, &index) in picks.iter_mut().zip(indices).filter(|&(_, &index)| source(index) == register) {
                *pick = lanes + index % lanes;
            }
            result = self.out.shuffle(result, register, &picks);
            picks = (0..lanes).collect();
        }
        if picks.iter().copied().eq(0..lanes) { result } else { self.out.shuffle(result, result, &picks) }
    }

    pub fn permute(&mut self, table: Value, indices: Value) -> Value {
        let ty = self.ty(table);
        if !self.is_native(Op::Permute, ty, &[table, indices]) {
            let indices = self.convert(Conversion::Truncate, Scalar::I32, indices);
            let indices = self.modulo(indices, ty.lanes.into());
            return self.look_up(table, indices);
        }
        if !self.is_wide(ty) {
            return self.out.push(Op::Permute, ty, &[table, indices]);
        }
        let [from_lower, from_upper] = [0, 1].map(|half| {
            let half = self.half(table, half);
            let table = self.concat(half, half);
            self.in_halves(Op::Permute, ty, &[table, indices])
        });
        let half_bit = self.binary_with(BinaryOp::And, indices, (ty.lanes / 2).into());
        let is_lower = self.compare_with(Predicate::Eq, half_bit, 0);
        self.select(is_lower, from_lower, from_upper)
    }

    /// Does a vector operation as one scalar operation for each lane.
    pub fn lane_by_lane(&mut self, op: Op, ty: Type, args: &[Value]) -> Value {
        let scalar = |lane| {
            let args: Operands = args.iter().map(|&arg| self.extract(arg, lane)).collect();
            self.op(op, ty.lane(), &args)
        };
        let lanes: LaneValues = (0..ty.lanes).map(scalar).collect();
        self.build(&lanes)
    }

    /// Runs `change` on masks turned into integers, and turns its result back.
    fn on_mask_lanes(&mut self, masks: [Value; 2], change: impl FnOnce(&mut Self, [Value; 2]) -> Value) -> Value {
        let integers = masks.map(|mask| self.convert(Conversion::SignExtend, Scalar::I32, mask));
        let changed = change(self, integers);
        self.compare_with(Predicate::SLt, changed, 0)
    }

    /// `Not`, `And`, `Or` or `Xor` on masks, in halves if the operands are, or if some are and the uses ask for it.
    pub fn mask_logic(&mut self, op: Op, args: &[Value], prefers_halves: bool) -> Value {
        let ops = || args.iter().map(|&arg| self.out.function.op(arg));
        let has_halves = |op: Op| op == Op::Concat || op.is_constant_or_undef();
        let in_halves = ops().any(|op| op == Op::Concat) && (prefers_halves || ops().all(has_halves));
        let ty = self.ty(args[0]);
        if in_halves { self.in_halves(op, ty, args) } else { self.out.push(op, ty, args) }
    }

    /// `Any` or `All`.
    pub fn reduce_mask(&mut self, op: Op, mask: Value) -> Value {
        let mask = match (self.out.function.op(mask), self.out.function.args(mask)) {
            (Op::Concat, &[lower, upper]) => {
                self.out.binary(if op == Op::Any { BinaryOp::Or } else { BinaryOp::And }, lower, upper)
            }
            _ => mask,
        };
        self.out.push(op, Type::BOOL, &[mask])
    }
}
