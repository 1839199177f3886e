//! One call of one function: a word for each lane of each value, and memory for its slots.

use std::rc::Rc;

use cranelift_entity::{EntityRef, PrimaryMap};

use super::Interpreter;
use crate::{BlockData, Edge, Function, Op, Slot, Value};

/// What all calls of a function share.
pub struct Layout<'a> {
    function: &'a Function,
    /// The first word of each value. The results of a call lie at the call's.
    starts: Vec<u32>,
    /// The words at entry, with the constants in place.
    initial: Vec<u64>,
    /// Each slot's address leaf, and its distance from the start of the slots.
    slot_offsets: Vec<(Value, u64)>,
    slot_bytes: u64,
    slot_align: u64,
}

impl<'a> Layout<'a> {
    pub fn of(interpreter: &Interpreter<'_>, function: &'a Function) -> Self {
        let (mut slot_bytes, mut slot_align) = (0_u64, 1);
        let mut offsets = PrimaryMap::<Slot, u64>::new();
        for slot in function.slots.values() {
            slot_align = slot_align.max(slot.align.into());
            let offset = slot_bytes.next_multiple_of(slot.align.into());
            offsets.push(offset);
            slot_bytes = offset + slot.size;
        }
        let result_words =
            |call: Value, count: usize| match function.op(call) {
                Op::Call(callee) => interpreter.module.functions.get(callee).map_or(0, |callee| {
                    callee.results.iter().take(count).map(|result| usize::from(result.lanes)).sum()
                }),
                _ => 0,
            };
        let (mut starts, mut initial, mut slot_offsets) = (Vec::new(), Vec::new(), Vec::new());
        for (value, inst) in &function.values {
            starts.push(initial.len() as u32);
            let end = initial.len() + usize::from(inst.ty.lanes) + result_words(value, usize::MAX);
            match inst.op {
                Op::Const(bits) => initial.resize(end, bits),
                Op::ConstLanes(list) => initial.extend(function.lane_list(list)),
                Op::GlobalAddress(global) => initial.push(interpreter.addresses[global]),
                Op::SlotAddress(slot) => slot_offsets.extend(offsets.get(slot).map(|&offset| (value, offset))),
                _ => {}
            }
            initial.resize(end, 0);
        }
        for (value, inst) in &function.values {
            if let (Op::CallResult(index), &[call]) = (inst.op, &inst.args[..]) {
                starts[value.index()] = starts[call.index()] + result_words(call, index.into()) as u32;
            }
        }
        Self { function, starts, initial, slot_offsets, slot_bytes, slot_align }
    }
}

pub struct Frame<'a> {
    layout: Rc<Layout<'a>>,
    pub block: &'a BlockData,
    /// The index in `block` of the instruction to run next.
    pub next: usize,
    words: Vec<u64>,
    memory: Vec<u8>,
}

impl<'a> Frame<'a> {
    pub fn new<'l>(layout: Rc<Layout<'a>>, arguments: impl Iterator<Item = &'l [u64]>) -> Self {
        let function = layout.function;
        assert!(function.is_defined(), "{} is called but not defined", function.name);
        let bytes = if function.slots.is_empty() { 0 } else { layout.slot_bytes + layout.slot_align };
        let block = &function.blocks[Function::ENTRY];
        let (mut words, mut memory) = (layout.initial.clone(), vec![0; bytes as usize]);
        let base = (memory.as_mut_ptr() as u64).next_multiple_of(layout.slot_align);
        for &(leaf, offset) in &layout.slot_offsets {
            words[layout.starts[leaf.index()] as usize] = base + offset;
        }
        let mut frame = Self { layout, block, next: 0, words, memory };
        for (&param, lanes) in block.params.iter().zip(arguments) {
            let ty = function.ty(param);
            for (lane, bits) in lanes.iter().take(ty.lanes.into()).enumerate() {
                frame.set_lane(param, lane, bits & ty.scalar.ones());
            }
        }
        frame
    }

    pub fn function(&self) -> &'a Function {
        self.layout.function
    }

    /// Whether an address lies in one of the slots, or just past it.
    pub fn holds(&self, address: u64) -> bool {
        address.wrapping_sub(self.memory.as_ptr() as u64) < self.memory.len() as u64
    }

    #[inline(always)]
    fn start(&self, value: Value) -> usize {
        self.layout.starts[value.index()] as usize
    }

    #[inline(always)]
    pub fn lane(&self, value: Value, lane: usize) -> u64 {
        self.words[self.start(value) + lane]
    }

    #[inline(always)]
    pub fn scalar(&self, value: Value) -> u64 {
        self.lane(value, 0)
    }

    pub fn lanes(&self, value: Value) -> &[u64] {
        &self.words[self.start(value)..][..self.function().ty(value).lanes.into()]
    }

    #[inline(always)]
    pub fn set_lane(&mut self, value: Value, lane: usize, bits: u64) {
        let start = self.start(value);
        self.words[start + lane] = bits;
    }

    pub fn set(&mut self, value: Value, lanes: &[u64]) {
        let start = self.start(value);
        self.words[start..start + lanes.len()].copy_from_slice(lanes);
    }

    /// Moves to another block. All arguments are read before any parameter is written.
    pub fn follow(&mut self, edge: &Edge, scratch: &mut Vec<u64>) {
        scratch.clear();
        edge.args.iter().for_each(|&argument| scratch.extend_from_slice(self.lanes(argument)));
        (self.block, self.next) = (&self.function().blocks[edge.block], 0);
        let mut rest = &scratch[..];
        for &param in &self.block.params {
            let lanes;
            (lanes, rest) = rest.split_at(self.function().ty(param).lanes.into());
            self.set(param, lanes);
        }
    }
}
