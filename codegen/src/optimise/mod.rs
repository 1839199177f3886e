//! The optimiser: from a module to one kernel's scalar code, and the tidying of later stages' code.
//!
//! Most simplification happens as a [`walk`] copies a function through the [`folder`]. The other passes change a
//! function in place and leave the folding to the next copy.

mod alias;
mod copies;
mod edit;
mod fields;
mod flatten;
mod folder;
mod forward;
mod hoist;
mod induction;
mod inline;
mod loop_memory;
mod promote;
mod prune;
mod range;
mod recount;
mod reducible;
mod scalarise;
mod slots;
mod small_arrays;
#[cfg(test)]
mod tests;
mod trips;
mod unroll;
mod walk;

use std::ops::RangeInclusive;

use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
use weftcl_ir::flow::{Flow, Loops};
use weftcl_ir::{ArgumentKind, Func, Function, Inst, Lanes, Module, Op, Query, Space};

use self::alias::{Regions, RegionsOfValues};
use self::inline::Inliner;

/// How much unrolling may add to all functions together, in instructions.
const UNROLL_BUDGET: usize = 40_000;
/// How often passes that feed each other are repeated, at most.
const MAX_ROUNDS: usize = 4;
/// How often an analysis goes over a function before it gives up. A value passed along a row of variables takes one
/// sweep for each.
const MAX_SWEEPS: usize = 100;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum ParamFact {
    Unknown,
    Constant(Lanes),
    /// Points into an allocation that only parameters of the same class may overlap, and no slot or global.
    Allocation {
        class: u32,
    },
    /// An image descriptor, never written, whose first eight bytes are known.
    Descriptor {
        first_word: u64,
    },
}

/// What holds in every launch that the code will serve.
pub struct Facts {
    /// For each of the kernel's parameters, or for none.
    pub params: Vec<ParamFact>,
    /// The values that a query may have in a dimension.
    pub query_range: Box<dyn Fn(Query, u8) -> RangeInclusive<u64>>,
    pub has_fma: bool,
    /// False for the quick first tier, which inlines less and unrolls only to free private arrays.
    pub full_effort: bool,
}

/// The kind of code being tidied, which limits what may be made.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stage {
    Scalar,
    /// Nothing outside gang IR.
    Gang,
    /// No operation or type that was not there.
    Legal,
}

struct Launch<'a> {
    module: &'a Module,
    facts: &'a Facts,
}

/// What the folder may assume.
#[derive(Clone, Copy)]
struct Setting<'a> {
    stage: Stage,
    launch: Option<&'a Launch<'a>>,
    /// For each parameter, the first word of the descriptor that it points to.
    descriptors: &'a [Option<u64>],
}

/// The kernel as function 0, and then the callees that were not inlined. Globals keep their numbers.
///
/// Every value is scalar: a vector parameter or result becomes one for each lane. The functions are reducible, with no
/// `Copy`, `Clear`, `MulAdd` or unused slot, and only the kernel has barriers. The module must have no recursion.
pub fn optimise(module: &Module, kernel: Func, facts: &Facts) -> PrimaryMap<Func, Function> {
    let launch = Launch { module, facts };
    let (descriptors, regions) = describe_params(&module.functions[kernel], &facts.params);
    let mut inliner = Inliner::new(&launch, kernel);
    let mut budget = UNROLL_BUDGET;
    let mut functions = PrimaryMap::new();
    let (mut queue, mut numbers) = (vec![kernel], SecondaryMap::<Func, Option<Func>>::new());
    while let Some(&next) = queue.get(functions.len()) {
        let (params, descriptors, regions) =
            if next == kernel { (&facts.params[..], &descriptors[..], &regions[..]) } else { Default::default() };
        let setting = Setting { stage: Stage::Scalar, launch: Some(&launch), descriptors };
        let mut function = inliner.expand(next, params, setting);
        if function.is_defined() {
            function = Pipeline { function, setting, launch: &launch, regions, inliner: &inliner }.run(&mut budget);
        }
        for value in function.insts().collect::<Vec<_>>() {
            if let Op::Call(callee) = &mut function.values[value].op {
                *callee = *numbers[*callee].get_or_insert_with(|| {
                    queue.push(*callee);
                    Func::new(queue.len() - 1)
                });
            }
        }
        functions.push(function);
    }
    functions
}

/// For each lane of a kernel's parameters: the known word of a descriptor, and the memory that it may point into.
fn describe_params(kernel: &Function, facts: &[ParamFact]) -> (Vec<Option<u64>>, Vec<Regions>) {
    let described = kernel.params.iter().enumerate().flat_map(|(index, ty)| {
        let kind = kernel.kernel.as_ref().and_then(|info| info.arguments.get(index)).map(|argument| argument.kind);
        let fact = facts.get(index).unwrap_or(&ParamFact::Unknown);
        let regions = match (kind, fact) {
            (Some(ArgumentKind::Pointer(space)), &ParamFact::Allocation { class }) => {
                Regions::allocation(space, class as usize, false)
            }
            (Some(ArgumentKind::Pointer(space)), _) => Regions::of_space(space),
            (Some(ArgumentKind::Aggregate { .. } | ArgumentKind::Image(..)), _) => Regions::of_space(Space::Constant),
            _ => Regions::ALL,
        };
        let word = if let &ParamFact::Descriptor { first_word } = fact { Some(first_word) } else { None };
        std::iter::repeat_n((word, regions), ty.lanes.into())
    });
    described.unzip()
}

