//! What each kernel uses, through all its calls, read from the unoptimised IR when the program is built.

use cranelift_entity::{EntitySet, SecondaryMap};
use weftcl_ir::flow::Flow;
use weftcl_ir::{Func, Global, Module, Op, Query, Space, Span};

use crate::{BuildError, MAX_LOCAL_BYTES, MAX_PRIVATE_BYTES};

const MAX_INLINED_SIZE: u64 = 2_000_000;

/// Totals for a function and its callees.
#[derive(Clone, Copy, Default)]
pub(crate) struct Totals {
    /// Along the deepest chain of calls.
    pub private_bytes: u64,
    /// Instructions, with each call counting its callee's.
    pub size: u64,
    /// The same, counting only the callees that must be inlined because they reach a barrier.
    inlined_size: u64,
    pub has_loop: bool,
    pub has_barrier: bool,
    pub prints: bool,
    /// Whether any result can depend on how work-items are divided into groups.
    pub asks_about_groups: bool,
}

pub(crate) struct Usage {
    pub totals: Totals,
    /// The variables in local memory, with their offsets in it.
    pub locals: Vec<(Global, u64)>,
    pub local_bytes: u64,
}

#[derive(Clone, Default)]
enum Visit {
    #[default]
    Unseen,
    Open,
    Done(Summary),
}

#[derive(Clone, Default)]
struct Summary {
    totals: Totals,
    callees: Vec<Func>,
    /// The variables in local memory that the function itself names.
    locals: Vec<Global>,
}

pub(crate) struct Survey<'m> {
    module: &'m Module,
    visits: SecondaryMap<Func, Visit>,
    checked_variables: EntitySet<Global>,
    errors: Vec<BuildError>,
}

impl<'m> Survey<'m> {
    pub fn new(module: &'m Module) -> Self {
        Self { module, visits: SecondaryMap::new(), checked_variables: EntitySet::new(), errors: Vec::new() }
    }

    pub fn finish(self) -> Result<(), Vec<BuildError>> {
        if self.errors.is_empty() { Ok(()) } else { Err(self.errors) }
    }

    pub fn kernel(&mut self, kernel: Func) -> Usage {
        let function = &self.module.functions[kernel];
        let mut usage = Usage { totals: self.visit(kernel, function.span), locals: Vec::new(), local_bytes: 0 };
        for global in self.locals_of(kernel) {
            let variable = &self.module.globals[global];
            let offset = usage.local_bytes.checked_next_multiple_of(variable.align.max(1).into()).unwrap_or(u64::MAX);
            usage.locals.push((global, offset));
            usage.local_bytes = offset.saturating_add(variable.size);
        }
        let needs =
            [("local", usage.local_bytes, MAX_LOCAL_BYTES), ("private", usage.totals.private_bytes, MAX_PRIVATE_BYTES)];
        for (space, bytes, limit) in needs {
            if bytes > limit {
                let name = &function.name;
                self.error(
                    function.span,
                    format!("kernel '{name}' needs {bytes} bytes of {space} memory; the limit is {limit}"),
                );
            }
        }
        if usage.totals.has_barrier && usage.totals.inlined_size > MAX_INLINED_SIZE {
            let name = &function.name;
            self.error(function.span, format!("kernel '{name}' has over {MAX_INLINED_SIZE} instructions once the calls that reach a barrier are expanded"));
        }
        usage
    }

    /// Largest alignment first, which wastes no space, with arrays ahead of scalars to keep them on cache lines.
    fn locals_of(&self, kernel: Func) -> Vec<Global> {
        let (mut seen, mut work, mut locals) = (EntitySet::new(), vec![kernel], Vec::new());
        while let Some(func) = work.pop() {
            if let (true, Visit::Done(summary)) = (seen.insert(func), &self.visits[func]) {
                work.extend(&summary.callees);
                locals.extend(&summary.locals);
            }
        }
        locals.sort_unstable_by_key(|&global: &Global| {
            let variable = &self.module.globals[global];
            (std::cmp::Reverse(variable.size.trailing_zeros().max(variable.align.trailing_zeros())), global)
        });
        locals.dedup();
        locals
    }

