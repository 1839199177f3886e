//! Operations that move lanes or read masks, in Cranelift's IR.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::{self as clif, InstBuilder, types};
use weftcl_ir::{Conversion, Op, Scalar, Type, Value};

use super::IS_X86;
use super::translate::{Translator, clif_type};

impl Translator<'_> {
    /// `None` if `op` is not such an operation.
    pub fn move_lanes(&mut self, op: Op, ty: Type, args: &[Value]) -> Option<clif::Value> {
        let (source, to, is_mask) = (self.source, clif_type(ty), ty.scalar == Scalar::Bool);
        let x = self.value(*args.first()?);
        Some(match op {
            Op::Splat => {
                let lane = if is_mask { self.spread_bool(to.lane_type(), x) } else { x };
                self.ins().splat(to, lane)
            }
            Op::Extract(lane) => {
                let lane = self.ins().extractlane(x, lane);
                if is_mask { self.ins().icmp_imm_u(IntCC::NotEqual, lane, 0) } else { lane }
            }
            Op::Insert(lane) => {
                let scalar = self.value(args[1]);
                self.ins().insertlane(x, scalar, lane)
            }
            Op::Shuffle(list) => {
                let (indices, y) = (source.lane_list(list), self.value(args[1]));
                let size = 4 / indices.len();
                let words = std::array::from_fn(|word| (indices[word / size] as usize * size + word % size) as u8);
                self.shuffle_words(to, x, y, words)
            }
            Op::Permute => self.permute(x, args[1]),
            Op::Half(half) if is_mask && IS_X86 => {
                self.shuffle_words(to, x, x, [0, 0, 1, 1].map(|word| word + 2 * half))
            }
            Op::Half(half) if is_mask => self.widen(x, half, true),
            Op::Half(0) => x,
            Op::Half(_) => self.shuffle_words(to, x, x, [2, 3, 6, 7]),
            Op::Concat => {
                // Truncation picks the even words, so one shuffle does it and joins the halves.
                let [(lower, lower_step), (upper, upper_step)] = [args[0], args[1]].map(|half| match source.op(half) {
                    Op::Convert(Conversion::Truncate) => (self.value(source.args(half)[0]), 2),
                    _ => (self.value(half), if is_mask { 2 } else { 1 }),
                });
                self.shuffle_words(to, lower, upper, [0, lower_step, 4, 4 + upper_step])
            }
            Op::MaskBits => self.ins().vhigh_bits(types::I32, x),
            Op::Any | Op::All if IS_X86 => {
                let bits = self.ins().vhigh_bits(types::I32, x);
                let every_lane = (1 << source.ty(args[0]).lanes) - 1;
                let (condition, other) = if op == Op::Any { (IntCC::NotEqual, 0) } else { (IntCC::Equal, every_lane) };
                self.ins().icmp_imm_u(condition, bits, other)
            }
            Op::Any => self.ins().vany_true(x),
            Op::All => self.ins().vall_true(x),
            _ => return None,
        })
    }

    fn permute(&mut self, table: clif::Value, indices: Value) -> clif::Value {
        let indices = self.value(indices);
        let [lane_mask, each_byte, byte_numbers] =
            [3, 0x0404_0404, 0x0302_0100].map(|bits| self.vector_constant(types::I32X4, |_| bits));
        let lanes = self.ins().band(indices, lane_mask);
        let starts = self.ins().imul(lanes, each_byte);
        let picks = self.ins().iadd(starts, byte_numbers);
        let [bytes, picks] = [table, picks].map(|vector| self.bitcast(types::I8X16, vector));
        let permuted = if IS_X86 { self.ins().x86_pshufb(bytes, picks) } else { self.ins().swizzle(bytes, picks) };
        self.bitcast(self.type_of(table), permuted)
    }

    pub fn bitcast(&mut self, to: clif::Type, x: clif::Value) -> clif::Value {
        let flags = clif::MemFlagsData::new().with_endianness(clif::Endianness::Little);
        if self.type_of(x) == to { x } else { self.ins().bitcast(to, flags, x) }
    }

    /// Picks four 32-bit words from `x` followed by `y`.
    pub fn shuffle_words(&mut self, to: clif::Type, x: clif::Value, y: clif::Value, words: [u8; 4]) -> clif::Value {
        let words = if IS_X86 && x == y { words.map(|word| word % 4) } else { words };
        let sides = words.map(|word| word / 4);
        let is_blend = self.cpu.has_rounding && words.map(|word| word % 4) == [0, 1, 2, 3];
        let is_window = self.cpu.has_byte_shuffle && words.windows(2).all(|pair| pair[1] == pair[0] + 1);
        let is_one_instruction = (sides[0] == sides[1] && sides[2] == sides[3])
            || matches!(words, [0, 4, 1, 5] | [2, 6, 3, 7])
            || is_blend
            || is_window;
        if IS_X86 && !is_one_instruction {
            // Three `shufps` make any order, where Cranelift would need two byte shuffles and their tables.
            let [lower, upper] = [0, 2].map(|start| {
                let [first, second] = [words[start], words[start + 1]];
                self.shuffle_words(to, x, y, [first, first, second, second])
            });
            return self.shuffle_words(to, lower, upper, [0, 2, 4, 6]);
        }
        self.shuffle_bytes(to, x, y, std::array::from_fn(|byte| words[byte / 4] * 4 + byte as u8 % 4))
    }

    pub fn shuffle_bytes(&mut self, to: clif::Type, x: clif::Value, y: clif::Value, picks: [u8; 16]) -> clif::Value {
        let first = self.bitcast(types::I8X16, x);
        let second = if x == y { first } else { self.bitcast(types::I8X16, y) };
        let picks = self.cursor.func.dfg.immediates.push(picks.as_slice().into());
        let shuffled = self.ins().shuffle(first, second, picks);
        self.bitcast(to, shuffled)
    }
}
