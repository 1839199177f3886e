//! Makes the first scalar copy of a function, inlining calls on the way.
//!
//! Inlining goes from the top down through the folder, so arguments that are constants prune a callee before the calls
//! in it are looked at, and the cost is linear in the code that comes out. A callee is prepared once, when first inlined.

use std::borrow::Cow;
use std::rc::Rc;

use cranelift_entity::SecondaryMap;
use smallvec::SmallVec;
use weftcl_ir::flow::{Flow, Loops};
use weftcl_ir::{Func, Function, Inlining, Op, Operands, Span, Type, Value};

use super::alias::Regions;
use super::edit::split_address;
use super::folder::Folder;
use super::promote::promote;
use super::prune::{replace_trivial_params, sweep};
use super::reducible::make_reducible;
use super::scalarise::{copy_lanes, lane_starts, lane_types};
use super::walk::Walk;
use super::{Launch, ParamFact, Setting};

/// The size of all output up to which a call is inlined, in the quick tier; full effort allows four times as much.
const ORDINARY_LIMIT: usize = 2_000;
/// The same, for a call with a constant or a slot among its arguments.
const KNOWN_ARGUMENT_LIMIT: usize = 5_000;
/// The same, for a call in a loop, so that the code before the loop leaves it some room.
const LOOP_LIMIT: usize = 8_000;
/// Past this, even functions that ask for it stay calls.
const HARD_LIMIT: usize = 200_000;

#[derive(Clone, Copy, Default)]
struct Summary {
    /// In scalar instructions, with the callees that are always inlined.
    size: usize,
    is_tiny: bool,
    has_barrier: bool,
    reach: Regions,
    call_sites: u32,
}

/// A function that is reducible and has its simple variables in SSA form.
struct Template<'m> {
    function: Cow<'m, Function>,
    flow: Flow,
    loops: Loops,
    starts: Vec<u32>,
}

/// Where a body is being copied to.
#[derive(Clone, Copy)]
struct Site {
    /// For instructions that have none.
    span: Span,
    is_in_loop: bool,
    is_only_copy: bool,
}

pub struct Inliner<'m> {
    launch: &'m Launch<'m>,
    summaries: SecondaryMap<Func, Summary>,
    templates: SecondaryMap<Func, Option<Rc<Template<'m>>>>,
    /// The size of the functions made so far, and one for each call inlined.
    spent: usize,
}

impl<'m> Inliner<'m> {
    pub fn new(launch: &'m Launch<'m>, kernel: Func) -> Self {
        let mut inliner = Self { launch, summaries: SecondaryMap::new(), templates: SecondaryMap::new(), spent: 0 };
        inliner.summarise(kernel);
        inliner
    }

    fn summarise(&mut self, func: Func) -> Summary {
        self.summaries[func].call_sites += 1;
        if self.summaries[func].call_sites > 1 {
            return self.summaries[func];
        }
        let functions = &self.launch.module.functions;
        let function = &functions[func];
        // Each inlined copy has arrays of its own.
        let mut size = function.slots.values().map(|slot| slot.size as usize / 64).fold(0, usize::saturating_add);
        let (mut has_barrier, mut reach) = (false, if function.is_defined() { Regions::NONE } else { Regions::ALL });
        for value in function.insts() {
            let inst = &function.values[value];
            has_barrier |= matches!(inst.op, Op::Barrier);
            if !matches!(inst.op, Op::Call(_)) {
                reach = reach.with(Regions::of_op(inst.op));
            }
            size = size.saturating_add(match inst.op {
                Op::Call(callee) => {
                    let summary = self.summarise(callee);
                    has_barrier |= summary.has_barrier;
                    reach = reach.with(summary.reach);
                    let is_inlined = summary.is_tiny || functions[callee].inlining == Inlining::Always;
                    if is_inlined { summary.size.max(1) } else { inst.args.len() + 1 }
                }
                Op::Splat | Op::Build | Op::Extract(_) | Op::Insert(_) | Op::Shuffle(_) | Op::CallResult(_) => 0,
                Op::Load(_) | Op::Store(_) if matches!(function.op(inst.args[0]), Op::SlotAddress(_)) => 0,
                _ => inst.ty.lanes.max(1).into(),
            });
        }
        let passed: usize = function.params.iter().chain(&function.results).map(|ty| usize::from(ty.lanes)).sum();
        self.summaries[func] = Summary { size, is_tiny: size <= 16 + 3 * passed, has_barrier, reach, call_sites: 1 };
        self.summaries[func]
    }

    /// The memory that a call may touch.
    pub fn reach(&self, callee: Func) -> Regions {
        self.summaries[callee].reach
    }

