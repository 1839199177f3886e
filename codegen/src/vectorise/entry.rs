//! Builds a kernel's entry point: the loops that take gangs over a row of work, around the gang's own code.
//!
//! The entry is `fn(words, arena, x, x_end, y, z) -> x_reached`. In a [`Domain::Groups`] the coordinates count
//! work-groups. In [`Domain::Items`] they count work-items from the global offset, and the row is as high as the
//! gang. `x_reached` is less than `x_end` only if the gang that starts there has declined.

use std::cell::RefCell;

use rustc_hash::FxHashMap;
use smallvec::smallvec;
use weftcl_ir::{
    Access, BinaryOp, Block, Builder, Conversion, Edge, Function, Predicate, Query, Scalar, Space, Type, Value,
};

use super::barriers::{self, Turns};
use super::divergence::{Divergence, Setting};
use super::emit::{self, Callees, Parts, Surroundings, spread_out};
use super::prepare::{Input, ParamKind, Prepared};
use super::shape::{Across, LowBits, Offsets, Pattern, Patterns, Shape, Spread};
use super::{Domain, Gang, layout};
use crate::backend::CompileError;
use crate::launch::word;

pub(super) struct Entry {
    pub function: Function,
    pub arena_bytes: u64,
}

/// The shapes of the kernel's parameters and inputs.
pub(super) fn analyse(prepared: &Prepared, domain: Domain, gang: Gang, patterns: &mut Patterns) -> Divergence {
    let routine = prepared.kernel();
    let inputs = routine.inputs.iter().map(|&input| input_shape(input, domain, gang, patterns));
    let params: Vec<Shape> = prepared.params.iter().map(|_| Shape::UNIFORM).chain(inputs).collect();
    let setting = Setting { params: &params, across: gang.across(), optimistic: gang.optimistic };
    Divergence::of(&routine.function, &routine.tree, &setting, patterns)
}

fn input_shape(input: Input, domain: Domain, gang: Gang, patterns: &mut Patterns) -> Shape {
    let (query, dimension) = match input {
        Input::Private => return Shape::new(Spread::SAME, gang.across()),
        Input::Lane if gang.trips > 1 => return Shape::constant(0),
        Input::Lane | Input::Trip => {
            let lanes = patterns.intern((0..gang.lane_count().into()).collect());
            return Shape { spread: Spread::Exact(lanes), ..Shape::constant(0) };
        }
        Input::Query(query @ (Query::GlobalId | Query::LocalId | Query::GroupId), dimension @ 0..2, _) => {
            (query, usize::from(dimension))
        }
        _ => return Shape::UNIFORM,
    };
    let (lanes, size) = (u64::from(gang.lanes[dimension]), domain.local()[dimension]);
    let pattern = patterns.intern(lane_offsets(gang, dimension));
    let across = Across([0, 1].map(|other| other == dimension && gang.parts[other] > 1));
    let stepping = |alignment: u32| Shape {
        low: LowBits::new(alignment.min(lanes.ilog2()), 0),
        ..Shape::new(Spread::Exact(pattern), across)
    };
    match (query, domain) {
        (Query::GlobalId, Domain::Groups { alignment, .. } | Domain::Items { alignment, .. }) => {
            stepping(alignment[dimension])
        }
        (Query::LocalId, _) if size == lanes => Shape { spread: Spread::Exact(pattern), ..Shape::constant(0) },
        (Query::LocalId, Domain::Groups { .. }) => stepping(u32::MAX),
        (_, Domain::Groups { .. }) => Shape::UNIFORM,
        // From here on, gangs pay no heed to where groups begin.
        (Query::GroupId, _) if size == 1 => stepping(u32::MAX),
        (Query::GroupId, _) if size % gang.extent()[dimension] == 0 => Shape::UNIFORM,
        (Query::GroupId, _) if size % lanes == 0 => Shape::new(Spread::SAME, across),
        (Query::GroupId, _) => Shape::new(Spread::Likely(Pattern::ZERO), across),
        _ if size % lanes == 0 => stepping(u32::MAX),
        _ => Shape::new(Spread::Likely(pattern), across),
    }
}

/// How far each lane is from lane 0 in a dimension.
fn lane_offsets(gang: Gang, dimension: usize) -> Offsets {
    let row = i64::from(gang.lanes[0]);
    (0..gang.lane_count().into())
        .map(|lane: i64| lane / i64::from(gang.trips))
        .map(|lane| [lane % row, lane / row, 0][dimension])
        .collect()
}

