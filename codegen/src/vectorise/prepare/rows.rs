//! Unrolls loops in which each work-item walks along its own row of memory.
//!
//! One trip of such a loop gathers an element from every lane's row. Enough trips together read a vector from each
//! row, which `emit::groups` turns into plain loads and a transposition.

use weftcl_ir::{Builder, Edge, Function, Operands, Value};

use super::Routine;
use super::counted::CountedLoop;
use crate::vectorise::divergence::Divergence;
use crate::vectorise::shape::{Patterns, Spread};
use crate::vectorise::touch::Touch;

/// The most instructions in an unrolled loop.
const MAX_SIZE: usize = 1200;

/// The routine's function with such loops unrolled, if it has any.
pub(super) fn unroll(routine: &Routine, divergence: &Divergence, patterns: &Patterns) -> Option<Function> {
    let tree = &routine.tree;
    let mut unrolled = None;
    for (current, data) in &tree.loops.all {
        let Some(found) = CountedLoop::of(routine, current) else { continue };
        let Some(trips) = trips_to_fill_a_vector(&found, divergence, patterns) else { continue };
        let mut out = Builder::at(unrolled.get_or_insert_with(|| routine.function.clone()), Function::ENTRY);
        let (head, done) = found.open_copy(&mut out, trips);
        let params = Operands::from(out.function.blocks[head].params.as_slice());
        let next = (0..trips).fold(params.clone(), |params, _| found.copy_trip(&mut out, &params));
        out.jump(Edge::new(head, &next));
        out.block = done;
        out.jump(Edge::new(data.header, &params));
    }
    unrolled
}

fn trips_to_fill_a_vector(found: &CountedLoop<'_>, divergence: &Divergence, patterns: &Patterns) -> Option<u64> {
    let (routine, lanes) = (found.routine, u64::from(patterns.lanes()));
    let is_plain = |inst: Value| routine.function.op(inst).is_pure() || Touch::of(routine, inst).is_some();
    if found.inner_edges().count() >= found.blocks.len() || !found.insts().all(is_plain) {
        return None;
    }
    let wanted = |touch: Touch| {
        let step = found.steps.get(&touch.base)?.unsigned_abs();
        let Spread::Exact(pattern) = divergence.shape(touch.base).spread else { return None };
        let trips = (lanes * 4).checked_div(step)?;
        (patterns.get(pattern)[1].unsigned_abs() >= trips * step).then_some(trips)
    };
    let trips = found.insts().filter_map(|inst| wanted(Touch::of(routine, inst)?)).max()?;
    Some(trips.min((MAX_SIZE / found.insts().count()) as u64)).filter(|&trips| trips > 1)
}