/// Folds, numbers values, hoists pure instructions out of loops, and removes dead code, needless parameters and empty
/// blocks. Takes any control flow and any operations.
pub fn tidy(function: &Function, stage: Stage) -> Function {
    let setting = Setting { stage, launch: None, descriptors: &[] };
    let mut function = walk::copy(function, setting);
    settle(&mut function, setting);
    let flow = Flow::of(&function);
    hoist::hoist(&mut function, &flow, &Loops::of(&flow), stage);
    check(&function, "hoisting");
    function
}

/// Prunes what the folder has just made, and folds again while that finds more.
fn settle(function: &mut Function, setting: Setting<'_>) {
    for round in 1.. {
        check(function, "folding");
        if !prune::prune(function) || round == MAX_ROUNDS {
            break;
        }
        check(function, "pruning");
        *function = walk::copy(function, setting);
    }
    check(function, "pruning");
}

fn check(function: &Function, pass: &str) {
    if cfg!(debug_assertions)
        && let Err(error) = weftcl_ir::verify_function(function)
    {
        panic!("after {pass}: {error}\n{function}");
    }
}

/// The passes for one function that has just been inlined into and made scalar.
struct Pipeline<'a, 'm> {
    function: Function,
    setting: Setting<'a>,
    launch: &'a Launch<'a>,
    /// Of its parameters.
    regions: &'a [Regions],
    inliner: &'a Inliner<'m>,
}

impl Pipeline<'_, '_> {
    fn run(mut self, unroll_budget: &mut usize) -> Function {
        let full_effort = self.launch.facts.full_effort;
        settle(&mut self.function, self.setting);
        self.promote();
        if copies::has_copies(&self.function) {
            let flow = Flow::of(&self.function);
            let regions = self.regions(&flow);
            copies::read_constants_in_place(&mut self.function, &flow, &regions);
            copies::expand_copies(&mut self.function, &flow);
            self.fold("expanding copies");
            self.promote();
        }
        if full_effort {
            let flow = Flow::of(&self.function);
            if recount::recount(&mut self.function, &flow, &Loops::of(&flow)) {
                self.fold("recounting");
            }
        }
        for _ in 0..MAX_ROUNDS {
            let Some(unrolled) = unroll::unroll(&mut self.function, self.setting, full_effort, unroll_budget) else {
                break;
            };
            self.function = unrolled;
            settle(&mut self.function, self.setting);
            self.promote();
        }
        if !self.function.slots.is_empty() {
            let flow = Flow::of(&self.function);
            if small_arrays::free_small_arrays(&mut self.function, &flow) {
                self.fold("freeing small arrays");
                self.promote();
            }
        }
        for _ in 0..if full_effort { MAX_ROUNDS } else { 1 } {
            if !self.improve_memory_accesses() {
                break;
            }
            self.promote();
        }
        let flow = Flow::of(&self.function);
        if flatten::flatten(&mut self.function, &flow) {
            self.fold("flattening");
        }
        let flow = Flow::of(&self.function);
        hoist::hoist(&mut self.function, &flow, &Loops::of(&flow), Stage::Scalar);
        self.finish()
    }

    fn fold(&mut self, pass: &str) {
        check(&self.function, pass);
        self.function = walk::copy(&self.function, self.setting);
        settle(&mut self.function, self.setting);
    }

    fn regions(&self, flow: &Flow) -> RegionsOfValues {
        RegionsOfValues::find(self.launch.module, &self.function, flow, self.regions, |callee| {
            self.inliner.reach(callee)
        })
    }

    /// Promoting one slot may show the addresses or indices of others.
    fn promote(&mut self) {
        for _ in 0..2 * MAX_ROUNDS {
            if self.function.slots.is_empty() {
                return;
            }
            let flow = Flow::of(&self.function);
            if !promote::promote(&mut self.function, &flow) {
                return;
            }
            prune::replace_trivial_params(&mut self.function, &flow);
            prune::sweep(&mut self.function, &flow);
            self.fold("promotion");
        }
    }

    /// Gives whether another round may find more.
    fn improve_memory_accesses(&mut self) -> bool {
        let flow = Flow::of(&self.function);
        let (loops, regions) = (Loops::of(&flow), self.regions(&flow));
        let function = &mut self.function;
        let has_moved = hoist::hoist(function, &flow, &loops, Stage::Scalar);
        let changed = alias::refine_spaces(function, &flow, &regions)
            | forward::forward(function, &flow, &loops, &regions)
            | (!loops.all.is_empty() && loop_memory::cache_in_slots(function, &flow, &loops, &regions));
        // What was hoisted may be there twice now, and a copy finds the ranges of counters that earlier ones narrowed.
        if changed || has_moved || !loops.all.is_empty() && self.launch.facts.full_effort {
            self.fold("improving memory accesses");
        }
        changed
    }

    /// A copy takes only the slots that are used, and no block or call that is not.
    fn finish(mut self) -> Function {
        loop {
            let flow = Flow::of(&self.function);
            let uses = prune::sweep(&mut self.function, &flow);
            let is_unused_slot =
                |(value, inst): (_, &Inst)| matches!(inst.op, Op::SlotAddress(_)) && uses[value] == prune::Use::Dead;
            let has_lost_code =
                self.function.blocks.iter().any(|(block, data)| !flow.is_reachable(block) && !data.insts.is_empty());
            if !has_lost_code && !self.function.values.iter().any(is_unused_slot) {
                check(&self.function, "hoisting");
                return self.function;
            }
            self.function = walk::copy(&self.function, self.setting);
        }
    }
}