pub(super) fn build(
    prepared: &Prepared,
    domain: Domain,
    gang: Gang,
    callees: &mut Callees<'_>,
) -> Result<Entry, CompileError> {
    let routine = prepared.kernel();
    let divergence = analyse(prepared, domain, gang, &mut callees.patterns);
    let mut function = Function::declare(routine.function.name.clone(), &[Type::I64; 6], &[Type::I64]);
    let mut out = Builder::define(&mut function);
    let [arena, first_x, x_end, y, z] = [1, 2, 3, 4, 5].map(|index| out.param(index));

    let [prologue, row, row_latch, decline, done]: [Block; 5] = std::array::from_fn(|_| out.function.add_block());
    out.jump(prologue);
    let x = out.function.add_param(row, Type::I64);
    out.block = row_latch;
    let next_x =
        out.binary_with(BinaryOp::Add, x, if let Domain::Items { .. } = domain { gang.extent()[0] } else { 1 });
    let more = out.compare(Predicate::ULt, next_x, x_end);
    out.branch(more, Edge::new(row, &[next_x]), done);
    out.block = decline;
    out.ret(&[x]);
    out.block = done;
    out.ret(&[x_end]);

    out.block = row;
    let zero = out.constant(Type::I64, 0);
    let mut place = Place {
        domain,
        gang,
        prologue,
        words: RefCell::default(),
        arena,
        row: [x, y, z],
        origin: [x, y, z],
        private: zero,
    };
    let mut gang_loop = None;
    if let Domain::Groups { local, .. } = domain {
        let counts = [local[0].div_ceil(gang.extent()[0]), local[1].div_ceil(gang.extent()[1]), local[2]];
        place.origin = [zero; 3];
        if counts != [1; 3] {
            let turns = gang_loop.insert(open_gang_loop(&mut out, counts.iter().product(), arena, row_latch));
            place.origin = gang_origin(&mut out, turns.gang, gang, counts);
        }
    }
    let yields =
        gang_loop.is_some() && routine.function.insts().any(|inst| routine.function.op(inst) == weftcl_ir::Op::Barrier);

    // Private memory outlives a gang's turn only at a barrier.
    let private_start = layout::CALL_CELLS + prepared.call_values * layout::CELL_BYTES;
    let gang_bytes = routine.private_bytes * gang.part_count() as u64;
    let mut arena_bytes = private_start + gang_bytes;
    place.private = out.offset(arena, private_start as i64);
    if let Some(turns) = gang_loop.as_ref().filter(|_| yields) {
        let number = out.convert(Conversion::ZeroExtend, Scalar::I64, turns.gang);
        let before = out.binary_with(BinaryOp::Mul, number, gang_bytes);
        place.private = out.binary(BinaryOp::PtrAdd, place.private, before);
        arena_bytes = private_start + gang_bytes * turns.gang_count;
    }

    let params = place.params(&mut out, prepared, &divergence);
    let mask = (0..gang.part_count()).map(|part| place.mask(&mut out, part)).collect();
    let around = Surroundings { gang, arena, mask, decline: Some(decline), yields };
    let emitted = emit::gang(&mut out, routine, &divergence, params, around, callees)?;

    let finish = out.block;
    match &gang_loop {
        None => out.jump(row_latch),
        Some(turns) if !yields => out.jump(Edge::new(turns.latch, &[turns.any_unfinished])),
        Some(_) => {}
    }
    out.block = prologue;
    out.jump(Edge::new(row, &[first_x]));
    if let Some(turns) = gang_loop.filter(|_| yields) {
        arena_bytes = barriers::split(out.function, &Turns { finish, ..turns }, &emitted.barriers, arena_bytes);
    }
    let (size, size_address) = (out.constant(Type::I64, arena_bytes), out.offset(arena, layout::ARENA_SIZE as i64));
    out.store(layout::ARENA, size_address, size);
    Ok(Entry { function, arena_bytes })
}

