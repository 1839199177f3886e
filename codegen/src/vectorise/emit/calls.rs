//! Calls to functions that were not inlined, and their compilation.
//!
//! A callee runs one vector under a mask. Arguments, mask and results pass through cells in the arena, so a back end
//! sees only a C call with one pointer. A callee reads its arguments before it does anything else, so all calls share
//! the cells.

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use weftcl_ir::{Builder, Func, Function, Op, Type, Value};

use super::{Emitter, Parts, Surroundings};
use crate::Backend;
use crate::backend::{Code, CompileError};
use crate::vectorise::divergence::{Divergence, Setting};
use crate::vectorise::layout::{CALL_CELLS, CELL_BYTES};
use crate::vectorise::prepare::Prepared;
use crate::vectorise::shape::{Across, Patterns, Shape, Spread};
use crate::vectorise::{Gang, load_held, store_held, to_machine_code};

/// A callee is compiled for the arguments of this many calls, and after that for all that have been seen.
const EXACT_VERSIONS: usize = 2;

#[derive(Clone, PartialEq)]
struct Signature {
    params: Vec<Spread>,
    masked: bool,
}

impl Signature {
    fn serves(&self, call: &Self) -> bool {
        let fits = |(param, arg): (&Spread, &Spread)| param == arg || *param == Spread::Any;
        (self.masked || !call.masked) && self.params.iter().zip(&call.params).all(fits)
    }

    fn widen(&mut self, other: &Self) {
        self.masked |= other.masked;
        for (param, _) in self.params.iter_mut().zip(&other.params).filter(|(param, other)| *param != *other) {
            *param = Spread::Any;
        }
    }
}

/// What all the functions of one variant of a kernel share.
pub(in crate::vectorise) struct Callees<'a> {
    pub prepared: &'a Prepared,
    backend: Backend,
    /// One vector of the variant's gang.
    vector: Gang,
    /// Whether larger code is a fair price for faster code.
    pub thorough: bool,
    pub patterns: Patterns,
    versions: FxHashMap<Func, Vec<(Signature, u64)>>,
    pub code: Vec<Code>,
}

impl<'a> Callees<'a> {
    pub fn new(prepared: &'a Prepared, backend: Backend, gang: Gang, thorough: bool) -> Self {
        let patterns = Patterns::new(gang.lane_count());
        Self {
            prepared,
            backend,
            vector: Gang { trips: gang.trips, ..Gang::vector(gang.lanes) },
            thorough,
            patterns,
            versions: FxHashMap::default(),
            code: Vec::new(),
        }
    }

    /// A version that serves a call, and its address.
    fn version(&mut self, func: Func, mut wanted: Signature) -> Result<(Signature, u64), CompileError> {
        let known = self.versions.entry(func).or_default();
        if let Some(version) = known.iter().find(|(signature, _)| signature.serves(&wanted)) {
            return Ok(version.clone());
        }
        if known.len() >= EXACT_VERSIONS {
            known.iter().for_each(|(signature, _)| wanted.widen(signature));
        }
        let code = self.compile(func, &wanted)?;
        let version = (wanted, self.code.push_mut(code).address());
        Ok(self.versions.entry(func).or_default().push_mut(version).clone())
    }

    fn compile(&mut self, func: Func, signature: &Signature) -> Result<Code, CompileError> {
        let (routine, gang) = (self.prepared.routine(func), self.vector);
        let shapes: Vec<Shape> = signature.params.iter().map(|&spread| Shape::new(spread, Across::default())).collect();
        let setting = Setting { params: &shapes, across: Across::default(), optimistic: false };
        let divergence = Divergence::of(&routine.function, &routine.tree, &setting, &mut self.patterns);

        let mut function = Function::declare(routine.function.name.clone(), &[Type::ADDRESS], &[]);
        let mut out = Builder::define(&mut function);
        let arena = out.param(0);
        let mut params = Vec::new();
        for (index, (&ty, spread)) in routine.function.params.iter().zip(&signature.params).enumerate() {
            let (cell, lanes) = (cell(&mut out, arena, index), if spread.is_exact() { 1 } else { gang.lane_count() });
            params.push(smallvec![load_held(&mut out, ty.with_lanes(lanes), cell)]);
        }
        let (mask_type, mask_cell) = (Type::BOOL.with_lanes(gang.lane_count()), cell(&mut out, arena, params.len()));
        let mask =
            if signature.masked { load_held(&mut out, mask_type, mask_cell) } else { out.constant(mask_type, 1) };
        let around = Surroundings { gang, arena, mask: smallvec![mask], decline: None, yields: false };
        let emitted = super::gang(&mut out, routine, &divergence, params, around, self)?;
        for (index, result) in emitted.results.iter().enumerate() {
            let cell = cell(&mut out, arena, index);
            store_held(&mut out, cell, result[0]);
        }
        out.ret(&[]);
        to_machine_code(&function, self.backend)
    }
}

fn cell(out: &mut Builder<'_>, arena: Value, index: usize) -> Value {
    out.offset(arena, (CALL_CELLS + index as u64 * CELL_BYTES) as i64)
}

impl Emitter<'_, '_> {
    pub(super) fn call(&mut self, inst: Value, callee: Func, part: usize) {
        let (args, mask) = (self.source.args(inst), self.mask[part]);
        let spread =
            |&arg: &Value| Some(self.shape(arg).spread).filter(|spread| spread.is_exact()).unwrap_or(Spread::Any);
        let wanted = Signature { params: args.iter().map(spread).collect(), masked: !self.is_full(mask) };
        match self.callees.version(callee, wanted) {
            Ok((signature, address)) => {
                let acting = self.is_acting(mask, self.gang.across());
                self.choose(acting, |this| this.invoke(&signature, address, args, part), |_| Parts::new());
            }
            Err(error) => self.failure = Some(error),
        }
        for (result, index) in self.call_results.get(&inst).cloned().unwrap_or_default() {
            let (cell, ty) = (cell(&mut self.out, self.arena, index.into()), self.held_type(result));
            let value = load_held(&mut self.out, ty, cell);
            self.define(result, part, value);
        }
    }

    fn invoke(&mut self, signature: &Signature, address: u64, args: &[Value], part: usize) -> Parts {
        let mut values: Vec<Value> =
            args.iter().zip(&signature.params).map(|(&arg, &spread)| self.held_as(arg, spread, part)).collect();
        values.extend(signature.masked.then_some(self.mask[part]));
        for (index, value) in values.into_iter().enumerate() {
            let cell = cell(&mut self.out, self.arena, index);
            store_held(&mut self.out, cell, value);
        }
        let address = self.out.constant(Type::ADDRESS, address);
        self.out.push(Op::CallAddress, Type::VOID, &[address, self.arena]);
        Parts::new()
    }
}

/// The instructions that read each call's results, with the numbers of those.
pub(super) fn results_by_call(function: &Function) -> FxHashMap<Value, Vec<(Value, u8)>> {
    let mut results = FxHashMap::<Value, Vec<_>>::default();
    for inst in function.insts() {
        if let Op::CallResult(index) = function.op(inst) {
            results.entry(function.args(inst)[0]).or_default().push((inst, index));
        }
    }
    results
}
