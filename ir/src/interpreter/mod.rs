//! Runs verified IR of any stage on host memory: the reference that every transformation is judged by.
//!
//! Work-items run one at a time, each with its own stack of frames, and give way to the next at a barrier.

mod frame;
mod step;

use std::ops::Range;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;

use self::frame::{Frame, Layout};
use crate::abi::{NdRange, Printer};
use crate::{Func, Function, Global, Lanes, Module, Op, Query, Space, Terminator};

pub struct Interpreter<'a> {
    pub module: &'a Module,
    /// Where each global lies, local ones too.
    pub addresses: &'a SecondaryMap<Global, u64>,
    /// What [`Op::SpaceOf`] counts as local.
    pub local_memory: Range<u64>,
    pub has_fma: bool,
    pub printer: &'a dyn Printer,
}

impl Interpreter<'_> {
    /// Runs one work-group to its end.
    ///
    /// # Safety
    /// Every access and [`Op::CallAddress`] that the code makes is valid, and every function it calls is defined.
    pub unsafe fn run_group(&self, kernel: Func, arguments: &[Lanes], range: &NdRange, group: [u64; 3]) {
        let mut group = Group::new(self, range, group);
        let layout = group.layout(kernel);
        let [width, height, depth] = group.size;
        let mut waiting = Vec::new();
        for index in 0..width * height * depth {
            let mut item =
                WorkItem::new([index % width, index / width % height, index / (width * height)], &layout, arguments);
            // SAFETY: the caller vouches for the code.
            if unsafe { group.resume(&mut item) }.is_none() {
                waiting.push(item);
            }
        }
        while !waiting.is_empty() {
            // SAFETY: as above.
            waiting.retain_mut(|item| unsafe { group.resume(item) }.is_none());
        }
    }

    /// Runs a function, which need not be in the module, as the only work-item of a launch.
    ///
    /// # Safety
    /// As for [`Self::run_group`].
    pub unsafe fn call(&self, function: &Function, arguments: &[Lanes]) -> Vec<Lanes> {
        let range = NdRange { dimensions: 1, offset: [0; 3], global: [1; 3], local: [1; 3] };
        let mut group = Group::new(self, &range, [0; 3]);
        let mut item = WorkItem::new([0; 3], &Rc::new(Layout::of(self, function)), arguments);
        loop {
            // SAFETY: the caller vouches for the code.
            if let Some(results) = unsafe { group.resume(&mut item) } {
                return results;
            }
        }
    }
}

struct WorkItem<'a> {
    local_id: [u64; 3],
    frame: Frame<'a>,
    /// Each stands just after its call.
    callers: Vec<Frame<'a>>,
}

impl<'a> WorkItem<'a> {
    fn new(local_id: [u64; 3], layout: &Rc<Layout<'a>>, arguments: &[Lanes]) -> Self {
        Self {
            local_id,
            frame: Frame::new(layout.clone(), arguments.iter().map(|lanes| &lanes[..])),
            callers: Vec::new(),
        }
    }
}

struct Group<'a> {
    interpreter: &'a Interpreter<'a>,
    range: &'a NdRange,
    id: [u64; 3],
    size: [u64; 3],
    layouts: SecondaryMap<Func, Option<Rc<Layout<'a>>>>,
}

impl<'a> Group<'a> {
    fn new(interpreter: &'a Interpreter<'a>, range: &'a NdRange, id: [u64; 3]) -> Self {
        let size = std::array::from_fn(|axis| range.local[axis].min(range.global[axis] - id[axis] * range.local[axis]));
        Self { interpreter, range, id, size, layouts: SecondaryMap::new() }
    }

    fn layout(&mut self, func: Func) -> Rc<Layout<'a>> {
        let make = || Rc::new(Layout::of(self.interpreter, &self.interpreter.module.functions[func]));
        self.layouts[func].get_or_insert_with(make).clone()
    }

    /// Runs to the next barrier, or to the end and its results.
    unsafe fn resume(&mut self, item: &mut WorkItem<'a>) -> Option<Vec<Lanes>> {
        let mut scratch = Vec::new();
        loop {
            let frame = &mut item.frame;
            let function = frame.function();
            let Some(&value) = frame.block.insts.get(frame.next) else {
                match &frame.block.terminator {
                    Terminator::Jump(edge) => frame.follow(edge, &mut scratch),
                    Terminator::Branch(condition, edges) => {
                        frame.follow(&edges[usize::from(frame.scalar(*condition) == 0)], &mut scratch);
                    }
                    Terminator::Return(values) => {
                        let results = values.iter().map(|&value| frame.lanes(value));
                        let Some(mut caller) = item.callers.pop() else {
                            return Some(results.map(Lanes::from).collect());
                        };
                        let results: SmallVec<[u64; 16]> = results.flatten().copied().collect();
                        caller.set(caller.block.insts[caller.next - 1], &results);
                        item.frame = caller;
                    }
                    Terminator::Open => unreachable!("verified IR has no open block"),
                }
                continue;
            };
            frame.next += 1;
            let inst = &function.values[value];
            match inst.op {
                Op::Barrier => return None,
                Op::Call(callee) => {
                    let callee =
                        Frame::new(self.layout(callee), inst.args.iter().map(|&argument| frame.lanes(argument)));
                    item.callers.push(std::mem::replace(frame, callee));
                }
                Op::WorkItem(query, axis) => {
                    frame.set(value, &[self.answer(query, axis.into(), item.local_id) & inst.ty.scalar.ones()]);
                }
                Op::SpaceOf => {
                    let address = frame.scalar(inst.args[0]);
                    let space = if self.interpreter.local_memory.contains(&address) {
                        Space::Local
                    } else if frame.holds(address) || item.callers.iter().any(|caller| caller.holds(address)) {
                        Space::Private
                    } else {
                        Space::Global
                    };
                    frame.set(value, &[space as u64]);
                }
                // SAFETY: the caller vouches for the code.
                _ => unsafe { step::execute(self.interpreter, frame, value, inst) },
            }
        }
    }

    fn answer(&self, query: Query, axis: usize, local_id: [u64; 3]) -> u64 {
        let range = self.range;
        match query {
            Query::GlobalId => range.offset[axis].wrapping_add(self.id[axis] * range.local[axis] + local_id[axis]),
            Query::LocalId => local_id[axis],
            Query::GroupId => self.id[axis],
            Query::GlobalSize => range.global[axis],
            Query::GlobalOffset => range.offset[axis],
            Query::LocalSize => self.size[axis],
            Query::EnqueuedLocalSize => range.local[axis],
            Query::GroupCount => range.group_counts()[axis],
            Query::Dimensions => range.dimensions.into(),
        }
    }
}