    fn template(&mut self, func: Func) -> Rc<Template<'m>> {
        let make = || {
            let mut function = Cow::Borrowed(&self.launch.module.functions[func]);
            let mut flow = Flow::of(&function);
            if !flow.is_reducible() {
                make_reducible(function.to_mut(), &flow);
                flow = Flow::of(&function);
            }
            if !function.slots.is_empty() && promote(function.to_mut(), &flow) {
                replace_trivial_params(function.to_mut(), &flow);
                sweep(function.to_mut(), &flow);
            }
            Rc::new(Template { loops: Loops::of(&flow), starts: lane_starts(&function), function, flow })
        };
        self.templates[func].get_or_insert_with(make).clone()
    }

    /// The scalar form of a function. Calls that remain have the module's numbers.
    pub fn expand(&mut self, func: Func, facts: &[ParamFact], setting: Setting<'_>) -> Function {
        let source = &self.launch.module.functions[func];
        let mut declared = source.without_body();
        (declared.params, declared.results) = (lane_types(&source.params), lane_types(&source.results));
        if !source.is_defined() {
            return declared;
        }
        let mut out = Folder::new(declared, setting, source.values.len());
        let mut args: Operands = out.function.blocks[Function::ENTRY].params[..].into();
        let mut start = 0;
        for (fact, ty) in facts.iter().zip(&source.params) {
            if let ParamFact::Constant(lanes) = fact {
                let own = args[start..].iter_mut().take(ty.lanes.into());
                own.zip(lanes).for_each(|(argument, &bits)| *argument = out.constant(ty.lane(), bits));
            }
            start += usize::from(ty.lanes);
        }
        let template = self.template(func);
        let walk = self.copy_body(
            &mut out,
            &template,
            args,
            Site { span: source.span, is_in_loop: false, is_only_copy: true },
        );
        self.spent += out.function.values.len();
        walk.finish_function(out)
    }

    fn copy_body<'t>(
        &mut self,
        out: &mut Folder<'_>,
        template: &'t Template<'m>,
        args: Operands,
        site: Site,
    ) -> Walk<'t> {
        let (source, functions) = (&*template.function, &self.launch.module.functions);
        let mut walk = Walk::new(source, &template.flow, Some(&template.starts), out.block(), args);
        'blocks: for &block in &template.flow.order {
            if !walk.enter(out, block, true) {
                continue;
            }
            let mut returned: SmallVec<[(Value, Func, Operands); 2]> = SmallVec::new();
            for &value in &source.blocks[block].insts {
                let inst = &source.values[value];
                out.span = if inst.span.line == 0 { site.span } else { inst.span };
                match inst.op {
                    Op::Call(callee) => {
                        let args = walk.lanes(out, &inst.args);
                        let site = Site {
                            span: out.span,
                            is_in_loop: site.is_in_loop || template.loops.innermost(block).is_some(),
                            is_only_copy: site.is_only_copy && self.summaries[callee].call_sites == 1,
                        };
                        let Some(results) = self.call(out, callee, args, site) else { continue 'blocks };
                        returned.push((value, callee, results));
                    }
                    Op::CallResult(index) => {
                        if let Some((_, callee, results)) = returned.iter().rev().find(|call| call.0 == inst.args[0]) {
                            let earlier = &functions[*callee].results[..index.into()];
                            walk.define(&[value], &results[earlier.iter().map(|ty| usize::from(ty.lanes)).sum()..]);
                        }
                    }
                    _ => copy_lanes(&mut walk, out, value, self.launch.facts.has_fma),
                }
            }
            walk.leave(out, block);
        }
        walk
    }

    /// The results of a call; `None` if it never returns.
    fn call(&mut self, out: &mut Folder<'_>, callee: Func, args: Operands, site: Site) -> Option<Operands> {
        if self.should_inline(out, callee, &args, site) {
            self.spent += 1;
            let template = self.template(callee);
            return self.copy_body(out, &template, args, site).finish_inlined(out);
        }
        let call = out.make(Op::Call(callee), Type::VOID, &args);
        let types = lane_types(&self.launch.module.functions[callee].results);
        Some(
            types
                .into_iter()
                .enumerate()
                .map(|(index, ty)| out.make(Op::CallResult(index as u8), ty, &[call]))
                .collect(),
        )
    }

    fn should_inline(&self, out: &Folder<'_>, callee: Func, args: &[Value], site: Site) -> bool {
        let (function, summary) = (&self.launch.module.functions[callee], self.summaries[callee]);
        let total = summary.size.saturating_add(self.spent + out.function.values.len());
        let is_known = |&argument: &Value| {
            out.is_constant(argument) || matches!(out.op(split_address(&out.function, argument).0), Op::SlotAddress(_))
        };
        match function.inlining {
            _ if summary.has_barrier => true,
            _ if !function.is_defined() => false,
            Inlining::Never => false,
            _ if summary.is_tiny => true,
            Inlining::Always => total <= HARD_LIMIT || site.is_only_copy,
            _ if out.is_cold() => false,
            _ if site.is_only_copy => true,
            _ => {
                let limit = match site.is_in_loop {
                    true => LOOP_LIMIT,
                    false if args.iter().any(is_known) => KNOWN_ARGUMENT_LIMIT,
                    false => ORDINARY_LIMIT,
                };
                total <= if self.launch.facts.full_effort { 4 * limit } else { limit }
            }
        }
    }
}
