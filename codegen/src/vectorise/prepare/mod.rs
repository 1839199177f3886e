//! Makes optimised scalar functions ready to vectorise.
//!
//! Afterwards a function knows nothing of work-items, slots or globals. All that it needs from outside comes
//! through extra parameters, its [`Input`]s, whose lanes and parts the caller describes.

mod counted;
mod exits;
mod loops;
mod offsets;
mod private;
mod roots;
mod rows;
mod trips;
mod words;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use rustc_hash::FxHashMap;
use weftcl_ir::abi::Printer;
use weftcl_ir::flow::Flow;
use weftcl_ir::{
    BinaryOp, Builder, Conversion, Func, Function, Global, Op, Predicate, Query, Scalar, Space, Type, Value,
};

use self::private::Frame;
use self::roots::Roots;
use super::shape::Patterns;
use super::tree::Tree;
use super::{Domain, Gang, entry, layout, substitute};
use crate::optimise::{Stage, tidy};

/// Something that a function needs from its caller besides its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Input {
    Arena,
    /// The start of the vector's private memory.
    Private,
    /// The `I32` number of the lane in its vector.
    Lane,
    /// The same, where lanes hold the trips of a loop and share their private memory.
    Trip,
    Printer,
    /// Never `LocalSize`, which is derived from the others.
    Query(Query, u8, Scalar),
}

impl Input {
    fn ty(self) -> Type {
        match self {
            Self::Arena | Self::Private | Self::Printer => Type::ADDRESS,
            Self::Lane | Self::Trip => Type::I32,
            Self::Query(_, _, scalar) => Type::new(scalar, 1),
        }
    }
}

/// Where a global variable lies.
#[derive(Clone, Copy)]
pub(crate) enum Location {
    Address(u64),
    /// It never changes, and a vector's worth of bytes past its end may be read.
    Table {
        address: u64,
        size: u64,
    },
    /// At this offset in the arena.
    Local(u64),
}

/// What is known of a kernel's parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum ParamKind {
    #[default]
    Other,
    /// It points into an allocation of at most `SMALL_ALLOCATION` bytes.
    Small,
    /// As `Small`, and its word holds an offset in the arena.
    Local,
    /// As `Small`, and so is the pointer that is loaded through it.
    SmallImage,
}

/// The output of the optimiser, and what it leaves to be resolved.
pub(crate) struct ScalarKernel {
    /// The kernel is the first.
    pub functions: PrimaryMap<Func, Function>,
    pub params: Vec<ParamKind>,
    /// For each parameter that points into a known allocation: a number that only those it may overlap share.
    pub classes: Vec<Option<u16>>,
    pub locations: FxHashMap<Global, Location>,
}

pub(super) struct Routine {
    pub function: Function,
    pub tree: Tree,
    /// The function's last parameters.
    pub inputs: Vec<Input>,
    /// Those of [`ScalarKernel::classes`], for the kernel.
    pub classes: Vec<Option<u16>>,
    only_computes: bool,
    /// For one vector, callees included.
    pub private_bytes: u64,
}

/// A kernel and its callees, with private memory laid out for vectors of `lanes` lanes.
pub(crate) struct Prepared {
    routines: Vec<Option<Routine>>,
    pub(super) params: Vec<ParamKind>,
    /// The size of each [`Location::Table`], by its address.
    pub(super) tables: FxHashMap<u64, u64>,
    /// The most arguments or results of any call, with room for a mask.
    pub(super) call_values: u64,
}

impl Prepared {
    pub fn new(kernel: &ScalarKernel, lanes: u8) -> Self {
        // One work-item gains nothing from 32-bit offsets, and would lose its scaled indices.
        Self::with_offsets(kernel, lanes, lanes > 1)
    }

    fn with_offsets(kernel: &ScalarKernel, lanes: u8, narrows: bool) -> Self {
        let routines = kernel.functions.keys().map(|_| None).collect();
        let table = |location: &Location| {
            if let Location::Table { address, size } = *location { Some((address, size)) } else { None }
        };
        let tables = kernel.locations.values().filter_map(table).collect();
        let mut prepared = Self { routines, tables, params: kernel.params.clone(), call_values: 0 };
        prepared.add(kernel, Func::new(0), lanes, narrows);
        prepared
    }