/// Writes the loop that gives each gang of a group a turn until all are finished, and goes to where a gang starts.
fn open_gang_loop(out: &mut Builder<'_>, gang_count: u64, arena: Value, after: Block) -> Turns {
    let [latch, round_end, head, start]: [Block; 4] = std::array::from_fn(|_| out.function.add_block());
    let [gang, is_first_round, any_unfinished] =
        [Type::I32, Type::BOOL, Type::BOOL].map(|ty| out.function.add_param(head, ty));
    let (zero, no, yes) = (out.constant(Type::I32, 0), out.constant(Type::BOOL, 0), out.constant(Type::BOOL, 1));
    out.jump(Edge::new(head, &[zero, yes, no]));

    out.block = latch;
    let unfinished = out.function.add_param(latch, Type::BOOL);
    let next = out.binary_with(BinaryOp::Add, gang, 1);
    let more = out.compare_with(Predicate::ULt, next, gang_count);
    out.branch(more, Edge::new(head, &[next, is_first_round, unfinished]), round_end);
    out.block = round_end;
    out.branch(unfinished, Edge::new(head, &[zero, no, no]), after);

    out.block = head;
    out.jump(start);
    out.block = start;
    Turns { head, start, finish: start, latch, gang, any_unfinished, is_first_round, gang_count, arena }
}

/// The local id of a gang's first work-item.
fn gang_origin(out: &mut Builder<'_>, number: Value, gang: Gang, counts: [u64; 3]) -> [Value; 3] {
    let steps = [gang.extent()[0], gang.extent()[1], 1];
    [0, 1, 2].map(|dimension| {
        if counts[dimension] == 1 {
            return out.constant(Type::I64, 0);
        }
        let (inner, outer) = (counts[..dimension].iter().product(), counts[dimension + 1..].iter().product::<u64>());
        let index = if inner > 1 { out.binary_with(BinaryOp::UDiv, number, inner) } else { number };
        let index = if outer > 1 { out.binary_with(BinaryOp::URem, index, counts[dimension]) } else { index };
        let origin = out.binary_with(BinaryOp::Mul, index, steps[dimension]);
        out.convert(Conversion::ZeroExtend, Scalar::I64, origin)
    })
}

/// Where the current gang is.
struct Place {
    domain: Domain,
    gang: Gang,
    /// Runs once in each call, so the launch's words are loaded there.
    prologue: Block,
    words: RefCell<FxHashMap<(usize, Type), Value>>,
    arena: Value,
    /// The entry's coordinates.
    row: [Value; 3],
    /// The gang's first work-item: within its group, or without groups within the launch.
    origin: [Value; 3],
    private: Value,
}

impl Place {
    fn word(&self, out: &mut Builder<'_>, index: usize, ty: Type) -> Value {
        let load = || {
            let mut prologue = Builder::at(out.function, self.prologue);
            let address = prologue.offset(prologue.param(0), 8 * index as i64);
            prologue.load(ty, Access::new(Space::Constant), address)
        };
        *self.words.borrow_mut().entry((index, ty)).or_insert_with(load)
    }

    fn launch_wide(&self, out: &mut Builder<'_>, query: Query, dimension: usize, scalar: Scalar) -> Value {
        self.word(out, word::of_query(query, dimension as u8).unwrap_or_default(), Type::new(scalar, 1))
    }

    fn params(&self, out: &mut Builder<'_>, prepared: &Prepared, divergence: &Divergence) -> Vec<Parts> {
        let routine = prepared.kernel();
        let mut params: Vec<Parts> = Vec::new();
        for (index, (&kind, &ty)) in prepared.params.iter().zip(&routine.function.params).enumerate() {
            let word = self.word(out, word::PARAMS + index, ty);
            params.push(smallvec![if kind == ParamKind::Local {
                out.binary(BinaryOp::PtrAdd, self.arena, word)
            } else {
                word
            }]);
        }
        let input_params = &routine.function.blocks[Function::ENTRY].params[params.len()..];
        for (&input, &param) in routine.inputs.iter().zip(input_params) {
            let (shape, mut parts) = (divergence.shape(param), Parts::new());
            for part in 0..self.gang.part_count() {
                let held = match (parts.get(self.gang.representative(part, shape.across)), input) {
                    (Some(&same), _) => same,
                    (_, Input::Arena) => self.arena,
                    (_, Input::Private) => out.offset(self.private, (routine.private_bytes * part as u64) as i64),
                    (_, Input::Lane | Input::Trip) => out.constant(Type::I32, 0),
                    (_, Input::Printer) => self.word(out, word::PRINTER, Type::ADDRESS),
                    (_, Input::Query(query, dimension, scalar)) => {
                        self.query(out, query, dimension.into(), scalar, part, shape.spread)
                    }
                };
                parts.push(held);
            }
            params.push(parts);
        }
        params
    }