    fn visit(&mut self, func: Func, caller: Span) -> Totals {
        let function = &self.module.functions[func];
        // An overloaded function's symbol goes on with its signature.
        let name = function.name.split('(').next().unwrap_or_default();
        match &self.visits[func] {
            Visit::Done(summary) => return summary.totals,
            Visit::Open => {
                self.error(caller, format!("recursive call of '{name}': OpenCL C does not allow recursion"));
                return Totals::default();
            }
            Visit::Unseen => self.visits[func] = Visit::Open,
        }
        let summary = if function.is_defined() {
            self.summarise(func)
        } else {
            self.error(caller, format!("function '{name}' is called but never defined"));
            Summary::default()
        };
        let totals = summary.totals;
        self.visits[func] = Visit::Done(summary);
        totals
    }

    fn summarise(&mut self, func: Func) -> Summary {
        let function = &self.module.functions[func];
        let flow = Flow::of(function);
        let mut summary = Summary::default();
        for &block in &flow.order {
            let data = &function.blocks[block];
            summary.totals.has_loop |= data.terminator.successors().any(|to| flow.position(to) <= flow.position(block));
            for &inst in &data.insts {
                self.add_inst(&mut summary, function.op(inst), function.values[inst].span);
            }
            let operands = data.insts.iter().flat_map(|&inst| function.args(inst)).copied();
            for operand in operands.chain(data.terminator.operands()) {
                if let Op::GlobalAddress(global) = function.op(operand) {
                    self.check_defined(global);
                    if self.module.globals[global].space == Space::Local {
                        summary.locals.push(global);
                    }
                }
            }
        }
        let slots = function.slots.values().map(|slot| slot.size);
        summary.totals.private_bytes = slots.fold(summary.totals.private_bytes, u64::saturating_add);
        summary
    }

    fn add_inst(&mut self, summary: &mut Summary, op: Op, span: Span) {
        let totals = &mut summary.totals;
        totals.size = totals.size.saturating_add(1);
        totals.inlined_size = totals.inlined_size.saturating_add(1);
        match op {
            Op::Barrier => totals.has_barrier = true,
            Op::Printf => totals.prints = true,
            Op::Copy { .. } | Op::Clear(_) => totals.has_loop = true,
            Op::WorkItem(Query::GlobalId | Query::GlobalSize | Query::GlobalOffset | Query::Dimensions, _) => {}
            Op::WorkItem(..) => totals.asks_about_groups = true,
            Op::Call(callee) => {
                let inner = self.visit(callee, span);
                totals.private_bytes = totals.private_bytes.max(inner.private_bytes);
                totals.size = totals.size.saturating_add(inner.size);
                totals.inlined_size =
                    totals.inlined_size.saturating_add(inner.inlined_size * u64::from(inner.has_barrier));
                totals.has_loop |= inner.has_loop;
                totals.has_barrier |= inner.has_barrier;
                totals.prints |= inner.prints;
                totals.asks_about_groups |= inner.asks_about_groups;
                summary.callees.push(callee);
            }
            _ => {}
        }
    }

    fn check_defined(&mut self, global: Global) {
        let mut work = vec![global];
        while let Some(global) = work.pop() {
            let variable = &self.module.globals[global];
            if self.checked_variables.insert(global) {
                if variable.initial.is_none() && variable.space != Space::Local {
                    self.error(variable.span, format!("variable '{}' is used but never defined", variable.name));
                }
                work.extend(variable.relocations.iter().map(|relocation| relocation.target));
            }
        }
    }

    fn error(&mut self, span: Span, message: String) {
        self.errors.push(BuildError { span, message });
    }
}