    /// Makes the changes that pay only for vectors of one shape, and only in hot code.
    pub fn tuned_for(mut self, domain: Domain, lanes: [u8; 2]) -> Self {
        let gang = Gang::vector(lanes);
        let mut patterns = Patterns::new(gang.lane_count());
        if self.kernel().tree.loops.all.is_empty() {
            return self;
        }
        let mut divergence = entry::analyse(&self, domain, gang, &mut patterns);
        if let Some(split) = exits::split(self.kernel(), &divergence) {
            self.replace_kernel(&split, &[]);
            divergence = entry::analyse(&self, domain, gang, &mut patterns);
        }
        if let Some(unrolled) = rows::unroll(self.kernel(), &divergence, &patterns) {
            self.replace_kernel(&unrolled, &[]);
        }
        self
    }

    /// For a gang of one work-item that runs this many trips of its loops at once, if it has any that allow it.
    pub fn with_trips_in_lanes(kernel: &ScalarKernel, lanes: u8) -> Option<Self> {
        let mut prepared = Self::with_offsets(kernel, 1, true);
        let spread = trips::spread(&prepared, lanes)?;
        prepared.replace_kernel(&spread, &[Input::Arena, Input::Trip]);
        Some(prepared)
    }

    fn replace_kernel(&mut self, function: &Function, more_inputs: &[Input]) {
        if let Some(kernel) = &mut self.routines[0] {
            kernel.function = simplified(function);
            kernel.tree = loops::canonicalise(&mut kernel.function);
            kernel.inputs.extend(more_inputs);
        }
    }

    pub(super) fn routine(&self, func: Func) -> &Routine {
        self.routines[func.index()].as_ref().expect("callees are prepared before their callers")
    }

    pub(super) fn kernel(&self) -> &Routine {
        self.routine(Func::new(0))
    }

    fn add(&mut self, kernel: &ScalarKernel, func: Func, lanes: u8, narrows: bool) {
        let mut function = kernel.functions[func].clone();
        let mut callee_bytes = 0;
        for inst in function.insts() {
            if let Op::Call(callee) = function.op(inst) {
                if self.routines[callee.index()].is_none() {
                    self.add(kernel, callee, lanes, narrows);
                }
                let Routine { function, private_bytes, .. } = self.routine(callee);
                callee_bytes = callee_bytes.max(*private_bytes);
                self.call_values = self.call_values.max(1 + function.params.len().max(function.results.len()) as u64);
            }
        }
        let params = if func.index() == 0 { kernel.params.as_slice() } else { &[] };
        let kinds: FxHashMap<Value, ParamKind> =
            function.blocks[Function::ENTRY].params.iter().copied().zip(params.iter().copied()).collect();

        let mut binder = Binder { out: Builder::at(&mut function, Function::ENTRY), inputs: Vec::new() };
        let (base, lane) = (binder.input(Input::Private), binder.input(Input::Lane));
        let body = &mut *binder.out.function;
        let flow = Flow::of(body);
        let roots = Roots::of(body, &flow);
        let escaping = private::escaping_slots(body, &flow, &roots);
        offsets::narrow(body, &flow, &roots, &|function, root| narrows && is_small(function, &kinds, root));
        let frame_bytes = private::lay_out(body, &flow, &Frame { base, lane, lanes: lanes.into() }, escaping);
        binder.bind_globals(&kernel.locations);
        binder.bind_insts(self, frame_bytes);
        let inputs = binder.inputs.into_iter().map(|(input, _)| input).collect();

        let mut function = simplified(&function);
        let tree = loops::canonicalise(&mut function);
        let classes = if func.index() == 0 { kernel.classes.clone() } else { Vec::new() };
        let only_computes = trips::only_computes(self, &function);
        let routine =
            Routine { function, tree, inputs, classes, only_computes, private_bytes: frame_bytes + callee_bytes };
        self.routines[func.index()] = Some(routine);
    }
}

fn simplified(function: &Function) -> Function {
    let mut function = tidy(function, Stage::Scalar);
    if words::merge(&mut function) { tidy(&function, Stage::Scalar) } else { function }
}

fn is_small(function: &Function, kinds: &FxHashMap<Value, ParamKind>, root: Value) -> bool {
    match function.op(root) {
        Op::SlotAddress(_) | Op::GlobalAddress(_) => true,
        Op::Load(_) => {
            kinds.get(&super::without_displacement(function, function.args(root)[0]).0) == Some(&ParamKind::SmallImage)
        }
        _ => kinds.get(&root).is_some_and(|&kind| kind != ParamKind::Other),
    }
}

/// Lowers the operations that reach outside a function to its inputs.
struct Binder<'f> {
    out: Builder<'f>,
    inputs: Vec<(Input, Value)>,
}