    /// How far a part's lane 0 is from the gang's.
    fn part_offset(&self, part: usize, dimension: usize) -> u64 {
        if dimension == 2 {
            0
        } else {
            self.gang.position(part)[dimension] as u64 * u64::from(self.gang.lanes[dimension])
        }
    }

    /// Constants are added last, so that parts differ by displacements.
    fn query(
        &self,
        out: &mut Builder<'_>,
        query: Query,
        dimension: usize,
        scalar: Scalar,
        part: usize,
        spread: Spread,
    ) -> Value {
        use BinaryOp::*;
        let origin = out.convert(Conversion::Truncate, scalar, self.origin[dimension]);
        let (size, part_offset) = (self.domain.local()[dimension], self.part_offset(part, dimension));
        let divide = if query == Query::GroupId { UDiv } else { URem };
        let first = match (query, self.domain) {
            (Query::GlobalId, Domain::Items { .. }) => {
                let offset = self.launch_wide(out, Query::GlobalOffset, dimension, scalar);
                out.binary(Add, offset, origin)
            }
            (Query::GlobalId, Domain::Groups { .. }) => {
                let [offset, size] = [Query::GlobalOffset, Query::EnqueuedLocalSize]
                    .map(|query| self.launch_wide(out, query, dimension, scalar));
                let group = out.convert(Conversion::Truncate, scalar, self.row[dimension]);
                let before = out.binary(Mul, group, size);
                let start = out.binary(Add, offset, before);
                out.binary(Add, start, origin)
            }
            (Query::LocalId, Domain::Groups { .. }) => origin,
            (Query::GroupId, Domain::Groups { .. }) => {
                return out.convert(Conversion::Truncate, scalar, self.row[dimension]);
            }
            (Query::LocalId, _) if dimension < 2 && size % self.gang.extent()[dimension] == 0 => {
                let first = out.binary_with(URem, self.origin[dimension], size);
                out.convert(Conversion::Truncate, scalar, first)
            }
            (Query::LocalId | Query::GroupId, _) => {
                let mut position = out.binary_with(Add, self.origin[dimension], part_offset);
                if self.domain.has_small_ids() {
                    position = out.convert(Conversion::Truncate, Scalar::I32, position);
                }
                if !spread.is_exact() {
                    position = spread_out(out, position, &lane_offsets(self.gang, dimension));
                }
                let id = out.binary_with(divide, position, size);
                let resize = if out.ty(id).scalar < scalar { Conversion::ZeroExtend } else { Conversion::Truncate };
                return out.convert(resize, scalar, id);
            }
            _ => return self.launch_wide(out, query, dimension, scalar),
        };
        out.binary_with(Add, first, part_offset)
    }

    /// The lanes of a part that stand for real work-items.
    fn mask(&self, out: &mut Builder<'_>, part: usize) -> Value {
        let lanes = Type::I32.with_lanes(self.gang.lane_count());
        let mut mask = None;
        for dimension in (0..2).filter(|&dimension| self.gang.ragged && self.gang.extent()[dimension] > 1) {
            let extent = self.gang.extent()[dimension];
            let end = match self.domain {
                Domain::Groups { local, .. } if local[dimension] % extent == 0 => continue,
                Domain::Groups { local, .. } => out.constant(Type::I64, local[dimension]),
                Domain::Items { .. } if dimension == 0 => out.param(3),
                Domain::Items { .. } => self.launch_wide(out, Query::GlobalSize, 1, Scalar::I64),
            };
            let room = out.binary(BinaryOp::Sub, end, self.origin[dimension]);
            let room = out.binary_with(BinaryOp::UMin, room, extent);
            let room = out.convert(Conversion::Truncate, Scalar::I32, room);
            let room = out.splat(room, lanes.lanes);
            let offsets = lane_offsets(self.gang, dimension)
                .into_iter()
                .map(|offset| offset as u64 + self.part_offset(part, dimension));
            let offsets = out.function.constant_lanes(lanes, offsets);
            let inside = out.compare(Predicate::SLt, offsets, room);
            mask = Some(mask.map_or(inside, |mask| out.binary(BinaryOp::And, mask, inside)));
        }
        mask.unwrap_or_else(|| out.constant(lanes.mask(), 1))
    }
}