impl Binder<'_> {
    fn input(&mut self, input: Input) -> Value {
        if let Some(&(_, param)) = self.inputs.iter().find(|(known, _)| *known == input) {
            return param;
        }
        self.out.function.params.push(input.ty());
        self.inputs.push_mut((input, self.out.function.add_param(Function::ENTRY, input.ty()))).1
    }

    fn bind_globals(&mut self, locations: &FxHashMap<Global, Location>) {
        let body = std::mem::take(&mut self.out.function.blocks[Function::ENTRY].insts);
        let mut replacements = SecondaryMap::new();
        for value in self.out.function.values.keys() {
            let Op::GlobalAddress(global) = self.out.function.op(value) else { continue };
            let address = match locations.get(&global) {
                Some(&(Location::Address(address) | Location::Table { address, .. })) => {
                    self.out.constant(Type::ADDRESS, address)
                }
                Some(&Location::Local(offset)) => {
                    let arena = self.input(Input::Arena);
                    self.out.offset(arena, offset as i64)
                }
                None => continue,
            };
            replacements[value] = Some(address);
        }
        self.out.function.blocks[Function::ENTRY].insts.extend(body);
        substitute(self.out.function, |value| replacements[value]);
    }

    fn bind_insts(&mut self, prepared: &Prepared, frame_bytes: u64) {
        let mut replacements = SecondaryMap::new();
        for block in self.out.function.blocks.keys() {
            self.out.block = block;
            for inst in std::mem::take(&mut self.out.function.blocks[block].insts) {
                let args = self.out.function.values[inst].args.clone();
                let replacement = match self.out.function.op(inst) {
                    Op::WorkItem(query, dimension) => self.query(query, dimension, self.out.ty(inst).scalar),
                    Op::SpaceOf => self.space_of(args[0]),
                    Op::Printf => self.printf(args[0], args[1]),
                    op => {
                        if let Op::Call(callee) = op {
                            self.pass_inputs(inst, &prepared.routine(callee).inputs, frame_bytes);
                        }
                        self.out.function.blocks[block].insts.push(inst);
                        continue;
                    }
                };
                replacements[inst] = Some(replacement);
            }
        }
        substitute(self.out.function, |value| replacements[value]);
    }

    fn query(&mut self, query: Query, dimension: u8, scalar: Scalar) -> Value {
        if query != Query::LocalSize {
            return self.input(Input::Query(query, dimension, scalar));
        }
        let [global, group, usual] = [Query::GlobalSize, Query::GroupId, Query::EnqueuedLocalSize]
            .map(|query| self.input(Input::Query(query, dimension, Scalar::I64)));
        let before = self.out.binary(BinaryOp::Mul, group, usual);
        let left = self.out.binary(BinaryOp::Sub, global, before);
        let size = self.out.binary(BinaryOp::UMin, left, usual);
        self.out.convert(Conversion::Truncate, scalar, size)
    }

    fn space_of(&mut self, address: Value) -> Value {
        let arena = self.input(Input::Arena);
        let size_address = self.out.offset(arena, layout::ARENA_SIZE as i64);
        let size = self.out.load(Type::I64, layout::ARENA, size_address);
        let distance = self.out.binary(BinaryOp::Sub, address, arena);
        let is_local = self.out.compare_with(Predicate::ULt, distance, layout::LOCAL_REGION_BYTES);
        let in_arena = self.out.compare(Predicate::ULe, distance, size);
        let [private, global, local] =
            [Space::Private, Space::Global, Space::Local].map(|space| self.out.constant(Type::I32, space as u64));
        let not_local = self.out.select(in_arena, private, global);
        self.out.select(is_local, local, not_local)
    }

    fn printf(&mut self, format: Value, arguments: Value) -> Value {
        let code = self.out.constant(Type::ADDRESS, print as *const () as u64);
        let printer = self.input(Input::Printer);
        let result = self.out.push(Op::CallAddress, Type::I64, &[code, printer, format, arguments]);
        self.out.convert(Conversion::Truncate, Scalar::I32, result)
    }

    fn pass_inputs(&mut self, call: Value, inputs: &[Input], frame_bytes: u64) {
        for &input in inputs {
            let own = self.input(input);
            let passed = if input == Input::Private { self.out.offset(own, frame_bytes as i64) } else { own };
            self.out.function.values[call].args.push(passed);
        }
    }
}

/// What compiled code calls for `Op::Printf`.
///
/// # Safety
/// As for [`Printer::print`].
unsafe extern "C" fn print(
    printer: Option<&std::sync::Arc<dyn Printer>>,
    format: *const u8,
    arguments: *const u64,
) -> i64 {
    // SAFETY: the kernel passes what the front end laid out.
    let print = |printer: &std::sync::Arc<dyn Printer>| unsafe { printer.print(format, arguments) };
    // A panic cannot unwind through compiled code.
    let result = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| printer.map(print)));
    result.ok().flatten().unwrap_or(-1).into()
}
